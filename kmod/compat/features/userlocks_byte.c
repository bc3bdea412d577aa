// SPDX-License-Identifier: GPL-2.0-only

#include <net/sock.h>

static inline u8 *feature(struct sock *sk)
{
	return &sk->sk_userlocks;
}
