// SPDX-License-Identifier: GPL-2.0-only

#include <glib-unix.h>
#include <inttypes.h>

#include "producer/events.h"
#include "producer/perf.h"
#include "producer/recording.h"
#include "recorder/drain.h"

#define RING_SIZE_DEFAULT (2U << 20)
#define PERIOD_DEFAULT_MS 1000
#define POLL_MIN_MS 10

struct recording {
	struct smb_arbiter *arbiter;
	struct notes *notes;
	uint32_t buffers[NR_STREAMS];
	uint64_t ring_size;
	uint32_t drain_ms;
	uint32_t poll_ms;
	const PerfEventConfig *perf; /* or NULL */

	/* Both NULL once it has ended. */
	struct control *control;
	struct sources *sources;
	unsigned int rings_watch; /* a source's id, or 0 */

	bool started;
	bool stopping;
	bool restated;	    /* for the end */
	uint64_t flush_due; /* a ticket, or 0 */
	bool restate_due;
};

static void pass(struct recording *r);

static void release(struct recording *r)
{
	while (g_source_remove_by_user_data(r))
		continue;
	r->rings_watch = 0;
	if (r->sources)
		sources_detach(r->sources);
	g_clear_pointer(&r->sources, sources_free);
	g_clear_pointer(&r->control, control_close);
}

static void give_up(struct recording *r, GError *error)
{
	notes_add(r->notes, "cannot record: %s", error->message);
	g_error_free(error);
	release(r);
}

static const char *size_option(const struct recording *r)
{
	return r->perf ? "perf_event_config.ring_buffer_pages" :
			 "ftrace_config.buffer_size_kb";
}

static void end(struct recording *r)
{
	uint64_t lost;

	sources_end(r->sources);

	lost = rings_tally(sources_rings(r->sources)).lost;
	if (lost)
		notes_add(r->notes,
			  "%" PRIu64
			  " events were lost in the kernel; try a larger %s",
			  lost, size_option(r));
	release(r);
}

static gboolean on_rings(int fd, GIOCondition condition, void *r)
{
	pass(r);
	return G_SOURCE_CONTINUE;
}

/* Full rings stay readable, so they are not watched while they have to wait. */
static void watch_rings(struct recording *r, bool watch)
{
	if (!watch)
		g_clear_handle_id(&r->rings_watch, g_source_remove);
	else if (!r->rings_watch)
		r->rings_watch = g_unix_fd_add(control_device(r->control),
					       G_IO_IN, on_rings, r);
}

/* Whether one more drain is needed before a flush or the end. */
static bool needs_more(struct recording *r)
{
	if (sources_behind(r->sources))
		return false;
	if (!r->stopping || r->restated)
		return !sources_reached(r->sources, r->flush_due);

	/* A ring buffer may have overwritten the tasks; a drain polls them. */
	sources_restate(r->sources);
	r->restated = true;
	return true;
}

static void pass(struct recording *r)
{
	GError *error = NULL;

	do {
		if (!sources_drain(r->sources, &error)) {
			give_up(r, error);
			return;
		}
	} while (needs_more(r));

	watch_rings(r, !sources_behind(r->sources));
	if (r->restate_due && !smb_arbiter_congested(r->arbiter)) {
		sources_restate(r->sources);
		r->restate_due = false;
	}

	if (sources_behind(r->sources) || !(r->stopping || r->flush_due)) {
		smb_arbiter_commit(r->arbiter, 0);
	} else if (r->stopping) {
		end(r);
	} else {
		sources_flush(r->sources, 0);
		r->flush_due = 0;
	}
}

static bool is_live(const struct recording *r)
{
	return r->started && r->sources;
}

bool recording_advance(struct recording *r)
{
	if (is_live(r) && (!r->rings_watch || r->restate_due))
		pass(r);
	return !is_live(r) || !(r->stopping || r->flush_due);
}

void recording_flush(struct recording *r)
{
	if (is_live(r)) {
		r->flush_due = sources_ticket(r->sources);
		pass(r);
	}
}

