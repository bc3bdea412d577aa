/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Waits as protos/waits.proto stores them. Each bundle describes its own, and the
 * store keeps one copy of those that are alike.
 */
#ifndef ANALYSIS_READ_WAITS_H
#define ANALYSIS_READ_WAITS_H

#include "analysis/read/event.h"
#include "analysis/read/names.h"

#define STORED_OBJECTS_MAX 4

/* In both of these, texts are names. They have no padding, since they are hashed. */
struct stored_object {
	uint64_t device;
	uint64_t inode;
	uint64_t peer_inode;
	uint64_t address;
	uint64_t offset;
	uint32_t pid;
	uint32_t name;
	uint32_t local_address;
	uint32_t remote_address;
	uint32_t network;
	uint16_t local_port;
	uint16_t remote_port;
	uint32_t type;
	uint8_t role;
	bool is_connecting;
	bool is_writing;
	bool is_mutex;
};

struct stored_wait {
	const struct stored_object *objects[STORED_OBJECTS_MAX];
	uint32_t nr_objects;
	uint32_t owner_tid;
	uint32_t call;
	uint32_t waker_call;
	uint32_t interrupt;
	uint32_t state; /* or 0, if it does not say where the thread slept */
	uint32_t place;
	uint16_t ending;
	bool is_io;
	bool is_memory_stall;
};

struct wait_columns {
	struct proto switches;
	struct proto wakings;
};

struct wait_store;

struct wait_store *wait_store_new(struct names *names);
void wait_store_free(struct wait_store *store);

/* Fills @waits from a WaitTable, which may be absent. They last as the store does. */
struct wait_columns wait_store_read(struct wait_store *store,
				    struct proto table, GPtrArray *waits);

struct sequel sequel_of(struct proto sleeper);

/* What a reference stands for, or NULL. */
static inline void *entry_at(const GPtrArray *entries, uint64_t reference)
{
	return reference - 1 < entries->len ? entries->pdata[reference - 1] :
					      NULL;
}

#endif
