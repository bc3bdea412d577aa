/* SPDX-License-Identifier: GPL-2.0-only */
/* Two modules of one size, so that each takes the address that the other has left. */

#include <linux/kthread.h>
#include <linux/module.h>

static unsigned int init_ms;
module_param(init_ms, uint, 0);

static struct task_struct *thread;

static noinline int TWIN_WAIT(void *unused)
{
	while (!kthread_should_stop())
		schedule_timeout_uninterruptible(HZ / 20);
	return 0;
}

static int __init TWIN_INIT(void)
{
	schedule_timeout_uninterruptible(msecs_to_jiffies(init_ms));
	thread = kthread_run(TWIN_WAIT, NULL, "twin_with_a_very_long_name");
	return PTR_ERR_OR_ZERO(thread);
}

static void __exit twin_exit(void)
{
	kthread_stop(thread);
}

module_exit(twin_exit);
MODULE_DESCRIPTION("A thread that waits in a module, for Ringside's tests");
MODULE_LICENSE("GPL");