void recording_restate(struct recording *r)
{
	if (is_live(r)) {
		r->restate_due = true;
		pass(r);
	}
}

void recording_stop(struct recording *r)
{
	GError *error = NULL;

	if (!is_live(r)) {
		release(r);
	} else if (r->stopping || sources_stop(r->sources, &error)) {
		r->stopping = true;
		pass(r);
	} else {
		give_up(r, error);
	}
}

static gboolean on_hangup(int fd, GIOCondition condition, void *data)
{
	struct recording *r = data;

	notes_add(r->notes, "'ringside stop' ended the kernel's events early");
	recording_stop(r);
	return G_SOURCE_REMOVE;
}

static gboolean on_tick(void *r)
{
	pass(r);
	return G_SOURCE_CONTINUE;
}

static gboolean on_poll(void *data)
{
	struct recording *r = data;

	sources_poll_due(r->sources);
	pass(r);
	return G_SOURCE_CONTINUE;
}

void recording_start(struct recording *r)
{
	GError *error = NULL;

	if (!r->sources)
		return;

	r->started = true;
	sources_attach(r->sources, r->arbiter, r->buffers);
	if (!sources_start(r->sources, &error)) {
		give_up(r, error);
		return;
	}

	g_timeout_add(r->drain_ms ?: PERIOD_DEFAULT_MS, on_tick, r);
	if (r->poll_ms)
		g_timeout_add(r->poll_ms, on_poll, r);
	watch_rings(r, true);
}

static uint32_t shorter(uint32_t period, uint32_t other)
{
	return period && other ? MIN(period, other) : MAX(period, other);
}

static void aim(struct recording *r, enum sources_stream stream,
		const struct config *config)
{
	uint32_t *buffer = &r->buffers[stream];

	*buffer = *buffer ?: config->fields.target_buffer;
	if (*buffer != config->fields.target_buffer)
		notes_add(
			r->notes,
			"%s is there more than once, and all of it goes to the first one's target_buffer",
			source_name(config->kind));
}

static void take_ftrace(struct recording *r, const struct config *config)
{
	const FtraceConfig *ftrace = &config->fields.ftrace_config;
	uint64_t size = ftrace->buffer_size_kb * 1024ULL;

	aim(r, STREAM_HOT, config);
	aim(r, STREAM_ORDERED, config);
	aim(r, STREAM_COUNTERS, config);
	aim(r, STREAM_SLICES, config);

	if (!size || ftrace->buffer_size_lower_bound)
		size = MAX(size, RING_SIZE_DEFAULT);
	r->ring_size = MAX(r->ring_size, size);
	r->drain_ms = shorter(r->drain_ms, ftrace->drain_period_ms);
}

static void take_process_stats(struct recording *r, const struct config *config)
{
	uint32_t period =
		config->fields.process_stats_config.proc_stats_poll_ms;

	aim(r, STREAM_PROCESSES, config);
	if (period && period < POLL_MIN_MS)
		notes_add(
			r->notes,
			"process_stats_config.proc_stats_poll_ms is raised to %d",
			POLL_MIN_MS);
	if (period)
		r->poll_ms = shorter(r->poll_ms, MAX(period, POLL_MIN_MS));
}

/* The ring of stacks is twice the size that is asked of the module. */
static void take_perf(struct recording *r, const struct config *config)
{
	r->perf = &config->fields.perf_event_config;
	aim(r, STREAM_SAMPLES, config);
	r->ring_size =
		MAX((uint64_t)r->perf->ring_buffer_pages * getpagesize() / 2,
		    RING_SIZE_DEFAULT);
	r->drain_ms = r->perf->ring_buffer_read_period_ms;
}

