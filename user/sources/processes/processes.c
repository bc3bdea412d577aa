// SPDX-License-Identifier: GPL-2.0-only
/* These packets bypass nanopb, since every short process takes several. */

#include "sources/events/bundle.h"
#include "sources/events/lifecycle.h"
#include "sources/processes/processes.h"
#include "tables/cmdline.h"
#include "wire/vocabulary.h"

#define PROCESS(field) ProcessTree_Process_##field##_tag
#define THREAD(field) ProcessTree_Thread_##field##_tag

/* Not packed: Perfetto would read that as garbage. @ns_field may be 0. */
static void write_ns_ids(struct smb_writer *writer, uint32_t field,
			 uint32_t ns_field, const struct ringside_task *record)
{
	for (size_t level = 0; record && level < record->nr_ns; level++) {
		const struct ringside_ns_id *ids = (const void *)record->data;

		smb_write_varint(writer, field, ids[level].tid);
		if (ns_field)
			smb_write_varint(writer, ns_field, ids[level].ns);
	}
}

static void write_cmdline(struct smb_writer *writer, const struct task *task)
{
	if (task->args)
		smb_write(writer, g_bytes_get_data(task->args, NULL),
			  g_bytes_get_size(task->args));
	else
		smb_write_string(writer, PROCESS(cmdline), task->name->text);
}

static void write_process(struct smb_writer *writer, const struct task *task,
			  const struct ringside_task *ns_ids)
{
	smb_message_begin(writer, ProcessTree_processes_tag);
	smb_write_varint(writer, PROCESS(pid), task->tgid);
	smb_write_varint(writer, PROCESS(ppid), task->ppid);
	write_cmdline(writer, task);
	smb_write_varint(writer, PROCESS(uid), (int32_t)task->record->uid);
	write_ns_ids(writer, PROCESS(nspid), PROCESS(pid_namespaces), ns_ids);
	smb_write_varint(writer, PROCESS(process_start_from_boot),
			 task->start_time);
	smb_write_varint(writer, PROCESS(is_kthread),
			 !!(task->record->flags & RINGSIDE_TASK_KTHREAD));
	if (!task->args)
		smb_write_varint(writer, PROCESS(cmdline_is_comm), true);
	smb_message_end(writer);
}

static void write_tree(struct smb_writer *writer, uint64_t time,
		       struct tasks *tasks, const struct task *task,
		       bool with_process)
{
	const struct task *leader = tasks_find(tasks, task->tgid);
	const struct ringside_task *ns_ids = task->record;
	g_autofree char *long_name =
		task->args && task->record->flags & RINGSIDE_TASK_KTHREAD ?
			cmdline_program(task->args) :
			NULL;

	/* A thread's ids need its process's, and a reaped task has none. */
	if (!leader || leader->gone ||
	    ns_ids->header.type == RINGSIDE_REC_TASK_FREE)
		ns_ids = NULL;

	smb_packet_begin_at(writer, time);
	smb_message_begin(writer, TracePacket_process_tree_tag);
	if (with_process && task == leader)
		write_process(writer, task, ns_ids);

	smb_message_begin(writer, ProcessTree_threads_tag);
	smb_write_varint(writer, THREAD(tid), task->tid);
	smb_write_string(writer, THREAD(name), long_name ?: task->name->text);
	smb_write_varint(writer, THREAD(tgid), task->tgid);
	write_ns_ids(writer, THREAD(nstid), 0, ns_ids);
	smb_message_end(writer);

	smb_message_end(writer);
	smb_packet_end(writer);
}

struct visit {
	const struct processes *p;
	uint64_t time;
	uint64_t cgroup; /* to move to */
	bool leaders;	 /* to restate, or else the other threads */
};

static void write_membership(const struct visit *v, const struct task *task,
			     const char *event, const char *path)
{
	struct smb_writer *writer = v->p->bundle_writer;

	generic_open(writer, v->time, task->tid, event);
	generic_number(writer, "pid", task->tid);
	generic_text(writer, ARG_PATH, path);
	event_close(writer);
}

