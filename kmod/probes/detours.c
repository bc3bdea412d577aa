// SPDX-License-Identifier: GPL-2.0-only
/*
 * Samples the time in which a task holds a CPU but does not run its own code.
 *
 * A probe on each system call, fault and softirq would cost too much. But at each tick
 * the kernel charges the CPU's time to one of the accounts of /proc/stat. So at the end
 * of an interrupt we look whether one has grown, and if so, at what the task was doing.
 * That finds the tick whichever timer drives it. The tick cannot see hard interrupts,
 * so those are timed, and whichever completes a step of their sum is the sample.
 */

#include <linux/kernel_stat.h>
#include <linux/netdevice.h>
#include <linux/unistd.h>
#include <linux/sched/task_stack.h>
#include <asm/irq_regs.h>
#include <asm/syscall.h>
#include <trace/events/irq.h>
#include <trace/events/timer.h>

#include "compat/vectors.h"
#include "probes/detours.h"
#include "probes/sites.h"

/* Time that is added up gets a sample once there is this much. */
#define RS_STEP_NS	NSEC_PER_MSEC
/* Some kernels time softirqs, and others charge them a tick, which may be under a step. */
#define RS_SOFTIRQ_STEP_NS	(RS_STEP_NS / 2)

#define RS_TICK_SOFTIRQS	(BIT(TIMER_SOFTIRQ) | BIT(SCHED_SOFTIRQ) | BIT(RCU_SOFTIRQ))

static void fill(struct ringside_detour *record, u8 kind, unsigned int number, u64 ns)
{
	record->us = min_t(u64, ns / NSEC_PER_USEC, U32_MAX);
	record->kind = kind;
	record->number = number;
}

static void write_sample(struct rs_ring *ring, u8 kind, unsigned int number, u64 ns)
{
	struct ringside_detour *record;

	if (is_idle_task(current) || ns < NSEC_PER_USEC)
		return;

	record = rs_ring_reserve_event(ring, RINGSIDE_REC_DETOUR, sizeof(*record));
	if (record)
		fill(record, kind, number, ns);
}

static bool has_user_code(void)
{
	return !(current->flags & RS_KERNEL_TASK);
}

/* False, with nothing written, if the task entered the kernel in another way. */
static bool sample_call(struct rs_ring *ring, u64 ns)
{
	long nr = has_user_code() ? syscall_get_nr(current, current_pt_regs()) : -1;

	if (nr < 0)
		return false;

	write_sample(ring, rs_call_is_32_bit(current) ?
			   RINGSIDE_DETOUR_CALL_32 : RINGSIDE_DETOUR_CALL,
		     min_t(long, nr, U16_MAX), ns);
	return true;
}

/* Whether the faults of this task have been reading from swap, since its last sample. */
static bool is_swapping(struct rs_detours *d)
{
	bool swapping = d->faulter == current && d->major_faults != current->maj_flt &&
			d->swap_ins != rs_swap_ins();

	d->faulter = current;
	d->major_faults = current->maj_flt;
	d->swap_ins = rs_swap_ins();
	return swapping;
}

/* The kernel is what a kernel thread is there to run, so that is no detour. */
static void sample_kernel(struct rs_ring *ring, struct rs_detours *d, u64 ns)
{
	bool stalled = rs_task_in_memstall(current);

	if (current->flags & PF_KTHREAD)
		return;

	if (current->reclaim_state || (stalled && current->flags & PF_MEMALLOC))
		write_sample(ring, RINGSIDE_DETOUR_RECLAIM, 0, ns);
	else if (stalled)
		write_sample(ring, RINGSIDE_DETOUR_SWAP, 0, ns);
	else if (current->flags & PF_EXITING)
		write_sample(ring, RINGSIDE_DETOUR_CALL, __NR_exit_group, ns);
	else if (!sample_call(ring, ns) && has_user_code())
		write_sample(ring, is_swapping(d) ? RINGSIDE_DETOUR_SWAP : RINGSIDE_DETOUR_FAULT,
			     0, ns);
}

/*
 * The kernel does not say which softirq is running, only how often each has begun. Those
 * that the last tick raised are long over if any other has run since. Of the others, one
 * is named only if it made most of their runs. NR_SOFTIRQS means that none did.
 */
static unsigned int infer_softirq(const struct rs_detours *d)
{
	unsigned int vec, runs, total = 0, most = 0, busiest = 0, latest = d->softirq;

	for (vec = 0; vec < NR_SOFTIRQS; vec++) {
		runs = __this_cpu_read(kstat.softirqs[vec]) - d->softirq_runs[vec];
		if (!runs)
			continue;
		if (RS_TICK_SOFTIRQS & BIT(vec)) {
			/* They run in this order. */
			latest = vec;
			continue;
		}
		total += runs;
		if (runs > most) {
			most = runs;
			busiest = vec;
		}
	}
	if (!total)
		return latest;
	return most > total / 2 ? busiest : NR_SOFTIRQS;
}

/* A packet for this machine is received within the call that sends it, and belongs to that. */
static void sample_softirq(struct rs_ring *ring, struct rs_detours *d, u64 ns)
{
	struct napi_struct *backlog = &this_cpu_ptr(&softnet_data)->backlog;

	d->softirq = infer_softirq(d);
	if (d->softirq != NET_RX_SOFTIRQ || !test_bit(NAPI_STATE_SCHED, &backlog->state) ||
	    !sample_call(ring, ns))
		write_sample(ring, RINGSIDE_DETOUR_SOFTIRQ, d->softirq, ns);
}

