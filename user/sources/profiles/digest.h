/* SPDX-License-Identifier: GPL-2.0-only */
/* The half of profiling that cannot wait: it needs the processes and their files. */
#ifndef SOURCES_PROFILES_DIGEST_H
#define SOURCES_PROFILES_DIGEST_H

#include "capture/merge.h"
#include "sources/fetch/fetcher.h"
#include "tables/mounts.h"
#include "sources/profiles/config.h"
#include "sources/profiles/event.h"
#include "tables/symbols.h"

/* All is borrowed. */
struct digest_config {
	const struct profile_config *profile;
	unsigned int cpus;
	struct tasks *tasks;
	struct mounts *mounts;
	struct fetcher *fetcher;
	struct symbols *symbols;
	const struct clocks *now;
};

struct digest;

struct digest *digest_new(const struct digest_config *config);
void digest_free(struct digest *digest);

/* Dumps what is mapped: at first, after a loss, and if some is found missing. */
bool digest_catch_up(struct digest *digest, struct control *control,
		     GError **error);
/* Fills in @event. Its type is 0 if nothing more comes of @record. */
void digest_record(struct digest *digest, const struct merged_record *record,
		   struct profile_event *event);

/* Whether any program has reported on its heap. */
bool digest_heard_programs(const struct digest *digest);

#endif
