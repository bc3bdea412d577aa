// SPDX-License-Identifier: GPL-2.0-only
/*
 * The generic lane: any trace event, through exported interfaces alone. A perf
 * counter hands us each record, and tracefs's own settings are left alone.
 *
 * Counters are slow to enable and slower to release, so they run for longer
 * than the recording does, and starting and stopping only open and shut a gate.
 */

#include <linux/cpu.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/trace_events.h>
#include <linux/uaccess.h>
#include <net/netlink.h>

#include "compat/tracing.h"
#include "recording.h"
#include "release.h"

#define RS_STRING_MAX	128

/* What a status reply has room for, beside the rest. */
#define RS_STATUS_NAMES_SIZE	6144
#define RS_STATUS_MODULES_SIZE	6144

/* Without the NUL. A null, wild or user pointer gives 0. */
static size_t measure_string(const char *text)
{
	size_t length = 0;
	char c;

	if (get_kernel_nofault(c, text))
		return 0;

	pagefault_disable();
	while (c && ++length < RS_STRING_MAX)
		__get_kernel_nofault(&c, text + length, char, out);
out:
	pagefault_enable();
	return length;
}

static __always_inline struct ringside_generic *
copy_raw(struct rs_ring *ring, const struct perf_raw_frag *raw, size_t extra)
{
	struct ringside_generic *record;

	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_GENERIC,
				       sizeof(*record) + raw->size + extra);
	if (record) {
		record->raw_size = raw->size;
		unsafe_memcpy(record->data, raw->data, raw->size, "reserved above");
	}
	return record;
}

static noinline void copy_with_strings(struct rs_ring *ring,
				       const struct perf_raw_frag *raw,
				       const struct rs_generic_event *event)
{
	const char *texts[RS_MAX_STRINGS];
	struct ringside_generic *record;
	size_t extra = 0, lengths[RS_MAX_STRINGS];
	u8 *pos;
	int i;

	for (i = 0; i < event->nr_strings; i++) {
		memcpy(&texts[i], raw->data + event->strings[i], sizeof(*texts));
		lengths[i] = measure_string(texts[i]);
		extra += sizeof(u16) + lengths[i] + 1;
	}

	record = copy_raw(ring, raw, extra);
	if (!record)
		return;

	pos = record->data + raw->size;
	for (i = 0; i < event->nr_strings; i++) {
		memcpy(pos, &event->strings[i], sizeof(u16));
		pos += sizeof(u16);
		if (copy_from_kernel_nofault(pos, texts[i], lengths[i]))
			memset(pos, '?', lengths[i]);
		pos += lengths[i];
		*pos++ = '\0';
	}
}

static bool is_feedback(struct rs_recording *rec)
{
	return rs_recording_is_reader(rec, current) && in_task();
}

static void on_sample(struct perf_event *counter, struct perf_sample_data *data,
		      struct pt_regs *regs)
{
	struct rs_generic_event *event = counter->overflow_handler_context;
	/* Pairs with set_gates(). */
	struct rs_recording *rec = smp_load_acquire(&event->rec);
	struct rs_ring *ring;

	if (!rec || (!(event->flags & RS_GENERIC_UNFILTERED) &&
		     (is_feedback(rec) || rs_recording_skips(rec))))
		return;

	if (unlikely(event->flags & RS_GENERIC_TRIGGER)) {
		rs_trigger_fire(rec, RINGSIDE_TRIGGER_EVENT, current->pid, 0,
				trace_event_name(event->call));
		return;
	}

	ring = rs_ring_enter(rec->buffer.rings, RINGSIDE_RING_HOT);
	if (event->nr_strings)
		copy_with_strings(ring, &data->raw->frag, event);
	else
		copy_raw(ring, &data->raw->frag, 0);
	rs_ring_leave(ring);
}

/* Worked out here: a reader that named the offsets could read any address. */
static void find_strings(struct rs_generic_event *event)
{
	const struct trace_event_fields *field = event->call->class->fields_array;
	unsigned int offset = sizeof(struct trace_entry);

	/* Users define these, types and all. */
	if (!field || event->call->flags & TRACE_EVENT_FL_DYNAMIC)
		return;

	for (; field->type && field->type != TRACE_FUNCTION_TYPE; field++) {
		offset = ALIGN(offset, field->align);
		if ((!strcmp(field->type, "const char *") ||
		     !strcmp(field->type, "char *")) &&
		    event->nr_strings < RS_MAX_STRINGS)
			event->strings[event->nr_strings++] = offset;
		offset += field->size;
	}
}

