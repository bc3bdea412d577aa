// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/record/progress.h"

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define TO_RIGHT_EDGE "\033[999C"
#define LEFT_BY "\033[%dD"
#define ERASE_TO_END "\033[K"

static void draw(struct progress *progress, const char *line)
{
	int width = (int)strlen(line), cover = MAX(width, progress->width);

	/* The cursor's row is the command's, so keep to its right end. */
	if (progress->beside_command)
		fprintf(stderr,
			SAVE_CURSOR TO_RIGHT_EDGE LEFT_BY "%*s" RESTORE_CURSOR,
			cover, cover, line);
	else
		fprintf(stderr, "\r%s" ERASE_TO_END, line);
	progress->width = width;
}

void progress_show(struct progress *progress, struct progress_counts now)
{
	uint64_t rate = per_second(now.tally.events - progress->events,
				   now.elapsed - progress->elapsed);
	g_autofree char *line = g_strdup_printf(
		"%s, %s events/s, %s, %s lost", format_time(now.elapsed).text,
		format_count(rate).text, format_size(now.bytes).text,
		format_count(now.tally.lost).text);

	progress->elapsed = now.elapsed;
	progress->events = now.tally.events;
	draw(progress, line);
}

void progress_erase(struct progress *progress)
{
	if (progress->width)
		draw(progress, "");
}
