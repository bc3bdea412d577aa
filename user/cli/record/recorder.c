// SPDX-License-Identifier: GPL-2.0-only
/* The streaming recorder: when to drain, to flush, to change files and to end. */

#include <glib-unix.h>
#include <sys/eventfd.h>

#include "base/units.h"
#include "cli/record/pipeline.h"
#include "cli/record/progress.h"
#include "recorder/files/series.h"
#include "cli/summary.h"
#include "cli/watch.h"

#define TICK_MS 1000
#define LIVE_TICK_MS 250
/* Under --max-size, for the last block read and the closing statistics. */
#define CLOSING_SIZE (32U << 10)
#define USEFUL_SIZE (8U << 10)

enum phase {
	RECORDING,
	DRAINING,
	WRITING
};

/* A piece, and the proxy that writes it. Under --split, two take turns. */
struct slot {
	struct local *owner;
	struct proxy *proxy;
	struct piece *piece; /* or NULL */
	bool handed_over;    /* all is written, and the proxy is to keep it */
	bool empty;
	bool whole;
};

struct local {
	struct recorder recorder;
	const struct record_options *options;
	struct pipeline p;
	enum phase phase;
	GError *error;		  /* the first */
	unsigned int rings_watch; /* a source's id, or 0 */

	struct destination to;
	struct slot slots[2];
	struct slot *current;
	struct slot *closing; /* the one before it, until that has its name */
	bool displaced; /* the file could not have the name that was asked for */
	char *last_name;   /* that a piece was given, or NULL */
	uint64_t split_at; /* as pipeline_elapsed() */
	uint64_t preamble; /* what the piece began with, as sources_size() */
	struct totals totals;
	uint64_t size_limit; /* as sources_size() */
	bool full;

	bool live;
	struct progress progress;

	bool said_waiting;
	struct stall stall;
};

static void advance(struct recorder *recorder);

static GError **first_error(struct local *r)
{
	return r->error ? NULL : &r->error;
}

/* Of all pieces. What is waiting will shrink if it is compressed. */
static struct output_status all_output(const struct local *r)
{
	struct output_status all = { .written = r->totals.bytes };

	for (const struct slot *s = r->slots; s < r->slots + 2; s++) {
		if (s->piece && !s->handed_over) {
			struct output_status one =
				output_status(s->piece->output);

			all.written += one.written;
			all.waiting += one.waiting;
		}
	}
	return all;
}

static gboolean on_output_idle(int fd, GIOCondition condition, void *data)
{
	struct slot *slot = data;
	struct local *r = slot->owner;
	eventfd_t count;

	/* Not after every write, or the bridge would chase its own events. */
	eventfd_read(fd, &count);
	if (!r->rings_watch || slot == r->closing ||
	    !piece_check(slot->piece, NULL))
		advance(&r->recorder);
	return G_SOURCE_CONTINUE;
}

static bool open_piece(struct local *r, struct slot *slot, GError **error)
{
	struct output *output =
		output_new_for(proxy_file(slot->proxy), r->options->compress);

	*slot = (struct slot){ r, slot->proxy,
			       .piece = piece_new(&r->to, output, error) };
	if (slot->piece)
		g_unix_fd_add(output_idle_fd(output), G_IO_IN, on_output_idle,
			      slot);
	return slot->piece;
}

static void close_piece(struct slot *slot)
{
	while (g_source_remove_by_user_data(slot))
		continue;
	g_clear_pointer(&slot->piece, piece_free);
}

static void close_slot(struct slot *slot)
{
	if (!slot->proxy)
		return;
	proxy_disconnect(slot->proxy);
	close_piece(slot);
	g_clear_pointer(&slot->proxy, proxy_free);
}

static void release(struct local *r)
{
	while (g_source_remove_by_user_data(r))
		continue;
	g_clear_pointer(&r->p.sources, sources_free);
	close_slot(&r->slots[0]);
	close_slot(&r->slots[1]);
	g_clear_pointer(&r->to.series, series_free);
	pipeline_close(&r->p);
}

static void finish(struct local *r)
{
	g_auto(GStrv) files = r->to.series ? series_names(r->to.series) : NULL;
	g_autoptr(json_t) summary = summary_new(&(struct outcome){
		.file = r->last_name ?: r->to.name,
		.files = files,
		.totals = r->totals,
		.duration = sources_outcome(r->p.sources)->capture.elapsed,
		.sources = r->p.sources,
		.error = r->error,
		.strict = r->options->strict,
	});

	if (r->full)
		summary_warn(summary, "stopped at --max-size");
	if (r->displaced)
		summary_warn(
			summary,
			r->error ?
				"the trace is cut, so it has another name, and the earlier file stays" :
				"another file took the trace's name meanwhile, so it has another");
	pipeline_publish(&r->p, summary);
	release(r);
}

static void note_name(struct local *r, const struct slot *slot)
{
	g_free(r->last_name);
	r->last_name = g_strdup(proxy_name(slot->proxy));
}

