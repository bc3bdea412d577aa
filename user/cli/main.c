// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/unique.h"
#include "cli/habits.h"
#include "cli/text.h"
#include "cli/verbs.h"

static int run_help(const struct verb *self, int argc, char **argv);

static int run_version(const struct verb *self, int argc, char **argv)
{
	puts("ringside " RINGSIDE_VERSION);
	return EXIT_SUCCESS;
}

static const struct verb help_verb = {
	.name = "help",
	.summary = "explain a verb",
	.help = "usage: ringside help [VERB]\n",
	.run = run_help,
};

static const struct verb version_verb = {
	.name = "version",
	.summary = "print the version",
	.help = "usage: ringside version\n",
	.run = run_version,
};

static const struct verb *const verbs[] = {
	&record_verb,  &top_verb,     &snapshot_verb, &stop_verb,
	&mark_verb,    &trigger_verb, &reload_verb,   &list_verb,
	&status_verb,  &doctor_verb,  &producer_verb, &report_verb,
	&diff_verb,    &query_verb,   &view_verb,     &dump_verb,
	&tracks_verb,  &rows_verb,    &cut_verb,      &help_verb,
	&version_verb,
};

static const struct verb *find_verb(const char *name)
{
	if (!strcmp(name, "--help") || !strcmp(name, "-h"))
		return &help_verb;
	if (!strcmp(name, "--version") || !strcmp(name, "-V"))
		return &version_verb;

	for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
		if (!strcmp(name, verbs[i]->name))
			return verbs[i];

	say("unknown verb '%s'; %s", name,
	    habit_of_verb(name) ?: "see 'ringside help'");
	return NULL;
}

static void print_usage(FILE *to)
{
	fputs("usage: ringside VERB [OPTION...]\n\n", to);
	for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
		fprintf(to, "  %-10s%s\n", verbs[i]->name, verbs[i]->summary);
	fputs("\nTo begin: sudo ringside record -- make -j; ringside report\n",
	      to);
}

static int run_help(const struct verb *self, int argc, char **argv)
{
	const struct verb *verb;

	if (argc < 2) {
		print_usage(stdout);
		return EXIT_SUCCESS;
	}

	verb = find_verb(argv[1]);
	if (!verb)
		return EXIT_MISUSE;
	fputs(verb->help, stdout);
	return EXIT_SUCCESS;
}

/*
 * Or the trace could be opened as standard error, and take its messages. A
 * recorded command finds them closed, as they were.
 */
static void fill_standard_descriptors(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

int main(int argc, char **argv)
{
	const struct verb *verb;
	int status;

	fill_standard_descriptors();
	memory_exit_when_out(EXIT_FAILURE);
	json_object_seed(unique_number() | 1);
	if (argc < 2) {
		print_usage(stderr);
		return EXIT_MISUSE;
	}

	verb = find_verb(argv[1]);
	if (!verb)
		return EXIT_MISUSE;

	status = verb->run(verb, argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout)) {
		say("cannot write to standard output: %s", g_strerror(errno));
		return status ?: EXIT_FAILURE;
	}
	return status;
}
