// SPDX-License-Identifier: GPL-2.0-only

#include <arpa/inet.h>
#include <linux/netlink.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/un.h>

#include "channels.h"

#define LOOPBACK_4 "::ffff:127.0.0.1"

union address {
	struct sockaddr any;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
	struct sockaddr_un un;
	struct sockaddr_nl nl;
};

static uint64_t ino_of(int fd)
{
	struct stat st;

	must(fstat(fd, &st));
	return st.st_ino;
}

static const char *new_name(struct channel *c, const char *prefix)
{
	static unsigned int count;

	g_snprintf(c->name, sizeof(c->name), "%schannel-%d-%u", prefix,
		   getpid(), count++);
	return c->name;
}

static void open_pipe(struct channel *c)
{
	int fds[2];

	must(pipe(fds));
	*c = (struct channel){ fds[0], fds[1], RINGSIDE_OBJECT_PIPE,
			       .ino = ino_of(fds[0]) };
}

static char page[4096];

static void open_full_pipe(struct channel *c)
{
	open_pipe(c);
	*c = (struct channel){ c->peer, c->fd, c->type, RINGSIDE_OBJECT_WRITING,
			       .ino = c->ino };
	must(fcntl(c->fd, F_SETPIPE_SZ, sizeof(page)));
	must(write(c->fd, page, sizeof(page)));
}

/* It is opened twice, and then has no name but in its dentry. */
static void open_named(struct channel *c, mode_t mode, uint8_t type)
{
	const char *name = new_name(c, "/") + 1;

	must(mknod(name, mode | 0600, 0));
	c->peer = must(open(name, O_RDWR));
	c->fd = must(open(name, S_ISFIFO(mode) ? O_RDONLY : O_RDWR));
	must(unlink(name));
	c->type = type;
	c->flags = RINGSIDE_OBJECT_PATH;
	c->ino = ino_of(c->fd);
}

static void open_fifo(struct channel *c)
{
	open_named(c, S_IFIFO, RINGSIDE_OBJECT_PIPE);
}

static void open_file(struct channel *c)
{
	open_named(c, S_IFREG, RINGSIDE_OBJECT_FILE);
	c->flags |= RINGSIDE_OBJECT_WRITING;
	must(write(c->fd, page, sizeof(page)));
}

static void open_flocked(struct channel *c)
{
	open_named(c, S_IFREG, RINGSIDE_OBJECT_FILE_LOCK);
	must(flock(c->peer, LOCK_EX));
}

static int lock_range(int fd, short type)
{
	return fcntl(fd, F_OFD_SETLKW, &(struct flock){ .l_type = type });
}

static void open_range_locked(struct channel *c)
{
	open_named(c, S_IFREG, RINGSIDE_OBJECT_FILE_LOCK);
	must(lock_range(c->peer, F_WRLCK));
}

static socklen_t address_of(int fd, union address *address)
{
	socklen_t size = sizeof(*address);

	must(getsockname(fd, &address->any, &size));
	return size;
}

static uint16_t port_of(int fd)
{
	union address address = {};

	address_of(fd, &address);
	return address.in.sin_port;
}

static void connect_to(int fd, int server)
{
	union address address;
	socklen_t size = address_of(server, &address);

	must(connect(fd, &address.any, size));
}

/* @c->peer is a socket that could connect to it. */
static void open_bound(struct channel *c, int family, int type)
{
	union address address = { .any.sa_family = family };

	if (family == AF_INET)
		address.in.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	else
		address.in6.sin6_addr = in6addr_loopback;

	c->fd = must(socket(family, type, 0));
	c->peer = must(socket(family, type, 0));
	must(bind(c->fd, &address.any, sizeof(address.in6)));
	c->type = type == SOCK_STREAM ? RINGSIDE_OBJECT_TCP :
					RINGSIDE_OBJECT_UDP;
	c->address = family == AF_INET ? LOOPBACK_4 : "::1";
	c->port = port_of(c->fd);
}

static void open_tcp_listener(struct channel *c)
{
	open_bound(c, AF_INET, SOCK_STREAM);
	must(listen(c->fd, below(2)));
	c->flags = RINGSIDE_OBJECT_LISTENER;
}

/* Turns a listener into either end of a connection to it. */
static void take_an_end(struct channel *c)
{
	int client = c->peer, server;
	bool is_client = one_in(2);

	connect_to(client, c->fd);
	server = must(accept(c->fd, NULL, NULL));
	close(c->fd);
	c->fd = is_client ? client : server;
	c->peer = is_client ? server : client;
	c->flags = is_client ? RINGSIDE_OBJECT_CLIENT : RINGSIDE_OBJECT_SERVER;
}

