// SPDX-License-Identifier: GPL-2.0-only

#include <linux/kprobes.h>

#include "canary.h"
#include "probe.h"

static bool is_attached __ro_after_init;

noinline void rs_canary(bool *heard)
{
	barrier_data(heard);
}

static int on_call(struct kprobe *kprobe, struct pt_regs *regs)
{
	*(bool *)rs_hook_argument(regs, 0) = true;
	return 0;
}

static struct kprobe kprobe = {
	.symbol_name = "rs_canary",
	.pre_handler = on_call,
};

bool rs_kprobes_are_disarmed(void)
{
	bool heard = false;

	rs_canary(&heard);
	return is_attached && !heard;
}

void __init rs_canary_init(void)
{
	is_attached = !register_kprobe(&kprobe);
}

void rs_canary_uninit(void)
{
	if (is_attached)
		unregister_kprobe(&kprobe);
}
