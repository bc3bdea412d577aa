// SPDX-License-Identifier: GPL-2.0-only
/* A trigger is a record that the reader is woken for. */

#include <linux/glob.h>

#include "probes/trigger.h"

#define RS_TRIGGER_TEXT_MAX	128
#define RS_GENERATIONS_MAX	16
/* How long triggers stay quiet after one was lost. */
#define RS_RETRY_NS		(10 * NSEC_PER_MSEC)

/* A helper runs the user's hook after each snapshot, and so must not cause another. */
static bool works_for_reader(struct rs_tracer *tr, struct task_struct *task)
{
	int generation;

	for (generation = 0; generation < RS_GENERATIONS_MAX; generation++) {
		if (!task->pid || !pid_alive(task) || task_tgid(task) == tr->owner)
			return false;
		if (rs_is_reader(tr, task))
			return true;
		task = rs_dereference(task->real_parent);
	}
	return false;
}

static bool write_trigger(struct rs_tracer *tr, struct task_struct *task,
			  const struct rs_firing *firing)
{
	const char *text = firing->text ?: "";
	size_t size = strnlen(text, RS_TRIGGER_TEXT_MAX) + 1;
	struct rs_ring *ring = rs_ring_enter(tr->rings, RINGSIDE_RING_IDENTITY);
	struct ringside_trigger *record;

	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_TRIGGER, sizeof(*record) + size);
	if (record) {
		record->task = task->pid;
		record->tgid = task->tgid;
		memcpy(record->comm, task->comm, sizeof(record->comm));
		record->waited = firing->waited;
		record->status = firing->status;
		record->kind = firing->kind;
		record->wait = firing->wait;
		strscpy(record->text, text, size);
	}
	rs_ring_hurry(ring);
	rs_ring_leave(ring);
	return record;
}

void rs_trigger_fire(struct rs_tracer *tr, struct task_struct *task,
		     const struct rs_firing *firing)
{
	atomic64_t *quiet = &tr->quiet_until[firing->kind];
	s64 now = ktime_get_mono_fast_ns(), until = atomic64_read(quiet);

	if (works_for_reader(tr, task))
		return;

	if (now >= until &&
	    atomic64_try_cmpxchg(quiet, &until, now + tr->config.triggers.holdoff)) {
		if (write_trigger(tr, task, firing))
			return;
		/* The reader will not hear of this one, so let the next try. */
		atomic64_set(quiet, now + RS_RETRY_NS);
	}
	atomic64_inc(&tr->triggers_held);
}

const struct ringside_rule *rs_trigger_match(struct rs_tracer *tr, enum ringside_trigger_kind kind,
					     const char *text)
{
	const struct ringside_rule *rule, *best = NULL;

	rs_for_each_rule(rule, tr)
		if (rule->kind == kind && (!best || rule->limit < best->limit) &&
		    glob_match(rule->glob, text))
			best = rule;
	return best;
}

/* Of "B|123|name" and its kin, the name. */
static const char *atrace_name(const char *text)
{
	const char *bar = *text && text[1] == '|' ? strchr(text + 2, '|') : NULL;

	return bar ? bar + 1 : text;
}

void rs_trigger_try_mark(struct rs_tracer *tr, char *text, size_t length)
{
	bool newline = length && text[length - 1] == '\n';

	if (!rs_has_trigger(&tr->config, MARK))
		return;

	if (newline)
		text[length - 1] = '\0';
	if (rs_trigger_match(tr, RINGSIDE_TRIGGER_MARK, text) ||
	    rs_trigger_match(tr, RINGSIDE_TRIGGER_MARK, atrace_name(text)))
		rs_trigger_fire(tr, current,
				&(struct rs_firing){ RINGSIDE_TRIGGER_MARK, .text = text });
	if (newline)
		text[length - 1] = '\n';
}
