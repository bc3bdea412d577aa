// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <stdio.h>

#include "capture/namer.h"
#include "capture/netlink.h"

struct namer {
	struct netlink *netlink;
	int device; /* the control's */
};

struct reply {
	char text[1024];
	uint64_t numbers[RINGSIDE_A_MAX + 1];
};

static void read_reply(const struct nlmsghdr *message, void *data)
{
	struct reply *reply = data;
	const struct nlattr *attr;

	netlink_for_each(attr, message) {
		uint16_t type = mnl_attr_get_type(attr);

		if (type == RINGSIDE_A_FUNCTION)
			g_strlcpy(reply->text, mnl_attr_get_str(attr),
				  sizeof(reply->text));
		else if (type <= RINGSIDE_A_MAX &&
			 mnl_attr_get_payload_len(attr) == sizeof(uint64_t))
			reply->numbers[type] = mnl_attr_get_u64(attr);
	}
}

static struct nlmsghdr *request(const struct namer *namer)
{
	struct nlmsghdr *message =
		netlink_request(namer->netlink, RINGSIDE_CMD_SYMBOL, 0);

	netlink_put_u32(message, RINGSIDE_A_FD, namer->device);
	return message;
}

struct namer *namer_open(const struct control *control, struct range *scheduler)
{
	struct namer namer = { netlink_open(RINGSIDE_FAMILY_NAME, NULL),
			       control_device(control) };
	struct reply reply = {};

	if (!namer.netlink)
		return NULL;
	request(&namer);
	netlink_call(namer.netlink, read_reply, &reply, NULL);
	*scheduler = (struct range){ reply.numbers[RINGSIDE_A_SCHED_TEXT_START],
				     reply.numbers[RINGSIDE_A_SCHED_TEXT_END] };
	if (scheduler->end)
		return g_memdup2(&namer, sizeof(namer));
	netlink_close(namer.netlink);
	return NULL;
}

void namer_close(struct namer *namer)
{
	netlink_close(namer->netlink);
	g_free(namer);
}

/* These come and go without the module's knowing, so the one there now proves nothing. */
static bool is_generated(const char *name)
{
	return g_str_has_prefix(name, "bpf_") &&
	       g_regex_match_simple("^bpf_(prog_[0-9a-f]{16}|trampoline_[0-9])",
				    name, 0, 0);
}

bool namer_ask(struct namer *namer, uint64_t address, uint64_t time,
	       struct naming *naming)
{
	struct nlmsghdr *message = request(namer);
	struct reply reply = {};
	uint64_t offset = 0, size = 0;

	netlink_put_u64(message, RINGSIDE_A_ADDRESS, address);
	netlink_put_u64(message, RINGSIDE_A_BOOTTIME, time);
	if (!netlink_call(namer->netlink, read_reply, &reply, NULL))
		return false;

	/* "name+0x1a/0x40 [module]" */
	*naming->module = '\0';
	if (sscanf(reply.text, "%511[^+]+%" SCNx64 "/%" SCNx64 " [%63[^]]",
		   naming->name, &offset, &size, naming->module) < 3 ||
	    offset >= size || is_generated(naming->name))
		*naming->name = '\0';
	naming->range =
		(struct range){ address - offset, address - offset + size };
	naming->until = reply.numbers[RINGSIDE_A_STOP_TIME];
	return true;
}
