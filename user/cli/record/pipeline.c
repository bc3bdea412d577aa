// SPDX-License-Identifier: GPL-2.0-only

#include <glib-unix.h>
#include <poll.h>
#include <sys/timerfd.h>

#include "base/units.h"
#include "base/contact.h"
#include "cli/record/filters.h"
#include "cli/record/pipeline.h"
#include "cli/summary.h"
#include "cli/watch.h"

#define WARNINGS_MAX 8
#define START_TIME_MAX_NS (60 * NS_PER_SECOND)
#define RING_SIZE_DEFAULT (4U << 20)

uint64_t affordable_ring_size(uint64_t size)
{
	uint64_t memory = sysconf(_SC_PHYS_PAGES) * getpagesize();
	uint64_t share = memory / 16 / sysconf(_SC_NPROCESSORS_CONF);

	return MIN(size, 1ULL << (g_bit_storage(share) - 1));
}

static bool choose_events(struct pipeline *p, GError **error)
{
	const struct record_options *options = p->options;
	struct event_lists lists = { (char **)options->events->pdata,
				     (char **)options->excluded->pdata,
				     options->generic_lane };

	p->config.selection = selection_new(&p->catalog, &lists, error);
	if (p->config.selection)
		p->config.trigger_events = selection_names(
			&p->catalog, (char **)options->trigger_events->pdata,
			error);
	return p->config.trigger_events;
}

bool pipeline_open(struct pipeline *p, struct recorder *recorder,
		   struct control *control,
		   const struct record_options *options, GError **error)
{
	struct capture_filter *filter = &p->config.capture.filter;

	*p = (struct pipeline){
		.options = options,
		.recorder = recorder,
		.control = control,
		.catalog = catalog_open(control_list(control, error)),
		.config = { .capture = { .filter = options->filter,
					 .ring_size =
						 options->ring_size ?:
							 affordable_ring_size(
								 RING_SIZE_DEFAULT),
					 .name = options->name },
			    .profile = options->profile,
			    .catalog = &p->catalog },
		.contact = -1,
		.waiters = g_array_new(FALSE, FALSE, sizeof(int)),
		.clock_watch = -1,
		.deadline = -1,
	};
	if (!p->catalog.fast || !choose_events(p, error))
		return false;

	if (options->user_heap)
		p->config.profile.capture.heap_tag = options->launcher ?:
									 getpid();
	if (options->only_command)
		filter->children_of = options->launcher ?: getpid();
	if (filter->cgroup)
		filter->cgroup = p->cgroup =
			filter_find_cgroup(filter->cgroup, error);
	return p->cgroup || !options->filter.cgroup;
}

/* If so, none was skipped: one that cannot be had is an error. */
static bool names_each_event(const struct record_options *options)
{
	g_autofree char *all = g_strjoinv(",", (char **)options->events->pdata);

	return *all && !strpbrk(all, "@*?[");
}

static void warn(const struct pipeline *p, GPtrArray *warnings)
{
	uint64_t size = sources_rings(p->sources)->layout.ring_size;

	if (p->options->ring_size && size != p->options->ring_size)
		say("rounded -b up to %s", format_size_option(size).text);
	if (!p->catalog.tracefs && !names_each_event(p->options))
		say("warning: tracefs cannot be read here, so events outside the fast lane, such as frequencies and reclaim, are left out" SEE_DOCTOR);
	for (unsigned int i = 0; i < MIN(warnings->len, WARNINGS_MAX); i++)
		say("warning: %s", (char *)warnings->pdata[i]);
	if (warnings->len > WARNINGS_MAX)
		say("and %u more warnings", warnings->len - WARNINGS_MAX);
}

static void accept_waiters(struct pipeline *p)
{
	int waiter;

	while ((waiter = contact_accept(p->contact)) >= 0)
		g_array_append_val(p->waiters, waiter);
}

void pipeline_beat(struct pipeline *p)
{
	/* A flight recorder accepts its callers itself, to hear what they ask. */
	if (!p->options->flight.length)
		accept_waiters(p);
	for (unsigned int i = 0; i < p->waiters->len; i++)
		contact_beat(g_array_index(p->waiters, int, i));
}

/* For when the main loop is not running. */
static bool is_end_wanted(const struct pipeline *p)
{
	struct pollfd causes[] = {
		{ .fd = p->options->interrupt_fd, .events = POLLIN },
		{ .fd = p->sources ? control_device(p->control) : -1 },
	};

	return p->impatient || poll(causes, G_N_ELEMENTS(causes), 0) > 0;
}

bool pipeline_await(struct pipeline *p, struct proxy *proxy,
		    uint64_t stall_limit, GError **error)
{
	struct pollfd answer = { .fd = proxy_fd(proxy), .events = POLLIN };
	struct stall stall = {};
	bool said_waiting = false;

	while (poll(&answer, 1, WATCH_PERIOD_MS) <= 0) {
		uint64_t stalled = stall_length(&stall, proxy_progress(proxy));
		const char *name = output_name(proxy_name(proxy));

		pipeline_beat(p);
		if (stalled >= stall_limit && is_end_wanted(p)) {
			proxy_abandon(proxy);
			return fail_with(
				error, ETIMEDOUT,
				"gave up on %s, which does not respond", name);
		}
		if (stalled >= stall_limit && !said_waiting) {
			say("waiting for %s; interrupt to give up", name);
			said_waiting = true;
		}
	}
	return proxy_answer(proxy, error);
}