/* The service writes clocks and SystemInfo itself, as its config asks. */
static bool take_configs(struct recording *r, const GPtrArray *configs)
{
	for (unsigned int i = 0; i < configs->len; i++) {
		const struct config *config = configs->pdata[i];

		if (config->kind == SOURCE_FTRACE)
			take_ftrace(r, config);
		else if (config->kind == SOURCE_PROCESS_STATS)
			take_process_stats(r, config);
		else if (config->kind == SOURCE_INODE_FILE_MAP)
			aim(r, STREAM_FILES, config);
		else if (config->kind == SOURCE_PERF)
			take_perf(r, config);
	}
	return r->buffers[STREAM_HOT] || r->buffers[STREAM_PROCESSES] ||
	       r->perf;
}

static GArray *choose(struct recording *r, const GPtrArray *configs,
		      const struct catalog *catalog,
		      struct capture_filter *filter)
{
	g_autoptr(GTree) names = catalog_names_new();
	GArray *selection;

	for (unsigned int i = 0; i < configs->len; i++) {
		const struct config *config = configs->pdata[i];

		if (config->kind == SOURCE_FTRACE)
			events_add(catalog, &config->fields.ftrace_config,
				   names, filter, r->notes);
	}
	if (r->poll_ms)
		catalog_match(catalog, "counters/process_memory", names);

	selection = events_select(catalog, names, r->buffers[STREAM_FILES],
				  r->notes);
	for_each_chosen(event, selection)
		if (event->lane == LANE_POLLED)
			r->poll_ms = r->poll_ms ?: PERIOD_DEFAULT_MS;
	return selection;
}

static bool configure(struct recording *r, const GPtrArray *configs,
		      GError **error)
{
	static unsigned int count;
	g_autofree char *name =
		g_strdup_printf("producer-%d-%u", getpid(), ++count);
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct catalog catalog = catalog_open(control_list(r->control, error));
	struct sources_config config = {
		.capture = { .ring_size = r->ring_size ?: RING_SIZE_DEFAULT,
			     .name = name },
		.catalog = &catalog,
		.shared_trace = true,
	};
	struct capture_filter *filter = &config.capture.filter;

	if (r->perf)
		perf_read(r->perf, &config.profile, filter, r->notes);
	if (catalog.fast) {
		config.selection = choose(r, configs, &catalog, filter);
		r->sources = sources_new(r->control, &config, warnings, error);
		g_array_unref(config.selection);
	}
	for (unsigned int i = 0; i < warnings->len; i++)
		notes_add(r->notes, "%s", (char *)warnings->pdata[i]);

	g_clear_pointer(&filter->cpus, g_array_unref);
	g_clear_pointer(&filter->syscalls, g_array_unref);
	g_clear_pointer(&filter->syscalls_32, g_array_unref);
	catalog_clear(&catalog);
	return r->sources;
}

static bool open_module(struct recording *r, const GPtrArray *configs,
			GError **error)
{
	r->control = control_open(error);
	if (r->control && configure(r, configs, error))
		return true;
	g_clear_pointer(&r->control, control_close);
	return false;
}

struct recording *recording_new(const GPtrArray *configs,
				struct smb_arbiter *arbiter,
				struct notes *notes)
{
	g_autofree struct recording *r = g_new0(struct recording, 1);
	g_autoptr(GError) first = NULL;
	GError *error = NULL;

	r->arbiter = arbiter;
	r->notes = notes;
	if (!take_configs(r, configs))
		return NULL;

	/* Sizes that were chosen for ftrace can be more than the module allows. */
	if (!open_module(r, configs, &error) &&
	    r->ring_size > RING_SIZE_DEFAULT) {
		first = g_steal_pointer(&error);
		r->ring_size = RING_SIZE_DEFAULT;
		open_module(r, configs, &error);
	}
	if (error) {
		give_up(r, error);
		return NULL;
	}

	if (first)
		notes_add(notes, "%s is lowered to %u: %s", size_option(r),
			  r->perf ? 2 * RING_SIZE_DEFAULT / getpagesize() :
				    RING_SIZE_DEFAULT >> 10,
			  first->message);
	g_unix_fd_add(control_device(r->control), G_IO_HUP, on_hangup, r);
	return g_steal_pointer(&r);
}

void recording_free(struct recording *r)
{
	release(r);
	g_free(r);
}
