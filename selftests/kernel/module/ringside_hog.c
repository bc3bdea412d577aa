// SPDX-License-Identifier: GPL-2.0-only
/*
 * While it is loaded, takes about a third of the loading CPU's time in a timer's hard
 * interrupt, or with soft=1 in a tasklet. Read spent for how much that has been, in ns.
 */

#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/module.h>

/* It shares no large factor with a tick, so that ticks fall evenly over it. */
#define PERIOD_NS	(737 * NSEC_PER_USEC)

static bool soft;
module_param(soft, bool, 0444);

static unsigned long spent;
module_param(spent, ulong, 0444);

static struct hrtimer timer;

static void spin(struct tasklet_struct *tasklet)
{
	u64 start = ktime_get_ns(), now;
	int i;

	do {
		/* An emulator is slow to read the clock. */
		for (i = 0; i < 1000; i++)
			barrier();
		now = ktime_get_ns();
	} while (now - start < PERIOD_NS / 3);
	spent += now - start;
}

static DECLARE_TASKLET(tasklet, spin);

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	if (soft)
		tasklet_schedule(&tasklet);
	else
		spin(NULL);
	hrtimer_forward_now(timer, PERIOD_NS);
	return HRTIMER_RESTART;
}

static int __init hog_init(void)
{
#ifdef HAVE_HRTIMER_SETUP
	hrtimer_setup(&timer, on_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
#else
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	timer.function = on_timer;
#endif
	hrtimer_start(&timer, 0, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}
module_init(hog_init);

static void __exit hog_exit(void)
{
	hrtimer_cancel(&timer);
	tasklet_kill(&tasklet);
}
module_exit(hog_exit);

MODULE_DESCRIPTION("Interrupts of a known length for Ringside's tests");
MODULE_LICENSE("GPL");
