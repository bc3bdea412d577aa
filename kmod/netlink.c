// SPDX-License-Identifier: GPL-2.0-only
/* The generic netlink family, as uapi/ringside.yaml describes it. */

#include <linux/cred.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/security.h>
#include <net/genetlink.h>
#include <net/sock.h>

#include "canary.h"
#include "device.h"
#include "dumps.h"
#include "events.h"
#include "filter.h"
#include "netlink.h"
#include "registry.h"
#include "symbols.h"
#include "uapi/calls.h"

#define RS_NEEDS_DEVICE	"fd must be an open descriptor of /dev/ringside"

static struct genl_family family;

/*
 * A request with no address may be a setuid program's write() to its stderr.
 * This is netlink_capable()'s rule, made to cover perf's own checks as well.
 */
static bool borrows_privilege(const struct sk_buff *skb)
{
	const struct cred *maker = NETLINK_CB(skb).sk->sk_socket->file->f_cred;

	return !(NETLINK_CB(skb).flags & NETLINK_SKB_DST) &&
	       (current_user_ns() != maker->user_ns ||
		!cap_issubset(current_cap(), maker->cap_effective));
}

/* Requests are handled in the sender's context, so its descriptors are ours. */
static struct file *sender_file(const struct sk_buff *skb, const struct nlmsghdr *nlh,
				struct netlink_ext_ack *extack)
{
	struct nlattr *fd = nlmsg_find_attr(nlh, GENL_HDRLEN, RINGSIDE_A_FD);
	struct file *file;

	if (borrows_privilege(skb)) {
		NL_SET_ERR_MSG(extack, "the sender has more privilege than the socket's maker");
		return NULL;
	}

	file = fd ? rs_device_fget(nla_get_u32(fd)) : NULL;
	if (!file)
		NL_SET_ERR_MSG_ATTR(extack, fd, RS_NEEDS_DEVICE);
	return file;
}

/* Asked at each step that begins to reveal, as it can be raised at any time. */
static int check_lockdown(struct netlink_ext_ack *extack)
{
	if (!security_locked_down(LOCKDOWN_TRACEFS))
		return 0;

	NL_SET_ERR_MSG(extack, "the kernel is locked down for confidentiality");
	return -EPERM;
}

/* The request that a handler has been given, in case it defers it. */
#define request_of(info)	(&(struct rs_request){ (info)->user_ptr[0], (void *)(info)->nlhdr })

static int do_version(struct rs_recording *rec, struct genl_info *info,
		      struct sk_buff *reply)
{
	return nla_put_string(reply, RINGSIDE_A_VERSION, RINGSIDE_VERSION) ?:
	       nla_put_u32(reply, RINGSIDE_A_RING_ABI, RINGSIDE_RING_ABI);
}

static int do_list(struct rs_recording *rec, struct genl_info *info,
		   struct sk_buff *reply)
{
	return rs_events_put_names(reply, rs_events_available);
}

static int parse_config(struct genl_info *info, struct rs_config *config)
{
	struct nlattr *abi = info->attrs[RINGSIDE_A_RING_ABI];

	if (!abi || nla_get_u32(abi) != RINGSIDE_RING_ABI) {
		NL_SET_ERR_MSG_ATTR(info->extack, abi,
				    "ring-abi must be that of release " RINGSIDE_VERSION);
		return -EPROTO;
	}
	if (!info->attrs[RINGSIDE_A_RING_SIZE]) {
		NL_SET_ERR_MSG(info->extack, "ring-size is required");
		return -EINVAL;
	}
	return rs_config_parse(config, info->nlhdr, info->extack);
}

static int do_configure(struct rs_recording *rec, struct genl_info *info,
			struct sk_buff *reply)
{
	struct rs_buffer *buf = &rec->buffer;
	struct rs_config *config = kzalloc(sizeof(*config), GFP_KERNEL);
	int err;

	if (!config) {
		NL_SET_ERR_MSG(info->extack, "out of memory");
		return -ENOMEM;
	}

