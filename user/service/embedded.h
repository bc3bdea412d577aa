/* SPDX-License-Identifier: GPL-2.0-only */
/* Does the job of Perfetto's traced in our own process: turns chunks into a file. */
#ifndef SERVICE_EMBEDDED_H
#define SERVICE_EMBEDDED_H

#include <trace.pb.h>

#include "smb/service.h"

#define EMBEDDED_BUFFER 1

struct output;

/* @output is only borrowed. */
struct service *embedded_new(struct output *output, uint32_t pages,
			     uint32_t page_size);
void embedded_free(struct service *service);

/* Returns an id. The commit that carries it flushes the output. */
uint64_t embedded_request_flush(struct service *service);
/* Writes the closing statistics. No commit may follow. */
void embedded_end(struct service *service);

const TraceStats *embedded_stats(struct service *service);

#endif
