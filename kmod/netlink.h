/* SPDX-License-Identifier: GPL-2.0-only */
/* The generic netlink family, through which userspace controls recordings. */
#ifndef _RINGSIDE_NETLINK_H
#define _RINGSIDE_NETLINK_H

#include <net/netlink.h>

#include "uapi/netlink.h"

static inline int rs_put_u64(struct sk_buff *skb, int type, u64 value)
{
	return nla_put_u64_64bit(skb, type, value, RINGSIDE_A_PAD);
}

int rs_netlink_init(void);
void rs_netlink_uninit(void);

#endif