	err = check_lockdown(info->extack) ?: parse_config(info, config) ?:
	      rs_recording_configure(rec, config, info->extack);
	if (err)
		rs_filter_uninit(&config->filter);
	kfree(config);
	if (err)
		return err;

	return nla_put_u32(reply, RINGSIDE_A_ID, rec->id) ?:
	       nla_put_u32(reply, RINGSIDE_A_CPUS, nr_cpu_ids) ?:
	       rs_put_u64(reply, RINGSIDE_A_RING_SIZE, buf->ring_size) ?:
	       rs_put_u64(reply, RINGSIDE_A_CURSOR_SIZE, buf->cursor_size) ?:
	       rs_put_u64(reply, RINGSIDE_A_MAP_SIZE, buf->map_size);
}

static int do_add_event(struct rs_recording *rec, struct genl_info *info,
			struct sk_buff *reply)
{
	struct nlattr *id = info->attrs[RINGSIDE_A_EVENT_ID];
	unsigned int flags = 0;

	if (!id) {
		NL_SET_ERR_MSG(info->extack, "event-id is required");
		return -EINVAL;
	}
	if (info->attrs[RINGSIDE_A_UNFILTERED])
		flags |= RS_GENERIC_UNFILTERED;
	if (info->attrs[RINGSIDE_A_TRIGGER])
		flags |= RS_GENERIC_TRIGGER;
	return rs_recording_add_event(rec, request_of(info), nla_get_u32(id), flags,
				      info->extack);
}

static int do_add_counter(struct rs_recording *rec, struct genl_info *info,
			  struct sk_buff *reply)
{
	return rs_recording_add_counter(rec, request_of(info), info->attrs, info->extack);
}

static int do_start(struct rs_recording *rec, struct genl_info *info,
		    struct sk_buff *reply)
{
	return check_lockdown(info->extack) ?:
	       rs_recording_start(rec, request_of(info), info->extack);
}

static int do_stop(struct rs_recording *rec, struct genl_info *info,
		   struct sk_buff *reply)
{
	return rs_recording_stop(rec, info->extack) ?:
	       nla_put_u32(reply, RINGSIDE_A_UNMATCHED, rec->unmatched) ?:
	       rs_put_u64(reply, RINGSIDE_A_ELAPSED, rs_recording_elapsed(rec));
}

static int do_stop_after(struct rs_recording *rec, struct genl_info *info,
			 struct sk_buff *reply)
{
	struct nlattr *duration = info->attrs[RINGSIDE_A_DURATION];

	if (!duration) {
		NL_SET_ERR_MSG(info->extack, "duration is required");
		return -EINVAL;
	}
	return rs_recording_stop_after(rec, nla_get_u64(duration), info->extack);
}

static int do_mark(struct rs_recording *rec, struct genl_info *info,
		   struct sk_buff *reply)
{
	struct nlattr *text = info->attrs[RINGSIDE_A_TEXT];

	if (!text) {
		NL_SET_ERR_MSG(info->extack, "text is required");
		return -EINVAL;
	}
	return nla_put_u32(reply, RINGSIDE_A_MARKED, rs_registry_mark(nla_data(text)));
}

static int do_hangup(struct rs_recording *rec, struct genl_info *info,
		     struct sk_buff *reply)
{
	struct nlattr *id = info->attrs[RINGSIDE_A_ID];

	if (!id) {
		NL_SET_ERR_MSG(info->extack, "id is required");
		return -EINVAL;
	}
	return rs_registry_hangup(nla_get_u32(id), info->extack);
}

static int do_clocks(struct rs_recording *rec, struct genl_info *info,
		     struct sk_buff *reply)
{
	bool stopped = rs_recording_state(rec) == RINGSIDE_RECORDING_STATE_STOPPED;
	u64 start = READ_ONCE(rec->start_time);
	u64 real_coarse, mono_coarse, real, mono, raw, boot;
	unsigned long flags;

