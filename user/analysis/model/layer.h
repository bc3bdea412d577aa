/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Spans of time that do not overlap, in 8 bytes each. A row has the low half of
 * its start, and lasts until the next; data 0 makes it a gap. An index finds the
 * best of any range of rows without reading them all.
 */
#ifndef ANALYSIS_MODEL_LAYER_H
#define ANALYSIS_MODEL_LAYER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define MEASURES_MAX 2
#define NO_ROW UINT32_MAX
/* In a timed layer, the data is the duration + 1, or this to last until the next. */
#define UNTIL_NEXT UINT32_MAX

struct layer_row {
	uint32_t time;
	uint32_t data;
};

/* The rows from @first on have this as the high half of their start. */
struct layer_epoch {
	uint32_t first;
	uint32_t high;
};

struct layer {
	struct layer_row *rows;
	uint32_t count;
	uint32_t room;
	struct layer_epoch *epochs;
	uint32_t nr_epochs;
	uint32_t level;	    /* a depth, or a CPU */
	int64_t last;	    /* the last row's start */
	bool is_timed;	    /* it needs no rows for its gaps */
	bool is_unfinished; /* its last span was closed by the trace's end */
	struct layer_peak *peaks[MEASURES_MAX];
};

struct span {
	int64_t start;
	int64_t end;
	uint32_t data;
	uint32_t row;
};

/* Ranks the rows whose masked data is @wanted or, if @inverted, is not. */
struct measure {
	uint32_t mask;
	uint32_t wanted;
	bool inverted;
	const double *values; /* by data; without these, by duration */
};

void layer_clear(struct layer *layer);
void layer_make_room(struct layer *layer, int64_t time);

/* @time is no earlier than the last row's. */
static inline void layer_add(struct layer *layer, int64_t time, uint32_t data)
{
	uint32_t count = layer->count;

	if (G_UNLIKELY(count == layer->room || (time ^ layer->last) >> 32))
		layer_make_room(layer, time);
	layer->count = count + 1;
	layer->last = time;
	layer->rows[count] = (struct layer_row){ time, data };
	/* Many layers grow at once, which is more than a CPU follows by itself. */
	__builtin_prefetch(&layer->rows[count] + 16, 1);
}

static inline uint32_t layer_last_data(const struct layer *layer)
{
	return layer->count ? layer->rows[layer->count - 1].data : 0;
}

/* With @end negative, it is unfinished. */
void layer_add_span(struct layer *layer, int64_t start, int64_t end,
		    uint32_t data);
void layer_add_timed(struct layer *layer, int64_t start, int64_t end);
/* After the last row, and before all that follows here. */
void layer_close(struct layer *layer, int64_t end);
void layer_index(struct layer *layer, int slot, const struct measure *measure);

struct layer_walk {
	const struct layer *layer;
	const struct layer_epoch *epoch;
	uint32_t epoch_end;
	struct span span;
};

struct layer_walk layer_walk_from(const struct layer *layer, uint32_t row);

/* Of @row, which is in the walk's epoch or begins the next. */
static inline int64_t layer_walk_time(const struct layer_walk *walk,
				      uint32_t row)
{
	return (int64_t)walk->epoch[row >= walk->epoch_end].high << 32 |
	       walk->layer->rows[row].time;
}

/* Fills in the span of the row that the walk is at, if there is one. */
static inline bool layer_walk_read(struct layer_walk *walk)
{
	const struct layer *layer = walk->layer;
	struct span *span = &walk->span;

	if (span->row >= layer->count)
		return false;
	if (G_UNLIKELY(span->row >= walk->epoch_end))
		*walk = layer_walk_from(layer, span->row);

	span->data = layer->rows[span->row].data;
	span->start = layer_walk_time(walk, span->row);
	if (layer->is_timed && span->data && span->data != UNTIL_NEXT)
		span->end = span->start + span->data - 1;
	else
		span->end = span->row + 1 < layer->count ?
				    layer_walk_time(walk, span->row + 1) :
				    span->start;
	return true;
}

struct span layer_span(const struct layer *layer, uint32_t row);
/* The first row from @from on that starts at or after @time, or the count. */
uint32_t layer_search(const struct layer *layer, uint32_t from, int64_t time);
/* The first row that ends at or after @time, or the count. */
uint32_t layer_reaching(const struct layer *layer, int64_t time);
/* The last that starts at or before @time. If there is none, its row is NO_ROW. */
struct span layer_at(const struct layer *layer, int64_t time);
/* Of the rows in [@from, @to), by the measure that @slot was indexed with. */
uint32_t layer_best(const struct layer *layer, int slot,
		    const struct measure *measure, uint32_t from, uint32_t to);

/* The next range to be searched and ranked will be about this. */
void layer_expect(const struct layer *layer, uint32_t from, uint32_t rows);

static inline bool span_is_unfinished(const struct layer *layer,
				      const struct span *span)
{
	return layer->is_unfinished && span->row + 2 == layer->count;
}

static inline int64_t overlap(int64_t start, int64_t end, int64_t from,
			      int64_t to)
{
	return MAX(MIN(end, to) - MAX(start, from), 0);
}

/* Has walk.span be each span, but no gap, that touches [@from, @to]. */
#define layer_for_each(walk, layer, from, to)                             \
	for (struct layer_walk walk =                                     \
		     layer_walk_from(layer, layer_reaching(layer, from)); \
	     layer_walk_read(&walk) && walk.span.start <= (to);           \
	     walk.span.row++)                                             \
		if (!walk.span.data) {                                    \
		} else

#endif
