// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/read/reach.h"
#include "analysis/splice/steps.h"
#include "analysis/splice/wait_copy.h"

#define BUNDLE(name) FtraceEventBundle_##name##_tag
#define COMPACT(name) FtraceEventBundle_CompactSched_##name##_tag
#define ALL_TIME ((struct period){ 0, TIME_MAX })

enum column {
	TIMES,
	TIDS,
	PRIOS,
	COMMS,
	DETAILS,
	FLAGS,
	WAITS, /* this one is in the WaitTable */
	NR_COLUMNS
};

static const uint32_t switch_tags[NR_COLUMNS] = {
	COMPACT(switch_timestamp),  COMPACT(switch_next_pid),
	COMPACT(switch_next_prio),  COMPACT(switch_next_comm_index),
	COMPACT(switch_prev_state), 0,
	WaitTable_switch_wait_tag,
};

static const uint32_t waking_tags[NR_COLUMNS] = {
	COMPACT(waking_timestamp),  COMPACT(waking_pid),
	COMPACT(waking_prio),	    COMPACT(waking_comm_index),
	COMPACT(waking_target_cpu), COMPACT(waking_common_flags),
	WaitTable_waking_wait_tag,
};

struct steps *steps_new(void)
{
	struct steps *steps = g_new(struct steps, 1);

	*steps = (struct steps){
		.switches =
			g_array_new(FALSE, FALSE, sizeof(struct sched_step)),
		.wakings = g_array_new(FALSE, FALSE, sizeof(struct sched_step)),
		.events = g_array_new(FALSE, FALSE, sizeof(struct full_event)),
		.comms = g_array_new(FALSE, FALSE, sizeof(struct proto)),
	};
	return steps;
}

void steps_free(struct steps *steps)
{
	g_array_unref(steps->switches);
	g_array_unref(steps->wakings);
	g_array_unref(steps->events);
	g_array_unref(steps->comms);
	g_free(steps);
}

static void widen(struct steps *steps, int64_t time)
{
	steps->span.start = MIN(steps->span.start, time);
	steps->span.end = MAX(steps->span.end, time);
}

/* Where a column ends early, the rest are 0. */
static uint64_t next_in(struct proto *column)
{
	uint64_t value;

	return proto_varint(column, &value) ? value : 0;
}

static void read_compact(struct steps *steps, GArray *to, const uint32_t *tags)
{
	struct proto compact =
		proto_bytes(steps->bundle, BUNDLE(compact_sched));
	struct proto table = proto_bytes(steps->bundle, BUNDLE(waits));
	struct proto in[NR_COLUMNS];
	uint64_t time = 0, delta;

	for (int i = 0; i < NR_COLUMNS; i++)
		in[i] = proto_bytes(i == WAITS ? table : compact, tags[i]);

	for (g_array_set_size(to, 0); proto_varint(&in[TIMES], &delta);) {
		uint64_t comm = next_in(&in[COMMS]);
		struct sched_step step = {
			.time = bounded_time(time += delta),
			.tid = next_in(&in[TIDS]),
			.prio = (int32_t)next_in(&in[PRIOS]),
			.detail = next_in(&in[DETAILS]),
			.flags = next_in(&in[FLAGS]),
			.wait = next_in(&in[WAITS]),
		};

		if (comm < steps->comms->len)
			step.comm =
				g_array_index(steps->comms, struct proto, comm);
		g_array_append_val(to, step);
		widen(steps, step.time);
	}
}