	/* Nothing may come between readings that are to be one instant. */
	local_irq_save(flags);
	real_coarse = ktime_get_coarse_real_ns();
	mono_coarse = ktime_get_coarse_ns();
	real = ktime_get_real_ns();
	boot = ktime_get_boottime_ns();
	mono = ktime_get_ns();
	raw = ktime_get_raw_ns();
	local_irq_restore(flags);

	return rs_put_u64(reply, RINGSIDE_A_REALTIME, real) ?:
	       rs_put_u64(reply, RINGSIDE_A_REALTIME_COARSE, real_coarse) ?:
	       rs_put_u64(reply, RINGSIDE_A_MONOTONIC, mono) ?:
	       rs_put_u64(reply, RINGSIDE_A_MONOTONIC_COARSE, mono_coarse) ?:
	       rs_put_u64(reply, RINGSIDE_A_MONOTONIC_RAW, raw) ?:
	       rs_put_u64(reply, RINGSIDE_A_BOOTTIME, boot) ?:
	       (start ? rs_put_u64(reply, RINGSIDE_A_START_TIME, start) : 0) ?:
	       (stopped ? rs_put_u64(reply, RINGSIDE_A_STOP_TIME, rec->stop_time) : 0);
}

static int do_plan_calls(struct rs_recording *rec, struct genl_info *info,
			 struct sk_buff *reply)
{
	return rs_recording_plan_calls(rec, info->nlhdr, info->extack);
}

static int do_add_probe(struct rs_recording *rec, struct genl_info *info,
			struct sk_buff *reply)
{
	return check_lockdown(info->extack) ?:
	       rs_recording_add_probe(rec, request_of(info), info->attrs, info->extack);
}

static bool is_disarmed(struct rs_recording *rec)
{
	return rs_kprobes_are_disarmed() &&
	       (rs_recording_state(rec) == RINGSIDE_RECORDING_STATE_NEW ||
		rs_events_have_hooks(rec->tracer.config.events) ||
		rs_generic_has_kprobes(&rec->generic) || READ_ONCE(rec->functions.nr_kretprobes));
}

static int do_check(struct rs_recording *rec, struct genl_info *info,
		    struct sk_buff *reply)
{
	struct rs_withheld withheld;

	return rs_recording_check(rec, &withheld) ?:
	       (is_disarmed(rec) ? nla_put_flag(reply, RINGSIDE_A_DISARMED) : 0) ?:
	       rs_put_u64(reply, RINGSIDE_A_THROTTLED, withheld.throttled) ?:
	       nla_put_u32(reply, RINGSIDE_A_LATE_CPUS, withheld.late_cpus) ?:
	       rs_put_u64(reply, RINGSIDE_A_TRIGGERS_HELD, withheld.triggers_held) ?:
	       rs_put_u64(reply, RINGSIDE_A_UNTIMED, withheld.untimed) ?:
	       nla_put_u32(reply, RINGSIDE_A_CGROUPS_MISSED, withheld.cgroups_missed) ?:
	       rs_generic_put_contested(reply, &rec->generic);
}

static int do_note(struct rs_recording *rec, struct genl_info *info,
		   struct sk_buff *reply)
{
	struct nlattr *note = info->attrs[RINGSIDE_A_NOTE];

	if (!note || rs_recording_state(rec) == RINGSIDE_RECORDING_STATE_NEW) {
		NL_SET_ERR_MSG(info->extack, "note and a configured recording are required");
		return -EINVAL;
	}
	return rs_registry_note(rec, nla_data(note));
}

static int do_symbol(struct rs_recording *rec, struct genl_info *info,
		     struct sk_buff *reply)
{
	return check_lockdown(info->extack) ?: rs_symbols_answer(reply, info->attrs, info->extack);
}

