/* SPDX-License-Identifier: GPL-2.0-only */
/* For tests that write packets, and then read them back. */
#ifndef UNIT_SERVICE_SINK_H
#define UNIT_SERVICE_SINK_H

#include "support.h"

#include "service/embedded.h"
#include "service/output.h"
#include "smb/arbiter.h"

/* An embedded service that writes to memory. */
struct sink {
	int fd;
	struct output *output;
	struct service *service;
	struct smb_arbiter *arbiter;
	TraceStats stats; /* set by sink_close() */
};

struct sink sink_open(uint32_t pages, uint32_t page_size);
/* Returns the writers' packets, as GBytes, without the service's own. */
GPtrArray *sink_close(struct sink *sink);

void wait_for_output(struct output *output);

#endif
