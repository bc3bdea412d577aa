/* SPDX-License-Identifier: GPL-2.0-only */
/* What both servers ask of libevent: a listener with limits, and replies that stay data. */
#ifndef WEB_HTTP_H
#define WEB_HTTP_H

#include <event2/event.h>
#include <event2/http.h>
#include <stdint.h>

#include "base/error.h"

#define LOOPBACK "127.0.0.1"

/* A server of GET requests. If *@port is 0, it is set to a free one. */
struct evhttp *http_listen(struct event_base *base, const char *host,
			   uint16_t *port, GError **error);

static inline const char *http_path(struct evhttp_request *request)
{
	return evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request)) ?:
									     "";
}

void http_reply(struct evhttp_request *request, int code, const char *type,
		const void *body, size_t size);
void http_refuse(struct evhttp_request *request, int code, const char *why);

#endif
