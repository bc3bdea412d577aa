// SPDX-License-Identifier: GPL-2.0-only

#include "sources/events/initial.h"
#include "recorder/history.h"
#include "recorder/state.h"
#include "wire/vocabulary.h"

#define CLOCKS_PERIOD_NS 900000000
/* History beyond what was asked for, since a snapshot is not taken at once. */
#define SLACK_NS 3000000000

void flight_on_trigger(struct sources *s, trigger_handler *handler, void *data)
{
	s->on_trigger = handler;
	s->trigger_data = data;
}

uint64_t flight_now(const struct sources *s)
{
	return recorded_time(&s->now);
}

void sources_triggered(const struct merged_record *record, void *sources)
{
	static const char *const kinds[] = {
		[RINGSIDE_TRIGGER_EVENT] = "event:",
		[RINGSIDE_TRIGGER_MARK] = "mark:",
		[RINGSIDE_TRIGGER_RUNNABLE] = "runnable",
		[RINGSIDE_TRIGGER_BLOCKED] = "blocked",
	};
	const struct ringside_trigger *fired = record->data;
	struct trigger trigger = { record->time, "", fired->task,
				   fired->waited };
	struct sources *s = sources;

	if (!s->on_trigger || fired->kind >= G_N_ELEMENTS(kinds))
		return;
	g_snprintf(trigger.text, sizeof(trigger.text), "%s%s",
		   kinds[fired->kind], fired->text);
	s->on_trigger(&trigger, s->trigger_data);
}

static void keep_clocks(struct sources *s, uint64_t horizon)
{
	const struct clocks *all = (void *)s->clocks->data;
	unsigned int old = 0;

	while (old + 1 < s->clocks->len && all[old + 1].boottime <= horizon)
		old++;
	g_array_remove_range(s->clocks, 0, old);

	if (s->now.boottime >= s->next_snapshot) {
		g_array_append_val(s->clocks, s->now);
		s->next_snapshot = s->now.boottime + CLOCKS_PERIOD_NS;
	}
}

bool flight_drain(struct sources *s, GError **error)
{
	uint64_t now, horizon;
	bool done;

	mounts_refresh(s->mounts);
	if (!control_clocks(s->control, &s->now, error))
		return false;
	now = s->now.boottime;
	if (!ordered_read(s->ordered, now, now, &done, error))
		return false;

	now = recorded_time(&s->now);
	horizon = ordered_age(s->ordered, now - MIN(s->flight + SLACK_NS, now));
	s->last_drain = MAX(horizon, s->start_time);
	tasks_forget(s->tasks, horizon);
	inodes_settle(s->inodes, s->last_drain);
	keep_clocks(s, horizon);
	return true;
}

bool flight_freeze(struct sources *s, uint64_t since, GError **error)
{
	if (!control_clocks(s->control, &s->now, error))
		return false;

	/* In this order, every task in the copies has had its name read. */
	s->frozen_at = recorded_time(&s->now);
	s->frozen = frozen_new(s->rings, MAX(since, s->last_drain));
	if (flight_drain(s, error))
		return true;

	flight_thaw(s);
	return false;
}

void flight_thaw(struct sources *s)
{
	g_clear_pointer(&s->frozen, frozen_free);
}

bool flight_rewind(struct sources *s, struct control *control, uint64_t *span,
		   GError **error)
{
	uint64_t start = MAX(frozen_start(s->frozen), s->last_drain);

	if (start >= s->frozen_at)
		return fail_with(
			error, ENOBUFS,
			"the rings are overwritten faster than they can be copied; try a larger -b");

	frozen_install(s->frozen, s->rings);
	ordered_replay(s->ordered, start - 1);
	inodes_end(s->inodes);

	for (unsigned int cpu = 0; cpu < s->rings->cpus; cpu++) {
		hot_skip(pool_reader(s->pool, cpu), cpu, start);
		for (int kind = 0; kind < RINGSIDE_NR_KINDS; kind++)
			s->rings->of[cpu][kind].events = 0;
	}

	if (s->symbols)
		symbols_expire(s->symbols);
	s->last_drain = start;
	s->stopped = true;
	*span = s->frozen_at - start;

	/* The parent never sees an inode used, so it forgets long-open files. */
	inodes_unlimit(s->inodes);
	return ordered_dump_files(s->ordered, control, error);
}

bool flight_missed(const struct sources *s, const struct trigger *trigger)
{
	return trigger->time < s->last_drain;
}

bool flight_replay(struct sources *s)
{
	return ordered_replay(s->ordered, UINT64_MAX) && sources_read_hot(s);
}

static void mark_trigger(struct sources *s, const struct trigger *trigger)
{
	g_autofree char *name = g_strconcat(
		"trigger ", trigger->text,
		flight_missed(s, trigger) ? " (before this file)" : "", NULL);
	uint64_t time = CLAMP(trigger->time, s->last_drain, s->frozen_at),
		 until, own = 0;
	struct task *task = trigger->tid ? tasks_find(s->tasks, trigger->tid) :
					   NULL;
	const struct note *notes = NOTES(
		NUMBER_NOTE(ARG_TID, trigger->tid),
		TEXT_NOTE("comm", task ? tasks_name_at(s->tasks, task->tid,
						       time, &until) :
					 ""),
		NUMBER_NOTE("waited_ns", trigger->waited));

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

bool flight_finish(struct sources *s, const struct trigger *trigger,
		   struct control *control, GError **error)
{
	uint64_t start = s->last_drain, end = s->frozen_at;
	uint64_t track = tracks_shared(s->tracks, TRACK_FLIGHT, start);

	tracks_begin(s->tracks, track, start, "flight", "every CPU is covered",
		     NOTES(NUMBER_NOTE("asked_ns", s->flight)));
	mark_trigger(s, trigger);
	tracks_end(s->tracks, track, end, NULL);

	initial_write(s->writers[STREAM_ORDERED], s->selection, s->plans, start,
		      end);
	return counters_poll(s->counters, control, end, error);
}
