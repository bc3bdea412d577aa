// SPDX-License-Identifier: GPL-2.0-only

#include <net/sock.h>

#include "request.h"

void rs_request_hold(struct rs_request *held, const struct rs_request *request)
{
	held->skb = skb_get(request->skb);
	held->header = request->header;
	/* The sender's socket, which also keeps its namespace and the kernel's socket. */
	sock_hold(NETLINK_CB(held->skb).sk);
}

void rs_request_answer(struct rs_request *held, int err, struct netlink_ext_ack *extack)
{
	struct sock *sender;

	if (!held->skb)
		return;

	sender = NETLINK_CB(held->skb).sk;
	if (err || held->header->nlmsg_flags & NLM_F_ACK)
		netlink_ack(held->skb, held->header, err, extack);
	consume_skb(held->skb);
	held->skb = NULL;
	sock_put(sender);
}
