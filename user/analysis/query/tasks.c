// SPDX-License-Identifier: GPL-2.0-only
/* The tables of tasks, and of what they ran and waited for. */

#include "analysis/query/table.h"

/* The columns that take a search. */
#define SCHED_END_STATE 5
#define STATE_WAKER_ID 9

static uint32_t count_one(struct source *s)
{
	return 1;
}

static void fill_machine(struct cursor *c)
{
	const struct trace_facts *facts = &c->model->facts;

	FILL(c, MACHINE(c), NUMBER(facts->machine.id),
	     NAME(c, facts->machine.name), NAME(c, facts->release),
	     NAME(c, facts->architecture), NUMBER(facts->cpus),
	     NUMBER_IF(facts->machine.clock_error >= 0,
		       facts->machine.clock_error));
}

static uint32_t count_threads(struct source *s)
{
	return s->model->threads->len;
}

/* The model gives each thread a process, if need be one of its own. */
static bool is_in_process(const struct thread *thread)
{
	return !thread->id || thread->is_placed;
}

static void fill_thread(struct cursor *c)
{
	const struct thread *t = model_thread(c->model, c->part);
	const struct process *p = t->process;

	FILL(c, ID(c, t->id), ID(c, t->id), NUMBER(t->tid), NAME(c, t->name),
	     NUMBER_IF(t->start, t->start), NUMBER_IF(t->end, t->end),
	     ID_IF(is_in_process(t), c, p->id),
	     NUMBER_IF(is_in_process(t), t->tid == p->pid), NUMBER(!t->id),
	     NAME(c, t->cgroup), MACHINE(c));
}

static uint32_t count_processes(struct source *s)
{
	return s->model->processes->len;
}

static enum row_search find_process(struct cursor *c)
{
	const struct process *p = c->model->processes->pdata[c->part];

	return only_row(c, !p->leader || is_in_process(p->leader));
}

/* A child has its parent's command line until the trace says otherwise, but not its new name. */
static uint32_t name_of(const struct process *p)
{
	bool is_renamed = p->parent && p->program == p->parent->program &&
			  p->leader && p->parent->leader &&
			  p->leader->name != p->parent->leader->name;

	return p->label ?: is_renamed ? p->leader->name : p->program;
}

static void fill_process(struct cursor *c)
{
	const struct process *p = c->model->processes->pdata[c->part];

	FILL(c, ID(c, p->id), ID(c, p->id), NUMBER(p->pid), NAME(c, name_of(p)),
	     NUMBER_IF(p->start >= 0, p->start), NUMBER_IF(p->end >= 0, p->end),
	     ID_IF(p->parent, c, p->parent->id), NUMBER_IF(p->uid >= 0, p->uid),
	     NAME(c, p->cmdline), MACHINE(c));
}

/* As importers have it, with no word on I/O. */
static struct cell state_cell(enum thread_state state)
{
	if (state >= STATE_BLOCKED && state <= STATE_KILLABLE_NO_IO)
		state = state < STATE_KILLABLE ? STATE_BLOCKED : STATE_KILLABLE;
	return text_cell(state_code(state));
}

static uint32_t count_cpus(struct source *s)
{
	return s->model->facts.cpus;
}

static void fill_cpu(struct cursor *c)
{
	FILL(c, UCPU(c, c->part), UCPU(c, c->part), NUMBER(c->part),
	     MACHINE(c));
}

static const struct strip *runs_of(const struct cursor *c)
{
	return c->model->runs[c->part];
}

static enum row_search find_run(struct cursor *c)
{
	const GArray *runs = c->source->details->runs[c->part];

	return c->row < runs->len &&
			       (c->walk.span.data ||
				g_array_index(runs, struct run_detail, c->row)
					.is_idle) ?
		       ROW_FOUND :
		       ROW_SKIPPED;
}

static void fill_run(struct cursor *c)
{
	const GArray *runs = c->source->details->runs[c->part];
	const struct span *span = &c->walk.span;
	const struct strip *states = model_thread(c->model, span->data)->states;
	int64_t length = c->row + 1 < runs->len ? span->end - span->start : -1;
	enum thread_state state = length < 0 ? STATE_NONE : STATE_RUNNABLE;

	/* Its thread can have several states at the time that it leaves. */
	if (IS_USED(c, SCHED_END_STATE) && states && length >= 0) {
		uint32_t row = strip_search(states, 0, span->end);

		row += !length;
		state = row < states->count ? state_in(states->rows[row].data) :
					      STATE_NONE;
	}
	FILL(c, NUMBER(cursor_id(c)), NUMBER(span->start), NUMBER(length),
	     NUMBER(c->part), ID(c, span->data),
	     state_cell(state == STATE_UNKNOWN ? STATE_NONE : state),
	     NUMBER(g_array_index(runs, struct run_detail, c->row).priority),
	     UCPU(c, c->part), NUMBER(span->start + length));
}

static const struct strip *states_of_part(const struct cursor *c)
{
	return model_thread(c->model, c->part)->states;
}

static enum row_search find_state(struct cursor *c)
{
	return state_in(c->walk.span.data) > STATE_UNKNOWN ? ROW_FOUND :
							     ROW_SKIPPED;
}

static int64_t state_length(const struct cursor *c)
{
	const struct span *span = &c->walk.span;

	return state_is_cut(c->strip, span) ||
			       state_in(span->data) >= STATE_DEAD ?
		       -1 :
		       span->end - span->start;
}

/* @data is that of the state that a waking began. NULL for an interrupt, or if it is unknown. */
static const struct thread *waker_in(const struct model *model, uint32_t data)
{
	uint32_t waker = state_in(data) == STATE_RUNNABLE ? state_detail(data) :
							    0;

	return waker && waker != WOKEN_BY_IRQ ? model_thread(model, waker) :
						NULL;
}

