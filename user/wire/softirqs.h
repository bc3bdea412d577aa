/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of the kernel's soft interrupts, which writers and readers both use. */
#ifndef WIRE_SOFTIRQS_H
#define WIRE_SOFTIRQS_H

#include <glib.h>
#include <stdint.h>

static inline const char *softirq_name(uint64_t vector)
{
	static const char *const names[] = { "HI",	"TIMER", "NET_TX",
					     "NET_RX",	"BLOCK", "IRQ_POLL",
					     "TASKLET", "SCHED", "HRTIMER",
					     "RCU" };

	return vector < G_N_ELEMENTS(names) ? names[vector] : "softirq";
}

#endif
