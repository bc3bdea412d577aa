// SPDX-License-Identifier: GPL-2.0-only
/* Configures a recording, and puts together what reads it. */

#include "base/files.h"
#include "recorder/state.h"
#include "sources/files/inode_map.h"

#define INODE_NAMES_SIZE (8U << 20)
#define IMPORTER_CPUS_MAX 1024
#define FILE_NAMES "ringside/file_names"

static bool is_fast(const struct sources *s, const char *name)
{
	return selection_lane(s->selection, name) == LANE_FAST;
}

static bool wants_file_names(const struct sources *s)
{
	return is_fast(s, FILE_NAMES) ||
	       (plans_name_inodes(s->plans) &&
		!selection_excludes(s->selection, FILE_NAMES));
}

static void add_profile_events(GStrvBuilder *names,
			       const struct profile_config *profile)
{
	if (profiles_anything(profile))
		g_strv_builder_add(names, "ringside/mappings");
	if (profile->off_cpu)
		g_strv_builder_add(names, "ringside/off_cpu");
	if (profile->kernel_heap)
		g_strv_builder_add(names, "ringside/slab");
	if (profile->capture.heap_tag)
		g_strv_builder_add(names, "ringside/malloc");
}

static char **fast_events(const struct sources *s)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();

	for_each_chosen(event, s->selection)
		if (event->lane == LANE_FAST)
			g_strv_builder_add(names, event->name);
	if (s->file_names)
		g_strv_builder_add(names, FILE_NAMES);
	add_profile_events(names, &s->profile);
	return g_strv_builder_end(names);
}

static void warn(const struct sources *s, const struct catalog *catalog,
		 GPtrArray *warnings)
{
	const char *lines[4] = {};
	uint64_t on = 1;

	if (s->symbols && !symbols_scheduler(s->symbols).end)
		lines[0] =
			"kernel functions will have no names, as /proc/kallsyms hides its addresses; they take root, and kernel.kptr_restrict below 2";
	if (wants_file_names(s) && !s->file_names)
		lines[1] =
			"inodes will have no paths, as this kernel cannot be hooked for them";
	if (is_fast(s, "ftrace/print") && catalog->tracefs &&
	    read_number(catalog->tracefs, "tracing_on", &on) && !on)
		lines[2] =
			"writes to trace_marker cannot arrive while tracefs's tracing_on is 0; 'ringside mark' still works";
	if (sysconf(_SC_NPROCESSORS_CONF) > IMPORTER_CPUS_MAX)
		lines[3] =
			"Perfetto's importer refuses a trace with events of CPU 1024 or above; ringside's own readers take it";

	for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
		if (lines[i])
			g_ptr_array_add(warnings, g_strdup(lines[i]));
}

static bool enable_triggers(struct sources *s,
			    const struct sources_config *config, GError **error)
{
	const char *name;

	if (!config->trigger_events)
		return true;

	for_each_name(name, config->trigger_events) {
		g_autofree char *folder = catalog_folder(config->catalog, name);
		uint64_t id;

		if (!folder || !read_number(folder, "id", &id))
			return fail_with(
				error, ENOENT,
				"%s cannot be a trigger, as tracefs has no such event",
				name);
		if (!control_add_event(s->control, id,
				       catalog_is_unfiltered(name), true,
				       error)) {
			g_prefix_error(error, "%s: ", name);
			return false;
		}
	}
	return true;
}

static bool configure(struct sources *s, const struct sources_config *config,
		      GPtrArray *warnings, GError **error)
{
	struct capture_config capture = config->capture;
	g_auto(GStrv) events = NULL;
	struct capture_layout layout;

	if (!plans_read(s->plans, config->catalog, s->selection, warnings,
			error))
		return false;

	s->file_names = wants_file_names(s) &&
			has_event(config->catalog->fast, FILE_NAMES);
	if (is_fast(s, "sched/sched_blocked_reason") ||
	    plans_name_functions(s->plans) || profiles_anything(&s->profile)) {
		s->symbols = symbols_new("/proc");
		capture.sched_text_start = symbols_scheduler(s->symbols).start;
		capture.sched_text_end = symbols_scheduler(s->symbols).end;
	}
	warn(s, config->catalog, warnings);

	capture.profile = s->profile.capture;
	capture.events = events = fast_events(s);
	if (!control_configure(s->control, &capture, &layout, error))
		return false;
	s->rings = rings_map(control_device(s->control), &layout, error);
	return s->rings &&
	       plans_enable(s->plans, s->control, warnings, error) &&
	       enable_triggers(s, config, error) &&
	       (!timebase_is_on(&s->profile.timebase) ||
		timebase_enable(&s->profile.timebase, config->catalog,
				s->control, error)) &&
	       control_clocks(s->control, &s->now, error);
}

