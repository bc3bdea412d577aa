// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/causes.h"
#include "analysis/explain/verdicts.h"

/* A branch with less than this part of the whole is no cause of its own. */
#define SPLIT_SHARE 10
/* Fewer samples of what a running thread did are mostly chance. */
#define SAMPLES_MIN 5

struct cutter {
	struct explanation *e;
	const struct baseline *baseline;
	int64_t least;
};

/* What the causes in a branch have taken, here and in the baseline. */
struct claim {
	int64_t total;
	int64_t usual;
};

static const struct step *heaviest_child(const struct step *step)
{
	const struct step *heaviest = NULL;

	for_each_child(child, step)
		if (!child->is_claimed && child->total &&
		    (!heaviest || child->total > heaviest->total))
			heaviest = child;
	return heaviest;
}

static void add_link(struct cause *cause, const struct step *step,
		     bool is_detail)
{
	struct link *link = &cause->chain[cause->length];

	if (step->key.kind == STEP_PEER) {
		link[-1].peer = step->example.thread;
		link[-1].has_other_peers =
			step->has_other_tasks ||
			step->total < step->key.parent->total / 10 * 9;
		return;
	}

	/* What the CPU did meanwhile says that it was a wait for one. */
	if (cause->length && link[-1].step->key.kind == STEP_CPU)
		link = &cause->chain[--cause->length];
	*link = (struct link){ step, step->example.thread,
			       .has_other_threads = step->has_other_tasks,
			       .is_detail = is_detail };
	cause->length++;
}

static void add_ancestors(struct cause *cause, const struct step *step)
{
	if (!step->depth)
		return;
	add_ancestors(cause, step->key.parent);
	add_link(cause, step, false);
}

/* The kernel's own threads do a disk's work, and are no news after it. */
static void end_at_disk(struct cause *cause)
{
	for (unsigned int i = cause->length; i--;) {
		struct link *link = &cause->chain[i];

		if (link->peer && !link->peer->process->is_kthread)
			return;
		if (link->step->key.kind == WAIT_DISK) {
			link->peer = NULL;
			cause->length = i + 1;
		}
	}
}

/* Of a program's threads, name the one that goes on to the next link. */
static void match_threads(struct cause *cause)
{
	for (unsigned int i = cause->length; i--;) {
		struct link *link = &cause->chain[i];
		const struct thread *next =
			i + 1 < cause->length ? link[1].thread : NULL;

		if (link->step->key.kind == STEP_RUNNING) {
			link->thread = g_steal_pointer(&link->peer);
			link->has_other_threads = link->has_other_peers;
		} else if (next && link->peer &&
			   next->process->name == link->peer->process->name) {
			link->peer = next;
		}
	}
}

/* Someone is always named, but what they did only if it was a good part. */
static bool is_telling(const struct cutter *c, const struct cause *cause,
		       const struct step *step, int64_t least)
{
	if (step->key.kind == STEP_IN_CALL && cause->length > 2)
		return false;
	if (step_is_sampled(step->key.kind))
		least = MAX(least,
			    SAMPLES_MIN * c->e->habits.model->detour_step);
	return step->key.kind == STEP_PEER || step->total >= least;
}

static void trace_chain(const struct cutter *c, struct cause *cause,
			const struct step *step)
{
	int64_t amount = cause->total;

	add_ancestors(cause, step);
	while (cause->length < TREE_DEPTH_MAX &&
	       (step = heaviest_child(step)) &&
	       is_telling(c, cause, step, MAX(amount / 3, cause->total / 5))) {
		add_link(cause, step, true);
		amount = step->total;
	}
	end_at_disk(cause);
	match_threads(cause);
}

static const struct step *twin_of(const struct cutter *c,
				  const struct step *above,
				  const struct step *step)
{
	struct step_key key = step->key;

	key.parent = (struct step *)above;
	return above ? tree_find(c->baseline->tree, &key) : NULL;
}

static void add_cause(const struct cutter *c, const struct step *step,
		      struct claim rest)
{
	struct cause *cause = g_new0(struct cause, 1);

