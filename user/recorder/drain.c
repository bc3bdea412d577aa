// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "recorder/drain.h"
#include "sources/system.h"

#define LAST_POLL_DELAY_MAX_NS 1000000000
#define COVER_PERIOD_NS 100000000
#define CHECK_PERIOD_NS 200000000
/* The most bytes that one bundle of events can take. */
#define BUNDLE_SIZE_MAX (1U << 20)

struct drain *drain_new(struct control *control,
			const struct setup_config *config, GPtrArray *warnings,
			GError **error)
{
	struct drain *d = g_new0(struct drain, 1);

	if (!setup_init(&d->setup, control, config, warnings, error) ||
	    !control_clocks(control, &d->now, error) ||
	    !subject_init(&d->sources.subject, control, &config->capture.filter,
			  config->launcher, error)) {
		drain_free(d);
		return NULL;
	}
	d->settled = d->now.boottime;
	streams_init(&d->streams, d->setup.rings->cpus);
	checks_init(&d->checks, &d->setup, config);
	checks_run(&d->checks, d->now.boottime);
	sources_init(&d->sources, &d->setup, &d->streams, &d->checks, &d->now);
	return d;
}

void drain_free(struct drain *d)
{
	sources_clear(&d->sources);
	checks_clear(&d->checks);
	streams_clear(&d->streams);
	setup_clear(&d->setup);
	g_free(d);
}

static void write_clocks(struct drain *d)
{
	system_write_clocks(d->streams.writers[STREAM_SYSTEM], &d->now);
	d->clocks_due = d->now.boottime + CLOCKS_PERIOD_NS;
}

/* A bundle from each CPU in turn, so that none starves. */
bool drain_hot(struct drain *d)
{
	const struct streams *streams = &d->streams;
	unsigned int cpus = d->setup.rings->cpus;
	struct pool *pool = d->sources.pool;

	while (pool_is_needed(pool) && !streams_must_wait(streams) &&
	       streams_room(streams) / BUNDLE_SIZE_MAX >= cpus)
		pool_read(pool);
	for (unsigned int empty = 0; empty < cpus;) {
		if (streams_must_wait(streams))
			return false;
		empty = hot_read(pool_reader(pool, d->next_cpu), d->next_cpu,
				 streams_room(streams) < BUNDLE_SIZE_MAX) ?
				0 :
				empty + 1;
		d->next_cpu = (d->next_cpu + 1) % cpus;
	}
	return true;
}

/* Long after the stop, a poll or a dump would describe a time with no events. */
static bool is_too_late(const struct drain *d)
{
	return d->now.boottime - recorded_time(&d->now) >
	       LAST_POLL_DELAY_MAX_NS;
}

bool drain_take_sleepers(struct drain *d, GError **error)
{
	struct control *control = d->setup.control;

	if (!d->sources.sleepers)
		return true;
	if (!control_clocks(control, &d->now, error))
		return false;
	d->has_sleepers = !is_too_late(d);
	return !d->has_sleepers ||
	       sleepers_take(d->sources.sleepers, control, error);
}

static void write_sleepers(struct drain *d)
{
	if (d->has_sleepers)
		sleepers_write(d->sources.sleepers,
			       d->streams.writers[STREAM_ORDERED],
			       streams_room(&d->streams));
}

/* With @again, also what has not changed. */
static void write_statements(struct drain *d, bool again)
{
	struct smb_writer *writer = d->streams.writers[STREAM_ORDERED];

	if (again || !d->sources.subject.is_written)
		subject_write(&d->sources.subject, writer, d->settled);
	if (again || !d->checks.omissions.is_written)
		omissions_write(&d->checks.omissions, writer, d->opened,
				d->settled);
}

void drain_check(struct drain *d)
{
	if (!d->now.stop_time &&
	    d->now.boottime >= d->checks.last_run + CHECK_PERIOD_NS)
		checks_run(&d->checks, d->now.boottime);
}

static bool poll_counters(struct drain *d, GError **error)
{
	d->poll_due = false;
	if (is_too_late(d))
		return true;
	return counters_poll(d->sources.counters, d->setup.control,
			     d->now.boottime, error);
}

/* The heads come first, so that each task below them is named in this pass. */
static bool begin_pass(struct drain *d, GError **error)
{
	struct clocks before;

	mounts_refresh(d->sources.mounts);
	if (!control_clocks(d->setup.control, &before, error))
		return false;
	rings_note_heads(d->setup.rings, RINGSIDE_RING_HOT);
	d->pass = (struct pass){ .began = before.boottime };
	return true;
}

