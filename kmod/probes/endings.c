// SPDX-License-Identifier: GPL-2.0-only
/*
 * A waking's context says only that it is in an interrupt. These probes write no
 * record, but note what each CPU is handling: a timer, a device, or a task's own packet.
 */

#include <linux/interrupt.h>
#include <linux/kernel_stat.h>
#include <trace/events/block.h>
#include <trace/events/irq.h>
#include <trace/events/net.h>
#include <trace/events/qdisc.h>
#include <trace/events/timer.h>

#include "probes/endings.h"
#include "probes/pinned.h"

/* It grows before each run of any softirq. So a note expires with no probe on their exit. */
static unsigned int softirq_count_now(void)
{
	const unsigned int *runs = raw_cpu_ptr(&kstat)->softirqs;
	unsigned int count = 0, vec;

	for (vec = 0; vec < NR_SOFTIRQS; vec++)
		count += runs[vec];
	return count;
}

static void note_softirq(struct rs_tracer *tr, enum ringside_ending ending, const void *what)
{
	struct rs_cause *cause = raw_cpu_ptr(tr->causes);

	if (rs_in_softirq_alone()) {
		cause->softirq_count = softirq_count_now();
		cause->soft = (struct rs_handler){ ending, what };
	}
}

static void note_hardirq(struct rs_tracer *tr, enum ringside_ending ending, const void *what)
{
	if (hardirq_count())
		raw_cpu_ptr(tr->causes)->hard = (struct rs_handler){ ending, what };
}

static __always_inline bool backlog_is_idle(void)
{
	return !(raw_cpu_read(softnet_data.backlog.state) & NAPIF_STATE_SCHED);
}

/*
 * Loopback and veth put a packet in the CPU's backlog, and its softirq usually runs
 * before the send returns. But the backlog also takes what a queueing discipline held
 * back, what a timer sends, and what comes from a device or another CPU. So it is the
 * sender's only if it was idle, and has since taken nothing but the sender's packets and
 * those that their delivery sends, as a bridge does.
 */
static __always_inline bool is_own_packet(struct rs_tracer *tr)
{
	/* Only a device without a queue counts as a level. */
	if (unlikely(dev_recursion_level() <= raw_cpu_read(tr->causes->queue_level)))
		return false;
	if (unlikely(!in_task()))
		return rs_in_softirq_alone() && rs_is_sender(tr);
	if (likely(backlog_is_idle()))
		return true;
	return rs_backlog_is_currents(tr);
}

static void probe_netif_rx(void *data, struct sk_buff *skb)
{
	struct rs_tracer *tr = data;

	if (unlikely(!is_own_packet(tr))) {
		raw_cpu_write(tr->causes->sender, NULL);
		raw_cpu_write(tr->causes->queue_level, 0);
		return;
	}
	raw_cpu_write(tr->causes->sender, current);
	if (rs_packets_are_steered())
		raw_cpu_write(tr->causes->backlog_count, rs_backlog_count() + 1);
}

/*
 * A veth that has been given a queue releases other tasks' packets, and below a bridge it
 * does so at the bridge's level. The first of them makes the backlog nobody's.
 */
static void probe_dequeue(void *data, struct Qdisc *qdisc, const struct netdev_queue *queue,
			  int count, struct sk_buff *skb)
{
	struct rs_tracer *tr = data;

	if (skb && queue->dev->priv_flags & IFF_NO_QUEUE)
		raw_cpu_write(tr->causes->queue_level, dev_recursion_level());
}

static void probe_receive(void *data, struct sk_buff *skb)
{
	note_softirq(data, RINGSIDE_ENDING_PACKET, NULL);
}

static void probe_irq_entry(void *data, int irq, struct irqaction *action)
{
	struct rs_tracer *tr = data;

	/* If the sender's packet was steered away, one of this device's could pass for it. */
	if (backlog_is_idle())
		raw_cpu_write(tr->causes->sender, NULL);
	/* On Arm, the CPUs' own timers and their calls to each other come this way too. */
	if (!(action->flags & (IRQF_PERCPU | __IRQF_TIMER)))
		note_hardirq(tr, RINGSIDE_ENDING_DEVICE, action->name);
}

