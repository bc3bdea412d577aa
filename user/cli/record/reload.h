/* SPDX-License-Identifier: GPL-2.0-only */
/* Starts a flight recorder again, with what its --options-file says now. */
#ifndef CLI_RECORD_RELOAD_H
#define CLI_RECORD_RELOAD_H

#include "cli/record/handle.h"

static inline bool can_reload(const struct record_options *options)
{
	return options->options_file && options->flight.length &&
	       !options->has_command && !options->front;
}

/*
 * Replaces *@recorder, and @options unless the new ones fail. It is NULL afterwards
 * if the old ones fail too. @argv is the verb's. Takes @client, or -1, and answers it.
 * Nothing is started if *@is_ending is set meanwhile.
 */
void reload(struct recorder_handle **recorder, struct record_options *options,
	    char **argv, struct tellers *tellers, int client,
	    const bool *is_ending);

#endif
