// SPDX-License-Identifier: GPL-2.0-only

#include <sys/eventfd.h>

#include "base/clock.h"
#include "recorder/files/series.h"
#include "recorder/piece.h"
#include "recorder/pieces.h"

/* Kept free below the limit, for the last block and the closing statistics. */
#define CLOSING_SIZE (32U << 10)
/* With less room than this, the trace counts as full. */
#define USEFUL_SIZE (8U << 10)

/* A piece, and the proxy that writes it. */
struct slot {
	struct proxy *proxy;
	struct piece *piece; /* or NULL */
	bool saving;	     /* all is written, and the proxy is to name it */
	bool empty;
	bool whole;
	uint64_t earlier_events; /* in the pieces before it */
};

struct pieces {
	const struct files_config *config;
	const struct patience *patience;
	struct summary *summary;
	struct drain *drain;
	struct destination to;

	struct slot slots[NR_SLOTS];
	struct slot *current;
	struct slot *closing; /* the one before it, until that has its name */
	uint64_t split_time;
	uint64_t preamble; /* the size of what the current one began with */
	bool ended;
	bool over;

	struct stall stall;
	bool told_of_stall;
};

static bool open_proxies(struct pieces *p, GError **error)
{
	if (p->config->split_size || p->config->split_time) {
		p->to.series = series_new(p->to.name, &p->config->keep, error);
		if (p->to.series)
			p->slots[1].proxy = proxy_new(&p->to, error);
		if (!p->slots[1].proxy)
			return false;
	}
	p->current->proxy = patience_open(p->patience, &p->to, error);
	return p->current->proxy;
}

struct pieces *pieces_new(const struct files_config *config,
			  const struct patience *patience,
			  struct summary *summary, GError **error)
{
	struct pieces *p = g_new(struct pieces, 1);

	*p = (struct pieces){ config,
			      patience,
			      summary,
			      .to = config->output,
			      .current = p->slots,
			      .split_time = config->split_time };
	summary->file = g_strdup(p->to.name);
	if (!open_proxies(p, error))
		g_clear_pointer(&p, pieces_free);
	return p;
}

void pieces_free(struct pieces *p)
{
	for (struct slot *s = p->slots; s < p->slots + NR_SLOTS; s++) {
		/* First, or freeing the piece would wait for its writes. */
		if (s->proxy)
			proxy_disconnect(s->proxy);
		g_clear_pointer(&s->piece, piece_free);
		g_clear_pointer(&s->proxy, proxy_free);
	}
	g_clear_pointer(&p->to.series, series_free);
	g_free(p);
}

static bool open_piece(struct pieces *p, struct slot *slot, GError **error)
{
	*slot = (struct slot){
		slot->proxy, .piece = piece_new(&p->to, proxy_file(slot->proxy),
						p->config, error)
	};
	return slot->piece;
}

/* Of all pieces. What is waiting will shrink if it is compressed. */
static struct output_status all_output(const struct pieces *p)
{
	struct output_status all = { .written = p->summary->totals.bytes };

	for (const struct slot *s = p->slots; s < p->slots + NR_SLOTS; s++) {
		if (s->piece && !s->saving) {
			struct output_status one =
				output_status(s->piece->output);

			all.written += one.written;
			all.waiting += one.waiting;
		}
	}
	return all;
}

uint64_t pieces_bytes(const struct pieces *p)
{
	return all_output(p).written;
}

const char *pieces_name(const struct pieces *p)
{
	return proxy_name(p->current->proxy);
}

void pieces_flush(struct pieces *p)
{
	piece_flush(p->current->piece, p->drain);
}

/* Allows what is sure to fit. Compression then leaves room for a little more. */
static void renew_limit(struct pieces *p)
{
	uint64_t room = p->config->max_size - CLOSING_SIZE;
	struct streams *streams = &p->drain->streams;
	struct output_status all;

	pieces_flush(p);
	all = all_output(p);
	room -= MIN(all.written + all.waiting, room);
	if (room < USEFUL_SIZE)
		room = 0;
	p->summary->full = !room && !all.waiting;
	streams->limit = streams_size(streams) + room;
}

bool pieces_begin(struct pieces *p, struct drain *drain, GError **error)
{
	p->drain = drain;
	if (!open_piece(p, p->current, error))
		return false;
	piece_attach(p->current->piece, drain, NULL);
	if (p->config->max_size)
		renew_limit(p);
	return true;
}

bool pieces_have_room(struct pieces *p)
{
	if (!piece_check(p->current->piece, first_error(p->summary)) ||
	    p->ended)
		return false;
	if (!streams_room(&p->drain->streams))
		renew_limit(p);
	return streams_room(&p->drain->streams);
}

static bool is_split_due(const struct pieces *p, uint64_t elapsed)
{
	uint64_t wanted = p->config->split_size, size;

	if (!wanted)
		return p->split_time && elapsed >= p->split_time;

	/* The list of tasks alone can be that large, so require some events. */
	size = streams_size(&p->drain->streams);
	if (size - p->preamble < wanted / 2)
		return false;
	if (p->config->compress)
		size = output_status(p->current->piece->output).written;
	return size >= wanted;
}

