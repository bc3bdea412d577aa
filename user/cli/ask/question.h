/* SPDX-License-Identifier: GPL-2.0-only */
/* The command lines of the verbs that read a trace. */
#ifndef CLI_ASK_QUESTION_H
#define CLI_ASK_QUESTION_H

#include "analysis/json/describe.h"
#include "analysis/load/load.h"
#include "cli/verbs.h"

/* A verb lists the options that it takes as a string of these letters. All take --machine. */
enum {
	ASK_JSON = 'j',
	ASK_PID = 'p',
	ASK_COMM = 'c',
	ASK_CGROUP = 'g',
	ASK_START = 's',
	ASK_END = 'E',
	ASK_TOP = 'n',
	ASK_FOLDED = 'f',
	ASK_FUNCTIONS = 'F',
	ASK_PPROF = 'O',
	ASK_SYSCALLS = 'Y',
	ASK_SLICE = 'S',
	ASK_EVENTS = 'e',
	ASK_CPU = 'C',
	ASK_TID = 't',
	ASK_TRACK = 'k',
	ASK_WIDTH = 'w',
	ASK_DRAWN = 'd',
	ASK_PORT = 'P',
	ASK_OUTPUT = 'o',
	ASK_REDACT = 'R',
	ASK_COMPRESS = 'z',
	ASK_STRICT = 'x',
	ASK_CSV = 'V',
	ASK_FAIL_ABOVE = 'A',
	ASK_MACHINE = 'M',
	ASK_DIFF = 'D',
};

/* A number that was not given is -1. */
struct question {
	const char **files;    /* ends with NULL */
	unsigned int nr_typed; /* of those */
	char *title;	       /* what to call them all */
	const char *word;      /* the argument after them, or NULL */
	const char *output;
	const char *old_file; /* to compare with, or NULL */
	const char *machine;  /* or NULL */
	bool redacts;
	bool compresses;
	bool json;
	bool as_drawn;
	bool is_strict;
	struct task_filter filter;
	char **workloads;   /* the names that its cgroups are from, or NULL */
	const char *slices; /* a glob, or NULL */
	int64_t start;	    /* 0 if not given */
	int64_t end;	    /* TIME_MAX if not given */
	/* As typed, or NULL. A time of day counts as not given until scope_place_window(). */
	const char *typed_start;
	const char *typed_end;
	int64_t top;
	GArray *cpus; /* or NULL */
	int64_t tid;
	int64_t track;
	int64_t width;
	int64_t port;
	int form; /* the code of the option that chose another report, or 0 */
	enum weighing weighing;
	GPtrArray *events;
	double fail_above; /* percent; NAN if not given */

	/* A verb sets these before question_load(). */
	bool names_file;  /* in its warnings */
	bool reads_fleet; /* without --machine, it tells of them all */
	load_watcher *watch;
	void *watcher;
};

#define MACHINE_HELP "      --machine NAME      one of a trace's several\n"
#define FILTERS_HELP                                                                        \
	"  -p, --pid PIDS          these processes or threads, and their descendants\n"     \
	"      --comm NAME         threads or processes of that name, or glob\n"            \
	"      --cgroup NAMES      cgroups, units, containers or pods, or globs of those\n" \
	"      --start TIME, --end TIME  from the trace's start, or a time of day like 14:03:07.5\n" MACHINE_HELP

/* Parses @argv, and has @verb's answer() return the exit status. */
int question_ask(const struct verb *verb, int argc, char **argv);

/*
 * Loads the trace, prints its warnings, and places the question's times and pids in
 * it. On failure, says why and returns NULL.
 */
struct model *question_load(struct question *question);
/* For verbs that have no finding to say so in. */
void question_warn_of_losses(const struct question *question,
			     const struct model *model);
/* Takes back the word after the files, as one more of them. */
void question_add_file(struct question *question, const char *path);
/* Whether the question is about @other, as well as about @model. */
bool question_has_machine(const struct question *question,
			  const struct model *model, const struct model *other);
bool question_wants_any(const struct question *question,
			const struct model *model);
bool question_has_cpu(const struct question *question, int32_t cpu);
/* Prints the warnings of one machine. */
void question_warn(const struct question *question, const struct model *model);
/* The same, of all that the question is about. It names the machines that are left out. */
void question_warn_of_fleet(const struct question *question,
			    const struct model *model);
bool question_selects(const struct question *question,
		      const struct track *track);

#endif
