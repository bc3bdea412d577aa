// SPDX-License-Identifier: GPL-2.0-only
/* A recorder in this process: its messages, and the verbs that wait for it. */

#include <glib-unix.h>

#include "base/contact.h"
#include "cli/doorbell.h"
#include "cli/record/background.h"
#include "cli/record/choice.h"
#include "cli/record/handle.h"
#include "cli/record/progress.h"
#include "cli/record/readback.h"
#include "cli/summary.h"
#include "redact/redactor.h"

#define WARNINGS_MAX 8
#define LIVE_TICK_NS (NS_PER_SECOND / 4)
/* So that a user who may fire triggers cannot keep the recorder busy. */
#define DOORBELL_PAUSE_MS 20

struct local {
	struct recorder_handle handle;
	const struct record_options *options;
	struct recorder *recorder;
	struct proxy *json; /* or NULL */
	int contact;	    /* where "stop" and "snapshot" connect */
	GArray *waiters;    /* those that have, and wait for the summary */
	struct progress progress;
	bool live; /* the progress is being shown */
	bool warned[NR_OMISSIONS];
	struct redactor *redactor; /* or NULL */
	struct tellers *tellers;
	int doorbell; /* or -1 */
	char *doorbell_path;
};

static void accept_waiters(struct local *l)
{
	int waiter;

	while ((waiter = contact_accept(l->contact)) >= 0)
		g_array_append_val(l->waiters, waiter);
}

