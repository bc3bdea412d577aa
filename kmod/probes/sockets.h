/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes a socket, by the rules of objects.h. */
#ifndef _RINGSIDE_PROBES_SOCKETS_H
#define _RINGSIDE_PROBES_SOCKETS_H

#include <net/sock.h>
#include <net/inet_common.h>
#include <net/tcp.h>

#include "compat/net.h"
#include "probes/objects.h"

#define rs_inet_sk(sock)	container_of(sock, struct inet_sock, sk)

/* An accepted socket keeps its listener's backlog. If that is 0, it still has an interface. */
static __always_inline bool rs_tcp4_was_accepted(struct sock *sk)
{
	return rs_peek(sk->sk_max_ack_backlog) || rs_peek(rs_inet_sk(sk)->mc_index);
}

static __always_inline void rs_put_mapped(u8 *to, u32 address)
{
	put_unaligned(0, (u64 *)to);
	put_unaligned(htonl(0xffff), (__be32 *)to + 2);
	put_unaligned(address, (u32 *)to + 3);
}

/* All but the struct ringside_object. @net is the socket's, or NULL. */
static __always_inline void rs_inet4_describe(struct ringside_inet *inet, struct sock *sk,
					      struct net *net)
{
	inet->net = likely(net) ? rs_peek(net->ns.inum) : 0;
	inet->remote_port = (__force __be16)rs_peek(sk->sk_dport);
	inet->local_port = (__force __be16)rs_peek(rs_inet_sk(sk)->inet_sport);
	rs_put_mapped(inet->remote, rs_peek(sk->sk_daddr));
	rs_put_mapped(inet->local, rs_peek(sk->sk_rcv_saddr));
}

/*
 * The socket of @file if that is TCP over IPv4 and has data. @file was open a moment ago, or
 * is no file at all. Even if it is closed by now, RCU keeps this memory a TCP socket's.
 */
static __always_inline struct sock *rs_readable_tcp4(struct file *file)
{
	struct socket *socket = likely(file) ? rs_peek_pointer(file->private_data) : NULL;
	struct sock *sk;

	if (unlikely(!IS_ENABLED(CONFIG_INET) || !socket ||
		     !rs_peek_is(socket->ops, &inet_stream_ops)))
		return NULL;
	sk = (struct sock *)rs_peek(socket->sk);
	return likely(sk && rs_peek(sk->sk_receive_queue.qlen)) ? sk : NULL;
}

bool rs_socket_describe(struct rs_object *object, struct socket *socket);

/* Whether a stream that has just become ready has nothing to read, and so has room. */
bool rs_socket_woke_writer(struct socket *socket);

/* The queue on which a Unix socket waits for its peer to take datagrams, or NULL. */
struct wait_queue_head *rs_socket_peer_queue(struct socket *socket);

#endif
