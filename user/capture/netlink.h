/* SPDX-License-Identifier: GPL-2.0-only */
/* Sends generic netlink requests. An error carries the kernel's own message. */
#ifndef CAPTURE_NETLINK_H
#define CAPTURE_NETLINK_H

#include <libmnl/libmnl.h>
#include <linux/genetlink.h>

#include "base/error.h"

struct netlink;

typedef void netlink_reader(const struct nlmsghdr *reply, void *data);

struct netlink *netlink_open(const char *family, GError **error);
void netlink_close(struct netlink *netlink);

/* Begins a request, with room for 160 KiB of attributes. */
struct nlmsghdr *netlink_request(struct netlink *netlink, uint8_t command,
				 uint16_t flags);
/* What does not fit is left out, and makes the call fail. */
void netlink_put(struct nlmsghdr *request, uint16_t type, size_t size,
		 const void *data);
void netlink_put_u32(struct nlmsghdr *request, uint16_t type, uint32_t value);
void netlink_put_u64(struct nlmsghdr *request, uint16_t type, uint64_t value);
void netlink_put_text(struct nlmsghdr *request, uint16_t type,
		      const char *text);
/* Sends it, and gives each reply to @read, which may be NULL. */
bool netlink_call(struct netlink *netlink, netlink_reader *read, void *data,
		  GError **error);

#define netlink_for_each(attr, reply) \
	mnl_attr_for_each(attr, reply, GENL_HDRLEN)

#endif
