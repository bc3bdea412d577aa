// SPDX-License-Identifier: GPL-2.0-only

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/contact.h"
#include "recorder/cooldown.h"
#include "recorder/files/series.h"
#include "recorder/flight.h"
#include "recorder/snapshot.h"

#define PRUNE_PERIOD_MAX_NS (60 * NS_PER_SECOND)

struct flight {
	const struct recorder_config *config;
	const struct patience *patience;
	struct summary *summary;
	struct history *history;

	char *output; /* absolute, as clients are in other folders */
	struct destination to;
	struct proxy *proxy; /* it holds this run's lock on the series */
	uint64_t prune_due;
	bool is_pruning;

	struct cooldown cooldown;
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
		.series = series_new(f->output, &f->config->files.keep, error),
		.kind = FILE_ROUTINE,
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
	/* Of the routine ones without a client, one in the queue is enough. */
	for (const GList *each = f->asked.head; each; each = each->next) {
		const struct snapshot *other = each->data;

		if (client < 0 && other->client < 0 && other != f->writing &&
		    !trigger->is_incident)
			return;
	}
	g_queue_push_tail(&f->asked, snapshot_new(trigger, client));
}

static uint64_t time_now(const struct flight *f)
{
	return recorded_time(&f->history->drain->now);
}

static void take_triggers(struct flight *f)
{
	const struct flight_config *config = &f->config->flight;
	const struct trigger *due;
	struct trigger trigger;

	while (!f->closed && history_take_trigger(f->history, &trigger))
		cooldown_fire(&f->cooldown, config, &trigger);
	due = cooldown_take(&f->cooldown, config, time_now(f), f->closed);
	if (due)
		ask(f, due, -1);
}

bool flight_update(struct flight *f)
{
	bool ok = history_update(f->history, first_error(f->summary));

	take_triggers(f);
	return ok;
}

static struct trigger trigger_now(struct flight *f, const char *text, pid_t pid)
{
	struct trigger trigger = { .tid = pid, .tgid = pid };

	flight_update(f);
	trigger.time = time_now(f);
	g_strlcpy(trigger.text, text, sizeof(trigger.text));
	return trigger;
}

void flight_ask(struct flight *f, const char *reason, int client)
{
	struct trigger trigger =
		trigger_now(f, reason, client < 0 ? 0 : contact_peer(client));

	if (f->closed)
		close(client);
	else
		ask(f, &trigger, client);
}

void flight_fire(struct flight *f, const char *text, pid_t pid)
{
	struct trigger trigger = trigger_now(f, text, pid);

	trigger.is_incident = true;
	history_add_trigger(f->history, &trigger);
	take_triggers(f);
}

void flight_close(struct flight *f, bool with_snapshot)
{
	/* A trigger that has fired by now still gets its snapshot. */
	struct trigger end = trigger_now(f, "end", 0);

	f->closed = true;
	take_triggers(f);
	if (with_snapshot)
		ask(f, &end, -1);
}

