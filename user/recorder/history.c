// SPDX-License-Identifier: GPL-2.0-only

#include "recorder/history.h"
#include "sources/events/initial.h"
#include "wire/vocabulary.h"

/* History beyond what was asked for, since a snapshot is not taken at once. */
#define SLACK_NS 3000000000

struct history *history_new(struct drain *drain)
{
	struct history *h = g_new0(struct history, 1);

	h->drain = drain;
	h->start_time = drain->settled;
	h->clocks = g_array_new(FALSE, FALSE, sizeof(struct clocks));
	return h;
}

void history_free(struct history *h)
{
	history_thaw(h);
	g_array_unref(h->clocks);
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
	keep_clocks(h, horizon);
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
	if (d->setup.symbols)
		symbols_expire(d->setup.symbols);
	d->settled = start;
	d->end_time = h->frozen_at;
	d->stopped = true;
	*span = h->frozen_at - start;

	/* The parent never sees an inode used, so it forgets long-open files. */
	inodes_unlimit(s->inodes);
	return ordered_dump_files(s->ordered, control, error);
}

bool history_missed(const struct history *h, const struct trigger *trigger)
{
	return trigger->time < h->drain->settled;
}

bool history_replay(struct history *h)
{
	return ordered_replay(h->drain->sources.ordered, UINT64_MAX) &&
	       drain_hot(h->drain);
}

static void mark_trigger(struct history *h, const struct trigger *trigger)
{
	struct sources *s = &h->drain->sources;
	g_autofree char *name = g_strconcat(
		"trigger ", trigger->text,
		history_missed(h, trigger) ? " (before this file)" : "", NULL);
	uint64_t time = CLAMP(trigger->time, h->drain->settled, h->frozen_at),
		 until, own = 0;
	struct task *task = trigger->tid ? tasks_find(s->tasks, trigger->tid) :
					   NULL;
	const struct note *notes = NOTES(
		NUMBER_NOTE(ARG_TID, trigger->tid),
		TEXT_NOTE("comm", task ? tasks_name_at(s->tasks, task->tid,
						       time, &until) :
					 ""),
		NUMBER_NOTE(ARG_WAITED, trigger->waited));

	tracks_instant(s->tracks, tracks_shared(s->tracks, TRACK_FLIGHT, time),
		       time, CATEGORY_TRIGGER, name, notes);
	if (task && task->start_time <= time &&
	    !(task->gone && task->seen < time))
		tracks_instant(
			s->tracks,
			tracks_use(s->tracks, &own, time,
				   tracks_of_thread(s->tracks, time, task),
				   "trigger", NULL),
			time, CATEGORY_TRIGGER, name, notes);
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
	mark_trigger(h, trigger);
	tracks_end(tracks, track, end, NULL);

	initial_write(d->streams.writers[STREAM_ORDERED], d->setup.selection,
		      d->setup.plans, start, end);
	return counters_poll(d->sources.counters, control, end, error);
}
