// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/cpu.h"
#include "analysis/model/detours.h"
#include "analysis/model/quota.h"

#define PRIO_NORMAL 100
/* A real-time task can wait for less than this without being throttled. */
#define BUDGET_MIN_NS 1000000
/* A waker that keeps the CPU for longer is no longer just finishing its answer. */
#define HANDOVER_NS 10000000

/* A stretch of one thread's time, and the steps that it goes to. */
struct charge {
	struct walk *w;
	struct step *context;
	struct example example;
};

static struct step *step_below(const struct charge *c, struct step *above,
			       enum step_kind kind, uint32_t name)
{
	struct example example = c->example;

	example.name = name;
	return step_show(STEP(c->w->tree, above, kind,
			      .actor = actor_in(c->context, example.thread),
			      .name = name),
			 &example);
}

static struct step *step_of_task(const struct charge *c, struct step *above,
				 const struct thread *task, int64_t length)
{
	return step_show(STEP(c->w->tree, above, STEP_PEER,
			      .actor = task->process->name),
			 &(struct example){ task, .length = length });
}

static struct step *step_of_running(const struct charge *c)
{
	return step_of_task(c, step_below(c, c->context, STEP_RUNNING, 0),
			    c->example.thread, c->example.length);
}

static struct step *step_of_detour(const struct charge *c, uint32_t detour)
{
	uint32_t name = detour_name(detour);

	switch (detour_in(detour)) {
	case DETOUR_CALL:
		return step_below(
			c, step_below(c, step_of_running(c), STEP_IN_KERNEL, 0),
			STEP_IN_CALL, name);
	case DETOUR_FAULT:
		return step_below(c, step_of_running(c), STEP_FAULTS, 0);
	case DETOUR_RECLAIM:
		return step_below(c, step_below(c, c->context, STEP_MEMORY, 0),
				  STEP_RECLAIM, name);
	case DETOUR_SWAP:
		return step_below(c, step_below(c, c->context, STEP_MEMORY, 0),
				  STEP_SWAP, 0);
	case DETOUR_INTERRUPT:
		return step_below(c, c->context, STEP_INTERRUPTS, name);
	case DETOUR_HYPERVISOR:
		return step_below(c, c->context, STEP_HYPERVISOR, 0);
	default:
		return step_of_running(c);
	}
}

/* Charges the detours from @least up, and returns how much of the run they leave. */
static int64_t charge_detours(struct charge *c, enum detour least)
{
	int64_t start = c->example.start, end = c->w->time, left = end - start;

	if (!c->example.thread->detours)
		return left;

	strip_for_each(each, c->example.thread->detours, start, end) {
		c->w->credit--;
		c->example.length =
			overlap(each.span.start, each.span.end, start, end);
		if (!c->example.length || detour_in(each.span.data) < least)
			continue;
		tree_charge(c->w->tree, step_of_detour(c, each.span.data),
			    start, end, c->example.length);
		left -= c->example.length;
	}
	return left;
}

void cpu_charge_run(struct walk *w, const struct frame *f, struct step *context,
		    int64_t start)
{
	struct charge c = { w, context, { f->thread, .start = start } };
	int64_t left = charge_detours(&c, DETOUR_CALL);

	c.example.length = left;
	if (left)
		tree_charge(w->tree, step_of_running(&c), start, w->time, left);
}

void cpu_charge_thefts(struct walk *w, const struct frame *f,
		       struct step *context, int64_t start)
{
	struct charge c = { w, context, { f->thread, .start = start } };

	charge_detours(&c, DETOUR_RECLAIM);
}

/* Waiting behind the same job, or behind a partner in it, blames no neighbour. */
static bool is_own(const struct walk *w, const struct frame *f,
		   const struct thread *holder)
{
	const struct process *process = holder->process;
	uint32_t waker = state_in(f->span.data) == STATE_RUNNABLE ?
				 state_detail(f->span.data) :
				 0;

	if (process->name == f->thread->process->name ||
	    w->visits[process->id] || (w->members && w->members[process->id]))
		return true;
	return waker && waker != WOKEN_BY_IRQ &&
	       f->span.end - f->span.start < HANDOVER_NS &&
	       model_thread(w->model, waker)->process == process;
}

/* Only its own budget keeps a real-time task behind a normal one, or off an idle CPU. */
static bool has_spent_budget(const struct frame *f, const struct thread *holder)
{
	return f->thread->prio < PRIO_NORMAL &&
	       f->span.end - f->span.start >= BUDGET_MIN_NS &&
	       (!holder->id || holder->prio >= PRIO_NORMAL) &&
	       (f->thread->prio < 0 ||
		state_in(f->span.data) == STATE_PREEMPTED);
}

static struct step *step_of_holder(const struct charge *c,
				   const struct frame *f, int cpu,
				   const struct thread *holder, int64_t held)
{
	struct step *step;

	if (has_spent_budget(f, holder))
		return step_below(c, c->context, STEP_CPU_BUDGET, 0);
	if (!holder->id)
		return step_below(c, c->context, STEP_CPU_IDLE, 0);
	if (!is_own(c->w, f, holder))
		return step_of_task(
			c, step_below(c, c->context, STEP_CPU_RIVALS, 0),
			holder, held);

	step = step_below(c, c->context, STEP_CPU_OWN, 0);
	step->cpus |= 1ULL << cpu % 64;
	return step;
}

/*
 * Shares out @left among those that held @cpu. If a quota took the rest of the
 * wait, that came first: the queue is joined when the throttling ends.
 */
static void charge_holders(const struct charge *c, const struct frame *f,
			   int cpu, int64_t left)
{
	struct walk *w = c->w;
	int64_t start = w->time - left;

	strip_for_each(run, w->model->runs[cpu], start, w->time) {
		int64_t held =
			overlap(run.span.start, run.span.end, start, w->time);

		w->credit--;
		if (!held || run.span.data >= w->model->threads->len)
			continue;
		tree_charge(
			w->tree,
			step_of_holder(c, f, cpu,
				       model_thread(w->model, run.span.data),
				       held),
			start, w->time, held);
		left -= held;
	}
	if (left)
		tree_charge(w->tree,
			    step_of_holder(c, f, cpu, model_thread(w->model, 0),
					   left),
			    start, w->time, left);
}

void cpu_charge_wait(struct walk *w, const struct frame *f,
		     struct step *context, int64_t start)
{
	const struct thread *thread = f->thread;
	struct charge c = { w, context, { thread, .start = start } };
	int64_t left = w->time - start, held = 0;
	int cpu = cpu_after(thread, &f->span);

	if (thread->quota)
		held = MIN(quota_held(w->model, thread, &f->span, start,
				      w->time),
			   left);
	c.example.length = held;
	if (held)
		tree_charge(
			w->tree,
			step_below(&c, context, STEP_QUOTA,
				   quota_holder(w->model, thread, &f->span)),
			start, w->time, held);

	left -= held;
	if (!left)
		return;

	c.example.length = left;
	c.context = step_below(&c, context, STEP_CPU, 0);
	if (cpu < 0 || !w->model->runs[cpu])
		tree_charge(w->tree, c.context, start, w->time, left);
	else if (walk_can_follow(w, c.context, left))
		charge_holders(&c, f, cpu, left);
	else
		walk_leave(w, c.context, w->time - left);
}
