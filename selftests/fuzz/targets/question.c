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
	const struct verb verb = { .help = report_verb.help,
				   .options = EVERY_OPTION,
				   .takes_word = true,
				   .answer = answer };

	optind = 0;
	question_ask(&verb, (int)g_strv_length(argv), argv);
}

const struct target question_target = { .name = "question", .run = run };
