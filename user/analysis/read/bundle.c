// SPDX-License-Identifier: GPL-2.0-only
/* A bundle's runs: its loss, its compact events, and its others. */

#include "analysis/read/state.h"

/* Nearly every writer puts the time first. */
static int64_t time_of(struct proto event)
{
	struct proto_field field = { .rest = event };

	return proto_next_of(&field, FtraceEvent_timestamp_tag) ?
		       bounded_time(field.number) :
		       -1;
}

static bool advance_events(struct cursor *cursor)
{
	struct proto_field field = { .rest = cursor->rest };
	int64_t time = -1;

	while (time < 0 && proto_next_of(&field, FtraceEventBundle_event_tag))
		time = time_of(field.bytes);
	if (time < cursor->raw_time)
		return false;

	cursor->rest = field.rest;
	cursor->next = field.bytes;
	cursor_set_time(cursor, time);
	return true;
}

static bool open_events(struct reader *r, struct cursor *cursor)
{
	cursor->rest = held_bytes(cursor->run.held);
	cursor->rest.pos += cursor->run.offset;
	return advance_events(cursor);
}

static void play_event(struct reader *r, struct cursor *cursor)
{
	if (cursor->time >= r->started)
		kernel_event_play(r, cursor, cursor->next);
	else
		reader_skip(r, TOO_EARLY);
}

static void play_loss(struct reader *r, struct cursor *cursor)
{
	const struct held *held = cursor->run.held;
	struct proto bundle = held_bytes(held);
	int64_t since = bundle_previous_end(bundle);

	since = since ? timeline_convert(held->clock, since) : cursor->time;
	emit_begin(r, cursor, EVENT_LOSS, "lost_events")->cpu =
		(int32_t)held->number;
	emit_unsigned(r, "count",
		      proto_number(bundle, FtraceEventBundle_lost_events_tag));
	emit_number(r, "gap_ns", MAX(cursor->time - since, 0));
	if (cursor->time >= r->started)
		emit(r);
}

static const struct player events = { play_event, open_events, advance_events };
static const struct player loss = { .play = play_loss };

static struct timeline *clock_of(struct reader *r, const struct packet *packet)
{
	struct proto bundle = packet->payload;

	switch (proto_number(bundle, FtraceEventBundle_ftrace_clock_tag)) {
	case FtraceEventBundle_Clock_BOOTTIME:
		return timelines_get(
			r->clocks, 0,
			ClockSnapshot_Clock_BuiltinClocks_BOOTTIME);
	case FtraceEventBundle_Clock_MONO_RAW:
		return timelines_get(
			r->clocks, 0,
			ClockSnapshot_Clock_BuiltinClocks_MONOTONIC_RAW);
	default:
		return timelines_of_ftrace(
			r->clocks, packet->sequence->id,
			proto_number(bundle,
				     FtraceEventBundle_ftrace_timestamp_tag),
			proto_number(bundle,
				     FtraceEventBundle_boot_timestamp_tag));
	}
}

/* A run ends where time goes back. */
static void add_events(struct reader *r, struct held *held)
{
	const uint8_t *start = held->bytes;
	int64_t last = INT64_MAX;

	proto_for_each(event, held_bytes(held), FtraceEventBundle_event_tag) {
		int64_t time = time_of(event.bytes);

		if (time >= 0 && time < last)
			reader_add_run(r, held, &events, time,
				       start - held->bytes);
		if (!r->facts->has_wakings)
			r->facts->has_wakings = proto_has(
				event.bytes, FtraceEvent_sched_waking_tag);
		last = time >= 0 ? time : last;
		start = event.rest.pos;
	}
}

/*
 * A loss ends at its bundle's first event, and is played before that. Returns the time
 * of that event, or -1.
 */
static int64_t add_runs(struct reader *r, struct held *held)
{
	struct proto bundle = held_bytes(held);
	bool follows_loss =
		proto_number(bundle, FtraceEventBundle_lost_events_tag);
	unsigned int first = r->runs->len;
	int64_t start = INT64_MAX;

	if (follows_loss)
		reader_add_run(r, held, &loss,
			       bundle_previous_end(bundle) ?: r->last_time, 0);
	compact_add_run(r, held);
	add_events(r, held);

	for (unsigned int i = first + follows_loss; i < r->runs->len; i++)
		start = MIN(start, g_array_index(r->runs, struct run, i).time);
	if (start == INT64_MAX)
		return -1;
	if (follows_loss)
		g_array_index(r->runs, struct run, first).time = start;
	if (start > r->last_time) {
		r->last_clock = held->clock;
		r->last_time = start;
	}
	return start;
}

bool bundle_take(struct reader *r, struct packet *packet, GError **error)
{
	uint64_t cpu = proto_number(packet->payload, FtraceEventBundle_cpu_tag);
	struct held *held;

	if (!reader_check_cpu(r, cpu, error))
		return false;
	if (!r->seen_cpus[cpu])
		r->covered =
			MAX(r->covered, bundle_previous_end(packet->payload));
	r->seen_cpus[cpu] = true;

	proto_for_each(each, packet->payload,
		       FtraceEventBundle_generic_event_descriptors_tag)
		kernel_describe(r, each.bytes);

	packet->clock = clock_of(r, packet);
	held = reader_hold(packet, packet->payload);
	held->number = cpu;
	reach_note_bundle(
		r->reach,
		&(struct bundle_note){
			.sequence = packet->sequence->id,
			.cpu = cpu,
			.clock = packet->clock,
			.bytes = held_bytes(held),
			.first = add_runs(r, held),
			.previous_end = bundle_previous_end(packet->payload),
			.follows_loss =
				proto_number(packet->payload,
					     FtraceEventBundle_lost_events_tag),
			.drops = &packet->sequence->drops,
		});
	if (!held->runs)
		g_free(held);
	return true;
}