/* A packet's sender wakes its receiver from a soft interrupt. */
static bool is_by_interrupt(const struct cursor *c)
{
	return state_detail(c->walk.span.data) == WOKEN_BY_IRQ ||
	       (c->row &&
		state_wait(c->model, c->strip->rows[c->row - 1].data)->ending ==
			ENDING_SENDER);
}

static void fill_state(struct cursor *c)
{
	const struct span *span = &c->walk.span;
	const struct thread *waker = waker_in(c->model, span->data);
	const struct wait *wait = state_wait(c->model, span->data);
	enum thread_state state = state_in(span->data);
	uint32_t detail = state_detail(span->data), row = NO_ROW;
	struct cell cpu = NUMBER_IF(state == STATE_RUNNING, detail);

	if (IS_USED(c, STATE_WAKER_ID) && waker && waker->states)
		row = strip_at(waker->states, span->start).row;
	FILL(c, NUMBER(cursor_id(c)), NUMBER(span->start),
	     NUMBER(state_length(c)), cpu, ID(c, c->part), state_cell(state),
	     NUMBER_IF(state_is_blocked(state) && state != STATE_BLOCKED &&
			       state != STATE_KILLABLE,
		       state_is_io(state)),
	     NAME(c, wait->function), ID_IF(waker, c, waker->id),
	     NUMBER_IF(row != NO_ROW, row_id(c, waker->id, row)),
	     NUMBER_IF(state == STATE_RUNNABLE && detail, is_by_interrupt(c)),
	     state == STATE_RUNNING ? UCPU(c, detail) : NOTHING);
}

static enum row_search find_wait(struct cursor *c)
{
	return state_is_waiting(state_in(c->walk.span.data)) ? ROW_FOUND :
							       ROW_SKIPPED;
}

static void fill_wait(struct cursor *c)
{
	const struct span *span = &c->walk.span;
	const struct wait *wait = state_wait(c->model, span->data);
	const struct wait_object *object = wait->objects[0];
	const struct thread *waker =
		waker_in(c->model, c->row + 1 < c->strip->count ?
					   c->strip->rows[c->row + 1].data :
					   0);

	FILL(c, NUMBER(cursor_id(c)), NUMBER(span->start),
	     NUMBER(span->end - span->start), ID(c, c->part),
	     state_cell(state_in(span->data)), NUMBER(state_length(c) < 0),
	     NAME(c, wait->call), NAME(c, wait->function),
	     text_cell(object ? object_text(c->model->names, object) : NULL),
	     text_cell(object ? object_type_code(object->type) : NULL),
	     ID_IF(object, c, (uint32_t)object->identity),
	     NUMBER(wait->nr_objects), ID_IF(wait->owner, c, wait->owner->id),
	     text_cell(wait->ending ? ending_code(wait->ending) : NULL),
	     ID_IF(waker, c, waker->id), NAME(c, wait->waker_call));
}

static const GArray *path_of(struct source *s)
{
	struct report_query query = *s->subject;

	query.keeps_path = true;
	s->report = s->report ?: report_make(s->model, &query);
	return s->report->explanation->tree->path;
}

static uint32_t count_stretches(struct source *s)
{
	return s->subject ? path_of(s)->len : 0;
}

/* The walk goes backwards, so its last stretch comes first. */
static void fill_stretch(struct cursor *c)
{
	const struct stretch *s = &g_array_index(
		path_of(c->source), struct stretch, c->nr_parts - 1 - c->part);
	const struct step *step = s->step;

	FILL(c, ID(c, c->part), NUMBER(s->start), NUMBER(s->amount),
	     NUMBER(id_in(model_of(s->thread), s->thread->id)),
	     ID(c, s->victim->id), text_cell(step_kind_name(step->key.kind)),
	     NAME(c, step->key.name		   ?:
			     step->has_other_names ? 0 :
						     step->example.name),
	     NAME(c, step->key.actor));
}

/* clang-format off */
const struct table task_tables[] = {
	{ "machine", "id, raw_id, name, release, arch, num_cpus, clock_error",
	  "", count_one, .fill = fill_machine },
	{ "cpu", "id, ucpu, cpu, machine_id",
	  "cpu", count_cpus, .fill = fill_cpu },
	{ "thread", "utid, id, tid, name, start_ts, end_ts, upid, is_main_thread, is_idle, cgroup, machine_id",
	  "utid, id", count_threads, .fill = fill_thread },
	{ "process", "upid, id, pid, name, start_ts, end_ts, parent_upid, uid, cmdline, machine_id",
	  "upid, id", count_processes, NULL, find_process, .fill = fill_process },
	{ "sched", "id, ts, dur, cpu, utid, end_state, priority, ucpu, ts_end",
	  "cpu", count_cpus, runs_of, find_run, .fill = fill_run, .thread_column = 4 },
	{ "thread_state", "id, ts, dur, cpu, utid, state, io_wait, blocked_function, waker_utid, "
	  "waker_id, irq_context, ucpu",
	  "utid", count_threads, states_of_part, find_state, .fill = fill_state },
	{ "wait", "id, ts, dur, utid, state, is_partial, call, function, object, object_type, "
	  "object_id, objects, owner_utid, ended_by, waker_utid, waker_call",
	  "utid", count_threads, states_of_part, find_wait, .fill = fill_wait },
	{ "critical_path", "id, ts, dur, utid, subject_utid, kind, object, program",
	  "id", count_stretches, .fill = fill_stretch },
	{}
};
/* clang-format on */
