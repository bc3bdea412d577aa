/* SPDX-License-Identifier: GPL-2.0-only */
/* Says what is ending a wait, from the context of its waking. */
#ifndef _RINGSIDE_PROBES_ENDINGS_H
#define _RINGSIDE_PROBES_ENDINGS_H

#include "compat/net.h"
#include "probe.h"

/**
 * struct rs_handler - what is being handled at one level of interrupts
 * @ending: enum ringside_ending; unknown if nothing is
 * @what: the timer, or the name of the device's interrupt, or NULL
 */
struct rs_handler {
	u8 ending;
	const void *what;
};

/**
 * struct rs_cause - what the probes of endings.c have seen on one CPU
 * @sender: the task that all packets in the CPU's backlog are from, or NULL; only compared
 * @backlog_count: rs_backlog_count() once the last of those is queued
 * @queue_level: the next packet is not the running task's if sent at this level or a lower one
 * @softirq_count: of the run of a softirq that @soft is about
 * @soft: in that run
 * @hard: in the present hard interrupt
 */
struct rs_cause {
	struct task_struct *sender;
	unsigned int backlog_count;
	int queue_level;
	unsigned int softirq_count;
	struct rs_handler soft;
	struct rs_handler hard;
};

static __always_inline bool rs_in_softirq_alone(void)
{
	return (irq_count() & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET)) == SOFTIRQ_OFFSET;
}

/* Steered packets come past no probe of ours, but they are counted. */
static __always_inline bool rs_backlog_is_currents(struct rs_tracer *tr)
{
	return raw_cpu_read(tr->causes->sender) == current &&
	       (!rs_packets_are_steered() ||
		raw_cpu_read(tr->causes->backlog_count) == rs_backlog_count());
}

/* In a softirq: whether it is delivering a packet of the running task's. */
static __always_inline bool rs_is_sender(struct rs_tracer *tr)
{
	struct napi_struct *backlog = raw_cpu_ptr(&softnet_data.backlog);

	/* While it is polled, the backlog is scheduled but is off the list of those that wait. */
	return rs_backlog_is_currents(tr) && list_empty(&backlog->poll_list) &&
	       (backlog->state & (NAPIF_STATE_SCHED | NAPIF_STATE_THREADED)) == NAPIF_STATE_SCHED;
}

enum ringside_ending rs_ending_of(struct rs_tracer *tr, struct task_struct *task);

/* For RINGSIDE_ENDING_DEVICE: a text to peek at, or NULL. */
static inline const char *rs_interrupt_name(struct rs_tracer *tr)
{
	return hardirq_count() ? raw_cpu_read(tr->causes->hard.what) : NULL;
}

#endif
