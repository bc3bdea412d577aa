/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The only way from the bridge to files that traced programs chose. A helper
 * process does the I/O, and is waited for only while it makes progress.
 */
#ifndef TABLES_FETCH_FETCHER_H
#define TABLES_FETCH_FETCHER_H

#include "tables/fetch/locate.h"

struct fetcher;

/* The state of one file's fetching. Zeroes are a start. */
struct fetch_state {
	bool stalled; /* set by a fetch that ran out of time; the caller clears it */
	bool counted;
};

/*
 * Call it before the recording is configured, or a filter could take the helper
 * for the command. If that cannot start, this warns, and every fetch fails.
 */
struct fetcher *fetcher_new(GPtrArray *warnings);
void fetcher_free(struct fetcher *fetcher);
/* How many files could not be read in time. */
uint64_t fetcher_unread(const struct fetcher *fetcher);

/* As locate_binary(). The handle is the helper's, which holds it until the release. */
struct handle fetch_find(struct fetcher *fetcher, struct fetch_state *state,
			 const struct identity *identity, const char *path,
			 const struct mapper *mapper, bool *ours);
void fetch_release(struct fetcher *fetcher, struct handle *handle);

/* These return the descriptor of an excerpt, or -1. */
int fetch_binary(struct fetcher *fetcher, struct fetch_state *state,
		 const struct handle *handle);
int fetch_debug_file(struct fetcher *fetcher, struct fetch_state *state,
		     Elf *elf, const char *path, const struct mapper *mapper);
/* Updates @list. The excerpt has what follows @list->read. */
int fetch_jit_list(struct fetcher *fetcher, struct fetch_state *state,
		   struct jit_list *list);

#endif
