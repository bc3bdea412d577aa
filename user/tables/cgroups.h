/* SPDX-License-Identifier: GPL-2.0-only */
/* The paths of the machine's cgroups, by id, and which one each task is in. */
#ifndef TABLES_CGROUPS_H
#define TABLES_CGROUPS_H

#include "tables/tasks.h"

struct cgroups;

struct cgroups *cgroups_new(void);
void cgroups_free(struct cgroups *cgroups);

/* An empty @path says that it was removed. */
void cgroups_learn(struct cgroups *cgroups, uint64_t id, const char *path);
/* Valid until the next call. An unknown cgroup gets a name made of its id. */
const char *cgroups_path(struct cgroups *cgroups, uint64_t id);
/* Puts @task in that cgroup. False if it was there already. */
bool cgroups_move(struct cgroups *cgroups, struct task *task, uint64_t id);

#endif
