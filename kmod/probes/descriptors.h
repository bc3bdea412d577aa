/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the object of a call that names a descriptor. @task is pinned. */
#ifndef _RINGSIDE_PROBES_DESCRIPTORS_H
#define _RINGSIDE_PROBES_DESCRIPTORS_H

#include "compat/calls.h"
#include "probes/sleeper.h"

void rs_describe_descriptors(struct rs_sleeper *sleeper, struct task_struct *task,
			     const struct rs_call *call);
void rs_describe_file_lock(struct rs_sleeper *sleeper, struct task_struct *task);

#endif
