/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The cache of one binary's names and unwind rules. The parser is asked only about
 * an address that none of its earlier answers covers.
 */
#ifndef TABLES_STACKS_LOCATIONS_H
#define TABLES_STACKS_LOCATIONS_H

#include "tables/fetch/fetcher.h"
#include "tables/stacks/stack.h"

struct location {
	struct frame *frame; /* the innermost, if functions are inlined there */
	bool in_known_file;  /* its file could be read */
	struct rules rules;
};

struct locations;

/* For a file that cannot be read. Its frames have offsets, and no names. */
struct locations *locations_unknown(const char *path,
				    const struct build_id *build_id);
/* Reads a file, or with NO_HANDLE the vDSO; NULL if it cannot. It borrows the first two. */
struct locations *locations_read(struct fetcher *fetcher,
				 struct fetch_state *state,
				 const struct handle *handle, const char *path,
				 const struct mapper *mapper);
void locations_free(struct locations *locations);

bool locations_are_known(const struct locations *locations);
/* Roughly the memory that the file takes here, in the helper and in the parser. */
size_t locations_size(const struct locations *locations);
/* The offset in the file at which its code begins. */
uint64_t locations_code_start(const struct locations *locations);

/* By the offset in the file. The result is valid until the next call. */
const struct location *locations_find(struct locations *locations,
				      uint64_t offset);

#endif
