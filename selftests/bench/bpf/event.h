/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_EVENT_H
#define BPF_EVENT_H

#include <linux/types.h>

/* What Ringside's two records say, but for an interrupt's part in a waking. */
struct event {
	__u64 time;
	__u32 task; /* tid << 8 | priority */
	__u16 cpu;
	__u16 detail; /* the state left in, or WAKING | the CPU woken on */
};

#define WAKING 0x8000
#define PREEMPTED 0x4000

#endif
