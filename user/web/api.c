// SPDX-License-Identifier: GPL-2.0-only

#include "web/call.h"

struct route {
	const char *name;
	json_t *(*answer)(struct call *c);
	enum api_lane lane;
};

static const struct route *route_find(const char *name)
{
	static const struct route routes[] = {
		{ "trace", answer_trace, LANE_QUICK },
		{ "tracks", answer_tracks, LANE_QUICK },
		{ "names", answer_names, LANE_QUICK },
		{ "waits", answer_waits, LANE_QUICK },
		{ "detail", answer_detail, LANE_QUICK },
		{ "search", answer_search, LANE_REPORTS },
		{ "locate", answer_locate, LANE_REPORTS },
		{ "report", answer_report, LANE_REPORTS },
		{ "explain", answer_explain, LANE_REPORTS },
		{ "path", answer_path, LANE_REPORTS },
		{ "stacks", answer_stacks, LANE_REPORTS },
		{ "flame", answer_flame, LANE_REPORTS },
		{ "syscalls", answer_syscalls, LANE_REPORTS },
		{ "diff", answer_diff, LANE_REPORTS },
		{ "sql", answer_sql, LANE_SQL },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
		if (!strcmp(name, routes[i].name))
			return &routes[i];
	return NULL;
}

enum api_lane api_lane_of(const char *route)
{
	return route_find(route) ? route_find(route)->lane : LANE_QUICK;
}

static GBytes *bytes_of(json_t *value)
{
	char *text = json_dumps(value ?: json_null(),
				JSON_COMPACT | JSON_ENCODE_ANY);

	json_decref(value);
	return g_bytes_new_with_free_func(text, strlen(text), free, text);
}

static json_t *describe_status(const struct site *site)
{
	json_t *status = json_pack("{si sb}", "permille", site->permille,
				   "ready", !!site->model);

	if (site->failure)
		json_put_text(status, "error", site->failure);
	return status;
}

static GBytes *dispatch(struct call *c, const char **type)
{
	const struct route *route = route_find(c->request->route);

	if (route)
		return bytes_of(route->answer(c));
	if (!strcmp(c->request->route, "rows")) {
		*type = "application/x-protobuf";
		return answer_rows(c);
	}
	(void)fail_with(&c->error, ENOENT, "there is no such route");
	return NULL;
}

GBytes *api_answer(const struct api_request *request, const char **type,
		   GError **error)
{
	g_autoptr(GHashTable) parameters = g_uri_parse_params(
		request->query, -1, "&", G_URI_PARAMS_WWW_FORM, NULL);
	struct call c = { request, request->site, request->site->model,
			  parameters, NULL };
	GBytes *body = NULL;

	*type = "application/json";
	if (!strcmp(request->route, "status"))
		return bytes_of(describe_status(request->site));

	if (!c.model)
		(void)fail_with(&c.error, EAGAIN, "the trace is still loading");
	else if (!parameters)
		(void)misuse(&c.error, "the query is malformed");
	else
		body = dispatch(&c, type);

	if (c.error) {
		g_propagate_error(error, c.error);
		g_clear_pointer(&body, g_bytes_unref);
	}
	return body;
}

void site_clear(struct site *site)
{
	g_clear_pointer(&site->trail, trail_free);
	g_clear_pointer(&site->database, database_free);
}
