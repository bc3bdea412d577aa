// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows the timekeeper, through the notifier that paravirtual clocks use. It
 * calls that on every update: each tick, and when the rate or the clocksource
 * changes.
 */

#include <linux/mutex.h>
#include <linux/pvclock_gtod.h>
#include <linux/suspend.h>
#include <linux/timekeeper_internal.h>

#include "clock.h"
#include "probes/clock.h"

static DEFINE_MUTEX(users_lock);
static unsigned int users;
static bool asleep;
static bool following;

static void set_line(struct rs_clock new)
{
	raw_write_seqcount_begin(&rs_clock_seq);
	rs_clock_line = new;
	raw_write_seqcount_end(&rs_clock_seq);
}

static int on_update(struct notifier_block *block, unsigned long was_set, void *data)
{
	const struct timekeeper *tk = data;
	const struct tk_read_base *mono = &tk->tkr_mono;
	bool is_own = rs_cycles_drive(mono->clock);
	u64 span;

	if (mono->shift > 32) {
		if (rs_clock_line.slope)
			set_line((struct rs_clock){});
		return NOTIFY_OK;
	}

	/* Over half of the longest, without a division. A narrow counter wraps sooner. */
	span = min(RS_CLOCK_SPAN_NS << mono->shift >> fls(mono->mult), mono->mask / 2);
	set_line((struct rs_clock){
		.start = mono->cycle_last,
		.span = is_own ? span : 0,
		.source = is_own ? NULL : mono->clock,
		.mask = mono->mask,
		.source_span = span,
		.slope = (u64)mono->mult << (32 - mono->shift),
		.offset = ((u64)ktime_add(mono->base, tk->offs_boot) << 32) +
			  (mono->xtime_nsec << (32 - mono->shift)),
		.whole = ktime_add(mono->base, tk->offs_boot) + (mono->xtime_nsec >> mono->shift),
		.fraction = (u32)(mono->xtime_nsec << (32 - mono->shift)),
	});
	return NOTIFY_OK;
}

static struct notifier_block follower = { .notifier_call = on_update };

static void follow_if_needed(void)
{
	bool needed = users && !asleep;

	lockdep_assert_held(&users_lock);
	if (needed && !following) {
		pvclock_gtod_register_notifier(&follower);
	} else if (!needed && following) {
		pvclock_gtod_unregister_notifier(&follower);
		set_line((struct rs_clock){});
	}
	following = needed;
}

void rs_clock_get(void)
{
	mutex_lock(&users_lock);
	users++;
	follow_if_needed();
	mutex_unlock(&users_lock);
}

void rs_clock_put(void)
{
	mutex_lock(&users_lock);
	users--;
	follow_if_needed();
	mutex_unlock(&users_lock);
}

/* A counter may restart in a sleep, and events come before the timekeeper knows. */
static int on_sleep(struct notifier_block *block, unsigned long stage, void *data)
{
	mutex_lock(&users_lock);
	asleep = stage != PM_POST_SUSPEND && stage != PM_POST_HIBERNATION &&
		 stage != PM_POST_RESTORE;
	follow_if_needed();
	mutex_unlock(&users_lock);
	return NOTIFY_OK;
}

static struct notifier_block sleeper = { .notifier_call = on_sleep };

void __init rs_clock_init(void)
{
	register_pm_notifier(&sleeper);
}

void rs_clock_uninit(void)
{
	unregister_pm_notifier(&sleeper);
}
