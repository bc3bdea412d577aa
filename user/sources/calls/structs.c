// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <linux/netlink.h>
#include <poll.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "base/quote.h"
#include "sources/calls/structs.h"
#include "sources/waits/objects.h"

static int64_t number_at(const uint8_t *data, size_t size)
{
	int64_t wide;
	int32_t narrow;

	if (size == sizeof(narrow))
		return *(int32_t *)memcpy(&narrow, data, size);
	return *(int64_t *)memcpy(&wide, data, sizeof(wide));
}

static void append_endpoint(GString *text, const char *address, uint16_t port)
{
	g_string_append_printf(text, strchr(address, ':') ? "[%s]:%u" : "%s:%u",
			       address, ntohs(port));
}

bool append_address(GString *text, const uint8_t *data, size_t size)
{
	union {
		sa_family_t family;
		struct sockaddr_in inet;
		struct sockaddr_in6 inet6;
		struct sockaddr_un un;
		struct sockaddr_nl netlink;
	} a = {};
	char address[INET6_ADDRSTRLEN];
	size_t name_size;

	if (size < sizeof(a.family))
		return false;
	memcpy(&a, data, MIN(size, sizeof(a)));
	name_size = MIN(size, sizeof(a.un)) - sizeof(a.family);

	constants_append(g_string_append_c(text, '{'), family_constants,
			 a.family);
	if (a.family == AF_INET && size >= sizeof(a.inet)) {
		inet_ntop(AF_INET, &a.inet.sin_addr, address, sizeof(address));
		append_endpoint(g_string_append(text, ", "), address,
				a.inet.sin_port);
	} else if (a.family == AF_INET6 &&
		   size >= offsetof(struct sockaddr_in6, sin6_scope_id)) {
		inet_ntop(AF_INET6, &a.inet6.sin6_addr, address,
			  sizeof(address));
		append_endpoint(g_string_append(text, ", "), address,
				a.inet6.sin6_port);
	} else if (a.family == AF_UNIX && name_size && *a.un.sun_path) {
		quote(g_string_append(text, ", "), a.un.sun_path,
		      strnlen(a.un.sun_path, name_size));
	} else if (a.family == AF_UNIX && name_size) {
		quote(g_string_append(text, ", @"), a.un.sun_path + 1,
		      name_size - 1);
	} else if (a.family == AF_NETLINK && size >= sizeof(a.netlink)) {
		g_string_append_printf(text, ", pid=%u, groups=%#x",
				       a.netlink.nl_pid, a.netlink.nl_groups);
	}
	g_string_append_c(text, '}');
	return true;
}

/* Before each element of a list. */
static GString *next_element(GString *text, size_t at)
{
	return g_string_append(text, at ? ", " : "");
}

static void end_list(GString *text, const struct ringside_item *item)
{
	g_string_append(text, item->is_cut ? "...]" : "]");
}

void append_strings(GString *text, const struct ringside_item *item)
{
	const char *all = (const char *)item->data;
	size_t length;

	g_string_append_c(text, '[');
	for (size_t at = 0; at < item->size; at += length + 1) {
		length = strnlen(all + at, item->size - at);
		quote(next_element(text, at), all + at, length);
	}
	end_list(text, item);
}

void append_vectors(GString *text, const struct ringside_item *item,
		    size_t word_size)
{
	g_string_append_c(text, '[');
	for (size_t at = 0; at + 2 * word_size <= item->size;
	     at += 2 * word_size)
		g_string_append_printf(
			next_element(text, at), "{iov_len=%" PRId64 "}",
			number_at(item->data + at + word_size, word_size));
	end_list(text, item);
}

void append_polls(GString *text, const struct ringside_item *item,
		  bool has_returned)
{
	struct pollfd poll;

	g_string_append_c(text, '[');
	for (size_t at = 0; at + sizeof(poll) <= item->size;
	     at += sizeof(poll)) {
		memcpy(&poll, item->data + at, sizeof(poll));
		g_string_append_printf(next_element(text, at),
				       "{fd=%d, events=", poll.fd);
		constants_append(text, poll_constants, (uint16_t)poll.events);
		if (has_returned && poll.revents)
			constants_append(g_string_append(text, ", revents="),
					 poll_constants,
					 (uint16_t)poll.revents);
		g_string_append_c(text, '}');
	}
	end_list(text, item);
}

