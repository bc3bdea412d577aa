// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes up for a fault of QEMU's parallel x86 CPUs; docs/testing.md describes it.
 * A CPU can go on running its translation of an int3 that has left the memory.
 * This takes that trap alone, has QEMU translate the code again, and retries it.
 */

#include <linux/kdebug.h>
#include <linux/module.h>
#include <asm/text-patching.h>

static unsigned int mended;
module_param(mended, uint, 0444);

/* Any write drops the translation. This one changes nothing, even in a race. */
static void touch_code(u8 *code)
{
	unsigned long cr0 = read_cr0();

	/* write_cr0() would refuse to clear that bit. */
	asm volatile("mov %1, %%cr0; lock orb $0, %0; mov %2, %%cr0"
		     : "+m"(*code) : "r"(cr0 & ~X86_CR0_WP), "r"(cr0) : "memory");
}

static int on_trap(struct notifier_block *block, unsigned long kind, void *data)
{
	struct pt_regs *regs = ((struct die_args *)data)->regs;
	u8 *code;

	if (kind != DIE_INT3 || user_mode(regs))
		return NOTIFY_DONE;

	code = (u8 *)regs->ip - INT3_INSN_SIZE;
	if (READ_ONCE(*code) == INT3_INSN_OPCODE)
		return NOTIFY_DONE;

	touch_code(code);
	regs->ip -= INT3_INSN_SIZE;
	mended++;
	return NOTIFY_STOP;
}

static struct notifier_block trap = { .notifier_call = on_trap };

static int __init stale_init(void)
{
	return register_die_notifier(&trap);
}

module_init(stale_init);

MODULE_DESCRIPTION("Retries the int3 that an emulated CPU runs after it has gone");
MODULE_LICENSE("GPL");