static void build_profiles(struct sources *s)
{
	s->resolver = resolver_new(&(struct resolver_config){
		.profile = &s->profile,
		.cpus = s->rings->cpus,
		.tasks = s->tasks,
		.mounts = s->mounts,
		.fetcher = s->fetcher,
		.symbols = s->symbols,
		.now = &s->now,
	});
	s->profiles = profiles_new(&(struct profiles_config){
		.profile = &s->profile,
		.cpus = s->rings->cpus,
		.samples_writer = s->writers[STREAM_SAMPLES],
		.heaps_writer = s->writers[STREAM_HEAPS],
		.tasks = s->tasks,
		.tracks = s->tracks,
		.now = &s->now,
	});
	s->outcome.has_stacks = true;
}

static void build(struct sources *s)
{
	struct smb_writer **writers = s->writers;

	s->nr_writers = STREAM_HOT + pool_size(s->rings->cpus);
	for (unsigned int i = 0; i < s->nr_writers; i++)
		writers[i] = smb_writer_new(
			NULL, 0, i >= STREAM_HOT ? SMB_LAYOUT_1 : SMB_LAYOUT_4);
	smb_writer_let_grow(writers[STREAM_ORDERED]);
	smb_writer_let_grow(writers[STREAM_SLICES]);

	s->tasks = tasks_new();
	s->tracks = tracks_new(writers[STREAM_SLICES]);
	s->mounts = mounts_new("/proc");
	s->inodes = inodes_new(s->mounts, INODE_NAMES_SIZE, inode_map_write,
			       writers[STREAM_FILES]);
	s->counters = counters_new(s->selection, writers[STREAM_COUNTERS],
				   writers[STREAM_PROCESSES], s->tracks,
				   s->tasks);
	if (profiles_anything(&s->profile))
		build_profiles(s);
	s->ordered = ordered_new(&(struct ordered_config){
		.control = s->control,
		.rings = s->rings,
		.writer = writers[STREAM_ORDERED],
		.tree_writer = writers[STREAM_PROCESSES],
		.tasks = s->tasks,
		.tracks = s->tracks,
		.inodes = s->inodes,
		.resolver = s->resolver,
		.profiles = s->profiles,
		.block_slices = is_fast(s, "ringside/block_requests") &&
				is_fast(s, "block/block_rq_complete"),
		.file_names = s->file_names,
		.flight = s->flight,
		.must_wait = sources_must_wait,
		.triggered = sources_triggered,
		.data = s,
	});
	s->pool = pool_new(s->rings, s->tasks, s->plans, writers + STREAM_HOT,
			   &(struct encoder){ .symbols = s->symbols,
					      .inodes = s->inodes,
					      .tracks = s->tracks },
			   is_fast(s, "sched/sched_switch"));
}

struct sources *sources_new(struct control *control,
			    const struct sources_config *config,
			    GPtrArray *warnings, GError **error)
{
	struct sources *s = g_new0(struct sources, 1);

	s->control = control;
	s->selection = g_array_ref(config->selection);
	s->profile = config->profile;
	s->plans = plans_new();
	s->size_limit = UINT64_MAX;
	s->flight = config->capture.flight.length;
	s->clocks = g_array_new(FALSE, FALSE, sizeof(struct clocks));
	if (profiles_anything(&s->profile))
		s->fetcher = fetcher_new(warnings);
	if (!configure(s, config, warnings, error)) {
		sources_free(s);
		return NULL;
	}

	s->last_drain = s->now.boottime;
	build(s);
	if (config->shared_trace)
		tracks_leave_tasks(s->tracks);
	return s;
}

void sources_detach(struct sources *s)
{
	for (unsigned int i = 0; i < s->nr_writers; i++)
		smb_writer_unbind(s->writers[i]);
	s->arbiter = NULL;
}

void sources_free(struct sources *s)
{
	g_clear_pointer(&s->pool, pool_free);
	g_clear_pointer(&s->ordered, ordered_free);
	g_clear_pointer(&s->profiles, profiles_free);
	g_clear_pointer(&s->resolver, resolver_free);
	g_clear_pointer(&s->fetcher, fetcher_free);
	g_clear_pointer(&s->counters, counters_free);
	g_clear_pointer(&s->inodes, inodes_free);
	g_clear_pointer(&s->mounts, mounts_free);
	g_clear_pointer(&s->tracks, tracks_free);
	g_clear_pointer(&s->tasks, tasks_free);
	for (unsigned int i = 0; i < s->nr_writers; i++)
		g_clear_pointer(&s->writers[i], smb_writer_free);
	g_clear_pointer(&s->rings, rings_free);
	g_clear_pointer(&s->symbols, symbols_free);
	g_clear_pointer(&s->frozen, frozen_free);
	g_array_unref(s->clocks);
	plans_free(s->plans);
	g_array_unref(s->selection);
	g_free(s);
}