static int (*const handlers[])(struct rs_recording *, struct genl_info *,
			       struct sk_buff *) = {
	[RINGSIDE_CMD_VERSION] = do_version,
	[RINGSIDE_CMD_LIST] = do_list,
	[RINGSIDE_CMD_CONFIGURE] = do_configure,
	[RINGSIDE_CMD_START] = do_start,
	[RINGSIDE_CMD_STOP] = do_stop,
	[RINGSIDE_CMD_HANGUP] = do_hangup,
	[RINGSIDE_CMD_CLOCKS] = do_clocks,
	[RINGSIDE_CMD_ADD_EVENT] = do_add_event,
	[RINGSIDE_CMD_MARK] = do_mark,
	[RINGSIDE_CMD_ADD_COUNTER] = do_add_counter,
	[RINGSIDE_CMD_STOP_AFTER] = do_stop_after,
	[RINGSIDE_CMD_CHECK] = do_check,
	[RINGSIDE_CMD_NOTE] = do_note,
	[RINGSIDE_CMD_PLAN_CALLS] = do_plan_calls,
	[RINGSIDE_CMD_ADD_PROBE] = do_add_probe,
	[RINGSIDE_CMD_SYMBOL] = do_symbol,
};

/* The reply is allocated first, so that no change is made and then fails. */
static int doit(struct sk_buff *skb, struct genl_info *info)
{
	u8 cmd = info->genlhdr->cmd;
	struct sk_buff *reply;
	struct file *file;
	unsigned int empty;
	void *header;
	int err;

	file = sender_file(skb, info->nlhdr, info->extack);
	if (!file)
		return -EPERM;

	reply = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (!reply) {
		NL_SET_ERR_MSG(info->extack, "out of memory");
		err = -ENOMEM;
		goto out;
	}
	header = genlmsg_put_reply(reply, info, &family, 0, cmd);
	empty = reply->len;

	info->user_ptr[0] = skb;
	err = handlers[cmd](file->private_data, info, reply);
	if (err || reply->len == empty) {
		nlmsg_free(reply);
		goto out;
	}

	genlmsg_end(reply, header);
	err = genlmsg_reply(reply, info);
out:
	fput(file);
	return err;
}

static bool is_dump_of(struct netlink_callback *cb, u8 cmd)
{
	return ((struct genlmsghdr *)nlmsg_data(cb->nlh))->cmd == cmd;
}

/* Only this runs for the sender, but older kernels drop what it has to say. */
static int dump_start(struct netlink_callback *cb)
{
	struct file *file = sender_file(cb->skb, cb->nlh, NULL);
	struct rs_dump_state *state = rs_dump_state(cb);

	if (file) {
		state->rec = file->private_data;
		kref_get(&state->rec->refs);
		fput(file);
	}
	state->privileged = is_dump_of(cb, RINGSIDE_CMD_MAPPINGS) && perfmon_capable();

	cb->min_dump_alloc = 3 * RINGSIDE_BLOCK_SIZE;
	return 0;
}

static int dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	if (!rs_dump_state(cb)->rec) {
		NL_SET_ERR_MSG(cb->extack, RS_NEEDS_DEVICE);
		return -EPERM;
	}
	if (is_dump_of(cb, RINGSIDE_CMD_MAPPINGS) && !rs_dump_state(cb)->privileged) {
		NL_SET_ERR_MSG(cb->extack, "mappings need CAP_PERFMON");
		return -EPERM;
	}
	/* The status is how a recording is found, to be stopped. */
	if (!is_dump_of(cb, RINGSIDE_CMD_STATUS) && !is_dump_of(cb, RINGSIDE_CMD_ENDED) &&
	    check_lockdown(cb->extack))
		return -EPERM;
	return rs_dump(&family, skb, cb);
}

static const struct nla_policy fd_policy[] = {
	[RINGSIDE_A_FD] = { .type = NLA_U32 },
};

static const struct nla_policy hangup_policy[] = {
	[RINGSIDE_A_FD] = { .type = NLA_U32 },
	[RINGSIDE_A_ID] = { .type = NLA_U32 },
};