static void probe_irq_exit(void *data, int irq, struct irqaction *action, int ret)
{
	note_hardirq(data, RINGSIDE_ENDING_UNKNOWN, NULL);
}

static void probe_hrtimer_exit(void *data, struct hrtimer *timer)
{
	note_hardirq(data, RINGSIDE_ENDING_UNKNOWN, NULL);
}

static __always_inline void note_hrtimer(struct rs_tracer *tr, struct hrtimer *timer)
{
	if (hardirq_count())
		note_hardirq(tr, RINGSIDE_ENDING_TIMER, timer);
	else
		note_softirq(tr, RINGSIDE_ENDING_TIMER, timer);
}

RS_CALL_hrtimer_expire_entry(probe_hrtimer_entry, note_hrtimer)

static void probe_timer_entry(void *data, struct timer_list *timer, unsigned long base)
{
	note_softirq(data, RINGSIDE_ENDING_TIMER, timer);
}

static __always_inline void note_completion(struct rs_tracer *tr, struct request *rq,
					    blk_status_t status, unsigned int bytes)
{
	note_softirq(tr, RINGSIDE_ENDING_DEVICE, NULL);
}

RS_CALL_block_rq_complete(probe_completion, note_completion)

static enum ringside_ending ending_by(const struct rs_handler *handler, struct task_struct *task)
{
	/* Whoever sleeps with a timeout keeps the timer on its stack. */
	if (handler->ending == RINGSIDE_ENDING_TIMER && rs_is_on_stack(task, handler->what))
		return RINGSIDE_ENDING_TIMEOUT;
	return handler->ending ?: RINGSIDE_ENDING_INTERRUPT;
}

/* The freezers and ptrace only pretend to send one. A stop of all threads counts. */
static bool has_signal(struct task_struct *task)
{
	sigset_t pending;

	sigorsets(&pending, &task->pending.signal, &task->signal->shared_pending.signal);
	sigandnsets(&pending, &pending, &task->blocked);
	return !sigisemptyset(&pending) || task->jobctl & JOBCTL_STOP_PENDING;
}

static bool is_signalled(struct task_struct *task)
{
	unsigned int state = rs_task_state(task);

	if (state & __TASK_STOPPED)
		return true;
	if (!task_sigpending(task) || !has_signal(task))
		return false;
	return state & TASK_INTERRUPTIBLE ||
	       (state & TASK_WAKEKILL && __fatal_signal_pending(task));
}

enum ringside_ending rs_ending_of(struct rs_tracer *tr, struct task_struct *task)
{
	struct rs_cause *cause = raw_cpu_ptr(tr->causes);

	if (rs_in_softirq_alone() && rs_is_sender(tr))
		return RINGSIDE_ENDING_SENDER;
	if (is_signalled(task))
		return RINGSIDE_ENDING_SIGNAL;
	/* An idle CPU takes calls from the others with no interrupt. */
	if (in_task())
		return current->pid ? RINGSIDE_ENDING_THREAD : RINGSIDE_ENDING_INTERRUPT;
	if (hardirq_count())
		return ending_by(&cause->hard, task);
	if (cause->softirq_count == softirq_count_now())
		return ending_by(&cause->soft, task);
	return rs_is_receiving() ? RINGSIDE_ENDING_PACKET : RINGSIDE_ENDING_INTERRUPT;
}

#define NOTE(tp, fn)	{ .tracepoint_name = #tp, .probe = RS_CHECKED(tp, fn) }

/* Each exit comes before its entry, so that no note is left standing. */
RS_DEFINE_SOURCES(waits,
		  NOTE(irq_handler_exit, probe_irq_exit),
		  NOTE(irq_handler_entry, probe_irq_entry),
		  NOTE(hrtimer_expire_exit, probe_hrtimer_exit),
		  NOTE(hrtimer_expire_entry, probe_hrtimer_entry),
		  NOTE(timer_expire_entry, probe_timer_entry),
		  NOTE(block_rq_complete, probe_completion),
		  NOTE(qdisc_dequeue, probe_dequeue),
		  NOTE(netif_rx, probe_netif_rx),
		  { .tracepoint_name = RS_RECEIVE_TRACEPOINT,
		    .probe = RS_CHECKED(netif_receive_skb, probe_receive) });
