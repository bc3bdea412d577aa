// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "tables/fetch/stalls.h"

#define KIND_BITS 3

static __thread struct stall_watch *own;
static GMutex lock;
static GHashTable *stalled; /* a set of risks, or NULL */

void stalls_watch(struct stall_watch *watch)
{
	own = watch;
}

bool stalls_enter(enum stall_kind kind, uint64_t id)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	uint64_t risk = id << KIND_BITS | kind;

	if (!own)
		return true;
	if (stalled && g_hash_table_contains(stalled, GSIZE_TO_POINTER(risk))) {
		own->refused = true;
		return false;
	}
	own->risk = risk;
	return true;
}

bool stalls_leave(void)
{
	bool refused = own->refused;

	own->risk = 0;
	own->refused = false;
	return refused;
}

void stalls_blame(struct stall_watch *watch)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	stalled = stalled ?: g_hash_table_new(NULL, NULL);
	watch->stall = watch->risk;
	g_hash_table_add(stalled, GSIZE_TO_POINTER(watch->stall));
}

void stalls_clear(struct stall_watch *watch)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	g_hash_table_remove(stalled, GSIZE_TO_POINTER(watch->stall));
}
