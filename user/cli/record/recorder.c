// SPDX-License-Identifier: GPL-2.0-only
/* The streaming recorder: when to drain, to flush, to change files and to end. */

#include <glib-unix.h>
#include <sys/eventfd.h>

#include "base/units.h"
#include "cli/record/pipeline.h"
#include "cli/record/progress.h"
#include "cli/record/series.h"
#include "cli/summary.h"

#define TICK_MS 1000
#define LIVE_TICK_MS 250
#define STALL_LIMIT_NS (3 * NS_PER_SECOND)
/* Under --max-size, for the last block read and the closing statistics. */
#define CLOSING_SIZE (32U << 10)
#define USEFUL_SIZE (8U << 10)

enum phase {
	RECORDING,
	DRAINING,
	WRITING
};

struct local {
	struct recorder recorder;
	const struct record_options *options;
	struct pipeline p;
	enum phase phase;
	GError *error;		  /* the first */
	unsigned int rings_watch; /* a source's id, or 0 */

	struct piece *piece;
	struct piece *closing; /* the one before it, until that is written */
	struct series *series; /* or NULL */
	uint64_t split_at;     /* as pipeline_elapsed() */
	uint64_t preamble; /* what the piece began with, as sources_size() */
	struct totals totals;
	uint64_t size_limit; /* as sources_size() */
	bool full;

	uint64_t duration;
	bool live;
	struct progress progress;

	bool impatient;
	bool said_waiting;
	uint64_t written;
	uint64_t written_at;
};

static void advance(struct recorder *recorder);

static GError **first_error(struct local *r)
{
	return r->error ? NULL : &r->error;
}

/* Of all pieces. What is waiting will shrink if it is compressed. */
static struct output_status all_output(const struct local *r)
{
	struct output_status all = output_status(r->piece->output);

	if (r->closing) {
		struct output_status before = output_status(r->closing->output);

		all.written += before.written;
		all.waiting += before.waiting;
	}
	all.written += r->totals.bytes;
	return all;
}

static gboolean on_output_idle(int fd, GIOCondition condition, void *data)
{
	struct piece *piece = data;
	struct local *r = piece->owner;
	eventfd_t count;

	/* Not after every write, or the bridge would chase its own events. */
	eventfd_read(fd, &count);
	if (!r->rings_watch || piece == r->closing || !piece_check(piece, NULL))
		advance(&r->recorder);
	return G_SOURCE_CONTINUE;
}

static struct piece *open_piece(struct local *r, GError **error)
{
	g_autofree char *name = r->series ? series_next(r->series) :
					    g_strdup(r->options->output);
	struct piece *piece = piece_new(name, new_file_open(name, error),
					r->options->compress, error);

	if (piece) {
		piece->owner = r;
		g_unix_fd_add(output_idle_fd(piece->output), G_IO_IN,
			      on_output_idle, piece);
	}
	return piece;
}

static void close_piece(struct piece *piece)
{
	g_source_remove_by_user_data(piece);
	piece_free(piece);
}

static void keep(struct local *r, struct piece *piece)
{
	bool whole = piece_check(piece, first_error(r)) && !r->error;

	/* One that was cut short is not worth a whole one. */
	if (piece_keep(piece, &r->totals, first_error(r)) && r->series)
		series_add(r->series, piece->name, whole);
}

static void release(struct local *r)
{
	while (g_source_remove_by_user_data(r))
		continue;
	g_clear_pointer(&r->p.sources, sources_free);
	g_clear_pointer(&r->closing, close_piece);
	g_clear_pointer(&r->piece, close_piece);
	g_clear_pointer(&r->series, series_free);
	pipeline_close(&r->p);
}

static void finish(struct local *r)
{
	g_autoptr(json_t) summary = NULL;
	g_auto(GStrv) files = NULL;

	if (r->closing)
		keep(r, r->closing);
	keep(r, r->piece);

	files = r->series ? series_names(r->series) : NULL;
	summary = summary_new(&(struct outcome){
		.file = r->piece->name,
		.files = files,
		.totals = r->totals,
		.duration = r->duration,
		.sources = r->p.sources,
		.error = r->error,
		.strict = r->options->strict,
	});
	if (r->full)
		summary_warn(summary, "stopped at --max-size");
	pipeline_publish(&r->p, summary);
	release(r);
}

static void stop(struct local *r)
{
	if (r->phase != RECORDING)
		return;

	r->phase = DRAINING;
	r->duration = r->written_at = pipeline_elapsed(&r->p);
	sources_stop(r->p.sources, first_error(r));
	progress_erase(&r->progress);
}

static void check_for_stall(struct local *r)
{
	uint64_t written = all_output(r).written, now = pipeline_elapsed(&r->p);

	if (written != r->written) {
		r->written = written;
		r->written_at = now;
	}
	if (now - r->written_at < STALL_LIMIT_NS)
		return;

	if (r->impatient) {
		(void)fail_with(first_error(r), ETIMEDOUT,
				"gave up on the rest, as %s takes no more",
				output_name(r->piece->name));
		finish(r);
	} else if (!r->said_waiting) {
		say("waiting for %s to take the rest; interrupt to give up",
		    output_name(r->piece->name));
		r->said_waiting = true;
	}
}

/* Allows what is sure to fit. Compression then leaves room for a little more. */
static void renew_limit(struct local *r)
{
	struct output_status all;
	uint64_t room = r->options->max_size - CLOSING_SIZE;

	piece_flush(r->piece, r->p.sources);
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
			output_status(r->piece->output).written :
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
	struct piece *next = open_piece(r, first_error(r));

	if (!next)
		return;

	piece_end(r->piece, r->p.sources);
	r->closing = r->piece;
	r->piece = next;
	piece_attach(next, r->p.sources);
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

	if (r->closing && !output_status(r->closing->output).waiting) {
		keep(r, r->closing);
		g_clear_pointer(&r->closing, close_piece);
	}

	if (piece_check(r->piece, first_error(r)) && r->phase != WRITING)
		drain(r);
	if (r->error || r->full)
		stop(r);
	behind = sources_behind(r->p.sources) || is_at_limit(r);
	watch_rings(r, r->phase == RECORDING && !behind);

	if (r->phase == DRAINING && (r->error || r->full || !behind)) {
		piece_end(r->piece, r->p.sources);
		r->phase = WRITING;
	} else if (r->phase == WRITING && !all_output(r).waiting) {
		finish(r);
	} else if (r->phase != RECORDING) {
		check_for_stall(r);
	}
}

static void end(struct recorder *recorder, enum ending how)
{
	struct local *r = (struct local *)recorder;

	if (recorder->done)
		return;

	stop(r);
	r->impatient |= how == END_NOW;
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

	if (r->phase == RECORDING && polls_on_tick(r))
		sources_poll_due(r->p.sources);
	advance(data);
	if (r->phase == RECORDING) {
		piece_flush(r->piece, r->p.sources);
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

static bool start(struct local *r, GError **error)
{
	const struct record_options *options = r->options;

	if (options->split_size || options->split_time)
		r->series = series_new(options->output, options->keep);
	r->piece = open_piece(r, error);
	if (!r->piece || !pipeline_configure(&r->p, error))
		return false;

	piece_attach(r->piece, r->p.sources);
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
