// SPDX-License-Identifier: GPL-2.0-only

#include "base/files.h"
#include "recorder/setup.h"
#include "sources/calls/layout.h"

#define IMPORTER_CPUS_MAX 1024
#define FILE_NAMES "ringside/file_names"
#define BPF_PROGRAMS "ringside/bpf_programs"
#define CALLS "ringside/calls"
#define EXEC_ARGUMENTS "ringside/exec_arguments"

bool setup_is_fast(const struct setup *s, const char *name)
{
	return selection_lane(s->selection, name) == LANE_FAST;
}

static bool wants_file_names(const struct setup *s)
{
	return setup_is_fast(s, FILE_NAMES) ||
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

static char **fast_events(const struct setup *s,
			  const struct setup_config *config)
{
	const struct catalog *catalog = config->catalog;
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();

	for_each_chosen(event, s->selection)
		if (event->lane == LANE_FAST)
			g_strv_builder_add(names, event->name);
	if (s->file_names)
		g_strv_builder_add(names, FILE_NAMES);
	add_profile_events(names, &s->profile);
	if (profiles_anything(&s->profile) &&
	    has_event(catalog->fast, BPF_PROGRAMS))
		g_strv_builder_add(names, BPF_PROGRAMS);
	if (config->calls)
		g_strv_builder_add(names, CALLS);
	if (config->calls && has_event(catalog->fast, EXEC_ARGUMENTS))
		g_strv_builder_add(names, EXEC_ARGUMENTS);
	if (s->probes->len)
		g_strv_builder_add(names, "ringside/functions");
	return g_strv_builder_end(names);
}

static void warn(const struct setup *s, GPtrArray *warnings)
{
	g_ptr_array_extend(warnings, s->skipped, (GCopyFunc)(void *)g_strdup,
			   NULL);
	if (sysconf(_SC_NPROCESSORS_CONF) > IMPORTER_CPUS_MAX)
		g_ptr_array_add(
			warnings,
			g_strdup(
				"Perfetto's importer refuses a trace with events of CPU 1024 or above; ringside's own readers take it"));
}

static bool enable_triggers(struct setup *s, const struct setup_config *config,
			    GError **error)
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

/* A member of the group gets the calls with their registers alone. */
static bool plan_calls(struct setup *s, GError **error)
{
	g_autoptr(GArray) plans = layout_plans();
	GError *cause = NULL;

	if (control_plan_calls(s->control, plans, &cause))
		return true;
	s->lacks_operands = cause->code == EPERM;
	g_propagate_error(s->lacks_operands ? NULL : error, cause);
	return s->lacks_operands;
}

static bool add_probes(struct setup *s, GError **error)
{
	for (unsigned int id = 0; id < s->probes->len; id++) {
		const struct probe *probe = s->probes->pdata[id];
		g_autoptr(GError) cause = NULL;

		if (control_add_probe(s->control, id, &probe->place, &cause))
			continue;
		if (probe->name)
			g_prefix_error(&cause, "%s: ", probe->name);
		if (probe->is_required || probe->kind != PROBE_KERNEL ||
		    cause->code == EPERM) {
			g_propagate_error(error, g_steal_pointer(&cause));
			return false;
		}
		g_ptr_array_add(s->skipped, g_strdup(cause->message));
	}
	return true;
}

static bool configure(struct setup *s, const struct setup_config *config,
		      GError **error)
{
	struct capture_config capture = config->capture;
	g_auto(GStrv) events = NULL;
	struct capture_layout layout;

	if (!plans_read(s->plans, config->catalog, s->selection, s->skipped,
			error))
		return false;

	s->file_names = wants_file_names(s) &&
			has_event(config->catalog->fast, FILE_NAMES);
	s->lacks_file_names = wants_file_names(s) && !s->file_names;
	if (setup_is_fast(s, "sched/sched_blocked_reason") ||
	    plans_name_functions(s->plans) || profiles_anything(&s->profile)) {
		/* A flight recorder names old events, and a profile names very many. */
		if (!s->flight && !profiles_anything(&s->profile))
			s->symbols = symbols_new_asking("/proc", s->control);
		s->symbols = s->symbols ?: symbols_new("/proc");
		capture.sched_text_start = symbols_scheduler(s->symbols).start;
		capture.sched_text_end = symbols_scheduler(s->symbols).end;
	}

	capture.profile = s->profile.capture;
	capture.events = events = fast_events(s, config);
	if (!control_configure(s->control, &capture, &layout, error))
		return false;
	s->rings = rings_map(control_device(s->control), &layout, error);
	return s->rings &&
	       plans_enable(s->plans, s->control, s->skipped, error) &&
	       enable_triggers(s, config, error) &&
	       (!config->calls || plan_calls(s, error)) &&
	       add_probes(s, error) &&
	       (!timebase_is_on(&s->profile.timebase) ||
		timebase_enable(&s->profile.timebase, config->catalog,
				s->control, error));
}

bool setup_init(struct setup *s, struct control *control,
		const struct setup_config *config, GPtrArray *warnings,
		GError **error)
{
	*s = (struct setup){
		.control = control,
		.selection = g_array_ref(config->selection),
		.plans = plans_new(),
		.profile = config->profile,
		.skipped = config->probes ?
				   g_ptr_array_copy(config->probes->skipped,
						    (GCopyFunc)(void *)g_strdup,
						    NULL) :
				   g_ptr_array_new_with_free_func(g_free),
		.probes = config->probes ?
				  g_ptr_array_ref(config->probes->all) :
				  g_ptr_array_new(),
		.flight = config->capture.flight.length,
		.shared_trace = config->shared_trace,
	};
	s->waits = setup_is_fast(s, "ringside/waits") &&
		   setup_is_fast(s, "sched/sched_switch") &&
		   setup_is_fast(s, "sched/sched_waking");
	if (profiles_anything(&s->profile))
		s->fetcher = fetcher_new(warnings);
	if (!configure(s, config, error))
		return false;
	warn(s, warnings);
	return true;
}

void setup_clear(struct setup *s)
{
	g_clear_pointer(&s->fetcher, fetcher_free);
	g_clear_pointer(&s->rings, rings_free);
	g_clear_pointer(&s->symbols, symbols_free);
	g_ptr_array_unref(s->skipped);
	g_ptr_array_unref(s->probes);
	plans_free(s->plans);
	g_array_unref(s->selection);
}
