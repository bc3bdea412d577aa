// SPDX-License-Identifier: GPL-2.0-only
/*
 * A bundle's switches and wakings. They are most of a large trace, so each column
 * is decoded in one tight loop, and the two kinds are merged into one run.
 */

#include "analysis/read/state.h"

#define COMPACT(name) FtraceEventBundle_CompactSched_##name##_tag
#define CACHE_LINE 64
#define NR_COLUMNS (COMPACT(waking_common_flags) + 1)

struct compact_event {
	int64_t time; /* on the bundle's clock */
	uint32_t tid;
	int32_t prio;
	uint16_t comm;	 /* an index */
	uint16_t wait;	 /* a reference */
	uint16_t detail; /* a switch's state, or a waking's target */
	uint8_t flags;
	bool is_waking;
};

/* Where a column ends early, the rest are 0. */
#define DECODE(events, count, column, member)                      \
	do {                                                       \
		struct proto in = (column);                        \
                                                                   \
		if (proto_size(in) == (count))                     \
			for (size_t i = 0; i < (count); i++)       \
				(events)[i].member = in.pos[i];    \
		else                                               \
			for (size_t i = 0; i < (count); i++)       \
				(events)[i].member = next_in(&in); \
	} while (0)

static inline uint64_t next_in(struct proto *column)
{
	uint64_t value;

	return proto_varint(column, &value) ? value : 0;
}

struct columns {
	struct proto times, tids, prios, comms, details, waits, flags;
	bool is_waking;
};

/* Returns their count, and ends them with one that nothing comes after. */
static size_t decode(struct compact_event *events, const struct columns *c)
{
	struct proto times = c->times;
	uint64_t time = 0, delta;
	size_t count = 0;

	while (proto_varint(&times, &delta)) {
		time += delta;
		events[count].time = (int64_t)MIN(time, TIME_MAX);
		events[count++].is_waking = c->is_waking;
	}
	events[count].time = INT64_MAX;

	DECODE(events, count, c->tids, tid);
	DECODE(events, count, c->prios, prio);
	DECODE(events, count, c->comms, comm);
	DECODE(events, count, c->details, detail);
	DECODE(events, count, c->waits, wait);
	if (c->is_waking)
		DECODE(events, count, c->flags, flags);
	return count;
}

/* Of two at one time, the switch goes first. */
static void merge(struct compact_event *to, size_t count,
		  const struct compact_event *switches,
		  const struct compact_event *wakings)
{
	while (count--) {
		bool is_waking = wakings->time < switches->time;

		*to++ = *(is_waking ? wakings : switches);
		wakings += is_waking;
		switches += !is_waking;
	}
	to->time = -1;
}

static struct compact_event *room_for(GByteArray **room, size_t events)
{
	*room = *room ?: g_byte_array_new();
	return (void *)g_byte_array_set_size(
		       *room, events * sizeof(struct compact_event))
		->data;
}

static struct compact_event *decode_both(struct reader *r,
					 struct cursor *cursor,
					 const struct proto *all,
					 struct wait_columns waits)
{
	struct columns switches = { all[COMPACT(switch_timestamp)],
				    all[COMPACT(switch_next_pid)],
				    all[COMPACT(switch_next_prio)],
				    all[COMPACT(switch_next_comm_index)],
				    all[COMPACT(switch_prev_state)],
				    waits.switches,
				    .is_waking = false };
	struct columns wakings = { all[COMPACT(waking_timestamp)],
				   all[COMPACT(waking_pid)],
				   all[COMPACT(waking_prio)],
				   all[COMPACT(waking_comm_index)],
				   all[COMPACT(waking_target_cpu)],
				   waits.wakings,
				   all[COMPACT(waking_common_flags)],
				   .is_waking = true };
	struct compact_event *apart, *merged;
	size_t nr_switches, count;

	apart = room_for(&r->room, proto_size(switches.times) +
					   proto_size(wakings.times) + 2);
	nr_switches = decode(apart, &switches);
	count = nr_switches + decode(apart + nr_switches + 1, &wakings);

