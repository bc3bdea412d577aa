// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/contact.h"

#define SOCKET_TYPE (SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK)

static struct ucred peer_of(int fd)
{
	struct ucred peer = { .uid = -1 };
	socklen_t size = sizeof(peer);

	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
	return peer;
}

static bool peer_is(int fd, uid_t uid)
{
	return peer_of(fd).uid == uid;
}

pid_t contact_peer(int fd)
{
	return peer_of(fd).pid;
}

int contact_listen(char name[CONTACT_NAME_SIZE], GError **error)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t size = sizeof(address);
	int fd = socket(AF_UNIX, SOCKET_TYPE, 0);

	if (fd < 0 || bind(fd, (void *)&address, sizeof(address.sun_family)) ||
	    listen(fd, 16) || getsockname(fd, (void *)&address, &size)) {
		set_errno_error(error, "cannot make a socket");
		if (fd >= 0)
			close(fd);
		return -1;
	}

	g_strlcpy(name, address.sun_path + 1, CONTACT_NAME_SIZE);
	return fd;
}

int contact_accept(int listener)
{
	int fd;

	while ((fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0 &&
	       !peer_is(fd, 0) && !peer_is(fd, geteuid()))
		close(fd);
	return fd;
}

int contact_connect(const char *name, uid_t uid)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 +
			 strnlen(name, CONTACT_NAME_SIZE);
	int fd = socket(AF_UNIX, SOCKET_TYPE, 0);

	if (fd < 0)
		return -1;

	/* Non-blocking only so as not to wait behind a full backlog. */
	g_strlcpy(address.sun_path + 1, name, CONTACT_NAME_SIZE);
	if (connect(fd, (void *)&address, size) || !peer_is(fd, uid) ||
	    fcntl(fd, F_SETFL, 0)) {
		close(fd);
		return -1;
	}
	return fd;
}

struct parcel {
	struct msghdr message;
	struct iovec vector;
	uint8_t byte;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(2 * sizeof(int))];
};

static void wrap(struct parcel *p, uint8_t byte, size_t control_size)
{
	*p = (struct parcel){
		.message = { .msg_iov = &p->vector,
			     .msg_iovlen = 1,
			     .msg_control = p->control,
			     .msg_controllen = control_size },
		.vector = { &p->byte, sizeof(p->byte) },
		.byte = byte,
	};
}

bool contact_send(int fd, uint8_t byte, const int *fds, size_t count)
{
	struct cmsghdr *header;
	struct parcel parcel;

	wrap(&parcel, byte, count ? CMSG_SPACE(count * sizeof(*fds)) : 0);
	header = CMSG_FIRSTHDR(&parcel.message);
	if (header && count) {
		header->cmsg_level = SOL_SOCKET;
		header->cmsg_type = SCM_RIGHTS;
		header->cmsg_len = CMSG_LEN(count * sizeof(*fds));
		memcpy(CMSG_DATA(header), fds, count * sizeof(*fds));
	}
	return sendmsg(fd, &parcel.message, MSG_NOSIGNAL) == 1;
}

int contact_receive(int fd, int *fds, size_t count)
{
	const struct cmsghdr *header;
	struct parcel parcel;

	for (size_t i = 0; i < count; i++)
		fds[i] = -1;

	wrap(&parcel, 0, count ? CMSG_LEN(count * sizeof(*fds)) : 0);
	if (TEMP_FAILURE_RETRY(
		    recvmsg(fd, &parcel.message, MSG_CMSG_CLOEXEC)) != 1)
		return -1;

	header = CMSG_FIRSTHDR(&parcel.message);
	if (header && count)
		memcpy(fds, CMSG_DATA(header), header->cmsg_len - CMSG_LEN(0));
	return parcel.byte;
}

bool contact_peek(int fd)
{
	uint8_t byte;

	return recv(fd, &byte, 1, MSG_PEEK | MSG_DONTWAIT) == 1;
}

void contact_beat(int fd)
{
	int unread;

	/* Only if the last was read, so that there is always room for the reply. */
	if (!ioctl(fd, SIOCOUTQ, &unread) && !unread)
		send(fd, " ", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void contact_reply(int fd, const char *text)
{
	const struct timeval limit = { .tv_sec = 1 };

	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
	send(fd, text, strlen(text), MSG_NOSIGNAL);
}
