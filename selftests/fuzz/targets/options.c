// SPDX-License-Identifier: GPL-2.0-only
/* The command line of record, one argument a line. */

#include <signal.h>

#include "../fuzz.h"
#include "cli/record/options.h"

MOCK(kill);

/* -p asks whether a process is there. */
int __wrap_kill(pid_t pid, int signal)
{
	errno = ESRCH;
	return pid % 2 ? 0 : -1;
}

static void run(struct proto input, char *text)
{
	g_auto(GStrv) argv = arguments_in("verb", text);
	int argc = (int)g_strv_length(argv);
	g_autoptr(GError) error = NULL;
	struct record_options options;

	require(record_options_parse(&options, argc, argv, &error) == !error);
	record_options_clear(&options);
}

const struct target options_target = { .name = "options", .run = run };
