// SPDX-License-Identifier: GPL-2.0-only
/* The life cycle of tasks. Every recording has it, in a ring of its own. */

#include <linux/binfmts.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "cgroup.h"
#include "events.h"
#include "recording.h"
#include "task.h"

/* Returns with *@ring entered, whether or not there is a record. */
static struct ringside_task *begin(struct rs_recording *rec,
				   struct rs_ring **ring, u8 type,
				   struct task_struct *task, const char *path)
{
	struct rs_task_shape shape;
	struct ringside_task *record;
	size_t size;
	void *args;

	/* Only an exec has a path, and only an exec changes the command line. */
	size = rs_task_measure(&shape, task, path ? task->mm : NULL, path);

	*ring = rs_ring_enter(rec->buffer.rings, RINGSIDE_RING_IDENTITY);
	record = rs_ring_reserve(*ring, type, size);
	if (!record)
		return NULL;

	args = rs_task_describe(record, task, &shape);
	if (path) {
		/* The kernel has just written them, so they are resident. */
		if (copy_from_user_nofault(args, (void __user *)shape.args_start,
					   shape.args_size))
			record->flags |= RINGSIDE_TASK_NO_ARGS;
		strscpy(args + shape.args_size, path, shape.path_size);
	}
	return record;
}

RS_DEFINE_PROBE(task_newtask, probe_newtask, void *rec, struct task_struct *task,
		u64 clone_flags)
{
	struct ringside_task *record;
	struct rs_ring *ring;

	record = begin(rec, &ring, RINGSIDE_REC_TASK_NEW, task, NULL);
	if (record)
		record->clone_flags = clone_flags;
	rs_ring_leave(ring);
}

static void probe_exec(void *rec, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *bprm)
{
	struct ringside_task *record;
	struct rs_ring *ring;

	record = begin(rec, &ring, RINGSIDE_REC_TASK_EXEC, task,
		       bprm->filename);
	if (record)
		record->old_tid = old_pid;
	rs_ring_leave(ring);

	if (old_pid != task->pid)
		rs_recording_name_current(rec);
}

static void probe_rename(void *rec, struct task_struct *task, const char *comm)
{
	struct ringside_task *record;
	struct rs_ring *ring;

	record = begin(rec, &ring, RINGSIDE_REC_TASK_RENAME, task, NULL);
	if (record)
		strscpy(record->new_comm, comm, sizeof(record->new_comm));
	rs_ring_leave(ring);
}

static void probe_move(void *rec, struct cgroup *to, const char *path,
		       struct task_struct *task, bool threadgroup)
{
	struct ringside_task *record;
	struct rs_ring *ring;

	if (!rs_cgroup_is_unified(to))
		return;

	record = begin(rec, &ring, RINGSIDE_REC_TASK_MOVE, task, NULL);
	if (record && threadgroup && get_nr_threads(task) > 1)
		record->flags |= RINGSIDE_TASK_THREADS;
	rs_ring_leave(ring);
}

static void write_cgroup(struct rs_recording *rec, struct cgroup *cgroup,
			 const char *path)
{
	size_t size = strnlen(path, RINGSIDE_CGROUP_PATH_MAX - 1) + 1;
	struct ringside_cgroup *record;
	struct rs_ring *ring;

	if (!rs_cgroup_is_unified(cgroup))
		return;

	ring = rs_ring_enter(rec->buffer.rings, RINGSIDE_RING_IDENTITY);
	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_CGROUP,
				       sizeof(*record) + size);
	if (record) {
		record->id = cgroup_id(cgroup);
		strscpy(record->path, path, size);
	}
	rs_ring_leave(ring);
}

/* The tracepoint has the path, which no other probe could safely work out. */
static void probe_mkdir(void *rec, struct cgroup *cgroup, const char *path)
{
	write_cgroup(rec, cgroup, path);
}

static void probe_rmdir(void *rec, struct cgroup *cgroup, const char *path)
{
	write_cgroup(rec, cgroup, "");
}

RS_DEFINE_PROBE(sched_process_exit, probe_exit, void *rec,
		struct task_struct *task, bool group_dead)
{
	struct rs_ring *ring;

	begin(rec, &ring, RINGSIDE_REC_TASK_EXIT, task, NULL);
	rs_ring_leave(ring);
}

static void probe_free(void *rec, struct task_struct *task)
{
	struct rs_ring *ring;

	begin(rec, &ring, RINGSIDE_REC_TASK_FREE, task, NULL);
	rs_ring_leave(ring);
}

#define RS_TASK_CGROUP	.name = "task/task_cgroup"

/* Ends before beginnings: no task is seen to start and then missed leaving. */
struct rs_event rs_task_events[] = {
	{ RS_TASK_CGROUP, RS_PROBE(cgroup_rmdir, probe_rmdir), .always = true },
	{ RS_TASK_CGROUP, RS_PROBE(cgroup_mkdir, probe_mkdir), .always = true },
	{ RS_TASK_CGROUP, RS_PROBE(cgroup_attach_task, probe_move), .always = true },
	{ RS_EVENT(sched, sched_process_free, probe_free), .always = true },
	{ RS_EVENT(sched, sched_process_exit, probe_exit), .always = true },
	{ RS_EVENT(task, task_rename, probe_rename), .always = true },
	{ RS_EVENT(sched, sched_process_exec, probe_exec), .always = true },
	{ RS_EVENT(task, task_newtask, probe_newtask), .always = true },
	{}
};
