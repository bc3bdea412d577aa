// SPDX-License-Identifier: GPL-2.0-only
/* A list for -e, and after a '!' one for --exclude. */

#include "../fuzz.h"
#include "capture/selection.h"

static void run(struct proto input, char *text)
{
	char *wanted[] = { strsep(&text, "!"), NULL };
	char *excluded[] = { text, NULL };
	g_autoptr(GError) error = NULL;
	g_autoptr(GArray) selection =
		selection_new(small_catalog(),
			      &(struct event_lists){ wanted, excluded,
						     proto_size(input) % 2 },
			      &error);

	require(!selection != !error);
}

const struct target events_target = { .name = "events", .run = run };
