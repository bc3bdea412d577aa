// SPDX-License-Identifier: GPL-2.0-only

#include <stdlib.h>

#include "base/units.h"
#include "base/wall.h"

#define SECOND ((int64_t)NS_PER_SECOND)
#define MINUTE (60 * SECOND)
#define DAY (1440 * MINUTE)
#define SECONDS_MAX (INT64_MAX / 2 / SECOND)

#define MOMENT                                                                \
	"^\\s*(?:(?<year>\\d{4})-(?<month>\\d\\d)-(?<day>\\d\\d)(?:T|\\s+))?" \
	"(?<hour>\\d\\d?):(?<minute>\\d\\d)"                                  \
	"(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?\\s*"           \
	"(?<zone>Z|UTC|(?<sign>[-+])(?<hours>[01]\\d)(?::?(?<minutes>[0-5]\\d))?)?\\s*$"

struct moment {
	int64_t wall; /* without a date, that of the first day of 1970 */
	bool has_date;
	int64_t precision; /* the unit of its last digit */
};

static const struct wall_reading *reading_at(const struct wall_clock *clock,
					     unsigned int index)
{
	return &g_array_index(clock->readings, struct wall_reading, index);
}

/* The last reading at or before @time, or else the first. */
static unsigned int index_at(const struct wall_clock *clock, int64_t time)
{
	unsigned int index = 0;

	while (index + 1 < clock->readings->len &&
	       reading_at(clock, index + 1)->time <= time)
		index++;
	return index;
}

int64_t wall_at(const struct wall_clock *clock, int64_t time)
{
	const struct wall_reading *reading =
		reading_at(clock, index_at(clock, time));

	return MAX(reading->wall + (time - reading->time), 0);
}

char *wall_format(const struct wall_clock *clock, int64_t time, char joint)
{
	int64_t wall = wall_at(clock, time);
	g_autoptr(GDateTime) local = g_date_time_new_from_unix_utc(
		wall / SECOND + clock->zone * 60LL);
	g_autofree char *date = g_date_time_format(local, "%F");
	g_autofree char *hour = g_date_time_format(local, "%T");

	return g_strdup_printf("%s%c%s.%03d%c%02d:%02d", date, joint, hour,
			       (int)(wall % SECOND / 1000000),
			       clock->zone < 0 ? '-' : '+',
			       abs(clock->zone) / 60, abs(clock->zone) % 60);
}

/* The number in that group, and how long its text is. */
static int group(const GMatchInfo *match, const char *name, int *length)
{
	g_autofree char *text = g_match_info_fetch_named(match, name);

	if (length)
		*length = text ? (int)strlen(text) : 0;
	return text ? (int)strtol(text, NULL, 10) : 0;
}

static bool has_group(const GMatchInfo *match, const char *name)
{
	int length;

	group(match, name, &length);
	return length;
}

static int zone_in(const GMatchInfo *match, int otherwise)
{
	g_autofree char *sign = g_match_info_fetch_named(match, "sign");
	int minutes = group(match, "hours", NULL) * 60 +
		      group(match, "minutes", NULL);

	if (!has_group(match, "zone"))
		return otherwise;
	return sign && *sign == '-' ? -minutes : minutes;
}

static GDateTime *date_in(const GMatchInfo *match)
{
	bool has_date = has_group(match, "year");

	return g_date_time_new_utc(has_date ? group(match, "year", NULL) : 1970,
				   has_date ? group(match, "month", NULL) : 1,
				   has_date ? group(match, "day", NULL) : 1,
				   group(match, "hour", NULL),
				   group(match, "minute", NULL),
				   group(match, "second", NULL));
}

