// SPDX-License-Identifier: GPL-2.0-only
/* Text from user space: writes to tracefs's trace_marker, and our own marks. */

#include <linux/trace_events.h>

#include "probes/markers.h"
#include "probes/spans.h"
#include "probes/trigger.h"

/* As tracefs's ftrace/print/format has described it since its first day. */
struct print_entry {
	struct trace_entry entry;
	unsigned long ip;
	char text[];
};

static void write_text(struct rs_tracer *tr, struct rs_ring *ring, u8 type,
		       const char *text, size_t limit)
{
	size_t length = strnlen(text, min_t(size_t, limit, RINGSIDE_TEXT_MAX));
	struct ringside_text *record;

	record = rs_ring_reserve_sized(ring, type, sizeof(*record) + length + 1);
	if (record) {
		record->tgid = current->tgid;
		record->own_tgid = rs_own_tgid(current);
		memcpy(record->text, text, length);
		record->text[length] = '\0';
		rs_trigger_try_mark(tr, record->text, length);
	}
}

RS_DEFINE_PROBE(probe_marker, HOT, TP_PROTO(const void *raw, unsigned int size),
		TP_ARGS(raw, size))
{
	const struct print_entry *entry = raw;

	if (size <= sizeof(*entry))
		return;

	size -= sizeof(*entry);
	if (!rs_skips_current(tr))
		write_text(tr, ring, RINGSIDE_REC_PRINT, entry->text, size);
	if (tr->spans)
		rs_spans_follow_marker(tr, entry->text, strnlen(entry->text, size));
}

RS_DEFINE_SOURCES(print, { .marker = probe_marker_guarded });

void rs_write_mark(struct rs_tracer *tr, const char *text)
{
	struct rs_ring *ring = rs_ring_enter(tr->rings, RINGSIDE_RING_DETAIL);

	write_text(tr, ring, RINGSIDE_REC_MARK, text, RINGSIDE_MARK_MAX);
	rs_ring_leave(ring);
}
