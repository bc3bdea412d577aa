// SPDX-License-Identifier: GPL-2.0-only

#include "capture/merge.h"
#include "sources/events/bundle.h"
#include "sources/events/encode.h"
#include "sources/events/lifecycle.h"
#include "tables/tasks.h"
#include "wire/vocabulary.h"

/* Directly, since a build makes thousands of these a second. */
#define TAG(type, field) type##FtraceEvent_##field##_tag
#define OPEN(name)                                       \
	(open = event_begin(writer, time, task->running, \
			    FtraceEvent_##name##_tag),   \
	 pos = open.body)
#define NUMBER(type, field, value) \
	(pos = put_field(pos, TAG(type, field), value))
#define COMM(type, field, comm)                       \
	(pos = put_bytes(pos, TAG(type, field), comm, \
			 strnlen(comm, RINGSIDE_COMM_SIZE - 1)))

/* Its path can be of any length. */
static void write_exec(struct smb_writer *writer, uint64_t time,
		       const struct ringside_task *task)
{
	event_open(writer, time, task->running,
		   FtraceEvent_sched_process_exec_tag);
	if (!(task->flags & RINGSIDE_TASK_BYSTANDER))
		smb_write_string(writer, TAG(SchedProcessExec, filename),
				 task_path(task));
	smb_write_varint(writer, TAG(SchedProcessExec, pid), task->tid);
	smb_write_varint(writer, TAG(SchedProcessExec, old_pid), task->old_tid);
	event_close(writer);
}

static void write_status(struct smb_writer *writer, uint64_t time,
			 const struct ringside_task *task)
{
	generic_open(writer, time, task->tid, GENERIC_EXIT);
	if (task->status)
		generic_number(writer, ARG_STATUS, task->status);
	event_close(writer);
}

void lifecycle_write(struct smb_writer *writer, uint64_t time,
		     const struct ringside_task *task)
{
	struct open_event open;
	uint8_t *pos;

	switch (task->header.type) {
	case RINGSIDE_REC_TASK_NEW:
		OPEN(task_newtask);
		NUMBER(TaskNewtask, pid, task->tid);
		COMM(TaskNewtask, comm, task->comm);
		NUMBER(TaskNewtask, clone_flags, task->clone_flags);
		NUMBER(TaskNewtask, oom_score_adj, task->oom_score_adj);
		break;
	case RINGSIDE_REC_TASK_EXEC:
		write_exec(writer, time, task);
		return;
	case RINGSIDE_REC_TASK_RENAME:
		OPEN(task_rename);
		NUMBER(TaskRename, pid, task->tid);
		COMM(TaskRename, oldcomm, task->comm);
		COMM(TaskRename, newcomm, task->new_comm);
		NUMBER(TaskRename, oom_score_adj, task->oom_score_adj);
		break;
	case RINGSIDE_REC_TASK_EXIT:
		if (task->flags & RINGSIDE_TASK_LAST)
			write_status(writer, time, task);
		OPEN(sched_process_exit);
		COMM(SchedProcessExit, comm, task->comm);
		NUMBER(SchedProcessExit, pid, task->tid);
		NUMBER(SchedProcessExit, tgid, task->tgid);
		NUMBER(SchedProcessExit, prio, task->prio);
		break;
	case RINGSIDE_REC_TASK_FREE:
		OPEN(sched_process_free);
		COMM(SchedProcessFree, comm, task->comm);
		NUMBER(SchedProcessFree, pid, task->tid);
		NUMBER(SchedProcessFree, prio, task->prio);
		break;
	default:
		return;
	}
	event_end(writer, open, pos);
}

void lifecycle_write_late_free(struct smb_writer *writer, uint64_t time,
			       const struct ringside_task *task)
{
	char comm[RINGSIDE_COMM_SIZE];

	copy_comm(comm, task->comm);
	generic_open(writer, time, task->running, "sched_process_free");
	generic_text(writer, "comm", comm);
	generic_number(writer, "pid", task->tid);
	generic_number(writer, "prio", task->prio);
	event_close(writer);
}
