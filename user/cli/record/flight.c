// SPDX-License-Identifier: GPL-2.0-only
/* The flight recorder: when it takes a snapshot, and how it ends. */

#include <glib-unix.h>

#include "base/units.h"
#include "base/contact.h"
#include "recorder/files/series.h"
#include "cli/record/sizing.h"
#include "cli/record/snapshot.h"
#include "cli/recordings.h"
#include "cli/summary.h"
#include "recorder/history.h"

#define TICK_MS 1000

struct flight {
	struct recorder recorder;
	struct pipeline p;
	char *output; /* absolute, as callers are in other folders */
	struct destination to;
	struct proxy *proxy; /* idle, but it keeps our place in the series */
	GError *error;	     /* the first */

	GQueue asked; /* snapshots, of which the first may be being written */
	unsigned int writing; /* the source that waits for its writer, or 0 */
	GArray *writers;      /* that have not been reaped */
	unsigned int timer;   /* for --after, or 0 */
	bool ending;

	char *shortfall; /* the first, once there has been one */
	uint64_t snapshots;
	struct tally tally;
	struct totals totals;
	struct stack_counts stacks;
};

static void advance(struct recorder *recorder);

static GError **first_error(struct flight *f)
{
	return f->error ? NULL : &f->error;
}

static void release(struct flight *f)
{
	while (g_source_remove_by_user_data(f))
		continue;
	g_queue_clear_full(&f->asked, (GDestroyNotify)snapshot_free);
	g_clear_pointer(&f->proxy, proxy_free);
	g_clear_pointer(&f->to.series, series_free);
	pipeline_close(&f->p);
}

static void finish(struct flight *f)
{
	g_auto(GStrv) files = series_names(f->to.series);
	g_autoptr(json_t) summary = NULL;

	sources_stop(f->p.sources, first_error(f));
	summary = summary_new(&(struct outcome){
		.file = *files ? files[g_strv_length(files) - 1] : "",
		.files = files,
		.totals = f->totals,
		.duration = sources_outcome(f->p.sources)->capture.elapsed,
		.sources = f->p.sources,
		.error = f->error,
	});

	/* The counts are those of the snapshots, not of what the rings saw. */
	json_array_clear(json_object_get(summary, "cpus"));
	summary_set(summary, "snapshots", f->snapshots);
	summary_set(summary, "events", f->tally.events);
	summary_set(summary, "lost", f->tally.lost);
	if (json_object_get(summary, "stacks"))
		summary_set_stacks(summary, &f->stacks);
	if (f->p.options->strict && f->tally.lost)
		json_object_set_new(summary, "ok", json_false());
	if (f->shortfall)
		summary_warn(summary, f->shortfall);

	pipeline_publish(&f->p, summary);
	release(f);
}

/* A failed snapshot is no reason to stop, but it is the recording's result. */
static void conclude(struct flight *f, struct snapshot *snapshot,
		     json_t *summary)
{
	const char *file = json_text_at(summary, "file");
	const char *failure =
		json_string_value(json_object_get(summary, "error"));
	g_autofree char *line = json_line(summary);

	g_queue_remove(&f->asked, snapshot);
	if (failure) {
		say("no snapshot for %s: %s", snapshot->trigger.text, failure);
		if (snapshot->client < 0)
			(void)fail_with(first_error(f), EIO, "%s", failure);
	} else {
		f->snapshots++;
		f->tally.events += summary_get(summary, "events");
		f->tally.lost += summary_get(summary, "lost");
		f->totals.bytes += summary_get(summary, "bytes");
		f->totals.chunks += summary_get(summary, "chunks");
		f->totals.patches += summary_get(summary, "patches");
		f->stacks.total += summary_get(summary, "stacks");
		f->stacks.cut += summary_get(summary, "stacks_cut");
		f->stacks.failed += summary_get(summary, "stacks_failed");
		if (!is_stdout(file))
			series_add(f->to.series, file, true);
		say("%s: wrote %s to %s", snapshot->trigger.text,
		    format_time(summary_get(summary, "duration_ns")).text,
		    is_stdout(file) ? "its caller's file" : file);
	}

	if (snapshot->client >= 0)
		contact_reply(snapshot->client, line);
	json_decref(summary);
	snapshot_free(snapshot);
}

static gboolean on_written(int fd, GIOCondition condition, void *data)
{
	struct flight *f = data;
	struct snapshot *snapshot = g_queue_peek_head(&f->asked);

	f->writing = 0;
	conclude(f, snapshot, snapshot_end(snapshot));
	advance(data);
	return G_SOURCE_REMOVE;
}

