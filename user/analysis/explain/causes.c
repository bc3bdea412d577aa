// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/causes.h"

#define MS 1000000
/* A branch with less than this part of the whole is no cause of its own. */
#define SPLIT_SHARE 10
#define ALARM_SHARE 0.2
/* Anything shorter is too brief for people to notice. */
#define NOTICED_NS (20 * MS)
#define LONG_NS (100 * MS)
#define TIME_SLICE_NS (3 * MS)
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

/* Its children only say more about it, and are not causes of their own. */
static bool is_whole(const struct step *step)
{
	switch (step->key.kind) {
	case WAIT_LOCK:
	case WAIT_FILE_LOCK:
	case WAIT_KERNEL_LOCK:
	case WAIT_DISK:
	case STEP_FSYNC:
	case STEP_MEMORY:
	case STEP_RUNNING:
	case STEP_CPU_RIVALS:
		return true;
	default:
		return false;
	}
}

static const struct step *heaviest_child(const struct step *step)
{
	const struct step *heaviest = NULL;

	for_each_child(child,
		       step) if (!child->is_claimed && child->total &&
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
static bool is_telling(const struct cutter *c, const struct step *step,
		       int64_t least)
{
	if (step->key.kind == STEP_IN_CALL || step->key.kind == STEP_FAULTS)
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
	       is_telling(c, step, MAX(amount / 3, cause->total / 5))) {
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
		cause->weight = rest.total / c->e->requests.nr_slow -
				rest.usual / c->baseline->count;
	cause->count = step->count;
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

	for_each_child(child, step)
	{
		struct claim taken;

		if (is_whole(step) || (step->depth && child->total < c->least))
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

static enum verdict verdict_of_wait(const struct step *step)
{
	enum step_kind kind = step->key.kind;
	bool is_own_choice = kind == WAIT_TIMER || kind == WAIT_FUTEX ||
			     kind == WAIT_POLL || kind == WAIT_SIGNAL;

	if (step->example.circle)
		return VERDICT_HANG;
	if (kind == WAIT_TIMER)
		return VERDICT_SLEEP;
	if (step->key.role == ROLE_SERVER && !step->key.is_writing)
		return step->key.ending == ENDING_TIMEOUT ? VERDICT_SLEEP :
		       step->key.ending == ENDING_PACKET && step->depth > 1 ?
							    VERDICT_NETWORK :
							    VERDICT_WAIT;

	switch (step->example.ending) {
	case ENDING_TIMEOUT:
	case ENDING_TIMER:
		return is_own_choice ? VERDICT_SLEEP : VERDICT_TIMEOUT;
	case ENDING_PACKET:
		return VERDICT_NETWORK;
	case ENDING_SIGNAL:
	case STILL_WAITING:
		return step->example.object ? VERDICT_HANG : VERDICT_WAIT;
	default:
		return VERDICT_WAIT;
	}
}

static enum verdict verdict_of_step(const struct step *step)
{
	static const enum verdict verdicts[NR_STEP_KINDS] = {
		[WAIT_LOCK] = VERDICT_LOCK,
		[WAIT_FILE_LOCK] = VERDICT_LOCK,
		[WAIT_KERNEL_LOCK] = VERDICT_LOCK,
		[WAIT_DISK] = VERDICT_DISK,
		[WAIT_KERNEL] = VERDICT_STALL,
		[WAIT_STOPPED] = VERDICT_STOPPED,
		[WAIT_FROZEN] = VERDICT_FROZEN,
		[WAIT_IDLE] = VERDICT_STALL,
		[STEP_SERIAL] = VERDICT_SERIAL,
		[STEP_FSYNC] = VERDICT_FSYNC,
		[STEP_MEMORY] = VERDICT_MEMORY,
		[STEP_SHARED] = VERDICT_WAIT,
		[STEP_RUNNING] = VERDICT_RUNNING,

		[STEP_INTERRUPTS] = VERDICT_INTERRUPTS,
		[STEP_HYPERVISOR] = VERDICT_HYPERVISOR,
		[STEP_CPU... STEP_CPU_OWN] = VERDICT_CONTENTION,
		[STEP_CPU_IDLE] = VERDICT_WAIT,
		[STEP_CPU_BUDGET... STEP_QUOTA] = VERDICT_THROTTLED,
	};

	return verdicts[step->key.kind]		      ?:
		       step->key.kind == STEP_UNKNOWN ? VERDICT_UNKNOWN :
							verdict_of_wait(step);
}

static enum verdict verdict_of(const struct cause *cause)
{
	const struct step *last = cause->chain[cause->length - 1].step;
	const struct link *link = cause->chain;
	enum verdict verdict;

	while (link != cause_end(cause) && !is_whole(link->step))
		link++;
	verdict = verdict_of_step(link->step);
	if (verdict == VERDICT_RUNNING && last->key.kind == STEP_FAULTS &&
	    last->total >= MAX(cause->total / 2, LONG_NS))
		return VERDICT_FAULTS;
	if (cause->chain->step->key.kind == STEP_SERIAL &&
	    (verdict == VERDICT_RUNNING || verdict == VERDICT_SLEEP))
		return VERDICT_SERIAL;
	return verdict;
}

/*
 * The last program on the chain, but no further than a lock's holder. Nor does a
 * server pass the blame on to its client, as one that holds a transaction open.
 */
static const struct thread *culprit_of(const struct cause *cause)
{
	const struct thread *culprit = NULL;

	for (unsigned int i = 0; i < cause->length; i++) {
		const struct link *link = &cause->chain[i];
		const struct step_key *key = &link->step->key;

		if (link->thread &&
		    (!culprit || !link->thread->process->is_kthread))
			culprit = link->thread;
		if (i && key->role == ROLE_SERVER)
			break;
		if (link->peer && (key->kind == STEP_CPU_RIVALS ||
				   !link->peer->process->is_kthread))
			culprit = link->peer;
		if (verdict_of_step(link->step) == VERDICT_LOCK)
			break;
	}
	return culprit;
}

/* Work is no alarm, unless it kept another program, or a server's clients, waiting. */
static bool is_alarming_work(const struct explanation *e,
			     const struct cause *cause)
{
	const struct thread *worker = cause_end(cause)->thread;

	if (cause->worst.amount < LONG_NS)
		return false;
	if (cause->chain->step->key.kind == STEP_RUNNING)
		return e->kind == SUBJECT_TASKS &&
		       habits_of(&e->habits, cause->worst.thread)->serves;
	return e->kind == SUBJECT_MACHINE ?
		       worker->process != cause->worst.thread->process :
		       !e->members[worker->process->id];
}

static bool is_alarming(const struct explanation *e,
			const struct explain_query *query,
			const struct cause *cause)
{
	const struct step *end = cause_end(cause)->step;
	double share = cause_share(e, cause);

	/* Its threads queued for some CPUs while others had nothing to do. */
	if (end->key.kind == STEP_CPU_OWN &&
	    cause->verdict == VERDICT_CONTENTION)
		return query->idle_cpus >= 0.9 && share >= 0.4 &&
		       cause->worst.amount >= TIME_SLICE_NS;
	if (end->key.role == ROLE_SERVER && !end->key.is_writing &&
	    cause->length == 1)
		return false;

	switch (cause->verdict) {
	case VERDICT_RUNNING:
		return is_alarming_work(e, cause);
	case VERDICT_FAULTS:
		return share >= 0.5;
	case VERDICT_FSYNC:
	case VERDICT_DISK:
	case VERDICT_NETWORK:
	case VERDICT_STALL:
	case VERDICT_WAIT:
		if (e->kind != SUBJECT_COMMAND && cause->weight < LONG_NS / 2)
			return false;
		return share >= 0.5 || cause->worst.amount >= NOTICED_NS;
	default:
		return true;
	}
}

static bool is_alarm(const struct explanation *e,
		     const struct explain_query *query,
		     const struct cause *cause)
{
	if (cause->verdict == VERDICT_UNKNOWN ||
	    cause_share(e, cause) < ALARM_SHARE)
		return false;
	if (e->requests.nr_slow || e->kind == SUBJECT_TRIGGER)
		return true;

	/* These two count only a part of the time, and a large share of little is little. */
	if ((e->kind == SUBJECT_TASKS || e->kind == SUBJECT_MACHINE) &&
	    cause->weight < (query->to - query->from) / 20 &&
	    cause->worst.amount < LONG_NS)
		return false;
	return cause->weight >= NOTICED_NS && is_alarming(e, query, cause);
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
	cut(&c, e->tree->root, baseline ? baseline->tree->root : NULL);

	for_each_of(cause, e->causes, 0) {
		cause->verdict = verdict_of(cause);
		cause->culprit = culprit_of(cause);
		if (cause->verdict == VERDICT_UNKNOWN)
			e->unknown = MIN(e->unknown + cause->total, TIME_MAX);
	}
	g_ptr_array_sort(e->causes, foremost_first);
	if (e->kind == SUBJECT_TASKS || e->kind == SUBJECT_MACHINE)
		join_ways(e);

	for_each_of(cause, e->causes, 0)
		cause->is_alarm = is_alarm(e, query, cause);
	g_ptr_array_sort(e->causes, foremost_first);
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[NR_VERDICTS] = {
		[VERDICT_UNKNOWN] = "unknown",
		[VERDICT_RUNNING] = "running",
		[VERDICT_SERIAL] = "serial",
		[VERDICT_LOCK] = "lock",
		[VERDICT_FSYNC] = "fsync",
		[VERDICT_DISK] = "disk",
		[VERDICT_SLEEP] = "sleep",
		[VERDICT_TIMEOUT] = "timeout",
		[VERDICT_NETWORK] = "network",
		[VERDICT_HANG] = "hang",
		[VERDICT_CONTENTION] = "contention",
		[VERDICT_THROTTLED] = "throttled",
		[VERDICT_MEMORY] = "memory",
		[VERDICT_STOPPED] = "stopped",
		[VERDICT_FROZEN] = "frozen",
		[VERDICT_INTERRUPTS] = "interrupts",
		[VERDICT_FAULTS] = "faults",
		[VERDICT_HYPERVISOR] = "hypervisor",
		[VERDICT_STALL] = "stall",
		[VERDICT_WAIT] = "wait",
	};

	return names[verdict];
}