static struct perf_event *make_counter(struct rs_generic_event *event, u32 id,
				       int cpu, bool enabled)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = id,
		.disabled = !enabled,
		.sample_period = 1,
		/* Without the period, sched_stat_* fire for each nanosecond. */
		.sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD,
	};

	rs_release_yield();
	return perf_event_create_kernel_counter(&attr, cpu, NULL, on_sample, event);
}

/* perf drops a CPU's counters for good when it goes offline. */
static void revive_counters(struct rs_generic_event *event, bool enabled)
{
	struct perf_event *counter;
	int cpu;

	for_each_online_cpu(cpu) {
		counter = event->counters[cpu];
		if (counter && READ_ONCE(counter->attach_state) & PERF_ATTACH_CONTEXT)
			continue;

		/* The new one first: the old one may be what holds the event. */
		counter = make_counter(event, event->call->event.type, cpu, enabled);
		if (IS_ERR(counter))
			continue;
		swap(counter, event->counters[cpu]);
		if (counter)
			perf_event_release_kernel(counter);
	}
}

static void revive(struct work_struct *work)
{
	struct rs_generic *lane = container_of(work, struct rs_generic, revive);
	struct rs_generic_event *event;

	mutex_lock(&lane->lock);
	list_for_each_entry(event, &lane->events, node) {
		revive_counters(event, lane->enabled);
		cond_resched();
	}
	mutex_unlock(&lane->lock);
}

/* Making a counter takes event_mutex, which nests outside the hotplug lock. */
static void on_hotplug(struct rs_hotplug_watch *watch, unsigned int cpu,
		       bool online)
{
	struct rs_generic *lane = container_of(watch, struct rs_generic, watch);

	if (online)
		queue_work(system_dfl_wq, &lane->revive);
}

static int make_counters(struct rs_generic_event *event, u32 id)
{
	struct perf_event *counter;
	int cpu;

	for_each_possible_cpu(cpu) {
		if (!cpu_online(cpu))
			continue;
		counter = make_counter(event, id, cpu, false);
		if (IS_ERR(counter) && PTR_ERR(counter) != -ENODEV)
			return PTR_ERR(counter);
		if (!IS_ERR(counter)) {
			event->counters[cpu] = counter;
			event->call = counter->tp_event;
		}
	}
	return event->call ? 0 : -ENODEV;
}

static void explain(int err, struct netlink_ext_ack *extack)
{
	if (err == -ENOMEM)
		NL_SET_ERR_MSG(extack, "out of memory");
	else if (err == -ENOENT)
		NL_SET_ERR_MSG(extack, "no event has that id");
	else if (!perfmon_capable())
		NL_SET_ERR_MSG(extack, "the generic lane needs CAP_PERFMON");
	else
		NL_SET_ERR_MSG(extack, "the kernel does not let it be sampled");
}

static bool has_event(struct rs_generic *lane, u32 id, unsigned int flags)
{
	struct rs_generic_event *event;

	list_for_each_entry(event, &lane->events, node)
		if (event->call->event.type == id &&
		    !((event->flags ^ flags) & RS_GENERIC_TRIGGER))
			return true;
	return false;
}

/* Under the recording's lock, like all that changes the list. */
int rs_generic_add(struct rs_generic *lane, u32 id, unsigned int flags,
		   struct netlink_ext_ack *extack)
{
	struct rs_generic_event *event;
	int err;

	if (has_event(lane, id, flags)) {
		NL_SET_ERR_MSG(extack, "the recording has that event already");
		return -EEXIST;
	}

	/* Before any counter, so that no CPU comes online unnoticed. */
	if (!lane->watching) {
		err = rs_hotplug_watch(&lane->watch);
		if (err) {
			NL_SET_ERR_MSG(extack, "cannot watch for CPUs");
			return err;
		}
		lane->watching = true;
	}

	event = rs_release_alloc(extack);
	if (!event)
		return -ENOMEM;
	event->flags = flags;

	mutex_lock(&lane->lock);
	err = make_counters(event, id);
	if (err) {
		/* perf gives either, by its version. */
		err = err == -EINVAL ? -ENOENT : err;
		explain(err, extack);
		rs_release(event);
	} else {
		find_strings(event);
		mutex_lock(&lane->list_lock);
		list_add_tail(&event->node, &lane->events);
		mutex_unlock(&lane->list_lock);
	}
	mutex_unlock(&lane->lock);
	return err;
}

