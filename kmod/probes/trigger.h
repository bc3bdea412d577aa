/* SPDX-License-Identifier: GPL-2.0-only */
/* Fires a trigger: a record that tells a flight recorder's reader to take a snapshot. */
#ifndef _RINGSIDE_PROBES_TRIGGER_H
#define _RINGSIDE_PROBES_TRIGGER_H

#include "probe.h"

/* As in struct ringside_trigger. @text may be NULL. */
struct rs_firing {
	enum ringside_trigger_kind kind;
	enum ringside_wait_kind wait;
	u64 waited;
	u32 status;
	const char *text;
};

#define rs_for_each_rule(rule, tr)			\
	for (rule = (tr)->config.triggers.rules;	\
	     rule < (tr)->config.triggers.rules + (tr)->config.triggers.nr_rules; rule++)

/* @task is the one that it is about. This needs RCU, or preemption off. */
void rs_trigger_fire(struct rs_tracer *tr, struct task_struct *task,
		     const struct rs_firing *firing);
/* Of the rules of @kind whose glob matches @text, the one with the lowest limit; or NULL. */
const struct ringside_rule *rs_trigger_match(struct rs_tracer *tr, enum ringside_trigger_kind kind,
					     const char *text);
/* Fires if @text matches a glob. @text is written to, and then restored. */
void rs_trigger_try_mark(struct rs_tracer *tr, char *text, size_t length);

#endif
