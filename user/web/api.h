/* SPDX-License-Identifier: GPL-2.0-only */
/* Answers the page's requests about a model. docs/view.md lists the routes. */
#ifndef WEB_API_H
#define WEB_API_H

#include "analysis/model/model.h"
#include "base/error.h"

struct api_request {
	const struct model *model; /* NULL while it is loading */
	const char *path;
	int permille;
	const char *route;
	const char *query;
};

/* An error is ENOENT, EAGAIN or EINVAL. */
GBytes *api_answer(const struct api_request *request, const char **type,
		   GError **error);

#endif
