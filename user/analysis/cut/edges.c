// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bundles of different CPUs come in no order, so this keeps each thread's latest event
 * of each kind before the window and its earliest after. They give the same state as
 * load/schedule.c would have come to.
 */

#include "analysis/cut/edges.h"
#include "analysis/cut/kernel_events.h"
#include "analysis/model/coverage.h"
#include "analysis/read/hash.h"
#include "analysis/splice/wait_copy.h"

enum kind {
	ENTERED,
	LEFT,
	WOKEN,
	DUMPED,
	EXPLAINED,
	EXITED,
	NR_KINDS
};

/* Its time is 0 if there has been none. */
struct sighting {
	int64_t time;
	uint64_t place;
	uint32_t wait;
	uint32_t state; /* that a switch left it in */
	uint16_t cpu;
	uint8_t kind;
	struct sequel sequel; /* of a waking or a dump */
};

struct watched {
	struct runner runner;
	struct sighting before[NR_KINDS];
	int64_t inside[NR_KINDS]; /* the latest times in the window */
	struct sighting after_start;
	struct sighting after_end; /* that is no dump */
	struct sighting late_dump;
	int64_t died;	/* first, since the window began; or 0 */
	int64_t reborn; /* first, since it ended; or 0 */
	bool is_running;
};

struct cpu {
	uint32_t running;
	bool has_switches;
	struct runner at_start;
	GArray *switches; /* that are made up, or NULL */
	uint32_t state;	  /* that the next of those leaves its task in */
};

struct edges {
	const struct bounds *bounds;
	GArray *gaps; /* of any CPU */
	GPtrArray *threads;
	GHashTable *by_tid;
	GHashTable *sleepers; /* by place, a list of them */
	GArray *unknown;      /* sleepers, for threads that a gap has hidden */
	GHashTable *reasons;  /* a set of places */
	struct cpu cpus[CPUS_MAX];
};

struct edges *edges_new(const struct bounds *bounds)
{
	struct edges *e = g_new0(struct edges, 1);

	e->bounds = bounds;
	e->gaps = periods_new();
	array_for_each(const struct cpu_extent, cpu, bounds->extent->cpus)
		g_array_append_vals(e->gaps, cpu->gaps->data, cpu->gaps->len);
	periods_join(e->gaps);
	e->threads = g_ptr_array_new_with_free_func(g_free);
	e->by_tid = g_hash_table_new(NULL, NULL);
	e->sleepers = g_hash_table_new_full(hash_uint64, g_int64_equal, g_free,
					    (GDestroyNotify)g_array_unref);
	e->unknown = g_array_new(FALSE, FALSE, sizeof(struct dumped_sleeper));
	e->reasons = g_hash_table_new(hash_uint64, g_int64_equal);
	return e;
}

void edges_free(struct edges *e)
{
	for (unsigned int cpu = 0; cpu < CPUS_MAX; cpu++)
		g_clear_pointer(&e->cpus[cpu].switches, g_array_unref);
	g_array_unref(e->gaps);
	g_ptr_array_unref(e->threads);
	g_hash_table_unref(e->by_tid);
	g_hash_table_unref(e->sleepers);
	g_array_unref(e->unknown);
	g_hash_table_unref(e->reasons);
	g_free(e);
}

static struct watched *watched_of(struct edges *e, uint32_t tid)
{
	struct watched *thread =
		g_hash_table_lookup(e->by_tid, GUINT_TO_POINTER(tid));

	if (!thread) {
		thread = g_new0(struct watched, 1);
		thread->runner.tid = tid;
		g_ptr_array_add(e->threads, thread);
		g_hash_table_insert(e->by_tid, GUINT_TO_POINTER(tid), thread);
	}
	return thread;
}

static void keep_earlier(struct sighting *kept, struct sighting seen)
{
	if (!kept->time || seen.time < kept->time)
		*kept = seen;
}

/* @step, if it is given, names the thread. */
static void see(struct edges *e, uint32_t tid, struct sighting seen,
		const struct sched_step *step)
{
	struct period kept = e->bounds->kernel;
	struct watched *thread;

	if (!tid)
		return;
	thread = watched_of(e, tid);
	if (seen.time < kept.start) {
		if (seen.time >= thread->before[seen.kind].time)
			thread->before[seen.kind] = seen;
		if (step && seen.time >= thread->runner.since)
			thread->runner = runner_of(step);
	} else if (seen.kind < EXPLAINED) {
		keep_earlier(&thread->after_start, seen);
		if (seen.time <= kept.end)
			thread->inside[seen.kind] =
				MAX(thread->inside[seen.kind], seen.time);
		else
			keep_earlier(seen.kind == DUMPED ? &thread->late_dump :
							   &thread->after_end,
				     seen);
		if (seen.kind == LEFT &&
		    state_of_switch(seen.state, false) >= STATE_DEAD)
			thread->died = MIN(thread->died ?: TIME_MAX, seen.time);
	}
}

