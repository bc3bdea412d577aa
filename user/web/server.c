// SPDX-License-Identifier: GPL-2.0-only

#include <signal.h>
#include <sys/random.h>

#include "analysis/load/load.h"
#include "web/assets.h"
#include "web/lanes.h"
#include "web/server.h"

#define TOKEN_BYTES 18
/* A trace that fails this soon gets no address printed for it. */
#define PATIENCE_US 300000
/* A page that is waiting gets this long to learn why the trace failed. */
#define FAREWELL_S 2
#define HTTP_FORBIDDEN 403

/* Shared with the thread, which may outlive the server, until @is_done. */
struct loading {
	struct server_config config;
	struct gathering gathering;
	int permille;
	int is_done;
	struct model *model;
	struct model *old;
	GError *error;
};

struct server {
	const struct server_config *config;
	struct event_base *base;
	char *prefix; /* the token, between slashes */
	struct loading *loading;
	struct site site;
	struct lanes *lanes;
	bool has_visitor;
};

static void *load(void *data)
{
	struct loading *l = data;
	const char *old_paths[] = { l->config.old_path, NULL };

	l->model = model_load(
		&(struct load_config){ l->config.paths, &l->permille,
				       l->config.machine, gathering_watch,
				       &l->gathering },
		&l->error);
	if (l->model && *old_paths)
		l->old = model_load(
			&(struct load_config){ old_paths, &l->permille,
					       .machine = l->config.machine },
			&l->error);
	g_atomic_int_set(&l->is_done, true);
	return NULL;
}

static void on_tick(evutil_socket_t fd, short what, void *data)
{
	struct server *s = data;
	const struct loading *l = s->loading;

	lanes_sweep(s->lanes);
	if (s->site.model || s->site.failure)
		return;
	s->site.permille = g_atomic_int_get(&l->permille);
	if (!g_atomic_int_get(&l->is_done))
		return;

	if (l->error) {
		s->site.failure = l->error->message;
		event_base_loopexit(
			s->base,
			&(struct timeval){
				.tv_sec = s->has_visitor ? FAREWELL_S : 0 });
		return;
	}
	s->site.model = l->model;
	s->site.old = l->old;
	s->config->on_loaded(l->model, s->config->data);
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

static void serve(struct evhttp_request *request, void *data)
{
	const char *path = http_path(request);
	struct server *s = data;
	const struct asset *asset;

	if (!is_local(request) || !has_prefix(path, s->prefix)) {
		http_refuse(
			request, HTTP_FORBIDDEN,
			"Open the whole address that ringside view printed.");
		return;
	}

	s->has_visitor = true;
	path += strlen(s->prefix);
	asset = asset_find(*path ? path : "index.html");
	if (asset)
		http_reply(request, HTTP_OK, asset->type, asset->start,
			   asset->end - asset->start);
	else if (g_str_has_prefix(path, "api/"))
		lanes_serve(s->lanes, request, path + strlen("api/"));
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

	g_clear_pointer(&s->lanes, lanes_free);
	g_clear_pointer(&http, evhttp_free);
	for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
		event_free(events[i]);
	return ok;
}

bool server_run(const struct server_config *config, GError **error)
{
	static struct loading loading;
	struct server s = { .config = config,
			    .loading = &loading,
			    .site = { .gathering = &loading.gathering,
				      .path = config->title,
				      .old_path = config->old_path } };
	int64_t deadline = g_get_monotonic_time() + PATIENCE_US;
	GThread *loader;
	bool ok = true;

	loading.config = *config;
	loading.gathering = gathering_begin("");
	loader = g_thread_try_new("load", load, &loading, NULL);
	if (!loader)
		return fail_with(error, EAGAIN,
				 "cannot start a thread" OUT_OF_TASKS);
	g_thread_unref(loader);
	s.base = event_base_new();
	s.lanes = lanes_new(s.base, &s.site);
	while (!g_atomic_int_get(&loading.is_done) &&
	       g_get_monotonic_time() < deadline)
		g_usleep(2000);

	on_tick(-1, 0, &s);
	if (!s.site.failure)
		ok = serve_until_stopped(&s, error);
	if (ok && g_atomic_int_get(&loading.is_done) && loading.error) {
		g_propagate_error(error, loading.error);
		ok = false;
	}
	g_clear_pointer(&s.lanes, lanes_free);
	site_clear(&s.site);
	event_base_free(s.base);
	g_free(s.prefix);
	return ok;
}