#define SWITCH(name) \
	proto_find(event->body, SchedSwitchFtraceEvent_##name##_tag)
#define WAKING(name) \
	proto_find(event->body, SchedWakingFtraceEvent_##name##_tag)

static void read_full_step(struct steps *steps, const struct full_event *event)
{
	struct sched_step step = { .time = event->time, .is_full = true };

	if (event->tag == FtraceEvent_sched_switch_tag) {
		step.tid = SWITCH(next_pid).number;
		step.prio = (int32_t)SWITCH(next_prio).number;
		step.comm = SWITCH(next_comm).bytes;
		step.detail = SWITCH(prev_state).number;
		step.previous = SWITCH(prev_pid).number;
		g_array_append_val(steps->switches, step);
	} else if (event->tag == FtraceEvent_sched_waking_tag) {
		step.tid = WAKING(pid).number;
		step.prio = (int32_t)WAKING(prio).number;
		step.comm = WAKING(comm).bytes;
		step.detail = WAKING(target_cpu).number;
		step.flags = proto_number(event->bytes, COMMON_FLAGS);
		step.previous = event->tid;
		g_array_append_val(steps->wakings, step);
	}
}

static void read_event(struct steps *steps, struct proto bytes)
{
	struct full_event event = { .bytes = bytes, .time = -1 };

	proto_for_all(field, bytes) {
		if (field.tag == FtraceEvent_timestamp_tag) {
			event.time = bounded_time(field.number);
		} else if (field.tag == FtraceEvent_pid_tag) {
			event.tid = field.number;
		} else if (field.bytes.pos) {
			event.tag = field.tag;
			event.body = field.bytes;
		}
	}
	if (event.time < 0)
		return;
	g_array_append_val(steps->events, event);
	widen(steps, event.time);
	read_full_step(steps, &event);
}

/* It lasts from the previous bundle's end to this one's first event. */
static void read_loss(struct steps *steps)
{
	bool is_empty = steps->span.start == TIME_MAX;
	int64_t previous = bundle_previous_end(steps->bundle);

	if (!is_empty)
		steps->latest = MAX(steps->latest, steps->span.start);
	steps->lost = proto_number(steps->bundle, BUNDLE(lost_events));
	steps->loss.end = is_empty ? previous ?: steps->latest :
				     steps->span.start;
	steps->loss.start = MIN(previous ?: TIME_MAX, steps->loss.end);
}

void steps_read(struct steps *steps, struct proto bundle)
{
	steps->bundle = bundle;
	steps->is_edited = false;
	steps->cpu = proto_number(bundle, BUNDLE(cpu));
	steps->span = (struct period){ TIME_MAX, 0 };

	g_array_set_size(steps->comms, 0);
	proto_for_each(comm, proto_bytes(bundle, BUNDLE(compact_sched)),
		       COMPACT(intern_table))
		g_array_append_val(steps->comms, comm.bytes);
	read_compact(steps, steps->switches, switch_tags);
	read_compact(steps, steps->wakings, waking_tags);

	g_array_set_size(steps->events, 0);
	proto_for_each(event, bundle, BUNDLE(event))
		read_event(steps, event.bytes);
	read_loss(steps);
}

/* The two messages that compact steps are written into. */
struct encoding {
	GByteArray *compact;
	GByteArray *table;
	struct wait_copy *waits;
	GHashTable *comms; /* by where a name lies, its index + 1 */
};

static struct encoding encoding_begin(struct proto old_table)
{
	GByteArray *table = draft_new();

	return (struct encoding){ draft_new(), table,
				  wait_copy_new(old_table, table),
				  g_hash_table_new(NULL, NULL) };
}

static void encoding_end(struct encoding *e, GByteArray *bundle)
{
	if (e->compact->len)
		draft_bytes(bundle, BUNDLE(compact_sched),
			    draft_done(e->compact));
	if (e->table->len)
		draft_bytes(bundle, BUNDLE(waits), draft_done(e->table));
	wait_copy_free(e->waits);
	g_byte_array_unref(e->compact);
	g_byte_array_unref(e->table);
	g_hash_table_unref(e->comms);
}

static uint32_t comm_index(struct encoding *e, struct proto comm)
{
	uint32_t place =
		GPOINTER_TO_UINT(g_hash_table_lookup(e->comms, comm.pos));

	if (!place) {
		place = g_hash_table_size(e->comms) + 1;
		g_hash_table_insert(e->comms, (void *)comm.pos,
				    GUINT_TO_POINTER(place));
		if (comm.pos)
			draft_bytes(e->compact, COMPACT(intern_table), comm);
		else
			draft_text(e->compact, COMPACT(intern_table), "");
	}
	return place - 1;
}

static void encode(struct encoding *e, const struct sched_step *step,
		   size_t count, struct period period, const uint32_t *tags)
{
	GByteArray *out[NR_COLUMNS];
	int64_t last = 0;

	for (int i = 0; i < NR_COLUMNS; i++)
		out[i] = draft_new();
	for (; count--; step++) {
		if (step->is_full || !period_has(period, step->time))
			continue;
		draft_varint(out[TIMES], step->time - last);
		draft_varint(out[TIDS], step->tid);
		draft_varint(out[PRIOS], step->prio);
		draft_varint(out[COMMS], comm_index(e, step->comm));
		draft_varint(out[DETAILS], step->detail);
		draft_varint(out[FLAGS], step->flags);
		draft_varint(out[WAITS], wait_copy_add(e->waits, step->wait));
		last = step->time;
	}
	for (int i = 0; i < NR_COLUMNS; i++) {
		if (tags[i] && out[i]->len && (i != WAITS || e->table->len))
			draft_bytes(i == WAITS ? e->table : e->compact, tags[i],
				    draft_done(out[i]));
		g_byte_array_unref(out[i]);
	}
}

static void trim_compact(const struct steps *steps, struct period period,
			 GByteArray *to)
{
	struct proto compact =
		proto_bytes(steps->bundle, BUNDLE(compact_sched));
	struct proto table = proto_bytes(steps->bundle, BUNDLE(waits));
	struct encoding e;

	if (steps->span.start > period.end || steps->span.end < period.start)
		return;
	if (period_has(period, steps->span.start) &&
	    period_has(period, steps->span.end) && !steps->is_edited) {
		draft_bytes(to, BUNDLE(compact_sched), compact);
		draft_bytes(to, BUNDLE(waits), table);
		return;
	}

	e = encoding_begin(table);
	encode(&e, (void *)steps->switches->data, steps->switches->len, period,
	       switch_tags);
	encode(&e, (void *)steps->wakings->data, steps->wakings->len, period,
	       waking_tags);
	encoding_end(&e, to);
}

/* By the same rule as a window of the report. */
static uint64_t lost_before(const struct steps *steps, int64_t time)
{
	struct period loss = steps->loss;

	if (time <= loss.start || time >= loss.end)
		return time <= loss.start ? 0 : steps->lost;
	return (uint64_t)((long double)steps->lost * (time - loss.start) /
			  (loss.end - loss.start));
}

static uint64_t lost_in(const struct steps *steps, struct period period)
{
	if (period_has(period, steps->loss.start) &&
	    period_has(period, steps->loss.end))
		return steps->lost;
	return lost_before(steps, period.end) -
	       lost_before(steps, period.start);
}

bool steps_trim(const struct steps *steps, struct period period, GByteArray *to,
		uint64_t *lost)
{
	uint64_t share = lost_in(steps, period);
	size_t bare;

	draft_number(to, BUNDLE(cpu), steps->cpu);
	bare = to->len;
	draft_without(to, steps->bundle, BUNDLE(cpu), BUNDLE(event),
		      BUNDLE(lost_events), BUNDLE(compact_sched), BUNDLE(waits),
		      BUNDLE(previous_bundle_end_timestamp),
		      BUNDLE(last_read_event_timestamp),
		      BUNDLE(ringside_coverage));
	if (share) {
		draft_number(to, BUNDLE(previous_bundle_end_timestamp),
			     MAX(steps->loss.start, period.start));
		draft_number(to, BUNDLE(lost_events), share);
		*lost += share;
	}
	trim_compact(steps, period, to);
	return to->len > bare;
}

void steps_drop_switches(struct steps *steps, unsigned int count)
{
	g_array_remove_range(steps->switches, 0, count);
	steps->is_edited = true;
}

const struct runner idle_runner = { true, .prio = 120, .comm = "swapper" };

struct runner runner_of(const struct sched_step *step)
{
	struct runner runner = { true, step->time, step->tid, step->prio, "" };

	if (step->comm.pos)
		memcpy(runner.comm, step->comm.pos,
		       MIN(proto_size(step->comm), sizeof(runner.comm) - 1));
	return runner;
}

struct sched_step runner_switch(const struct runner *runner, int64_t time,
				uint64_t state)
{
	return (struct sched_step){ .time = time,
				    .tid = runner->tid,
				    .prio = runner->prio,
				    .comm = proto_of_text(runner->comm),
				    .detail = state };
}

void steps_make_up(struct outlet *outlet, unsigned int cpu,
		   const struct sched_step *switches, size_t count)
{
	struct encoding e = encoding_begin((struct proto){});
	g_autoptr(GByteArray) bundle = draft_new();

	draft_number(bundle, BUNDLE(cpu), cpu);
	encode(&e, switches, count, ALL_TIME, switch_tags);
	encoding_end(&e, bundle);
	outlet_make(outlet, SEQUENCE_MADE_UP, -1, TracePacket_ftrace_events_tag,
		    bundle);
}
