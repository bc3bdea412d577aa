// SPDX-License-Identifier: GPL-2.0-only

#include "sources/events/initial.h"
#include "recorder/state.h"
#include "sources/system.h"

#define SNAPSHOT_PERIOD_NS 900000000
#define LAST_POLL_DELAY_MAX_NS 1000000000
/* What a whole bundle can come to. */
#define BUNDLE_SIZE_MAX (1U << 20)

static void snapshot_clocks(struct sources *s)
{
	system_write_clocks(s->writers[STREAM_SYSTEM], &s->now);
	s->next_snapshot = s->now.boottime + SNAPSHOT_PERIOD_NS;
}

uint64_t sources_size(const struct sources *s)
{
	uint64_t size = 0;

	for (unsigned int i = 0; i < s->nr_writers; i++)
		size += smb_writer_size(s->writers[i]);
	return size;
}

void sources_limit(struct sources *s, uint64_t limit)
{
	s->size_limit = limit;
}

static uint64_t room(const struct sources *s)
{
	if (s->size_limit == UINT64_MAX)
		return UINT64_MAX;
	return s->size_limit - MIN(sources_size(s), s->size_limit);
}

bool sources_must_wait(void *sources)
{
	const struct sources *s = sources;

	return s->arbiter && (smb_arbiter_congested(s->arbiter) || !room(s));
}

/* A bundle from each CPU in turn, so that none starves. */
bool sources_read_hot(struct sources *s)
{
	while (pool_is_needed(s->pool) && !sources_must_wait(s) &&
	       room(s) / BUNDLE_SIZE_MAX >= s->rings->cpus)
		pool_read(s->pool);

	for (unsigned int empty = 0; empty < s->rings->cpus;) {
		if (sources_must_wait(s))
			return false;
		empty = hot_read(pool_reader(s->pool, s->next_cpu), s->next_cpu,
				 room(s) < BUNDLE_SIZE_MAX) ?
				0 :
				empty + 1;
		s->next_cpu = (s->next_cpu + 1) % s->rings->cpus;
	}
	return true;
}

static bool poll_counters(struct sources *s, GError **error)
{
	s->poll_due = false;
	/* A recorder that was held up would describe a time that has no events. */
	if (s->now.boottime - recorded_time(&s->now) > LAST_POLL_DELAY_MAX_NS)
		return true;
	return counters_poll(s->counters, s->control, s->now.boottime, error);
}

/* In this order, every task below the heads will have had its name read. */
static bool begin_pass(struct sources *s, GError **error)
{
	struct clocks before;

	mounts_refresh(s->mounts);
	if (!control_clocks(s->control, &before, error))
		return false;
	rings_note_heads(s->rings, RINGSIDE_RING_HOT);
	s->pass = (struct pass){ .began = before.boottime };
	return true;
}

static bool read_ordered(struct sources *s, GError **error)
{
	struct pass *pass = &s->pass;

	if (!control_clocks(s->control, &s->now, error))
		return false;
	if (!pass->until)
		pass->until = s->stopped ? UINT64_MAX : s->now.boottime;
	if (!ordered_read(s->ordered, s->now.boottime, pass->until,
			  &pass->ordered, error))
		return false;
	if (!pass->ordered)
		return true;

	if (s->profiles)
		profiles_advance(s->profiles,
				 MIN(pass->until, recorded_time(&s->now)));
	if (s->poll_due && !poll_counters(s, error))
		return false;
	if (s->now.boottime >= s->next_snapshot)
		snapshot_clocks(s);
	if (s->symbols)
		symbols_expire(s->symbols);
	return true;
}

static bool continue_pass(struct sources *s, GError **error)
{
	bool ok = s->pass.ordered || read_ordered(s, error);

	/* Even after a refused dump, which makes this pass the last. */
	s->behind = !s->pass.ordered || !sources_read_hot(s);
	if (!ok || s->behind)
		return ok;

	/* Not now: a record above the heads can be a little older. */
	tasks_forget(s->tasks, s->last_drain);
	inodes_settle(s->inodes, s->last_drain);
	s->last_drain = s->pass.began;
	s->pass.began = 0;
	s->passes++;
	return true;
}

bool sources_drain(struct sources *s, GError **error)
{
	if (s->flight)
		return flight_drain(s, error);
	s->behind = true;
	if (sources_must_wait(s))
		return true;

	/* With new heads each time, a reader that is too slow would end no pass. */
	if (s->pass.began) {
		if (!continue_pass(s, error))
			return false;
		if (s->behind || !s->stopped)
			return true;
	}
	return begin_pass(s, error) && continue_pass(s, error);
}

