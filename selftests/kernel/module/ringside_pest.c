// SPDX-License-Identifier: GPL-2.0-only
/* What the torture cannot do from user space. ringside_pest.h lists it. */

#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <trace/events/power.h>

#include "ringside_pest.h"

#define CREATE_TRACE_POINTS
#include "ringside_pest_events.h"

static struct kprobe kprobe;
static struct task_struct *victim;
static unsigned int nr_outer, nr_inner, flood;

static void fire(unsigned int writer, unsigned int *number)
{
	u32 state = writer << 28 | ((*number)++ & GENMASK(27, 0));

	trace_cpu_idle(state, ~state);
}

/* Once for each outer event, or a writer that retries would never finish. */
static int on_instruction(struct kprobe *probe, struct pt_regs *regs)
{
	unsigned int i;

	if (cmpxchg(&victim, current, NULL) != current)
		return 0;

	/* Unevenly, so that each of the two meets the end of a block. */
	for (i = 0; i <= flood || nr_inner % 7 == 0; i++)
		fire(PEST_INNER, &nr_inner);
	return 0;
}

/* With this, the kprobe is never optimised into a jump over its neighbours. */
static void after_instruction(struct kprobe *probe, struct pt_regs *regs,
			      unsigned long flags)
{
}

static void uproot(void)
{
	if (kprobe.addr)
		unregister_kprobe(&kprobe);
	kprobe.addr = NULL;
}

static int plant(unsigned long address)
{
	int err;

	uproot();
	kprobe = (struct kprobe){
		.addr = (void *)address,
		.pre_handler = on_instruction,
		.post_handler = after_instruction,
	};
	err = register_kprobe(&kprobe);
	if (err)
		kprobe.addr = NULL;
	return err;
}

static long fire_many(unsigned long count)
{
	unsigned int before = nr_outer + nr_inner;

	while (count--) {
		preempt_disable();
		WRITE_ONCE(victim, current);
		fire(PEST_OUTER, &nr_outer);
		WRITE_ONCE(victim, NULL);
		preempt_enable();
	}
	return nr_outer + nr_inner - before;
}

static int dangle(void)
{
	void *page = vmalloc(PAGE_SIZE);

	if (!page)
		return -ENOMEM;
	/* Its guard page. */
	trace_pest_text(page + PAGE_SIZE);
	vfree(page);
	return 0;
}

static void hold_memory(void)
{
	mmap_write_lock(current->mm);
	while (!signal_pending(current))
		schedule_timeout_interruptible(MAX_SCHEDULE_TIMEOUT);
	mmap_write_unlock(current->mm);
}

static void spare_virtio(bool spare)
{
	struct pci_dev *pci = NULL;

	while ((pci = pci_get_device(PCI_VENDOR_ID_REDHAT_QUMRANET, PCI_ANY_ID, pci)))
		dev_pm_syscore_device(&pci->dev, spare);
}

/* Until preemption is back, every rcu_read_unlock() here takes RCU's slow path. */
static int hurry_rcu(unsigned long milliseconds)
{
#ifdef CONFIG_PREEMPT_RCU
	preempt_disable();
	WRITE_ONCE(current->rcu_read_unlock_special.b.exp_hint, true);
	mdelay(milliseconds);
	preempt_enable();
	return 0;
#else
	return -EOPNOTSUPP;
#endif
}

static int stall_rcu(int __user *begun)
{
	int err, yes = 1;

	rcu_read_lock();
	err = copy_to_user_nofault(begun, &yes, sizeof(yes));
	while (!err && !signal_pending(current))
		cpu_relax();
	rcu_read_unlock();
	return err;
}

static long pest_ioctl(struct file *file, unsigned int call, unsigned long argument)
{
	switch (call) {
	case PEST_PLANT:
		return plant(argument);
	case PEST_FIRE:
		return fire_many(argument);
	case PEST_FLOOD:
		flood = argument;
		return 0;
	case PEST_DANGLE:
		return dangle();
	case PEST_HOLD_MEMORY:
		hold_memory();
		return 0;
	case PEST_SPARE_VIRTIO:
		spare_virtio(argument);
		return 0;
	case PEST_HURRY_RCU:
		return hurry_rcu(argument);
	case PEST_STALL_RCU:
		return stall_rcu((int __user *)argument);
	case PEST_LEAK:
		return kzalloc(argument, GFP_KERNEL) ? 0 : -ENOMEM;
	}
	return -ENOTTY;
}

static const struct file_operations pest_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = pest_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &pest_fops,
};

static int __init pest_init(void)
{
	return misc_register(&device);
}

static void __exit pest_exit(void)
{
	misc_deregister(&device);
	uproot();
}

module_init(pest_init);
module_exit(pest_exit);

MODULE_DESCRIPTION("Mischief for Ringside's torture");
MODULE_LICENSE("GPL");
