// SPDX-License-Identifier: GPL-2.0-only
/* Requests and replies, with libmnl's socket replaced by a queue. */

#include <errno.h>

#include "support.h"

#include "capture/netlink.h"

#define FAMILY 40
#define COMMAND 1
#define ATTRIBUTE 1

static GQueue replies;
static unsigned int sent;
static int receive_error;

struct mnl_socket *mnl_socket_open2(int bus, int flags)
{
	return (void *)&replies;
}

int mnl_socket_bind(struct mnl_socket *nl, unsigned int groups, pid_t pid)
{
	return 0;
}

int mnl_socket_setsockopt(const struct mnl_socket *nl, int type, void *buf,
			  socklen_t len)
{
	return 0;
}

int mnl_socket_close(struct mnl_socket *nl)
{
	g_queue_clear_full(&replies, g_free);
	return 0;
}

static struct nlmsghdr *add_reply(uint16_t type, uint32_t seq, size_t size)
{
	struct nlmsghdr *reply = mnl_nlmsg_put_header(g_malloc0(64));

	reply->nlmsg_type = type;
	reply->nlmsg_seq = seq;
	mnl_nlmsg_put_extra_header(reply, size);
	g_queue_push_tail(&replies, reply);
	return reply;
}

/* Every request gets one reply, and then its acknowledgement. */
ssize_t mnl_socket_sendto(const struct mnl_socket *nl, const void *req,
			  size_t siz)
{
	uint32_t seq = ((const struct nlmsghdr *)req)->nlmsg_seq;

	mnl_attr_put_u16(add_reply(FAMILY, seq, GENL_HDRLEN),
			 CTRL_ATTR_FAMILY_ID, FAMILY);
	add_reply(NLMSG_ERROR, seq, sizeof(struct nlmsgerr));
	sent++;
	return (ssize_t)siz;
}

ssize_t mnl_socket_recvfrom(const struct mnl_socket *nl, void *buf, size_t siz)
{
	g_autofree struct nlmsghdr *reply = NULL;

	errno = receive_error;
	receive_error = 0;
	if (errno)
		return -1;
	reply = g_queue_pop_head(&replies);
	assert_non_null(reply);
	memcpy(buf, reply, reply->nlmsg_len);
	return reply->nlmsg_len;
}

static void count_reply(const struct nlmsghdr *reply, void *count)
{
	++*(int *)count;
}

static void a_request_that_is_too_long_is_not_sent(void **netlink)
{
	g_autofree char *text = g_strnfill(UINT16_MAX, 'x');
	struct nlmsghdr *request = netlink_request(*netlink, COMMAND, 0);
	g_autoptr(GError) error = NULL;

	sent = 0;
	for (uint32_t cpu = 0; cpu < UINT16_MAX; cpu++)
		netlink_put_u32(request, ATTRIBUTE, cpu);
	assert_false(netlink_call(*netlink, NULL, NULL, &error));
	assert_int_equal(error->code, EMSGSIZE);

	netlink_put_text(netlink_request(*netlink, COMMAND, 0), ATTRIBUTE,
			 text);
	assert_false(netlink_call(*netlink, NULL, NULL, NULL));
	assert_int_equal(sent, 0);

	netlink_put_text(netlink_request(*netlink, COMMAND, 0), ATTRIBUTE, "");
	assert_true(netlink_call(*netlink, NULL, NULL, NULL));
}

static void what_a_failed_call_left_unread_is_passed_over(void **netlink)
{
	int count = 0;

	receive_error = ENOBUFS;
	netlink_request(*netlink, COMMAND, 0);
	assert_false(netlink_call(*netlink, count_reply, &count, NULL));

	netlink_request(*netlink, COMMAND, 0);
	assert_true(netlink_call(*netlink, count_reply, &count, NULL));
	assert_int_equal(count, 1);
	assert_int_equal(replies.length, 0);
}

static int open_family(void **netlink)
{
	*netlink = netlink_open("test", NULL);
	return !*netlink;
}

static int close_family(void **netlink)
{
	netlink_close(*netlink);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_request_that_is_too_long_is_not_sent),
		cmocka_unit_test(what_a_failed_call_left_unread_is_passed_over),
	};

	return cmocka_run_group_tests(tests, open_family, close_family);
}
