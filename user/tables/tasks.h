/* SPDX-License-Identifier: GPL-2.0-only */
/* Who each tid is, and who it was for as long as unread records may ask. */
#ifndef TABLES_TASKS_H
#define TABLES_TASKS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "uapi/records.h"

#define TASK_UNNAMED "<unknown>"

struct task_name {
	struct task_name *older;
	uint64_t since;
	bool dumped; /* no event gave it */
	char text[RINGSIDE_COMM_SIZE];
};

/* The latest holder of a tid, and the names of those before it. */
struct task {
	uint32_t tid;
	uint32_t tgid;
	uint32_t ppid; /* its first parent, while that lives */
	uint64_t start_time;
	uint64_t seen; /* when a record last described it */
	bool gone;
	GBytes *args;  /* of a leader, if known: see cmdline.h */
	GList sibling; /* among the tasks of its tgid */
	struct task_name *name;
	struct ringside_task *record; /* the last, up to its namespace ids */

	/* What the trace has been told of this holder; zeroes at first. */
	uint64_t cgroup;
	struct ringside_memory memory;
	struct task_tracks {
		uint64_t process;
		uint64_t thread;
		uint64_t fsync;
		uint64_t waits;
	} tracks;
};

struct tasks;

struct tasks *tasks_new(void);
void tasks_free(struct tasks *tasks);

struct task *tasks_find(struct tasks *tasks, uint32_t tid);
void tasks_for_each(struct tasks *tasks,
		    void (*visit)(struct task *task, void *data), void *data);
void tasks_for_each_thread(struct tasks *tasks, uint32_t tgid,
			   void (*visit)(struct task *task, void *data),
			   void *data);
/* The record's task takes its tid over at @since. */
struct task *tasks_add(struct tasks *tasks, const struct ringside_task *record,
		       uint64_t since);
/* @comm need not end in a NUL. */
void tasks_rename(struct tasks *tasks, struct task *task, const char *comm,
		  uint64_t since);
void tasks_remove(struct tasks *tasks, struct task *task, uint64_t time);
/* Removes those that no record has described since @time. */
void tasks_remove_unseen(struct tasks *tasks, uint64_t time);

/*
 * RINGSIDE_COMM_SIZE bytes, valid until @tasks changes. Sets @until to when the
 * name stops applying.
 */
const char *tasks_name_at(struct tasks *tasks, uint32_t tid, uint64_t time,
			  uint64_t *until);
/* Nobody will ask about anything before @time. */
void tasks_forget(struct tasks *tasks, uint64_t time);

static inline void copy_comm(char to[RINGSIDE_COMM_SIZE], const char *comm)
{
	size_t length = strnlen(comm, RINGSIDE_COMM_SIZE - 1);

	*(char *)mempcpy(to, comm, length) = '\0';
}

#endif