static void write_cpu_cgroup(struct task *task, void *data)
{
	const struct visit *v = data;

	if (!task->gone && task->cpu_cgroup)
		write_membership(v, task, GENERIC_TASK_CPU_CGROUP,
				 cgroups_path(v->p->cgroups, task->cpu_cgroup));
}

static void write_cgroup(struct task *task, void *data)
{
	const struct visit *v = data;
	const char *path;

	if (task->gone)
		return;

	path = cgroups_path(v->p->cgroups, task->cgroup);
	write_membership(v, task, GENERIC_TASK_CGROUP, path);

	/* After the process tree's packet, which is just after the event. */
	if (task->tid == task->tgid && task->left_root_cgroup)
		tracks_label(v->p->tracks, v->time + 2, task, path);
}

static void move_task(struct task *task, void *data)
{
	const struct visit *v = data;

	if (cgroups_move(v->p->cgroups, task, v->cgroup))
		write_cgroup(task, data);
}

static void move_for_cpu(struct task *task, void *data)
{
	const struct visit *v = data;

	if (task->cpu_cgroup != v->cgroup) {
		task->cpu_cgroup = v->cgroup;
		write_cpu_cgroup(task, data);
	}
}

/* A move of all threads is within one hierarchy. In the other they may be apart. */
static void follow_cgroups(const struct processes *p, struct task *task,
			   const struct ringside_task *record, uint64_t time)
{
	struct visit unified = { p, time, .cgroup = record->cgroup };
	struct visit legacy = { p, time, .cgroup = record->cpu_cgroup };

	if (record->flags & RINGSIDE_TASK_THREADS)
		tasks_for_each_thread(p->tasks, record->tgid, move_task,
				      &unified);
	if (record->flags & RINGSIDE_TASK_CPU_THREADS)
		tasks_for_each_thread(p->tasks, record->tgid, move_for_cpu,
				      &legacy);
	if (task->tgid != record->tgid)
		return;

	move_task(task, &unified);
	if (record->header.type != RINGSIDE_REC_TASK_RENAME)
		move_for_cpu(task, &legacy);
}

void processes_follow(const struct processes *p,
		      const struct ringside_task *record, uint64_t time)
{
	enum task_news news;
	struct task *task = tasks_follow(p->tasks, record, time, &news);

	if (!task) {
		if (record->header.type == RINGSIDE_REC_TASK_FREE)
			lifecycle_write_late_free(p->bundle_writer, time,
						  record);
		return;
	}

	/*
	 * Importers may begin a new thread at the record's event, so describe it just
	 * after. At a free they let go of the tid, so describe that just before.
	 */
	if (news != TASK_UNCHANGED)
		write_tree(p->tree_writer,
			   news == TASK_ONLY_FREED ? time - 1 : time + 1,
			   p->tasks, task, news != TASK_RENAMED);
	lifecycle_write(p->bundle_writer, time, record);
	follow_cgroups(p, task, record, time);
}

static void restate_task(struct task *task, void *data)
{
	const struct visit *v = data;

	if (!task->gone && v->leaders == (task->tid == task->tgid))
		write_tree(v->p->tree_writer, v->time, v->p->tasks, task, true);
}

void processes_restate(const struct processes *p, uint64_t time)
{
	struct visit visit = { p, time, .leaders = true };

	/* Importers would make up a process for a parent that is not there. */
	tasks_forget_lost_parents(p->tasks);
	tasks_for_each(p->tasks, restate_task, &visit);
	visit.leaders = false;
	tasks_for_each(p->tasks, restate_task, &visit);

	bundle_begin(p->bundle_writer, 0, 0, 0);
	tasks_for_each(p->tasks, write_cgroup, &visit);
	tasks_for_each(p->tasks, write_cpu_cgroup, &visit);
	bundle_end(p->bundle_writer);
}
