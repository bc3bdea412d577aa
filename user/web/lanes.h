/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the page's requests in their lanes, and replies from the loop's own thread. */
#ifndef WEB_LANES_H
#define WEB_LANES_H

#include "web/api.h"
#include "web/http.h"

struct lanes;

struct lanes *lanes_new(struct event_base *base, struct site *site);
/* Waits for the requests that have begun. Call it before the server is freed. */
void lanes_free(struct lanes *lanes);
void lanes_serve(struct lanes *lanes, struct evhttp_request *request,
		 const char *route);
/* Gives up the requests whose clients have left. Call it now and then. */
void lanes_sweep(struct lanes *lanes);

#endif
