// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/verdicts.h"

#define MS 1000000
#define ALARM_SHARE 0.2
/* Anything shorter is too brief for people to notice. */
#define NOTICED_NS (20 * MS)
#define LONG_NS (100 * MS)
#define TIME_SLICE_NS (3 * MS)

bool step_is_whole(const struct step *step)
{
	switch (step->key.kind) {
	case WAIT_LOCK:
	case WAIT_FILE_LOCK:
	case WAIT_KERNEL_LOCK:
	case WAIT_KERNEL:
	case WAIT_STOPPED:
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

	/* A wait for a peer was seen, even if what the peer did was not. */
	if (step->key.kind == STEP_UNKNOWN)
		return step->key.parent->key.kind == STEP_PEER ?
			       VERDICT_WAIT :
			       VERDICT_UNKNOWN;
	return verdicts[step->key.kind] ?: verdict_of_wait(step);
}

/* A kernel thread only does a part of the work, so the cause is what that waits for. */
static bool is_for_helper(const struct link *link)
{
	return link->step->key.kind == WAIT_KERNEL && link->peer &&
	       link->peer->process->is_kthread;
}

enum verdict cause_verdict(const struct cause *cause)
{
	const struct step *last = cause->chain[cause->length - 1].step;
	const struct link *link = cause->chain;
	enum verdict verdict;

	while (link != cause_end(cause) &&
	       (!step_is_whole(link->step) || is_for_helper(link)))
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

const struct thread *cause_culprit(const struct cause *cause)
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
		if (verdict_of_step(link->step) == VERDICT_LOCK ||
		    (key->kind == WAIT_KERNEL && !is_for_helper(link)))
			break;
	}
	return culprit;
}

bool cause_is_confined(const struct explanation *e, const struct cause *cause)
{
	const struct step *end = cause_end(cause)->step;

	return end->key.kind == STEP_CPU_OWN && e->has_idle_cpu &&
	       model_of(end->example.thread) == e->habits.model &&
	       (unsigned int)__builtin_popcountll(end->cpus) <
		       MIN(e->habits.model->coverage.online, 64);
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
	if (model_of(worker) != e->habits.model)
		return true;
	return e->kind == SUBJECT_MACHINE ?
		       worker->process != cause->worst.thread->process :
		       !e->members[worker->process->id];
}

static bool is_alarming(const struct explanation *e, const struct cause *cause)
{
	const struct step *end = cause_end(cause)->step;
	double share = cause_share(e, cause);

	/* A job may well keep every CPU busy. A service should not, nor queue beside an idle one. */
	if (end->key.kind == STEP_CPU_OWN &&
	    cause->verdict == VERDICT_CONTENTION)
		return (cause_is_confined(e, cause) ||
			e->kind == SUBJECT_TASKS) &&
		       share >= 0.4 && cause->worst.amount >= TIME_SLICE_NS;
	/* A program that goes on after the trace may sleep for lack of work. */
	if (cause->verdict == VERDICT_SLEEP && cause->length == 1 &&
	    e->kind == SUBJECT_COMMAND && e->process->start < 0 &&
	    e->process->end < 0)
		return false;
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

bool cause_is_alarm(const struct explanation *e,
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
	return cause->weight >= NOTICED_NS && is_alarming(e, cause);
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
