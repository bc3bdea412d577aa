/* SPDX-License-Identifier: GPL-2.0-only */
/* Answers the page's requests about a model. docs/view.md lists the routes. */
#ifndef WEB_API_H
#define WEB_API_H

#include "analysis/query/database.h"
#include "analysis/report/trail.h"

/* Lanes run side by side, each one request at a time. So a long one holds up no pan. */
enum api_lane {
	LANE_QUICK,
	LANE_REPORTS,
	LANE_SQL,
	NR_LANES
};

/* What is served. Once it has a model, only the last two members change. */
struct site {
	const struct model *model; /* NULL while it is loading */
	const struct model *old;   /* to compare that with, or NULL */
	struct gathering *gathering;
	const char *path;
	const char *old_path;
	int permille;
	const char *failure; /* why it could not be loaded, or NULL */

	struct trail *trail; /* the last that LANE_REPORTS made, or NULL */
	struct database *database; /* of LANE_SQL, or NULL */
};

struct api_request {
	struct site *site;
	const char *route;
	const char *query;
	const int *
		is_abandoned; /* set atomically once nobody waits for the answer */
};

enum api_lane api_lane_of(const char *route);
/* An error is ENOENT, EAGAIN or EINVAL. */
GBytes *api_answer(const struct api_request *request, const char **type,
		   GError **error);
void site_clear(struct site *site);

#endif
