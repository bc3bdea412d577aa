// SPDX-License-Identifier: GPL-2.0-only
#include <glib.h>

#include "cli/habits.h"

struct habit {
	const char *verb; /* NULL if the words are verbs themselves */
	const char *words;
	const char *advice;
};

/* clang-format off */
static const struct habit habits[] = {
	{ "record", "-c --summary --summary-only",
	  "for strace's -c, record with --syscalls all, and then run 'ringside report --syscalls'; perf's is --profile=HZ" },
	{ "record", "-y -T -r -s -x -v --decode-fds --syscall-times",
	  "with --syscalls, 'ringside dump' always prints each call's time, length, files and whole paths" },
	{ "record", "-k --stack-trace --stack-traces", "--off-cpu gives the stacks of calls that wait" },
	{ "record", "--trace", "write --syscalls" },
	{ "record", "--call-graph", "write --profile, which always unwinds by DWARF" },
	{ "record", "--freq", "write --profile=HZ" },
	{ "record", "--all-cpus --follow-forks --seccomp-bpf", "leave it out, as that is how it always is" },
	{ "record", "-P --attach --tid", "write -p PID" },
	{ "record", "-l", "write --function kernel:GLOB" },
	{ "record", "-G", "write --cgroup NAME" },
	{ "record", "-m --mmap-pages", "write -b SIZE" },
	{ "record", "-M", "write -C CPUS" },
	{ "record", "--overwrite --switch-output", "write --flight TIME" },
	{ NULL, "trace strace", "use 'ringside record --syscalls all --only-command -- COMMAND', and then 'ringside dump -e syscall'" },
	{ NULL, "stat sched latency timehist hist", "use 'ringside record -- COMMAND', and then 'ringside report'" },
	{ NULL, "script show", "use 'ringside dump'" },
	{ NULL, "annotate", "'ringside report --functions' has the hottest lines" },
	{ NULL, "profile flamegraph", "use 'ringside record --profile', and then 'ringside report --functions' or '--folded'" },
	{ NULL, "probe ftrace", "use 'ringside record --function PATH:NAME' or '--function kernel:NAME'" },
	{ NULL, "start", "use 'ringside record --background', or with '--flight TIME' to keep only the latest" },
	{ NULL, "extract", "use 'ringside snapshot'" },
	{ NULL, "reset", "use 'ringside stop'" },
	{ NULL, "split", "use 'ringside cut'" },
	{ "*", "-i --input", "name the file with no option before it" },
	{ "report", "--stdio --tui", "leave it out; --functions ranks what a profile found" },
	{ "report", "-g -s -n --sort --children --no-children --call-graph",
	  "--functions ranks by self and by total cost, with lines, and --folded prints the stacks" },
	{ "report", "-c --summary", "write --syscalls" },
};
/* clang-format on */

static const char *find(const char *verb, const char *word)
{
	for (size_t i = 0; i < G_N_ELEMENTS(habits); i++) {
		const struct habit *habit = &habits[i];
		g_auto(GStrv) words = g_strsplit(habit->words, " ", -1);

		if ((verb && habit->verb ?
			     g_pattern_match_simple(habit->verb, verb) :
			     verb == habit->verb) &&
		    g_strv_contains((const char **)words, word))
			return habit->advice;
	}
	return NULL;
}

const char *habit_of_option(const char *verb, const char *option)
{
	g_autofree char *name = g_strndup(option, strcspn(option, "="));

	return find(verb, name);
}

const char *habit_of_verb(const char *word)
{
	return find(NULL, word);
}
