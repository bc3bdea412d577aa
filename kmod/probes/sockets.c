// SPDX-License-Identifier: GPL-2.0-only

#include <linux/ipv6.h>
#include <linux/tcp.h>
#include <net/af_unix.h>
#include <net/ipv6.h>

#include "probes/sockets.h"

#define as_unix(sock)	container_of(sock, struct unix_sock, sk)
#define as_tcp(sock)	container_of(sock, struct tcp_sock, inet_conn.icsk_inet.sk)

static u8 tcp_role(struct sock *sk)
{
	struct ipv6_pinfo *ipv6 = NULL;

	if (rs_peek(sk->sk_state) == TCP_LISTEN)
		return RINGSIDE_OBJECT_LISTENER;
#if IS_ENABLED(CONFIG_IPV6)
	ipv6 = rs_peek_pointer(rs_inet_sk(sk)->pinet6);
#endif
	if (rs_tcp4_was_accepted(sk) || (ipv6 && rs_peek(ipv6->mcast_oif)))
		return RINGSIDE_OBJECT_SERVER;
	if (rs_peek(sk->sk_protocol) == IPPROTO_TCP && !rs_peek(as_tcp(sk)->bytes_sent))
		return RINGSIDE_OBJECT_CLIENT | RINGSIDE_OBJECT_UNUSED;
	return RINGSIDE_OBJECT_CLIENT;
}

/* A client lets the kernel choose its port. One that is both bound and connected may be either. */
static u8 udp_role(struct sock *sk)
{
	if (!(rs_peek_userlocks(sk) & SOCK_BINDPORT_LOCK))
		return RINGSIDE_OBJECT_CLIENT;
	return rs_peek(sk->sk_dport) ? 0 : RINGSIDE_OBJECT_SERVER;
}

static __always_inline void copy_ipv6(u8 *to, const struct in6_addr *address)
{
	const u64 *halves = (const u64 *)address;

	put_unaligned(rs_peek(halves[0]), (u64 *)to);
	put_unaligned(rs_peek(halves[1]), (u64 *)to + 1);
}

static void describe_inet(struct rs_object *object, struct sock *sk, u8 type, u8 role)
{
	rs_object_begin(object, type, role, sizeof(object->inet));
	rs_inet4_describe(&object->inet, sk, rs_peek_net(sk));
#if IS_ENABLED(CONFIG_IPV6)
	if (rs_peek(sk->sk_family) == AF_INET6) {
		copy_ipv6(object->inet.remote, &sk->sk_v6_daddr);
		copy_ipv6(object->inet.local, &sk->sk_v6_rcv_saddr);
	}
#endif
}

/* Returns its size. */
static size_t copy_unix_name(char *to, struct unix_address *address)
{
	size_t size = rs_peek(address->len) - offsetof(struct sockaddr_un, sun_path);
	const char *name = address->name->sun_path;
	size_t i;

	size = min_t(size_t, size, UNIX_PATH_MAX);
	for (i = 0; i < size; i++) {
		to[i] = rs_peek(name[i]);
		/* Only an abstract name can have more after a NUL. */
		if (!to[i] && to[0])
			break;
	}
	return i;
}

static u8 unix_role(struct sock *sk, struct unix_address *own, struct unix_address *peers)
{
	if (rs_peek(sk->sk_state) == TCP_LISTEN)
		return RINGSIDE_OBJECT_LISTENER;
	if (!own)
		return peers ? RINGSIDE_OBJECT_CLIENT : 0;
	/* If the client has a name too, the server's is that which a listener shares. */
	return !peers || rs_peek(own->refcnt) > 1 ? RINGSIDE_OBJECT_SERVER : RINGSIDE_OBJECT_CLIENT;
}

static bool describe_unix(struct rs_object *object, struct socket *socket, struct sock *sk)
{
	struct unix_address *own = rs_peek_pointer(as_unix(sk)->addr), *peers = NULL, *servers;
	struct sock *peer = rs_peek_pointer(as_unix(sk)->peer);
	size_t size = sizeof(object->un);
	struct socket *peer_socket = NULL;
	u8 role;

	if (peer) {
		peers = rs_peek_pointer(as_unix(peer)->addr);
		peer_socket = rs_peek_pointer(peer->sk_socket);
	}
	role = unix_role(sk, own, peers);
	servers = role == RINGSIDE_OBJECT_CLIENT ? peers : own;
	if (servers)
		size += copy_unix_name(object->bytes + size, servers);

	rs_object_begin(object, RINGSIDE_OBJECT_UNIX, role, size);
	object->un.ino = rs_peek(SOCK_INODE(socket)->i_ino);
	object->un.peer_ino = peer_socket ? rs_peek(SOCK_INODE(peer_socket)->i_ino) : 0;

	/* After those reads: a datagram socket can drop its peer, which is then freed. */
	smp_rmb();
	return rs_peek_is(as_unix(sk)->peer, peer);
}

/* Since it has no room, or is still connecting. */
static bool wants_to_write(struct socket *socket, struct sock *sk)
{
	return rs_peek(socket->flags) & BIT(SOCK_NOSPACE) || rs_peek(sk->sk_state) == TCP_SYN_SENT;
}

bool rs_socket_describe(struct rs_object *object, struct socket *socket)
{
	struct sock *sk = rs_peek_pointer(socket->sk);
	u16 family, type, protocol;
	struct proto *prot;
	bool is_inet;

	if (!sk)
		return false;

	family = rs_peek(sk->sk_family);
	type = rs_peek(sk->sk_type);
	protocol = rs_peek(sk->sk_protocol);
	is_inet = family == AF_INET || family == AF_INET6;

	if (is_inet && type == SOCK_STREAM &&
	    (protocol == IPPROTO_TCP || protocol == IPPROTO_MPTCP)) {
		describe_inet(object, sk, RINGSIDE_OBJECT_TCP, tcp_role(sk));
	} else if (is_inet && type == SOCK_DGRAM && protocol == IPPROTO_UDP) {
		describe_inet(object, sk, RINGSIDE_OBJECT_UDP, udp_role(sk));
	} else if (family != AF_UNIX) {
		prot = rs_peek_pointer(sk->sk_prot_creator);
		rs_object_of_inode(object, RINGSIDE_OBJECT_SOCKET, SOCK_INODE(socket),
				   prot ? prot->name : NULL);
	} else if (!describe_unix(object, socket, sk)) {
		return false;
	}

	if (wants_to_write(socket, sk))
		object->head.flags |= RINGSIDE_OBJECT_WRITING;
	return true;
}

bool rs_socket_woke_writer(struct socket *socket)
{
	struct sock *sk = rs_peek_pointer(socket->sk);

	return sk && rs_peek(sk->sk_type) == SOCK_STREAM &&
	       rs_peek(sk->sk_state) == TCP_ESTABLISHED && !rs_peek(sk->sk_shutdown) &&
	       !rs_peek(sk->sk_receive_queue.qlen);
}

struct wait_queue_head *rs_socket_peer_queue(struct socket *socket)
{
	struct sock *sk = rs_peek_pointer(socket->sk);
	struct sock *peer = sk ? rs_peek_pointer(as_unix(sk)->peer) : NULL;

	return peer ? &as_unix(peer)->peer_wq.wait : NULL;
}