static uint64_t triggers_dropped(const struct flight *f)
{
	return f->cooldown.dropped + f->history->unmarked +
	       f->history->drain->checks.withheld.triggers_held;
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

static struct destination destination_of(const struct flight *f,
					 const struct snapshot *snapshot)
{
	struct destination to = f->to;

	to.kind = snapshot->trigger.is_incident ? FILE_INCIDENT : FILE_ROUTINE;
	return to;
}

static bool holds(const struct snapshot *snapshot,
		  const struct summary *summary, const struct trigger *trigger)
{
	return snapshot->frozen_at - trigger->time <= summary->duration;
}

/* Small rings or a slow disk can make a file begin after those that waited for it. */
static uint64_t followers_missed(const struct snapshot *snapshot,
				 const struct summary *summary)
{
	uint64_t held = 0;

	for (unsigned int i = 0; i < snapshot->triggers->len; i++) {
		const struct trigger *each =
			&g_array_index(snapshot->triggers, struct trigger, i);

		held += each->time > snapshot->trigger.time &&
			holds(snapshot, summary, each);
	}
	return snapshot->followers - MIN(held, snapshot->followers);
}

/* @summary is NULL if there is a @failure. */
static void announce(struct flight *f, const struct snapshot *snapshot,
		     const struct summary *summary, const char *failure)
{
	const struct recorder_callbacks *callbacks = &f->config->callbacks;
	const struct clocks *now = &f->history->drain->now;
	g_autoptr(GArray)
		triggers = g_array_new(FALSE, FALSE, sizeof(struct trigger));

	for (unsigned int i = 0; summary && i < snapshot->triggers->len; i++) {
		const struct trigger *each =
			&g_array_index(snapshot->triggers, struct trigger, i);

		if (holds(snapshot, summary, each))
			g_array_append_vals(triggers, each, 1);
	}
	callbacks->snapshot(callbacks->data,
			    &(struct snapshot_news){
				    &snapshot->trigger,
				    now->realtime - (now->boottime -
						     snapshot->trigger.time),
				    snapshot->client, summary, failure,
				    triggers });
}

/* The counts that only the recorder knows are of the time since the last snapshot. */
static void announce_success(struct flight *f, const struct snapshot *snapshot,
			     struct summary one)
{
	struct removals removed = series_removals(f->to.series);
	struct summary *all = f->summary;

	f->cooldown.dropped += followers_missed(snapshot, &one);
	one.triggers_dropped = triggers_dropped(f) - all->triggers_dropped;
	one.removed =
		(struct removals){ removed.files - all->removed.files,
				   removed.incidents - all->removed.incidents };
	all->triggers_dropped += one.triggers_dropped;
	all->removed = removed;
	add_up(all, &one);
	if (!is_stdout(one.file))
		series_add(f->to.series, one.file,
			   destination_of(f, snapshot).kind);
	announce(f, snapshot, &one, NULL);
}

/* One that no client hears of makes the recording fail, at its end. */
static void announce_failure(struct flight *f, const struct snapshot *snapshot,
			     const char *failure)
{
	struct drain *drain = f->history->drain;

	f->summary->snapshots_failed++;
	f->cooldown.dropped += snapshot->followers;
	if (snapshot->client < 0) {
		(void)fail_with(first_error(f->summary), EIO, "%s", failure);
		omit(&drain->checks.omissions, OMIT_SNAPSHOT,
		     drain->now.boottime, "no snapshot for %s: %s",
		     snapshot->trigger.text, failure);
	}
	announce(f, snapshot, NULL, failure);
}

static void conclude(struct flight *f, struct snapshot *snapshot,
		     const struct summary *summary, const char *failure)
{
	if (summary)
		announce_success(f, snapshot, *summary);
	else
		announce_failure(f, snapshot, failure);

	if (snapshot->trigger.is_incident && !snapshot->triggers)
		cooldown_begin(&f->cooldown, time_now(f));
	if (snapshot == f->writing)
		f->writing = NULL;
	g_queue_remove(&f->asked, snapshot);
	snapshot_free(snapshot);
}

static void begin(struct flight *f, struct snapshot *snapshot)
{
	uint64_t due = snapshot->trigger.time + f->config->flight.after;
	struct destination to = destination_of(f, snapshot);
	g_autoptr(GError) error = NULL;

	if (time_now(f) < due && !f->closed) {
		f->delay = due - time_now(f);
		return;
	}
	snapshot_begin(snapshot, f->history, f->config, &to, &error);
	if (snapshot->trigger.is_incident && snapshot->triggers) {
		snapshot->followers = f->cooldown.followers;
		cooldown_begin(&f->cooldown, snapshot->frozen_at);
	}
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
	uint64_t next = cooldown_delay(&f->cooldown, time_now(f));

	return f->delay && next ? MIN(f->delay, next) : f->delay + next;
}

char *flight_shortfall(const struct recording_status *r)
{
	uint64_t size = r->ring_size;

	if (!r->covered || r->covered >= r->flight)
		return NULL;

	while (size < RINGSIDE_RING_SIZE_MAX &&
	       (double)size / (double)r->ring_size <
		       (double)r->flight / (double)r->covered)
		size *= 2;
	return g_strdup_printf(
		"the rings cover only %s of the %s asked for; try -b %s, or fewer events",
		format_time(r->covered).text, format_time(r->flight).text,
		format_size_option(size).text);
}

static void check_coverage(struct flight *f)
{
	struct drain *drain = f->history->drain;
	const struct setup *setup = &drain->setup;
	g_autoptr(GArray) all = control_status(setup->control, NULL);

	for (unsigned int i = 0; all && i < all->len; i++) {
		const struct recording_status *each =
			&g_array_index(all, struct recording_status, i);
		g_autofree char *shortfall = flight_shortfall(each);

		if (each->id == setup->rings->layout.id && shortfall)
			omit(&drain->checks.omissions, OMIT_HISTORY,
			     drain->now.boottime, "%s", shortfall);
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
	announce(
		f, snapshot, NULL,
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

/* Files grow old while no snapshot is written, too. */
static void prune(struct flight *f)
{
	struct pollfd answer = { proxy_fd(f->proxy), POLLIN, 0 };

	if (f->is_pruning && poll(&answer, 1, 0) > 0)
		f->is_pruning = !proxy_answer(f->proxy, NULL);
	if (f->is_pruning || f->writing || boot_time() < f->prune_due)
		return;
	proxy_ask(f->proxy, PROXY_PRUNE);
	f->is_pruning = true;
	f->prune_due = boot_time() +
		       MIN(f->config->files.keep.age / 4, PRUNE_PERIOD_MAX_NS);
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
	check_coverage(f);
	history_estimate(f->history);
	if (f->config->files.keep.age)
		prune(f);
}

bool flight_is_over(const struct flight *f)
{
	return f->closed && !f->asked.length;
}

void flight_end(struct flight *f)
{
	struct summary *summary = f->summary;
	char **files = series_names(f->to.series);
	struct trigger late;

	if (f->writing)
		kill(f->writing->writer, SIGKILL);
	drain_stop(f->history->drain, summary);

	/* The probes were still on while the last file was written. */
	history_update(f->history, NULL);
	while (history_take_trigger(f->history, &late))
		f->cooldown.dropped += late.time > f->history->frozen_at;
	summary->omissions = f->history->drain->checks.omissions;
	summary->triggers_dropped = triggers_dropped(f);
	summary->removed = series_removals(f->to.series);
	summary->files = files;
	summary->file = g_strdup(*files ? files[g_strv_length(files) - 1] : "");
}
