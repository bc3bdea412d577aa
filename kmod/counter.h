/* SPDX-License-Identifier: GPL-2.0-only */
/* Sets up the perf counter that drives a CPU profile. probes/counter.h takes the samples. */
#ifndef _RINGSIDE_COUNTER_H
#define _RINGSIDE_COUNTER_H

#include <linux/netlink.h>

struct rs_counter;
struct rs_tracer;

/* @attrs are those of an add-counter request. Returns it unopened, or an ERR_PTR(). */
struct rs_counter *rs_counter_create(struct rs_tracer *tr, struct nlattr **attrs,
				     struct netlink_ext_ack *extack);

/* Only the worker calls the rest. Opening leaves the counter disabled, or on failure frees it. */
int rs_counter_open(struct rs_counter *counter, struct netlink_ext_ack *extack);
void rs_counter_enable(struct rs_counter *counter);
void rs_counter_disable(struct rs_counter *counter);
/* If it was ever enabled, the caller must disable it and wait for a grace period first. */
void rs_counter_destroy(struct rs_counter *counter);

#endif
