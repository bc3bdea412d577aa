// SPDX-License-Identifier: GPL-2.0-only
/* The life cycle of tasks. Every recording has it, in a ring of its own. */

#include <linux/binfmts.h>
#include <linux/cred.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "cgroup.h"
#include "compat/user_stack.h"
#include "probe.h"
#include "probes/sched.h"
#include "probes/task.h"

/* @mm and @path may be NULL. Returns the size of the whole record. */
size_t rs_task_measure(struct rs_task_shape *shape, struct task_struct *task,
		       struct mm_struct *mm, const char *path)
{
	struct pid *pid = READ_ONCE(task->thread_pid);

	*shape = (struct rs_task_shape){ .nr_ns = pid ? pid->level : 0 };

	/* prctl() can move these, but they are only ever user addresses. */
	if (mm) {
		unsigned long end = READ_ONCE(mm->arg_end);

		shape->args_start = READ_ONCE(mm->arg_start);
		end = max(end, shape->args_start);
		shape->args_size = min_t(unsigned long, end - shape->args_start, RINGSIDE_ARGS_MAX);
		shape->args_cut = shape->args_size < end - shape->args_start;
	}
	if (path)
		shape->path_size = strnlen(path, RINGSIDE_PATH_MAX - 1) + 1;

	return ringside_task_size(shape->nr_ns, shape->args_size,
				  shape->path_size);
}

/* Where the unified hierarchy is not in use, the deepest of v1 says most about a task. */
static struct cgroup *main_cgroup(struct task_struct *task)
{
	struct cgroup *best = rs_task_cgroup(task), *each;
	int controller;

	if (best->level)
		return best;

	for (controller = 0; controller < CGROUP_SUBSYS_COUNT; controller++) {
		each = rs_task_legacy_cgroup(task, controller);
		if (each && each->level > best->level)
			best = each;
	}
	return best;
}

static u64 legacy_cpu_cgroup(struct task_struct *task)
{
	struct cgroup *cgroup = rs_task_legacy_cgroup(task, RS_CPU_CONTROLLER);

	return cgroup ? rs_cgroup_id(cgroup) : 0;
}

/*
 * Fills in all but the header, the command line and the path, and returns
 * where the command line goes. @task may have been reaped.
 */
void *rs_task_describe(struct ringside_task *record, struct task_struct *task,
		       const struct rs_task_shape *shape)
{
	struct ringside_ns_id *id = (void *)record->data;
	unsigned int level;
	struct pid *pid;

	record->size = ringside_task_size(shape->nr_ns, shape->args_size,
					  shape->path_size);
	record->running = current->pid;
	record->tid = task->pid;
	record->tgid = task->tgid;
	record->start_time = task->start_boottime;
	memcpy(record->comm, task->comm, sizeof(record->comm));
	record->clone_flags = 0;
	record->cpu_cgroup = legacy_cpu_cgroup(task);
	record->prio = task->prio;
	record->oom_score_adj = task->signal->oom_score_adj;
	record->flags = (task->flags & PF_KTHREAD ? RINGSIDE_TASK_KTHREAD : 0) |
			(task->flags & PF_EXITING ? RINGSIDE_TASK_EXITING : 0) |
			(shape->args_cut ? RINGSIDE_TASK_ARGS_CUT : 0);
	record->nr_ns = shape->nr_ns;
	record->args_size = shape->args_size;
	record->path_size = shape->path_size;
	record->uid = __kuid_val(rs_dereference(task->real_cred)->uid);
	record->cgroup = rs_cgroup_id(main_cgroup(task));

	/* A reaped task has no pid, and its parent may have been freed. */
	pid = READ_ONCE(task->thread_pid);
	record->ppid = pid ? rs_dereference(task->real_parent)->tgid : 0;

	for (level = 1; level <= shape->nr_ns; level++, id++) {
		const struct upid *upid = pid && level <= pid->level ? &pid->numbers[level] : NULL;

		id->tid = upid ? upid->nr : 0;
		id->ns = upid ? upid->ns->ns.inum : 0;
	}
	return id;
}

/* Only an exec has a @path, and only an exec changes the command line. */
static struct ringside_task *write_task(struct rs_ring *ring, u8 type,
					struct task_struct *task, const char *path)
{
	struct rs_task_shape shape;
	size_t size = rs_task_measure(&shape, task, path ? task->mm : NULL, path);
	struct ringside_task *record = rs_ring_reserve(ring, type, size);
	void *args;

	if (!record)
		return NULL;

	args = rs_task_describe(record, task, &shape);
	if (path) {
		/* The kernel has just written them, so they are resident. */
		if (rs_copy_from_user(args, (void __user *)shape.args_start, shape.args_size))
			record->flags |= RINGSIDE_TASK_NO_ARGS;
		strscpy(args + shape.args_size, path, shape.path_size);
	}
	return record;
}

