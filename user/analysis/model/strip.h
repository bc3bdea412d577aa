/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A strip is a list of spans of time that do not overlap, in 8 bytes each. A row
 * holds the low 32 bits of its start, and lasts until the next row; data 0 makes
 * it a gap. An index finds the longest or highest of any range of rows quickly.
 */
#ifndef ANALYSIS_MODEL_STRIP_H
#define ANALYSIS_MODEL_STRIP_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define MEASURES_MAX 2
#define NO_ROW UINT32_MAX
/* In a timed strip, the data is the duration + 1, or this to last until the next. */
#define UNTIL_NEXT UINT32_MAX

struct strip_row {
	uint32_t time;
	uint32_t data;
};

/* The rows from @first on have this as the high half of their start. */
struct strip_epoch {
	uint32_t first;
	uint32_t high;
};

struct strip {
	struct strip_row *rows;
	uint32_t count;
	uint32_t room;
	struct strip_epoch *epochs;
	uint32_t nr_epochs;
	uint32_t level;	    /* a depth, or a CPU */
	int64_t last;	    /* the last row's start */
	bool is_timed;	    /* rows hold their durations */
	bool is_unfinished; /* its last span was closed by the trace's end */
	struct strip_peak *peaks[MEASURES_MAX];
};

struct span {
	int64_t start;
	int64_t end;
	uint32_t data;
	uint32_t row;
};

/*
 * How to rank rows. Only those count whose masked data is @wanted or, if
 * @inverted, is not.
 */
struct measure {
	uint32_t mask;
	uint32_t wanted;
	bool inverted;
	const double *values; /* by data; without these, by duration */
};

void strip_clear(struct strip *strip);
void strip_make_room(struct strip *strip, int64_t time);

/* @time is no earlier than the last row's. */
static inline void strip_add(struct strip *strip, int64_t time, uint32_t data)
{
	uint32_t count = strip->count;

	if (G_UNLIKELY(count == strip->room || (time ^ strip->last) >> 32))
		strip_make_room(strip, time);
	strip->count = count + 1;
	strip->last = time;
	strip->rows[count] = (struct strip_row){ time, data };
	/* Too many strips grow at once for the hardware prefetcher to follow. */
	__builtin_prefetch(&strip->rows[count] + 16, 1);
}

static inline uint32_t strip_last_data(const struct strip *strip)
{
	return strip->count ? strip->rows[strip->count - 1].data : 0;
}

/* A negative @end leaves the span unfinished. */
void strip_add_span(struct strip *strip, int64_t start, int64_t end,
		    uint32_t data);
void strip_add_timed(struct strip *strip, int64_t start, int64_t end);
/* Call this after the last row is added, and before any function below. */
void strip_close(struct strip *strip, int64_t end);
void strip_index(struct strip *strip, int slot, const struct measure *measure);

struct strip_walk {
	const struct strip *strip;
	const struct strip_epoch *epoch;
	uint32_t epoch_end;
	struct span span;
};

struct strip_walk strip_walk_from(const struct strip *strip, uint32_t row);

/* The start of @row, which must be in the walk's epoch or begin the next. */
static inline int64_t strip_walk_time(const struct strip_walk *walk,
				      uint32_t row)
{
	return (int64_t)walk->epoch[row >= walk->epoch_end].high << 32 |
	       walk->strip->rows[row].time;
}

/* Fills in the span of the row that the walk is at, if there is one. */
static inline bool strip_walk_read(struct strip_walk *walk)
{
	const struct strip *strip = walk->strip;
	struct span *span = &walk->span;

	if (span->row >= strip->count)
		return false;
	if (G_UNLIKELY(span->row >= walk->epoch_end))
		*walk = strip_walk_from(strip, span->row);

	span->data = strip->rows[span->row].data;
	span->start = strip_walk_time(walk, span->row);
	if (strip->is_timed && span->data && span->data != UNTIL_NEXT)
		span->end = span->start + span->data - 1;
	else
		span->end = span->row + 1 < strip->count ?
				    strip_walk_time(walk, span->row + 1) :
				    span->start;
	return true;
}

struct span strip_span(const struct strip *strip, uint32_t row);
/* The first row from @from on that starts at or after @time, or the count. */
uint32_t strip_search(const struct strip *strip, uint32_t from, int64_t time);
/* The first row that ends at or after @time, or the count. */
uint32_t strip_reaching(const struct strip *strip, int64_t time);
/* The last that starts at or before @time. If there is none, its row is NO_ROW. */
struct span strip_at(const struct strip *strip, int64_t time);
/* The best row in [@from, @to), by the measure that @slot was indexed with. */
uint32_t strip_best(const struct strip *strip, int slot,
		    const struct measure *measure, uint32_t from, uint32_t to);

/* Prefetches for a range of about this size, which will be ranked next. */
void strip_expect(const struct strip *strip, uint32_t from, uint32_t rows);

static inline bool span_is_unfinished(const struct strip *strip,
				      const struct span *span)
{
	return strip->is_unfinished && span->row + 2 == strip->count;
}

static inline int64_t overlap(int64_t start, int64_t end, int64_t from,
			      int64_t to)
{
	return MAX(MIN(end, to) - MAX(start, from), 0);
}

/* Loops with walk.span set to each span that touches [@from, @to], skipping gaps. */
#define strip_for_each(walk, strip, from, to)                             \
	for (struct strip_walk walk =                                     \
		     strip_walk_from(strip, strip_reaching(strip, from)); \
	     strip_walk_read(&walk) && walk.span.start <= (to);           \
	     walk.span.row++)                                             \
		if (!walk.span.data) {                                    \
		} else

#endif
