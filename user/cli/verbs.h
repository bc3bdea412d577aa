/* SPDX-License-Identifier: GPL-2.0-only */
/* The program's verbs (subcommands), and the option parsing that they share. */
#ifndef CLI_VERBS_H
#define CLI_VERBS_H

#include <getopt.h>

#include "base/error.h"

#define EXIT_MISUSE 2
#define DEFAULT_TRACE "ringside.pftrace"

struct question;

struct verb {
	const char *name;
	const char *summary;
	const char *help;
	/* argv[0] is the verb. Returns the exit status. */
	int (*run)(const struct verb *verb, int argc, char **argv);

	/* For a verb that reads a trace, whose @run is question_ask(). */
	char options[16]; /* the ASK_ codes of those that it takes */
	bool takes_word;  /* after its files */
	int (*answer)(struct question *question);
};

extern const struct verb cut_verb, diff_verb, doctor_verb, query_verb,
	dump_verb, list_verb, mark_verb, producer_verb, record_verb,
	reload_verb, report_verb, rows_verb, snapshot_verb, status_verb,
	stop_verb, top_verb, tracks_verb, trigger_verb, view_verb;

/* Prints and frees @error, and returns the exit status for it. */
int report(GError *error);
/* For getopt_long()'s '?' and ':'. */
bool refuse_option(int code, char **argv, GError **error);
/* After the options: fails if more than @most words are left. */
bool check_arguments(int argc, char **argv, int most, GError **error);

/*
 * For a verb whose only options are --json and --help, with at most one
 * argument if @argument is set. Returns -1 to go on, or an exit status.
 */
int parse_plain_options(const struct verb *verb, int argc, char **argv,
			bool *json, const char **argument);

#endif
