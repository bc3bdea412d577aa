// SPDX-License-Identifier: GPL-2.0-only

#include <sys/resource.h>

#include "capture/module.h"
#include "cli/record/choice.h"
#include "cli/text.h"
#include "cli/top/feed.h"

/* Ahead of a busy workload, which would otherwise cost events. */
#define TOP_NICE (-10)

struct feed {
	struct record_options options;
	struct live *live;
};

static void start(struct feed *feed, const struct live_config *config,
		  GError **error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct control *control = module_open(error);
	struct choice choice;

	if (!control)
		return;
	if (getpriority(PRIO_PROCESS, 0) > TOP_NICE)
		setpriority(PRIO_PROCESS, 0, TOP_NICE);
	if (choice_init(&choice, control, &feed->options, warnings, error))
		feed->live = live_start(control, config, &choice.what, warnings,
					error);
	else
		control_close(control);
	choice_clear(&choice);
	for (unsigned int i = 0; i < warnings->len; i++)
		say("warning: %s", (char *)warnings->pdata[i]);
}

struct feed *feed_start(char **words, const struct live_config *config,
			GError **error)
{
	struct feed *feed = g_new0(struct feed, 1);

	if (record_options_parse(&feed->options, (int)g_strv_length(words),
				 words, error))
		start(feed, config, error);
	if (!feed->live)
		g_clear_pointer(&feed, feed_free);
	return feed;
}

void feed_free(struct feed *feed)
{
	g_clear_pointer(&feed->live, live_free);
	record_options_clear(&feed->options);
	g_free(feed);
}
