// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>

#include "analysis/model/strip.h"

/* A peak stands for so many rows, or peaks of the level below. */
#define FAN_BITS 5
#define FAN (1U << FAN_BITS)
#define GUESSES 5
#define ROWS_IN_LINE 8

struct strip_peak {
	double score;
	uint32_t row;
} __attribute__((packed));

static const struct strip_peak no_peak = { -INFINITY, NO_ROW };

void strip_clear(struct strip *strip)
{
	g_free(strip->rows);
	g_free(strip->epochs);
	for (int slot = 0; slot < MEASURES_MAX; slot++)
		g_free(strip->peaks[slot]);
}

void strip_make_room(struct strip *strip, int64_t time)
{
	if (strip->count == strip->room) {
		strip->room = MIN(strip->room * 3ULL / 2 + 4, NO_ROW - 1);
		strip->rows =
			g_renew(struct strip_row, strip->rows, strip->room);
	}
	if (strip->count && !((time ^ strip->last) >> 32))
		return;

	/* At each power of two. */
	if (!(strip->nr_epochs & (strip->nr_epochs - 1)))
		strip->epochs = g_renew(struct strip_epoch, strip->epochs,
					2 * strip->nr_epochs ?: 1);
	strip->epochs[strip->nr_epochs++] =
		(struct strip_epoch){ strip->count, time >> 32 };
}

void strip_add_span(struct strip *strip, int64_t start, int64_t end,
		    uint32_t data)
{
	if (strip->count && strip->last == start && !strip_last_data(strip))
		strip->rows[strip->count - 1].data = data;
	else
		strip_add(strip, start, data);
	if (end >= 0)
		strip_add(strip, end, 0);
}

void strip_add_timed(struct strip *strip, int64_t start, int64_t end)
{
	strip->is_timed = true;
	if (end >= 0 && !((start ^ end) >> 32) && end - start + 1 < UNTIL_NEXT)
		strip_add(strip, start, end - start + 1);
	else
		strip_add_span(strip, start, end, UNTIL_NEXT);
}

void strip_close(struct strip *strip, int64_t end)
{
	uint32_t data = strip_last_data(strip);

	if (!data || (strip->is_timed && data != UNTIL_NEXT))
		return;
	strip_add(strip, MAX(end, strip->last), 0);
	strip->is_unfinished = true;
}

static uint32_t end_of_epoch(const struct strip *strip,
			     const struct strip_epoch *epoch)
{
	return epoch + 1 < strip->epochs + strip->nr_epochs ? epoch[1].first :
							      strip->count;
}

struct strip_walk strip_walk_from(const struct strip *strip, uint32_t row)
{
	const struct strip_epoch *epoch = strip->epochs;

	if (!strip->count)
		return (struct strip_walk){ .strip = strip };

	for (uint32_t left = strip->nr_epochs; left > 1; left -= left / 2)
		if (epoch[left / 2].first <= row)
			epoch += left / 2;
	return (struct strip_walk){
		strip, epoch, end_of_epoch(strip, epoch), { .row = row }
	};
}

struct span strip_span(const struct strip *strip, uint32_t row)
{
	struct strip_walk walk = strip_walk_from(strip, row);

	return strip_walk_read(&walk) ? walk.span :
					(struct span){ .row = NO_ROW };
}

