/* SPDX-License-Identifier: GPL-2.0-only */
/* Setting a filter up. probes/filter.h applies it. */
#ifndef _RINGSIDE_FILTER_H
#define _RINGSIDE_FILTER_H

#include <linux/netlink.h>

#include "probes/filter.h"

/* @filter starts as zeroes, and needs uninit even if this fails. */
int rs_filter_init(struct rs_filter *filter, const struct nlmsghdr *request,
		   struct netlink_ext_ack *extack);
void rs_filter_uninit(struct rs_filter *filter);
/* Call once the probes are attached, to pick up the forks and new cgroups since init. */
void rs_filter_refresh(struct rs_filter *filter);
/* How many cgroups it should have selected, and had no room for. */
u32 rs_filter_missed(const struct rs_filter *filter);
/* At the stop: returns the filters that have let nothing through. */
u32 rs_filter_finish(struct rs_filter *filter);

#endif
