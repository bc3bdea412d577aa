/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the probes' clock, in probes/clock.h, in step with the kernel's timekeeper. */
#ifndef _RINGSIDE_CLOCK_H
#define _RINGSIDE_CLOCK_H

void rs_clock_init(void);
void rs_clock_uninit(void);

/* Probes can read the cycle counter directly only between these two. */
void rs_clock_get(void);
void rs_clock_put(void);

#endif
