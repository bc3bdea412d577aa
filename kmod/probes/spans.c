// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only its own thread touches the slot of an fsync or of a plain slice, but for the deadline.
 * Any thread can end an asynchronous slice, so that slot is freed by whoever takes its deadline.
 */

#include <linux/hash.h>
#include <linux/jhash.h>
#include <linux/mm.h>
#include <trace/events/sched.h>

#include "probes/spans.h"
#include "probes/trigger.h"

/* Above a tid, or a hash. */
#define RS_KEY_FSYNC	BIT(30)
#define RS_KEY_ASYNC	BIT(31)

#define RS_SLICE_NAME_MAX	127

#define for_each_way(slot, key)								\
	for (slot = hash_32(key, ilog2(RS_SPAN_BUCKETS)) * RS_SPAN_WAYS;		\
	     slot < (hash_32(key, ilog2(RS_SPAN_BUCKETS)) + 1) * RS_SPAN_WAYS; slot++)

static void open_span(struct rs_tracer *tr, u32 key, enum ringside_trigger_kind kind, u64 limit,
		      const char *name)
{
	struct rs_spans *spans = tr->spans;
	struct rs_span *span;
	unsigned int slot;

	for_each_way(slot, key) {
		if (READ_ONCE(spans->keys[slot]) || cmpxchg(&spans->keys[slot], 0, key))
			continue;

		span = &spans->slots[slot];
		span->start = ktime_get_mono_fast_ns();
		span->tid = current->pid;
		span->tgid = current->tgid;
		span->inner = 0;
		span->kind = kind;
		strscpy(span->name, name, sizeof(span->name));
		/* Pairs with rs_spans_check(), and with the xchg() in close_span(). */
		smp_store_release(&span->deadline, span->start + limit);
		return;
	}
	atomic64_inc(&tr->untimed);
}

static void free_slot(struct rs_spans *spans, unsigned int slot)
{
	/* Pairs with the cmpxchg() in open_span(), so that we are done with the span. */
	smp_store_release(&spans->keys[slot], 0);
}

static void fire(struct rs_tracer *tr, struct task_struct *task, const struct rs_span *span,
		 u64 now)
{
	struct rs_firing firing = { span->kind, .waited = now - span->start, .text = span->name };

	rs_trigger_fire(tr, task, &firing);
}

static void close_span(struct rs_tracer *tr, unsigned int slot, u32 key)
{
	struct rs_span *span = &tr->spans->slots[slot];
	u64 deadline = xchg(&span->deadline, 0), now = ktime_get_mono_fast_ns();

	if (deadline && now >= deadline)
		fire(tr, current, span, now);
	if (deadline || !(key & RS_KEY_ASYNC))
		free_slot(tr->spans, slot);
}

/* Returns whether the thread has any that are being timed. */
static bool nest(struct rs_spans *spans, u32 key)
{
	unsigned int slot;
	bool found = false;

	for_each_way(slot, key) {
		if (READ_ONCE(spans->keys[slot]) == key) {
			spans->slots[slot].inner++;
			found = true;
		}
	}
	return found;
}

static void end_innermost(struct rs_tracer *tr, u32 key)
{
	unsigned int slot;

	for_each_way(slot, key) {
		if (READ_ONCE(tr->spans->keys[slot]) != key)
			continue;
		if (key & RS_KEY_ASYNC || !tr->spans->slots[slot].inner)
			close_span(tr, slot, key);
		else
			tr->spans->slots[slot].inner--;
	}
}

/* Its hooks can nest, and the outermost counts. */
void rs_spans_begin_fsync(struct rs_tracer *tr)
{
	u64 limit = tr->config.triggers.least[RINGSIDE_TRIGGER_FSYNC];
	u32 key = RS_KEY_FSYNC | current->pid;

	if (limit && !nest(tr->spans, key))
		open_span(tr, key, RINGSIDE_TRIGGER_FSYNC, limit, "");
}

void rs_spans_end_fsync(struct rs_tracer *tr)
{
	end_innermost(tr, RS_KEY_FSYNC | current->pid);
}

/* The text is "B|pid|name" or "S|pid|name|cookie". */
static void begin_slice(struct rs_tracer *tr, u32 key, const char *text, const char *end)
{
	char name[RS_SLICE_NAME_MAX + 1];
	const struct ringside_rule *rule;
	size_t length = 0;

	for (text += 2; text < end && *text++ != '|';)
		;
	while (key & RS_KEY_ASYNC && end > text && *--end != '|')
		;
	while (text < end && length < RS_SLICE_NAME_MAX)
		name[length++] = *text++;
	name[length] = '\0';

	rule = rs_trigger_match(tr, RINGSIDE_TRIGGER_SLICE, name);
	if (rule && !rs_skips_current(tr))
		open_span(tr, key, RINGSIDE_TRIGGER_SLICE, rule->limit, name);
}

/* No filter applies to an end, as the thread may have left the selection since the start. */
void rs_spans_follow_marker(struct rs_tracer *tr, const char *text, size_t length)
{
	u32 key = current->pid;

	length -= length && text[length - 1] == '\n';
	if (!rs_has_trigger(&tr->config, SLICE) || !length || (length > 1 && text[1] != '|'))
		return;

	if (*text == 'S' || *text == 'F')
		key = RS_KEY_ASYNC | jhash(text + 1, length - 1, current->tgid);
	if (*text == 'B')
		nest(tr->spans, key);

	if (*text == 'B' || *text == 'S')
		begin_slice(tr, key, text, text + length);
	else if (*text == 'E' || *text == 'F')
		end_innermost(tr, key);
}

void rs_spans_check(struct rs_tracer *tr, unsigned int slot, u64 now)
{
	struct rs_span *live = &tr->spans->slots[slot], span;
	/* Pairs with open_span(). */
	u64 deadline = smp_load_acquire(&live->deadline);
	struct task_struct *task;
	u32 key;

	if (!deadline || now < deadline)
		return;

	/* The copy is whole if the deadline is still there after it. */
	span = data_race(*live);
	key = READ_ONCE(tr->spans->keys[slot]);
	if (cmpxchg64(&live->deadline, deadline, 0) != deadline)
		return;

	task = rs_find_task_in(&init_pid_ns, span.tid);
	/* An asynchronous slice can outlive the thread that began it. */
	if (!task || task->tgid != span.tgid)
		task = rs_find_task_in(&init_pid_ns, span.tgid);
	if (task)
		fire(tr, task, &span, now);
	if (key & RS_KEY_ASYNC)
		free_slot(tr->spans, slot);
}

/* A thread that exits in its slices never ends them. */
RS_DEFINE_COMPAT_PROBE(sched_process_exit, probe_exit, IDENTITY,
		       TP_PROTO(struct task_struct *task, bool group_dead),
		       TP_ARGS(task, group_dead))
{
	u32 key = task->pid;
	unsigned int slot;

	for_each_way(slot, key)
		if (READ_ONCE(tr->spans->keys[slot]) == key)
			close_span(tr, slot, key);
}

RS_DEFINE_SOURCES(span_triggers, RS_TRACEPOINT(sched_process_exit, probe_exit));