static gboolean on_kept(int fd, GIOCondition condition, void *data)
{
	struct slot *slot = data;
	struct local *r = slot->owner;
	bool kept = proxy_answer(slot->proxy, first_error(r)) && !slot->empty;

	if (!slot->empty)
		note_name(r, slot);
	if (kept && r->to.series)
		series_add(r->to.series, r->last_name, slot->whole);
	else if (kept)
		r->displaced = strcmp(r->last_name, r->to.name) != 0;

	if (slot == r->current) {
		finish(r);
	} else {
		close_piece(slot);
		r->closing = NULL;
		advance(&r->recorder);
	}
	return G_SOURCE_REMOVE;
}

/* Once an ended piece is written, its proxy syncs and names it. */
static void hand_over(struct local *r, struct slot *slot)
{
	if (slot->handed_over || output_status(slot->piece->output).waiting)
		return;

	slot->handed_over = true;
	slot->whole = piece_check(slot->piece, first_error(r)) && !r->error;
	slot->empty = !piece_count(slot->piece, &r->totals);
	if (slot->empty)
		proxy_ask(slot->proxy, PROXY_DISCARD);
	else
		proxy_ask(slot->proxy,
			  slot->whole ? PROXY_KEEP : PROXY_KEEP_CUT);
	g_unix_fd_add(proxy_fd(slot->proxy), G_IO_IN | G_IO_HUP, on_kept, slot);
}

static void stop(struct local *r)
{
	if (r->phase != RECORDING)
		return;

	r->phase = DRAINING;
	sources_stop(r->p.sources, first_error(r));
	progress_erase(&r->progress);
}

static void abandon(struct local *r, struct slot *slot)
{
	if (!slot->handed_over)
		piece_count(slot->piece, &r->totals);
	note_name(r, slot);
	proxy_abandon(slot->proxy);
}

static void give_up(struct local *r, const struct slot *oldest)
{
	const char *name = output_name(proxy_name(oldest->proxy));

	if (oldest->handed_over)
		(void)fail_with(
			first_error(r), ETIMEDOUT,
			"gave up waiting for the file system; %s gets its name when that responds",
			name);
	else
		(void)fail_with(first_error(r), ETIMEDOUT,
				"gave up on the rest, as %s takes no more",
				name);

	if (r->closing)
		abandon(r, r->closing);
	abandon(r, r->current);
	finish(r);
}

static void check_for_stall(struct local *r)
{
	const struct slot *oldest = r->closing ?: r->current;
	uint64_t progress =
		proxy_progress(r->current->proxy) +
		(r->closing ? proxy_progress(r->closing->proxy) : 0);

	if (stall_length(&r->stall, progress) <
	    (oldest->handed_over ? SYNC_LIMIT_NS : STALL_LIMIT_NS))
		return;

	if (r->p.impatient) {
		give_up(r, oldest);
	} else if (!r->said_waiting) {
		say("waiting for %s to take the rest; interrupt to give up",
		    output_name(r->to.name));
		r->said_waiting = true;
	}
}

/* Allows what is sure to fit. Compression then leaves room for a little more. */
static void renew_limit(struct local *r)
{
	struct output_status all;
	uint64_t room = r->options->max_size - CLOSING_SIZE;

	piece_flush(r->current->piece, r->p.sources);
	all = all_output(r);
	room -= MIN(all.written + all.waiting, room);
	if (room < USEFUL_SIZE)
		room = 0;

	r->full = !room && !all.waiting;
	r->size_limit = sources_size(r->p.sources) + room;
	sources_limit(r->p.sources, r->size_limit);
}

static bool is_at_limit(const struct local *r)
{
	return r->options->max_size &&
	       sources_size(r->p.sources) >= r->size_limit;
}

static bool is_split_due(const struct local *r)
{
	const struct record_options *options = r->options;

	if (options->split_time)
		return pipeline_elapsed(&r->p) >= r->split_at;
	/* A list of tasks can be larger than a piece is meant to be. */
	return options->split_size &&
	       sources_size(r->p.sources) - r->preamble >=
		       options->split_size / 2 &&
	       (options->compress ?
			output_status(r->current->piece->output).written :
			sources_size(r->p.sources)) >= options->split_size;
}

/* On the beat, but a late split skips one sooner than leave a sliver. */
static uint64_t next_split(const struct local *r)
{
	uint64_t period = r->options->split_time;

	return ((pipeline_elapsed(&r->p) + period / 2) / period + 1) * period;
}

/* Only where a drain has read every ring, so that the pieces meet exactly. */
static void split(struct local *r)
{
	struct slot *next = &r->slots[r->current == r->slots];

	if (!open_piece(r, next, first_error(r)))
		return;

	piece_end(r->current->piece, r->p.sources);
	r->closing = r->current;
	r->current = next;
	piece_attach(next->piece, r->p.sources);
	r->preamble = sources_size(r->p.sources);
	if (r->options->split_time)
		r->split_at = next_split(r);
	if (r->options->max_size)
		renew_limit(r);
}

