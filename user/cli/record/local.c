// SPDX-License-Identifier: GPL-2.0-only
/* A recorder in this process: its messages, and the verbs that wait for it. */

#include <glib-unix.h>

#include "base/contact.h"
#include "cli/record/background.h"
#include "cli/record/handle.h"
#include "cli/record/progress.h"
#include "cli/recordings.h"
#include "cli/summary.h"
#include "recorder/cgroup.h"

#define WARNINGS_MAX 8
#define LIVE_TICK_NS (NS_PER_SECOND / 4)

struct local {
	struct recorder_handle handle;
	const struct record_options *options;
	struct recorder *recorder;
	struct proxy *json; /* or NULL */
	int contact;	    /* where "stop" and "snapshot" connect */
	GArray *waiters;    /* those that have, and wait for the summary */
	struct progress progress;
	bool live; /* the progress is being shown */
	bool warned_of_shortfall;
};

static void accept_waiters(struct local *l)
{
	int waiter;

	while ((waiter = contact_accept(l->contact)) >= 0)
		g_array_append_val(l->waiters, waiter);
}

/* "ringside snapshot" sends a byte. "ringside stop" only waits. */
static gboolean on_caller(int fd, GIOCondition condition, void *data)
{
	struct local *l = data;

	for (unsigned int i = 0; i < l->waiters->len; i++)
		if (g_array_index(l->waiters, int, i) == fd)
			g_array_remove_index_fast(l->waiters, i);
	if (contact_peek(fd))
		recorder_snapshot(l->recorder, "snapshot", fd);
	else
		close(fd);
	return G_SOURCE_REMOVE;
}

static gboolean on_contact(int listener, GIOCondition condition, void *data)
{
	struct local *l = data;
	unsigned int known = l->waiters->len;

	accept_waiters(l);
	for (; known < l->waiters->len; known++)
		g_unix_fd_add(g_array_index(l->waiters, int, known),
			      G_IO_IN | G_IO_HUP, on_caller, l);
	return G_SOURCE_CONTINUE;
}

static void on_tick(void *data)
{
	struct local *l = data;
	g_autofree char *shortfall = NULL;

	/* Under --flight they are accepted at once, to hear what they ask. */
	if (!l->options->flight.length)
		accept_waiters(l);
	for (unsigned int i = 0; i < l->waiters->len; i++)
		contact_beat(g_array_index(l->waiters, int, i));

	if (l->live)
		progress_show(&l->progress, recorder_progress(l->recorder));
	if (l->recorder && !l->warned_of_shortfall)
		shortfall = summary_shortfall(recorder_summary(l->recorder));
	if (shortfall) {
		say("warning: %s", shortfall);
		l->warned_of_shortfall = true;
	}
}

static void on_stopping(void *data)
{
	struct local *l = data;

	l->live = false;
	progress_erase(&l->progress);
}

static void on_stalled(void *data, const char *name, bool rest)
{
	say("waiting for %s%s; interrupt to give up", name,
	    rest ? " to take the rest" : "");
}

/* A writer that is stuck must not hold our socket or a pipe open. */
static void on_forked(void *data)
{
	close(((struct local *)data)->contact);
	background_ready(-1);
}

static void on_snapshot(void *data, const struct trigger *trigger, int client,
			const struct summary *summary, const char *failure)
{
	const struct local *l = data;
	g_autoptr(json_t) reply = NULL;
	g_autofree char *line = NULL;

	if (summary) {
		say("%s: wrote %s to %s", trigger->text,
		    format_time(summary->duration).text,
		    is_stdout(summary->file) ? "its caller's file" :
					       summary->file);
		reply = summary_to_json(summary, l->options->strict);
		json_put_text(reply, "trigger", trigger->text);
		json_put_number(reply, "trigger_tid", trigger->tid);
	} else {
		say("no snapshot for %s: %s", trigger->text, failure);
		reply = json_pack("{sb so}", "ok", false, "error",
				  json_text(failure));
	}
	line = json_line(reply);
	if (client >= 0)
		contact_reply(client, line);
}

/* Prints the summary, and gives it to --json and to those who wait. */
static void publish(struct local *l, const struct summary *summary)
{
	g_autoptr(json_t) json = summary_to_json(summary, l->options->strict);
	g_autofree char *line = json_line(json);
	g_autoptr(GError) error = NULL;
	bool ok = summary_is_ok(summary, l->options->strict);

	summary_print(summary);
	if (l->json) {
		proxy_ask_to_keep_text(l->json, line);
		patience_await(recorder_patience(l->recorder), l->json,
			       ok ? SYNC_LIMIT_NS : STALL_LIMIT_NS, &error);
	}
	if (error)
		say("%s", error->message);
	l->handle.ok = ok && !error;

	accept_waiters(l);
	for (unsigned int i = 0; i < l->waiters->len; i++)
		contact_reply(g_array_index(l->waiters, int, i), line);
}

static void on_done(void *data, const struct summary *summary)
{
	struct local *l = data;

	if (summary)
		publish(l, summary);
	while (g_source_remove_by_user_data(l))
		continue;
	g_clear_pointer(&l->json, proxy_free);
	close(l->contact);
	for (unsigned int i = 0; i < l->waiters->len; i++)
		close(g_array_index(l->waiters, int, i));
	l->handle.done = true;
}

static void end_local(struct recorder_handle *handle, enum ending how)
{
	recorder_end(((struct local *)handle)->recorder, how);
}

static void snapshot_local(struct recorder_handle *handle)
{
	recorder_snapshot(((struct local *)handle)->recorder, "SIGUSR1", -1);
}

