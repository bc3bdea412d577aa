/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A netlink request that is answered after its handler has returned. Handlers run
 * under generic netlink's global lock, so one that waited would hold up the whole
 * machine's. Its sender waits in recv() instead, where any signal reaches it.
 */
#ifndef _RINGSIDE_REQUEST_H
#define _RINGSIDE_REQUEST_H

#include <linux/netlink.h>

/* For a handler to return. Netlink takes it to mean that no answer is due yet. */
#define RS_DEFERRED	(-EINTR)

struct rs_request {
	struct sk_buff *skb;	/* NULL once it has been answered */
	struct nlmsghdr *header;
};

/* Copies @request to @held, which then outlives the handler. */
void rs_request_hold(struct rs_request *held, const struct rs_request *request);
/* Does nothing if it has been answered already. */
void rs_request_answer(struct rs_request *held, int err, struct netlink_ext_ack *extack);

#endif
