// SPDX-License-Identifier: GPL-2.0-only
/* The CPU profile: a perf counter on each CPU, whose overflows take samples. */

#include <linux/perf_event.h>
#include <linux/slab.h>
#include <net/netlink.h>

#include "counter.h"
#include "recording.h"
#include "stack.h"

/* A software event's registers point a little before its call into perf. */
#define RS_CALL_REACH	256

struct counter_cpu {
	struct perf_event *event;	/* NULL if it has never been online */
	u64 count;			/* at its last overflow */
} ____cacheline_aligned;

/**
 * struct rs_counter - what a recording samples by
 * @rec: where the samples go
 * @attr: of each CPU's event, as it was asked for: perf rewrites its own copy
 * @watch: learns of CPUs that come online, having lost their events
 * @revive: makes them new ones
 * @lock: guards the events, and whether @attr is disabled
 * @rcu: a software event can overflow until a grace period after its release
 * @cpus: by number
 */
struct rs_counter {
	struct rs_recording *rec;
	struct perf_event_attr attr;
	struct rs_hotplug_watch watch;
	struct work_struct revive;
	struct mutex lock; /* see above */
	struct rcu_head rcu;
	struct counter_cpu cpus[];
};

static bool is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE &&
	       (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
		attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* An interrupt brings these, and the others are called by their cause. */
static bool is_timed(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || is_clock(attr);
}

/* Not if this interrupt found it serving another. */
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

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct rs_counter *counter = event->overflow_handler_context;
	struct rs_recording *rec = counter->rec;
	bool timed = is_timed(&counter->attr);
	struct rs_sample sample = {
		.type = RINGSIDE_REC_SAMPLE_CPU,
		.in_user = user_mode(regs),
		.from = instruction_pointer(regs),
		.range = timed ? 1 : RS_CALL_REACH,
		.weight = timed ? event->hw.last_period : take_count(counter, event),
	};

	if (timed ? is_idling() : rs_recording_is_reader(rec, current))
		return;
	if (sample.weight && !rs_recording_skips(rec))
		rs_stack_write(rec, &sample);
}

/* perf drops a CPU's events for good when it goes offline. */
static int make_events(struct rs_counter *counter)
{
	struct perf_event *event;
	int cpu, err = 0;

	mutex_lock(&counter->lock);
	for_each_online_cpu(cpu) {
		event = counter->cpus[cpu].event;
		if (event && READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT)
			continue;

		counter->cpus[cpu].count = 0;
		event = perf_event_create_kernel_counter(&counter->attr, cpu, NULL,
							 on_overflow, counter);
		if (IS_ERR(event)) {
			err = cpu_active(cpu) ? PTR_ERR(event) : err;
			continue;
		}
		swap(event, counter->cpus[cpu].event);
		if (event)
			perf_event_release_kernel(event);
	}
	mutex_unlock(&counter->lock);
	return err;
}

static void revive(struct work_struct *work)
{
	make_events(container_of(work, struct rs_counter, revive));
}

static void on_hotplug(struct rs_hotplug_watch *watch, unsigned int cpu, bool online)
{
	struct rs_counter *counter = container_of(watch, struct rs_counter, watch);

	if (online)
		queue_work(system_dfl_wq, &counter->revive);
}

static int parse(struct perf_event_attr *attr, struct nlattr **attrs,
		 struct netlink_ext_ack *extack)
{
	struct nlattr *frequency = attrs[RINGSIDE_A_FREQUENCY];
	struct nlattr *period = attrs[RINGSIDE_A_PERIOD];

	if (!attrs[RINGSIDE_A_PERF_TYPE] || !attrs[RINGSIDE_A_PERF_CONFIG] ||
	    !frequency == !period) {
		NL_SET_ERR_MSG(extack, "perf-type, perf-config and one rate are required");
		return -EINVAL;
	}

	*attr = (struct perf_event_attr){
		.type = nla_get_u32(attrs[RINGSIDE_A_PERF_TYPE]),
		.size = sizeof(*attr),
		.config = nla_get_u64(attrs[RINGSIDE_A_PERF_CONFIG]),
		.sample_period = frequency ? nla_get_u32(frequency) : nla_get_u64(period),
		.freq = !!frequency,
		.disabled = true,
		.exclude_guest = true,
	};

	if (attr->type > PERF_TYPE_TRACEPOINT) {
		NL_SET_ERR_MSG(extack, "a counter is of hardware, software or a tracepoint");
		return -EINVAL;
	}
	if ((s64)attr->sample_period <= 0 ||
	    (frequency ? attr->sample_freq > RINGSIDE_FREQUENCY_MAX :
	     is_clock(attr) && attr->sample_period < NSEC_PER_SEC / RINGSIDE_FREQUENCY_MAX)) {
		NL_SET_ERR_MSG(extack, "the rate is above 0, and at most "
			       __stringify(RINGSIDE_FREQUENCY_MAX) " Hz");
		return -ERANGE;
	}
	return 0;
}

struct rs_counter *rs_counter_create(struct rs_recording *rec, struct nlattr **attrs,
				     struct netlink_ext_ack *extack)
{
	struct rs_counter *counter;
	int err;

	counter = kzalloc(struct_size(counter, cpus, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	if (!counter) {
		NL_SET_ERR_MSG(extack, "out of memory");
		return ERR_PTR(-ENOMEM);
	}

	counter->rec = rec;
	counter->watch.notify = on_hotplug;
	INIT_WORK(&counter->revive, revive);
	mutex_init(&counter->lock);

	err = parse(&counter->attr, attrs, extack) ?: rs_hotplug_watch(&counter->watch);
	if (err) {
		kfree(counter);
		return ERR_PTR(err);
	}

	err = make_events(counter);
	if (err) {
		if (err == -ENOMEM)
			NL_SET_ERR_MSG(extack, "out of memory");
		else
			NL_SET_ERR_MSG(extack, "this machine cannot sample by that counter");
		rs_counter_destroy(counter);
		return ERR_PTR(err);
	}
	return counter;
}

void rs_counter_start(struct rs_counter *counter)
{
	int cpu;

	mutex_lock(&counter->lock);
	counter->attr.disabled = false;
	for_each_possible_cpu(cpu)
		if (counter->cpus[cpu].event)
			perf_event_enable(counter->cpus[cpu].event);
	mutex_unlock(&counter->lock);
}

void rs_counter_destroy(struct rs_counter *counter)
{
	int cpu;

	rs_hotplug_unwatch(&counter->watch);
	cancel_work_sync(&counter->revive);

	for_each_possible_cpu(cpu)
		if (counter->cpus[cpu].event)
			perf_event_release_kernel(counter->cpus[cpu].event);
	mutex_destroy(&counter->lock);
	kfree_rcu(counter, rcu);
}
