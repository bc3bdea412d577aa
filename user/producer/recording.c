// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <unistd.h>

#include "producer/events.h"
#include "producer/perf.h"
#include "producer/recording.h"

#define RING_SIZE_DEFAULT (2U << 20)
#define LARGE_MEMORY (7L << 30)
#define PERIOD_DEFAULT_MS 1000
#define POLL_MIN_MS 10
#define NS_PER_MS 1000000ULL

static void give_up(struct recording *r, GError *error)
{
	notes_add(r->notes, "cannot record: %s", error->message);
	g_error_free(error);
	g_clear_pointer(&r->recorder, recorder_free);
}

static const char *size_option(const struct recording *r)
{
	return r->perf ? "perf_event_config.ring_buffer_pages" :
			 "ftrace_config.buffer_size_kb";
}

static void on_done(void *data, const struct summary *summary)
{
	struct recording *r = data;

	if (recorder_summary(r->recorder)->hung_up)
		notes_add(r->notes,
			  "'ringside stop' ended the kernel's events early");
	if (summary && summary->error)
		notes_add(r->notes, "cannot record: %s",
			  summary->error->message);
	else if (summary && summary->tally.lost)
		notes_add(r->notes,
			  "%" PRIu64
			  " events were lost in the kernel; try a larger %s",
			  summary->tally.lost, size_option(r));
}

void recording_start(struct recording *r)
{
	GError *error = NULL;

	if (!recorder_start(r->recorder, &error))
		give_up(r, error);
}

static uint32_t shorter(uint32_t period, uint32_t other)
{
	return period && other ? MIN(period, other) : MAX(period, other);
}

static void aim(struct recording *r, enum stream stream,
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

/* As traced_probes has it. */
static uint64_t default_ring_size(void)
{
	return sysconf(_SC_PHYS_PAGES) * getpagesize() < LARGE_MEMORY ?
		       RING_SIZE_DEFAULT :
		       4 * RING_SIZE_DEFAULT;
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
		size = MAX(size, default_ring_size());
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

static void note_omissions_of(struct recording *r)
{
	const struct omissions *all = &recorder_summary(r->recorder)->omissions;

	for_each_omission(cause, all)
		if (cause != OMIT_SKIPPED)
			notes_add(r->notes, "%s", all->messages[cause]);
}

/* Takes @control. */
static bool make_recorder(struct recording *r, struct control *control,
			  struct smb_arbiter *arbiter,
			  const struct setup_config *what, GError **error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct recorder_config config = {
		.arbiter = arbiter,
		.tick_period = (r->drain_ms ?: PERIOD_DEFAULT_MS) * NS_PER_MS,
		.poll_period = r->poll_ms * NS_PER_MS,
		.interrupt_fds = { -1, -1 },
		.callbacks = { r, .done = on_done },
	};

	memcpy(config.buffers, r->buffers, sizeof(config.buffers));
	r->recorder = recorder_new(control, NULL, &config, error);
	if (r->recorder &&
	    !recorder_configure(r->recorder, what, warnings, error))
		g_clear_pointer(&r->recorder, recorder_free);
	for (unsigned int i = 0; i < warnings->len; i++)
		notes_add(r->notes, "%s", (char *)warnings->pdata[i]);
	if (r->recorder)
		note_omissions_of(r);
	return r->recorder;
}

static bool open_module(struct recording *r, const GPtrArray *configs,
			struct smb_arbiter *arbiter, GError **error)
{
	static unsigned int count;
	g_autofree char *name =
		g_strdup_printf("producer-%d-%u", getpid(), ++count);
	struct control *control = control_open(error);
	struct catalog catalog;
	struct setup_config what = {
		.capture = { .ring_size = r->ring_size ?: RING_SIZE_DEFAULT,
			     .name = name },
		.catalog = &catalog,
		.shared_trace = true,
	};
	struct capture_filter *filter = &what.capture.filter;

	if (!control)
		return false;
	catalog = catalog_open(control_list(control, error));
	if (catalog.fast && (!r->perf || perf_read(r->perf, &what.profile,
						   filter, r->notes, error))) {
		what.selection = choose(r, configs, &catalog, filter);
		make_recorder(r, control, arbiter, &what, error);
		g_array_unref(what.selection);
	} else {
		control_close(control);
	}

	g_clear_pointer(&filter->cpus, g_array_unref);
	g_clear_pointer(&filter->syscalls, g_array_unref);
	g_clear_pointer(&filter->syscalls_32, g_array_unref);
	catalog_clear(&catalog);
	return r->recorder;
}

void recording_init(struct recording *r, const GPtrArray *configs,
		    struct smb_arbiter *arbiter, struct notes *notes)
{
	g_autoptr(GError) first = NULL;
	GError *error = NULL;

	*r = (struct recording){ .notes = notes };
	if (!take_configs(r, configs))
		return;

	/* Sizes that were chosen for ftrace can be more than the module allows. */
	if (!open_module(r, configs, arbiter, &error) &&
	    r->ring_size > RING_SIZE_DEFAULT) {
		first = g_steal_pointer(&error);
		r->ring_size = RING_SIZE_DEFAULT;
		open_module(r, configs, arbiter, &error);
	}
	if (error)
		give_up(r, error);
	else if (first)
		notes_add(notes, "%s is lowered to %u: %s", size_option(r),
			  r->perf ? 2 * RING_SIZE_DEFAULT / getpagesize() :
				    RING_SIZE_DEFAULT >> 10,
			  first->message);
}
