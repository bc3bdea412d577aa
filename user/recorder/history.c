// SPDX-License-Identifier: GPL-2.0-only

#include "recorder/history.h"
#include "wire/vocabulary.h"

/* History beyond what was asked for, since a snapshot is not taken at once. */
#define SLACK_NS 3000000000
#define TRIGGERS_MAX 1024

struct history *history_new(struct drain *drain)
{
	struct history *h = g_new0(struct history, 1);

	h->drain = drain;
	h->start_time = drain->settled;
	h->clocks = g_array_new(FALSE, FALSE, sizeof(struct clocks));
	h->triggers = g_array_new(FALSE, FALSE, sizeof(struct trigger));
	h->counted = g_malloc0_n(drain->setup.rings->cpus, sizeof(*h->counted));
	return h;
}

void history_free(struct history *h)
{
	history_thaw(h);
	g_array_unref(h->clocks);
	g_array_unref(h->triggers);
	g_free(h->counted);
	g_free(h);
}

static void keep_clocks(struct history *h, uint64_t horizon)
{
	const struct clocks *all = (void *)h->clocks->data;
	struct drain *d = h->drain;
	unsigned int old = 0;

	while (old + 1 < h->clocks->len && all[old + 1].boottime <= horizon)
		old++;
	g_array_remove_range(h->clocks, 0, old);
	if (d->now.boottime >= d->clocks_due) {
		g_array_append_val(h->clocks, d->now);
		d->clocks_due = d->now.boottime + CLOCKS_PERIOD_NS;
	}
}

void history_add_trigger(struct history *h, const struct trigger *trigger)
{
	if (h->triggers->len == TRIGGERS_MAX) {
		h->unmarked += h->fresh == TRIGGERS_MAX;
		g_array_remove_index(h->triggers, 0);
	}
	g_array_append_vals(h->triggers, trigger, 1);
	h->fresh = MIN(h->fresh + 1, h->triggers->len);
}

bool history_take_trigger(struct history *h, struct trigger *trigger)
{
	if (!h->fresh)
		return false;
	*trigger = g_array_index(h->triggers, struct trigger,
				 h->triggers->len - h->fresh--);
	return true;
}

static void keep_triggers(struct history *h, uint64_t horizon)
{
	struct trigger trigger;
	unsigned int old = 0;

	while (old + h->fresh < h->triggers->len &&
	       g_array_index(h->triggers, struct trigger, old).time < horizon)
		old++;
	g_array_remove_range(h->triggers, 0, old);
	while (ordered_take_trigger(h->drain->sources.ordered, &trigger))
		history_add_trigger(h, &trigger);
}

/* How many events @bytes would hold, if all were like those of the ring's last block. */
static uint64_t events_in(const struct ring *ring, enum ringside_ring_kind kind,
			  uint64_t bytes)
{
	uint64_t used = (ring->head - 1) % RINGSIDE_BLOCK_SIZE + 1, count = 0;
	uint64_t start = ring->head - used;
	_Alignas(struct ringside_block) uint8_t copy[RINGSIDE_BLOCK_SIZE] = {};
	const struct ringside_block *block = (const void *)copy;
	struct span span = { block, copy + sizeof(*block), copy + used, 0 };
	bool is_whole = bytes > used && start;

	/* The block before is a better sample. The module may be writing over either. */
	if (is_whole)
		start -= RINGSIDE_BLOCK_SIZE;
	memcpy(copy, ring->data + (start & (ring->size - 1)), sizeof(copy));
	if (is_whole || used == RINGSIDE_BLOCK_SIZE) {
		span.end = copy + MIN(block->length, sizeof(copy) - 1);
		used = RINGSIDE_BLOCK_SIZE;
	}

	count = kind == RINGSIDE_RING_HOT ? hot_count(span) : merge_count(span);
	return bytes * count / used;
}

void history_estimate(struct history *h)
{
	struct rings *rings = h->drain->setup.rings;

	for (unsigned int cpu = 0; cpu < rings->cpus; cpu++) {
		for (int kind = 0; kind < RINGSIDE_NR_KINDS; kind++) {
			struct ring *ring = &rings->of[cpu][kind];
			uint64_t *counted = &h->counted[cpu][kind];

			if (!ringside_is_overwritten(kind) || !ring->size ||
			    ring_note_head(ring) <= *counted)
				continue;
			ring_add_events(ring, events_in(ring, kind,
							ring->head - *counted));
			*counted = ring->head;
		}
	}
}

bool history_update(struct history *h, GError **error)
{
	struct drain *d = h->drain;
	struct sources *s = &d->sources;
	uint64_t now, horizon;
	bool done;

	mounts_refresh(s->mounts);
	if (!control_clocks(d->setup.control, &d->now, error))
		return false;
	now = d->now.boottime;
	if (!ordered_read(s->ordered, now, now, &done, error))
		return false;

	now = recorded_time(&d->now);
	horizon = ordered_age(s->ordered,
			      now - MIN(d->setup.flight + SLACK_NS, now));
	d->settled = MAX(horizon, h->start_time);
	tasks_forget(s->tasks, horizon);
	inodes_settle(s->inodes, d->settled);
	if (d->setup.symbols)
		symbols_forget(d->setup.symbols, horizon);
	keep_clocks(h, horizon);
	keep_triggers(h, horizon);
	drain_check(d);
	return true;
}

