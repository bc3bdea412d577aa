/* SPDX-License-Identifier: GPL-2.0-only */
/* Lines and tables of text for a terminal. Whatever goes in comes out printable. */
#ifndef CLI_ASK_TABLE_H
#define CLI_ASK_TABLE_H

#include "analysis/report/report.h"
#include "cli/ask/remark.h"

struct screen {
	const struct model *model;
	GString *text;
	unsigned int lines;
	size_t rows;   /* of each list */
	bool is_tight; /* the minor tables are left out */
	int64_t whole;
};

enum unit {
	UNIT_COUNT,
	UNIT_BYTES,
	UNIT_DURATION,
	UNIT_START,
	UNIT_CHANGE, /* a duration, with its sign */
	UNIT_EXACT,  /* a count, with all its digits */
	UNIT_SHARE,  /* of the screen's whole */
};

/* A column of numbers. Each is an int64_t at @offset in its row. */
struct column {
	const char *title;
	enum unit unit;
	size_t offset;
	bool is_rare; /* it is left out if all its numbers are 0 */
};

/* What the pointer that begins each row is. */
enum subject {
	BY_NAME,
	BY_THREAD,
	BY_PROCESS
};

struct table {
	const char *title;
	enum subject subject;
	struct column columns[9];
	const char *note_title;
	void (*note)(const struct model *model, struct remark *note,
		     const void *row);
	void (*explain_first)(struct screen *s, const void *row);
	bool is_main; /* it gets twice the rows */
	bool is_minor;
	size_t name_offset; /* if the pointer that names a row does not begin it */
	int name_width;	    /* or 0, for the usual */
};

#define COLUMN(title, unit, row, member)                                \
	{                                                               \
		title, UNIT_##unit, offsetof(struct row, member), false \
	}

void screen_line(struct screen *s, const char *bytes);
void screen_format(struct screen *s, const char *format, ...)
	G_GNUC_PRINTF(2, 3);
/* Adds @line, with as much of @note as fits after it. */
void screen_noted(struct screen *s, GString *line, struct remark *note);
/* It adds nothing for an empty @list. */
void screen_table(struct screen *s, const GPtrArray *list,
		  const struct table *table);

#endif
