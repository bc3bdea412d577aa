/* SPDX-License-Identifier: GPL-2.0-only */
/* mmput_async(), where the kernel does not export it. This one may sleep. */
#ifndef _RINGSIDE_COMPAT_MMPUT_H
#define _RINGSIDE_COMPAT_MMPUT_H

#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/sched/mm.h>

#include "compat/compat.h"

#ifndef HAVE_MMPUT_ASYNC

/* A thread, since a work item cannot drop the reference to its own code. */
static inline int rs_mmput_thread(void *mm)
{
	mmput(mm);
	module_put_and_kthread_exit(0);
	return 0;
}

static inline void rs_mmput_async(struct mm_struct *mm)
{
	might_sleep();

	/* Only the last reference has anything to tear down. */
	if (atomic_add_unless(&mm->mm_users, -1, 1))
		return;

	__module_get(THIS_MODULE);
	if (IS_ERR(kthread_run(rs_mmput_thread, mm, "ringside_mmput"))) {
		mmput(mm);
		module_put(THIS_MODULE);
	}
}

#define mmput_async	rs_mmput_async

#endif

#endif