/* Where a 32-bit task gives 64 bits, the high half of the nanoseconds is padding. */
bool append_time(GString *text, const struct ringside_item *item)
{
	size_t half = item->size / 2;

	if (half != sizeof(int32_t) && half != sizeof(int64_t))
		return false;
	g_string_append_printf(text,
			       "{tv_sec=%" PRId64 ", tv_nsec=%" PRId64 "}",
			       number_at(item->data, half),
			       number_at(item->data + half, sizeof(int32_t)));
	return true;
}

bool append_numbers(GString *text, const struct ringside_item *item)
{
	if (item->size < sizeof(int))
		return false;
	g_string_append_c(text, '[');
	for (size_t at = 0; at + sizeof(int) <= item->size; at += sizeof(int))
		g_string_append_printf(next_element(text, at), "%" PRId64,
				       number_at(item->data + at, sizeof(int)));
	end_list(text, item);
	return true;
}

bool append_status(GString *text, const struct ringside_item *item)
{
	int status;

	if (item->size != sizeof(status))
		return false;
	status = (int)number_at(item->data, sizeof(status));
	if (WIFEXITED(status))
		g_string_append_printf(text, "[exited %d", WEXITSTATUS(status));
	else if (WIFCONTINUED(status))
		g_string_append(text, "[continued");
	else if (WIFSTOPPED(status))
		signal_append(g_string_append(text, "[stopped by "),
			      WSTOPSIG(status));
	else
		signal_append(g_string_append(text, "[killed by "),
			      WTERMSIG(status));
	g_string_append_c(text, ']');
	return true;
}

bool append_leading_flags(GString *text, const struct ringside_item *item,
			  const struct constant *list)
{
	if (item->size != sizeof(uint64_t))
		return false;
	constants_append(g_string_append(text, "{flags="), list,
			 number_at(item->data, item->size));
	g_string_append(text, ", ...}");
	return true;
}

static void append_inet(GString *text, const struct ringside_inet *inet)
{
	char address[INET6_ADDRSTRLEN];

	g_string_append(text, inet->object.type == RINGSIDE_OBJECT_TCP ? "TCP" :
									 "UDP");
	if (!inet->local_port)
		return;
	format_address(address, inet->local);
	append_endpoint(g_string_append(text, ":["), address, inet->local_port);
	if (inet->remote_port) {
		format_address(address, inet->remote);
		append_endpoint(g_string_append(text, "->"), address,
				inet->remote_port);
	}
	g_string_append_c(text, ']');
}

static void append_unix(GString *text, const struct ringside_unix *socket,
			const char *name)
{
	g_string_append_printf(text, "UNIX:[%u", socket->ino);
	if (socket->peer_ino)
		g_string_append_printf(text, "->%u", socket->peer_ino);
	if (name)
		quote(g_string_append_c(text, ','), name, strlen(name));
	g_string_append_c(text, ']');
}

static void append_inode(GString *text, const struct ringside_inode *inode,
			 const char *name)
{
	uint8_t type = inode->object.type;

	if (name && type != RINGSIDE_OBJECT_SOCKET)
		g_string_append(text, name);
	else
		g_string_append_printf(text, "%s:[%" PRIu64 "]",
				       type == RINGSIDE_OBJECT_PIPE ? "pipe" :
				       name			    ?:
								      "inode",
				       (uint64_t)inode->ino);
}

bool append_file(GString *text, const struct ringside_item *item,
		 struct mounts *mounts, uint32_t tid)
{
	const struct ringside_object *object = (const void *)item->data;
	g_autofree char *name = NULL;

	if (!object_is_whole(object, item->size) ||
	    object->type < RINGSIDE_OBJECT_TCP)
		return false;

	name = object_name(object, mounts, tid);
	if (object->type < RINGSIDE_OBJECT_UNIX)
		append_inet(text, (const void *)object);
	else if (object->type == RINGSIDE_OBJECT_UNIX)
		append_unix(text, (const void *)object, name);
	else
		append_inode(text, (const void *)object, name);
	return true;
}
