// SPDX-License-Identifier: GPL-2.0-only

#include <sys/eventfd.h>
#include <unistd.h>

#include "web/exporter.h"
#include "web/http.h"

struct exporter {
	/* These are the thread's, while it runs. */
	struct event_base *base;
	struct evhttp *http;
	struct event *stopper;

	GThread *thread;
	int stop_fd;
	GMutex lock; /* of @text */
	GBytes *text;
};

static void serve(struct evhttp_request *request, void *data)
{
	g_autoptr(GBytes) text = NULL;
	struct exporter *e = data;

	g_mutex_lock(&e->lock);
	text = g_bytes_ref(e->text);
	g_mutex_unlock(&e->lock);

	if (!strcmp(http_path(request), "/metrics"))
		http_reply(request, HTTP_OK,
			   "text/plain; version=0.0.4; charset=utf-8",
			   g_bytes_get_data(text, NULL),
			   g_bytes_get_size(text));
	else
		http_refuse(request, HTTP_NOTFOUND,
			    "The metrics are at /metrics.\n");
}

static void on_stop(evutil_socket_t fd, short what, void *base)
{
	event_base_loopbreak(base);
}

static void *run(void *base)
{
	event_base_dispatch(base);
	return NULL;
}

struct exporter *exporter_start(const char *host, uint16_t *port,
				GError **error)
{
	struct exporter *e = g_new0(struct exporter, 1);

	g_mutex_init(&e->lock);
	e->text = g_bytes_new_static("", 0);
	e->base = event_base_new();
	e->stop_fd = eventfd(0, EFD_CLOEXEC);
	e->stopper = event_new(e->base, e->stop_fd, EV_READ, on_stop, e->base);
	e->http = http_listen(e->base, host, port, error);
	if (e->http) {
		evhttp_set_gencb(e->http, serve, e);
		if (e->stop_fd >= 0 && !event_add(e->stopper, NULL))
			e->thread = g_thread_try_new("ringside-serve", run,
						     e->base, NULL);
		if (!e->thread)
			(void)fail_with(error, EAGAIN,
					"cannot start a thread" OUT_OF_TASKS);
	}
	if (!e->thread)
		g_clear_pointer(&e, exporter_stop);
	return e;
}

void exporter_publish(struct exporter *e, GBytes *text)
{
	g_mutex_lock(&e->lock);
	g_bytes_unref(e->text);
	e->text = text;
	g_mutex_unlock(&e->lock);
}

void exporter_stop(struct exporter *e)
{
	if (e->thread) {
		eventfd_write(e->stop_fd, 1);
		g_thread_join(e->thread);
	}
	g_clear_pointer(&e->http, evhttp_free);
	event_free(e->stopper);
	event_base_free(e->base);
	close(e->stop_fd);
	g_bytes_unref(e->text);
	g_mutex_clear(&e->lock);
	g_free(e);
}