	cause->total = cause->weight = rest.total;
	if (c->baseline)
		cause->weight = MIN(rest.total / c->e->requests.nr_slow -
					    rest.usual / c->baseline->count,
				    c->e->weight);
	cause->count = (int64_t)step->count;
	cause->worst = step->worst;
	cause->worst.amount = MIN(cause->worst.amount, rest.total);
	trace_chain(c, cause, step);
	g_ptr_array_add(c->e->causes, cause);
}

/* Each large branch is a cause, and what they leave of @step is another. */
static struct claim cut(const struct cutter *c, struct step *step,
			const struct step *twin)
{
	struct claim all = { step->total, twin ? twin->total : 0 }, rest = all;

	for_each_child(child, step) {
		struct claim taken;

		if (step_is_whole(step) ||
		    (step->depth && child->total < c->least))
			continue;
		taken = cut(c, child, twin_of(c, twin, child));
		rest.total -= taken.total;
		rest.usual -= taken.usual;
		child->is_claimed = true;
	}
	if (rest.total > 0 && step->depth)
		add_cause(c, step, rest);
	return all;
}

static bool has_same_end(const struct cause *a, const struct cause *b)
{
	const struct step *first = cause_end(a)->step,
			  *second = cause_end(b)->step;

	return a->verdict == b->verdict && a->verdict != VERDICT_UNKNOWN &&
	       first->key.kind == second->key.kind &&
	       first->key.name == second->key.name && a->culprit &&
	       b->culprit && a->culprit->process == b->culprit->process;
}

/*
 * One culprit can hold up a client, the proxy before it and itself. The longest
 * chain tells it best, so that takes the others' weights.
 */
static void join_ways(struct explanation *e)
{
	unsigned int count = MIN(e->causes->len, 2 * SPLIT_SHARE);
	struct cause **all = (struct cause **)e->causes->pdata;

	for (unsigned int i = 0; i < count; i++) {
		for (unsigned int j = i + 1; j < count; j++) {
			bool is_second = all[j]->length > all[i]->length &&
					 all[j]->total >= all[i]->total / 2;
			struct cause *kept = all[is_second ? j : i];
			struct cause *joined = all[is_second ? i : j];

			if (!kept->weight || !joined->weight ||
			    !has_same_end(kept, joined))
				continue;
			kept->has_other_ways |= joined->weight >
						kept->total / SPLIT_SHARE;
			kept->weight += joined->weight;
			joined->weight = 0;
		}
	}
}

/*
 * A job that shares its CPU with one other runs for as long as it waits, and it is
 * the wait that needs telling. So an alarm counts double.
 */
static int foremost_first(const void *a, const void *b)
{
	const struct cause *first = *(void *const *)a,
			   *second = *(void *const *)b;
	int64_t weights[] = { first->weight * (1 + first->is_alarm),
			      second->weight * (1 + second->is_alarm) };

	return (weights[0] < weights[1]) - (weights[0] > weights[1]);
}

void causes_find(struct explanation *e, const struct explain_query *query,
		 const struct baseline *baseline)
{
	struct cutter c = { e, baseline, e->tree->root->total / SPLIT_SHARE };
	struct cause *cause;

	e->whole = e->tree->root->total;
	e->weight = baseline ? e->requests.slow - e->requests.usual : e->whole;
	e->is_estimate = e->tree->is_estimate;
	e->has_idle_cpu = query->idle_cpus >= 0.5;
	cut(&c, e->tree->root, baseline ? baseline->tree->root : NULL);

	for_each_of(cause, e->causes, 0) {
		cause->verdict = cause_verdict(cause);
		cause->culprit = cause_culprit(cause);
		if (cause->verdict == VERDICT_UNKNOWN)
			e->unknown = MIN(e->unknown + cause->total, TIME_MAX);
	}
	g_ptr_array_sort(e->causes, foremost_first);
	if (e->kind == SUBJECT_TASKS || e->kind == SUBJECT_MACHINE)
		join_ways(e);

	for_each_of(cause, e->causes, 0)
		cause->is_alarm = cause_is_alarm(e, query, cause);
	g_ptr_array_sort(e->causes, foremost_first);
}
