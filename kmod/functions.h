/* SPDX-License-Identifier: GPL-2.0-only */
/* The probes that a recording's owner puts on functions, in the kernel and in programs. */
#ifndef _RINGSIDE_FUNCTIONS_H
#define _RINGSIDE_FUNCTIONS_H

#include <linux/netlink.h>

#include "probe.h"

struct kretprobe;
struct rs_function;

/**
 * struct rs_functions - those of one recording. Only its worker changes this.
 * @all: of struct rs_function
 * @count: of those
 * @nr_kretprobes: how many are the kernel's
 * @kretprobes: since the kernel waits only once for a whole array
 */
struct rs_functions {
	struct list_head all;
	unsigned int count;
	unsigned int nr_kretprobes;
	struct kretprobe *kretprobes[RINGSIDE_KERNEL_PROBES_MAX];
};

void rs_functions_init(struct rs_functions *functions);

/* In the sender's context, for its descriptor and its rights. */
struct rs_function *rs_function_create(struct rs_tracer *tr, struct nlattr **attrs,
				       struct netlink_ext_ack *extack);

/* The rest can wait for other tasks, or for a file system. This one takes @function. */
int rs_functions_add(struct rs_functions *functions, struct rs_function *function,
		     struct netlink_ext_ack *extack);
/* Once the filter knows its processes: puts the breakpoints into those. */
int rs_functions_start(struct rs_functions *functions, struct netlink_ext_ack *extack);
/* No handler runs once this has returned. */
void rs_functions_release(struct rs_functions *functions);

/* Counts the calls that the kernel has missed by now as lost. */
void rs_functions_count_missed(struct rs_functions *functions);

#endif
