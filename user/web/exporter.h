/* SPDX-License-Identifier: GPL-2.0-only */
/* Serves /metrics from a thread of its own, so that no scraper holds up a recording. */
#ifndef WEB_EXPORTER_H
#define WEB_EXPORTER_H

#include <stdint.h>

#include "base/error.h"

struct exporter;

/* If *@port is 0, it is set to a free one. */
struct exporter *exporter_start(const char *host, uint16_t *port,
				GError **error);
/* Takes @text, which is the answer from now on. */
void exporter_publish(struct exporter *exporter, GBytes *text);
void exporter_stop(struct exporter *exporter);

#endif
