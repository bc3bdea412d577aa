// SPDX-License-Identifier: GPL-2.0-only

#include <sched.h>

#include "analysis/load/tracker.h"
#include "analysis/model/quota.h"
#include "analysis/read/hash.h"
#include "wire/vocabulary.h"

static struct process *add_process(struct tracker *tracker, uint32_t pid)
{
	struct process *process = g_new(struct process, 1);

	*process = (struct process){ .model = tracker->model,
				     .id = tracker->model->processes->len,
				     .pid = pid,
				     .uid = -1,
				     .start = -1,
				     .exec = -1,
				     .end = -1 };
	g_ptr_array_add(tracker->model->processes, process);
	g_hash_table_insert(tracker->by_pid, GUINT_TO_POINTER(pid), process);
	return process;
}

struct process *tracker_process(struct tracker *tracker, uint32_t pid)
{
	return g_hash_table_lookup(tracker->by_pid, GUINT_TO_POINTER(pid)) ?:
		       add_process(tracker, pid);
}

static struct thread *join(struct thread *thread, struct process *process)
{
	thread->process = process;
	if (thread->tid == process->pid)
		process->leader = thread;
	return thread;
}

static struct thread *add_thread(struct tracker *tracker, uint32_t tid,
				 struct process *process)
{
	struct thread *thread = g_new0(struct thread, 1);

	thread->id = tracker->model->threads->len;
	thread->tid = tid;
	g_ptr_array_add(tracker->model->threads, thread);
	g_hash_table_insert(tracker->by_tid, GUINT_TO_POINTER(tid), thread);
	tracker->recent[tid % RECENT_THREADS] = thread;
	return join(thread, process);
}

struct thread *tracker_find_thread(struct tracker *tracker, uint32_t tid)
{
	struct thread *thread =
		g_hash_table_lookup(tracker->by_tid, GUINT_TO_POINTER(tid));
	uint32_t pid;

	if (!thread) {
		pid = reader_first_pid(tracker->reader, tid) ?: tid;
		thread =
			add_thread(tracker, tid, tracker_process(tracker, pid));
	}
	tracker->recent[tid % RECENT_THREADS] = thread;
	return thread;
}

static void *pair_of(uint32_t tid, uint32_t pid)
{
	return GSIZE_TO_POINTER((uint64_t)pid << 32 | tid);
}

/* Programs in different pid namespaces can give the same tid at the same time. */
static struct thread *displace(struct tracker *tracker, struct thread *holder,
			       struct process *process)
{
	uint32_t tid = holder->tid;
	struct thread *thread = g_hash_table_lookup(tracker->displaced,
						    pair_of(tid, process->pid));

	g_hash_table_insert(tracker->displaced,
			    pair_of(tid, holder->process->pid), holder);
	if (!thread || thread->process != process || thread->end ||
	    thread->states)
		return add_thread(tracker, tid, process);
	g_hash_table_insert(tracker->by_tid, GUINT_TO_POINTER(tid), thread);
	return tracker->recent[tid % RECENT_THREADS] = thread;
}

struct thread *tracker_place(struct tracker *tracker, uint32_t tid,
			     uint32_t pid)
{
	struct thread *thread = tracker_thread(tracker, tid);

	if (!pid || !tid)
		return thread;
	if (thread->process->pid != pid)
		thread = thread->is_placed ?
				 displace(tracker, thread,
					  tracker_process(tracker, pid)) :
				 join(thread, tracker_process(tracker, pid));
	thread->is_placed = true;
	return thread;
}

struct tracker *tracker_new(struct model *model, const struct reader *reader)
{
	struct tracker *tracker = g_new0(struct tracker, 1);
	struct thread *idle;

	tracker->model = model;
	tracker->reader = reader;
	tracker->by_tid = g_hash_table_new(NULL, NULL);
	tracker->by_pid = g_hash_table_new(NULL, NULL);
	tracker->displaced = g_hash_table_new(hash_pointer, NULL);

	idle = add_thread(tracker, 0, add_process(tracker, 0));
	idle->name = names_id(model->names, "swapper");
	idle->process->is_kthread = true;
	return tracker;
}

void tracker_free(struct tracker *tracker)
{
	g_hash_table_unref(tracker->by_tid);
	g_hash_table_unref(tracker->by_pid);
	g_hash_table_unref(tracker->displaced);
	g_free(tracker);
}

static void set_name(struct tracker *tracker, uint32_t *name,
		     const struct trace_event *event, const char *key)
{
	*name = names_id(tracker->model->names, event_text(event, key)) ?:
									  *name;
}

