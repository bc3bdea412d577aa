// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "capture/netlink.h"

/* For a request with the longest filters. A dump sends 32 KiB at a time. */
#define BUFFER_SIZE (160U << 10)

struct netlink {
	struct mnl_socket *socket;
	uint16_t family;
	uint32_t seq;
	union {
		struct nlmsghdr header;
		char bytes[BUFFER_SIZE];
	} buffer;
};

struct call {
	netlink_reader *read;
	void *data;
	GError **error;
};

struct nlmsghdr *netlink_request(struct netlink *netlink, uint8_t command,
				 uint16_t flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(&netlink->buffer);
	struct genlmsghdr *header =
		mnl_nlmsg_put_extra_header(request, sizeof(*header));

	request->nlmsg_type = netlink->family;
	request->nlmsg_flags = NLM_F_REQUEST | (flags ?: NLM_F_ACK);
	request->nlmsg_seq = ++netlink->seq;
	header->cmd = command;
	header->version = 1;
	return request;
}

/* libmnl's plain puts check no room, and none checks an attribute's length. */
void netlink_put(struct nlmsghdr *request, uint16_t type, size_t size,
		 const void *data)
{
	if (size > UINT16_MAX - MNL_ATTR_HDRLEN ||
	    !mnl_attr_put_check(request, BUFFER_SIZE, type, size, data))
		request->nlmsg_type = NLMSG_OVERRUN;
}

void netlink_put_u32(struct nlmsghdr *request, uint16_t type, uint32_t value)
{
	netlink_put(request, type, sizeof(value), &value);
}

void netlink_put_u64(struct nlmsghdr *request, uint16_t type, uint64_t value)
{
	netlink_put(request, type, sizeof(value), &value);
}

void netlink_put_text(struct nlmsghdr *request, uint16_t type, const char *text)
{
	netlink_put(request, type, strlen(text) + 1, text);
}

static int on_reply(const struct nlmsghdr *reply, void *data)
{
	struct call *call = data;

	if (call->read)
		call->read(reply, call->data);
	return MNL_CB_OK;
}

/* An acknowledgement and the end of a dump both begin with an error code. */
static int on_end(const struct nlmsghdr *reply, void *data)
{
	size_t size = reply->nlmsg_type == NLMSG_ERROR ?
			      sizeof(struct nlmsgerr) :
			      sizeof(int);
	int code = -*(const int *)mnl_nlmsg_get_payload(reply);
	const char *text = g_strerror(code);
	const struct nlattr *attr;
	struct call *call = data;

	if (!code)
		return MNL_CB_STOP;

	mnl_attr_for_each(attr, reply, size)
		if (mnl_attr_get_type(attr) == NLMSGERR_ATTR_MSG)
			text = mnl_attr_get_str(attr);
	g_set_error_literal(call->error, FAILURE, code, text);
	errno = 0;
	return MNL_CB_ERROR;
}

bool netlink_call(struct netlink *netlink, netlink_reader *read, void *data,
		  GError **error)
{
	mnl_cb_t ends[] = { [NLMSG_ERROR] = on_end, [NLMSG_DONE] = on_end };
	struct call call = { read, data, error };
	void *buffer = &netlink->buffer;
	int result = MNL_CB_OK;

	if (netlink->buffer.header.nlmsg_type == NLMSG_OVERRUN)
		return fail_with(
			error, EMSGSIZE,
			"the request is too long for the module; shorten its lists");
	if (mnl_socket_sendto(netlink->socket, buffer,
			      netlink->buffer.header.nlmsg_len) < 0)
		return fail_errno(error, "cannot send to the kernel");

	while (result == MNL_CB_OK) {
		ssize_t size = TEMP_FAILURE_RETRY(mnl_socket_recvfrom(
			netlink->socket, buffer, BUFFER_SIZE));

		/* Left unread by a call that failed, as when memory ran out. */
		if (size > 0 &&
		    netlink->buffer.header.nlmsg_seq != netlink->seq)
			continue;
		result = size < 0 ? MNL_CB_ERROR :
				    mnl_cb_run2(buffer, size, netlink->seq, 0,
						on_reply, &call, ends,
						G_N_ELEMENTS(ends));
	}
	if (result == MNL_CB_ERROR && errno)
		return fail_errno(error, "cannot read the kernel's reply");
	return result == MNL_CB_STOP;
}

static void read_family(const struct nlmsghdr *reply, void *data)
{
	struct netlink *netlink = data;
	const struct nlattr *attr;

	netlink_for_each(attr, reply)
		if (mnl_attr_get_type(attr) == CTRL_ATTR_FAMILY_ID)
			netlink->family = mnl_attr_get_u16(attr);
}

static bool connect_family(struct netlink *netlink, const char *family,
			   GError **error)
{
	int on = 1;

	netlink->socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	if (!netlink->socket ||
	    mnl_socket_bind(netlink->socket, 0, MNL_SOCKET_AUTOPID) ||
	    mnl_socket_setsockopt(netlink->socket, NETLINK_EXT_ACK, &on,
				  sizeof(on)) ||
	    mnl_socket_setsockopt(netlink->socket, NETLINK_CAP_ACK, &on,
				  sizeof(on)))
		return fail_errno(error, "cannot open a netlink socket");

	netlink->family = GENL_ID_CTRL;
	netlink_put_text(netlink_request(netlink, CTRL_CMD_GETFAMILY, 0),
			 CTRL_ATTR_FAMILY_NAME, family);
	if (netlink_call(netlink, read_family, netlink, error))
		return true;

	g_prefix_error(error, "cannot find the netlink family %s: ", family);
	return false;
}

struct netlink *netlink_open(const char *family, GError **error)
{
	struct netlink *netlink = g_new0(struct netlink, 1);

	if (!connect_family(netlink, family, error))
		g_clear_pointer(&netlink, netlink_close);
	return netlink;
}

void netlink_close(struct netlink *netlink)
{
	if (netlink->socket)
		mnl_socket_close(netlink->socket);
	g_free(netlink);
}
