// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/report/advice.h"

#define DELAYED_ACK_NS 40000000
/* So many waits on a timer look like a loop. */
#define RETRIES_MIN 2

static const char *const usual[NR_VERDICTS] = {
	[VERDICT_RUNNING] = "--profile shows where the time went.",
	[VERDICT_SERIAL] = "Split that step, or start it sooner.",
	[VERDICT_LOCK] = "--off-cpu shows where the lock is taken.",
	[VERDICT_FSYNC] = "Sync less often, or use a faster or quieter disk.",
	[VERDICT_DISK] = "-e @default,@io,@fs shows more of the I/O.",
	[VERDICT_SLEEP] = "--off-cpu shows where it sleeps.",
	[VERDICT_TIMEOUT] = "See why no answer comes.",
	[VERDICT_NETWORK] =
		"Look at the other end; -e @default,@net shows lost and resent packets.",
	[VERDICT_HANG] = "See why the other end does not answer.",
	[VERDICT_CONTENTION] = "Give it more CPUs, or a higher priority.",
	[VERDICT_THROTTLED] = "Raise that limit.",
	[VERDICT_MEMORY] =
		"Give it more memory; --heap user shows what takes it.",
	[VERDICT_STOPPED] = "See why it was stopped.",
	[VERDICT_FROZEN] = "See why it was frozen.",
	[VERDICT_INTERRUPTS] =
		"Move it or them to another CPU; -e @default,@irq shows each.",
	[VERDICT_FAULTS] =
		"Reuse memory, or use huge pages; --profile shows where.",
	[VERDICT_HYPERVISOR] =
		"The host is short of CPUs, or limits this guest.",
	[VERDICT_STALL] = "--off-cpu shows the kernel's stack.",
	[VERDICT_WAIT] = "--off-cpu shows where it waits.",
};

const char *advice_for(enum verdict verdict)
{
	return usual[verdict];
}

static bool is_between_siblings(const struct link *link)
{
	return link->step->key.kind == WAIT_SIGNAL && link->peer &&
	       link->peer->process != link->thread->process &&
	       link->peer->process->name == link->thread->process->name;
}

static const char *advice_on_link(const struct model *model,
				  const struct link *link)
{
	const struct step *step = link->step;

	if (is_between_siblings(link))
		return "The processes of a server hand over locks by signal, so see what the sender holds.";
	if (step->key.is_connecting && step->key.ending != ENDING_THREAD)
		return "A dropped SYN is sent again after a second; a listener whose accept queue is full drops it.";
	if (step->key.kind == WAIT_STOPPED && step->example.is_traced)
		return "Detach the tracer.";
	if (step->key.kind == WAIT_KERNEL &&
	    strstr(model_text(model, step->example.name), "rcu"))
		return "Each such call waits out an RCU grace period, so make fewer, or make them at once.";
	if (step->key.kind == WAIT_KERNEL && link->peer &&
	    !link->peer->process->is_kthread)
		return "That is usually a lock of the kernel's, which the other held; --off-cpu shows the stack.";
	if (step->key.kind == WAIT_DISK &&
	    strstr(model_text(model, step->example.wait->function), "dirty"))
		return "Writers are slowed to the disk's pace once dirty pages reach their limit: see vm.dirty_ratio and vm.dirty_bytes.";
	return NULL;
}

static bool is_like_delayed_ack(const struct step *waits)
{
	double mean = (double)waits->total / MAX(waits->count, 1);

	return waits->example.object &&
	       waits->example.object->type == OBJECT_TCP && waits->count > 1 &&
	       mean > 0.9 * DELAYED_ACK_NS && mean < 1.25 * DELAYED_ACK_NS;
}

const char *advice_on(const struct explanation *e, const struct cause *cause)
{
	const struct step *end = cause_end(cause)->step;
	const char *advice;

	for (unsigned int i = 0; i < cause->length; i++)
		if ((advice =
			     advice_on_link(e->habits.model, &cause->chain[i])))
			return advice;

	if (cause->verdict == VERDICT_LOCK && end->key.kind >= STEP_CPU)
		return "Its holder is kept from running, so raise that one's priority or budget.";
	if (end->key.kind == STEP_CPU_IDLE)
		return "A quota that the trace lacks, a deep idle state or a hypervisor can do that.";
	if (cause_is_confined(e, cause))
		return "Other CPUs had time to spare, so see its affinity and its cpuset.";
	if (cause->verdict == VERDICT_NETWORK && is_like_delayed_ack(end))
		return "Waits of 40 ms are usually Nagle's algorithm meeting a delayed ACK, which TCP_NODELAY avoids.";
	if (end->key.kind == WAIT_TIMER && cause->length == 1 &&
	    cause->count >= RETRIES_MIN)
		return "It may be polling or retrying: --syscalls all shows what it tries in between.";
	if (end->key.kind == WAIT_CALL && cause->verdict == VERDICT_TIMEOUT)
		return usual[VERDICT_STALL];
	return usual[cause->verdict];
}
