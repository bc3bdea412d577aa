/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the object of a call that names a descriptor. @task is pinned. */
#ifndef _RINGSIDE_PROBES_DESCRIPTORS_H
#define _RINGSIDE_PROBES_DESCRIPTORS_H

#include "compat/calls.h"
#include "probes/sleeper.h"

/* Whether @fd still has the file of @view, which was therefore not freed meanwhile. */
bool rs_file_is_unchanged(struct task_struct *task, unsigned int fd, const struct rs_file *view);

void rs_describe_descriptors(struct rs_sleeper *sleeper, struct task_struct *task,
			     const struct rs_call *call);
void rs_describe_file_lock(struct rs_sleeper *sleeper, struct task_struct *task);

#endif
