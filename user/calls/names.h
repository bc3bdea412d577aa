/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of system calls' constants, errors and signals. */
#ifndef CALLS_NAMES_H
#define CALLS_NAMES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* It applies if the number's bits under @mask are @value. */
struct constant {
	uint64_t value;
	uint64_t mask;
	const char *name; /* NULL ends a list */
};

/* For a list's definition: one bit or more, a value of a field, and the whole number. */
#define BITS(name)                    \
	{                             \
		(name), (name), #name \
	}
#define FIELD(mask, name)             \
	{                             \
		(name), (mask), #name \
	}
#define ONLY(name)                                  \
	{                                           \
		(uint32_t)(name), UINT32_MAX, #name \
	}

/* clang-format off */
#define CONSTANT_LISTS(each) \
	each(open) each(descriptor) each(at) each(unlink) each(access) each(faccess) \
	each(rename) each(whence) each(fcntl) each(fd) each(flock) each(statx) \
	each(fallocate) each(fadvise) each(splice) each(sync) each(rw) each(mount) \
	each(umount) each(xattr) each(inotify) each(ioctl) each(memfd) each(epoll_ctl) \
	each(poll) each(protection) each(mmap) each(mremap) each(madvise) each(msync) \
	each(mlock) each(clone) each(wait) each(idtype) each(futex) each(prctl) \
	each(rlimit) each(clock) each(timer) each(sigprocmask) each(random) each(policy) \
	each(family) each(socket) each(protocol) each(message) each(level) \
	each(socket_option) each(tcp_option) each(ip_option) each(ipv6_option) each(shutdown)
/* clang-format on */

#define DECLARE_LIST(name) extern const struct constant name##_constants[];
CONSTANT_LISTS(DECLARE_LIST)
#undef DECLARE_LIST

/* "O_RDWR|O_CREAT". What has no name follows in hex, and nothing at all is "0". */
void constants_append(GString *text, const struct constant *list,
		      uint64_t number);

/* "ENOENT", also for the kernel's own such as ERESTARTSYS. It is never freed. */
const char *error_name(int code);

bool error_is_known(const char *name);
/* The call was interrupted, and the program will not see this result. */
bool error_restarts(int code);
/* And it goes on as restart_syscall(). */
bool error_resumes(int code);

void signal_append(GString *text, int number);

#endif
