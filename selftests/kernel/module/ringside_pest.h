/* SPDX-License-Identifier: GPL-2.0-only */
/* The calls of /dev/ringside_pest. */
#ifndef RINGSIDE_PEST_H
#define RINGSIDE_PEST_H

#include <linux/ioctl.h>

/*
 * As in ringside_storm, a cpu_idle's state is its writer << 28 | its number,
 * and its cpu_id is the complement of that. The storm has writers 1 to 4.
 */
#define PEST_OUTER		5U
#define PEST_INNER		6U

/* Moves the one kprobe to that address. Fails unless an instruction is there. */
#define PEST_PLANT		_IO('P', 1)
/* Fires that many, and more from the kprobe. Never sleeps; returns the total. */
#define PEST_FIRE		_IO('P', 2)
/* Fires pest/pest_text with a pointer to nothing. */
#define PEST_DANGLE		_IO('P', 3)
/* Takes the caller's mmap lock, and sleeps until a signal. */
#define PEST_HOLD_MEMORY	_IO('P', 4)
/* If the argument is 1, a suspend passes over virtio: 9p would not survive. */
#define PEST_SPARE_VIRTIO	_IO('P', 5)
/* Loses an object of that size, for kmemleak to find. */
#define PEST_LEAK		_IO('P', 6)
/* From now on, the kprobe fires that many more each time. */
#define PEST_FLOOD		_IO('P', 7)
/* Spins for that many ms with preemption off, as if an expedited grace period waited. */
#define PEST_HURRY_RCU		_IO('P', 8)
/* Sets the int at that address, and lets no grace period end until a signal. */
#define PEST_STALL_RCU		_IO('P', 9)

#endif
