// SPDX-License-Identifier: GPL-2.0-only

#include <sys/wait.h>
#include <unistd.h>

#include "base/contact.h"
#include "recorder/files/series.h"
#include "recorder/flight.h"
#include "recorder/snapshot.h"

struct flight {
	const struct recorder_config *config;
	const struct patience *patience;
	struct summary *summary;
	struct history *history;

	char *output; /* absolute, as clients are in other folders */
	struct destination to;
	struct proxy
		*proxy; /* idle, but it holds this run's lock on the series */

	GQueue asked;		  /* snapshots, oldest first */
	struct snapshot *writing; /* the first of them, or NULL */
	GArray *writers;	  /* that have not been reaped */
	uint64_t delay;
	bool closed;
};

/* Tries a file now, rather than fail on the day that a trigger fires. */
static bool check_output(struct flight *f, GError **error)
{
	f->to = (struct destination){
		.name = f->output,
		.fd = -1,
		.series = series_new(f->output, f->config->files.keep, error),
	};
	if (f->to.series)
		f->proxy = patience_open(f->patience, &f->to, error);
	if (!f->proxy)
		return false;
	proxy_ask(f->proxy, PROXY_DISCARD);
	return patience_await(f->patience, f->proxy, STALL_LIMIT_NS, error);
}

struct flight *flight_new(const struct recorder_config *config,
			  const struct patience *patience,
			  struct summary *summary, GError **error)
{
	struct flight *f = g_new(struct flight, 1);

	*f = (struct flight){
		config,
		patience,
		summary,
		.output = g_canonicalize_filename(config->files.output.name,
						  NULL),
		.writers = g_array_new(FALSE, FALSE, sizeof(pid_t)),
	};
	if (!check_output(f, error))
		g_clear_pointer(&f, flight_free);
	return f;
}

void flight_free(struct flight *f)
{
	g_queue_clear_full(&f->asked, (GDestroyNotify)snapshot_free);
	g_clear_pointer(&f->history, history_free);
	g_clear_pointer(&f->proxy, proxy_free);
	g_clear_pointer(&f->to.series, series_free);
	g_array_unref(f->writers);
	g_free(f->output);
	g_free(f);
}

void flight_begin(struct flight *f, struct drain *drain)
{
	f->history = history_new(drain);
	f->summary->flight = drain->setup.flight;
}

static void ask(struct flight *f, const struct trigger *trigger, int client)
{
	if (f->closed) {
		close(client);
		return;
	}
	/* Of those without a client, one in the queue is enough. */
	for (const GList *each = f->asked.head; each; each = each->next) {
		const struct snapshot *other = each->data;

		if (client < 0 && other->client < 0 && other != f->writing)
			return;
	}
	g_queue_push_tail(&f->asked, snapshot_new(trigger, client));
}

static void take_triggers(struct flight *f)
{
	struct trigger trigger;

	while (ordered_take_trigger(f->history->drain->sources.ordered,
				    &trigger))
		ask(f, &trigger, -1);
}

bool flight_update(struct flight *f)
{
	bool ok = history_update(f->history, first_error(f->summary));

	take_triggers(f);
	return ok;
}

void flight_ask(struct flight *f, const char *reason, int client)
{
	struct trigger trigger = { .tid = client < 0 ? 0 :
						       contact_peer(client) };

	flight_update(f);
	trigger.time = recorded_time(&f->history->drain->now);
	g_strlcpy(trigger.text, reason, sizeof(trigger.text));
	ask(f, &trigger, client);
}

void flight_close(struct flight *f)
{
	/* A trigger that has fired by now still gets its snapshot. */
	flight_update(f);
	f->closed = true;
}

static void add_up(struct summary *all, const struct summary *one)
{
	all->snapshots++;
	all->tally.events += one->tally.events;
	all->tally.lost += one->tally.lost;
	all->totals.bytes += one->totals.bytes;
	all->totals.chunks += one->totals.chunks;
	all->totals.patches += one->totals.patches;
	all->stacks.total += one->stacks.total;
	all->stacks.cut += one->stacks.cut;
	all->stacks.failed += one->stacks.failed;
}

/* A failure that no client hears of makes the recording fail, at its end. */
static void conclude(struct flight *f, struct snapshot *snapshot,
		     const struct summary *summary, const char *failure)
{
	const struct recorder_callbacks *callbacks = &f->config->callbacks;

	if (summary)
		add_up(f->summary, summary);
	else if (snapshot->client < 0)
		(void)fail_with(first_error(f->summary), EIO, "%s", failure);
	if (summary && !is_stdout(summary->file))
		series_add(f->to.series, summary->file, true);
	callbacks->snapshot(callbacks->data, &snapshot->trigger,
			    snapshot->client, summary, failure);

	if (snapshot == f->writing)
		f->writing = NULL;
	g_queue_remove(&f->asked, snapshot);
	snapshot_free(snapshot);
}

