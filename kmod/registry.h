/* SPDX-License-Identifier: GPL-2.0-only */
/* The list of configured recordings, through which one opener reaches another's. */
#ifndef _RINGSIDE_REGISTRY_H
#define _RINGSIDE_REGISTRY_H

#include "recording.h"

/* A recording that was closed while it had a note. */
struct rs_ended {
	struct list_head node;
	u32 id;
	kuid_t uid;
	char name[RINGSIDE_NAME_MAX + 1];
	u64 elapsed;
	u64 lost;
	u64 realtime;
	char *note;
};

/* Gives it its id. */
int rs_registry_add(struct rs_recording *rec, struct netlink_ext_ack *extack);
/* If it has a note, it is remembered as having ended after @elapsed ns. */
void rs_registry_remove(struct rs_recording *rec, u64 elapsed);

/* In order of id, until @visit returns nonzero. It holds a global lock meanwhile. */
int rs_registry_for_each(int (*visit)(struct rs_recording *rec, void *data), void *data);
/* The same, for those that have ended. */
int rs_registry_visit_ended(int (*visit)(struct rs_ended *ended, void *data), void *data);

/* An empty @note removes the earlier one. */
int rs_registry_note(struct rs_recording *rec, const char *note);
int rs_registry_hangup(u32 id, struct netlink_ext_ack *extack);
/* Puts @text into every running recording, and returns how many there were. */
unsigned int rs_registry_mark(const char *text);

void rs_registry_uninit(void);

#endif
