/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An administrator can switch all kprobes off, or the ftrace that most of them rest on.
 * Hooks then stay attached and are never called, and no interface tells a module so.
 * So it keeps one kprobe on a function of its own, and calls that to find out.
 */
#ifndef _RINGSIDE_CANARY_H
#define _RINGSIDE_CANARY_H

#include <linux/types.h>

/* Not static, so that the compiler leaves its name and its argument as they are. */
void rs_canary(bool *heard);

/* False too if the kernel has no kprobes, as then no hook was offered. */
bool rs_kprobes_are_disarmed(void);

void rs_canary_init(void);
void rs_canary_uninit(void);

#endif
