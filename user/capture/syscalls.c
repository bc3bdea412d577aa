// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <linux/net.h>
#include <seccomp.h>

#include "capture/syscalls.h"
#include "uapi/calls.h"
#include "uapi/netlink.h"

/* clang-format off */
static const char *const socket_calls[] = {
	[SYS_SOCKET] = "socket", [SYS_BIND] = "bind", [SYS_CONNECT] = "connect",
	[SYS_LISTEN] = "listen", [SYS_ACCEPT] = "accept",
	[SYS_GETSOCKNAME] = "getsockname", [SYS_GETPEERNAME] = "getpeername",
	[SYS_SOCKETPAIR] = "socketpair", [SYS_SEND] = "send", [SYS_RECV] = "recv",
	[SYS_SENDTO] = "sendto", [SYS_RECVFROM] = "recvfrom", [SYS_SHUTDOWN] = "shutdown",
	[SYS_SETSOCKOPT] = "setsockopt", [SYS_GETSOCKOPT] = "getsockopt",
	[SYS_SENDMSG] = "sendmsg", [SYS_RECVMSG] = "recvmsg", [SYS_ACCEPT4] = "accept4",
	[SYS_RECVMMSG] = "recvmmsg", [SYS_SENDMMSG] = "sendmmsg",
};
/* clang-format on */

static uint32_t architecture(bool is_32_bit)
{
	if (!is_32_bit)
		return SCMP_ARCH_NATIVE;
	return seccomp_arch_native() == SCMP_ARCH_AARCH64 ? SCMP_ARCH_ARM :
							    SCMP_ARCH_X86;
}

const char *syscall_name(int number, bool is_32_bit)
{
	char *found = number < 0 ? NULL :
				   seccomp_syscall_resolve_num_arch(
					   architecture(is_32_bit), number);
	const char *name = g_intern_string(found);

	free(found);
	return name;
}

/* By search: asked by name, libseccomp answers for i386's socketcall(). */
int syscall_number(const char *name, bool is_32_bit)
{
	if (!is_32_bit)
		return seccomp_syscall_resolve_name(name);

	for (int number = 0; number <= RINGSIDE_SYSCALL_MAX; number++)
		if (!g_strcmp0(syscall_name(number, true), name))
			return number;
	return -1;
}

const char *syscall_name_of_id(unsigned int id)
{
	static const char *known[RINGSIDE_NR_CALL_IDS];
	unsigned int number = id % RINGSIDE_CALL_32;
	unsigned int subcall = number - RINGSIDE_FIRST_SUBCALL;

	if (id >= RINGSIDE_NR_CALL_IDS)
		return NULL;
	if (id & RINGSIDE_CALL_32 && subcall < G_N_ELEMENTS(socket_calls))
		return socket_calls[subcall];
	if (!known[id])
		known[id] = syscall_name((int)number, id & RINGSIDE_CALL_32) ?:
									       "";
	return *known[id] ? known[id] : NULL;
}

int syscall_from_32_bit(int number)
{
	static int16_t known[RINGSIDE_SYSCALL_MAX + 1]; /* the answer + 2 */

	if (number < 0 || number > RINGSIDE_SYSCALL_MAX)
		return -1;

	if (!known[number]) {
		const char *name = syscall_name(number, true);

		known[number] =
			MAX(name ? syscall_number(name, false) : -1, -1) + 2;
	}
	return known[number] - 2;
}