static void describe_process(struct tracker *tracker,
			     const struct trace_event *event)
{
	bool was_forked = event_number(event, "was_forked");
	uint32_t ppid = event_number(event, "ppid");
	struct process *process;

	/* Whoever forked it must have the lower id. */
	if (was_forked)
		tracker_process(tracker, ppid);
	process = tracker_place(tracker, event->pid, event->pid)->process;
	if (was_forked && process->start < 0)
		process->start = event->time;

	set_name(tracker, &process->label, event, "label");
	set_name(tracker, &process->program, event, "program");
	set_name(tracker, &process->cmdline, event, "cmdline");
	if (event_value(event, "uid"))
		process->uid = (int32_t)event_number(event, "uid");
	process->is_kthread |= event_number(event, "is_kthread") || ppid == 2;
	if (!process->parent && ppid && ppid != process->pid)
		process->parent = tracker_process(tracker, ppid);
}

static void create(struct tracker *tracker, const struct trace_event *event,
		   uint32_t tid)
{
	struct thread *creator = tracker_thread(tracker, event->tid), *thread;
	struct process *process = creator->process;

	if (!(event_number(event, "clone_flags") & CLONE_THREAD)) {
		process = add_process(tracker, tid);
		process->parent = creator->process;
		process->program = creator->process->program;
		process->cmdline = creator->process->cmdline;
		process->uid = creator->process->uid;
		process->is_kthread = creator->process->is_kthread;
		process->start = event->time;
	}

	thread = add_thread(tracker, tid, process);
	thread->is_placed = creator->is_placed || process != creator->process;
	thread->cgroup = creator->cgroup;
	thread->start = event->time;
	set_name(tracker, &thread->name, event, "comm");
}

static void forget(struct tracker *tracker, uint32_t tid)
{
	g_hash_table_remove(tracker->by_tid, GUINT_TO_POINTER(tid));
	g_hash_table_remove(tracker->by_pid, GUINT_TO_POINTER(tid));
	tracker->recent[tid % RECENT_THREADS] = NULL;
}

static void follow_task(struct tracker *tracker,
			const struct trace_event *event, struct thread *thread)
{
	struct process *process = thread->process;

	if (!strcmp(event->name, "task_rename")) {
		set_name(tracker, &thread->name, event, "newcomm");
	} else if (!strcmp(event->name, GENERIC_TASK_CGROUP)) {
		set_name(tracker, &thread->cgroup, event, ARG_PATH);
		if (thread->cgroup)
			g_hash_table_add(tracker->model->cgroups,
					 (void *)model_text(tracker->model,
							    thread->cgroup));
		if (!thread->has_legacy_cpu)
			quota_join(thread, thread->cgroup, event->time);
	} else if (!strcmp(event->name, GENERIC_TASK_CPU_CGROUP)) {
		thread->has_legacy_cpu = true;
		quota_join(thread,
			   names_id(tracker->model->names,
				    event_text(event, ARG_PATH)),
			   event->time);
	} else if (!strcmp(event->name, "sched_process_exec")) {
		set_name(tracker, &process->program, event, "filename");
		process->exec = event->time;
		process->end = -1;
		thread->end = 0;
	} else if (!strcmp(event->name, "sched_process_exit")) {
		thread->end = event->time;
		if (thread == process->leader || process->end >= 0)
			process->end = event->time;
	}
}

static void follow_kernel(struct tracker *tracker,
			  const struct trace_event *event)
{
	uint32_t tid;

	if (!g_str_has_prefix(event->name, "task_") &&
	    !g_str_has_prefix(event->name, "sched_process_"))
		return;

	tid = event_number(event, "pid");
	if (!tid)
		return;
	if (!strcmp(event->name, "task_newtask"))
		create(tracker, event, tid);
	else if (strcmp(event->name, "sched_process_free") != 0)
		follow_task(tracker, event, tracker_thread(tracker, tid));
	else if (!event->is_generic)
		forget(tracker, tid);
}

void tracker_follow(struct tracker *tracker, const struct trace_event *event)
{
	if (event->type == EVENT_KERNEL)
		follow_kernel(tracker, event);
	else if (event->type == EVENT_PROCESS && event->pid)
		describe_process(tracker, event);
	else if (event->type == EVENT_THREAD && event->tid)
		set_name(tracker,
			 &tracker_place(tracker, event->tid, event->pid)->name,
			 event, "name");
}

void tracker_finish(struct tracker *tracker)
{
	struct names *names = tracker->model->names;
	struct process *process;

	for_each_of(process, tracker->model->processes, 0) {
		process->name = names_id(names, process_name(names, process));
		if (process->leader && !process->leader->name)
			process->leader->name = process->name;
	}
}
