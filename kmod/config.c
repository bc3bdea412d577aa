// SPDX-License-Identifier: GPL-2.0-only
/* Reads and checks a configure request. */

#include <linux/capability.h>
#include <linux/sizes.h>
#include <net/genetlink.h>

#include "config.h"
#include "events.h"
#include "filter.h"
#include "uapi/ring.h"

/* Whatever the reader asks for, a hot event may not wake it each time. */
#define RS_HOLDOFF_MIN	(10 * NSEC_PER_MSEC)

static int add_event(struct rs_config *config, const struct nlattr *attr,
		     struct netlink_ext_ack *extack)
{
	int id = rs_event_find(nla_data(attr));

	if (id < 0) {
		NL_SET_ERR_MSG_ATTR(extack, attr, "no such event");
		return -ENOENT;
	}
	__set_bit(id, config->events);
	return 0;
}

static int add_glob(struct rs_triggers *triggers, const struct nlattr *attr,
		    struct netlink_ext_ack *extack)
{
	if (triggers->nr_marks == RINGSIDE_GLOBS_MAX) {
		NL_SET_ERR_MSG_ATTR(extack, attr, "too many globs");
		return -E2BIG;
	}
	strscpy(triggers->marks[triggers->nr_marks++], nla_data(attr),
		sizeof(*triggers->marks));
	return 0;
}

static int take(struct rs_config *config, const struct nlattr *attr,
		struct netlink_ext_ack *extack)
{
	switch (nla_type(attr)) {
	case RINGSIDE_A_EVENT:
		return add_event(config, attr, extack);
	case RINGSIDE_A_TRIGGER_MARK:
		return add_glob(&config->triggers, attr, extack);
	case RINGSIDE_A_RING_SIZE:
		config->ring_size = nla_get_u64(attr);
		break;
	case RINGSIDE_A_FLIGHT:
		config->flight = nla_get_u64(attr);
		break;
	case RINGSIDE_A_NAME:
		strscpy(config->name, nla_data(attr), sizeof(config->name));
		break;
	case RINGSIDE_A_CONTACT:
		strscpy(config->contact, nla_data(attr), sizeof(config->contact));
		break;
	case RINGSIDE_A_SCHED_TEXT_START:
		config->sched_text_start = nla_get_u64(attr);
		break;
	case RINGSIDE_A_SCHED_TEXT_END:
		config->sched_text_end = nla_get_u64(attr);
		break;
	case RINGSIDE_A_TRIGGER_RUNNABLE:
		config->triggers.runnable = nla_get_u64(attr);
		break;
	case RINGSIDE_A_TRIGGER_BLOCKED:
		config->triggers.blocked = nla_get_u64(attr);
		break;
	case RINGSIDE_A_HOLDOFF:
		config->triggers.holdoff = nla_get_u64(attr);
		break;
	case RINGSIDE_A_STACK_SIZE:
		config->profile.stack_size = nla_get_u32(attr);
		break;
	case RINGSIDE_A_MIN_WAIT:
		config->profile.min_wait = nla_get_u64(attr);
		break;
	case RINGSIDE_A_HEAP_INTERVAL:
		config->profile.intervals.least = nla_get_u32(attr);
		break;
	case RINGSIDE_A_HEAP_INTERVAL_MAX:
		config->profile.intervals.most = nla_get_u32(attr);
		break;
	case RINGSIDE_A_HEAP_TAG:
		config->profile.heap_tag = nla_get_u32(attr);
		break;
	}
	return 0;
}

static int check(const struct rs_config *config, struct netlink_ext_ack *extack)
{
	if (config->sched_text_end < config->sched_text_start) {
		NL_SET_ERR_MSG(extack, "sched-text-end is below sched-text-start");
		return -EINVAL;
	}
	if (config->profile.stack_size > RINGSIDE_STACK_SIZE_MAX) {
		NL_SET_ERR_MSG(extack, "stack-size is at most 256 KiB");
		return -ERANGE;
	}
	if (rs_wants(config, mappings) && !perfmon_capable()) {
		NL_SET_ERR_MSG(extack, "profiles read stacks, so they need CAP_PERFMON");
		return -EPERM;
	}
	return 0;
}

/* Fills in the defaults, and the events that other settings imply. */
static void complete_config(struct rs_config *config)
{
	struct ringside_intervals *intervals = &config->profile.intervals;
	struct rs_triggers *triggers = &config->triggers;

	intervals->least = intervals->least ?: SZ_16K;
	intervals->most = max(intervals->most, intervals->least);
	triggers->holdoff = clamp_t(u64, triggers->holdoff, RS_HOLDOFF_MIN, S64_MAX / 2);

	rs_events_add_always(config->events);
	if (config->filter.active)
		__set_bit(RINGSIDE_EVENT_filter, config->events);
	if (triggers->runnable || triggers->blocked)
		__set_bit(RINGSIDE_EVENT_wait_triggers, config->events);
}

int rs_config_parse(struct rs_config *config, const struct nlmsghdr *request,
		    struct netlink_ext_ack *extack)
{
	const struct nlattr *attr;
	int rem, err;

	nlmsg_for_each_attr(attr, request, GENL_HDRLEN, rem) {
		err = take(config, attr, extack);
		if (err)
			return err;
	}

	err = check(config, extack) ?: rs_filter_init(&config->filter, request, extack);
	if (!err)
		complete_config(config);
	return err;
}