static void open_tcp(struct channel *c)
{
	open_bound(c, one_in(2) ? AF_INET : AF_INET6, SOCK_STREAM);
	must(listen(c->fd, below(2)));
	take_an_end(c);
	c->port = port_of(c->fd);
	c->peer_port = port_of(c->peer);
}

static void open_udp(struct channel *c)
{
	open_bound(c, one_in(2) ? AF_INET : AF_INET6, SOCK_DGRAM);
	connect_to(c->peer, c->fd);
	connect_to(c->fd, c->peer);
	c->flags = RINGSIDE_OBJECT_CLIENT;
	c->peer_port = port_of(c->peer);
}

static void open_unix_listener(struct channel *c)
{
	union address address = { .un.sun_family = AF_UNIX };
	size_t size = strlen(new_name(c, "@"));

	memcpy(address.un.sun_path + 1, c->name + 1, size - 1);
	c->fd = must(socket(AF_UNIX, SOCK_STREAM, 0));
	c->peer = must(socket(AF_UNIX, SOCK_STREAM, 0));
	must(bind(c->fd, &address.any, sizeof(sa_family_t) + size));
	must(listen(c->fd, 1));
	c->type = RINGSIDE_OBJECT_UNIX;
	c->flags = RINGSIDE_OBJECT_LISTENER;
	c->ino = ino_of(c->fd);
}

static void open_unix(struct channel *c)
{
	open_unix_listener(c);
	take_an_end(c);
	c->ino = ino_of(c->fd);
	c->peer_ino = ino_of(c->peer);
}

static void open_datagram_pair(struct channel *c)
{
	int fds[2];

	must(socketpair(AF_UNIX, SOCK_DGRAM, 0, fds));
	*c = (struct channel){ fds[0], fds[1], RINGSIDE_OBJECT_UNIX,
			       .ino = ino_of(fds[0]),
			       .peer_ino = ino_of(fds[1]) };
}

static void open_netlink(struct channel *c)
{
	union address address = { .nl.nl_family = AF_NETLINK };

	c->fd = must(socket(AF_NETLINK, SOCK_RAW, NETLINK_USERSOCK));
	c->peer = must(socket(AF_NETLINK, SOCK_RAW, NETLINK_USERSOCK));
	must(bind(c->fd, &address.any, sizeof(address.nl)));
	connect_to(c->peer, c->fd);
	c->type = RINGSIDE_OBJECT_SOCKET;
	c->ino = ino_of(c->fd);
	g_strlcpy(c->name, "NETLINK", sizeof(c->name));
}

static void open_terminal(struct channel *c)
{
	unsigned int number;

	c->peer = must(open("/dev/ptmx", O_RDWR | O_NOCTTY));
	must(unlockpt(c->peer));
	must(ioctl(c->peer, TIOCGPTN, &number));
	c->fd = must(ioctl(c->peer, TIOCGPTPEER, O_RDWR | O_NOCTTY));
	c->type = RINGSIDE_OBJECT_TERMINAL;
	c->ino = ino_of(c->fd);
	g_snprintf(c->name, sizeof(c->name), "pts%u", number);
}

static void open_eventfd(struct channel *c)
{
	int fd = must(eventfd(0, 0));

	*c = (struct channel){ fd, must(dup(fd)), RINGSIDE_OBJECT_OTHER,
			       .name = "[eventfd]" };
}

static void open_timerfd(struct channel *c)
{
	int fd = must(timerfd_create(CLOCK_MONOTONIC, 0));

	*c = (struct channel){ fd, must(dup(fd)), RINGSIDE_OBJECT_TIMER,
			       .name = "[timerfd]" };
}

/* These may all fail, since their descriptors are taken from under them. */

static void wait_read(int fd)
{
	char buffer[8];

	syscall(SYS_read, fd, buffer, sizeof(buffer));
}

static void wait_write(int fd)
{
	syscall(SYS_write, fd, page, sizeof(page));
}

static void wait_receive(int fd)
{
	char buffer[8];

	recvfrom(fd, buffer, sizeof(buffer), 0, NULL, NULL);
}

static void wait_accept(int fd)
{
	close(accept4(fd, NULL, NULL, 0));
}

static void wait_flock(int fd)
{
	flock(fd, LOCK_EX);
}

static void wait_range_lock(int fd)
{
	lock_range(fd, F_WRLCK);
}

static void wait_sync(int fd)
{
	fsync(fd);
}

/* It is a line for a terminal, and a count for an eventfd. */
static void end_by_writing(const struct channel *c)
{
	syscall(SYS_write, c->peer, "1234567\n", 8);
}

