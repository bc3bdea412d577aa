/* SPDX-License-Identifier: GPL-2.0-only */
/* Attaches hooks: kprobes on kernel functions that have no tracepoint. */
#ifndef _RINGSIDE_HOOKS_H
#define _RINGSIDE_HOOKS_H

#include "probe.h"

struct rs_hook_set;

bool rs_hooks_available(const struct rs_hook *hooks);
/* Returns a set for the caller to kfree() after detaching it, or an ERR_PTR(). */
struct rs_hook_set *rs_hooks_attach(struct rs_tracer *tr, const struct rs_hook *hooks);
void rs_hooks_detach(struct rs_hook_set *set);
/* Counts the calls that kprobes have missed since the last time as lost. */
void rs_hooks_count_missed(struct rs_hook_set *set);

#endif
