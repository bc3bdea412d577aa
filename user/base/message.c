// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/message.h"

union rights {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

bool message_send(int socket, const void *message, size_t size, int fd)
{
	union rights rights = { .header = { .cmsg_len = CMSG_LEN(sizeof(fd)),
					    .cmsg_level = SOL_SOCKET,
					    .cmsg_type = SCM_RIGHTS } };
	struct iovec part = { (void *)message, size };
	struct msghdr all = { .msg_iov = &part,
			      .msg_iovlen = 1,
			      .msg_control = &rights,
			      .msg_controllen = fd < 0 ? 0 : sizeof(rights) };

	memcpy(CMSG_DATA(&rights.header), &fd, sizeof(fd));
	return sendmsg(socket, &all, MSG_NOSIGNAL | MSG_DONTWAIT) ==
	       (ssize_t)size;
}

bool message_receive(int socket, void *message, size_t size, int *fd)
{
	union rights rights;
	struct iovec part = { message, size };
	struct msghdr all = { .msg_iov = &part,
			      .msg_iovlen = 1,
			      .msg_control = &rights,
			      .msg_controllen = fd ? sizeof(rights) : 0 };

	if (fd)
		*fd = -1;
	if (TEMP_FAILURE_RETRY(recvmsg(socket, &all, MSG_CMSG_CLOEXEC)) !=
	    (ssize_t)size)
		return false;
	if (fd && CMSG_FIRSTHDR(&all))
		memcpy(fd, CMSG_DATA(&rights.header), sizeof(*fd));
	return true;
}

bool message_wait(int socket, int timeout_ms)
{
	return poll(&(struct pollfd){ .fd = socket, .events = POLLIN }, 1,
		    timeout_ms) > 0;
}