RS_DEFINE_COMPAT_PROBE(task_newtask, probe_newtask, IDENTITY,
		       TP_PROTO(struct task_struct *task, u64 clone_flags),
		       TP_ARGS(task, clone_flags))
{
	struct ringside_task *record = write_task(ring, RINGSIDE_REC_TASK_NEW, task, NULL);

	if (record)
		record->clone_flags = clone_flags;
}

RS_DEFINE_PROBE(probe_exec, IDENTITY,
		TP_PROTO(struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm),
		TP_ARGS(task, old_pid, bprm))
{
	bool bystander = rs_filter_is_bystander(&tr->config.filter, task);
	struct ringside_task *record;

	record = write_task(ring, RINGSIDE_REC_TASK_EXEC, task, bystander ? NULL : bprm->filename);
	if (record) {
		record->old_tid = old_pid;
		record->flags |= bystander ? RINGSIDE_TASK_BYSTANDER : 0;
	}

	if (old_pid != task->pid)
		rs_write_running(tr);
}

RS_DEFINE_PROBE(probe_rename, IDENTITY,
		TP_PROTO(struct task_struct *task, const char *comm), TP_ARGS(task, comm))
{
	struct ringside_task *record = write_task(ring, RINGSIDE_REC_TASK_RENAME, task, NULL);

	if (record) {
		memset(record->new_comm, 0, sizeof(record->new_comm));
		strscpy(record->new_comm, comm, sizeof(record->new_comm));
	}
}

RS_DEFINE_COMPAT_PROBE(sched_process_exit, probe_exit, IDENTITY,
		       TP_PROTO(struct task_struct *task, bool group_dead),
		       TP_ARGS(task, group_dead))
{
	struct ringside_task *record = write_task(ring, RINGSIDE_REC_TASK_EXIT, task, NULL);

	if (!record || !group_dead || task->flags & PF_KTHREAD)
		return;

	record->flags |= RINGSIDE_TASK_LAST;
	record->status = rs_task_exit_status(task);
}

RS_DEFINE_PROBE(probe_free, IDENTITY, TP_PROTO(struct task_struct *task), TP_ARGS(task))
{
	write_task(ring, RINGSIDE_REC_TASK_FREE, task, NULL);
}

RS_DEFINE_PROBE(probe_move, IDENTITY,
		TP_PROTO(struct cgroup *to, const char *path, struct task_struct *task,
			 bool threadgroup),
		TP_ARGS(to, path, task, threadgroup))
{
	struct ringside_task *record;

	/* A move in any other hierarchy changes nothing that a record says. */
	if (to->root != main_cgroup(task)->root && to->level &&
	    to != rs_task_legacy_cgroup(task, RS_CPU_CONTROLLER))
		return;

	record = write_task(ring, RINGSIDE_REC_TASK_MOVE, task, NULL);
	if (!record || !threadgroup || get_nr_threads(task) == 1)
		return;
	if (record->cpu_cgroup == rs_cgroup_id(to))
		record->flags |= RINGSIDE_TASK_CPU_THREADS;
	if (record->cgroup == rs_cgroup_id(to) || rs_cgroup_is_unified(to) || !to->level)
		record->flags |= RINGSIDE_TASK_THREADS;
}

static void write_cgroup(struct rs_ring *ring, struct cgroup *cgroup, const char *path)
{
	size_t size = strnlen(path, RINGSIDE_CGROUP_PATH_MAX - 1) + 1;
	struct ringside_cgroup *record;

	if (!rs_cgroup_is_followed(cgroup))
		return;

	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_CGROUP, sizeof(*record) + size);
	if (record) {
		record->id = rs_cgroup_id(cgroup);
		strscpy(record->path, path, size);
	}
}

/* The tracepoint has the path, which no other probe could safely work out. */
RS_DEFINE_PROBE(probe_mkdir, IDENTITY,
		TP_PROTO(struct cgroup *cgroup, const char *path), TP_ARGS(cgroup, path))
{
	write_cgroup(ring, cgroup, path);
}

RS_DEFINE_PROBE(probe_rmdir, IDENTITY,
		TP_PROTO(struct cgroup *cgroup, const char *path), TP_ARGS(cgroup, path))
{
	write_cgroup(ring, cgroup, "");
}

RS_DEFINE_SOURCES(task_newtask, RS_TRACEPOINT(task_newtask, probe_newtask));
RS_DEFINE_SOURCES(sched_process_exec, RS_TRACEPOINT(sched_process_exec, probe_exec));
RS_DEFINE_SOURCES(task_rename, RS_TRACEPOINT(task_rename, probe_rename));
RS_DEFINE_SOURCES(sched_process_exit, RS_TRACEPOINT(sched_process_exit, probe_exit));
RS_DEFINE_SOURCES(sched_process_free, RS_TRACEPOINT(sched_process_free, probe_free));
RS_DEFINE_SOURCES(task_cgroup, RS_TRACEPOINT(cgroup_rmdir, probe_rmdir),
		  RS_TRACEPOINT(cgroup_mkdir, probe_mkdir),
		  RS_TRACEPOINT(cgroup_attach_task, probe_move));