uint64_t sources_ticket(const struct sources *s)
{
	return s->passes + (s->pass.began ? 2 : 1);
}

bool sources_reached(const struct sources *s, uint64_t ticket)
{
	return s->passes >= ticket;
}

bool sources_behind(const struct sources *s)
{
	return s->behind;
}

void sources_clock_changed(struct sources *s)
{
	s->next_snapshot = 0;
}

void sources_poll_due(struct sources *s)
{
	s->poll_due = true;
}

void sources_flush(struct sources *s, uint64_t flush_id)
{
	for (unsigned int i = 0; i < s->nr_writers; i++)
		smb_writer_flush(s->writers[i]);
	smb_arbiter_commit(s->arbiter, flush_id);
}

static void write_initial(struct sources *s)
{
	initial_write(s->writers[STREAM_ORDERED], s->selection, s->plans,
		      s->last_drain, s->now.boottime);
}

static void restate(struct sources *s, bool new_file)
{
	tracks_restate(s->tracks, new_file);
	pool_restate(s->pool, new_file, s->last_drain);
	inodes_restate(s->inodes);
	counters_restate(s->counters);
	if (s->profiles)
		profiles_restate(s->profiles, new_file, s->last_drain);
	if (!s->started)
		return;

	ordered_restate(s->ordered, s->last_drain);
	s->poll_due = true;
	if (!s->flight)
		write_initial(s);
}

void sources_restate(struct sources *s)
{
	snapshot_clocks(s);
	restate(s, false);
}

void sources_attach(struct sources *s, struct smb_arbiter *arbiter,
		    const uint32_t buffers[NR_STREAMS])
{
	smb_writer_bind(s->writers[STREAM_SLICES], NULL, 0);
	ordered_restart(s->ordered, s->last_drain);

	s->arbiter = arbiter;
	for (unsigned int i = 0; i < s->nr_writers; i++)
		smb_writer_bind(s->writers[i], arbiter,
				buffers[MIN(i, STREAM_HOT)]);

	/* Importers need these before any event. */
	for (unsigned int i = 0; i < s->clocks->len; i++)
		system_write_clocks(s->writers[STREAM_SYSTEM],
				    &g_array_index(s->clocks, struct clocks,
						   i));
	snapshot_clocks(s);
	system_write_info(s->writers[STREAM_SYSTEM], s->last_drain);
	system_write_stats(s->writers[STREAM_ORDERED], s->last_drain, s->rings,
			   FtraceStats_Phase_START_OF_TRACE);
	sources_flush(s, 0);

	restate(s, true);
}

bool sources_start(struct sources *s, GError **error)
{
	bool done;

	/* Probes first, so that nothing slips between them and the dumps. */
	if (!control_clocks(s->control, &s->now, error) ||
	    !control_start(s->control, error))
		return false;

	s->started = true;
	s->start_time = s->last_drain = s->now.boottime;
	inodes_settle(s->inodes, s->start_time);
	write_initial(s);
	return ordered_read(s->ordered, s->start_time, s->start_time, &done,
			    error) &&
	       control_clocks(s->control, &s->now, error) &&
	       poll_counters(s, error);
}

bool sources_stop(struct sources *s, GError **error)
{
	s->stopped = true;
	s->next_snapshot = 0;
	s->poll_due = true;
	return control_stop(s->control, &s->outcome.capture, error);
}

void sources_end(struct sources *s)
{
	/* Otherwise a record will follow each loss, and mark it. */
	if (s->stopped) {
		pool_end(s->pool);
		ordered_end(s->ordered);
	}
	if (s->profiles) {
		profiles_end(s->profiles,
			     s->frozen_at ?: recorded_time(&s->now),
			     &s->outcome.stacks);
		s->outcome.unread_files = fetcher_unread(s->fetcher);
		s->outcome.silent_heaps = s->profile.capture.heap_tag &&
					  !resolver_heard_programs(s->resolver);
	}
	s->outcome.unresolved_inodes = inodes_end(s->inodes);
	system_write_stats(s->writers[STREAM_ORDERED], recorded_time(&s->now),
			   s->rings, FtraceStats_Phase_END_OF_TRACE);
}

const struct rings *sources_rings(const struct sources *s)
{
	return s->rings;
}

const struct sources_outcome *sources_outcome(const struct sources *s)
{
	return &s->outcome;
}
