/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's settings, parsed from its configure request. */
#ifndef _RINGSIDE_CONFIG_H
#define _RINGSIDE_CONFIG_H

#include <linux/bitmap.h>
#include <linux/netlink.h>

#include "probes/filter.h"
#include "uapi/netlink.h"
#include "uapi/records.h"
#include "uapi/sampler.h"
#include "uapi/triggers.h"

/**
 * struct rs_triggers - what makes a flight recorder's reader take a snapshot
 * @holdoff: ns after one has fired in which no other of its kind does
 * @kinds: a bit for each enum ringside_trigger_kind that has a rule
 * @least: by kind, the lowest limit of its rules; or 0
 * @longest_wait: the highest limit of the rules for waits
 * @nr_rules: how many there are
 * @rules: in no order
 */
struct rs_triggers {
	u64 holdoff;
	unsigned long kinds;
	u64 least[RINGSIDE_NR_TRIGGERS];
	u64 longest_wait;
	unsigned int nr_rules;
	struct ringside_rule rules[RINGSIDE_RULES_MAX];
};

#define rs_has_trigger(config, kind)	((config)->triggers.kinds & BIT(RINGSIDE_TRIGGER_##kind))

/**
 * struct rs_profile - the settings of a recording's profiles
 * @stack_size: the most that is copied of a user stack
 * @min_wait: in ns; a shorter wait is not sampled
 * @intervals: in bytes, between samples of the kernel's heap
 * @heap_tag: only programs that report their heap with this tag are recorded
 */
struct rs_profile {
	u32 stack_size;
	u64 min_wait;
	struct ringside_intervals intervals;
	u32 heap_tag;
};

struct rs_config {
	DECLARE_BITMAP(events, RINGSIDE_NR_EVENTS);
	struct rs_filter filter;
	struct rs_profile profile;
	u64 flight;
	u64 ring_size;
	unsigned long sched_text_start;
	unsigned long sched_text_end;
	char name[RINGSIDE_NAME_MAX + 1];
	char contact[RINGSIDE_NAME_MAX + 1];
	bool sees_addresses;	/* its owner may be told where the kernel's code is */
	struct rs_triggers triggers;
};

#define rs_wants(config, name)	test_bit(RINGSIDE_EVENT_##name, (config)->events)

/* It has no records but those of these two. */
static inline bool rs_wants_waits(const struct rs_config *config)
{
	return rs_wants(config, waits) && rs_wants(config, sched_switch) &&
	       rs_wants(config, sched_waking);
}

/* @config starts as zeroes. Its filter needs uninit even if this fails. */
int rs_config_parse(struct rs_config *config, const struct nlmsghdr *request,
		    struct netlink_ext_ack *extack);

#endif
