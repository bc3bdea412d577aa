// SPDX-License-Identifier: GPL-2.0-only
/* Applies the module's records of tasks to the table of tasks. */

#include "base/files.h"
#include "capture/merge.h"
#include "tables/cmdline.h"
#include "tables/tasks.h"
#include "wire/vocabulary.h"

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

static void set_cut_args(struct task *task, const char *words, size_t size)
{
	g_autoptr(GString) all = g_string_new_len(words, (gssize)size);

	g_string_append(g_string_append_c(all, '\0'), CMDLINE_CUT);
	set_args(task, all->str, all->len);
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
	if (record->flags & RINGSIDE_TASK_ARGS_CUT)
		set_cut_args(task, args, size);
	else if (size)
		set_args(task, args, size);
	return size;
}

/* /proc has all of a kernel thread's name. A worker's changes with its work. */
static void take_long_name(struct task *task)
{
	const char *comm = task->name->text;
	g_autofree char *folder = NULL;
	g_autofree char *name = NULL;

	g_clear_pointer(&task->args, g_bytes_unref);
	if (strlen(comm) < RINGSIDE_COMM_SIZE - 1 ||
	    (g_str_has_prefix(comm, "kworker/") &&
	     !g_str_has_prefix(comm, "kworker/R-")))
		return;

	folder = g_strdup_printf("/proc/%u", task->tid);
	name = read_text(folder, "comm");
	if (name && g_str_has_prefix(name, comm) && name[strlen(comm)])
		set_args(task, name, strlen(name));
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

struct task *tasks_follow(struct tasks *tasks,
			  const struct ringside_task *record, uint64_t time,
			  enum task_news *news)
{
	struct task *task = tasks_find(tasks, record->tid);
	enum ringside_type type = record->header.type;
	bool known = task && type != RINGSIDE_REC_TASK_NEW &&
		     is_same_task(tasks, task, record);
	/* The table already had this task alive, under the same user. */
	bool same = known && !task->gone &&
		    task->start_time == record->start_time &&
		    task->record->uid == record->uid;

	/* A task is freed after a grace period, by when its tid may be reused. */
	if (!known && task && task->start_time > record->start_time &&
	    type == RINGSIDE_REC_TASK_FREE)
		return NULL;
	/* The dump held on to a task while it was being freed. */
	if (known && task->gone && type == RINGSIDE_REC_TASK_DUMP &&
	    record->flags & RINGSIDE_TASK_EXITING)
		return NULL;

	if (!known)
		task = tasks_add(tasks, record, record->start_time);
	task->seen = time;
	task->gone = false;
	if (!has_parent(tasks, task))
		task->ppid = record->ppid;
	keep_record(task, record);

	*news = TASK_CHANGED;
	switch (type) {
	case RINGSIDE_REC_TASK_NEW:
		inherit_args(tasks, task, record->running);
		break;
	case RINGSIDE_REC_TASK_EXEC:
		follow_exec(task, record);
		break;
	case RINGSIDE_REC_TASK_RENAME:
		follow_rename(tasks, task, record, time);
		if (same && task->args)
			*news = TASK_RENAMED;
		break;
	case RINGSIDE_REC_TASK_DUMP:
		take_args(task, record);
		if (!is_named(task, record->comm) &&
		    task->name->since + RENAME_SLACK_NS < time)
			tasks_rename(tasks, task, record->comm, time);
		task->name->dumped = !known;
		break;
	case RINGSIDE_REC_TASK_FREE:
		tasks_remove(tasks, task, time);
		*news = known ? TASK_UNCHANGED : TASK_ONLY_FREED;
		break;
	case RINGSIDE_REC_TASK_EXIT:
	case RINGSIDE_REC_TASK_MOVE:
		if (same)
			*news = TASK_UNCHANGED;
		break;
	default:
		break;
	}
	if (record->flags & RINGSIDE_TASK_KTHREAD &&
	    (type == RINGSIDE_REC_TASK_NEW ||
	     type == RINGSIDE_REC_TASK_RENAME ||
	     type == RINGSIDE_REC_TASK_DUMP)) {
		take_long_name(task);
		*news = TASK_CHANGED;
	}
	return task;
}

static void forget_lost_parent(struct task *task, void *tasks)
{
	if (!task->gone && !has_parent(tasks, task))
		task->ppid = 0;
}

void tasks_forget_lost_parents(struct tasks *tasks)
{
	tasks_for_each(tasks, forget_lost_parent, tasks);
}
