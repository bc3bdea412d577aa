/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A row is one item of a track, such as a slice or a counter's value, as an
 * SphData message. This thins a track to the rows that are needed to draw a
 * window of time at a given width in pixels, and encodes them.
 */
#ifndef ANALYSIS_ROWS_ROWS_H
#define ANALYSIS_ROWS_ROWS_H

#include "analysis/model/model.h"

#define ROW_KINDS 34
#define WIDTH_DEFAULT 2000
#define WIDTH_MAX 100000

struct row_query {
	int64_t start; /* from the trace's start */
	int64_t end;
	uint32_t width; /* or 0, to thin nothing */
	/* Thins every kind, and has unfinished rows run to the trace's end. */
	bool as_drawn;
};

struct row {
	const struct model *model;
	const struct track *track;
	const struct slice *slice; /* that it shows, or NULL */
	uint32_t data;		   /* of its span, if it has one */
	SphData message;
};

typedef void row_taker(const struct row *row, void *data);

/* Returns whether thinning left any row out. */
bool rows_of_track(const struct model *model, const struct track *track,
		   const struct row_query *query, row_taker *take, void *data);

/* 0 if there is no such kind. */
uint16_t row_kind_find(const char *name);
const char *row_kind_name(uint16_t kind);
/* NULL for the index after the last field. */
const char *row_field_name(uint16_t kind, unsigned int index);
struct value row_field(const struct row *row, unsigned int index);

/* A row_taker, whose data is a GByteArray that holds a BatchSphData. */
void row_append(const struct row *row, void *batch);

#endif
