/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes a socket, by the rules of objects.h. */
#ifndef _RINGSIDE_PROBES_SOCKETS_H
#define _RINGSIDE_PROBES_SOCKETS_H

#include <net/inet_sock.h>
#include <net/tcp_states.h>

#include "compat/net.h"
#include "probes/objects.h"

bool rs_socket_describe(struct rs_object *object, struct socket *socket);

/* Whether a stream that has just become ready has nothing to read, and so has room. */
bool rs_socket_woke_writer(struct socket *socket);

/* The queue on which a Unix socket waits for its peer to take datagrams, or NULL. */
struct wait_queue_head *rs_socket_peer_queue(struct socket *socket);

#endif
