/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _RINGSIDE_HOOKS_H
#define _RINGSIDE_HOOKS_H

#include "probe.h"

struct rs_hook_set;

bool rs_hooks_available(const struct rs_hook *hooks);
/* Returns memory that kfree() takes after the detach, or an ERR_PTR(). */
struct rs_hook_set *rs_hooks_attach(struct rs_tracer *tr, const struct rs_hook *hooks);
void rs_hooks_detach(struct rs_hook_set *set);
/* Once, just before the rings close. */
void rs_hooks_count_missed(struct rs_hook_set *set);

#endif