void pieces_split_if_due(struct pieces *p, uint64_t elapsed)
{
	struct slot *next = &p->slots[p->current == p->slots];
	uint64_t period = p->config->split_time;

	if (p->closing || !is_split_due(p, elapsed) ||
	    !open_piece(p, next, first_error(p->summary)))
		return;

	piece_end(p->current->piece, p->drain, p->summary);
	p->closing = p->current;
	p->current = next;
	next->earlier_events = rings_tally(p->drain->setup.rings).events;
	piece_attach(next->piece, p->drain, NULL);
	p->preamble = streams_size(&p->drain->streams);
	if (p->config->max_size)
		renew_limit(p);
	/*
	 * Split at multiples of the period. If this split was late, skip the
	 * next one rather than write a tiny file.
	 */
	if (period)
		p->split_time = ((elapsed + period / 2) / period + 1) * period;
}

uint64_t pieces_split_time(const struct pieces *p)
{
	return p->split_time;
}

void pieces_end(struct pieces *p)
{
	piece_end(p->current->piece, p->drain, p->summary);
	p->ended = true;
}

void pieces_save(struct pieces *p)
{
	struct slot *slot = p->closing ?: p->current;
	struct summary *summary = p->summary;

	if (!(p->closing || p->ended) || slot->saving ||
	    output_status(slot->piece->output).waiting)
		return;

	slot->saving = true;
	slot->whole = piece_check(slot->piece, first_error(summary)) &&
		      !summary->error;
	slot->empty = !piece_count(slot->piece, &summary->totals);
	if (slot->empty)
		proxy_ask(slot->proxy, PROXY_DISCARD);
	else
		proxy_ask(slot->proxy,
			  slot->whole ? PROXY_KEEP : PROXY_KEEP_CUT);
}

static void note_name(struct summary *summary, const struct slot *slot)
{
	g_free(summary->file);
	summary->file = g_strdup(proxy_name(slot->proxy));
}

/* The first failure says how much was saved. */
static void note_cut(struct summary *summary, const struct slot *slot,
		     bool is_gone)
{
	if (summary->cut)
		return;
	summary->cut = is_gone ? CUT_ALL : CUT_PART;
	summary->earlier_events = slot->earlier_events;
}

static void finish_saving(struct pieces *p, struct slot *slot)
{
	struct summary *summary = p->summary;
	g_autoptr(GError) error = NULL;
	bool kept = proxy_answer(slot->proxy, &error) && !slot->empty;
	bool is_gone = g_error_matches(error, FAILURE, ENOENT);

	if (is_gone)
		summary->totals.bytes -=
			MIN(output_status(slot->piece->output).written,
			    summary->totals.bytes);
	else if (!slot->empty)
		note_name(summary, slot);
	if (is_gone || !piece_check(slot->piece, NULL))
		note_cut(summary, slot, is_gone || slot->empty);
	if (error)
		g_propagate_error(first_error(summary),
				  g_steal_pointer(&error));

	if (kept && p->to.series)
		series_add(p->to.series, summary->file, FILE_PIECE);
	else if (kept)
		summary->displaced = strcmp(summary->file, p->to.name) != 0;

	if (slot == p->current) {
		p->over = true;
	} else {
		g_clear_pointer(&slot->piece, piece_free);
		p->closing = NULL;
	}
}

int pieces_fd(const struct pieces *p, unsigned int index)
{
	const struct slot *slot = &p->slots[index];

	if (!slot->piece)
		return -1;
	return slot->saving ? proxy_fd(slot->proxy) :
			      output_idle_fd(slot->piece->output);
}

bool pieces_hear(struct pieces *p, unsigned int index)
{
	struct slot *slot = &p->slots[index];
	eventfd_t count;

	if (slot->saving) {
		finish_saving(p, slot);
		return true;
	}
	eventfd_read(pieces_fd(p, index), &count);
	return slot == p->closing || !piece_check(slot->piece, NULL);
}

static void abandon(struct pieces *p, struct slot *slot)
{
	if (!slot->saving)
		piece_count(slot->piece, &p->summary->totals);
	note_name(p->summary, slot);
	if (!slot->saving)
		note_cut(p->summary, slot, false);
	proxy_abandon(slot->proxy);
}

static void give_up(struct pieces *p, const struct slot *oldest)
{
	const char *name = output_name(proxy_name(oldest->proxy));
	GError **error = first_error(p->summary);

	if (oldest->saving)
		(void)fail_with(
			error, ETIMEDOUT,
			"gave up waiting for the file system; %s gets its name when that responds",
			name);
	else
		(void)fail_with(error, ETIMEDOUT,
				"gave up on the rest, as %s takes no more",
				name);
	if (p->closing)
		abandon(p, p->closing);
	abandon(p, p->current);
	p->over = true;
}

static void check_for_stall(struct pieces *p)
{
	const struct recorder_callbacks *callbacks = p->patience->callbacks;
	const struct slot *oldest = p->closing ?: p->current;
	uint64_t progress =
		proxy_progress(p->current->proxy) +
		(p->closing ? proxy_progress(p->closing->proxy) : 0);

	if (stall_length(&p->stall, progress) <
	    (oldest->saving ? SYNC_LIMIT_NS : STALL_LIMIT_NS))
		return;

	if (p->patience->impatient)
		give_up(p, oldest);
	else if (!p->told_of_stall)
		callbacks->stalled(callbacks->data, output_name(p->to.name),
				   true);
	p->told_of_stall = true;
}

bool pieces_are_over(struct pieces *p)
{
	if (!p->over)
		check_for_stall(p);
	if (p->over && p->to.series)
		p->summary->files = series_names(p->to.series);
	return p->over;
}
