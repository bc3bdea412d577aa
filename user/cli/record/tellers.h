/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells of each snapshot: a line in the log, and JSON for the user's hook. Finding
 * the cause and running the hook take time, so a process of its own does that.
 */
#ifndef CLI_RECORD_TELLERS_H
#define CLI_RECORD_TELLERS_H

#include "cli/record/options.h"

/* Starts as zeros. */
struct tellers {
	GList *running;
};

/* Never waits. */
void tell(struct tellers *tellers, const struct record_options *options,
	  const struct snapshot_news *news);
/* Collects those that have ended. */
void tellers_reap(struct tellers *tellers);
/*
 * Waits for their lines, and for a few seconds more for their hooks, which are
 * then left to run. @interrupt_fd ends the wait when it is readable.
 */
void tellers_end(struct tellers *tellers, int interrupt_fd);

#endif
