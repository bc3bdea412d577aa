/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The table of the machine's threads, by tid. Records are decoded some time after
 * they are written, so it keeps old names and ended tasks for a while.
 */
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
	bool dumped; /* it came from a dump, not from an event */
	char text[RINGSIDE_COMM_SIZE];
};

/* The latest task to have a tid, and the names of those that had it before. */
struct task {
	uint32_t tid;
	uint32_t tgid;
	uint32_t ppid;	 /* its first parent, while that lives */
	uint64_t serial; /* from 1; unlike a tid, it is never reused */
	uint64_t start_time;
	uint64_t seen; /* when a record last described it */
	bool gone;
	GBytes *args;  /* of a leader, if known: see cmdline.h */
	GList sibling; /* among the tasks of its tgid */
	struct task_name *name;
	struct ringside_task *record; /* the last, up to its namespace ids */
	uint64_t cgroup;
	uint64_t cpu_cgroup;   /* in a v1 hierarchy, or else 0 */
	bool left_root_cgroup; /* at any time, even if it is back there now */
	struct ringside_memory memory; /* at the last poll */
};

/* What a record changed in the table. */
enum task_news {
	TASK_UNCHANGED,
	TASK_RENAMED, /* the thread's name, and nothing about its process */
	TASK_CHANGED,
	TASK_ONLY_FREED, /* an unknown task was freed */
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
/*
 * Records, dumped ones included, must come in order of time. Returns the record's
 * task, or NULL if the record is out of date and has been ignored.
 */
struct task *tasks_follow(struct tasks *tasks,
			  const struct ringside_task *record, uint64_t time,
			  enum task_news *news);
/* Sets ppid to 0 where the parent has ended: no record tells of an adoption. */
void tasks_forget_lost_parents(struct tasks *tasks);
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
/* Frees the names and tasks that ended before @time. */
void tasks_forget(struct tasks *tasks, uint64_t time);

static inline void copy_comm(char to[RINGSIDE_COMM_SIZE], const char *comm)
{
	size_t length = strnlen(comm, RINGSIDE_COMM_SIZE - 1);

	*(char *)mempcpy(to, comm, length) = '\0';
}

#endif
