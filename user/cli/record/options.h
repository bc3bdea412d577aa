/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line of "ringside record". */
#ifndef CLI_RECORD_OPTIONS_H
#define CLI_RECORD_OPTIONS_H

#include <stdint.h>

#include "recorder/config.h"
#include "sources/profiles/config.h"

struct record_options {
	struct files_config files;
	uint64_t duration;   /* ns, or 0 for no limit */
	GPtrArray *events;   /* each -e, then NULL */
	GPtrArray *excluded; /* each --exclude, then NULL */
	bool generic_lane;
	uint64_t poll_period;	      /* ns */
	struct capture_filter filter; /* without its workloads */
	GPtrArray *workloads;	      /* as typed, then NULL */
	bool only_command;
	bool decodes_calls;
	GPtrArray *functions; /* each --function */
	pid_t launcher;	      /* the command's parent, if not this process */
	uint64_t ring_size;   /* or 0 for the default */
	/* Its length does not yet include @after, and its holdoff is not set. */
	struct capture_flight flight;
	GPtrArray *trigger_events; /* then NULL */
	GArray *trigger_users;	   /* of uid_t */
	uint64_t after;		   /* these two are in ns, or 0 */
	uint64_t cooldown;
	bool snapshot_at_end;
	const char *hook; /* or NULL */
	bool redact;
	struct profile_config profile; /* its heap_tag is not set yet */
	bool user_heap;
	bool strict;
	struct destination json; /* with no name, if there is none */
	bool background;
	const char *name;
	bool help;
	char **command;	  /* or NULL */
	bool has_command; /* here, or in the front */

	const char *options_file; /* or NULL */
	char **words; /* the command line with those of that file, or NULL */
	char **typed; /* the words before the command */
	int nr_typed;
	const char *front; /* see elevate.h */
	int interrupt_fd; /* readable when the user wants the recorder to end */
	int front_fd;	  /* the same, for the ringside that ran sudo; or -1 */
};

/* Even after an error, @options says whether there was a command. */
bool record_options_parse(struct record_options *options, int argc, char **argv,
			  GError **error);
/* Finds out which outputs are descriptors of this process. */
bool record_options_resolve(struct record_options *options, GError **error);
void record_options_clear(struct record_options *options);

#endif
