/* SPDX-License-Identifier: GPL-2.0-only */
/* The binaries that processes map. It decides when each is read, and how long it is kept. */
#ifndef TABLES_STACKS_BINARIES_H
#define TABLES_STACKS_BINARIES_H

#include "tables/mounts.h"
#include "tables/stacks/locations.h"

struct binaries;
struct binary;

/* Both are borrowed. Every binary must have been put back before the end. */
struct binaries *binaries_new(struct mounts *mounts, struct fetcher *fetcher);
void binaries_free(struct binaries *binaries);

/* NULL for a mapping of plain memory. */
struct binary *binaries_get(struct binaries *binaries,
			    const struct ringside_mapping *mapping);
/* These two take NULL too. */
struct binary *binary_get(struct binary *binary);
void binary_put(struct binary *binary);

/* Opens or reads the file now if it, or @mapper, may be gone when it is needed. */
void binary_secure(struct binary *binary, const struct mapper *mapper);
/* Reads it if that is yet to be tried, or ran out of time a while ago. */
struct locations *binary_locations(struct binary *binary,
				   const struct mapper *mapper);

#endif
