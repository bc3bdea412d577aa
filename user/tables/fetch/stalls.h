/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the helper's threads are stuck on. Before each call that can block, a
 * thread says what it depends on. If the recorder then gives up on the thread,
 * that counts as stalled, and no other thread waits for it.
 */
#ifndef TABLES_FETCH_STALLS_H
#define TABLES_FETCH_STALLS_H

#include <stdbool.h>
#include <stdint.h>

enum stall_kind {
	STALL_DEVICE = 1, /* a file system */
	STALL_MAPPINGS,	  /* a process's mmap lock */
	STALL_ROOT,	  /* a process's root, whose device is not known yet */
	STALL_ENTRY,	  /* a directory entry, whose device is not known yet */
};

/* One for each thread. */
struct stall_watch {
	_Atomic uint64_t risk; /* what it depends on, or 0 */
	uint64_t stall;	       /* @risk when the thread was given up on */
	bool refused;
};

/* Makes @watch the calling thread's. A thread without one is never refused. */
void stalls_watch(struct stall_watch *watch);
/* Says what the next calls depend on. False if that is stalled. */
bool stalls_enter(enum stall_kind kind, uint64_t id);
/* Ends a request, and returns whether any step of it was refused. */
bool stalls_leave(void);

/* Marks what @watch's thread depends on as stalled. Any thread may call it, once. */
void stalls_blame(struct stall_watch *watch);
/* Undoes that, once the stuck thread has come back. */
void stalls_clear(struct stall_watch *watch);

#endif