/* Most kernels charge a whole tick, though hard interrupts took some of it. */
static u64 net_of_irqs(const struct rs_detours *d, u64 charged)
{
	return min_t(u64, charged, TICK_NSEC - min_t(u64, d->irq_since_tick, TICK_NSEC));
}

static void follow_tick(struct rs_ring *ring, struct rs_detours *d, const struct rs_accounts *now)
{
	struct pt_regs *regs = get_irq_regs();

	if (now->softirq - d->seen.softirq >= RS_SOFTIRQ_STEP_NS) {
		sample_softirq(ring, d, net_of_irqs(d, now->softirq - d->seen.softirq));
		d->seen.softirq = now->softirq;
	}
	if (now->system != d->seen.system && regs && !user_mode(regs) && !in_serving_softirq())
		sample_kernel(ring, d, net_of_irqs(d, now->system - d->seen.system));

	d->seen.user = now->user;
	d->seen.system = now->system;
	d->irq_since_tick = 0;
	memcpy(d->softirq_runs, this_cpu_ptr(&kstat)->softirqs, sizeof(d->softirq_runs));
}

static void follow_accounts(struct rs_ring *ring, struct rs_detours *d)
{
	const u64 *times = kcpustat_this_cpu->cpustat;
	struct rs_accounts now = {
		.user = times[CPUTIME_USER] + times[CPUTIME_NICE],
		.system = times[CPUTIME_SYSTEM],
		.softirq = times[CPUTIME_SOFTIRQ],
		.steal = times[CPUTIME_STEAL],
	};

	if (unlikely(!d->has_seen)) {
		d->has_seen = true;
		d->seen = now;
		d->softirq = NR_SOFTIRQS;
		follow_tick(ring, d, &now);
	}
	if (now.steal - d->seen.steal >= RS_STEP_NS) {
		write_sample(ring, RINGSIDE_DETOUR_STEAL, 0, now.steal - d->seen.steal);
		d->seen.steal = now.steal;
	}
	if (now.user != d->seen.user || now.system != d->seen.system ||
	    now.softirq - d->seen.softirq >= RS_SOFTIRQ_STEP_NS)
		follow_tick(ring, d, &now);
}

static void time_irq(struct rs_ring *ring, struct rs_detours *d, const char *name)
{
	s64 ns = max_t(s64, ktime_get_mono_fast_ns() - d->entered, 0);
	struct ringside_detour_irq *record;

	d->entered = 0;
	d->irq_since_tick += ns;
	d->irq_unsampled += ns;
	if (d->irq_unsampled < RS_STEP_NS)
		return;

	record = rs_ring_reserve_event(ring, RINGSIDE_REC_DETOUR_IRQ, sizeof(*record));
	if (record) {
		fill(&record->detour, RINGSIDE_DETOUR_IRQ, 0,
		     rounddown(d->irq_unsampled, RS_STEP_NS));
		strscpy(record->name, name ?: "", sizeof(record->name));
	}
	d->irq_unsampled %= RS_STEP_NS;
}

/* Handlers run in the other contexts too. Ignoring those, we never cut in on ourselves. */
static bool is_hard_irq(void)
{
	return hardirq_count() && !in_nmi();
}

static void enter_irq(struct rs_tracer *tr)
{
	if (is_hard_irq() && !is_idle_task(current))
		this_cpu_ptr(tr->detours)->entered = ktime_get_mono_fast_ns();
}

static void leave_irq(struct rs_tracer *tr, struct rs_ring *ring, const char *name)
{
	struct rs_detours *d = this_cpu_ptr(tr->detours);

	if (!is_hard_irq())
		return;
	if (d->entered)
		time_irq(ring, d, name);
	follow_accounts(ring, d);
}

/*
 * Of the timer's interrupt only the callbacks are timed, and their exit ends any outer
 * timing. The rest sets the next timer, where a hypervisor is apt to run something else.
 */
RS_DEFINE_COMPAT_PROBE(hrtimer_expire_entry, probe_timer_entry, HOT,
		       TP_PROTO(struct hrtimer *timer), TP_ARGS(timer))
{
	enter_irq(tr);
}

RS_DEFINE_PROBE(probe_timer_exit, HOT, TP_PROTO(struct hrtimer *timer), TP_ARGS(timer))
{
	leave_irq(tr, ring, RS_TIMER_IRQ);
}

RS_DEFINE_PROBE(probe_irq_entry, HOT, TP_PROTO(int irq, struct irqaction *action),
		TP_ARGS(irq, action))
{
	enter_irq(tr);
}

RS_DEFINE_PROBE(probe_irq_exit, HOT, TP_PROTO(int irq, struct irqaction *action, int ret),
		TP_ARGS(irq, action, ret))
{
	leave_irq(tr, ring, action->name);
}

RS_VECTORS(RS_VECTOR_PROBE)

RS_DEFINE_SOURCES(detours, RS_VECTORS(RS_VECTOR_SOURCE)
		  RS_TRACEPOINT(irq_handler_exit, probe_irq_exit),
		  RS_TRACEPOINT(irq_handler_entry, probe_irq_entry),
		  RS_TRACEPOINT(hrtimer_expire_exit, probe_timer_exit),
		  RS_TRACEPOINT(hrtimer_expire_entry, probe_timer_entry));
