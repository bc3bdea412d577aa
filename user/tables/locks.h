/* SPDX-License-Identifier: GPL-2.0-only */
/* Who holds the file locks that others wait for, as /proc/locks has it. */
#ifndef TABLES_LOCKS_H
#define TABLES_LOCKS_H

#include <stdint.h>

struct locks;

/* @proc is where procfs is. In a pid namespace, no holder is known. */
struct locks *locks_read(const char *proc);
void locks_free(struct locks *locks);

/* The process whose lock on that file the process @waiter is behind, or 0. */
uint32_t locks_holder(const struct locks *locks, uint64_t device,
		      uint64_t inode, uint32_t waiter);

#endif
