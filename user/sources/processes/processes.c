// SPDX-License-Identifier: GPL-2.0-only

#include "capture/merge.h"
#include "sources/processes/cmdline.h"
#include "sources/processes/processes.h"
#include "sources/processes/tree.h"

/* The rename probe runs before the name changes, so a dump can lag it. */
#define RENAME_SLACK_NS 1000000

/*
 * A task is known by its tid and start time, but for one case: a thread that
 * execs swaps tids with its leader, and the leader is freed under the thread's.
 */
static bool is_same_task(struct tasks *tasks, const struct task *task,
			 const struct ringside_task *record)
{
	const struct task *leader = tasks_find(tasks, record->tgid);

	if (task->start_time == record->start_time)
		return true;
	return task->tgid == record->tgid && leader &&
	       leader->start_time == record->start_time;
}

static void set_args(struct task *task, const char *words, size_t size)
{
	g_bytes_unref(task->args);
	task->args = cmdline_new(words, size);
}

/* Returns whether @record has any. */
static bool take_args(struct task *task, const struct ringside_task *record)
{
	const char *args = task_args(record);
	size_t size = record->args_size;

	if (record->flags & RINGSIDE_TASK_NO_ARGS)
		return false;

	/* A program that has rewritten its title has padded it with NULs. */
	if (size && !args[size - 1])
		size--;
	while (size && !args[size - 1] &&
	       record->header.type == RINGSIDE_REC_TASK_DUMP)
		size--;
	if (size)
		set_args(task, args, size);
	return size;
}

static void inherit_args(struct tasks *tasks, struct task *task,
			 uint32_t creator_tid)
{
	const struct task *creator = tasks_find(tasks, creator_tid);

	if (creator)
		creator = tasks_find(tasks, creator->tgid);
	if (creator && creator->args && task->tid == task->tgid)
		task->args = g_bytes_ref(creator->args);
}

static bool is_named(const struct task *task, const char *comm)
{
	return !strncmp(task->name->text, comm, RINGSIDE_COMM_SIZE - 1);
}

static void follow_rename(struct tasks *tasks, struct task *task,
			  const struct ringside_task *record, uint64_t time)
{
	/* The dump can read the new name a moment before the rename's time. */
	if (task->name->dumped && is_named(task, record->new_comm))
		copy_comm(task->name->text, record->comm);
	if (!is_named(task, record->new_comm))
		tasks_rename(tasks, task, record->new_comm, time);
}

/* Whatever is known of the new program, the old one's command line has to go. */
static void follow_exec(struct task *task, const struct ringside_task *record)
{
	if (record->flags & RINGSIDE_TASK_BYSTANDER)
		g_clear_pointer(&task->args, g_bytes_unref);
	else if (!take_args(task, record))
		set_args(task, task_path(record), strlen(task_path(record)));
}

/* Importers make up a process for a parent that is not there. */
static bool has_parent(struct tasks *tasks, const struct task *task)
{
	const struct task *parent = tasks_find(tasks, task->ppid);

	return parent && !parent->gone &&
	       parent->start_time <= task->start_time;
}

static void keep_record(struct task *task, const struct ringside_task *record)
{
	size_t size = ringside_task_size(record->nr_ns, 0, 0);

	if (!task->record || task->record->nr_ns != record->nr_ns)
		task->record = g_realloc(task->record, size);
	memcpy(task->record, record, size);
}

bool processes_follow(struct tasks *tasks, struct smb_writer *writer,
		      const struct ringside_task *record, uint64_t time)
{
	struct task *task = tasks_find(tasks, record->tid);
	enum ringside_type type = record->header.type;
	bool known = task && type != RINGSIDE_REC_TASK_NEW &&
		     is_same_task(tasks, task, record);
	/* As the file has it, so that its process need not be written again. */
	bool same = known && !task->gone &&
		    task->start_time == record->start_time &&
		    task->record->uid == record->uid;

	/* Freeing waits for a grace period, and the tid does not. */
	if (!known && task && task->start_time > record->start_time &&
	    type == RINGSIDE_REC_TASK_FREE)
		return false;
	/* The dump held on to a task while it was being freed. */
	if (known && task->gone && type == RINGSIDE_REC_TASK_DUMP &&
	    record->flags & RINGSIDE_TASK_EXITING)
		return false;

	if (!known)
		task = tasks_add(tasks, record, record->start_time);
	task->seen = time;
	task->gone = false;
	if (!has_parent(tasks, task))
		task->ppid = record->ppid;
	keep_record(task, record);

	switch (type) {
	case RINGSIDE_REC_TASK_NEW:
		inherit_args(tasks, task, record->running);
		break;
	case RINGSIDE_REC_TASK_EXEC:
		follow_exec(task, record);
		break;
	case RINGSIDE_REC_TASK_RENAME:
		follow_rename(tasks, task, record, time);
		break;
	case RINGSIDE_REC_TASK_DUMP:
		take_args(task, record);
		if (!is_named(task, record->comm) &&
		    task->name->since + RENAME_SLACK_NS < time)
			tasks_rename(tasks, task, record->comm, time);
		task->name->dumped = !known;
		break;
	case RINGSIDE_REC_TASK_FREE:
		/* Before the event, at which importers let go of the tid. */
		if (!known)
			tree_write(writer, time - 1, tasks, task);
		tasks_remove(tasks, task, time);
		return true;
	default:
		break;
	}

	/* After the event, at which importers may have begun a new thread. */
	if (same && type == RINGSIDE_REC_TASK_RENAME && task->args)
		tree_write_thread(writer, time + 1, tasks, task);
	else if (!same || (type != RINGSIDE_REC_TASK_EXIT &&
			   type != RINGSIDE_REC_TASK_MOVE))
		tree_write(writer, time + 1, tasks, task);
	return true;
}

struct restating {
	struct tasks *tasks;
	struct smb_writer *writer;
	uint64_t time;
	bool leaders;
};

static void restate_task(struct task *task, void *data)
{
	const struct restating *r = data;

	if (task->gone || r->leaders != (task->tid == task->tgid))
		return;

	/* No record tells of an adoption. */
	if (!has_parent(r->tasks, task))
		task->ppid = 0;
	tree_write(r->writer, r->time, r->tasks, task);
}

void processes_restate(struct tasks *tasks, struct smb_writer *writer,
		       uint64_t time)
{
	tasks_for_each(tasks, restate_task,
		       &(struct restating){ tasks, writer, time, true });
	tasks_for_each(tasks, restate_task,
		       &(struct restating){ tasks, writer, time, false });
}
