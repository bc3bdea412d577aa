/* SPDX-License-Identifier: GPL-2.0-only */
/* Starts the live recording, with some of record's options. */
#ifndef CLI_TOP_FEED_H
#define CLI_TOP_FEED_H

#include "recorder/live.h"

struct feed;

/* @words are a command line of record's, and are borrowed. */
struct feed *feed_start(char **words, const struct live_config *config,
			GError **error);
void feed_free(struct feed *feed);

#endif