static bool read_ordered(struct drain *d, GError **error)
{
	struct pass *pass = &d->pass;

	if (!control_clocks(d->setup.control, &d->now, error))
		return false;
	if (!pass->until)
		pass->until = d->stopped ? UINT64_MAX : d->now.boottime;
	if (!ordered_read(d->sources.ordered, d->now.boottime, pass->until,
			  &pass->ordered, error))
		return false;
	if (!pass->ordered)
		return true;

	drain_check(d);
	write_statements(d, false);
	if (d->sources.profiles)
		profiles_advance(d->sources.profiles,
				 MIN(pass->until, recorded_time(&d->now)));
	if (d->poll_due && !poll_counters(d, error))
		return false;
	if (d->now.boottime >= d->clocks_due)
		write_clocks(d);
	return true;
}

static uint64_t read_until(const struct drain *d)
{
	return d->end_time ?: MIN(d->settled, recorded_time(&d->now));
}

/* The file may end here, if it is cut or the service is flushing for a copy of it. */
static void cover_pass(struct drain *d)
{
	if (d->passes > d->ticket && d->settled < d->covered + COVER_PERIOD_NS)
		return;
	d->covered = d->settled;
	pool_cover_until(d->sources.pool,
			 &(struct cover){ .time = read_until(d) });
}

static bool continue_pass(struct drain *d, GError **error)
{
	bool ok = d->pass.ordered || read_ordered(d, error);

	/* Read the hot rings even if a dump failed, as no pass will follow. */
	d->behind = !d->pass.ordered || !drain_hot(d);
	if (!ok || d->behind)
		return ok;

	/* Forget one pass late: an unread record can be a little older. */
	tasks_forget(d->sources.tasks, d->settled);
	inodes_settle(d->sources.inodes, d->settled);
	if (d->setup.symbols)
		symbols_forget(d->setup.symbols, d->settled);
	d->settled = d->pass.began;
	d->pass.began = 0;
	d->passes++;
	cover_pass(d);
	return true;
}

bool drain_run(struct drain *d, GError **error)
{
	d->behind = true;
	if (streams_must_wait(&d->streams))
		return true;
	/* Finish the paused pass first, or a slow reader would never end one. */
	if (d->pass.began) {
		if (!continue_pass(d, error))
			return false;
		if (d->behind || !d->stopped)
			return true;
	}
	return begin_pass(d, error) && continue_pass(d, error);
}

uint64_t drain_ticket(struct drain *d)
{
	d->ticket = d->passes + (d->pass.began ? 2 : 1);
	return d->ticket;
}

static void write_initial(struct drain *d)
{
	initial_write(d->sources.initial, d->streams.writers[STREAM_ORDERED],
		      d->settled, d->now.boottime);
}

static void restate(struct drain *d, bool new_file)
{
	struct sources *s = &d->sources;

	tracks_restate(s->tracks, new_file);
	pool_restate(s->pool, new_file, d->settled);
	inodes_restate(s->inodes);
	counters_restate(s->counters);
	write_statements(d, true);
	if (s->profiles)
		profiles_restate(s->profiles, new_file, d->settled);
	if (!d->started)
		return;
	ordered_restate(s->ordered, d->settled);
	d->poll_due = true;
	if (!d->setup.flight)
		write_initial(d);
}

void drain_restate(struct drain *d)
{
	write_clocks(d);
	restate(d, false);
	/* A failure here will recur in the next pass, which reports it. */
	if (d->started && !d->stopped && drain_take_sleepers(d, NULL))
		write_sleepers(d);
}

void drain_attach(struct drain *d, struct smb_arbiter *arbiter,
		  const uint32_t buffers[NR_STREAMS], const GArray *earlier)
{
	struct smb_writer **writers = d->streams.writers;

	/* The ends of the slices that are still open belong to neither trace. */
	smb_writer_bind(writers[STREAM_SLICES], NULL, 0);
	ordered_restart(d->sources.ordered, d->settled);
	streams_bind(&d->streams, arbiter, buffers);
	d->opened = d->settled;

	/* Importers need these before any event. */
	for (unsigned int i = 0; earlier && i < earlier->len; i++)
		system_write_clocks(writers[STREAM_SYSTEM],
				    &g_array_index(earlier, struct clocks, i));
	write_clocks(d);
	system_write_info(writers[STREAM_SYSTEM], d->settled);
	system_write_stats(writers[STREAM_ORDERED], d->settled, d->setup.rings,
			   FtraceStats_Phase_START_OF_TRACE);
	if (d->started)
		pool_cover_since(d->sources.pool, d->settled);
	streams_flush(&d->streams, 0);
	restate(d, true);
	/* Those that the last file ended with. */
	if (!d->stopped)
		write_sleepers(d);
}

