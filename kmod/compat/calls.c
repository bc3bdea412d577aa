// SPDX-License-Identifier: GPL-2.0-only
/* Arm's 32-bit calls are not here, since older kernels have no header of their numbers. */

#include "compat/calls.h"

#define ENTRY_AT(site, ...)[site] = { __VA_ARGS__ },

#ifdef CONFIG_IA32_EMULATION
#include <asm/unistd_32_ia32.h>
#define IA32(name, ...)		ENTRY_AT(RINGSIDE_SITE_32 | __NR_ia32_##name, __VA_ARGS__)
#else
#define IA32(name, ...)
#endif

#define NATIVE(name, ...)	ENTRY_AT(__NR_##name, __VA_ARGS__)
#define BOTH(name, ...)		NATIVE(name, __VA_ARGS__) IA32(name, __VA_ARGS__)

#ifdef CONFIG_X86_64
#define X86			BOTH
#else
#define X86(name, ...)
#endif

#define READS			RS_CALL_DESCRIPTOR, .in = 1
#define WRITES			RS_CALL_DESCRIPTOR, .out = 1
#define MOVES(from, to)		RS_CALL_DESCRIPTOR, .in = (from), .out = (to)

const struct rs_call rs_calls[] = {
	BOTH(read, READS)
	BOTH(readv, READS)
	BOTH(pread64, READS)
	BOTH(preadv, READS)
	BOTH(preadv2, READS)
	BOTH(readahead, READS)
	BOTH(getdents64, READS)
	BOTH(recvfrom, READS)
	BOTH(recvmsg, READS)
	BOTH(recvmmsg, READS)
	IA32(recvmmsg_time64, READS)
	NATIVE(accept, READS)
	BOTH(accept4, READS)
	BOTH(connect, WRITES)
	BOTH(ioctl, READS)
	BOTH(vmsplice, READS)

	BOTH(write, WRITES)
	BOTH(writev, WRITES)
	BOTH(pwrite64, WRITES)
	BOTH(pwritev, WRITES)
	BOTH(pwritev2, WRITES)
	BOTH(sendto, WRITES)
	BOTH(sendmsg, WRITES)
	BOTH(sendmmsg, WRITES)
	BOTH(fsync, WRITES)
	BOTH(fdatasync, WRITES)
	BOTH(syncfs, WRITES)
	BOTH(sync_file_range, WRITES)
	BOTH(fallocate, WRITES)
	BOTH(ftruncate, WRITES)
	IA32(ftruncate64, WRITES)

	BOTH(sendfile, MOVES(2, 1))
	IA32(sendfile64, MOVES(2, 1))
	BOTH(splice, MOVES(1, 3))
	BOTH(tee, MOVES(1, 2))
	BOTH(copy_file_range, MOVES(1, 3))

	BOTH(flock, RS_CALL_LOCK)
	BOTH(fcntl, RS_CALL_LOCK)
	IA32(fcntl64, RS_CALL_LOCK)

	X86(poll, RS_CALL_POLL)
	BOTH(ppoll, RS_CALL_POLL)
	IA32(ppoll_time64, RS_CALL_POLL)
	X86(select, RS_CALL_POLL)
	IA32(_newselect, RS_CALL_POLL)
	BOTH(pselect6, RS_CALL_POLL)
	IA32(pselect6_time64, RS_CALL_POLL)

	X86(epoll_wait, RS_CALL_EPOLL)
	BOTH(epoll_pwait, RS_CALL_EPOLL)
#ifdef __NR_epoll_pwait2
	BOTH(epoll_pwait2, RS_CALL_EPOLL)
#endif

	BOTH(futex, RS_CALL_FUTEX)
	IA32(futex_time64, RS_CALL_FUTEX)
	BOTH(wait4, RS_CALL_WAITPID)
	IA32(waitpid, RS_CALL_WAITPID)
	BOTH(waitid, RS_CALL_WAITID)
	BOTH(io_uring_enter, RS_CALL_IO_URING)
	BOTH(restart_syscall, RS_CALL_RESTART)
};

const struct rs_restarted_calls rs_restarted_calls[] = {
#ifdef CONFIG_X86_64
	{ __NR_futex, __NR_poll, __NR_nanosleep, __NR_clock_nanosleep },
#else
	{ __NR_futex, __NR_ppoll, __NR_nanosleep, __NR_clock_nanosleep },
#endif
#ifdef CONFIG_IA32_EMULATION
	{ __NR_ia32_futex, __NR_ia32_poll, __NR_ia32_nanosleep, __NR_ia32_clock_nanosleep },
#endif
};
