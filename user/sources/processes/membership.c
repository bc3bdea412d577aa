// SPDX-License-Identifier: GPL-2.0-only

#include "sources/events/bundle.h"
#include "sources/processes/membership.h"

struct move {
	const struct membership *membership;
	const struct ringside_task *record;
	uint64_t time;
};

static void write_task(struct task *task, void *data)
{
	const struct move *move = data;
	const struct membership *m = move->membership;
	const char *path;

	if (task->gone)
		return;

	path = cgroups_path(m->cgroups, task->cgroup);
	generic_open(m->writer, move->time, task->tid, "task_cgroup");
	generic_number(m->writer, "pid", task->tid);
	generic_text(m->writer, "path", path);
	event_close(m->writer);

	/* After the process tree's packet, which is just after the event. */
	if (task->tid == task->tgid && task->left_root_cgroup)
		tracks_label(m->tracks, move->time + 2, task, path);
}

static void move_task(struct task *task, void *data)
{
	const struct move *move = data;

	if (task->tgid == move->record->tgid &&
	    cgroups_move(move->membership->cgroups, task, move->record->cgroup))
		write_task(task, data);
}

void membership_restate(const struct membership *m, uint64_t time)
{
	tasks_for_each(m->tasks, write_task, &(struct move){ m, NULL, time });
}

void membership_follow(const struct membership *m,
		       const struct ringside_task *record, uint64_t time)
{
	struct move move = { m, record, time };
	struct task *task = tasks_find(m->tasks, record->tid);

	if (record->flags & RINGSIDE_TASK_THREADS)
		tasks_for_each_thread(m->tasks, record->tgid, move_task, &move);
	else if (task)
		move_task(task, &move);
}