static void begin(struct flight *f, struct snapshot *snapshot)
{
	uint64_t due = snapshot->trigger.time + f->config->flight.after;
	uint64_t now = recorded_time(&f->history->drain->now);
	g_autoptr(GError) error = NULL;

	if (now < due && !f->closed) {
		f->delay = due - now;
		return;
	}
	snapshot_begin(snapshot, f->history, f->config, &f->to, &error);
	take_triggers(f);
	if (error) {
		conclude(f, snapshot, NULL, error->message);
		return;
	}
	g_array_append_val(f->writers, snapshot->writer);
	f->writing = snapshot;
}

void flight_advance(struct flight *f)
{
	if (f->writing && snapshot_has_ended(f->writing)) {
		const char *failure;
		const struct summary *summary =
			snapshot_summary(f->writing, &failure);

		conclude(f, f->writing, summary, failure);
	}
	f->delay = 0;
	while (!f->writing && !f->delay && f->asked.length)
		begin(f, g_queue_peek_head(&f->asked));
}

int flight_fd(const struct flight *f)
{
	return f->writing ? f->writing->ended : -1;
}

uint64_t flight_delay(const struct flight *f)
{
	return f->delay;
}

static void check_coverage(struct flight *f)
{
	const struct setup *setup = &f->history->drain->setup;
	g_autoptr(GArray) all = control_status(setup->control, NULL);

	for (unsigned int i = 0; all && i < all->len; i++) {
		const struct recording_status *each =
			&g_array_index(all, struct recording_status, i);

		if (each->id == setup->rings->layout.id &&
		    each->covered < each->flight)
			f->summary->covered = each->covered;
	}
}

static void drop(struct flight *f, struct snapshot *snapshot)
{
	if (snapshot == f->writing)
		kill(snapshot->writer, SIGKILL);
	conclude(f, snapshot, NULL, "gave up, as the output takes no more");
}

static void dismiss_client(struct flight *f, struct snapshot *snapshot)
{
	const struct recorder_callbacks *callbacks = &f->config->callbacks;

	callbacks->snapshot(
		callbacks->data, &snapshot->trigger, snapshot->client, NULL,
		"gave up waiting, as the output takes no more; the snapshot follows if it recovers");
	close(snapshot->client);
	snapshot->client = -1;
}

/*
 * Clients are not kept waiting for a writer that is stuck. What it has caught
 * is kept in case the file system comes back, until the end is wanted.
 */
static void check_writer(struct flight *f)
{
	const struct recorder_callbacks *callbacks = &f->config->callbacks;
	struct snapshot *first = f->writing;
	bool impatient = f->patience->impatient;

	if (stall_length(&first->stall, cpu_time_of(first->writer)) <
	    SYNC_LIMIT_NS)
		return;

	/* It may be that client's own pipe, and then the others can go on. */
	if (snapshot_is_for_client(first) && !impatient) {
		drop(f, first);
		return;
	}
	if (!impatient && first->client >= 0)
		dismiss_client(f, first);
	if (!impatient && !first->told_of_stall)
		callbacks->stalled(callbacks->data, f->output, true);
	first->told_of_stall = true;

	for (GList *each = f->asked.head, *next; each; each = next) {
		struct snapshot *snapshot = each->data;

		next = each->next;
		if (impatient || snapshot->client >= 0)
			drop(f, snapshot);
	}
}

void flight_tick(struct flight *f)
{
	for (const GList *each = f->asked.head; each; each = each->next)
		contact_beat(((const struct snapshot *)each->data)->client);
	/* Never wait here: a writer can be stuck in a file system. */
	for (unsigned int i = f->writers->len; i--;)
		if (waitpid(g_array_index(f->writers, pid_t, i), NULL, WNOHANG))
			g_array_remove_index_fast(f->writers, i);
	if (f->writing && !snapshot_has_ended(f->writing))
		check_writer(f);
	if (!f->summary->covered)
		check_coverage(f);
}

bool flight_is_over(const struct flight *f)
{
	return f->closed && !f->asked.length;
}

void flight_end(struct flight *f)
{
	struct summary *summary = f->summary;
	char **files = series_names(f->to.series);

	if (f->writing)
		kill(f->writing->writer, SIGKILL);
	drain_stop(f->history->drain, summary);
	summary->files = files;
	summary->file = g_strdup(*files ? files[g_strv_length(files) - 1] : "");
}
