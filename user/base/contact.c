// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/contact.h"
#include "base/message.h"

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

bool contact_send(int fd, uint8_t byte, const int *fds, size_t count)
{
	return send_with_fds(fd, &byte, 1, fds, count, 0) == 1;
}

int contact_receive(int fd, int *fds, size_t count)
{
	uint8_t byte;

	return receive_with_fds(fd, &byte, 1, fds, count) == 1 ? byte : -1;
}

int contact_peek(int fd)
{
	uint8_t byte;

	return recv(fd, &byte, 1, MSG_PEEK | MSG_DONTWAIT) == 1 ? byte : -1;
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
