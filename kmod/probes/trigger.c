// SPDX-License-Identifier: GPL-2.0-only
/* A trigger is a record that the reader is woken for. */

#include <linux/glob.h>

#include "probes/trigger.h"

#define RS_TRIGGER_TEXT_MAX	128
/* How long triggers stay quiet after one was lost. */
#define RS_RETRY_NS		(10 * NSEC_PER_MSEC)

void rs_trigger_fire(struct rs_tracer *tr, enum ringside_trigger_kind kind,
		     pid_t tid, u64 waited, const char *text)
{
	s64 quiet_until = atomic64_read(&tr->quiet_until);
	s64 now = ktime_get_mono_fast_ns();
	struct ringside_trigger *record;
	struct rs_ring *ring;
	size_t size;

	if (now < quiet_until ||
	    !atomic64_try_cmpxchg(&tr->quiet_until, &quiet_until,
				  now + tr->config.triggers.holdoff))
		return;

	size = strnlen(text, RS_TRIGGER_TEXT_MAX) + 1;
	ring = rs_ring_enter(tr->rings, RINGSIDE_RING_IDENTITY);
	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_TRIGGER, sizeof(*record) + size);
	if (record) {
		record->task = tid;
		record->waited = waited;
		record->kind = kind;
		strscpy(record->text, text, size);
	} else {
		/* The reader will not hear of this one, so let the next try. */
		atomic64_set(&tr->quiet_until, now + RS_RETRY_NS);
	}
	rs_ring_hurry(ring);
	rs_ring_leave(ring);
}

/* Of "B|123|name" and its kin, the name. */
static const char *atrace_name(const char *text)
{
	const char *bar = *text && text[1] == '|' ? strchr(text + 2, '|') : NULL;

	return bar ? bar + 1 : text;
}

void rs_trigger_try_mark(struct rs_tracer *tr, char *text, size_t length)
{
	const struct rs_triggers *triggers = &tr->config.triggers;
	bool newline = length && text[length - 1] == '\n';
	unsigned int i;

	if (newline)
		text[length - 1] = '\0';
	for (i = 0; i < triggers->nr_marks; i++)
		if (glob_match(triggers->marks[i], text) ||
		    glob_match(triggers->marks[i], atrace_name(text)))
			rs_trigger_fire(tr, RINGSIDE_TRIGGER_MARK, current->pid, 0, text);
	if (newline)
		text[length - 1] = '\n';
}
