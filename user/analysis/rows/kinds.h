/* SPDX-License-Identifier: GPL-2.0-only */
/* For each kind of row (rows.h): which ones a pixel keeps, and how to fill them. */
#ifndef ANALYSIS_ROWS_KINDS_H
#define ANALYSIS_ROWS_KINDS_H

#include "analysis/rows/rows.h"

/* An integer that is absent. */
#define NONE (-1)

/* What a pixel keeps. */
enum rule {
	RULE_LONGEST, /* which also serves where any row will do */
	RULE_BOTH,    /* the best by each of the track's two measures */
	RULE_WINDOW,  /* all that is in the window */
	RULE_ALL,     /* the whole track */
};

/* A span that has been chosen. */
struct pick {
	const struct model *model;
	const struct track *track;
	const struct row_query *query;
	const struct strip *strip;
	struct span span;
	int64_t start; /* from the trace's start */
	int64_t dur;
	bool is_unfinished; /* never set with as_drawn */
	bool is_bin;
	const struct slice *slice; /* or NULL */
	const double *values;	   /* of a counter or a bin */
	char *text;		   /* room for a number */
};

#define PICK_TEXT_SIZE G_ASCII_DTOSTR_BUF_SIZE

struct row_kind {
	void (*fill)(const struct pick *pick, SphData *row);
	enum rule rule;
	bool drops_unfinished;
};

extern const struct row_kind row_kinds[ROW_KINDS + 1];

#define ROW(member, ...) \
	(row->event.member = (typeof(row->event.member)){ __VA_ARGS__ })

/* For a track that has no strips. @row comes with its model, track and kind. */
void rows_of_table(struct row *row, row_taker *take, void *data);

#endif