/* "ringside snapshot" and "ringside reload" send a byte. "ringside stop" only waits. */
static gboolean on_caller(int fd, GIOCondition condition, void *data)
{
	int request = contact_peek(fd);
	struct local *l = data;

	for (unsigned int i = 0; i < l->waiters->len; i++)
		if (g_array_index(l->waiters, int, i) == fd)
			g_array_remove_index_fast(l->waiters, i);
	if (request == ASK_FOR_SNAPSHOT)
		recorder_snapshot(l->recorder, "snapshot", fd);
	else if (request == ASK_FOR_RELOAD && l->handle.reloader < 0)
		l->handle.reloader = fd;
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

static gboolean on_doorbell(int fd, GIOCondition condition, void *data);

static gboolean listen_for_doorbell(void *data)
{
	g_unix_fd_add(((struct local *)data)->doorbell, G_IO_IN, on_doorbell,
		      data);
	return G_SOURCE_REMOVE;
}

static gboolean on_doorbell(int fd, GIOCondition condition, void *data)
{
	char text[sizeof("user:") + DOORBELL_TEXT_MAX] = "user:";
	struct local *l = data;
	pid_t pid;

	/* First, as the end of the recording removes all our sources. */
	g_timeout_add(DOORBELL_PAUSE_MS, listen_for_doorbell, l);
	if (doorbell_hear(fd, text + strlen(text), &pid))
		recorder_fire(l->recorder, text, pid);
	return G_SOURCE_REMOVE;
}

/* For whoever would otherwise learn of them only at a far end. */
static void warn_of_omissions(struct local *l)
{
	const struct omissions *all = &recorder_summary(l->recorder)->omissions;

	if (!l->options->flight.length && !l->options->background &&
	    !isatty(STDERR_FILENO))
		return;
	for_each_omission(cause, all) {
		if (l->warned[cause] || cause == OMIT_SKIPPED ||
		    cause == OMIT_SNAPSHOT)
			continue;
		progress_erase(&l->progress);
		say("warning: %s", all->messages[cause]);
		l->warned[cause] = true;
	}
}

static void beat(void *data)
{
	struct local *l = data;

	/* Under --flight they are accepted at once, to hear what they ask. */
	if (!l->options->flight.length)
		accept_waiters(l);
	for (unsigned int i = 0; i < l->waiters->len; i++)
		contact_beat(g_array_index(l->waiters, int, i));
}

static void on_tick(void *data)
{
	struct local *l = data;

	beat(l);
	tellers_reap(l->tellers);
	if (l->recorder)
		warn_of_omissions(l);
	if (l->live)
		progress_show(&l->progress, recorder_progress(l->recorder));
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
	close(((struct local *)data)->doorbell);
	background_ready(-1);
}

static void on_snapshot(void *data, const struct snapshot_news *news)
{
	const struct local *l = data;
	g_autoptr(json_t) reply = NULL;
	g_autofree char *line = NULL;

	tell(l->tellers, l->options, news);
	if (news->client < 0)
		return;

	if (news->summary) {
		reply = summary_to_json(news->summary, l->options->strict);
		json_put_text(reply, "trigger", news->trigger->text);
		json_put_number(reply, "trigger_tid", news->trigger->tid);
	} else {
		reply = json_pack("{sb so}", "ok", false, "error",
				  json_text(news->failure));
	}
	line = json_line(reply);
	contact_reply(news->client, line);
}

/* Only the file can say how many events got into it. The others count as lost. */
static struct summary count_saved(struct local *l, struct summary s)
{
	bool is_file = s.cut == CUT_PART && s.error->code != ETIMEDOUT &&
		       !is_stdout(s.file) && l->options->files.output.fd < 0 &&
		       g_file_test(s.file, G_FILE_TEST_IS_REGULAR);
	g_autoptr(json_t) report = is_file ? report_on(s.file, beat, l) : NULL;
	const json_t *events = json_object_get(report, "events");
	uint64_t saved = s.earlier_events + json_integer_value(events);

	if (!events && s.cut != CUT_ALL)
		return s;
	s.tally.lost += s.tally.events - MIN(saved, s.tally.events);
	s.tally.events = saved;
	s.duration =
		(uint64_t)json_integer_value(json_object_get(report, "duration_ns")) ?:
			s.duration;
	s.nr_cpus = 0;
	s.cut = CUT_COUNTED;
	return s;
}

/* Prints the summary, and gives it to --json and to those who wait. */
static void publish(struct local *l, const struct summary *summary)
{
	g_autoptr(json_t) json = summary_to_json(summary, l->options->strict);
	g_autofree char *line = json_line(json);
	g_autoptr(GError) error = NULL;
	bool ok = summary_is_ok(summary, l->options->strict);

	summary_print(summary);
	if (l->redactor && summary->totals.bytes)
		say("%s", redactor_statement());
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

	if (summary) {
		struct summary saved = count_saved(l, *summary);

		publish(l, &saved);
	}
	if (l->doorbell >= 0) {
		unlink(l->doorbell_path);
		close(l->doorbell);
	}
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
	g_clear_pointer(&l->redactor, redactor_free);
	g_array_unref(l->waiters);
	g_free(l->doorbell_path);
	close(handle->reloader);
	g_free(l);
}

static bool is_live(const struct record_options *options)
{
	return isatty(STDERR_FILENO) && !options->background &&
	       !options->flight.length;
}

static struct recorder_config config_of(struct local *l)
{
	const struct record_options *options = l->options;
	struct files_config files = options->files;

	files.redactor = l->redactor;
	return (struct recorder_config){
		.files = files,
		.flight = { options->flight.length, options->after,
			    options->cooldown, options->snapshot_at_end },
		.is_unattended = options->background || getenv("INVOCATION_ID"),
		.duration = options->duration,
		.tick_period = is_live(options) ? LIVE_TICK_NS : NS_PER_SECOND,
		.poll_period = options->flight.length ? 0 :
							options->poll_period,
		.interrupt_fds = { options->interrupt_fd, options->front_fd },
		.callbacks = { l, on_tick, on_stopping, on_done, on_stalled,
			       on_forked, on_snapshot },
	};
}

static void warn(struct local *l, GPtrArray *warnings)
{
	uint64_t size = recorder_summary(l->recorder)->ring_size;

	if (l->options->ring_size && size != l->options->ring_size)
		say("rounded -b up to %s", format_size_option(size).text);
	for (unsigned int i = 0; i < MIN(warnings->len, WARNINGS_MAX); i++)
		say("warning: %s", (char *)warnings->pdata[i]);
	if (warnings->len > WARNINGS_MAX)
		say("and %u more warnings", warnings->len - WARNINGS_MAX);
	warn_of_omissions(l);
}

static bool open_doorbell(struct local *l, GError **error)
{
	g_autofree char *pid = g_strdup_printf("pid-%d", getpid());

	l->doorbell_path = doorbell_path(l->options->name ?: pid);
	l->doorbell = doorbell_open(l->doorbell_path, l->options->trigger_users,
				    error);
	if (l->doorbell >= 0)
		listen_for_doorbell(l);
	return l->doorbell >= 0;
}

static bool configure(struct local *l, struct setup_config what,
		      GPtrArray *warnings, GError **error)
{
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
	warn(l, warnings);
	return !l->options->trigger_users->len || open_doorbell(l, error);
}

/* Takes @control. */
static bool prepare(struct local *l, struct control *control, GError **error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct recorder_config config = config_of(l);
	struct choice choice;
	bool ok;

	if (choice_init(&choice, control, l->options, warnings, error))
		l->recorder = recorder_new(control, NULL, &config, error);
	else
		control_close(control);
	ok = l->recorder && configure(l, choice.what, warnings, error);
	choice_clear(&choice);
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
				    struct tellers *tellers, GError **error)
{
	struct local *l = g_new(struct local, 1);

	*l = (struct local){
		.handle = { .end = end_local,
			    .snapshot = snapshot_local,
			    .free = free_local,
			    .reloader = -1 },
		.options = options,
		.contact = -1,
		.doorbell = -1,
		.tellers = tellers,
		.redactor = options->redact ? redactor_new() : NULL,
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
