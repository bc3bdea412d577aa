// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "sources/events/bundle.h"
#include "sources/processes/cgroups.h"
#include "wire/vocabulary.h"

struct cgroups {
	struct tasks *tasks;
	struct tracks *tracks;
	GHashTable *paths; /* by id */
};

struct move {
	struct cgroups *cgroups;
	struct smb_writer *writer;
	const struct ringside_task *record;
	uint64_t time;
};

struct cgroups *cgroups_new(struct tasks *tasks, struct tracks *tracks)
{
	struct cgroups *cgroups = g_new(struct cgroups, 1);

	*cgroups = (struct cgroups){
		tasks, tracks, g_hash_table_new_full(NULL, NULL, NULL, g_free)
	};
	return cgroups;
}

void cgroups_free(struct cgroups *cgroups)
{
	g_hash_table_unref(cgroups->paths);
	g_free(cgroups);
}

void cgroups_learn(struct cgroups *cgroups, uint64_t id, const char *path)
{
	if (*path)
		g_hash_table_insert(cgroups->paths, GSIZE_TO_POINTER(id),
				    g_strdup(path));
	else
		g_hash_table_remove(cgroups->paths, GSIZE_TO_POINTER(id));
}

char *cgroups_path(struct cgroups *cgroups, uint64_t id)
{
	const char *path =
		g_hash_table_lookup(cgroups->paths, GSIZE_TO_POINTER(id));

	return path ? g_strdup(path) :
		      g_strdup_printf("(cgroup %" PRIu64 ")", id);
}

static void write_task(struct task *task, void *data)
{
	const struct move *move = data;
	g_autofree char *path = NULL;

	if (task->gone)
		return;

	path = cgroups_path(move->cgroups, task->cgroup);
	generic_open(move->writer, move->time, task->tid, GENERIC_TASK_CGROUP);
	generic_number(move->writer, "pid", task->tid);
	generic_text(move->writer, ARG_PATH, path);
	event_close(move->writer);

	/* After the process tree's packet, which is just after the event. */
	if (task->tid == task->tgid &&
	    (task->tracks.process || strcmp(path, "/") != 0))
		tracks_label(move->cgroups->tracks, move->time + 2, task, path);
}

static void move_task(struct task *task, void *data)
{
	const struct move *move = data;

	if (task->tgid == move->record->tgid &&
	    task->cgroup != move->record->cgroup) {
		task->cgroup = move->record->cgroup;
		write_task(task, data);
	}
}

void cgroups_restate(struct cgroups *cgroups, struct smb_writer *writer,
		     uint64_t time)
{
	tasks_for_each(cgroups->tasks, write_task,
		       &(struct move){ cgroups, writer, NULL, time });
}

void cgroups_follow(struct cgroups *cgroups, struct smb_writer *writer,
		    const struct ringside_task *record, uint64_t time)
{
	struct move move = { cgroups, writer, record, time };
	struct task *task = tasks_find(cgroups->tasks, record->tid);

	if (record->flags & RINGSIDE_TASK_THREADS)
		tasks_for_each_thread(cgroups->tasks, record->tgid, move_task,
				      &move);
	else if (task)
		move_task(task, &move);
}