static const struct nla_policy stop_after_policy[] = {
	[RINGSIDE_A_FD] = { .type = NLA_U32 },
	[RINGSIDE_A_DURATION] = { .type = NLA_U64 },
};

static const struct nla_policy configure_policy[] = {
	[RINGSIDE_A_FD] = { .type = NLA_U32 },
	[RINGSIDE_A_RING_ABI] = { .type = NLA_U32 },
	[RINGSIDE_A_EVENT] = { .type = NLA_NUL_STRING,
			       .len = RINGSIDE_EVENT_NAME_MAX },
	[RINGSIDE_A_NAME] = { .type = NLA_NUL_STRING,
			      .len = RINGSIDE_NAME_MAX },
	[RINGSIDE_A_CONTACT] = { .type = NLA_NUL_STRING,
				 .len = RINGSIDE_NAME_MAX },
	[RINGSIDE_A_RING_SIZE] = { .type = NLA_U64 },
	[RINGSIDE_A_SCHED_TEXT_START] = { .type = NLA_U64 },
	[RINGSIDE_A_SCHED_TEXT_END] = { .type = NLA_U64 },
	[RINGSIDE_A_PROCESS] = { .type = NLA_U32 },
	[RINGSIDE_A_CHILDREN_OF] = { .type = NLA_U32 },
	[RINGSIDE_A_CGROUP] = { .type = NLA_NUL_STRING,
				.len = RINGSIDE_CGROUP_PATH_MAX - 1 },
	[RINGSIDE_A_CPU] = { .type = NLA_U32 },
	[RINGSIDE_A_SYSCALL] = NLA_POLICY_MAX(NLA_U32, RINGSIDE_SYSCALL_MAX),
	[RINGSIDE_A_SYSCALL_32] = NLA_POLICY_MAX(NLA_U32, RINGSIDE_SYSCALL_MAX),
	[RINGSIDE_A_FLIGHT] = { .type = NLA_U64 },
	[RINGSIDE_A_TRIGGER_MARK] = { .type = NLA_NUL_STRING,
				      .len = RINGSIDE_NAME_MAX },
	[RINGSIDE_A_TRIGGER_RUNNABLE] = { .type = NLA_U64 },
	[RINGSIDE_A_TRIGGER_BLOCKED] = { .type = NLA_U64 },
	[RINGSIDE_A_HOLDOFF] = { .type = NLA_U64 },
	[RINGSIDE_A_STACK_SIZE] = { .type = NLA_U32 },
	[RINGSIDE_A_MIN_WAIT] = { .type = NLA_U64 },
	[RINGSIDE_A_HEAP_INTERVAL] = { .type = NLA_U32 },
	[RINGSIDE_A_HEAP_INTERVAL_MAX] = { .type = NLA_U32 },
	[RINGSIDE_A_HEAP_TAG] = { .type = NLA_U32 },
	[RINGSIDE_A_CGROUP_GLOB] = { .type = NLA_NUL_STRING },
	[RINGSIDE_A_RULE] = NLA_POLICY_EXACT_LEN(sizeof(struct ringside_rule)),
};

static const struct nla_policy add_counter_policy[] = {
	[RINGSIDE_A_FD] = { .type = NLA_U32 },
	[RINGSIDE_A_PERF_TYPE] = { .type = NLA_U32 },
	[RINGSIDE_A_PERF_CONFIG] = { .type = NLA_U64 },
	[RINGSIDE_A_FREQUENCY] = { .type = NLA_U32 },
	[RINGSIDE_A_PERIOD] = { .type = NLA_U64 },
};

static const struct nla_policy add_event_policy[] = {
	[RINGSIDE_A_FD] = { .type = NLA_U32 },
	[RINGSIDE_A_EVENT_ID] = { .type = NLA_U32 },
	[RINGSIDE_A_UNFILTERED] = { .type = NLA_FLAG },
	[RINGSIDE_A_TRIGGER] = { .type = NLA_FLAG },
};

