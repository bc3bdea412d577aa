// SPDX-License-Identifier: GPL-2.0-only

#include <signal.h>
#include <sys/random.h>

#include "analysis/load/load.h"
#include "web/api.h"
#include "web/assets.h"
#include "web/http.h"
#include "web/server.h"

#define TOKEN_BYTES 18
/* A trace that fails this soon gets no address printed for it. */
#define PATIENCE_US 300000
#define HTTP_FORBIDDEN 403

/* Shared with the thread, which may outlive the server, until @is_done. */
struct loading {
	const char *const *paths;
	const char *machine;
	int permille;
	int is_done;
	struct model *model;
	GError *error;
};

struct server {
	const struct server_config *config;
	struct event_base *base;
	char *prefix; /* the token, between slashes */
	struct loading *loading;
	const struct model *model; /* or NULL */
};

static void *load(void *data)
{
	struct loading *loading = data;

	loading->model = model_load(
		&(struct load_config){ loading->paths, &loading->permille,
				       .machine = loading->machine },
		&loading->error);
	g_atomic_int_set(&loading->is_done, true);
	return NULL;
}

static void on_tick(evutil_socket_t fd, short what, void *data)
{
	struct server *s = data;

	if (s->model || !g_atomic_int_get(&s->loading->is_done))
		return;
	s->model = s->loading->model;
	if (s->model)
		s->config->on_loaded(s->model, s->config->data);
	else
		event_base_loopbreak(s->base);
}

static void on_signal(evutil_socket_t fd, short what, void *base)
{
	event_base_loopbreak(base);
}

/* Against DNS rebinding. Any port will do, since a tunnel may change it. */
static bool is_local(struct evhttp_request *request)
{
	const char *host = evhttp_find_header(
		evhttp_request_get_input_headers(request), "Host");

	return host &&
	       g_regex_match_simple(
		       "^(127\\.0\\.0\\.1|localhost|\\[::1\\])(:[0-9]+)?$",
		       host, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* In the same time wherever they differ. */
static bool has_prefix(const char *path, const char *secret)
{
	size_t size = strlen(secret);
	volatile char difference = 0;

	if (strlen(path) < size)
		return false;
	for (size_t i = 0; i < size; i++)
		difference |= (char)(path[i] ^ secret[i]);
	return !difference;
}

static void serve_api(const struct server *s, struct evhttp_request *request,
		      const char *route)
{
	const char *query =
		evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request));
	struct api_request asked = { s->model, s->config->title,
				     g_atomic_int_get(&s->loading->permille),
				     route, query ?: "" };
	g_autoptr(GError) error = NULL;
	const char *type;
	g_autoptr(GBytes) body = api_answer(&asked, &type, &error);

	if (body)
		http_reply(request, HTTP_OK, type, g_bytes_get_data(body, NULL),
			   g_bytes_get_size(body));
	else
		http_refuse(request,
			    error->code == ENOENT ? HTTP_NOTFOUND :
			    error->code == EAGAIN ? HTTP_SERVUNAVAIL :
						    HTTP_BADREQUEST,
			    error->message);
}

static void serve(struct evhttp_request *request, void *data)
{
	const char *path = http_path(request);
	const struct server *s = data;
	const struct asset *asset;

	if (!is_local(request) || !has_prefix(path, s->prefix)) {
		http_refuse(
			request, HTTP_FORBIDDEN,
			"Open the whole address that ringside view printed.");
		return;
	}

	path += strlen(s->prefix);
	asset = asset_find(*path ? path : "index.html");
	if (asset)
		http_reply(request, HTTP_OK, asset->type, asset->start,
			   asset->end - asset->start);
	else if (g_str_has_prefix(path, "api/"))
		serve_api(s, request, path + strlen("api/"));
	else
		http_refuse(request, HTTP_NOTFOUND, "There is no such page.");
}

static struct evhttp *start_listening(struct server *s, GError **error)
{
	g_autofree char *token = NULL, *url = NULL;
	uint16_t port = s->config->port;
	uint8_t secret[TOKEN_BYTES];
	struct evhttp *http;

	if (getentropy(secret, sizeof(secret))) {
		set_errno_error(error, "cannot make a token");
		return NULL;
	}
	http = http_listen(s->base, LOOPBACK, &port, error);
	if (!http)
		return NULL;

	token = g_strdelimit(
		g_strdelimit(g_base64_encode(secret, sizeof(secret)), "+", '-'),
		"/", '_');
	s->prefix = g_strdup_printf("/%s/", token);
	url = g_strdup_printf("http://" LOOPBACK ":%u%s", port, s->prefix);
	evhttp_set_gencb(http, serve, s);
	s->config->on_listening(url, port);
	return http;
}

static bool serve_until_stopped(struct server *s, GError **error)
{
	struct event *events[] = {
		event_new(s->base, -1, EV_PERSIST, on_tick, s),
		evsignal_new(s->base, SIGINT, on_signal, s->base),
		evsignal_new(s->base, SIGTERM, on_signal, s->base)
	};
	struct evhttp *http;
	bool ok;

	event_add(events[0], &(struct timeval){ .tv_usec = 50000 });
	event_add(events[1], NULL);
	event_add(events[2], NULL);
	http = start_listening(s, error);
	ok = http && event_base_dispatch(s->base) >= 0;

	g_clear_pointer(&http, evhttp_free);
	for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
		event_free(events[i]);
	return ok;
}

bool server_run(const struct server_config *config, GError **error)
{
	static struct loading loading;
	struct server s = { .config = config, .loading = &loading };
	int64_t deadline = g_get_monotonic_time() + PATIENCE_US;
	GThread *loader;
	bool ok = true;

	loading.paths = config->paths;
	loading.machine = config->machine;
	loader = g_thread_try_new("load", load, &loading, NULL);
	if (!loader)
		return fail_with(error, EAGAIN,
				 "cannot start a thread" OUT_OF_TASKS);
	g_thread_unref(loader);
	s.base = event_base_new();
	while (!g_atomic_int_get(&loading.is_done) &&
	       g_get_monotonic_time() < deadline)
		g_usleep(2000);

	on_tick(-1, 0, &s);
	if (!event_base_got_break(s.base))
		ok = serve_until_stopped(&s, error);
	if (ok && g_atomic_int_get(&loading.is_done) && loading.error) {
		g_propagate_error(error, loading.error);
		ok = false;
	}
	event_base_free(s.base);
	g_free(s.prefix);
	return ok;
}
