// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>

#include "analysis/model/layer.h"

/* A peak stands for so many rows, or peaks of the level below. */
#define FAN_BITS 5
#define FAN (1U << FAN_BITS)
#define GUESSES 5
#define ROWS_IN_LINE 8

struct layer_peak {
	double score;
	uint32_t row;
} __attribute__((packed));

static const struct layer_peak no_peak = { -INFINITY, NO_ROW };

void layer_clear(struct layer *layer)
{
	g_free(layer->rows);
	g_free(layer->epochs);
	for (int slot = 0; slot < MEASURES_MAX; slot++)
		g_free(layer->peaks[slot]);
}

void layer_make_room(struct layer *layer, int64_t time)
{
	if (layer->count == layer->room) {
		layer->room = MIN(layer->room * 3ULL / 2 + 4, NO_ROW - 1);
		layer->rows =
			g_renew(struct layer_row, layer->rows, layer->room);
	}
	if (layer->count && !((time ^ layer->last) >> 32))
		return;

	/* At each power of two. */
	if (!(layer->nr_epochs & (layer->nr_epochs - 1)))
		layer->epochs = g_renew(struct layer_epoch, layer->epochs,
					2 * layer->nr_epochs ?: 1);
	layer->epochs[layer->nr_epochs++] =
		(struct layer_epoch){ layer->count, time >> 32 };
}

void layer_add_span(struct layer *layer, int64_t start, int64_t end,
		    uint32_t data)
{
	if (layer->count && layer->last == start && !layer_last_data(layer))
		layer->rows[layer->count - 1].data = data;
	else
		layer_add(layer, start, data);
	if (end >= 0)
		layer_add(layer, end, 0);
}

void layer_add_timed(struct layer *layer, int64_t start, int64_t end)
{
	layer->is_timed = true;
	if (end >= 0 && !((start ^ end) >> 32) && end - start + 1 < UNTIL_NEXT)
		layer_add(layer, start, end - start + 1);
	else
		layer_add_span(layer, start, end, UNTIL_NEXT);
}

void layer_close(struct layer *layer, int64_t end)
{
	uint32_t data = layer_last_data(layer);

	if (!data || (layer->is_timed && data != UNTIL_NEXT))
		return;
	layer_add(layer, MAX(end, layer->last), 0);
	layer->is_unfinished = true;
}

static uint32_t end_of_epoch(const struct layer *layer,
			     const struct layer_epoch *epoch)
{
	return epoch + 1 < layer->epochs + layer->nr_epochs ? epoch[1].first :
							      layer->count;
}

struct layer_walk layer_walk_from(const struct layer *layer, uint32_t row)
{
	const struct layer_epoch *epoch = layer->epochs;

	if (!layer->count)
		return (struct layer_walk){ .layer = layer };

	for (uint32_t left = layer->nr_epochs; left > 1; left -= left / 2)
		if (epoch[left / 2].first <= row)
			epoch += left / 2;
	return (struct layer_walk){
		layer, epoch, end_of_epoch(layer, epoch), { .row = row }
	};
}

struct span layer_span(const struct layer *layer, uint32_t row)
{
	struct layer_walk walk = layer_walk_from(layer, row);

	return layer_walk_read(&walk) ? walk.span :
					(struct span){ .row = NO_ROW };
}

/* Of rows in one epoch. It guesses by their times, so few are read from memory. */
static uint32_t search_rows(const struct layer_row *rows, uint32_t low,
			    uint32_t high, uint32_t time)
{
	uint32_t below = rows[low].time, above = rows[high].time;

	if (time <= below || time > above)
		return time <= below ? low : high + 1;

	/* Later steps halve the range, for times that are not even. */
	for (int step = 1; high - low > 1; step++) {
		uint32_t span = high - low, at;

		at = step <= GUESSES ?
			     (uint64_t)(time - below) * span / (above - below) :
			     span / 2;
		at = low + CLAMP(at, 1, span - 1);
		if (rows[at].time < time) {
			low = at;
			below = rows[at].time;
			if (rows[at + 1].time >= time)
				return at + 1;
		} else {
			high = at;
			above = rows[at].time;
			if (rows[at - 1].time < time)
				return at;
		}
	}
	return high;
}

uint32_t layer_search(const struct layer *layer, uint32_t from, int64_t time)
{
	const struct layer_epoch *epoch = layer->epochs;
	uint32_t end;

	if (from >= layer->count || time > layer->last)
		return layer->count;

	for (uint32_t left = layer->nr_epochs; left > 1; left -= left / 2)
		if (epoch[left / 2].high <= time >> 32)
			epoch += left / 2;
	end = end_of_epoch(layer, epoch);

	if (epoch->high > time >> 32 || from >= end)
		return from;
	if (epoch->high < time >> 32)
		return end;
	return search_rows(layer->rows, MAX(from, epoch->first), end - 1, time);
}

uint32_t layer_reaching(const struct layer *layer, int64_t time)
{
	uint32_t row = layer_search(layer, 0, time);

	return row && layer_span(layer, row - 1).end >= time ? row - 1 : row;
}

struct span layer_at(const struct layer *layer, int64_t time)
{
	return layer_span(layer, layer_search(layer, 0, time + 1) - 1);
}

static inline bool is_ranked(const struct measure *by, uint32_t data)
{
	return (data != 0) &
	       (((data & by->mask) == by->wanted) != by->inverted);
}

