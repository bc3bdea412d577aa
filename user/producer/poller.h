/* SPDX-License-Identifier: GPL-2.0-only */
/* One linux.sys_stats, whose counters each have a period of their own. */
#ifndef PRODUCER_POLLER_H
#define PRODUCER_POLLER_H

#include "producer/config.h"
#include "smb/arbiter.h"

struct poller;

/* Polls at once, and from then on. All is borrowed. */
struct poller *poller_new(const SysStatsConfig *config,
			  struct smb_arbiter *arbiter,
			  struct smb_writer *writer, struct notes *notes);
/* Notes how many polls had to be left out. */
void poller_free(struct poller *poller);

#endif
