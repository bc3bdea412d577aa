/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _RINGSIDE_COUNTER_H
#define _RINGSIDE_COUNTER_H

#include <linux/netlink.h>

struct rs_counter;
struct rs_tracer;

/* @attrs are those of an add-counter request. Returns it unopened, or an ERR_PTR(). */
struct rs_counter *rs_counter_create(struct rs_tracer *tr, struct nlattr **attrs,
				     struct netlink_ext_ack *extack);

/* The rest are for the worker. This leaves it disabled, or on failure frees it. */
int rs_counter_open(struct rs_counter *counter, struct netlink_ext_ack *extack);
void rs_counter_enable(struct rs_counter *counter);
void rs_counter_disable(struct rs_counter *counter);
/* If it has been enabled, a grace period after it was disabled. */
void rs_counter_destroy(struct rs_counter *counter);

#endif
