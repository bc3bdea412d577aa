/* SPDX-License-Identifier: GPL-2.0-only */
/* Shims for the network stack. */
#ifndef _RINGSIDE_COMPAT_NET_H
#define _RINGSIDE_COMPAT_NET_H

#include <linux/netdevice.h>
#include <net/sock.h>

#include "compat/features.h"
#include "compat/peek.h"

#ifndef HAVE_THREADED_NAPI
#define NAPIF_STATE_THREADED	0
#endif

/* Older kernels do not say when they are receiving, so a probe must. NULL ends its list. */
#ifdef HAVE_IN_NET_RX_ACTION
#define rs_is_receiving(sd)	((sd)->in_net_rx_action)
#define RS_RECEIVE_TRACEPOINT	NULL
#else
#define rs_is_receiving(sd)	false
#define RS_RECEIVE_TRACEPOINT	"netif_receive_skb"
#endif

/* A count that each packet for this backlog adds 1 to, or more if another CPU steered it here. */
#ifdef CONFIG_RPS
#define rs_backlog_count(sd)	(READ_ONCE((sd)->input_queue_tail) + (sd)->received_rps)
#define RS_BACKLOG_STEP		1
#else
#define rs_backlog_count(sd)	0
#define RS_BACKLOG_STEP		0
#endif

static inline u8 rs_peek_userlocks(struct sock *sk)
{
#ifdef HAVE_USERLOCKS_BYTE
	return rs_peek(sk->sk_userlocks);
#else
	/* It is the last four bits of the byte before. */
	u8 byte = rs_peek_number(&sk->sk_pacing_shift - 1, 1);

	return IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? byte & 0xf : byte >> 4;
#endif
}

#endif
