// SPDX-License-Identifier: GPL-2.0-only
/* What follows api/ in a request to "view": a route, and a query after a '?'. */

#include "../fuzz.h"
#include "analysis/load/load.h"
#include "web/api.h"

static const struct model *the_model(void)
{
	static struct model *model;
	int permille;

	if (!model) {
		g_autofree char *path = g_build_filename(getenv("FUZZ_SEEDS"),
							 "query.pftrace", NULL);
		g_autoptr(GError) error = NULL;

		model = model_load(
			&(struct load_config){ (const char *[]){ path, NULL },
					       .permille = &permille },
			&error);
		require(model);
	}
	return model;
}

static void run(struct proto input, char *text)
{
	char *query = text;
	struct api_request request = { the_model(), "file", 1000,
				       strsep(&query, "?"), NULL };
	g_autoptr(GError) error = NULL;
	g_autoptr(GBytes) body = NULL;
	const char *type;

	request.query = query ?: "";
	body = api_answer(&request, &type, &error);
	require(!body != !error);
}

const struct target query_target = { .name = "query", .run = run };
