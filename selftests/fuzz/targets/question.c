// SPDX-License-Identifier: GPL-2.0-only
/* The command line of a verb that reads a trace, one argument a line. */

#include "../fuzz.h"
#include "cli/ask/question.h"

#define EVERY_OPTION "jpcgsEnfeCtkwdP"

static int answer(struct question *q)
{
	require(q->start >= 0 && q->start < q->end && q->end <= TIME_MAX);
	return EXIT_SUCCESS;
}

static void run(struct proto input, char *text)
{
	g_auto(GStrv) argv = arguments_in("report", text);

	optind = 0;
	question_ask(&report_verb, EVERY_OPTION, 2, (int)g_strv_length(argv),
		     argv, answer);
}

const struct target question_target = { .name = "question", .run = run };
