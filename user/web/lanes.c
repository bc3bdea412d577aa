// SPDX-License-Identifier: GPL-2.0-only

#include <event2/bufferevent.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "web/lanes.h"

/* A lane's thread has it from the push until it sets @is_done, but for @request. */
struct errand {
	struct evhttp_request *request;
	char *route;
	char *query;
	int is_abandoned;
	int is_done;

	GBytes *body;
	const char *type;
	GError *error;
};

struct lanes {
	struct site *site;
	GThreadPool *pools[NR_LANES]; /* the quick one has none */
	GPtrArray *errands;	      /* that are in those */
	int bell; /* an eventfd, rung for each that is done */
	struct event *ringing;
};

static void run(struct errand *errand, struct site *site)
{
	struct api_request asked = { site, errand->route, errand->query,
				     &errand->is_abandoned };

	if (g_atomic_int_get(&errand->is_abandoned))
		(void)fail_with(&errand->error, EAGAIN,
				"the request was given up");
	else
		errand->body =
			api_answer(&asked, &errand->type, &errand->error);
}

static void run_in_lane(void *errand, void *data)
{
	struct lanes *lanes = data;

	run(errand, lanes->site);
	g_atomic_int_set(&((struct errand *)errand)->is_done, true);
	eventfd_write(lanes->bell, 1);
}

/* libevent keeps a request until it is answered, also if its connection is gone. */
static void finish(void *data)
{
	struct errand *errand = data;

	if (errand->body)
		http_reply(errand->request, HTTP_OK, errand->type,
			   g_bytes_get_data(errand->body, NULL),
			   g_bytes_get_size(errand->body));
	else
		http_refuse(errand->request,
			    errand->error->code == ENOENT ? HTTP_NOTFOUND :
			    errand->error->code == EAGAIN ? HTTP_SERVUNAVAIL :
							    HTTP_BADREQUEST,
			    errand->error->message);
	g_clear_pointer(&errand->body, g_bytes_unref);
	g_clear_error(&errand->error);
	g_free(errand->route);
	g_free(errand->query);
	g_free(errand);
}

static void on_bell(evutil_socket_t fd, short what, void *data)
{
	struct lanes *lanes = data;

	eventfd_read(fd, &(eventfd_t){ 0 });
	for (unsigned int i = lanes->errands->len; i--;)
		if (g_atomic_int_get(
			    &((struct errand *)lanes->errands->pdata[i])
				     ->is_done))
			g_ptr_array_remove_index_fast(lanes->errands, i);
}

struct lanes *lanes_new(struct event_base *base, struct site *site)
{
	struct lanes *lanes = g_new0(struct lanes, 1);

	lanes->site = site;
	lanes->errands = g_ptr_array_new_with_free_func(finish);
	lanes->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	lanes->ringing = event_new(base, lanes->bell, EV_READ | EV_PERSIST,
				   on_bell, lanes);
	event_add(lanes->ringing, NULL);
	return lanes;
}

void lanes_free(struct lanes *lanes)
{
	struct errand *errand;

	for_each_of(errand, lanes->errands, 0)
		g_atomic_int_set(&errand->is_abandoned, true);
	for (int lane = 0; lane < NR_LANES; lane++)
		if (lanes->pools[lane])
			g_thread_pool_free(lanes->pools[lane], FALSE, TRUE);
	g_ptr_array_unref(lanes->errands);
	event_free(lanes->ringing);
	close(lanes->bell);
	g_free(lanes);
}

/* A pool with a thread of its own cannot fail to take an errand. */
static GThreadPool *pool_of(struct lanes *lanes, enum api_lane lane)
{
	g_autoptr(GError) error = NULL;

	if (!lanes->pools[lane])
		lanes->pools[lane] =
			g_thread_pool_new(run_in_lane, lanes, 1, TRUE, &error);
	if (error && lanes->pools[lane])
		g_thread_pool_free(g_steal_pointer(&lanes->pools[lane]), TRUE,
				   FALSE);
	return lanes->pools[lane];
}

void lanes_serve(struct lanes *lanes, struct evhttp_request *request,
		 const char *route)
{
	const char *query =
		evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request));
	enum api_lane lane = lanes->site->model ? api_lane_of(route) :
						  LANE_QUICK;
	struct errand *errand = g_new(struct errand, 1);

	*errand = (struct errand){ request, g_strdup(route),
				   .query = g_strdup(query ?: "") };
	if (lane == LANE_QUICK) {
		run(errand, lanes->site);
		finish(errand);
	} else if (!pool_of(lanes, lane)) {
		(void)misuse(&errand->error,
			     "cannot start a thread" OUT_OF_TASKS);
		finish(errand);
	} else {
		g_ptr_array_add(lanes->errands, errand);
		g_thread_pool_push(lanes->pools[lane], errand, NULL);
	}
}

/* libevent does not read from a connection while its request waits. */
static bool has_left(struct evhttp_request *request)
{
	struct evhttp_connection *connection =
		evhttp_request_get_connection(request);
	struct pollfd client = { .events = POLLRDHUP };

	if (!connection)
		return true;
	client.fd = bufferevent_getfd(
		evhttp_connection_get_bufferevent(connection));
	return poll(&client, 1, 0) > 0;
}

void lanes_sweep(struct lanes *lanes)
{
	struct errand *errand;

	for_each_of(errand, lanes->errands, 0)
		if (has_left(errand->request))
			g_atomic_int_set(&errand->is_abandoned, true);
}