static void end_by_reading(const struct channel *c)
{
	char buffer[sizeof(page)];

	syscall(SYS_read, c->peer, buffer, sizeof(buffer));
}

static void end_by_connecting(const struct channel *c)
{
	union address address = { .un.sun_family = AF_UNIX };
	size_t size = sizeof(sa_family_t) + strlen(c->name);

	if (c->type == RINGSIDE_OBJECT_TCP) {
		address.in = (struct sockaddr_in){ .sin_family = AF_INET,
						   .sin_port = c->port,
						   .sin_addr.s_addr = htonl(
							   INADDR_LOOPBACK) };
		size = sizeof(address.in);
	} else {
		memcpy(address.un.sun_path + 1, c->name + 1,
		       strlen(c->name) - 1);
	}
	check(!connect(c->peer, &address.any, size) || errno == ECONNREFUSED ||
		      errno == ECONNRESET,
	      "connect: %s", strerror(errno));
}

static void end_by_unlocking(const struct channel *c)
{
	must(flock(c->peer, LOCK_UN));
	must(lock_range(c->peer, F_UNLCK));
}

static void end_by_expiring(const struct channel *c)
{
	struct itimerspec soon = { .it_value.tv_nsec = 1000 };

	must(timerfd_settime(c->peer, 0, &soon, NULL));
}

#define READ SYS_read, wait_read, end_by_writing, POLLIN
#define RECEIVE SYS_recvfrom, wait_receive, end_by_writing, POLLIN
#define ACCEPT SYS_accept4, wait_accept, end_by_connecting, POLLIN

const struct channel_kind channel_kinds[] = {
	{ "pipe", open_pipe, READ },
	{ "full pipe", open_full_pipe, SYS_write, wait_write, end_by_reading,
	  POLLOUT },
	{ "FIFO", open_fifo, READ },
	{ "file", open_file, SYS_fsync, wait_sync, NULL, 0 },
	{ "flock", open_flocked, SYS_flock, wait_flock, end_by_unlocking, 0 },
	{ "range lock", open_range_locked, SYS_fcntl, wait_range_lock,
	  end_by_unlocking, 0 },
	{ "TCP", open_tcp, READ },
	{ "TCP listener", open_tcp_listener, ACCEPT },
	{ "UDP", open_udp, RECEIVE },
	{ "Unix", open_unix, READ },
	{ "Unix listener", open_unix_listener, ACCEPT },
	{ "datagram pair", open_datagram_pair, RECEIVE },
	{ "netlink", open_netlink, RECEIVE },
	{ "terminal", open_terminal, READ },
	{ "eventfd", open_eventfd, READ },
	{ "timerfd", open_timerfd, SYS_read, wait_read, end_by_expiring,
	  POLLIN },
};

const size_t nr_channel_kinds = G_N_ELEMENTS(channel_kinds);

struct channel channel_open(const struct channel_kind *kind)
{
	struct channel channel = {};

	kind->open(&channel);
	return channel;
}

void channel_close(struct channel *channel)
{
	close(channel->fd);
	close(channel->peer);
}

static bool is_inet(const struct channel *c, const struct ringside_inet *inet)
{
	struct in6_addr address;

	inet_pton(AF_INET6, c->address, &address);
	return inet->local_port == c->port &&
	       inet->remote_port == c->peer_port &&
	       !memcmp(inet->local, &address, sizeof(address)) &&
	       (!c->peer_port ||
		!memcmp(inet->remote, &address, sizeof(address)));
}

static bool is_unix(const struct channel *c, const struct ringside_unix *un)
{
	size_t size = un->object.size - sizeof(*un);

	return un->ino == c->ino && un->peer_ino == c->peer_ino &&
	       size == strlen(c->name) &&
	       (!size ||
		(!*un->name && !memcmp(un->name + 1, c->name + 1, size - 1)));
}

static bool is_inode(struct channel *c, const struct ringside_inode *inode)
{
	if (!g_str_has_suffix(inode->name, c->name) ||
	    (!*c->name && *inode->name))
		return false;
	c->ino = c->ino ?: inode->ino;
	return inode->ino == c->ino;
}

bool channel_is(struct channel *channel, const struct ringside_object *object)
{
	if (object->type != channel->type ||
	    (object->flags & ~RINGSIDE_OBJECT_UNUSED) != channel->flags)
		return false;

	switch (object->type) {
	case RINGSIDE_OBJECT_TCP:
	case RINGSIDE_OBJECT_UDP:
		return is_inet(channel, (const void *)object);
	case RINGSIDE_OBJECT_UNIX:
		return is_unix(channel, (const void *)object);
	default:
		return is_inode(channel, (const void *)object);
	}
}
