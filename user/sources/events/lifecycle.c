// SPDX-License-Identifier: GPL-2.0-only

#include "capture/merge.h"
#include "sources/events/bundle.h"
#include "sources/events/lifecycle.h"
#include "sources/processes/tasks.h"

/* Directly, since a build makes thousands of these a second. */
#define OPEN(name) \
	event_open(writer, time, task->running, FtraceEvent_##name##_tag)
#define NUMBER(type, field, value) \
	smb_write_varint(writer, type##FtraceEvent_##field##_tag, value)
#define TEXT(type, field, value) \
	smb_write_string(writer, type##FtraceEvent_##field##_tag, value)

void lifecycle_write(struct smb_writer *writer, uint64_t time,
		     const struct ringside_task *task)
{
	char comm[RINGSIDE_COMM_SIZE], new_comm[RINGSIDE_COMM_SIZE];

	copy_comm(comm, task->comm);

	switch (task->header.type) {
	case RINGSIDE_REC_TASK_NEW:
		OPEN(task_newtask);
		NUMBER(TaskNewtask, pid, task->tid);
		TEXT(TaskNewtask, comm, comm);
		NUMBER(TaskNewtask, clone_flags, task->clone_flags);
		NUMBER(TaskNewtask, oom_score_adj, task->oom_score_adj);
		break;
	case RINGSIDE_REC_TASK_EXEC:
		OPEN(sched_process_exec);
		TEXT(SchedProcessExec, filename, task_path(task));
		NUMBER(SchedProcessExec, pid, task->tid);
		NUMBER(SchedProcessExec, old_pid, task->old_tid);
		break;
	case RINGSIDE_REC_TASK_RENAME:
		copy_comm(new_comm, task->new_comm);
		OPEN(task_rename);
		NUMBER(TaskRename, pid, task->tid);
		TEXT(TaskRename, oldcomm, comm);
		TEXT(TaskRename, newcomm, new_comm);
		NUMBER(TaskRename, oom_score_adj, task->oom_score_adj);
		break;
	case RINGSIDE_REC_TASK_EXIT:
		OPEN(sched_process_exit);
		TEXT(SchedProcessExit, comm, comm);
		NUMBER(SchedProcessExit, pid, task->tid);
		NUMBER(SchedProcessExit, tgid, task->tgid);
		NUMBER(SchedProcessExit, prio, task->prio);
		break;
	case RINGSIDE_REC_TASK_FREE:
		OPEN(sched_process_free);
		TEXT(SchedProcessFree, comm, comm);
		NUMBER(SchedProcessFree, pid, task->tid);
		NUMBER(SchedProcessFree, prio, task->prio);
		break;
	default:
		return;
	}
	event_close(writer);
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
