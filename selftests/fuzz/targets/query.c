// SPDX-License-Identifier: GPL-2.0-only
/* What follows api/ in a request to "view": a route, and a query after a '?'. */

#include "../fuzz.h"
#include "analysis/load/load.h"
#include "web/api.h"

static struct site *the_site(void)
{
	static struct gathering gathering;
	static struct site site = { .gathering = &gathering,
				    .path = "file",
				    .old_path = "old" };

	if (!site.model) {
		g_autofree char *path = g_build_filename(getenv("FUZZ_SEEDS"),
							 "query.pftrace", NULL);
		g_autoptr(GError) error = NULL;

		gathering = gathering_begin("");
		site.model = site.old = model_load(
			&(struct load_config){ (const char *[]){ path, NULL },
					       &site.permille, NULL,
					       gathering_watch, &gathering },
			&error);
		require(site.model);
	}
	return &site;
}

static void run(struct proto input, char *text)
{
	char *query = text;
	/* As if the client had left, so that endless SQL is soon given up. */
	struct api_request request = { the_site(), strsep(&query, "?"), NULL,
				       &(int){ true } };
	g_autoptr(GError) error = NULL;
	g_autoptr(GBytes) body = NULL;
	const char *type;

	request.query = query ?: "";
	body = api_answer(&request, &type, &error);
	require(!body != !error);
	site_clear(request.site);
}

const struct target query_target = { .name = "query", .run = run };
