/* SPDX-License-Identifier: GPL-2.0-only */
/* Records of address spaces and their code. All need RCU, or preemption off. */
#ifndef _RINGSIDE_PROBES_CODE_H
#define _RINGSIDE_PROBES_CODE_H

#include <linux/mm_types.h>

#include "uapi/profile.h"

/* Fills in all but the struct ringside_sized. */
void rs_space_describe(struct ringside_space *record, struct task_struct *task);

/* Measure a record to reserve it, then describe it. Both also need the mmap lock. */
/* @file is the mapping's own, or that which its contents were copied from. */
size_t rs_mapping_measure(struct vm_area_struct *vma, struct file *file);
void rs_mapping_describe(struct ringside_mapping *record, struct vm_area_struct *vma,
			 struct file *file, struct task_struct *task);

#endif
