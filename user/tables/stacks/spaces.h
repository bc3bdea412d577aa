/* SPDX-License-Identifier: GPL-2.0-only */
/* Each process's executable mappings, as of the record that is being read. */
#ifndef TABLES_STACKS_SPACES_H
#define TABLES_STACKS_SPACES_H

#include "tables/stacks/binaries.h"
#include "tables/stacks/jit.h"

struct region {
	uint64_t start;
	uint64_t end;
	uint64_t offset;       /* of its start, in its file */
	struct binary *binary; /* NULL for plain memory */
	bool is_moved; /* a copy of the file's code; @offset counts from the start of that */
};

struct space {
	struct ringside_space owner;
	uint32_t parent;  /* or 0 */
	GArray *regions;  /* by address */
	uint64_t version; /* of those; no other space has had it */
	struct jit *jit;  /* or NULL */
	/* These two are NULL until generated code lacks a name. */
	struct image *memory;
	GHashTable *unnamed; /* a set of those addresses */
	unsigned int dump; /* the count of dumps when it was last seen alive */
};

struct spaces;

struct spaces *spaces_new(struct mounts *mounts, struct fetcher *fetcher);
void spaces_free(struct spaces *spaces);

/* Takes a mapping, or a space's beginning or end. */
void spaces_follow(struct spaces *spaces, const struct ringside_space *record);
/*
 * Before the start, reads the C library and the loader. Nearly every stack has them,
 * and to unpack their lines later would hold up the rings.
 */
bool spaces_read_ahead(struct spaces *spaces, struct control *control,
		       GError **error);
/* Learns what is mapped now, after records were lost or before the first. */
bool spaces_dump(struct spaces *spaces, struct control *control,
		 GError **error);

/* Both NULL if it is not known. */
struct space *spaces_find(struct spaces *spaces, uint32_t tgid,
			  uint32_t exec_id);
const struct region *space_region(const struct space *space, uint64_t address);
/* NULL in plain memory. It is valid until the next call. */
const struct location *space_location(const struct space *space,
				      const struct region *region,
				      uint64_t address);

#endif
