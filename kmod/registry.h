/* SPDX-License-Identifier: GPL-2.0-only */
/* The list of configured recordings, through which one opener reaches another's. */
#ifndef _RINGSIDE_REGISTRY_H
#define _RINGSIDE_REGISTRY_H

#include "recording.h"

/* Gives it its id. */
int rs_registry_add(struct rs_recording *rec, struct netlink_ext_ack *extack);
void rs_registry_remove(struct rs_recording *rec);

/* In order of id, until @visit returns nonzero. It holds a global lock meanwhile. */
int rs_registry_for_each(int (*visit)(struct rs_recording *rec, void *data), void *data);

int rs_registry_hangup(u32 id, struct netlink_ext_ack *extack);
/* Puts @text into every running recording, and returns how many there were. */
unsigned int rs_registry_mark(const char *text);

#endif