static bool parse_moment(const char *text, int zone, struct moment *moment,
			 GError **error)
{
	g_autoptr(GRegex) regex =
		g_regex_new(MOMENT, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_autoptr(GDateTime) date = NULL;
	int64_t seconds, fraction;
	int digits;

	if (!g_regex_match(regex, text, 0, &match) || !(date = date_in(match)))
		return misuse(
			error,
			"'%s' is no time of day; write it like 14:03, 14:03:07.5 or 2026-12-31T14:03:07+01:00",
			text);

	fraction = group(match, "fraction", &digits);
	moment->precision = has_group(match, "second") ? SECOND : MINUTE;
	while (digits--)
		moment->precision /= 10;
	seconds = g_date_time_to_unix(date) - zone_in(match, zone) * 60LL;
	moment->wall = CLAMP(seconds, -SECONDS_MAX, SECONDS_MAX) * SECOND +
		       fraction * moment->precision;
	moment->has_date = has_group(match, "year");
	return true;
}

bool wall_is_typed(const char *text)
{
	return text && strchr(text, ':');
}

bool wall_check(const char *text, GError **error)
{
	return wall_is_typed(text) ?
		       parse_moment(text, 0, &(struct moment){}, error) :
		       parse_offset(text, &(uint64_t){ 0 }, error);
}

/* How long it is from when the clock shows @wall until @moment; negative if never. */
static int64_t until(const struct moment *moment, int64_t wall)
{
	int64_t wait = moment->wall - wall;

	return moment->has_date ? wait : (wait % DAY + DAY) % DAY;
}

/*
 * The first time in [@time, @last] at which the clock shows @moment, or passes it in
 * a step of less than @step_max; or -1.
 */
static int64_t find(const struct wall_clock *clock, const struct moment *moment,
		    int64_t time, int64_t last, int64_t step_max)
{
	int64_t wall = wall_at(clock, time);

	for (unsigned int i = index_at(clock, time) + 1; time <= last; i++) {
		const struct wall_reading *next =
			i < clock->readings->len ? reading_at(clock, i) : NULL;
		int64_t wait = until(moment, wall);

		if (!next || next->time > last)
			return wait >= 0 && wait <= last - time ? time + wait :
								  -1;
		if (wait >= 0 && wait < next->time - time)
			return time + wait;
		if (wait >= 0 && wait < next->wall - wall &&
		    next->wall - wall - (next->time - time) < step_max)
			return next->time;
		time = next->time;
		wall = next->wall;
	}
	return -1;
}

struct search {
	const struct wall_clock *clock;
	int64_t first;
	int64_t last;
	GPtrArray *warnings;
};

/* "14:03" will do for the start of a trace that begins at 14:03:20, or 14:04 for its end. */
static int64_t find_edge(const struct search *s, const struct moment *moment,
			 bool is_end)
{
	int64_t edge = is_end ? s->last : s->first;
	int64_t wait =
		until(moment, wall_at(s->clock, edge) -
				      (is_end ? 0 : moment->precision - 1));

	return wait >= 0 && wait < moment->precision ? edge : -1;
}

/* Readings differ a little even without a step. A time that was stepped over comes last. */
static int64_t find_best(const struct search *s, const struct moment *moment,
			 int64_t from, bool is_end)
{
	int64_t time = is_end ? -1 : find_edge(s, moment, false);

	if (time < 0)
		time = find(s->clock, moment, from, s->last, SECOND);
	if (time < 0 && is_end)
		time = find_edge(s, moment, true);
	if (time < 0)
		time = find(s->clock, moment, from, s->last,
			    moment->has_date ? INT64_MAX : DAY);
	return time;
}

static bool refuse_outside(const struct search *s, const char *option,
			   const char *text, GError **error)
{
	g_autofree char *first = wall_format(s->clock, s->first, ' ');
	g_autofree char *last = wall_format(s->clock, s->last, ' ');

	return fail_with(error, ERANGE,
			 "%s %s is outside the trace, which runs from %s to %s",
			 option, text, first, last);
}

static bool place(const struct search *s, const char *text, bool is_end,
		  int64_t after, int64_t *offset, GError **error)
{
	const char *option = is_end ? "--end" : "--start";
	struct moment moment;
	int64_t time;

	if (!wall_is_typed(text))
		return !text || parse_offset(text, (uint64_t *)offset, error);
	if (!parse_moment(text, s->clock->zone, &moment, error))
		return false;
	if (!wall_is_known(s->clock))
		return fail_with(
			error, ENODATA,
			"the trace has no wall clock, so give %s as a time from its start, like 1.5s",
			option);

	time = find_best(s, &moment, s->first + after, is_end);
	if (time < 0 && after)
		time = find_best(s, &moment, s->first, is_end);
	if (time < 0)
		return refuse_outside(s, option, text, error);

	*offset = time - s->first;
	if (find(s->clock, &moment, time + SECOND, s->last, SECOND) >= 0)
		g_ptr_array_add(
			s->warnings,
			g_strdup_printf(
				"%s comes more than once in the trace, and %s is the one after %s",
				text, option, format_duration(*offset).text));
	return true;
}

bool window_place(struct window *window, const struct wall_clock *clock,
		  int64_t first, int64_t last, GPtrArray *warnings,
		  GError **error)
{
	struct search s = { clock, first, last, warnings };

	return place(&s, window->typed_start, false, 0, &window->start,
		     error) &&
	       place(&s, window->typed_end, true,
		     window->typed_start ? window->start + 1 : 0, &window->end,
		     error) &&
	       (window->start < window->end ||
		misuse(error, "--end must come after --start"));
}
