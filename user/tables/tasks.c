// SPDX-License-Identifier: GPL-2.0-only

#include "tables/tasks.h"

/* A task that was renamed or ended at @time, and so has something to free later. */
struct change {
	uint32_t tid;
	uint64_t time;
};

#define NEWEST_SIZE 4096

struct tasks {
	GHashTable *by_tid;
	GHashTable *by_tgid; /* a GQueue of each process's tasks */
	/* A cache of by_tid. Lookups never write it, since threads run them at once. */
	struct task *newest[NEWEST_SIZE];
	GArray *changes; /* oldest first */
	uint64_t last_serial;
};

static void free_names(struct task_name *name)
{
	while (name) {
		struct task_name *older = name->older;

		g_free(name);
		name = older;
	}
}

static void free_task(void *data)
{
	struct task *task = data;

	free_names(task->name);
	g_bytes_unref(task->args);
	g_free(task->record);
	g_free(task);
}

struct tasks *tasks_new(void)
{
	struct tasks *tasks = g_new0(struct tasks, 1);

	tasks->by_tid = g_hash_table_new_full(NULL, NULL, NULL, free_task);
	tasks->by_tgid = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	tasks->changes = g_array_new(FALSE, FALSE, sizeof(struct change));
	return tasks;
}

void tasks_free(struct tasks *tasks)
{
	g_hash_table_unref(tasks->by_tid);
	g_hash_table_unref(tasks->by_tgid);
	g_array_unref(tasks->changes);
	g_free(tasks);
}

struct task *tasks_find(struct tasks *tasks, uint32_t tid)
{
	struct task *task = tasks->newest[tid % NEWEST_SIZE];

	if (task && task->tid == tid)
		return task;
	return g_hash_table_lookup(tasks->by_tid, GUINT_TO_POINTER(tid));
}

void tasks_for_each(struct tasks *tasks,
		    void (*visit)(struct task *task, void *data), void *data)
{
	GHashTableIter iter;
	void *task;

	g_hash_table_iter_init(&iter, tasks->by_tid);
	while (g_hash_table_iter_next(&iter, NULL, &task))
		visit(task, data);
}

static GQueue *threads_of(struct tasks *tasks, uint32_t tgid)
{
	return g_hash_table_lookup(tasks->by_tgid, GUINT_TO_POINTER(tgid));
}

void tasks_for_each_thread(struct tasks *tasks, uint32_t tgid,
			   void (*visit)(struct task *task, void *data),
			   void *data)
{
	GQueue *threads = threads_of(tasks, tgid);

	for (GList *link = threads ? threads->head : NULL; link;
	     link = link->next)
		visit(link->data, data);
}

static void join_process(struct tasks *tasks, struct task *task)
{
	GQueue *threads = threads_of(tasks, task->tgid);

	if (!threads) {
		threads = g_new0(GQueue, 1);
		g_hash_table_insert(tasks->by_tgid,
				    GUINT_TO_POINTER(task->tgid), threads);
	}
	task->sibling.data = task;
	g_queue_push_tail_link(threads, &task->sibling);
}

static void leave_process(struct tasks *tasks, struct task *task)
{
	GQueue *threads = threads_of(tasks, task->tgid);

	g_queue_unlink(threads, &task->sibling);
	if (!threads->length)
		g_hash_table_remove(tasks->by_tgid,
				    GUINT_TO_POINTER(task->tgid));
}

static void note_change(struct tasks *tasks, uint32_t tid, uint64_t time)
{
	struct change change = { tid, time };

	g_array_append_val(tasks->changes, change);
}

void tasks_rename(struct tasks *tasks, struct task *task, const char *comm,
		  uint64_t since)
{
	struct task_name *name = g_new0(struct task_name, 1);

	copy_comm(name->text, comm);
	name->since = since;
	name->older = task->name;
	task->name = name;
	if (name->older)
		note_change(tasks, task->tid, since);
}

struct task *tasks_add(struct tasks *tasks, const struct ringside_task *record,
		       uint64_t since)
{
	struct task *task = tasks_find(tasks, record->tid);

	if (task) {
		leave_process(tasks, task);
	} else {
		task = g_new0(struct task, 1);
		g_hash_table_insert(tasks->by_tid,
				    GUINT_TO_POINTER(record->tid), task);
		tasks->newest[record->tid % NEWEST_SIZE] = task;
	}

	g_bytes_unref(task->args);
	g_free(task->record);
	*task = (struct task){
		.tid = record->tid,
		.tgid = record->tgid,
		.ppid = record->ppid,
		.serial = ++tasks->last_serial,
		.start_time = record->start_time,
		.name = task->name,
	};
	join_process(tasks, task);
	tasks_rename(tasks, task, record->comm, since);
	return task;
}

void tasks_remove(struct tasks *tasks, struct task *task, uint64_t time)
{
	task->gone = true;
	task->seen = time;
	g_clear_pointer(&task->args, g_bytes_unref);
	note_change(tasks, task->tid, time);
}

void tasks_remove_unseen(struct tasks *tasks, uint64_t time)
{
	GHashTableIter iter;
	void *value;

	g_hash_table_iter_init(&iter, tasks->by_tid);
	while (g_hash_table_iter_next(&iter, NULL, &value)) {
		struct task *task = value;

		if (!task->gone && task->seen < time)
			tasks_remove(tasks, task, time);
	}
}

static struct task_name *name_at(const struct task *task, uint64_t time,
				 uint64_t *until)
{
	struct task_name *name = task->name;

	for (; name->older && name->since > time; name = name->older)
		*until = name->since;
	return name;
}

const char *tasks_name_at(struct tasks *tasks, uint32_t tid, uint64_t time,
			  uint64_t *until)
{
	static const char unnamed[RINGSIDE_COMM_SIZE] = TASK_UNNAMED;
	const struct task *task = tasks_find(tasks, tid);

	*until = UINT64_MAX;
	return task ? name_at(task, time, until)->text : unnamed;
}

static void forget_task(struct tasks *tasks, struct task *task)
{
	leave_process(tasks, task);
	if (tasks->newest[task->tid % NEWEST_SIZE] == task)
		tasks->newest[task->tid % NEWEST_SIZE] = NULL;
	g_hash_table_remove(tasks->by_tid, GUINT_TO_POINTER(task->tid));
}

void tasks_forget(struct tasks *tasks, uint64_t time)
{
	g_autoptr(GHashTable) trimmed = g_hash_table_new(NULL, NULL);
	unsigned int done;

	for (done = 0; done < tasks->changes->len; done++) {
		const struct change *change =
			&g_array_index(tasks->changes, struct change, done);
		void *key = GUINT_TO_POINTER(change->tid);
		struct task *task = tasks_find(tasks, change->tid);
		uint64_t until;

		if (change->time >= time)
			break;
		if (!task || !g_hash_table_add(trimmed, key))
			continue;

		if (task->gone && task->seen < time)
			forget_task(tasks, task);
		else
			free_names(g_steal_pointer(
				&name_at(task, time, &until)->older));
	}
	g_array_remove_range(tasks->changes, 0, done);
}
