// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's events that become slices and counters. */

#include <signal.h>

#include "analysis/load/loader.h"
#include "wire/softirqs.h"
#include "wire/vocabulary.h"

/* Higher states are not idle ones, such as the mark of an exit. */
#define IDLE_STATE_MAX 10

typedef void handler(struct loader *l, const struct trace_event *event);

static void on_idle(struct loader *l, const struct trace_event *event)
{
	uint32_t state = event_number(event, "state");

	track_count(l,
		    cpu_counter(l, event, KIND(cpu_state_data), "idle state",
				""),
		    event->time, state > IDLE_STATE_MAX ? 0 : state + 1);
}

static void on_frequency(struct loader *l, const struct trace_event *event)
{
	track_count(l,
		    cpu_counter(l, event, KIND(cpu_freq_data), "frequency",
				"kHz"),
		    event->time, value_real(event_value(event, "state")));
}

static void on_limits(struct loader *l, const struct trace_event *event)
{
	track_count_pair(l,
			 cpu_counter(l, event, KIND(cpu_freq_limit_data),
				     "frequency limits", "kHz"),
			 event->time,
			 value_real(event_value(event, "max_freq")),
			 value_real(event_value(event, "min_freq")));
}

static void on_clock_rate(struct loader *l, const struct trace_event *event)
{
	track_count(l,
		    COUNTER(l, clock_data, event_text(event, "name"),
			    "Clock rates", "Hz"),
		    event->time,
		    value_real(event_value(event, "rate") ?:
				       event_value(event, "state")));
}

static void on_clock_state(struct loader *l, const struct trace_event *event)
{
	track_count(l,
		    COUNTER(l, clock_data, event_text(event, "name"),
			    "Clock states", ""),
		    event->time, g_str_has_suffix(event->name, "_enable"));
}

static void on_wake_lock(struct loader *l, const struct trace_event *event)
{
	track_count(l,
		    COUNTER(l, energy_data, event_text(event, "name"),
			    "Wake locks", "held"),
		    event->time, g_str_has_suffix(event->name, "_activate"));
}

static bool is_softirq(const struct trace_event *event)
{
	return g_str_has_prefix(event->name, "softirq");
}

static struct track *irq_track(struct loader *l,
			       const struct trace_event *event)
{
	return track_of_cpu(l, KIND(irq_data), FORM_SLICES, event->cpu,
			    is_softirq(event) ? "softirq" : "irq");
}

/*
 * An interrupt that is still open was interrupted by this one or has lost its end,
 * so it is not drawn.
 */
static void begin_irq(struct loader *l, const struct trace_event *event,
		      const char *name)
{
	struct track *track = irq_track(l, event);
	struct slice *open = slice_close(l, KEY(track), event->time);

	if (open)
		open->track = NULL;
	open = slice_open(l, KEY(track),
			  slice_add(l, event, track, SLICE_IRQ, name));
	open->code = is_softirq(event);
	slice_set_all(l, open, event);
}

static void on_irq(struct loader *l, const struct trace_event *event)
{
	begin_irq(l, event,
		  event_text(event,
			     event_value(event, "name") ? "name" : "reason"));
}

static void on_softirq(struct loader *l, const struct trace_event *event)
{
	begin_irq(l, event, softirq_name(event_number(event, "vec")));
}

static void on_irq_end(struct loader *l, const struct trace_event *event)
{
	slice_close(l, KEY(irq_track(l, event)), event->time);
}

/* x86's own interrupts, such as local_timer_entry. */
static void on_vector(struct loader *l, const struct trace_event *event)
{
	g_autofree char *name = g_strdup(event->name);

	if (g_str_has_suffix(name, "_exit")) {
		on_irq_end(l, event);
	} else if (g_str_has_suffix(name, "_entry")) {
		*strrchr(name, '_') = '\0';
		begin_irq(l, event, name);
	}
}

/*
 * A thread makes one call at a time, so a call that is still open has lost its
 * end.
 */
static void on_syscall(struct loader *l, const struct trace_event *event)
{
	struct track *track = thread_track(l, event, TRACK_NAME_CALLS);

	slice_close(l, KEY(track), event->time);
	slice_open(l, KEY(track),
		   slice_add(l, event, track, SLICE_SYSCALL,
			     raw_call_name(l->model, &l->calls, event)));
}

static void on_syscall_end(struct loader *l, const struct trace_event *event)
{
	struct slice *slice = slice_close(
		l, KEY(thread_track(l, event, TRACK_NAME_CALLS)), event->time);

	if (slice)
		slice_set(l, slice,
			  (struct value){ ARG_RESULT, VALUE_SIGNED,
					  .number =
						  event_number(event, "ret") });
}

static void on_work(struct loader *l, const struct trace_event *event)
{
	struct track *track = thread_track(l, event, "kernel");
	const char *name = event_text(event, "function");

	slice_open(l, KEY(track),
		   slice_add(l, event, track, SLICE_PLAIN,
			     *name ? name : "work"));
}

static void on_work_end(struct loader *l, const struct trace_event *event)
{
	slice_close(l, KEY(thread_track(l, event, "kernel")), event->time);
}

static void on_fault(struct loader *l, const struct trace_event *event)
{
	slice_add(l, event, NULL, SLICE_FAULT, event->name);
}

static void on_new_task(struct loader *l, const struct trace_event *event)
{
	schedule_wake(l, event, event_number(event, "pid"));
}

