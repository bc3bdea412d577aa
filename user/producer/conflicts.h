/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * traced starts every producer that offers a data source's name, and events
 * from two would be in the trace twice. This finds the other one.
 */
#ifndef PRODUCER_CONFLICTS_H
#define PRODUCER_CONFLICTS_H

#include "producer/config.h"

struct conflicts;

/* @other describes it, and is NULL if there is none. */
typedef void conflicts_answer(void *data, enum source_kind kind,
			      const char *other);

/* @socket is the consumers', or NULL. One of our data sources has the id @own. */
struct conflicts *conflicts_new(const char *socket, uint64_t own,
				enum source_kind kind, conflicts_answer *answer,
				void *data);
void conflicts_free(struct conflicts *conflicts);

/*
 * The answer comes from the main loop, and calls made before then share it.
 * With @search, it falls back on the list of processes if traced cannot be
 * asked.
 */
void conflicts_ask(struct conflicts *conflicts, bool search);

/*
 * From an encoded QueryServiceStateResponse. Returns false if @own is not in
 * it, and so it is of some other service.
 */
bool conflicts_in_state(GBytes *state, uint64_t own, enum source_kind kind,
			char **other);
/* @proc is where procfs is. */
char *conflicts_in_processes(const char *proc, enum source_kind kind);

#endif
