// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/message.h"

union rights {
	struct cmsghdr header;
	char room[CMSG_SPACE(MESSAGE_FDS_MAX * sizeof(int))];
};

ssize_t send_with_fds(int socket, const void *data, size_t size, const int *fds,
		      size_t count, int flags)
{
	union rights rights = { .header = { .cmsg_len = CMSG_LEN(count *
								 sizeof(*fds)),
					    .cmsg_level = SOL_SOCKET,
					    .cmsg_type = SCM_RIGHTS } };
	struct iovec part = { (void *)data, size };
	struct msghdr all = { .msg_iov = &part, .msg_iovlen = 1 };

	if (count) {
		memcpy(CMSG_DATA(&rights.header), fds, count * sizeof(*fds));
		all.msg_control = &rights;
		all.msg_controllen = CMSG_SPACE(count * sizeof(*fds));
	}
	return sendmsg(socket, &all, flags | MSG_NOSIGNAL);
}

ssize_t receive_with_fds(int socket, void *data, size_t size, int *fds,
			 size_t count)
{
	union rights rights = {};
	struct iovec part = { data, size };
	struct msghdr all = {
		.msg_iov = &part,
		.msg_iovlen = 1,
		.msg_control = &rights,
		/* Without the padding, where one more would fit. */
		.msg_controllen = count ? CMSG_LEN(count * sizeof(*fds)) : 0,
	};
	ssize_t received =
		TEMP_FAILURE_RETRY(recvmsg(socket, &all, MSG_CMSG_CLOEXEC));

	for (size_t i = 0; i < count; i++)
		fds[i] = -1;
	if (count && received > 0 && rights.header.cmsg_level == SOL_SOCKET &&
	    rights.header.cmsg_type == SCM_RIGHTS)
		memcpy(fds, CMSG_DATA(&rights.header),
		       rights.header.cmsg_len - CMSG_LEN(0));
	return received;
}

bool message_send(int socket, const void *message, size_t size, int fd)
{
	return send_with_fds(socket, message, size, &fd, fd >= 0,
			     MSG_DONTWAIT) == (ssize_t)size;
}

bool message_receive(int socket, void *message, size_t size, int *fd)
{
	if (receive_with_fds(socket, message, size, fd, fd != NULL) ==
	    (ssize_t)size)
		return true;
	if (fd && *fd >= 0)
		close(g_steal_fd(fd));
	return false;
}

bool message_wait(int socket, int timeout_ms)
{
	return poll(&(struct pollfd){ .fd = socket, .events = POLLIN }, 1,
		    timeout_ms) > 0;
}
