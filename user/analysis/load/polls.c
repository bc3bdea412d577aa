// SPDX-License-Identifier: GPL-2.0-only
/* The counters that a recorder reads from /proc and /sys. */

#include <inttypes.h>

#include "analysis/load/loader.h"

static void count_load(struct loader *l, const char *name, uint64_t busy)
{
	const struct load_poll *now = &l->load, *last = &l->last_load;

	track_count_pair(l,
			 COUNTER(l, cpu_ability_data, name, "CPU load", "%",
				 .form = FORM_RATE),
			 now->time,
			 100.0 * (double)busy / (double)(now->all - last->all),
			 (double)(now->time - last->time));
}

/* A CPU that has gone offline takes its share of the sums with it. */
void polls_finish(struct loader *l)
{
	const struct load_poll *now = &l->load, *last = &l->last_load;

	if (last->all && now->all > last->all && now->user >= last->user &&
	    now->system >= last->system) {
		count_load(l, "user", now->user - last->user);
		count_load(l, "system", now->system - last->system);
		count_load(l, "total",
			   now->user - last->user + now->system - last->system);
	}
	if (now->all)
		coverage_follow_poll(l, now->time);
	l->last_load = l->load;
}

static void follow_cpu(struct loader *l, const struct trace_event *event)
{
	uint64_t cpu = event_number(event, "cpu_id");

	if (event->time != l->load.time) {
		polls_finish(l);
		l->load = (struct load_poll){ .time = event->time };
	}

	if (cpu < CPUS_MAX)
		l->polled[cpu] = event->time + 1;
	event_for_each_value(value, event) {
		if (value->type == VALUE_TEXT ||
		    !g_str_has_suffix(value->key, "_ns"))
			continue;
		l->load.all += value->number;
		if (g_str_has_prefix(value->key, "user"))
			l->load.user += value->number;
		else if (strstr(value->key, "system") ||
			 strstr(value->key, "irq"))
			l->load.system += value->number;
	}
}

static void follow_disk(struct loader *l, const struct trace_event *event,
			const char *what, const char *key)
{
	g_autofree char *name =
		g_strconcat(event_text(event, "device_name"), " ", what, NULL);
	double kib = value_real(event_value(event, key)) / 2;

	/* Machines have many devices that nothing has ever used. */
	if (kib > 0)
		track_count_rate(l,
				 COUNTER(l, ability_data, name, "Disks", "kB/s",
					 .form = FORM_RATE),
				 event->time, kib);
}

/* A poll has only what has changed. */
static double last_value(struct loader *l, struct process *process,
			 const char *name)
{
	struct track *track = COUNTER(l, process_mem_data, name, "", "kB",
				      .process = process);

	return track->nr_strips ?
		       *model_values(l->model, strip_last_data(track->strips)) :
		       0;
}

static void follow_memory(struct loader *l, const struct trace_event *event)
{
	struct process *process = tracker_process(l->tracker, event->pid);

	event_for_each_value(value, event)
		if (strcmp(value->key, "pid") != 0)
			track_count(
				l,
				COUNTER(l, process_mem_data, value->key, "",
					g_str_has_suffix(value->key, "_kb") ?
						"kB" :
						"",
					.process = process),
				event->time, value_real(value));

	if (event_value(event, "vm_rss_kb") || event_value(event, "vm_swap_kb"))
		track_count(l,
			    COUNTER(l, tracker_data, "resident and swapped", "",
				    "bytes", .process = process),
			    event->time,
			    1024 * (last_value(l, process, "vm_rss_kb") +
				    last_value(l, process, "vm_swap_kb")));
}

static void follow_frequency(struct loader *l, const struct trace_event *event)
{
	if (event_number(event, "khz"))
		track_count(l,
			    cpu_counter(l, event, KIND(cpu_freq_data),
					"frequency", "kHz"),
			    event->time, value_real(event_value(event, "khz")));
}

static void follow_device(struct loader *l, const struct trace_event *event)
{
	/* clang-format off */
	static const struct {
		const char *event, *name, *value, *group, *unit;
	} kinds[] = {
		{ "num_irq", "irq", "count", "Interrupts", "" },
		{ "num_softirq", "irq", "count", "Interrupts", "" },
		{ "devfreq", "key", "value", "Device frequencies", "Hz" },
		{ "thermal", "type", "temp", "Temperatures", "C" },
		{ "cpuidle", "state", "duration_us", "Idle time", "us" },
	};
	/* clang-format on */

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		g_autoptr(GString) name = NULL;

		if (strcmp(event->name, kinds[i].event) != 0)
			continue;
		name = g_string_new(event_text(event, kinds[i].name));
		if (!name->len)
			g_string_printf(name, "%s %" PRId64, event->name,
					event_number(event, kinds[i].name));
		if (event_value(event, "cpu_id"))
			g_string_append_printf(name, " of CPU %" PRId64,
					       event_number(event, "cpu_id"));
		track_count(l,
			    COUNTER(l, ability_data, name->str, kinds[i].group,
				    kinds[i].unit),
			    event->time,
			    value_real(event_value(event, kinds[i].value)));
	}
}

static void follow_keyed(struct loader *l, const struct trace_event *event,
			 const struct value *value)
{
	if (!strcmp(event->name, "meminfo"))
		track_count(
			l, COUNTER(l, ability_data, value->key, "Memory", "kB"),
			event->time, value_real(value));
	else if (!strcmp(event->name, "vmstat"))
		track_count(l,
			    COUNTER(l, virtual_mem_data, value->key, "Paging",
				    ""),
			    event->time, value_real(value));
	else if (!strcmp(event->name, "totals"))
		track_count(l,
			    COUNTER(l, ability_data, value->key, "Totals", ""),
			    event->time, value_real(value));
	else if (!strcmp(event->name, "pressure"))
		track_count_rate(l,
				 COUNTER(l, ability_data, value->key,
					 "Pressure", "us/s", .form = FORM_RATE),
				 event->time, value_real(value) / 1000);
}

void polls_follow(struct loader *l, const struct trace_event *event)
{
	l->last_poll = event->time;
	if (!strcmp(event->name, "cpu")) {
		follow_cpu(l, event);
	} else if (!strcmp(event->name, "disk")) {
		follow_disk(l, event, "read", "read_sectors");
		follow_disk(l, event, "written", "write_sectors");
	} else if (!strcmp(event->name, "memory")) {
		follow_memory(l, event);
	} else if (!strcmp(event->name, "cpufreq")) {
		follow_frequency(l, event);
	} else {
		follow_device(l, event);
		event_for_each_value(value, event)
			follow_keyed(l, event, value);
	}
}