static void free_local(struct recorder_handle *handle)
{
	struct local *l = (struct local *)handle;

	if (!handle->done)
		on_done(l, NULL);
	g_clear_pointer(&l->recorder, recorder_free);
	g_array_unref(l->waiters);
	g_free(l);
}

/* The caller frees the selection, triggers and cgroup, even after a failure. */
static bool choose(const struct record_options *options,
		   struct setup_config *what, GError **error)
{
	struct event_lists lists = { (char **)options->events->pdata,
				     (char **)options->excluded->pdata,
				     options->generic_lane };
	struct capture_filter *filter = &what->capture.filter;
	pid_t launcher = options->launcher ?: getpid();

	what->profile = options->profile;
	what->capture =
		(struct capture_config){ .flight = options->flight,
					 .filter = options->filter,
					 .ring_size = options->ring_size,
					 .name = options->name };
	what->launcher = options->has_command ? launcher : 0;
	filter->cgroup = NULL;
	if (options->user_heap)
		what->profile.capture.heap_tag = launcher;
	if (options->only_command)
		filter->children_of = launcher;

	what->selection = selection_new(what->catalog, &lists, error);
	if (what->selection)
		what->trigger_events = selection_names(
			what->catalog, (char **)options->trigger_events->pdata,
			error);
	if (!what->trigger_events || !options->filter.cgroup)
		return what->trigger_events;
	filter->cgroup = find_cgroup(options->filter.cgroup, error);
	return filter->cgroup;
}

static bool is_live(const struct record_options *options)
{
	return isatty(STDERR_FILENO) && !options->background &&
	       !options->flight.length;
}

static struct recorder_config config_of(struct local *l)
{
	const struct record_options *options = l->options;

	return (struct recorder_config){
		.files = options->files,
		.flight = { options->flight.length, options->after,
			    options->cooldown },
		.duration = options->duration,
		.tick_period = is_live(options) ? LIVE_TICK_NS : NS_PER_SECOND,
		.poll_period = options->flight.length ? 0 :
							options->poll_period,
		.interrupt_fds = { options->interrupt_fd, options->front_fd },
		.callbacks = { l, on_tick, on_stopping, on_done, on_stalled,
			       on_forked, on_snapshot },
	};
}

/* An event that is named outright is an error if missing, and never skipped. */
static bool names_each_event(const struct record_options *options)
{
	g_autofree char *all = g_strjoinv(",", (char **)options->events->pdata);

	return *all && !strpbrk(all, "@*?[");
}

static void warn(const struct local *l, const struct catalog *catalog,
		 GPtrArray *warnings)
{
	uint64_t size = recorder_summary(l->recorder)->ring_size;

	if (l->options->ring_size && size != l->options->ring_size)
		say("rounded -b up to %s", format_size_option(size).text);
	if (!catalog->tracefs && !names_each_event(l->options))
		say("warning: tracefs cannot be read here, so events outside the fast lane, such as frequencies and reclaim, are left out" SEE_DOCTOR);
	for (unsigned int i = 0; i < MIN(warnings->len, WARNINGS_MAX); i++)
		say("warning: %s", (char *)warnings->pdata[i]);
	if (warnings->len > WARNINGS_MAX)
		say("and %u more warnings", warnings->len - WARNINGS_MAX);
}

static bool configure(struct local *l, struct setup_config what, GError **error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	char contact[CONTACT_NAME_SIZE];

	if (l->options->json.name) {
		l->json = patience_open(recorder_patience(l->recorder),
					&l->options->json, error);
		if (!l->json)
			return false;
	}
	l->contact = contact_listen(contact, error);
	if (l->contact < 0)
		return false;

	what.capture.contact = contact;
	if (!recorder_configure(l->recorder, &what, warnings, error)) {
		g_prefix_error(error, "cannot record: ");
		return false;
	}
	warn(l, what.catalog, warnings);
	return true;
}

/* Takes @control. */
static bool prepare(struct local *l, struct control *control, GError **error)
{
	struct catalog catalog = catalog_open(control_list(control, error));
	struct setup_config what = { .catalog = &catalog };
	struct recorder_config config = config_of(l);
	bool ok;

	if (catalog.fast && choose(l->options, &what, error))
		l->recorder = recorder_new(control, NULL, &config, error);
	else
		control_close(control);
	ok = l->recorder && configure(l, what, error);

	g_clear_pointer(&what.selection, g_array_unref);
	g_clear_pointer(&what.trigger_events, g_tree_unref);
	g_free((char *)what.capture.filter.cgroup);
	catalog_clear(&catalog);
	return ok;
}

static void begin_flight(struct local *l)
{
	uint64_t size = recorder_summary(l->recorder)->ring_size;

	g_unix_fd_add(l->contact, G_IO_IN, on_contact, l);
	if (isatty(STDERR_FILENO))
		say("keeping the last %s in %s for each CPU; 'ringside snapshot' writes it",
		    format_time(l->options->flight.length).text,
		    format_size_option(size).text);
}

struct recorder_handle *local_start(struct control *control,
				    const struct record_options *options,
				    GError **error)
{
	struct local *l = g_new(struct local, 1);

	*l = (struct local){
		.handle = { .end = end_local,
			    .snapshot = snapshot_local,
			    .free = free_local },
		.options = options,
		.contact = -1,
		.waiters = g_array_new(FALSE, FALSE, sizeof(int)),
		.progress.beside_command = options->has_command,
	};
	if (!prepare(l, control, error) ||
	    !recorder_start(l->recorder, error)) {
		free_local(&l->handle);
		return NULL;
	}

	l->live = is_live(options);
	if (l->live)
		progress_show(&l->progress, recorder_progress(l->recorder));
	if (options->flight.length)
		begin_flight(l);
	return &l->handle;
}
