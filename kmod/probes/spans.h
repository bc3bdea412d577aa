/* SPDX-License-Identifier: GPL-2.0-only */
/* Times the fsyncs and the slices that are open, for their triggers. */
#ifndef _RINGSIDE_PROBES_SPANS_H
#define _RINGSIDE_PROBES_SPANS_H

#include "probe.h"

#define RS_SPAN_BUCKETS		512
#define RS_SPAN_WAYS		8
#define RS_NR_SPANS		(RS_SPAN_BUCKETS * RS_SPAN_WAYS)

/**
 * struct rs_span - one that is open
 * @deadline: on the monotonic clock. It is set last, and whoever swaps it for 0 may fire.
 * @start: on the same clock
 * @tid: that began it
 * @tgid: of that thread
 * @inner: how many more have begun on that thread since, and not ended
 * @kind: enum ringside_trigger_kind
 * @name: of a slice, cut to fit
 */
struct rs_span {
	u64 deadline;
	u64 start;
	u32 tid;
	u32 tgid;
	u16 inner;
	u8 kind;
	char name[37];
};

/* A hash table. A key says whose each slot is, or is 0. Nested slices share their key. */
struct rs_spans {
	u32 keys[RS_NR_SPANS];
	struct rs_span slots[RS_NR_SPANS];
};

/* These three are about the running task. */
void rs_spans_begin_fsync(struct rs_tracer *tr);
void rs_spans_end_fsync(struct rs_tracer *tr);
void rs_spans_follow_marker(struct rs_tracer *tr, const char *text, size_t length);
/* Fires for a slot's span if that is overdue, since it may never end. This needs RCU. */
void rs_spans_check(struct rs_tracer *tr, unsigned int slot, u64 now);

#endif
