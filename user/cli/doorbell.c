// SPDX-License-Identifier: GPL-2.0-only

#include <sys/acl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "cli/doorbell.h"

#define PATIENCE_S 2

char *doorbell_path(const char *name)
{
	return g_strdup_printf(DOORBELL_FOLDER "/%s.trigger", name);
}

static struct sockaddr_un address_of(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	g_strlcpy(address.sun_path, path, sizeof(address.sun_path));
	return address;
}

static bool admit(const char *path, const GArray *users)
{
	g_autoptr(GString) text = g_string_new("u::rw,g::-,o::-,m::w");
	acl_t acl;
	bool ok;

	for (unsigned int i = 0; i < users->len; i++)
		g_string_append_printf(text, ",u:%u:w",
				       g_array_index(users, uid_t, i));
	acl = acl_from_text(text->str);
	ok = acl && !acl_set_file(path, ACL_TYPE_ACCESS, acl);
	acl_free(acl);
	return ok;
}

int doorbell_open(const char *path, const GArray *users, GError **error)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un address = address_of(path);

	if (!mkdir(DOORBELL_FOLDER, 0755))
		chmod(DOORBELL_FOLDER, 0755);
	/* The module has given us the name, so this is a dead recorder's. */
	unlink(path);
	if (fd >= 0 && !fchmod(fd, 0600) &&
	    !setsockopt(fd, SOL_SOCKET, SO_PASSCRED, &(int){ 1 },
			sizeof(int)) &&
	    !bind(fd, (void *)&address, sizeof(address)) && admit(path, users))
		return fd;

	set_errno_error(error, "cannot make %s for --trigger user", path);
	close(fd);
	return -1;
}

bool doorbell_hear(int fd, char text[DOORBELL_TEXT_MAX + 1], pid_t *pid)
{
	/* With no room for more, the kernel discards descriptors that are sent. */
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(struct ucred))];
	} control = {};
	struct msghdr message = {
		.msg_iov = &(struct iovec){ text, DOORBELL_TEXT_MAX },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control)
	};
	ssize_t size = recvmsg(fd, &message, 0);
	struct ucred sender;

	if (size < 0)
		return false;
	text[size] = '\0';
	g_strchomp(text);
	memcpy(&sender, CMSG_DATA(&control.header), sizeof(sender));
	*pid = sender.pid;
	return true;
}

bool doorbell_ring(const char *path, const char *text)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), code;
	const struct timeval patience = { .tv_sec = PATIENCE_S };
	struct sockaddr_un address = address_of(path);
	bool ok = fd >= 0 &&
		  !setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience,
			      sizeof(patience)) &&
		  sendto(fd, text, strlen(text), 0, (void *)&address,
			 sizeof(address)) >= 0;

	code = errno;
	close(fd);
	errno = code;
	return ok;
}