/* It comes a little later than a waking, and serves only where there are none. */
static void on_wakeup(struct loader *l, const struct trace_event *event)
{
	if (!l->model->facts.has_wakings)
		schedule_wake(l, event, event_number(event, "pid"));
}

static void on_console(struct loader *l, const struct trace_event *event)
{
	annotations_log(l, event, event_text(event, "msg"));
}

static void on_minor(struct loader *l, const struct trace_event *event)
{
	annotations_alert(l, event, false);
}

static void on_critical(struct loader *l, const struct trace_event *event)
{
	annotations_alert(l, event, true);
}

static void on_victim(struct loader *l, const struct trace_event *event)
{
	on_critical(l, event);
	fates_follow_victim(l, event);
}

static void on_signal(struct loader *l, const struct trace_event *event)
{
	int64_t number = event_number(event, "sig");

	if (number == SIGSEGV || number == SIGBUS || number == SIGILL ||
	    number == SIGFPE || number == SIGABRT)
		on_critical(l, event);
}

static const struct {
	const char *events; /* between spaces */
	handler *handle;
} handlers[] = {
	{ "sched_blocked_reason", schedule_explain },
	{ "task_newtask", on_new_task },
	{ "sched_wakeup sched_wakeup_new", on_wakeup },
	{ "cpu_idle", on_idle },
	{ "cpu_frequency", on_frequency },
	{ "cpu_frequency_limits", on_limits },
	{ "clock_set_rate clk_set_rate", on_clock_rate },
	{ "clock_enable clock_disable clk_enable clk_disable", on_clock_state },
	{ "wakeup_source_activate wakeup_source_deactivate", on_wake_lock },
	{ "irq_handler_entry ipi_entry", on_irq },
	{ "softirq_entry", on_softirq },
	{ "irq_handler_exit ipi_exit softirq_exit", on_irq_end },
	{ "sys_enter " GENERIC_SYS_ENTER_32, on_syscall },
	{ "sys_exit " GENERIC_SYS_EXIT_32, on_syscall_end },
	{ "workqueue_execute_start", on_work },
	{ "workqueue_execute_end", on_work_end },
	{ "mm_vmscan_direct_reclaim_begin mm_vmscan_memcg_reclaim_begin",
	  detours_begin_reclaim },
	{ "mm_vmscan_direct_reclaim_end mm_vmscan_memcg_reclaim_end",
	  detours_end_reclaim },
	{ GENERIC_MEMORY_LIMIT, detours_follow_limit },
	{ GENERIC_IN_CALL " " GENERIC_IN_FAULT " " GENERIC_IN_RECLAIM
			  " " GENERIC_IN_SWAP,
	  detours_follow_sample },
	{ GENERIC_IN_SOFTIRQ " " GENERIC_IN_IRQ " " GENERIC_IN_HYPERVISOR,
	  detours_follow_sample },
	{ "page_fault_user page_fault_kernel", on_fault },
	{ "block_rq_issue", storage_issue },
	{ "block_rq_complete", storage_complete },
	{ "ext4_sync_file_enter f2fs_sync_file_enter", storage_sync },
	{ "ext4_sync_file_exit f2fs_sync_file_exit", storage_synced },
	{ "ext4_da_write_begin ext4_write_begin f2fs_write_begin xfs_file_buffered_write xfs_file_direct_write",
	  storage_write },
	{ GENERIC_FILE_WRITE, storage_write },
	{ "print", annotations_follow_text },
	{ "console", on_console },
	{ "sched_cpu_hotplug suspend_resume thermal_zone_trip", on_minor },
	{ "sched_process_hang", on_critical },
	{ "mark_victim lowmemory_kill", on_victim },
	{ GENERIC_OOM_KILL, fates_follow_oom_kill },
	{ "signal_generate " GENERIC_SIGNAL_SENT, fates_follow_signal },
	{ GENERIC_EXIT, fates_follow_exit },
	{ "cgroup_freeze", fates_follow_freeze },
	{ "signal_deliver", on_signal },
};

GHashTable *kernel_handlers_new(void)
{
	GHashTable *by_name =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++) {
		g_autofree char **names =
			g_strsplit(handlers[i].events, " ", -1);

		for (char **name = names; *name; name++)
			g_hash_table_insert(by_name, *name, handlers[i].handle);
	}
	return by_name;
}

void kernel_follow(struct loader *l, const struct trace_event *event)
{
	handler *handle = g_hash_table_lookup(l->handlers, event->name);

	if (handle)
		handle(l, event);
	else if (event_value(event, "vector"))
		on_vector(l, event);
}

void loss_follow(struct loader *l, const struct trace_event *event)
{
	struct slice *slice =
		slice_add(l, event,
			  track_of_cpu(l, KIND(process_func_data), FORM_SLICES,
				       event->cpu, event->name),
			  SLICE_LOSS, event->name);
	const struct period *gap;

	slice->start = MAX(event->time - event_number(event, "gap_ns"),
			   l->model->facts.start);
	/* One that no event follows lasts for the rest of the recording. */
	gap = periods_find(l->model->coverage.cpus[event->cpu].gaps,
			   event->time, event->time + 1);
	if (gap && gap->start == slice->start && gap->end == TIME_MAX)
		slice->end = MAX(slice->end, l->model->facts.end);
	slice->value = event_number(event, "count");
	slice_set_all(l, slice, event);
}
