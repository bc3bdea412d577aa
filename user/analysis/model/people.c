// SPDX-License-Identifier: GPL-2.0-only

#include <sched.h>

#include "analysis/model/people.h"
#include "wire/vocabulary.h"

/* The kernel cuts a task's name to this. */
#define COMM_MAX 15

static struct process *add_process(struct people *people, uint32_t pid)
{
	struct process *process = g_new(struct process, 1);

	*process = (struct process){ .id = people->processes->len,
				     .pid = pid,
				     .uid = -1,
				     .start = -1,
				     .exec = -1,
				     .end = -1 };
	g_ptr_array_add(people->processes, process);
	g_hash_table_insert(people->by_pid, GUINT_TO_POINTER(pid), process);
	return process;
}

struct process *people_process(struct people *people, uint32_t pid)
{
	return g_hash_table_lookup(people->by_pid, GUINT_TO_POINTER(pid)) ?:
		       add_process(people, pid);
}

static struct thread *join(struct thread *thread, struct process *process)
{
	thread->process = process;
	if (thread->tid == process->pid)
		process->leader = thread;
	return thread;
}

static struct thread *add_thread(struct people *people, uint32_t tid,
				 struct process *process)
{
	struct thread *thread = g_new0(struct thread, 1);

	thread->id = people->threads->len;
	thread->tid = tid;
	g_ptr_array_add(people->threads, thread);
	g_hash_table_insert(people->by_tid, GUINT_TO_POINTER(tid), thread);
	people->recent[tid % RECENT_THREADS] = thread;
	return join(thread, process);
}

struct thread *people_find_thread(struct people *people, uint32_t tid)
{
	struct thread *thread =
		g_hash_table_lookup(people->by_tid, GUINT_TO_POINTER(tid));
	uint32_t pid;

	if (!thread) {
		pid = reader_first_pid(people->reader, tid) ?: tid;
		thread = add_thread(people, tid, people_process(people, pid));
	}
	people->recent[tid % RECENT_THREADS] = thread;
	return thread;
}

struct thread *people_place(struct people *people, uint32_t tid, uint32_t pid)
{
	struct thread *thread = people_thread(people, tid);

	if (!pid || !tid)
		return thread;
	if (thread->process->pid != pid)
		thread = thread->is_placed ?
				 add_thread(people, tid,
					    people_process(people, pid)) :
				 join(thread, people_process(people, pid));
	thread->is_placed = true;
	return thread;
}

struct people *people_new(struct names *names, const struct reader *reader)
{
	struct people *people = g_new0(struct people, 1);
	struct thread *idle;

	people->names = names;
	people->reader = reader;
	people->threads = g_ptr_array_new_with_free_func(g_free);
	people->processes = g_ptr_array_new_with_free_func(g_free);
	people->by_tid = g_hash_table_new(NULL, NULL);
	people->by_pid = g_hash_table_new(NULL, NULL);

	idle = add_thread(people, 0, add_process(people, 0));
	idle->name = names_id(names, "swapper");
	idle->process->is_kthread = true;
	return people;
}

void people_free(struct people *people)
{
	g_ptr_array_unref(people->threads);
	g_ptr_array_unref(people->processes);
	g_hash_table_unref(people->by_tid);
	g_hash_table_unref(people->by_pid);
	g_free(people);
}

static void set_name(struct people *people, uint32_t *name,
		     const struct trace_event *event, const char *key)
{
	*name = names_id(people->names, event_text(event, key)) ?: *name;
}

static void describe_process(struct people *people,
			     const struct trace_event *event)
{
	struct process *process =
		people_place(people, event->pid, event->pid)->process;
	uint32_t ppid = event_number(event, "ppid");

	set_name(people, &process->program, event, "program");
	set_name(people, &process->cmdline, event, "cmdline");
	if (event_value(event, "uid"))
		process->uid = (int32_t)event_number(event, "uid");
	process->is_kthread |= event_number(event, "is_kthread") || ppid == 2;
	if (!process->parent && ppid && ppid != process->pid)
		process->parent = people_process(people, ppid);
}

static void create(struct people *people, const struct trace_event *event,
		   uint32_t tid)
{
	struct thread *creator = people_thread(people, event->tid), *thread;
	struct process *process = creator->process;

	if (!(event_number(event, "clone_flags") & CLONE_THREAD)) {
		process = add_process(people, tid);
		process->parent = creator->process;
		process->program = creator->process->program;
		process->cmdline = creator->process->cmdline;
		process->uid = creator->process->uid;
		process->is_kthread = creator->process->is_kthread;
		process->start = event->time;
	}

	thread = add_thread(people, tid, process);
	thread->is_placed = creator->is_placed || process != creator->process;
	thread->cgroup = creator->cgroup;
	set_name(people, &thread->name, event, "comm");
}

static void forget(struct people *people, uint32_t tid)
{
	g_hash_table_remove(people->by_tid, GUINT_TO_POINTER(tid));
	g_hash_table_remove(people->by_pid, GUINT_TO_POINTER(tid));
	people->recent[tid % RECENT_THREADS] = NULL;
}

static void follow_task(struct people *people, const struct trace_event *event,
			struct thread *thread)
{
	struct process *process = thread->process;

	if (!strcmp(event->name, "task_rename")) {
		set_name(people, &thread->name, event, "newcomm");
	} else if (!strcmp(event->name, GENERIC_TASK_CGROUP)) {
		set_name(people, &thread->cgroup, event, ARG_PATH);
		thread->cgroup_since = event->time;
	} else if (!strcmp(event->name, "sched_process_exec")) {
		set_name(people, &process->program, event, "filename");
		process->exec = event->time;
		process->end = -1;
	} else if (!strcmp(event->name, "sched_process_exit") &&
		   (thread == process->leader || process->end >= 0)) {
		process->end = event->time;
	}
}

static void follow_kernel(struct people *people,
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
		create(people, event, tid);
	else if (strcmp(event->name, "sched_process_free") != 0)
		follow_task(people, event, people_thread(people, tid));
	else if (!event->is_generic)
		forget(people, tid);
}

void people_follow(struct people *people, const struct trace_event *event)
{
	if (event->type == EVENT_KERNEL)
		follow_kernel(people, event);
	else if (event->type == EVENT_PROCESS && event->pid)
		describe_process(people, event);
	else if (event->type == EVENT_THREAD && event->tid)
		set_name(people,
			 &people_place(people, event->tid, event->pid)->name,
			 event, "name");
}

/* Its leader's name, unless that is only the start of its program's. */
uint32_t process_name(struct people *people, const struct process *process)
{
	uint32_t own = process->leader ? process->leader->name : 0;
	const char *comm = names_text(people->names, own);
	const char *program = names_text(people->names, process->program);

	if (!process->id)
		return names_id(people->names, "kernel");
	if (!process->is_kthread && strrchr(program, '/'))
		program = strrchr(program, '/') + 1;
	return !own || (strlen(comm) == COMM_MAX &&
			g_str_has_prefix(program, comm)) ?
		       names_id(people->names, program) :
		       own;
}

void people_finish(struct people *people)
{
	for (unsigned int i = 0; i < people->processes->len; i++) {
		struct process *process = people->processes->pdata[i];

		process->name = process_name(people, process);
		if (process->leader && !process->leader->name)
			process->leader->name = process->name;
	}
	people->reader = NULL;
}
