/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns a profile's records into events with named call stacks. That must happen
 * at once, while the processes and their files still exist.
 */
#ifndef SOURCES_PROFILES_RESOLVER_H
#define SOURCES_PROFILES_RESOLVER_H

#include "capture/merge.h"
#include "tables/fetch/fetcher.h"
#include "tables/mounts.h"
#include "sources/profiles/config.h"
#include "sources/profiles/event.h"
#include "tables/symbols.h"

/* All is borrowed. */
struct resolver_config {
	const struct profile_config *profile;
	unsigned int cpus;
	struct tasks *tasks;
	struct mounts *mounts;
	struct fetcher *fetcher;
	struct symbols *symbols;
	const struct clocks *now;
};

struct resolver;

struct resolver *resolver_new(const struct resolver_config *config);
void resolver_free(struct resolver *resolver);
/* Before the probes start: reads the files that nearly every stack needs. */
bool resolver_read_ahead(struct resolver *resolver, struct control *control,
			 GError **error);

/*
 * Has the module list every process's mappings, if ours may be out of date: at
 * the start, after a loss, or when one was found missing.
 */
bool resolver_catch_up(struct resolver *resolver, struct control *control,
		       GError **error);
/* The kernel's symbols have changed. */
void resolver_refresh(struct resolver *resolver);
/* Fills in @event. Its type is 0 if nothing more comes of @record. */
void resolver_resolve(struct resolver *resolver,
		      const struct merged_record *record,
		      struct profile_event *event);

/* Whether any program has reported on its heap. */
bool resolver_heard_programs(const struct resolver *resolver);

#endif
