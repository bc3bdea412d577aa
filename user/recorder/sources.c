// SPDX-License-Identifier: GPL-2.0-only

#include "base/memory.h"
#include "recorder/sources.h"
#include "sources/files/inode_map.h"

#define INODE_NAMES_SIZE (8U << 20)

static void add_profiles(struct sources *s, const struct setup *setup,
			 const struct streams *streams,
			 const struct clocks *now)
{
	s->resolver = resolver_new(&(struct resolver_config){
		.profile = &setup->profile,
		.cpus = setup->rings->cpus,
		.tasks = s->tasks,
		.mounts = s->mounts,
		.fetcher = setup->fetcher,
		.symbols = setup->symbols,
		.now = now,
	});
	s->profiles = profiles_new(&(struct profiles_config){
		.profile = &setup->profile,
		.cpus = setup->rings->cpus,
		.samples_writer = streams->writers[STREAM_SAMPLES],
		.heaps_writer = streams->writers[STREAM_HEAPS],
		.tasks = s->tasks,
		.tracks = s->tracks,
		.now = now,
	});
}

static enum hot_schedule schedule_of(const struct setup *setup)
{
	if (setup->waits)
		return HOT_WAITS;
	return setup_is_fast(setup, "sched/sched_switch") ? HOT_SWITCHES :
							    HOT_NO_SWITCHES;
}

void sources_init(struct sources *s, const struct setup *setup,
		  const struct streams *streams, struct checks *checks,
		  const struct clocks *now)
{
	struct smb_writer **writers = (struct smb_writer **)streams->writers;

	s->tasks = tasks_new();
	s->tracks = tracks_new(writers[STREAM_SLICES]);
	s->mounts = mounts_new("/proc");
	s->inodes = inodes_new(s->mounts, memory_share(INODE_NAMES_SIZE, 32),
			       inode_map_write, writers[STREAM_FILES]);
	s->counters = counters_new(setup->selection, writers[STREAM_COUNTERS],
				   writers[STREAM_PROCESSES], s->tracks,
				   s->tasks);
	if (profiles_anything(&setup->profile))
		add_profiles(s, setup, streams, now);
	s->ordered = ordered_new(&(struct ordered_config){
		.control = setup->control,
		.rings = setup->rings,
		.streams = streams,
		.tasks = s->tasks,
		.tracks = s->tracks,
		.inodes = s->inodes,
		.mounts = s->mounts,
		.probes = setup->probes,
		.subject = &s->subject,
		.checks = checks,
		.symbols = setup->symbols,
		.resolver = s->resolver,
		.profiles = s->profiles,
		.block_slices =
			setup_is_fast(setup, "ringside/block_requests") &&
			setup_is_fast(setup, "block/block_rq_complete"),
		.file_names = setup->file_names,
		.flight = setup->flight,
	});
	s->initial = initial_new(setup->selection, setup->plans);
	s->pool = pool_new(setup->rings, s->tasks, setup->plans,
			   writers + STREAM_HOT,
			   &(struct encoder){ .symbols = setup->symbols,
					      .inodes = s->inodes,
					      .tracks = s->tracks,
					      .mounts = s->mounts,
					      .initial = s->initial },
			   schedule_of(setup));
	if (setup->waits)
		s->sleepers = sleepers_new(s->mounts);
	if (setup->shared_trace)
		tracks_leave_tasks(s->tracks);
}

void sources_clear(struct sources *s)
{
	subject_clear(&s->subject);
	g_clear_pointer(&s->sleepers, sleepers_free);
	g_clear_pointer(&s->pool, pool_free);
	g_clear_pointer(&s->initial, initial_free);
	g_clear_pointer(&s->ordered, ordered_free);
	g_clear_pointer(&s->profiles, profiles_free);
	g_clear_pointer(&s->resolver, resolver_free);
	g_clear_pointer(&s->counters, counters_free);
	g_clear_pointer(&s->inodes, inodes_free);
	g_clear_pointer(&s->mounts, mounts_free);
	g_clear_pointer(&s->tracks, tracks_free);
	g_clear_pointer(&s->tasks, tasks_free);
}