bool drain_start(struct drain *d, GError **error)
{
	struct control *control = d->setup.control;
	bool done;

	if (d->sources.resolver &&
	    !resolver_read_ahead(d->sources.resolver, control, error))
		return false;

	/* Probes first, so that nothing slips between them and the dumps. */
	if (!control_start(control, error) ||
	    !control_clocks(control, &d->now, error))
		return false;
	d->started = true;
	d->settled = d->now.start_time;
	pool_cover_since(d->sources.pool, d->settled);
	inodes_settle(d->sources.inodes, d->settled);
	if (d->setup.symbols)
		symbols_catch_up(d->setup.symbols, d->settled, false);
	write_initial(d);
	if (!ordered_read(d->sources.ordered, d->settled, d->settled, &done,
			  error) ||
	    (!d->setup.flight && !drain_take_sleepers(d, error)))
		return false;
	write_sleepers(d);
	return control_clocks(control, &d->now, error) &&
	       poll_counters(d, error);
}

static void note_unmatched(struct drain *d, uint32_t filters)
{
	if (filters)
		omit(&d->checks.omissions, OMIT_FILTER, FOR_GOOD,
		     "the filter matched nothing: %s",
		     filters & RINGSIDE_FILTER_CGROUPS ?
			     "no cgroup had such a name" :
		     filters & RINGSIDE_FILTER_TASKS ?
			     "no task that it selects ran" :
			     "none of those system calls was made");
}

void drain_stop(struct drain *d, struct summary *summary)
{
	struct capture_outcome outcome = {};

	/* First, so that whatever wakes a sleeper afterwards is still recorded. */
	if (d->started && !d->setup.flight)
		drain_take_sleepers(d, first_error(summary));
	d->stopped = true;
	d->clocks_due = 0;
	d->poll_due = true;
	control_stop(d->setup.control, &outcome, first_error(summary));
	checks_run(&d->checks, d->now.boottime);
	note_unmatched(d, outcome.unmatched);
	summary->duration = outcome.elapsed;
}

static void cover_end(struct drain *d, struct summary *summary)
{
	uint64_t end = pool_cover_until(
		d->sources.pool,
		&(struct cover){ .time = read_until(d),
				 .is_behind = d->behind,
				 .is_last = true,
				 .has_count = !d->setup.shared_trace });

	/* A file that is full ends before the probes stop. */
	if (d->stopped && !d->end_time && end > d->now.start_time)
		summary->duration = end - d->now.start_time;
}

static void end_profiles(struct drain *d, uint64_t time,
			 struct stack_counts *stacks)
{
	uint64_t unread = fetcher_unread(d->setup.fetcher);
	uint64_t unparsed = fetcher_unparsed(d->setup.fetcher);
	struct omissions *o = &d->checks.omissions;

	profiles_end(d->sources.profiles, time, stacks);
	if (unread)
		omit(o, OMIT_UNREAD, FOR_GOOD,
		     "%" PRIu64
		     " of the programs' files could not be read in time, so their frames have no names; is a file system stalled?",
		     unread);
	if (unparsed)
		omit(o, OMIT_UNPARSED, FOR_GOOD,
		     "%" PRIu64
		     " of the programs' files crashed the parser or took it too much memory or time, so their frames lack lines, names or callers",
		     unparsed);
	if (d->stopped && d->setup.profile.capture.heap_tag &&
	    !resolver_heard_programs(d->sources.resolver))
		omit(o, OMIT_SILENT_HEAPS, FOR_GOOD,
		     "no program reported on its heap: static, 32-bit and set-user-ID ones cannot, nor those with their own malloc");
	if (stacks->unkept)
		omit(o, OMIT_HEAP_SAMPLES, FOR_GOOD,
		     "the heaps have too many samples to follow, so some are left out; try a larger --heap-interval");
}

void drain_end(struct drain *d, struct summary *summary)
{
	uint64_t now = recorded_time(&d->now);
	struct sources *s = &d->sources;

	/* While the recording goes on, the record after a loss will mark it. */
	if (d->stopped) {
		pool_end(s->pool);
		ordered_end(s->ordered);
	} else {
		drain_take_sleepers(d, first_error(summary));
	}
	/* If events are left unread, the file ends long before that dump. */
	if (!d->behind)
		write_sleepers(d);
	if (s->profiles)
		end_profiles(d, d->end_time ?: now, &summary->stacks);
	write_statements(d, false);
	summary->unresolved_inodes = inodes_end(s->inodes);
	system_write_stats(d->streams.writers[STREAM_ORDERED], now,
			   d->setup.rings, FtraceStats_Phase_END_OF_TRACE);
	cover_end(d, summary);
}

void drain_count(const struct drain *d, struct summary *summary)
{
	const struct rings *rings = d->setup.rings;

	summary->tally = rings_tally(rings);
	summary->omissions = omissions_since(&d->checks.omissions,
					     d->end_time ? d->opened : 0);
	summary->nr_cpus = rings->cpus;
	for (unsigned int cpu = 0; cpu < rings->cpus; cpu++)
		summary->cpus[cpu] = rings_tally_cpu(rings, cpu, ALL_KINDS);
}
