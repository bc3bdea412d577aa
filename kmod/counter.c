// SPDX-License-Identifier: GPL-2.0-only
/* The CPU profile: a perf counter on each CPU, whose overflows take samples. */

#include <linux/perf_event.h>
#include <linux/slab.h>
#include <net/netlink.h>

#include "counter.h"
#include "probes/counter.h"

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
							 rs_counter_overflow, counter);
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

	if (online) {
		atomic_inc(&counter->late_cpus);
		queue_work(system_dfl_wq, &counter->revive);
	}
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
	};

	if (attr->type > PERF_TYPE_TRACEPOINT) {
		NL_SET_ERR_MSG(extack, "a counter is of hardware, software or a tracepoint");
		return -EINVAL;
	}
	if ((s64)attr->sample_period <= 0 ||
	    (frequency ? attr->sample_freq > RINGSIDE_FREQUENCY_MAX :
	     rs_counter_is_clock(attr) &&
	     attr->sample_period < NSEC_PER_SEC / RINGSIDE_FREQUENCY_MAX)) {
		NL_SET_ERR_MSG(extack, "the rate is above 0, and at most "
			       __stringify(RINGSIDE_FREQUENCY_MAX) " Hz");
		return -ERANGE;
	}
	return 0;
}

struct rs_counter *rs_counter_create(struct rs_tracer *tr, struct nlattr **attrs,
				     struct netlink_ext_ack *extack)
{
	struct rs_counter *counter;
	int err;

	counter = kzalloc(struct_size(counter, cpus, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	if (!counter) {
		NL_SET_ERR_MSG(extack, "out of memory");
		return ERR_PTR(-ENOMEM);
	}

	err = parse(&counter->attr, attrs, extack);
	if (err) {
		kfree(counter);
		return ERR_PTR(err);
	}

	counter->tr = tr;
	counter->watch.notify = on_hotplug;
	INIT_WORK(&counter->revive, revive);
	mutex_init(&counter->lock);
	return counter;
}

int rs_counter_open(struct rs_counter *counter, struct netlink_ext_ack *extack)
{
	int err = rs_hotplug_watch(&counter->watch);

	if (err) {
		kfree(counter);
		return err;
	}

	/* A guest's cycles count for the thread that runs it, if the PMU can count them. */
	err = make_events(counter);
	if (err == -EOPNOTSUPP) {
		counter->attr.exclude_guest = true;
		err = make_events(counter);
	}
	if (!err)
		return 0;

	if (err == -ENOMEM)
		NL_SET_ERR_MSG(extack, "out of memory");
	else
		NL_SET_ERR_MSG(extack, "this machine cannot sample by that counter");
	rs_counter_destroy(counter);
	return err;
}

static void switch_events(struct rs_counter *counter, bool on)
{
	int cpu;

	mutex_lock(&counter->lock);
	counter->attr.disabled = !on;
	for_each_possible_cpu(cpu)
		if (counter->cpus[cpu].event)
			(on ? perf_event_enable : perf_event_disable)(counter->cpus[cpu].event);
	mutex_unlock(&counter->lock);
}

void rs_counter_enable(struct rs_counter *counter)
{
	switch_events(counter, true);
}

void rs_counter_disable(struct rs_counter *counter)
{
	switch_events(counter, false);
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
	kfree(counter);
}