static gboolean on_due(void *data)
{
	struct flight *f = data;

	f->timer = 0;
	advance(data);
	return G_SOURCE_REMOVE;
}

static void begin_next(struct flight *f, struct snapshot *snapshot)
{
	uint64_t due = snapshot->trigger.time + f->p.options->after,
		 now = flight_now(f->p.sources);
	g_autoptr(GError) error = NULL;

	if (now < due && !f->ending) {
		f->timer = g_timeout_add((due - now) / 1000000 + 1, on_due, f);
		return;
	}

	if (!snapshot_begin(snapshot, &f->to, &f->p, &error)) {
		conclude(f, snapshot, snapshot_failure(error->message));
		return;
	}
	g_array_append_val(f->writers, snapshot->writer);
	f->writing = g_unix_fd_add(snapshot->result, G_IO_IN | G_IO_HUP,
				   on_written, f);
}

static void advance(struct recorder *recorder)
{
	struct flight *f = (struct flight *)recorder;

	if (!sources_drain(f->p.sources, first_error(f)))
		f->ending = true;
	if (f->ending)
		g_clear_handle_id(&f->timer, g_source_remove);

	while (!f->writing && !f->timer && f->asked.length)
		begin_next(f, g_queue_peek_head(&f->asked));
	if (f->ending && !f->asked.length)
		finish(f);
}

static void ask(struct flight *f, const struct trigger *trigger, int client)
{
	struct snapshot snapshot = { *trigger, client, .result = -1 };

	if (f->ending) {
		close(client);
		return;
	}

	/* However slow the disk is, one that nobody waits for is enough. */
	for (const GList *each = g_queue_peek_nth_link(&f->asked, !!f->writing);
	     client < 0 && each; each = each->next)
		if (((const struct snapshot *)each->data)->client < 0)
			return;
	g_queue_push_tail(&f->asked, g_memdup2(&snapshot, sizeof(snapshot)));
}

static void on_trigger(const struct trigger *trigger, void *f)
{
	ask(f, trigger, -1);
}

static void ask_now(struct flight *f, const char *text, int client)
{
	struct trigger trigger = { .tid = client < 0 ? 0 :
						       contact_peer(client) };

	sources_drain(f->p.sources, first_error(f));
	trigger.time = flight_now(f->p.sources);
	g_strlcpy(trigger.text, text, sizeof(trigger.text));
	ask(f, &trigger, client);
	advance(&f->recorder);
}

static void take_snapshot(struct recorder *recorder)
{
	if (!recorder->done)
		ask_now((struct flight *)recorder, "SIGUSR1", -1);
}

/* "ringside snapshot" sends a byte. "ringside stop" only waits. */
static gboolean on_caller(int fd, GIOCondition condition, void *data)
{
	struct flight *f = data;
	GArray *waiters = f->p.waiters;

	for (unsigned int i = 0; i < waiters->len; i++)
		if (g_array_index(waiters, int, i) == fd)
			g_array_remove_index_fast(waiters, i);

	if (contact_peek(fd))
		ask_now(f, "snapshot", fd);
	else
		close(fd);
	return G_SOURCE_REMOVE;
}

static gboolean on_contact(int listener, GIOCondition condition, void *data)
{
	struct flight *f = data;
	int fd;

	while ((fd = contact_accept(listener)) >= 0) {
		g_array_append_val(f->p.waiters, fd);
		g_unix_fd_add(fd, G_IO_IN | G_IO_HUP, on_caller, f);
	}
	return G_SOURCE_CONTINUE;
}

static gboolean on_rings(int fd, GIOCondition condition, void *f)
{
	/* After "ringside stop" the device stays ready, and the tick will do. */
	advance(f);
	return !(condition & G_IO_HUP);
}

static void check_coverage(struct flight *f)
{
	g_autoptr(GArray) all = control_status(f->p.control, NULL);
	const struct recording_status *own =
		all ? find_recording(all,
				     sources_rings(f->p.sources)->layout.id) :
		      NULL;

	f->shortfall = own ? flight_shortfall(own) : NULL;
	if (f->shortfall)
		say("warning: %s", f->shortfall);
}

static void drop(struct flight *f, struct snapshot *snapshot, const char *why)
{
	if (snapshot->writer) {
		kill(snapshot->writer, SIGKILL);
		g_clear_handle_id(&f->writing, g_source_remove);
	}
	conclude(f, snapshot, snapshot_failure(why));
}

/*
 * Callers cannot wait for a writer that is stuck. What a trigger has caught
 * can, as the file system may come back, unless the user wants the end.
 */
