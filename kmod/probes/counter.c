// SPDX-License-Identifier: GPL-2.0-only
/* The CPU profile's samples. */

#include "probes/counter.h"
#include "probes/stack.h"

/* A software event's registers point a little before its call into perf. */
#define RS_CALL_REACH	256
/* perf's private MAX_INTERRUPTS. */
#define RS_THROTTLED	(~0ULL)

/* These overflow in an interrupt. The others are called by the code that they count. */
static bool is_timed(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || rs_counter_is_clock(attr);
}

/* An idle task that was serving another interrupt is not idling. */
static bool is_idling(void)
{
	return is_idle_task(current) && !in_serving_softirq() &&
	       hardirq_count() <= HARDIRQ_OFFSET;
}

/* One hit can count for many periods, and then overflows once for each. */
static u64 take_count(struct rs_counter *counter, struct perf_event *event)
{
	u64 *last = &counter->cpus[event->cpu].count, count = local64_read(&event->count);

	swap(*last, count);
	return *last - count;
}

/* After a pause, a clock's sample stands for that time too. Of cycles, the count is unknown. */
static u64 take_period(struct rs_counter *counter, struct perf_event *event)
{
	u64 *paused_at = &counter->cpus[event->cpu].paused_at, period = event->hw.last_period;

	if (unlikely(*paused_at) && rs_counter_is_clock(&counter->attr))
		period = clamp_t(s64, ktime_get_mono_fast_ns() - *paused_at, period,
				 period + TICK_NSEC);

	*paused_at = 0;
	if (unlikely(event->hw.interrupts == RS_THROTTLED)) {
		*paused_at = ktime_get_mono_fast_ns();
		atomic64_inc(&counter->throttled);
	}
	return period;
}

void rs_counter_overflow(struct perf_event *event, struct perf_sample_data *data,
			 struct pt_regs *regs)
{
	struct rs_counter *counter = event->overflow_handler_context;
	struct rs_tracer *tr = counter->tr;
	bool timed = is_timed(&counter->attr);
	struct rs_sample sample = {
		.type = RINGSIDE_REC_SAMPLE_CPU,
		.in_user = user_mode(regs),
		.is_reader = rs_is_reader(tr, current),
		.from = instruction_pointer(regs),
		.range = timed ? 1 : RS_CALL_REACH,
		.weight = timed ? take_period(counter, event) : take_count(counter, event),
	};
	struct rs_ring *ring;

	if (timed ? is_idling() : sample.is_reader)
		return;
	if (!sample.weight || rs_skips_current(tr))
		return;

	ring = rs_ring_enter(tr->rings, RINGSIDE_RING_SPACES);
	if (rs_ring_admits(ring))
		rs_stack_write(tr, &sample);
	rs_ring_leave(ring);
}
