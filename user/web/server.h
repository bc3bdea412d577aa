/* SPDX-License-Identifier: GPL-2.0-only */
/* Serves the timeline of one trace, to this machine alone. */
#ifndef WEB_SERVER_H
#define WEB_SERVER_H

#include "analysis/model/model.h"

struct server_config {
	const char *const *paths;
	const char *old_path; /* of a trace to compare with, or NULL */
	const char *machine;  /* or NULL */
	const char *title;
	uint16_t port; /* or 0 for any */
	void (*on_listening)(const char *url, unsigned int port);
	void (*on_loaded)(const struct model *model, void *data);
	void *data;
};

/* Until SIGINT or SIGTERM, or until the trace turns out to be unreadable. */
bool server_run(const struct server_config *config, GError **error);

#endif