static void check_writer(struct flight *f)
{
	static const char why[] = "gave up, as the output takes no more";
	struct snapshot *first = g_queue_peek_head(&f->asked);

	if (stall_length(&first->stall, cpu_time_of(first->writer)) <
	    SYNC_LIMIT_NS)
		return;

	/* It may be that caller's own pipe, and then the others can go on. */
	if (first->client >= 0 && !f->p.impatient) {
		drop(f, first, why);
		return;
	}

	for (GList *each = f->asked.head, *next; each; each = next) {
		struct snapshot *snapshot = each->data;

		next = each->next;
		if (f->p.impatient || snapshot->client >= 0)
			drop(f, snapshot, why);
	}
}

static gboolean on_tick(void *data)
{
	struct flight *f = data;

	pipeline_beat(&f->p);
	for (const GList *each = f->asked.head; each; each = each->next)
		contact_beat(((const struct snapshot *)each->data)->client);

	snapshots_reap(f->writers);
	if (f->writing)
		check_writer(f);
	if (!f->shortfall)
		check_coverage(f);
	advance(data);
	return G_SOURCE_CONTINUE;
}

static void end(struct recorder *recorder, enum ending how)
{
	struct flight *f = (struct flight *)recorder;

	if (recorder->done)
		return;
	if (how == END_AND_DISCARD && !f->writing) {
		release(f);
		return;
	}

	/* Asked twice, it gives up on what is left. */
	if (f->p.impatient && how == END_NOW) {
		(void)fail_with(first_error(f), EINTR, "gave up on a snapshot");
		if (f->writing)
			kill(((struct snapshot *)g_queue_peek_head(&f->asked))
				     ->writer,
			     SIGKILL);
		finish(f);
		return;
	}
	f->p.impatient |= how == END_NOW;

	/* A trigger that has fired by now still gets its snapshot. */
	sources_drain(f->p.sources, first_error(f));
	f->ending = true;
	advance(recorder);
}

/* Now, and not on the day that a trigger fires. */
static bool check_output(struct flight *f, GError **error)
{
	const struct record_options *options = f->p.options;

	f->output = g_canonicalize_filename(options->output.name, NULL);
	f->to = (struct destination){
		.name = f->output,
		.fd = -1,
		.series = series_new(f->output, options->keep, error),
	};
	if (f->to.series)
		f->proxy = pipeline_open_file(&f->p, &f->to, error);
	if (!f->proxy)
		return false;

	proxy_ask(f->proxy, PROXY_DISCARD);
	return pipeline_await(&f->p, f->proxy, STALL_LIMIT_NS, error);
}

static bool start(struct flight *f, const struct record_options *options,
		  GError **error)
{
	struct capture_flight *flight = &f->p.config.capture.flight;

	*flight = options->flight;
	flight->length += options->after;
	flight->holdoff =
		options->after + (options->cooldown ?: options->flight.length);

	if (!check_output(f, error) ||
	    (!options->ring_size && !size_rings(&f->p.config, error)) ||
	    !pipeline_configure(&f->p, error))
		return false;

	flight_on_trigger(f->p.sources, on_trigger, f);
	if (!pipeline_start(&f->p, error))
		return false;

	g_unix_fd_add(control_device(f->p.control), G_IO_IN, on_rings, f);
	g_unix_fd_add(f->p.contact, G_IO_IN, on_contact, f);
	g_timeout_add(TICK_MS, on_tick, f);
	if (isatty(STDERR_FILENO))
		say("keeping the last %s in %s for each CPU; 'ringside snapshot' writes it",
		    format_time(options->flight.length).text,
		    format_size_option(
			    sources_rings(f->p.sources)->layout.ring_size)
			    .text);
	return true;
}

static void free_flight(struct recorder *recorder)
{
	struct flight *f = (struct flight *)recorder;

	if (!recorder->done)
		release(f);
	g_clear_error(&f->error);
	g_array_unref(f->writers);
	g_free(f->shortfall);
	g_free(f->output);
	g_free(f);
}

struct recorder *flight_recorder_start(struct control *control,
				       const struct record_options *options,
				       GError **error)
{
	struct flight *f = g_new0(struct flight, 1);

	f->writers = g_array_new(FALSE, FALSE, sizeof(pid_t));
	f->recorder = (struct recorder){ .end = end,
					 .advance = advance,
					 .snapshot = take_snapshot,
					 .free = free_flight };
	if (pipeline_open(&f->p, &f->recorder, control, options, error) &&
	    start(f, options, error))
		return &f->recorder;
	free_flight(&f->recorder);
	return NULL;
}