static const struct nla_policy plan_calls_policy[] = {
	[RINGSIDE_A_FD] = { .type = NLA_U32 },
	[RINGSIDE_A_PLAN] = NLA_POLICY_EXACT_LEN(sizeof(struct ringside_call_plan)),
};

static const struct nla_policy add_probe_policy[] = {
	[RINGSIDE_A_FD] = { .type = NLA_U32 },
	[RINGSIDE_A_ID] = { .type = NLA_U32 },
	[RINGSIDE_A_FUNCTION] = { .type = NLA_NUL_STRING, .len = RINGSIDE_EVENT_NAME_MAX },
	[RINGSIDE_A_PROGRAM_FD] = { .type = NLA_U32 },
	[RINGSIDE_A_OFFSET] = { .type = NLA_U64 },
	[RINGSIDE_A_SEMAPHORE] = { .type = NLA_U64 },
};

static const struct nla_policy symbol_policy[] = {
	[RINGSIDE_A_FD] = { .type = NLA_U32 },
	[RINGSIDE_A_ADDRESS] = { .type = NLA_U64 },
	[RINGSIDE_A_BOOTTIME] = { .type = NLA_U64 },
};

static const struct nla_policy mark_policy[] = {
	[RINGSIDE_A_FD] = { .type = NLA_U32 },
	[RINGSIDE_A_TEXT] = { .type = NLA_NUL_STRING, .len = RINGSIDE_MARK_MAX },
};

static const struct nla_policy note_policy[] = {
	[RINGSIDE_A_FD] = { .type = NLA_U32 },
	[RINGSIDE_A_NOTE] = { .type = NLA_NUL_STRING, .len = RINGSIDE_NOTE_MAX },
};

#define OP(name, attrs) \
	.cmd = RINGSIDE_CMD_##name, .policy = (attrs), \
	.maxattr = ARRAY_SIZE(attrs) - 1
#define DUMP(name) \
	OP(name, fd_policy), .start = dump_start, .dumpit = dumpit, \
	.done = rs_dump_done

static const struct genl_ops ops[] = {
	{ OP(VERSION, fd_policy), .doit = doit },
	{ OP(LIST, fd_policy), .doit = doit },
	{ OP(CONFIGURE, configure_policy), .doit = doit },
	{ OP(START, fd_policy), .doit = doit },
	{ OP(STOP, fd_policy), .doit = doit },
	{ OP(HANGUP, hangup_policy), .doit = doit },
	{ OP(CLOCKS, fd_policy), .doit = doit },
	{ OP(ADD_EVENT, add_event_policy), .doit = doit },
	{ OP(MARK, mark_policy), .doit = doit },
	{ OP(ADD_COUNTER, add_counter_policy), .doit = doit },
	{ OP(STOP_AFTER, stop_after_policy), .doit = doit },
	{ OP(CHECK, fd_policy), .doit = doit },
	{ OP(NOTE, note_policy), .doit = doit },
	{ OP(PLAN_CALLS, plan_calls_policy), .doit = doit },
	{ OP(ADD_PROBE, add_probe_policy), .doit = doit },
	{ OP(SYMBOL, symbol_policy), .doit = doit },
	{ DUMP(TASKS) },
	{ DUMP(STATUS) },
	{ DUMP(CGROUPS) },
	{ DUMP(FILES) },
	{ DUMP(MEMORY) },
	{ DUMP(MAPPINGS) },
	{ DUMP(SLEEPERS) },
	{ DUMP(LEGACY_CGROUPS) },
	{ DUMP(ENDED) },
};

static struct genl_family family __ro_after_init = {
	.name = RINGSIDE_FAMILY_NAME,
	.version = RINGSIDE_FAMILY_VERSION,
	.module = THIS_MODULE,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
	.netnsok = true,
	.parallel_ops = true,
};

int __init rs_netlink_init(void)
{
	return genl_register_family(&family);
}

void rs_netlink_uninit(void)
{
	genl_unregister_family(&family);
}
