/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the trace which cgroup each task is in, as events of the open bundle. */
#ifndef SOURCES_PROCESSES_MEMBERSHIP_H
#define SOURCES_PROCESSES_MEMBERSHIP_H

#include "sources/slices/tracks.h"
#include "tables/cgroups.h"

struct membership {
	struct tasks *tasks;
	struct cgroups *cgroups;
	struct tracks *tracks;
	struct smb_writer *writer;
};

/* Call it after tasks_follow(). It writes the tasks that @record moved. */
void membership_follow(const struct membership *membership,
		       const struct ringside_task *record, uint64_t time);
/* Writes every task. */
void membership_restate(const struct membership *membership, uint64_t time);

#endif