/* Within an epoch, lengths are differences of low halves, and need no branch. */
static inline uint64_t longest(const struct layer_row *rows, uint32_t from,
			       uint32_t to, bool is_timed, struct measure by)
{
	uint64_t best = 0;

	for (size_t row = from; row < to; row++) {
		uint32_t data = rows[row].data;
		uint64_t length = is_timed ?
					  data - 1 :
					  rows[row + 1].time - rows[row].time;
		uint64_t key = is_ranked(&by, data) ? length << 32 | (row + 1) :
						      0;

		best = MAX(best, key);
	}
	return best;
}

/* Loading spends long here, so each measure that is in use gets its own loop. */
static void rank_lengths(const struct layer *layer, const struct measure *by,
			 uint32_t from, uint32_t to, struct layer_peak *peak)
{
	const struct layer_row *rows = layer->rows;
	uint64_t best;

	if (layer->is_timed)
		best = longest(rows, from, to, true, (struct measure){});
	else if (!by->mask)
		best = longest(rows, from, to, false, (struct measure){});
	else if (by->inverted)
		best = longest(rows, from, to, false,
			       (struct measure){ by->mask, by->wanted, true,
						 NULL });
	else
		best = longest(rows, from, to, false,
			       (struct measure){ by->mask, by->wanted, false,
						 NULL });

	if (best && (double)(best >> 32) > peak->score)
		*peak = (struct layer_peak){ (double)(best >> 32), best - 1 };
}

static void rank_rows(const struct layer *layer, const struct measure *by,
		      uint32_t from, uint32_t to, struct layer_peak *peak)
{
	struct layer_walk walk = layer_walk_from(layer, from);

	/* A timed row that lasts until the next ends its epoch, or its layer. */
	if (!by->values && to < walk.epoch_end && to + 1 < layer->count) {
		rank_lengths(layer, by, from, to, peak);
		return;
	}

	for (; walk.span.row < to && layer_walk_read(&walk); walk.span.row++) {
		double score =
			by->values ? by->values[walk.span.data] :
				     (double)(walk.span.end - walk.span.start);

		if (score > peak->score && is_ranked(by, walk.span.data))
			*peak = (struct layer_peak){ score, walk.span.row };
	}
}

static inline void rank_peaks(const struct layer_peak *peaks, uint32_t from,
			      uint32_t to, struct layer_peak *best)
{
	for (; from < to; from++)
		if (peaks[from].score > best->score)
			*best = peaks[from];
}

/* The levels lie end to end, the lowest first. Each covers only whole groups. */
void layer_index(struct layer *layer, int slot, const struct measure *measure)
{
	struct layer_peak *peak =
		g_new0(struct layer_peak, layer->count / (FAN - 1));
	const struct layer_peak *below = NULL;

	layer->peaks[slot] = peak;
	for (uint32_t size = layer->count / FAN; size; size /= FAN) {
		const struct layer_peak *level = peak;

		for (uint32_t from = 0; from < size * FAN;
		     from += FAN, peak++) {
			*peak = no_peak;
			if (below)
				rank_peaks(below, from, from + FAN, peak);
			else
				rank_rows(layer, measure, from, from + FAN,
					  peak);
		}
		below = level;
	}
}

/*
 * From the top down: a group that the range only touches is opened only if its
 * own peak lies outside the range, and beats what has been found.
 */
struct ranking {
	const struct layer *layer;
	const struct measure *measure;
	const struct layer_peak *levels[32 / FAN_BITS + 1];
	struct layer_peak best;
};

static void rank_range(struct ranking *r, int level, uint32_t from,
		       uint32_t to);

static void rank_edge(struct ranking *r, int level, uint32_t from, uint32_t to)
{
	int shift = level * FAN_BITS;
	struct layer_peak peak;

	if (from >= to)
		return;

	if (from >> shift < r->layer->count >> shift) {
		peak = r->levels[level][from >> shift];
		if (peak.score <= r->best.score)
			return;
		if (peak.row >= from && peak.row < to) {
			r->best = peak;
			return;
		}
	}
	rank_range(r, level - 1, from, to);
}

static void rank_range(struct ranking *r, int level, uint32_t from, uint32_t to)
{
	int shift = level * FAN_BITS;
	uint32_t first = (from + (1ULL << shift) - 1) >> shift,
		 end = to >> shift;

	if (!level) {
		rank_rows(r->layer, r->measure, from, to, &r->best);
	} else if (first > end) {
		rank_edge(r, level, from, to);
	} else {
		rank_peaks(r->levels[level], first, end, &r->best);
		rank_edge(r, level, from, first << shift);
		rank_edge(r, level, end << shift, to);
	}
}

uint32_t layer_best(const struct layer *layer, int slot,
		    const struct measure *measure, uint32_t from, uint32_t to)
{
	struct ranking r = { layer, measure, {}, no_peak };
	const struct layer_peak *peaks = layer->peaks[slot];
	uint32_t size = layer->count;
	int level = 0;

	for (uint32_t rows = (to - from) / FAN; rows; rows /= FAN) {
		size /= FAN;
		r.levels[++level] = peaks;
		peaks += size;
	}
	rank_range(&r, level, from, to);
	return r.best.row;
}

void layer_expect(const struct layer *layer, uint32_t from, uint32_t rows)
{
	uint64_t end = (uint64_t)from + rows;

	if (rows < FAN || end + FAN >= layer->count)
		return;
	for (uint64_t row = end - FAN; row <= end + FAN; row += ROWS_IN_LINE)
		__builtin_prefetch(&layer->rows[row]);
	__builtin_prefetch(&layer->peaks[0][end / FAN]);
}
