/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The only way from the recorder to files that traced programs chose. A helper
 * process does the I/O, and is waited for only while it makes progress.
 */
#ifndef TABLES_FETCH_FETCHER_H
#define TABLES_FETCH_FETCHER_H

#include "tables/fetch/protocol.h"

struct fetcher;

/* How the fetching of one file has gone. It starts as zeroes. */
struct fetch_state {
	bool stalled; /* set by a fetch that ran out of time; the caller clears it */
	bool counted_stalled;
	bool counted_unparsed;
};

/*
 * Call it before the recording is configured, or a filter could take the helper
 * for the command. If that cannot start, this warns, and every fetch fails.
 */
struct fetcher *fetcher_new(GPtrArray *warnings);
void fetcher_free(struct fetcher *fetcher);
/* How many files could not be read in time. */
uint64_t fetcher_unread(const struct fetcher *fetcher);
/* How many the parser failed on. */
uint64_t fetcher_unparsed(const struct fetcher *fetcher);

/* Returns the excerpt that comes with the reply to FETCH_JIT_LIST, or -1. */
int fetch(struct fetcher *fetcher, struct fetch_state *state,
	  const struct fetch_request *request, struct fetch_reply *reply);
/* Has the helper close a handle and a binary's excerpts. Either can be none. */
void fetch_release(struct fetcher *fetcher, struct handle handle,
		   struct elf_file file);

#endif
