/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _RINGSIDE_CALLER_H
#define _RINGSIDE_CALLER_H

/*
 * What /proc/PID/wchan will say of the running task: its first return address
 * past those in the scheduler's text, from @start to @end. Or 0.
 */
unsigned long rs_blocking_caller(unsigned long start, unsigned long end);

#endif