bool history_freeze(struct history *h, uint64_t since, GError **error)
{
	struct drain *d = h->drain;

	/* First, so that whatever wakes a sleeper afterwards is in the copies. */
	if (!drain_take_sleepers(d, error) ||
	    !control_clocks(d->setup.control, &d->now, error))
		return false;

	/* Copy first, so that the update names every task in the copies. */
	h->frozen_at = recorded_time(&d->now);
	h->frozen = frozen_new(d->setup.rings, MAX(since, d->settled));
	if (history_update(h, error))
		return true;
	history_thaw(h);
	return false;
}

void history_thaw(struct history *h)
{
	g_clear_pointer(&h->frozen, frozen_free);
}

bool history_rewind(struct history *h, struct control *control, uint64_t *span,
		    GError **error)
{
	struct drain *d = h->drain;
	struct sources *s = &d->sources;
	struct rings *rings = d->setup.rings;
	uint64_t start = MAX(frozen_start(h->frozen), d->settled);

	if (start >= h->frozen_at)
		return fail_with(
			error, ENOBUFS,
			"the rings are overwritten faster than they can be copied; try a larger -b");

	frozen_install(h->frozen, rings);
	ordered_replay(s->ordered, start - 1);
	inodes_end(s->inodes);
	for (unsigned int cpu = 0; cpu < rings->cpus; cpu++) {
		hot_skip(pool_reader(s->pool, cpu), cpu, start);
		for (int kind = 0; kind < RINGSIDE_NR_KINDS; kind++)
			rings->of[cpu][kind].events = 0;
	}
	d->settled = start;
	d->end_time = h->frozen_at;
	d->stopped = true;
	*span = h->frozen_at - start;

	/* The parent never sees an inode used, so it forgets long-open files. */
	inodes_unlimit(s->inodes);
	return ordered_dump_files(s->ordered, control, error);
}

static bool is_missed(const struct history *h, const struct trigger *trigger)
{
	return trigger->time < h->drain->settled;
}

bool history_replay(struct history *h)
{
	return ordered_replay(h->drain->sources.ordered, UINT64_MAX) &&
	       drain_hot(h->drain);
}

static void mark_trigger(struct history *h, const struct trigger *trigger,
			 const char *category)
{
	struct sources *s = &h->drain->sources;
	g_autofree char *name = g_strconcat(
		"trigger ", trigger->text,
		is_missed(h, trigger) ? " (before this file)" : "", NULL);
	uint64_t time = CLAMP(trigger->time, h->drain->settled, h->frozen_at),
		 until, own = 0;
	struct task *task = trigger->tid ? tasks_find(s->tasks, trigger->tid) :
					   NULL;
	const struct note *notes = NOTES(
		NUMBER_NOTE(ARG_TID, trigger->tid),
		TEXT_NOTE("comm", task ? tasks_name_at(s->tasks, task->tid,
						       time, &until) :
					 trigger->comm),
		NUMBER_NOTE(ARG_WAITED, trigger->waited),
		NUMBER_NOTE(ARG_STATUS, trigger->status));

	tracks_instant(s->tracks, tracks_shared(s->tracks, TRACK_FLIGHT, time),
		       time, category, name, notes);
	if (task && task->start_time <= time &&
	    !(task->gone && task->seen < time))
		tracks_instant(
			s->tracks,
			tracks_use(s->tracks, &own, time,
				   tracks_of_thread(s->tracks, time, task),
				   "trigger", NULL),
			time, category, name, notes);
}

static void mark_triggers(struct history *h, const struct trigger *cause)
{
	mark_trigger(h, cause, CATEGORY_TRIGGER);
	if (is_missed(h, cause))
		omit(&h->drain->checks.omissions, OMIT_TRIGGER, FOR_GOOD,
		     "the rings no longer held the moment of the trigger");

	for (unsigned int i = 0; i < h->triggers->len; i++) {
		const struct trigger *each =
			&g_array_index(h->triggers, struct trigger, i);

		if (!is_missed(h, each) && each->time <= h->frozen_at &&
		    (each->time != cause->time || each->tid != cause->tid))
			mark_trigger(h, each, CATEGORY_OTHER_TRIGGER);
	}
}

bool history_finish(struct history *h, const struct trigger *trigger,
		    struct control *control, GError **error)
{
	struct drain *d = h->drain;
	struct tracks *tracks = d->sources.tracks;
	uint64_t start = d->settled, end = h->frozen_at;
	uint64_t track = tracks_shared(tracks, TRACK_FLIGHT, start);

	tracks_begin(tracks, track, start, "flight", "every CPU is covered",
		     NOTES(NUMBER_NOTE("asked_ns", d->setup.flight)));
	mark_triggers(h, trigger);
	tracks_end(tracks, track, end, NULL);

	initial_write_earliest(d->sources.initial,
			       d->streams.writers[STREAM_ORDERED], start, end);
	return counters_poll(d->sources.counters, control, end, error);
}
