// SPDX-License-Identifier: GPL-2.0-only
/* The generic lane's writer: it copies the record that perf hands over. */

#include <linux/perf_event.h>
#include <linux/trace_events.h>
#include <linux/uaccess.h>

#include "probes/generic.h"
#include "probes/trigger.h"

#define RS_STRING_MAX	128

/* Without the NUL. A null, wild or user pointer gives 0. */
static size_t measure_string(const char *text)
{
	size_t length = 0;
	char c;

	if (get_kernel_nofault(c, text))
		return 0;

	pagefault_disable();
	while (c && ++length < RS_STRING_MAX)
		if (!rs_peek_byte(&c, text + length))
			break;
	pagefault_enable();
	return length;
}

static __always_inline struct ringside_generic *
copy_raw(struct rs_ring *ring, const struct perf_raw_frag *raw, size_t extra)
{
	struct ringside_generic *record;

	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_GENERIC,
				       sizeof(*record) + raw->size + extra);
	if (record) {
		record->raw_size = raw->size;
		unsafe_memcpy(record->data, raw->data, raw->size, "reserved above");
	}
	return record;
}

static noinline void copy_with_strings(struct rs_ring *ring,
				       const struct perf_raw_frag *raw,
				       const struct rs_generic_event *event)
{
	const char *texts[RS_MAX_STRINGS];
	struct ringside_generic *record;
	size_t extra = 0, lengths[RS_MAX_STRINGS];
	u8 *pos;
	int i;

	for (i = 0; i < event->nr_strings; i++) {
		memcpy(&texts[i], raw->data + event->strings[i], sizeof(*texts));
		lengths[i] = measure_string(texts[i]);
		extra += sizeof(u16) + lengths[i] + 1;
	}

	record = copy_raw(ring, raw, extra);
	if (!record)
		return;

	pos = record->data + raw->size;
	for (i = 0; i < event->nr_strings; i++) {
		memcpy(pos, &event->strings[i], sizeof(u16));
		pos += sizeof(u16);
		if (copy_from_kernel_nofault(pos, texts[i], lengths[i]))
			memset(pos, '?', lengths[i]);
		pos += lengths[i];
		*pos++ = '\0';
	}
}

static noinline void fire(struct rs_tracer *tr, const struct rs_generic_event *event)
{
	struct rs_firing firing = { RINGSIDE_TRIGGER_EVENT, .text = trace_event_name(event->call) };

	rs_trigger_fire(tr, current, &firing);
}

static bool is_wanted(struct rs_tracer *tr, const struct rs_generic_event *event)
{
	return event->flags & RS_GENERIC_UNFILTERED ||
	       !((rs_is_reader(tr, current) && in_task()) || rs_skips_current(tr));
}

void rs_generic_sample(struct perf_event *counter, struct perf_sample_data *data,
		       struct pt_regs *regs)
{
	struct rs_generic_event *event = counter->overflow_handler_context;
	/* Pairs with set_gates(). */
	struct rs_tracer *tr = smp_load_acquire(&event->tr);
	struct rs_ring *ring;

	if (!tr || !is_wanted(tr, event))
		return;

	ring = rs_ring_enter(tr->rings, RINGSIDE_RING_HOT);
	if (rs_ring_admits(ring)) {
		if (unlikely(event->flags & RS_GENERIC_TRIGGER))
			fire(tr, event);
		else if (event->nr_strings)
			copy_with_strings(ring, &data->raw->frag, event);
		else
			copy_raw(ring, &data->raw->frag, 0);
	}
	rs_ring_leave(ring);
}