static void follow_switch(struct edges *e, const struct spot *spot,
			  unsigned int index, const struct sched_step *step)
{
	struct cpu *cpu = &e->cpus[index];
	struct sighting seen = { step->time,   spot->place, step->wait,
				 step->detail, index,	    .kind = LEFT };

	see(e, step->is_full ? step->previous : cpu->running, seen, NULL);
	seen.kind = ENTERED;
	see(e, step->tid, seen, step);
	cpu->running = step->tid;
	cpu->has_switches = true;
	if (step->time < e->bounds->kernel.start)
		cpu->at_start = runner_of(step);
}

static void follow_waking(struct edges *e, const struct spot *spot,
			  unsigned int cpu, const struct sched_step *step)
{
	uint32_t waker = step->is_full ? step->previous : e->cpus[cpu].running;

	see(e, step->tid,
	    (struct sighting){
		    step->time, spot->place, step->wait, .cpu = cpu,
		    .kind = WOKEN,
		    .sequel = { step->time, 0, waker,
				!waker || step->flags & IN_INTERRUPT } },
	    step);
}

static void note_birth(struct edges *e, const struct full_event *event)
{
	struct watched *thread =
		watched_of(e, full_event_field(event, "pid").number);

	thread->reborn = MIN(thread->reborn ?: TIME_MAX, event->time);
}

static void follow_event(struct edges *e, const struct spot *spot,
			 unsigned int cpu, const struct full_event *event)
{
	struct sighting seen = { event->time, place_of(spot, event->bytes),
				 .cpu = cpu, .kind = WOKEN };
	struct sched_step step = { .time = event->time,
				   .prio = idle_runner.prio };

	switch (event->tag) {
	case FtraceEvent_sched_blocked_reason_tag:
		if (proto_has(event->body,
			      SchedBlockedReasonFtraceEvent_is_label_tag))
			return;
		seen.kind = EXPLAINED;
		break;
	case FtraceEvent_sched_wakeup_tag:
	case FtraceEvent_sched_wakeup_new_tag:
		if (e->bounds->extent->has_wakings)
			return;
		break;
	case FtraceEvent_task_newtask_tag:
		if (event->time > e->bounds->kernel.end)
			note_birth(e, event);
		break;
	case FtraceEvent_sched_process_exit_tag:
		seen.kind = EXITED;
		break;
	default:
		return;
	}
	step.tid = full_event_field(event, "pid").number;
	step.comm = full_event_field(event, "comm").bytes;
	see(e, step.tid, seen, step.comm.pos ? &step : NULL);
}

/* Of a switch and a waking at one time, the switch goes first. */
void edges_follow_bundle(struct edges *e, const struct spot *spot,
			 const struct steps *steps)
{
	const struct sched_step *wakings = (void *)steps->wakings->data;
	unsigned int next = 0, count = steps->wakings->len;

	array_for_each(const struct sched_step, step, steps->switches) {
		while (next < count && wakings[next].time < step->time)
			follow_waking(e, spot, steps->cpu, &wakings[next++]);
		follow_switch(e, spot, steps->cpu, step);
	}
	while (next < count)
		follow_waking(e, spot, steps->cpu, &wakings[next++]);
	array_for_each(const struct full_event, event, steps->events)
		follow_event(e, spot, steps->cpu, event);
}

void edges_follow_sleepers(struct edges *e, const struct spot *spot)
{
	proto_for_each(each,
		       proto_bytes(spot->parts.payload, ProcessTree_waits_tag),
		       WaitTable_sleepers_tag) {
		struct dumped_sleeper dumped = dumped_sleeper_of(each.bytes);

		see(e, dumped.tid,
		    (struct sighting){ dumped.time, spot->place, dumped.wait,
				       .kind = DUMPED,
				       .sequel = dumped.sequel },
		    NULL);
	}
}

