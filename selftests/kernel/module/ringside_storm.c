// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fires cpu_idle on one CPU from a task, a softirq, a hardirq and, on x86, an
 * NMI at once. Write "CPU MILLISECONDS [EVENTS]" to the storm parameter, from
 * another CPU, for at least so long and so many; then read fired for the counts.
 * An event's state is its context << 28 | its number in that context, and its
 * cpu_id is the complement of that.
 */

#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/workqueue.h>
#include <trace/events/power.h>

#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>
#endif

enum context { TASK, SOFTIRQ, HARDIRQ, NMI, NR_CONTEXTS };

static unsigned int fired[NR_CONTEXTS];
module_param_array(fired, uint, NULL, 0444);

static int target;
static bool calm;

static void fire(enum context context)
{
	u32 state = (context + 1) << 28 | fired[context]++;

	trace_cpu_idle(state, ~state);
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	fire(hardirq_count() ? HARDIRQ : SOFTIRQ);
	hrtimer_forward_now(timer, 200 * NSEC_PER_USEC);
	return HRTIMER_RESTART;
}

#ifdef CONFIG_X86
static bool nmi_sent;

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	if (smp_processor_id() != target || !READ_ONCE(nmi_sent))
		return NMI_DONE;

	fire(NMI);
	WRITE_ONCE(nmi_sent, false);
	return NMI_HANDLED;
}

static int catch_nmis(void)
{
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
}

static void send_nmi(void)
{
	WRITE_ONCE(nmi_sent, true);
	apic->send_IPI_mask(cpumask_of(target), NMI_VECTOR);
	while (READ_ONCE(nmi_sent))
		cond_resched();
}

static void release_nmis(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}
#else
static int catch_nmis(void) { return 0; }
static void send_nmi(void) {}
static void release_nmis(void) {}
#endif

static void start_timer(struct hrtimer *timer, enum hrtimer_mode mode)
{
#ifdef HAVE_HRTIMER_SETUP
	hrtimer_setup(timer, on_timer, CLOCK_MONOTONIC, mode);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = on_timer;
#endif
	hrtimer_start(timer, 0, mode);
}

static void rage(struct work_struct *work)
{
	static struct hrtimer soft, hard;

	start_timer(&soft, HRTIMER_MODE_REL_PINNED_SOFT);
	start_timer(&hard, HRTIMER_MODE_REL_PINNED_HARD);
	while (!READ_ONCE(calm)) {
		fire(TASK);
		if (fired[TASK] % 64 == 0) {
			usleep_range(500, 600);
			cond_resched();
		}
	}
	hrtimer_cancel(&soft);
	hrtimer_cancel(&hard);
}

static bool has_fired(unsigned int least)
{
	return READ_ONCE(fired[TASK]) + READ_ONCE(fired[HARDIRQ]) >= least;
}

static int storm(const char *text, const struct kernel_param *param)
{
	static DECLARE_WORK(work, rage);
	unsigned int ms, least = 0;
	unsigned long end;
	int err;

	if (sscanf(text, "%d %u %u", &target, &ms, &least) < 2 || target < 0 ||
	    target >= nr_cpu_ids || !cpu_online(target))
		return -EINVAL;

	err = catch_nmis();
	if (err)
		return err;

	memset(fired, 0, sizeof(fired));
	WRITE_ONCE(calm, false);
	schedule_work_on(target, &work);

	end = jiffies + msecs_to_jiffies(ms);
	while (time_before(jiffies, end) || !has_fired(least)) {
		send_nmi();
		usleep_range(100, 200);
	}

	WRITE_ONCE(calm, true);
	flush_work(&work);
	release_nmis();
	return 0;
}
module_param_call(storm, storm, NULL, NULL, 0200);

MODULE_DESCRIPTION("Nested writers for Ringside's tests");
MODULE_LICENSE("GPL");
