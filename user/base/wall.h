/* SPDX-License-Identifier: GPL-2.0-only */
/* The recorded machine's wall clock, and windows of a trace as people type them. */
#ifndef BASE_WALL_H
#define BASE_WALL_H

#include <stdint.h>

#include "base/error.h"

/* Both are in nanoseconds, from 0 to INT64_MAX / 4. */
struct wall_reading {
	int64_t time; /* on the trace's clock */
	int64_t wall; /* since 1970 */
};

struct wall_clock {
	GArray *readings; /* in order of time; NULL or empty if there are none */
	int zone;	  /* minutes east of UTC */
};

static inline bool wall_is_known(const struct wall_clock *clock)
{
	return clock->readings && clock->readings->len;
}

/* These two need a clock that is known. */
int64_t wall_at(const struct wall_clock *clock, int64_t time);
/* "2026-12-31T14:03:07.512+01:00", with @joint for the T. --start takes it again. */
char *wall_format(const struct wall_clock *clock, int64_t time, char joint);

/* Whether @text, which may be NULL, is a time of day and not an offset. */
bool wall_is_typed(const char *text);
/* Checks what --start or --end was given, before there is a trace to find it in. */
bool wall_check(const char *text, GError **error);

struct window {
	/* As typed: an offset, a time of day with or without its date, or NULL. */
	const char *typed_start;
	const char *typed_end;
	/* From the trace's start. Each is left as it was if it is not typed. */
	int64_t start;
	int64_t end;
};

/*
 * Places @window in a trace that runs from @first to @last on its own clock. A time
 * of day must be within that. If one comes twice, the first counts, or for the end
 * the first after the start, and a sentence is added to @warnings.
 */
bool window_place(struct window *window, const struct wall_clock *clock,
		  int64_t first, int64_t last, GPtrArray *warnings,
		  GError **error);

#endif