/* A dump may lie just outside the trace, so the gaps at its two ends do not count. */
static bool is_covered(const struct edges *e, const struct sighting *seen,
		       int64_t edge)
{
	periods_for_each(gap, e->gaps, MIN(seen->time, edge),
			 MAX(seen->time, edge))
		if (seen->kind != DUMPED || (gap->start && gap->end < TIME_MAX))
			return false;
	return seen->time;
}

static void add_sleeper(struct edges *e, const struct watched *thread,
			const struct sighting *seen, int64_t time)
{
	GArray *list = g_hash_table_lookup(e->sleepers, &seen->place);
	struct dumped_sleeper sleeper = { time, thread->runner.tid, seen->wait,
					  seen->state, seen->sequel };

	if (!list) {
		list = g_array_new(FALSE, FALSE, sizeof(sleeper));
		g_hash_table_insert(
			e->sleepers,
			g_memdup2(&seen->place, sizeof(seen->place)), list);
	}
	g_array_append_val(list, sleeper);
}

/* Gives it the CPU for no time, which is the only way to tell importers of a state. */
static void pass_through(struct edges *e, unsigned int index,
			 const struct runner *runner, uint32_t state)
{
	struct cpu *cpu = &e->cpus[index];
	struct sched_step step =
		runner_switch(runner, e->bounds->kernel.start, cpu->state);

	if (!cpu->switches)
		return;
	g_array_append_val(cpu->switches, step);
	cpu->state = state;
}

static void restate_wait(struct edges *e, struct watched *thread)
{
	const struct sighting *left = &thread->before[LEFT];
	struct sighting *reason = &thread->before[EXPLAINED];

	if (reason->time >= left->time) {
		pass_through(e, left->cpu, &thread->runner, left->state);
		g_hash_table_add(e->reasons, &reason->place);
	}
	add_sleeper(e, thread, left, e->bounds->kernel.start);
}

/* It next gets a CPU with no waking, so it must want one already. */
static bool is_due_to_run(const struct edges *e, const struct watched *thread)
{
	return thread->after_start.kind == ENTERED &&
	       is_covered(e, &thread->after_start, e->bounds->kernel.start);
}

static void restate_left(struct edges *e, struct watched *thread)
{
	const struct sighting *before = thread->before, *left = &before[LEFT];
	enum thread_state state = state_of_switch(left->state, false);
	bool was_woken_early = before[WOKEN].wait &&
			       before[WOKEN].time >= before[ENTERED].time &&
			       is_due_to_run(e, thread);

	if (state_wants_cpu(state))
		pass_through(e, left->cpu, &thread->runner, left->state);
	else if (state_is_waiting(state) && was_woken_early)
		pass_through(e, left->cpu, &thread->runner, 0);
	else if (state_is_waiting(state))
		restate_wait(e, thread);
}

/* A gap has hidden it since it was last seen, at @last. */
static void restate_hidden(struct edges *e, const struct watched *thread,
			   int64_t last)
{
	const struct extent *extent = e->bounds->extent;
	const struct sighting *left = &thread->before[LEFT];
	struct dumped_sleeper unknown = { e->bounds->kernel.start,
					  .tid = thread->runner.tid };

	if (thread->before[EXITED].time ||
	    (last == left->time &&
	     state_of_switch(left->state, false) >= STATE_DEAD))
		return;
	if (extent->resumes_in_step && extent->has_wakings &&
	    is_due_to_run(e, thread))
		pass_through(e, thread->after_start.cpu, &thread->runner, 0);
	else
		g_array_append_val(e->unknown, unknown);
}

static void restate(struct edges *e, struct watched *thread)
{
	const struct sighting *before = thread->before, *left = &before[LEFT];
	const struct sighting *woken = &before[WOKEN],
			      *dumped = &before[DUMPED];
	int64_t start = e->bounds->kernel.start;
	int64_t last = MAX(MAX(left->time, woken->time), before[ENTERED].time);
	bool has_dump = dumped->time > last && is_covered(e, dumped, start);

	if (last == woken->time && is_covered(e, woken, start)) {
		pass_through(e, woken->cpu, &thread->runner, 0);
		return;
	}
	if (last == left->time && is_covered(e, left, start))
		restate_left(e, thread);
	else if (!has_dump && (last || dumped->time))
		restate_hidden(e, thread, last);
	if (has_dump)
		add_sleeper(e, thread, dumped, start);
}

static bool is_woken_early(const struct watched *thread)
{
	const int64_t *inside = thread->inside;

	return inside[WOKEN] > inside[ENTERED] && inside[WOKEN] < inside[LEFT];
}

