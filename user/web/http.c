// SPDX-License-Identifier: GPL-2.0-only

#include <event2/buffer.h>
#include <event2/listener.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <signal.h>

#include "web/http.h"

#define HEADERS_MAX 32768
#define TIMEOUT_S 60

/* libevent's own lookup refuses 127.0.0.1 on a host that has no other IPv4 address. */
static struct evconnlistener *bind_to(struct event_base *base, const char *host,
				      uint16_t port, GError **error)
{
	g_autofree char *service = g_strdup_printf("%u", port);
	struct addrinfo *found, hints = { .ai_socktype = SOCK_STREAM };
	int code = getaddrinfo(host, service, &hints, &found);
	struct evconnlistener *listener;

	if (code) {
		(void)fail_with(error, EADDRNOTAVAIL, "cannot find %s: %s",
				host, gai_strerror(code));
		return NULL;
	}
	listener = evconnlistener_new_bind(
		base, NULL, NULL,
		LEV_OPT_REUSEABLE | LEV_OPT_CLOSE_ON_EXEC |
			LEV_OPT_CLOSE_ON_FREE,
		-1, found->ai_addr, (int)found->ai_addrlen);
	if (!listener)
		set_errno_error(error, "cannot listen on port %u of %s", port,
				host);
	freeaddrinfo(found);
	return listener;
}

struct evhttp *http_listen(struct event_base *base, const char *host,
			   uint16_t *port, GError **error)
{
	struct evconnlistener *listener = bind_to(base, host, *port, error);
	struct sockaddr_in6
		address = {}; /* both families have the port in one place */
	socklen_t size = sizeof(address);
	struct evhttp *http;
	int on = 1;

	if (!listener)
		return NULL;
	signal(SIGPIPE, SIG_IGN);
	getsockname(evconnlistener_get_fd(listener),
		    (struct sockaddr *)&address, &size);
	*port = ntohs(address.sin6_port);
	/* Connections inherit it. Without it, a reply's last part waits for a delayed ACK. */
	setsockopt(evconnlistener_get_fd(listener), IPPROTO_TCP, TCP_NODELAY,
		   &on, sizeof(on));

	http = evhttp_new(base);
	evhttp_bind_listener(http, listener);
	evhttp_set_allowed_methods(http, EVHTTP_REQ_GET);
	evhttp_set_max_headers_size(http, HEADERS_MAX);
	evhttp_set_max_body_size(http, 0);
	evhttp_set_timeout(http, TIMEOUT_S);
	return http;
}

void http_reply(struct evhttp_request *request, int code, const char *type,
		const void *body, size_t size)
{
	struct evkeyvalq *headers = evhttp_request_get_output_headers(request);

	evhttp_add_header(headers, "Content-Type", type);
	evhttp_add_header(
		headers, "Content-Security-Policy",
		"default-src 'self'; base-uri 'none'; frame-ancestors 'none'");
	evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
	evhttp_add_header(headers, "Referrer-Policy", "no-referrer");
	evhttp_add_header(headers, "Cache-Control", "no-store");
	evbuffer_add(evhttp_request_get_output_buffer(request), body, size);
	evhttp_send_reply(request, code, NULL, NULL);
}

void http_refuse(struct evhttp_request *request, int code, const char *why)
{
	http_reply(request, code, "text/plain; charset=utf-8", why,
		   strlen(why));
}