/* Of rows in one epoch. It guesses by their times, so few are read from memory. */
static uint32_t search_rows(const struct strip_row *rows, uint32_t low,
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

uint32_t strip_search(const struct strip *strip, uint32_t from, int64_t time)
{
	const struct strip_epoch *epoch = strip->epochs;
	uint32_t end;

	if (from >= strip->count || time > strip->last)
		return strip->count;

	for (uint32_t left = strip->nr_epochs; left > 1; left -= left / 2)
		if (epoch[left / 2].high <= time >> 32)
			epoch += left / 2;
	end = end_of_epoch(strip, epoch);

	if (epoch->high > time >> 32 || from >= end)
		return from;
	if (epoch->high < time >> 32)
		return end;
	return search_rows(strip->rows, MAX(from, epoch->first), end - 1, time);
}

uint32_t strip_reaching(const struct strip *strip, int64_t time)
{
	uint32_t row = strip_search(strip, 0, time);

	return row && strip_span(strip, row - 1).end >= time ? row - 1 : row;
}

struct span strip_at(const struct strip *strip, int64_t time)
{
	return strip_span(strip, strip_search(strip, 0, time + 1) - 1);
}

static inline bool is_ranked(const struct measure *by, uint32_t data)
{
	return (data != 0) &
	       (((data & by->mask) == by->wanted) != by->inverted);
}

/* Within an epoch, lengths are differences of low halves, and need no branch. */
static inline uint64_t longest(const struct strip_row *rows, uint32_t from,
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
static void rank_lengths(const struct strip *strip, const struct measure *by,
			 uint32_t from, uint32_t to, struct strip_peak *peak)
{
	const struct strip_row *rows = strip->rows;
	uint64_t best;

	if (strip->is_timed)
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
		*peak = (struct strip_peak){ (double)(best >> 32), best - 1 };
}

static void rank_rows(const struct strip *strip, const struct measure *by,
		      uint32_t from, uint32_t to, struct strip_peak *peak)
{
	struct strip_walk walk = strip_walk_from(strip, from);

	/* A timed row that lasts until the next ends its epoch, or its strip. */
	if (!by->values && to < walk.epoch_end && to + 1 < strip->count) {
		rank_lengths(strip, by, from, to, peak);
		return;
	}

	for (; walk.span.row < to && strip_walk_read(&walk); walk.span.row++) {
		double score =
			by->values ? by->values[walk.span.data] :
				     (double)(walk.span.end - walk.span.start);

		if (score > peak->score && is_ranked(by, walk.span.data))
			*peak = (struct strip_peak){ score, walk.span.row };
	}
}

static inline void rank_peaks(const struct strip_peak *peaks, uint32_t from,
			      uint32_t to, struct strip_peak *best)
{
	for (; from < to; from++)
		if (peaks[from].score > best->score)
			*best = peaks[from];
}

/* The levels lie end to end, the lowest first. Each covers only whole groups. */
void strip_index(struct strip *strip, int slot, const struct measure *measure)
{
	struct strip_peak *peak =
		g_new0(struct strip_peak, strip->count / (FAN - 1));
	const struct strip_peak *below = NULL;

	strip->peaks[slot] = peak;
	for (uint32_t size = strip->count / FAN; size; size /= FAN) {
		const struct strip_peak *level = peak;

		for (uint32_t from = 0; from < size * FAN;
		     from += FAN, peak++) {
			*peak = no_peak;
			if (below)
				rank_peaks(below, from, from + FAN, peak);
			else
				rank_rows(strip, measure, from, from + FAN,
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
	const struct strip *strip;
	const struct measure *measure;
	const struct strip_peak *levels[32 / FAN_BITS + 1];
	struct strip_peak best;
};

static void rank_range(struct ranking *r, int level, uint32_t from,
		       uint32_t to);

static void rank_edge(struct ranking *r, int level, uint32_t from, uint32_t to)
{
	int shift = level * FAN_BITS;
	struct strip_peak peak;

	if (from >= to)
		return;

	if (from >> shift < r->strip->count >> shift) {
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
		rank_rows(r->strip, r->measure, from, to, &r->best);
	} else if (first > end) {
		rank_edge(r, level, from, to);
	} else {
		rank_peaks(r->levels[level], first, end, &r->best);
		rank_edge(r, level, from, first << shift);
		rank_edge(r, level, end << shift, to);
	}
}

uint32_t strip_best(const struct strip *strip, int slot,
		    const struct measure *measure, uint32_t from, uint32_t to)
{
	struct ranking r = { strip, measure, {}, no_peak };
	const struct strip_peak *peaks = strip->peaks[slot];
	uint32_t size = strip->count;
	int level = 0;

	for (uint32_t rows = (to - from) / FAN; rows; rows /= FAN) {
		size /= FAN;
		r.levels[++level] = peaks;
		peaks += size;
	}
	rank_range(&r, level, from, to);
	return r.best.row;
}

void strip_expect(const struct strip *strip, uint32_t from, uint32_t rows)
{
	uint64_t end = (uint64_t)from + rows;

	if (rows < FAN || end + FAN >= strip->count)
		return;
	for (uint64_t row = end - FAN; row <= end + FAN; row += ROWS_IN_LINE)
		__builtin_prefetch(&strip->rows[row]);
	__builtin_prefetch(&strip->peaks[0][end / FAN]);
}
