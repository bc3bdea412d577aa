/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the user who ran this program with sudo. */
#ifndef BASE_INVOKER_H
#define BASE_INVOKER_H

#include <stdbool.h>
#include <sys/types.h>

struct invoker {
	uid_t uid;
	gid_t gid;
};

/* False unless another user has run this very program with sudo. */
bool find_invoker(struct invoker *invoker);

#endif
