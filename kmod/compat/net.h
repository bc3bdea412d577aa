/* SPDX-License-Identifier: GPL-2.0-only */
/* Shims for the network stack. */
#ifndef _RINGSIDE_COMPAT_NET_H
#define _RINGSIDE_COMPAT_NET_H

#include <linux/netdevice.h>
#include <net/sock.h>

#include "compat/features.h"
#include "compat/peek.h"

#ifdef HAVE_RPS_HEADER
#include <net/rps.h>
#endif

#ifndef HAVE_THREADED_NAPI
#define NAPIF_STATE_THREADED	0
#endif

/* Older kernels do not say when they are receiving, so a probe must. NULL ends its list. */
#ifdef HAVE_IN_NET_RX_ACTION
#define rs_is_receiving()	raw_cpu_read(softnet_data.in_net_rx_action)
#define RS_RECEIVE_TRACEPOINT	NULL
#else
#define rs_is_receiving()	false
#define RS_RECEIVE_TRACEPOINT	"netif_receive_skb"
#endif

#ifdef CONFIG_RPS
#define rs_packets_are_steered()	static_branch_unlikely(&rps_needed)
/* Each packet for this CPU's backlog adds 1 to it, or more if another CPU steered it here. */
#define rs_backlog_count()						\
	(raw_cpu_read(softnet_data.input_queue_tail) + raw_cpu_read(softnet_data.received_rps))
#else
#define rs_packets_are_steered()	false
#define rs_backlog_count()		0
#endif

#ifdef CONFIG_NET_NS
#define rs_peek_net(sk)	rs_peek_pointer((sk)->sk_net.net)
#else
#define rs_peek_net(sk)	sock_net(sk)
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