/*
 * A switch gives only the call. What the wait is for and who ends it come with its
 * waking, or in part with a dump.
 */
static void foretell(struct edges *e, const struct watched *thread)
{
	const struct sighting *dump = &thread->late_dump;
	struct sighting next = thread->after_end;
	int64_t end = e->bounds->window.end;
	const struct watched *waker = g_hash_table_lookup(
		e->by_tid, GUINT_TO_POINTER(next.sequel.waker));

	if (thread->reborn && thread->reborn <= next.time)
		return;
	if (dump->wait && (!next.time || dump->time < next.time) &&
	    is_covered(e, dump, end))
		add_sleeper(e, thread, dump, end);
	if (next.kind == ENTERED && next.time && is_woken_early(thread))
		next = (struct sighting){ next.time, next.place,
					  .sequel.woken_at =
						  thread->inside[WOKEN] };
	if (!next.sequel.woken_at || !is_covered(e, &next, end))
		return;

	if (waker && waker->reborn && waker->reborn < next.time)
		next.sequel.waker = 0;
	else if (waker)
		next.sequel.waker_end = waker->died;
	add_sleeper(e, thread, &next, end);
}

/* Importers drop a CPU's first switch, having no outgoing task. */
static void begin_cpu(struct edges *e, unsigned int index)
{
	const GArray *gaps =
		g_array_index(e->bounds->extent->cpus, struct cpu_extent, index)
			.gaps;
	struct cpu *cpu = &e->cpus[index];
	int64_t start = e->bounds->kernel.start;

	/* Until its first switch, a CPU is taken for idle only where a gap says better. */
	if (!cpu->at_start.is_known &&
	    (!cpu->has_switches || start == e->bounds->extent->span.start ||
	     !periods_find(gaps, start, start + 1)))
		return;
	if (!cpu->at_start.is_known ||
	    periods_find(gaps, cpu->at_start.since, start))
		cpu->at_start = idle_runner;
	watched_of(e, cpu->at_start.tid)->is_running = true;
	cpu->switches = g_array_new(FALSE, FALSE, sizeof(struct sched_step));
	pass_through(e, index, &idle_runner, 0);
}

static void write_cpu(struct edges *e, unsigned int index,
		      struct outlet *outlet)
{
	struct cpu *cpu = &e->cpus[index];

	if (!cpu->switches)
		return;
	if (cpu->at_start.tid || cpu->switches->len > 1)
		pass_through(e, index, &cpu->at_start, 0);
	steps_make_up(outlet, index, (void *)cpu->switches->data,
		      cpu->switches->len);
}

static void write_dump(const GArray *list, int64_t time, struct proto from,
		       struct outlet *outlet)
{
	g_autoptr(GByteArray) table = draft_new();
	g_autoptr(GByteArray) tree = draft_new();
	struct wait_copy *copy = wait_copy_new(from, table);

	array_for_each(const struct dumped_sleeper, each, list)
		if (each->time == time)
			wait_copy_sleeper(copy, *each);
	wait_copy_free(copy);
	if (!table->len)
		return;
	draft_bytes(tree, ProcessTree_waits_tag, draft_done(table));
	outlet_make(outlet, SEQUENCE_MADE_UP, time,
		    TracePacket_process_tree_tag, tree);
}

void edges_write_start(struct edges *e, struct outlet *outlet)
{
	unsigned int cpus = e->bounds->extent->cpus->len;
	struct watched *thread;

	for (unsigned int cpu = 0; cpu < cpus; cpu++)
		begin_cpu(e, cpu);
	for_each_of(thread, e->threads, 0) {
		if (!thread->is_running)
			restate(e, thread);
		foretell(e, thread);
	}
	for (unsigned int cpu = 0; cpu < cpus; cpu++)
		write_cpu(e, cpu, outlet);
	write_dump(e->unknown, e->bounds->kernel.start, (struct proto){},
		   outlet);
}

void edges_write_sleepers(const struct edges *e, const struct spot *spot,
			  struct proto table, struct outlet *outlet)
{
	const GArray *list = g_hash_table_lookup(e->sleepers, &spot->place);

	if (!list)
		return;
	write_dump(list, e->bounds->kernel.start, table, outlet);
	write_dump(list, e->bounds->window.end, table, outlet);
}

bool edges_need_reason(const struct edges *e, uint64_t place)
{
	return g_hash_table_contains(e->reasons, &place);
}
