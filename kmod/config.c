// SPDX-License-Identifier: GPL-2.0-only
/* Reads and checks a configure request. */

#include <linux/capability.h>
#include <linux/sizes.h>
#include <net/genetlink.h>

#include "compat/compat.h"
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

static int add_rule(struct rs_triggers *triggers, const struct ringside_rule *rule,
		    struct netlink_ext_ack *extack)
{
	if (rule->kind >= RINGSIDE_NR_TRIGGERS || rule->wait >= RINGSIDE_NR_WAIT_KINDS ||
	    rule->limit > S64_MAX / 2 || rule->glob[RINGSIDE_NAME_MAX]) {
		NL_SET_ERR_MSG(extack, "a trigger's rule is out of range");
		return -ERANGE;
	}
	if (!rs_glob_is_safe(rule->glob)) {
		NL_SET_ERR_MSG(extack, "a glob with [! needs Linux 6.12");
		return -EINVAL;
	}
	if (triggers->nr_rules == RINGSIDE_RULES_MAX) {
		NL_SET_ERR_MSG(extack, "too many triggers");
		return -E2BIG;
	}

	triggers->rules[triggers->nr_rules++] = *rule;
	triggers->kinds |= BIT(rule->kind);
	triggers->least[rule->kind] = min_not_zero(triggers->least[rule->kind], (u64)rule->limit);
	if (rule->kind == RINGSIDE_TRIGGER_WAIT)
		triggers->longest_wait = max_t(u64, triggers->longest_wait, rule->limit);
	return 0;
}

static int add_mark(struct rs_triggers *triggers, const struct nlattr *glob,
		    struct netlink_ext_ack *extack)
{
	struct ringside_rule rule = { .kind = RINGSIDE_TRIGGER_MARK };

	strscpy(rule.glob, nla_data(glob), sizeof(rule.glob));
	return add_rule(triggers, &rule, extack);
}

/* A limit of 0 is none. */
static int add_limit(struct rs_triggers *triggers, enum ringside_trigger_kind kind,
		     const struct nlattr *limit, struct netlink_ext_ack *extack)
{
	struct ringside_rule rule = { min_t(u64, nla_get_u64(limit), S64_MAX / 2), kind };

	return rule.limit ? add_rule(triggers, &rule, extack) : 0;
}

static int take(struct rs_config *config, const struct nlattr *attr,
		struct netlink_ext_ack *extack)
{
	switch (nla_type(attr)) {
	case RINGSIDE_A_EVENT:
		return add_event(config, attr, extack);
	case RINGSIDE_A_TRIGGER_MARK:
		return add_mark(&config->triggers, attr, extack);
	case RINGSIDE_A_TRIGGER_RUNNABLE:
		return add_limit(&config->triggers, RINGSIDE_TRIGGER_RUNNABLE, attr, extack);
	case RINGSIDE_A_TRIGGER_BLOCKED:
		return add_limit(&config->triggers, RINGSIDE_TRIGGER_BLOCKED, attr, extack);
	case RINGSIDE_A_RULE:
		return add_rule(&config->triggers, nla_data(attr), extack);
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
	if ((rs_has_trigger(config, WAIT) || rs_wants(config, kind_triggers)) &&
	    !rs_wants_waits(config)) {
		NL_SET_ERR_MSG(extack, "a trigger on a kind of wait needs ringside/waits");
		return -EINVAL;
	}
	if (rs_wants(config, mappings) && !perfmon_capable()) {
		NL_SET_ERR_MSG(extack, "profiles read stacks, so they need CAP_PERFMON");
		return -EPERM;
	}
	return 0;
}

#define imply(config, name, condition) \
	((condition) ? __set_bit(RINGSIDE_EVENT_##name, (config)->events) : (void)0)

static void add_implied_events(struct rs_config *config)
{
	rs_events_add_always(config->events);
	imply(config, filter, config->filter.active);
	imply(config, wait_triggers, rs_has_trigger(config, RUNNABLE) ||
	      rs_has_trigger(config, BLOCKED) || rs_has_trigger(config, WAIT));
	imply(config, kind_triggers, rs_has_trigger(config, WAIT));
	imply(config, fate_triggers, rs_has_trigger(config, CRASH) ||
	      rs_has_trigger(config, EXIT) || rs_has_trigger(config, OOM));
	imply(config, span_triggers, rs_has_trigger(config, FSYNC) ||
	      rs_has_trigger(config, SLICE));
}

static void complete_config(struct rs_config *config)
{
	struct ringside_intervals *intervals = &config->profile.intervals;
	struct rs_triggers *triggers = &config->triggers;

	intervals->least = intervals->least ?: SZ_16K;
	intervals->most = max(intervals->most, intervals->least);
	triggers->holdoff = clamp_t(u64, triggers->holdoff, RS_HOLDOFF_MIN, S64_MAX / 2);

	config->sees_addresses = config->sched_text_end &&
				 ns_capable_noaudit(&init_user_ns, CAP_SYSLOG);
	add_implied_events(config);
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