static void drain(struct local *r)
{
	do {
		if (is_at_limit(r))
			renew_limit(r);
		if (is_at_limit(r) ||
		    !sources_drain(r->p.sources, first_error(r)))
			return;
	} while (is_at_limit(r));

	if (r->phase == RECORDING && !r->closing &&
	    !sources_behind(r->p.sources) && is_split_due(r))
		split(r);
}

static gboolean on_rings(int fd, GIOCondition condition, void *r)
{
	advance(r);
	return G_SOURCE_CONTINUE;
}

/* Full rings stay readable, so they are not watched while they have to wait. */
static void watch_rings(struct local *r, bool watch)
{
	if (!watch)
		g_clear_handle_id(&r->rings_watch, g_source_remove);
	else if (!r->rings_watch)
		r->rings_watch = g_unix_fd_add(control_device(r->p.control),
					       G_IO_IN, on_rings, r);
}

static void advance(struct recorder *recorder)
{
	struct local *r = (struct local *)recorder;
	bool behind;

	if (r->closing)
		hand_over(r, r->closing);

	if (piece_check(r->current->piece, first_error(r)) &&
	    r->phase != WRITING)
		drain(r);
	if (r->error || r->full)
		stop(r);
	behind = sources_behind(r->p.sources) || is_at_limit(r);
	watch_rings(r, r->phase == RECORDING && !behind);

	if (r->phase == DRAINING && (r->error || r->full || !behind)) {
		piece_end(r->current->piece, r->p.sources);
		r->phase = WRITING;
	}
	if (r->phase == WRITING && !r->closing)
		hand_over(r, r->current);
	if (r->phase != RECORDING)
		check_for_stall(r);
}

static void end(struct recorder *recorder, enum ending how)
{
	struct local *r = (struct local *)recorder;

	if (recorder->done)
		return;

	stop(r);
	r->p.impatient |= how == END_NOW;
	if (how == END_AND_DISCARD)
		release(r);
	else
		advance(recorder);
}

static void show_progress(struct local *r)
{
	if (r->live)
		progress_show(&r->progress, pipeline_elapsed(&r->p),
			      rings_tally(sources_rings(r->p.sources)),
			      all_output(r).written);
}

/* As by default, which saves a pass over the rings. */
static bool polls_on_tick(const struct local *r)
{
	return !r->live && r->options->poll_period == TICK_MS * 1000000ULL;
}

static gboolean on_tick(void *data)
{
	struct local *r = data;

	pipeline_beat(&r->p);
	if (r->phase == RECORDING && polls_on_tick(r))
		sources_poll_due(r->p.sources);
	advance(data);
	if (r->phase == RECORDING) {
		piece_flush(r->current->piece, r->p.sources);
		show_progress(r);
	}
	return G_SOURCE_CONTINUE;
}

static gboolean on_poll(void *data)
{
	struct local *r = data;

	if (r->phase == RECORDING) {
		sources_poll_due(r->p.sources);
		advance(data);
	}
	return G_SOURCE_CONTINUE;
}

static gboolean on_split_time(void *r)
{
	advance(r);
	return G_SOURCE_CONTINUE;
}

static bool open_output(struct local *r, GError **error)
{
	const struct record_options *options = r->options;

	r->to = options->output;
	if (options->split_size || options->split_time) {
		r->to.series = series_new(r->to.name, options->keep, error);
		if (r->to.series)
			r->slots[1].proxy = proxy_new(&r->to, error);
		if (!r->slots[1].proxy)
			return false;
	}

	r->current = &r->slots[0];
	r->current->proxy = pipeline_open_file(&r->p, &r->to, error);
	return r->current->proxy;
}

static bool start(struct local *r, GError **error)
{
	const struct record_options *options = r->options;

	if (!open_output(r, error) || !pipeline_configure(&r->p, error) ||
	    !open_piece(r, r->current, error))
		return false;

	piece_attach(r->current->piece, r->p.sources);
	if (!pipeline_start(&r->p, error))
		return false;

	r->split_at = options->split_time;
	if (options->split_time && options->split_time < 60 * NS_PER_SECOND)
		g_timeout_add(options->split_time / 1000000, on_split_time, r);
	if (!polls_on_tick(r))
		g_timeout_add(options->poll_period / 1000000, on_poll, r);
	g_timeout_add(r->live ? LIVE_TICK_MS : TICK_MS, on_tick, r);
	watch_rings(r, true);
	show_progress(r);
	return true;
}

static void free_local(struct recorder *recorder)
{
	struct local *r = (struct local *)recorder;

	if (!recorder->done)
		release(r);
	g_clear_error(&r->error);
	g_free(r->last_name);
	g_free(r);
}

struct recorder *recorder_start(struct control *control,
				const struct record_options *options,
				GError **error)
{
	struct local *r = g_new(struct local, 1);

	*r = (struct local){
		.recorder = { .end = end,
			      .advance = advance,
			      .free = free_local },
		.options = options,
		.live = isatty(STDERR_FILENO) && !options->background,
		.progress.beside_command = options->has_command,
	};

	if (pipeline_open(&r->p, &r->recorder, control, options, error) &&
	    start(r, error))
		return &r->recorder;
	free_local(&r->recorder);
	return NULL;
}