	merged = room_for(&cursor->room, count + 1);
	merge(merged, count, apart, apart + nr_switches + 1);
	return merged;
}

static bool is_at_event(struct cursor *cursor)
{
	if (cursor->compact->time < 0)
		return false;
	cursor_set_time(cursor, cursor->compact->time);
	return true;
}

static bool open_run(struct reader *r, struct cursor *cursor)
{
	GArray *comms = cursor->comms ?:
				g_array_new(FALSE, FALSE, sizeof(uint32_t));
	struct proto bundle = held_bytes(cursor->run.held);
	struct proto columns[NR_COLUMNS] = {};
	struct wait_columns waits;

	/* It was read long ago, and finding its columns would miss one at a time. */
	for (size_t at = 0; at < cursor->run.held->size; at += CACHE_LINE)
		__builtin_prefetch(cursor->run.held->bytes + at);

	cursor->comms = g_array_set_size(comms, 0);
	proto_for_all(field, proto_bytes(bundle,
					 FtraceEventBundle_compact_sched_tag)) {
		if (field.tag == COMPACT(intern_table))
			g_array_append_vals(comms,
					    &(uint32_t){ names_id_of(
						    r->names, field.bytes) },
					    1);
		else if (field.tag < NR_COLUMNS)
			columns[field.tag] = field.bytes;
	}
	waits = wait_store_read(
		r->waits, proto_bytes(bundle, FtraceEventBundle_waits_tag),
		cursor->waits);
	cursor->compact = decode_both(r, cursor, columns, waits);
	return is_at_event(cursor);
}

static bool advance(struct cursor *cursor)
{
	__builtin_prefetch(++cursor->compact + 3);
	return is_at_event(cursor);
}

/*
 * What the kernel's buffers held before the start belongs to no trace. Nor, as
 * importers have it, does an event whose task no switch has yet told.
 */
static void play(struct reader *r, struct cursor *cursor)
{
	const struct compact_event *next = cursor->compact;
	uint32_t cpu = cursor->run.held->number, running = r->running[cpu];
	struct trace_event *event = &r->event;

	if (cursor->time < r->started)
		return reader_skip(r, TOO_EARLY);
	r->running[cpu] = next->is_waking ? running : next->tid + 1;
	if (!running)
		return;

	event->time = cursor->time;
	event->type = next->is_waking ? EVENT_WAKING : EVENT_SWITCH;
	event->cpu = (int32_t)cpu;
	event->tid = running - 1;
	event->is_early = cursor->time < r->covered;
	event->wait = entry_at(cursor->waits, next->wait);
	event->sched = (struct sched_event){
		.tid = next->tid,
		.comm = next->comm < cursor->comms->len ?
				g_array_index(cursor->comms, uint32_t,
					      next->comm) :
				0,
		.prio = next->prio,
		.state = next->detail,
		.target = next->detail,
		.in_irq = next->is_waking && next->flags & IN_INTERRUPT,
		.in_softirq = next->is_waking &&
			      (next->flags & IN_INTERRUPT) == IN_SOFTIRQ,
		.is_implied = true,
	};
	emit(r);
}

static int64_t first_time(struct proto compact, uint32_t tag)
{
	struct proto times = proto_bytes(compact, tag);
	uint64_t time;

	return proto_varint(&times, &time) ? bounded_time(time) : INT64_MAX;
}

void compact_add_run(struct reader *r, struct held *held)
{
	static const struct player player = { play, open_run, advance };
	struct proto compact = proto_bytes(held_bytes(held),
					   FtraceEventBundle_compact_sched_tag);
	int64_t switched = first_time(compact, COMPACT(switch_timestamp));
	int64_t woken = first_time(compact, COMPACT(waking_timestamp));

	r->facts->has_wakings |= woken != INT64_MAX;
	if (MIN(switched, woken) != INT64_MAX)
		reader_add_run(r, held, &player, MIN(switched, woken), 0);
}
