/* SPDX-License-Identifier: GPL-2.0-only */
/* Allocates a recording's rings, maps them for the reader, and closes them. */
#ifndef _RINGSIDE_BUFFER_H
#define _RINGSIDE_BUFFER_H

#include <linux/mm_types.h>
#include <linux/netlink.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "ring.h"

/**
 * struct rs_buffer - all the rings of a recording, and the pages behind them
 * @rings: what the probes write through
 * @ring_size: of each hot ring
 * @needs: RINGSIDE_FOR_*, from which the sizes of the others follow
 * @cursor_size: of the writable mapping
 * @map_size: of the read-only mapping, which follows it
 * @pages: of both
 * @base: the kernel's view of @pages
 * @wait: the reader sleeps here
 * @wake: wakes it on PREEMPT_RT, where an interrupt may not
 */
struct rs_buffer {
	struct rs_rings __percpu *rings;
	unsigned long ring_size;
	unsigned int needs;
	unsigned long cursor_size;
	unsigned long map_size;
	struct page **pages;
	void *base;
	wait_queue_head_t *wait;
	struct work_struct wake;
};

/* The caller has set @needs. */
int rs_buffer_init(struct rs_buffer *buf, u64 ring_size,
		   wait_queue_head_t *wait, struct netlink_ext_ack *extack);
/* The rings take nothing until this. */
void rs_buffer_open(struct rs_buffer *buf);
/* Once this returns, the rings no longer change, though probes may still run. */
void rs_buffer_close(struct rs_buffer *buf);
/* After the close, waits for the last wake-ups of the reader. */
void rs_buffer_sync(struct rs_buffer *buf);
void rs_buffer_uninit(struct rs_buffer *buf);
int rs_buffer_mmap(struct rs_buffer *buf, struct vm_area_struct *vma);
bool rs_buffer_wants_reader(struct rs_buffer *buf);
u64 rs_buffer_oldest(struct rs_buffer *buf);
void rs_buffer_count(struct rs_buffer *buf, u64 *delivered, u64 *lost);

#endif
