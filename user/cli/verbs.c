// SPDX-License-Identifier: GPL-2.0-only
/* What the verbs share. */

#include <stdio.h>

#include "cli/habits.h"
#include "cli/text.h"
#include "cli/verbs.h"

int report(GError *error)
{
	int status = error->domain == MISUSE ? EXIT_MISUSE : EXIT_FAILURE;

	say("%s", error->message);
	g_error_free(error);
	return status;
}

bool refuse_option(int code, char **argv, GError **error)
{
	char letter[] = { '-', (char)optopt, '\0' };
	const char *typed = argv[optind - 1];

	if (g_ascii_isgraph(optopt) && !g_str_has_prefix(typed, "--"))
		typed = letter;
	if (code == ':')
		return misuse(error, "%s needs a value; see 'ringside help %s'",
			      typed, argv[0]);
	if (habit_of_option(argv[0], typed))
		return misuse(error, "unknown option %s; %s", typed,
			      habit_of_option(argv[0], typed));
	return misuse(error, "unknown option %s; see 'ringside help %s'", typed,
		      argv[0]);
}

bool check_arguments(int argc, char **argv, int most, GError **error)
{
	return argc - optind <= most ||
	       misuse(error, "unexpected argument '%s'; see 'ringside help %s'",
		      argv[optind + most], argv[0]);
}

int parse_plain_options(const struct verb *verb, int argc, char **argv,
			bool *json, const char **argument)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	GError *error = NULL;
	int code;

	while ((code = getopt_long(argc, argv, ":h", options, NULL)) != -1) {
		if (code == 'h') {
			fputs(verb->help, stdout);
			return EXIT_SUCCESS;
		}
		if (code != 'j') {
			refuse_option(code, argv, &error);
			return report(error);
		}
		*json = true;
	}

	if (!check_arguments(argc, argv, argument ? 1 : 0, &error))
		return report(error);
	if (argument)
		*argument = argv[optind];
	return -1;
}
