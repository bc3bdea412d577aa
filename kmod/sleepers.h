/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes what a task is waiting for just now, for the dump of sleepers. */
#ifndef _RINGSIDE_SLEEPERS_H
#define _RINGSIDE_SLEEPERS_H

#include <linux/sched.h>
#include <linux/skbuff.h>

/* Returns -ESRCH if the task is not asleep. It never waits for the task or its memory. */
int rs_sleepers_put(struct sk_buff *skb, struct task_struct *task);

#endif