struct proxy *pipeline_open_file(struct pipeline *p,
				 const struct destination *to, GError **error)
{
	struct proxy *proxy = proxy_new(to, error);

	if (!proxy)
		return NULL;
	proxy_ask(proxy, PROXY_OPEN);
	if (!pipeline_await(p, proxy, STALL_LIMIT_NS, error))
		g_clear_pointer(&proxy, proxy_free);
	return proxy;
}

bool pipeline_configure(struct pipeline *p, GError **error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct sources_config config = p->config;
	char contact[CONTACT_NAME_SIZE];

	if (p->options->json.name) {
		p->json = pipeline_open_file(p, &p->options->json, error);
		if (!p->json)
			return false;
	}
	p->contact = contact_listen(contact, error);
	if (p->contact < 0)
		return false;

	config.capture.contact = contact;
	p->sources = sources_new(p->control, &config, warnings, error);
	if (!p->sources) {
		g_prefix_error(error, "cannot record: ");
		return false;
	}
	warn(p, warnings);
	return true;
}

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_BOOTTIME, &time);
	return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

uint64_t pipeline_elapsed(const struct pipeline *p)
{
	return now() - p->start;
}

static gboolean on_hangup(int fd, GIOCondition condition, void *data)
{
	struct pipeline *p = data;

	p->recorder->end(p->recorder, END_NOW);
	return G_SOURCE_REMOVE;
}

static gboolean on_deadline(int fd, GIOCondition condition, void *data)
{
	struct pipeline *p = data;

	p->recorder->end(p->recorder, END_PATIENTLY);
	return G_SOURCE_REMOVE;
}

/* A timer that never expires, but that a clock step or a resume cancels. */
static void watch_clock(int fd)
{
	struct itimerspec never = { .it_value.tv_sec = INT64_MAX };

	timerfd_settime(fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never,
			NULL);
}

static gboolean on_clock_change(int fd, GIOCondition condition, void *data)
{
	struct pipeline *p = data;

	watch_clock(fd);
	sources_clock_changed(p->sources);
	p->recorder->advance(p->recorder);
	return G_SOURCE_CONTINUE;
}

bool pipeline_start(struct pipeline *p, GError **error)
{
	uint64_t limit = p->options->duration;

	p->clock_watch = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC);
	p->deadline = timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC);
	if (p->clock_watch < 0 || p->deadline < 0)
		return fail_errno(error, "cannot make a timer");
	watch_clock(p->clock_watch);

	p->start = now();
	/* The time runs from the end of the start, but that too must have a limit. */
	if ((limit && !control_stop_after(p->control, limit + START_TIME_MAX_NS,
					  error)) ||
	    !sources_start(p->sources, error) ||
	    (limit && !control_stop_after(p->control, limit, error)))
		return false;

	timerfd_settime(
		p->deadline, 0,
		&(struct itimerspec){
			.it_value.tv_sec = (time_t)(limit / NS_PER_SECOND),
			.it_value.tv_nsec = (long)(limit % NS_PER_SECOND) },
		NULL);
	g_unix_fd_add(p->deadline, G_IO_IN, on_deadline, p);
	g_unix_fd_add(control_device(p->control), G_IO_HUP, on_hangup, p);
	g_unix_fd_add(p->clock_watch, G_IO_IN, on_clock_change, p);
	return true;
}

void pipeline_publish(struct pipeline *p, json_t *summary)
{
	g_autofree char *line = json_line(summary);
	g_autoptr(GError) error = NULL;

	p->recorder->ok = summary_ok(summary);
	summary_print(summary);
	if (p->json) {
		proxy_ask_to_keep_text(p->json, line);
		pipeline_await(p, p->json,
			       p->recorder->ok ? SYNC_LIMIT_NS : STALL_LIMIT_NS,
			       &error);
	}
	if (error) {
		say("%s", error->message);
		p->recorder->ok = false;
	}

	accept_waiters(p);
	for (unsigned int i = 0; i < p->waiters->len; i++)
		contact_reply(g_array_index(p->waiters, int, i), line);
}

void pipeline_close(struct pipeline *p)
{
	while (g_source_remove_by_user_data(p))
		continue;
	g_clear_pointer(&p->sources, sources_free);
	g_clear_pointer(&p->json, proxy_free);
	g_clear_pointer(&p->config.selection, g_array_unref);
	g_clear_pointer(&p->config.trigger_events, g_tree_unref);
	catalog_clear(&p->catalog);
	g_free(p->cgroup);

	g_array_append_vals(p->waiters,
			    (int[]){ p->contact, p->clock_watch, p->deadline },
			    3);
	for (unsigned int i = 0; i < p->waiters->len; i++)
		close(g_array_index(p->waiters, int, i));
	g_array_unref(p->waiters);

	/* Last, since this is what "ringside stop" waits for. */
	control_close(p->control);
	p->recorder->done = true;
}