struct enabler {
	struct work_struct work;
	struct rs_generic *lane;
	int cpu;
};

static void enable_cpu(struct work_struct *work)
{
	struct enabler *enabler = container_of(work, struct enabler, work);
	struct rs_generic_event *event;

	list_for_each_entry(event, &enabler->lane->events, node) {
		if (event->counters[enabler->cpu])
			perf_event_enable(event->counters[enabler->cpu]);
		cond_resched();
	}
}

/* Each enabling reschedules all of a CPU's counters, so let the CPUs share it. */
int rs_generic_enable(struct rs_generic *lane)
{
	struct enabler *all;
	int cpu;

	if (list_empty(&lane->events))
		return 0;
	all = kvcalloc(nr_cpu_ids, sizeof(*all), GFP_KERNEL);
	if (!all)
		return -ENOMEM;

	mutex_lock(&lane->lock);
	cpus_read_lock();
	for_each_online_cpu(cpu) {
		all[cpu].lane = lane;
		all[cpu].cpu = cpu;
		INIT_WORK(&all[cpu].work, enable_cpu);
		queue_work_on(cpu, system_long_wq, &all[cpu].work);
	}
	for_each_online_cpu(cpu)
		flush_work(&all[cpu].work);
	cpus_read_unlock();
	lane->enabled = true;
	mutex_unlock(&lane->lock);

	kvfree(all);
	return 0;
}

static void set_gates(struct rs_generic *lane, struct rs_recording *rec)
{
	struct rs_generic_event *event;

	list_for_each_entry(event, &lane->events, node)
		/* Pairs with on_sample(), and publishes the strings. */
		smp_store_release(&event->rec, rec);
}

void rs_generic_start(struct rs_generic *lane, struct rs_recording *rec)
{
	set_gates(lane, rec);
}

/* perf calls its handlers with preemption off, so a grace period outlasts them. */
void rs_generic_stop(struct rs_generic *lane)
{
	set_gates(lane, NULL);
}

static struct module *module_of(const struct rs_generic_event *event)
{
	return rs_call_module(event->call);
}

static bool is_first_of_module(struct rs_generic *lane,
			       struct rs_generic_event *event)
{
	struct module *module = module_of(event);

	list_for_each_entry_continue_reverse(event, &lane->events, node)
		if (module_of(event) == module)
			return false;
	return true;
}

static int put_name(struct sk_buff *skb, struct trace_event_call *call)
{
	char name[RINGSIDE_EVENT_NAME_MAX + 1];

	snprintf(name, sizeof(name), "%s/%s", call->class->system,
		 trace_event_name(call));
	return nla_put_string(skb, RINGSIDE_A_EVENT, name);
}

int rs_generic_put_status(struct sk_buff *skb, struct rs_generic *lane)
{
	struct rs_generic_event *event;
	unsigned int limit, count = 0;
	int err = 0;

	mutex_lock(&lane->list_lock);
	limit = skb->len + RS_STATUS_NAMES_SIZE;
	list_for_each_entry(event, &lane->events, node) {
		count++;
		if (skb->len < limit && !(event->flags & RS_GENERIC_TRIGGER))
			err = err ?: put_name(skb, event->call);
	}

	limit = skb->len + RS_STATUS_MODULES_SIZE;
	list_for_each_entry(event, &lane->events, node)
		if (skb->len < limit && module_of(event) &&
		    is_first_of_module(lane, event))
			err = err ?: nla_put_string(skb, RINGSIDE_A_MODULE,
						    module_of(event)->name);
	mutex_unlock(&lane->list_lock);

	return err ?: nla_put_u32(skb, RINGSIDE_A_GENERIC_EVENTS, count);
}

void rs_generic_init(struct rs_generic *lane)
{
	mutex_init(&lane->lock);
	mutex_init(&lane->list_lock);
	INIT_LIST_HEAD(&lane->events);
	INIT_WORK(&lane->revive, revive);
	lane->watch.notify = on_hotplug;
}

bool rs_generic_uninit(struct rs_generic *lane)
{
	struct rs_generic_event *event, *next;
	bool holds = false;

	if (lane->watching)
		rs_hotplug_unwatch(&lane->watch);
	cancel_work_sync(&lane->revive);

	/* Only a status can still be looking. */
	mutex_lock(&lane->list_lock);
	list_for_each_entry_safe(event, next, &lane->events, node) {
		list_del(&event->node);
		holds |= rs_release(event);
	}
	mutex_unlock(&lane->list_lock);
	return holds;
}
