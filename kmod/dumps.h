/* SPDX-License-Identifier: GPL-2.0-only */
/* Answers the netlink dumps, which list recordings, tasks, cgroups, files and memory. */
#ifndef _RINGSIDE_DUMPS_H
#define _RINGSIDE_DUMPS_H

#include <net/genetlink.h>

struct rs_recording;

/* Who asked for a dump, and where it resumes. It starts as zeroes. */
struct rs_dump_state {
	struct rs_recording *rec;	/* with a reference; NULL if the dump is refused */
	long cursor;
	struct cgroup_subsys_state *cgroup;
	bool privileged;
	/* A dump of files or mappings resumes at @fd or @address of the task @tid. */
	pid_t tid;
	unsigned int fd;
	unsigned long address;
};

static inline struct rs_dump_state *rs_dump_state(struct netlink_callback *cb)
{
	BUILD_BUG_ON(sizeof(struct rs_dump_state) > sizeof(cb->ctx));
	return (struct rs_dump_state *)cb->ctx;
}

/* Fills @skb with the next entries of the dump that @cb's request names. */
int rs_dump(const struct genl_family *family, struct sk_buff *skb,
	    struct netlink_callback *cb);
int rs_dump_done(struct netlink_callback *cb);

#endif
