// SPDX-License-Identifier: GPL-2.0-only

#include "calls/table.h"
#include "wire/vocabulary.h"

/* clang-format off */
#define CALL(call, traits, ...)	{ #call, (traits), .arguments = { __VA_ARGS__ } },

#define PATHS	CLASS_FILE
#define DESC	CLASS_DESC
#define NET	CLASS_NETWORK
#define PROCESS	CLASS_PROCESS
#define MEMORY	CLASS_MEMORY
#define SIGNAL	CLASS_SIGNAL
#define IPC	CLASS_IPC

#define AS(meaning, name)	{ #name, AS_##meaning, NULL, NULL }
#define NAMED(list, name)	{ #name, AS_constants, list##_constants, NULL }
#define STRING(name)		{ #name, AS_string, NULL, #name SUFFIX_CUT }
#define FD(name)		{ #name, AS_fd, NULL, #name SUFFIX_FILE }
#define DIRFD(name)		{ #name, AS_dirfd, NULL, #name SUFFIX_FILE }
#define INT(name)		AS(int, name)
#define UINT(name)		AS(unsigned, name)
#define LONG(name)		AS(long, name)
#define SIZE(name)		AS(size, name)
#define OFFSET(name)		AS(offset, name)
#define HEX(name)		AS(hex, name)
#define PTR(name)		AS(pointer, name)

const struct call call_table[] = {
	/* Files by path. */
	CALL(open, PATHS | DESC | RETURNS_FD, STRING(path), NAMED(open, flags), AS(open_mode, mode))
	CALL(openat, PATHS | DESC | RETURNS_FD, DIRFD(dirfd), STRING(path), NAMED(open, flags),
	     AS(open_mode, mode))
	CALL(openat2, PATHS | DESC | RETURNS_FD, DIRFD(dirfd), STRING(path), AS(open_how, how),
	     SIZE(size))
	CALL(creat, PATHS | DESC | RETURNS_FD, STRING(path), AS(mode, mode))
	CALL(stat, PATHS, STRING(path), PTR(buf))
	CALL(lstat, PATHS, STRING(path), PTR(buf))
	CALL(newfstatat, PATHS | DESC, DIRFD(dirfd), STRING(path), PTR(buf), NAMED(at, flags))
	CALL(statx, PATHS | DESC, DIRFD(dirfd), STRING(path), NAMED(at, flags), NAMED(statx, mask),
	     PTR(buf))
	CALL(statfs, PATHS, STRING(path), PTR(buf))
	CALL(access, PATHS, STRING(path), NAMED(access, mode))
	CALL(faccessat, PATHS | DESC, DIRFD(dirfd), STRING(path), NAMED(access, mode))
	CALL(faccessat2, PATHS | DESC, DIRFD(dirfd), STRING(path), NAMED(access, mode),
	     NAMED(faccess, flags))
	CALL(readlink, PATHS, STRING(path), PTR(buf), INT(size))
	CALL(readlinkat, PATHS | DESC, DIRFD(dirfd), STRING(path), PTR(buf), INT(size))
	CALL(getcwd, PATHS, PTR(buf), SIZE(size))
	CALL(chdir, PATHS, STRING(path))
	CALL(chroot, PATHS, STRING(path))
	CALL(mkdir, PATHS, STRING(path), AS(mode, mode))
	CALL(mkdirat, PATHS | DESC, DIRFD(dirfd), STRING(path), AS(mode, mode))
	CALL(rmdir, PATHS, STRING(path))
	CALL(mknod, PATHS, STRING(path), AS(mode, mode), HEX(dev))
	CALL(mknodat, PATHS | DESC, DIRFD(dirfd), STRING(path), AS(mode, mode), HEX(dev))
	CALL(unlink, PATHS, STRING(path))
	CALL(unlinkat, PATHS | DESC, DIRFD(dirfd), STRING(path), NAMED(unlink, flags))
	CALL(rename, PATHS, STRING(oldpath), STRING(newpath))
	CALL(renameat, PATHS | DESC, DIRFD(olddirfd), STRING(oldpath), DIRFD(newdirfd),
	     STRING(newpath))
	CALL(renameat2, PATHS | DESC, DIRFD(olddirfd), STRING(oldpath), DIRFD(newdirfd),
	     STRING(newpath), NAMED(rename, flags))
	CALL(link, PATHS, STRING(oldpath), STRING(newpath))
	CALL(linkat, PATHS | DESC, DIRFD(olddirfd), STRING(oldpath), DIRFD(newdirfd),
	     STRING(newpath), NAMED(at, flags))
	CALL(symlink, PATHS, STRING(targetpath), STRING(path))
	CALL(symlinkat, PATHS | DESC, STRING(targetpath), DIRFD(dirfd), STRING(path))
	CALL(chmod, PATHS, STRING(path), AS(mode, mode))
	CALL(fchmodat, PATHS | DESC, DIRFD(dirfd), STRING(path), AS(mode, mode))
	CALL(fchmodat2, PATHS | DESC, DIRFD(dirfd), STRING(path), AS(mode, mode), NAMED(at, flags))
	CALL(chown, PATHS, STRING(path), INT(uid), INT(gid))
	CALL(lchown, PATHS, STRING(path), INT(uid), INT(gid))
	CALL(fchownat, PATHS | DESC, DIRFD(dirfd), STRING(path), INT(uid), INT(gid),
	     NAMED(at, flags))
	CALL(truncate, PATHS, STRING(path), LONG(length))
	CALL(utime, PATHS, STRING(path), PTR(times))
	CALL(utimes, PATHS, STRING(path), PTR(times))
	CALL(futimesat, PATHS | DESC, DIRFD(dirfd), STRING(path), PTR(times))
	CALL(utimensat, PATHS | DESC, DIRFD(dirfd), STRING(path), PTR(times), NAMED(at, flags))
	CALL(setxattr, PATHS, STRING(path), STRING(name), PTR(value), SIZE(size),
	     NAMED(xattr, flags))
	CALL(lsetxattr, PATHS, STRING(path), STRING(name), PTR(value), SIZE(size),
	     NAMED(xattr, flags))
	CALL(getxattr, PATHS, STRING(path), STRING(name), PTR(value), SIZE(size))
	CALL(lgetxattr, PATHS, STRING(path), STRING(name), PTR(value), SIZE(size))
	CALL(listxattr, PATHS, STRING(path), PTR(list), SIZE(size))
	CALL(llistxattr, PATHS, STRING(path), PTR(list), SIZE(size))
	CALL(removexattr, PATHS, STRING(path), STRING(name))
	CALL(lremovexattr, PATHS, STRING(path), STRING(name))
	CALL(name_to_handle_at, PATHS | DESC, DIRFD(dirfd), STRING(path), PTR(handle),
	     PTR(mount_id), NAMED(at, flags))
	CALL(inotify_add_watch, PATHS | DESC, FD(fd), STRING(path), NAMED(inotify, mask))
	CALL(fanotify_mark, PATHS | DESC, FD(fd), HEX(flags), OFFSET(mask), DIRFD(dirfd),
	     STRING(path))
	CALL(acct, PATHS, STRING(path))
	CALL(uselib, PATHS, STRING(path))
	CALL(swapon, PATHS, STRING(path), HEX(flags))
	CALL(swapoff, PATHS, STRING(path))
	CALL(quotactl, PATHS, HEX(command), STRING(path), INT(id), PTR(addr))

	/* Mounts. Their options can hold a password, and are not recorded. */
	CALL(mount, PATHS, STRING(sourcepath), STRING(path), STRING(typename), NAMED(mount, flags),
	     PTR(options))
	CALL(umount2, PATHS, STRING(path), NAMED(umount, flags))
	CALL(pivot_root, PATHS, STRING(newpath), STRING(oldpath))
	CALL(open_tree, PATHS | DESC | RETURNS_FD, DIRFD(dirfd), STRING(path), HEX(flags))
	CALL(move_mount, PATHS | DESC, DIRFD(olddirfd), STRING(oldpath), DIRFD(newdirfd),
	     STRING(newpath), HEX(flags))
	CALL(mount_setattr, PATHS | DESC, DIRFD(dirfd), STRING(path), NAMED(at, flags), PTR(attr),
	     SIZE(size))
	CALL(fspick, PATHS | DESC | RETURNS_FD, DIRFD(dirfd), STRING(path), HEX(flags))
	CALL(fsopen, DESC | RETURNS_FD, STRING(typename), HEX(flags))
	CALL(fsconfig, PATHS | DESC, FD(fd), UINT(command), STRING(keyname), PTR(value), INT(aux))
	CALL(fsmount, DESC | RETURNS_FD, FD(fd), HEX(flags), HEX(attr_flags))
	CALL(statmount, 0, PTR(request), PTR(buf), SIZE(size), HEX(flags))
	CALL(listmount, 0, PTR(request), PTR(ids), SIZE(count), HEX(flags))
	CALL(ustat, 0, HEX(dev), PTR(buf))
	CALL(sysfs, 0, INT(option), HEX(arg1), HEX(arg2))
	CALL(sync, 0)
	CALL(umask, 0, AS(mode, mode))

	/* Descriptors. */
	CALL(read, DESC | RETURNS_BYTES, FD(fd), PTR(buf), SIZE(count))
	CALL(write, DESC | RETURNS_BYTES, FD(fd), PTR(buf), SIZE(count))
	CALL(pread64, DESC | RETURNS_BYTES, FD(fd), PTR(buf), SIZE(count), OFFSET(offset))
	CALL(pwrite64, DESC | RETURNS_BYTES, FD(fd), PTR(buf), SIZE(count), OFFSET(offset))
	CALL(readv, DESC | RETURNS_BYTES, FD(fd), AS(vectors, iov), INT(count))
	CALL(writev, DESC | RETURNS_BYTES, FD(fd), AS(vectors, iov), INT(count))
	CALL(preadv, DESC | RETURNS_BYTES, FD(fd), AS(vectors, iov), INT(count),
	     AS(split_offset, offset))
	CALL(pwritev, DESC | RETURNS_BYTES, FD(fd), AS(vectors, iov), INT(count),
	     AS(split_offset, offset))
	CALL(preadv2, DESC | RETURNS_BYTES, FD(fd), AS(vectors, iov), INT(count),
	     AS(split_offset, offset), NAMED(rw, flags))
	CALL(pwritev2, DESC | RETURNS_BYTES, FD(fd), AS(vectors, iov), INT(count),
	     AS(split_offset, offset), NAMED(rw, flags))
	CALL(sendfile, DESC | NET | RETURNS_BYTES, FD(out_fd), FD(in_fd), PTR(offset), SIZE(count))
	CALL(splice, DESC | RETURNS_BYTES, FD(in_fd), PTR(in_offset), FD(out_fd), PTR(out_offset),
	     SIZE(count), NAMED(splice, flags))
	CALL(tee, DESC | RETURNS_BYTES, FD(in_fd), FD(out_fd), SIZE(count), NAMED(splice, flags))
	CALL(vmsplice, DESC | RETURNS_BYTES, FD(fd), AS(vectors, iov), SIZE(count),
	     NAMED(splice, flags))
	CALL(copy_file_range, DESC | RETURNS_BYTES, FD(in_fd), PTR(in_offset), FD(out_fd),
	     PTR(out_offset), SIZE(count), HEX(flags))
	CALL(close, DESC, FD(fd))
	CALL(close_range, 0, UINT(first), UINT(last), HEX(flags))
	CALL(dup, DESC | RETURNS_FD, FD(fd))
	CALL(dup2, DESC | RETURNS_FD, FD(fd), INT(new))
	CALL(dup3, DESC | RETURNS_FD, FD(fd), INT(new), NAMED(descriptor, flags))
	CALL(pipe, DESC, AS(fd_pair, fds))
	CALL(pipe2, DESC, AS(fd_pair, fds), NAMED(descriptor, flags))
	CALL(lseek, DESC, FD(fd), LONG(offset), NAMED(whence, whence))
	CALL(fstat, DESC, FD(fd), PTR(buf))
	CALL(fstatfs, DESC, FD(fd), PTR(buf))
	CALL(getdents, DESC, FD(fd), PTR(buf), UINT(count))
	CALL(getdents64, DESC, FD(fd), PTR(buf), UINT(count))
	CALL(fcntl, DESC, FD(fd), NAMED(fcntl, command), AS(fcntl_argument, arg))
	CALL(ioctl, DESC, FD(fd), NAMED(ioctl, request), HEX(arg))
	CALL(flock, DESC, FD(fd), NAMED(flock, operation))
	CALL(fsync, DESC, FD(fd))
	CALL(fdatasync, DESC, FD(fd))
	CALL(syncfs, DESC, FD(fd))
	CALL(sync_file_range, DESC, FD(fd), OFFSET(offset), OFFSET(length), NAMED(sync, flags))
	CALL(ftruncate, DESC, FD(fd), LONG(length))
	CALL(fallocate, DESC, FD(fd), NAMED(fallocate, mode), OFFSET(offset), OFFSET(length))
	CALL(fadvise64, DESC, FD(fd), OFFSET(offset), SIZE(length), NAMED(fadvise, advice))
	CALL(readahead, DESC, FD(fd), OFFSET(offset), SIZE(count))
	CALL(cachestat, DESC, FD(fd), PTR(range), PTR(buf), HEX(flags))
	CALL(fchdir, DESC, FD(fd))
	CALL(fchmod, DESC, FD(fd), AS(mode, mode))
	CALL(fchown, DESC, FD(fd), INT(uid), INT(gid))
	CALL(fsetxattr, DESC, FD(fd), STRING(name), PTR(value), SIZE(size), NAMED(xattr, flags))
	CALL(fgetxattr, DESC, FD(fd), STRING(name), PTR(value), SIZE(size))
	CALL(flistxattr, DESC, FD(fd), PTR(list), SIZE(size))
	CALL(fremovexattr, DESC, FD(fd), STRING(name))
	CALL(quotactl_fd, DESC, FD(fd), HEX(command), INT(id), PTR(addr))
	CALL(open_by_handle_at, DESC | RETURNS_FD, DIRFD(dirfd), PTR(handle), NAMED(open, flags))
	CALL(memfd_create, DESC | RETURNS_FD, STRING(name), NAMED(memfd, flags))
	CALL(memfd_secret, DESC | RETURNS_FD, NAMED(descriptor, flags))
	CALL(eventfd, DESC | RETURNS_FD, UINT(count))
	CALL(eventfd2, DESC | RETURNS_FD, UINT(count), NAMED(descriptor, flags))
	CALL(inotify_init, DESC | RETURNS_FD)
	CALL(inotify_init1, DESC | RETURNS_FD, NAMED(descriptor, flags))
	CALL(inotify_rm_watch, DESC, FD(fd), INT(watch))
	CALL(fanotify_init, DESC | RETURNS_FD, HEX(flags), NAMED(open, event_flags))
	CALL(userfaultfd, DESC | RETURNS_FD, NAMED(descriptor, flags))
	CALL(perf_event_open, DESC | RETURNS_FD, PTR(attr), INT(pid), INT(cpu), FD(group_fd),
	     HEX(flags))
	CALL(bpf, DESC, INT(command), PTR(attr), UINT(size))
	CALL(setns, DESC, FD(fd), NAMED(clone, type))

	/* Waiting for descriptors. */
	CALL(poll, DESC | CALL_RESUMES, AS(polls, fds), UINT(count), INT(timeout))
	CALL(ppoll, DESC, AS(polls, fds), UINT(count), AS(time, timeout), PTR(sigmask), SIZE(size))
	CALL(select, DESC, INT(count), PTR(readable), PTR(writable), PTR(exceptional), PTR(timeout))
	CALL(pselect6, DESC, INT(count), PTR(readable), PTR(writable), PTR(exceptional),
	     AS(time, timeout), PTR(sigmask))
	CALL(epoll_create, DESC | RETURNS_FD, INT(size))
	CALL(epoll_create1, DESC | RETURNS_FD, NAMED(descriptor, flags))
	CALL(epoll_ctl, DESC, FD(epfd), NAMED(epoll_ctl, operation), FD(fd), PTR(event))
	CALL(epoll_wait, DESC, FD(epfd), PTR(events), INT(count), INT(timeout))
	CALL(epoll_pwait, DESC, FD(epfd), PTR(events), INT(count), INT(timeout), PTR(sigmask),
	     SIZE(size))
	CALL(epoll_pwait2, DESC | CALL_TIME_64, FD(epfd), PTR(events), INT(count),
	     AS(time, timeout), PTR(sigmask), SIZE(size))
	CALL(io_uring_setup, DESC | RETURNS_FD, UINT(entries), PTR(params))
	CALL(io_uring_enter, DESC | SIGNAL, FD(fd), UINT(to_submit), UINT(min_complete), HEX(flags),
	     PTR(arg), SIZE(size))
	CALL(io_uring_register, DESC, FD(fd), UINT(opcode), PTR(arg), UINT(count))
	CALL(io_setup, MEMORY, UINT(count), PTR(context))
	CALL(io_destroy, MEMORY, HEX(context))
	CALL(io_submit, 0, HEX(context), LONG(count), PTR(iocbs))
	CALL(io_cancel, 0, HEX(context), PTR(iocb), PTR(event))
	CALL(io_getevents, 0, HEX(context), LONG(least), LONG(count), PTR(events),
	     AS(time, timeout))
	CALL(io_pgetevents, 0, HEX(context), LONG(least), LONG(count), PTR(events),
	     AS(time, timeout), PTR(sigmask))

	/* Sockets. */
	CALL(socket, NET | RETURNS_FD, NAMED(family, family), NAMED(socket, type),
	     AS(protocol, protocol))
	CALL(socketpair, NET, NAMED(family, family), NAMED(socket, type), AS(protocol, protocol),
	     AS(fd_pair, fds))
	CALL(bind, NET, FD(fd), AS(address, addr), INT(size))
	CALL(listen, NET, FD(fd), INT(backlog))
	CALL(connect, NET, FD(fd), AS(address, addr), INT(size))
	CALL(accept, NET | RETURNS_FD, FD(fd), AS(new_address, addr), AS(address_size, size))
	CALL(accept4, NET | RETURNS_FD, FD(fd), AS(new_address, addr), AS(address_size, size),
	     NAMED(socket, flags))
	CALL(getsockname, NET, FD(fd), AS(new_address, addr), AS(address_size, size))
	CALL(getpeername, NET, FD(fd), AS(new_address, addr), AS(address_size, size))
	CALL(sendto, NET | RETURNS_BYTES, FD(fd), PTR(buf), SIZE(count), NAMED(message, flags),
	     AS(address, addr), INT(size))
	CALL(recvfrom, NET | RETURNS_BYTES, FD(fd), PTR(buf), SIZE(count), NAMED(message, flags),
	     AS(new_address, addr), AS(address_size, size))
	CALL(sendmsg, NET | RETURNS_BYTES, FD(fd), AS(message, msg), NAMED(message, flags))
	CALL(recvmsg, NET | RETURNS_BYTES, FD(fd), PTR(msg), NAMED(message, flags))
	CALL(sendmmsg, NET, FD(fd), PTR(msgs), UINT(count), NAMED(message, flags))
	CALL(recvmmsg, NET, FD(fd), PTR(msgs), UINT(count), NAMED(message, flags),
	     AS(time, timeout))
	CALL(setsockopt, NET, FD(fd), NAMED(level, level), AS(option, option), PTR(value),
	     INT(size))
	CALL(getsockopt, NET, FD(fd), NAMED(level, level), AS(option, option), PTR(value),
	     PTR(size))
	CALL(shutdown, NET, FD(fd), NAMED(shutdown, how))

	/* Processes. */
	CALL(execve, PATHS | PROCESS | CALL_EXECS, STRING(path), AS(strings, argv), PTR(envp))
	CALL(execveat, PATHS | DESC | PROCESS | CALL_EXECS, DIRFD(dirfd), STRING(path),
	     AS(strings, argv), PTR(envp), NAMED(at, flags))
	CALL(fork, PROCESS)
	CALL(vfork, PROCESS)
	CALL(clone, PROCESS, NAMED(clone, flags), PTR(stack), PTR(parent_tid), PTR(child_tid),
	     HEX(tls))
	CALL(clone3, PROCESS, AS(clone_args, args), SIZE(size))
	CALL(exit, PROCESS | RETURNS_NEVER, INT(code))
	CALL(exit_group, PROCESS | RETURNS_NEVER, INT(code))
	CALL(wait4, PROCESS, INT(pid), AS(status, wstatus), NAMED(wait, options), PTR(usage))
	CALL(waitid, PROCESS, NAMED(idtype, type), INT(id), PTR(info), NAMED(wait, options),
	     PTR(usage))
	CALL(kill, PROCESS | SIGNAL, INT(pid), AS(signal, sig))
	CALL(tkill, PROCESS | SIGNAL, INT(thread), AS(signal, sig))
	CALL(tgkill, PROCESS | SIGNAL, INT(pid), INT(thread), AS(signal, sig))
	CALL(rt_sigqueueinfo, PROCESS | SIGNAL, INT(pid), AS(signal, sig), PTR(info))
	CALL(rt_tgsigqueueinfo, PROCESS | SIGNAL, INT(pid), INT(thread), AS(signal, sig), PTR(info))
	CALL(pidfd_send_signal, DESC | PROCESS | SIGNAL, FD(fd), AS(signal, sig), PTR(info),
	     HEX(flags))
	CALL(pidfd_open, DESC | RETURNS_FD, INT(pid), NAMED(descriptor, flags))
	CALL(pidfd_getfd, DESC | RETURNS_FD, FD(fd), INT(target), HEX(flags))
	CALL(unshare, 0, NAMED(clone, flags))
	CALL(prctl, 0, NAMED(prctl, option), HEX(arg2), HEX(arg3), HEX(arg4), HEX(arg5))
	CALL(arch_prctl, 0, HEX(code), HEX(addr))
	CALL(ptrace, 0, LONG(request), INT(pid), HEX(addr), HEX(data))
	CALL(kcmp, 0, INT(pid), INT(other), INT(type), SIZE(index), SIZE(other_index))
	CALL(personality, 0, HEX(persona))
	CALL(seccomp, 0, UINT(operation), HEX(flags), PTR(args))
	CALL(landlock_create_ruleset, DESC, PTR(attr), SIZE(size), HEX(flags))
	CALL(landlock_add_rule, DESC, FD(fd), INT(type), PTR(attr), HEX(flags))
	CALL(landlock_restrict_self, DESC, FD(fd), HEX(flags))
	CALL(set_tid_address, 0, PTR(addr))
	CALL(set_robust_list, 0, PTR(head), SIZE(size))
	CALL(get_robust_list, 0, INT(pid), PTR(head), PTR(size))
	CALL(rseq, 0, PTR(addr), UINT(size), HEX(flags), HEX(signature))
	CALL(futex, CALL_RESUMES, PTR(addr), NAMED(futex, operation), INT(value),
	     AS(futex_time, timeout), AS(futex_rest, addr2), AS(futex_rest, value3))
	CALL(futex_waitv, CALL_TIME_64, PTR(waiters), UINT(count), HEX(flags), AS(time, timeout),
	     NAMED(clock, clock))
	CALL(futex_wake, 0, PTR(addr), HEX(mask), INT(count), HEX(flags))
	CALL(futex_wait, CALL_TIME_64, PTR(addr), SIZE(value), HEX(mask), HEX(flags),
	     AS(time, timeout), NAMED(clock, clock))
	CALL(futex_requeue, 0, PTR(waiters), HEX(flags), INT(wake), INT(requeue))
	CALL(membarrier, 0, INT(command), HEX(flags), INT(cpu))
	CALL(restart_syscall, 0)

	/* Identity, limits and scheduling. */
	CALL(getpid, 0)
	CALL(getppid, 0)
	CALL(gettid, 0)
	CALL(getuid, 0)
	CALL(geteuid, 0)
	CALL(getgid, 0)
	CALL(getegid, 0)
	CALL(getpgrp, 0)
	CALL(setsid, 0)
	CALL(getsid, 0, INT(pid))
	CALL(getpgid, 0, INT(pid))
	CALL(setpgid, 0, INT(pid), INT(group))
	CALL(setuid, 0, INT(uid))
	CALL(setgid, 0, INT(gid))
	CALL(setfsuid, 0, INT(uid))
	CALL(setfsgid, 0, INT(gid))
	CALL(setreuid, 0, INT(real), INT(effective))
	CALL(setregid, 0, INT(real), INT(effective))
	CALL(setresuid, 0, INT(real), INT(effective), INT(saved))
	CALL(setresgid, 0, INT(real), INT(effective), INT(saved))
	CALL(getresuid, 0, PTR(real), PTR(effective), PTR(saved))
	CALL(getresgid, 0, PTR(real), PTR(effective), PTR(saved))
	CALL(getgroups, 0, INT(count), PTR(list))
	CALL(setgroups, 0, INT(count), PTR(list))
	CALL(capget, 0, PTR(header), PTR(data))
	CALL(capset, 0, PTR(header), PTR(data))
	CALL(getrlimit, 0, NAMED(rlimit, resource), PTR(limit))
	CALL(setrlimit, 0, NAMED(rlimit, resource), PTR(limit))
	CALL(prlimit64, 0, INT(pid), NAMED(rlimit, resource), PTR(new), PTR(old))
	CALL(getrusage, 0, INT(who), PTR(usage))
	CALL(times, 0, PTR(buf))
	CALL(getpriority, 0, INT(which), INT(who))
	CALL(setpriority, 0, INT(which), INT(who), INT(priority))
	CALL(ioprio_get, 0, INT(which), INT(who))
	CALL(ioprio_set, 0, INT(which), INT(who), INT(priority))
	CALL(sched_yield, 0)
	CALL(sched_getaffinity, 0, INT(pid), UINT(size), PTR(mask))
	CALL(sched_setaffinity, 0, INT(pid), UINT(size), PTR(mask))
	CALL(sched_getscheduler, 0, INT(pid))
	CALL(sched_setscheduler, 0, INT(pid), NAMED(policy, policy), PTR(param))
	CALL(sched_getparam, 0, INT(pid), PTR(param))
	CALL(sched_setparam, 0, INT(pid), PTR(param))
	CALL(sched_getattr, 0, INT(pid), PTR(attr), UINT(size), HEX(flags))
	CALL(sched_setattr, 0, INT(pid), PTR(attr), HEX(flags))
	CALL(sched_get_priority_max, 0, NAMED(policy, policy))
	CALL(sched_get_priority_min, 0, NAMED(policy, policy))
	CALL(sched_rr_get_interval, 0, INT(pid), PTR(interval))
	CALL(getcpu, 0, PTR(cpu), PTR(node), PTR(cache))

	/* Memory. */
	CALL(mmap, DESC | MEMORY | RETURNS_ADDRESS, PTR(addr), SIZE(length),
	     NAMED(protection, prot), NAMED(mmap, flags), FD(fd), HEX(offset))
	CALL(munmap, MEMORY, PTR(addr), SIZE(length))
	CALL(mremap, MEMORY | RETURNS_ADDRESS, PTR(addr), SIZE(length), SIZE(new_length),
	     NAMED(mremap, flags), PTR(new_addr))
	CALL(mprotect, MEMORY, PTR(addr), SIZE(length), NAMED(protection, prot))
	CALL(pkey_mprotect, MEMORY, PTR(addr), SIZE(length), NAMED(protection, prot), INT(key))
	CALL(pkey_alloc, 0, HEX(flags), HEX(rights))
	CALL(pkey_free, 0, INT(key))
	CALL(madvise, MEMORY, PTR(addr), SIZE(length), NAMED(madvise, advice))
	CALL(process_madvise, DESC, FD(fd), AS(vectors, iov), SIZE(count), NAMED(madvise, advice),
	     HEX(flags))
	CALL(process_mrelease, DESC, FD(fd), HEX(flags))
	CALL(msync, MEMORY, PTR(addr), SIZE(length), NAMED(msync, flags))
	CALL(mincore, MEMORY, PTR(addr), SIZE(length), PTR(pages))
	CALL(mseal, MEMORY, PTR(addr), SIZE(length), HEX(flags))
	CALL(brk, MEMORY | RETURNS_ADDRESS, PTR(addr))
	CALL(mlock, MEMORY, PTR(addr), SIZE(length))
	CALL(mlock2, MEMORY, PTR(addr), SIZE(length), HEX(flags))
	CALL(munlock, MEMORY, PTR(addr), SIZE(length))
	CALL(mlockall, MEMORY, NAMED(mlock, flags))
	CALL(munlockall, MEMORY)
	CALL(remap_file_pages, MEMORY, PTR(addr), SIZE(length), NAMED(protection, prot), SIZE(page),
	     NAMED(mmap, flags))
	CALL(map_shadow_stack, MEMORY | RETURNS_ADDRESS, PTR(addr), SIZE(length), HEX(flags))
	CALL(mbind, MEMORY, PTR(addr), SIZE(length), INT(policy), PTR(nodes), SIZE(count),
	     HEX(flags))
	CALL(set_mempolicy, MEMORY, INT(policy), PTR(nodes), SIZE(count))
	CALL(set_mempolicy_home_node, MEMORY, PTR(addr), SIZE(length), SIZE(node), HEX(flags))
	CALL(get_mempolicy, MEMORY, PTR(policy), PTR(nodes), SIZE(count), PTR(addr), HEX(flags))
	CALL(migrate_pages, MEMORY, INT(pid), SIZE(count), PTR(old), PTR(new))
	CALL(move_pages, MEMORY, INT(pid), SIZE(count), PTR(pages), PTR(nodes), PTR(results),
	     HEX(flags))
	CALL(process_vm_readv, RETURNS_BYTES, INT(pid), AS(vectors, iov), SIZE(count),
	     AS(vectors, remote), SIZE(remote_count), HEX(flags))
	CALL(process_vm_writev, RETURNS_BYTES, INT(pid), AS(vectors, iov), SIZE(count),
	     AS(vectors, remote), SIZE(remote_count), HEX(flags))

	/* Signals. */
	CALL(rt_sigaction, SIGNAL, AS(signal, sig), PTR(new), PTR(old), SIZE(size))
	CALL(rt_sigprocmask, SIGNAL, NAMED(sigprocmask, how), PTR(new), PTR(old), SIZE(size))
	CALL(rt_sigpending, SIGNAL, PTR(set), SIZE(size))
	CALL(rt_sigsuspend, SIGNAL, PTR(set), SIZE(size))
	CALL(rt_sigtimedwait, SIGNAL, PTR(set), PTR(info), AS(time, timeout), SIZE(size))
	CALL(rt_sigreturn, SIGNAL | RETURNS_NEVER)
	CALL(sigaltstack, SIGNAL, PTR(new), PTR(old))
	CALL(signalfd, DESC | SIGNAL | RETURNS_FD, FD(fd), PTR(set), SIZE(size))
	CALL(signalfd4, DESC | SIGNAL | RETURNS_FD, FD(fd), PTR(set), SIZE(size),
	     NAMED(descriptor, flags))
	CALL(pause, SIGNAL)

	/* Time. */
	CALL(nanosleep, CALL_RESUMES, AS(time, duration), PTR(left))
	CALL(clock_nanosleep, CALL_RESUMES, NAMED(clock, clock), NAMED(timer, flags),
	     AS(time, duration), PTR(left))
	CALL(clock_gettime, 0, NAMED(clock, clock), PTR(time))
	CALL(clock_settime, 0, NAMED(clock, clock), AS(time, time))
	CALL(clock_getres, 0, NAMED(clock, clock), PTR(time))
	CALL(clock_adjtime, 0, NAMED(clock, clock), PTR(buf))
	CALL(adjtimex, 0, PTR(buf))
	CALL(gettimeofday, 0, PTR(time), PTR(zone))
	CALL(settimeofday, 0, PTR(time), PTR(zone))
	CALL(time, 0, PTR(time))
	CALL(alarm, 0, UINT(seconds))
	CALL(getitimer, 0, INT(which), PTR(value))
	CALL(setitimer, 0, INT(which), PTR(new), PTR(old))
	CALL(timer_create, 0, NAMED(clock, clock), PTR(event), PTR(timer))
	CALL(timer_settime, 0, INT(timer), NAMED(timer, flags), PTR(new), PTR(old))
	CALL(timer_gettime, 0, INT(timer), PTR(value))
	CALL(timer_getoverrun, 0, INT(timer))
	CALL(timer_delete, 0, INT(timer))
	CALL(timerfd_create, DESC | RETURNS_FD, NAMED(clock, clock), NAMED(descriptor, flags))
	CALL(timerfd_settime, DESC, FD(fd), NAMED(timer, flags), PTR(new), PTR(old))
	CALL(timerfd_gettime, DESC, FD(fd), PTR(value))

	/* Message queues, semaphores and shared memory. */
	CALL(shmget, IPC, HEX(key), SIZE(size), HEX(flags))
	CALL(shmat, IPC | MEMORY | RETURNS_ADDRESS, INT(id), PTR(addr), HEX(flags))
	CALL(shmdt, IPC | MEMORY, PTR(addr))
	CALL(shmctl, IPC, INT(id), INT(command), PTR(buf))
	CALL(semget, IPC, HEX(key), INT(count), HEX(flags))
	CALL(semop, IPC, INT(id), PTR(operations), UINT(count))
	CALL(semtimedop, IPC, INT(id), PTR(operations), UINT(count), AS(time, timeout))
	CALL(semctl, IPC, INT(id), INT(number), INT(command), HEX(arg))
	CALL(msgget, IPC, HEX(key), HEX(flags))
	CALL(msgsnd, IPC, INT(id), PTR(buf), SIZE(size), HEX(flags))
	CALL(msgrcv, IPC, INT(id), PTR(buf), SIZE(size), LONG(type), HEX(flags))
	CALL(msgctl, IPC, INT(id), INT(command), PTR(buf))
	CALL(mq_open, DESC | RETURNS_FD, STRING(name), NAMED(open, flags), AS(open_mode, mode),
	     PTR(attr))
	CALL(mq_unlink, 0, STRING(name))
	CALL(mq_timedsend, DESC, FD(fd), PTR(buf), SIZE(size), UINT(priority), AS(time, timeout))
	CALL(mq_timedreceive, DESC, FD(fd), PTR(buf), SIZE(size), PTR(priority), AS(time, timeout))
	CALL(mq_notify, DESC, FD(fd), PTR(event))
	CALL(mq_getsetattr, DESC, FD(fd), PTR(new), PTR(old))

	/* The machine. */
	CALL(uname, 0, PTR(buf))
	CALL(sysinfo, 0, PTR(buf))
	CALL(syslog, 0, INT(type), PTR(buf), INT(size))
	CALL(getrandom, 0, PTR(buf), SIZE(count), NAMED(random, flags))
	CALL(sethostname, 0, PTR(buf), INT(size))
	CALL(setdomainname, 0, PTR(buf), INT(size))
	CALL(reboot, 0, HEX(magic), HEX(magic2), HEX(command), PTR(arg))
	CALL(vhangup, 0)
	CALL(init_module, 0, PTR(image), SIZE(size), PTR(options))
	CALL(finit_module, DESC, FD(fd), PTR(options), HEX(flags))
	CALL(delete_module, 0, STRING(name), NAMED(descriptor, flags))
	CALL(kexec_load, 0, HEX(entry), SIZE(count), PTR(segments), HEX(flags))
	CALL(kexec_file_load, DESC, FD(fd), FD(initrd_fd), SIZE(size), PTR(cmdline), HEX(flags))
	CALL(add_key, 0, STRING(typename), PTR(description), PTR(buf), SIZE(size), INT(keyring))
	CALL(request_key, 0, STRING(typename), PTR(description), PTR(callout), INT(keyring))
	CALL(keyctl, 0, INT(command), HEX(arg2), HEX(arg3), HEX(arg4), HEX(arg5))
	CALL(iopl, 0, INT(level))
	CALL(ioperm, 0, HEX(first), SIZE(count), INT(on))
	CALL(modify_ldt, 0, INT(function), PTR(buf), SIZE(size))
	CALL(lsm_get_self_attr, 0, UINT(attr), PTR(context), PTR(size), HEX(flags))
	CALL(lsm_set_self_attr, 0, UINT(attr), PTR(context), UINT(size), HEX(flags))
	CALL(lsm_list_modules, 0, PTR(ids), PTR(size), HEX(flags))

	/* Only 32-bit tasks have these. */
	CALL(stat64, PATHS, STRING(path), PTR(buf))
	CALL(lstat64, PATHS, STRING(path), PTR(buf))
	CALL(fstat64, DESC, FD(fd), PTR(buf))
	CALL(fstatat64, PATHS | DESC, DIRFD(dirfd), STRING(path), PTR(buf), NAMED(at, flags))
	CALL(statfs64, PATHS, STRING(path), SIZE(size), PTR(buf))
	CALL(fstatfs64, DESC, FD(fd), SIZE(size), PTR(buf))
	CALL(truncate64, PATHS, STRING(path), OFFSET(length))
	CALL(ftruncate64, DESC, FD(fd), OFFSET(length))
	CALL(chown32, PATHS, STRING(path), INT(uid), INT(gid))
	CALL(lchown32, PATHS, STRING(path), INT(uid), INT(gid))
	CALL(fchown32, DESC, FD(fd), INT(uid), INT(gid))
	CALL(umount, PATHS, STRING(path))
	CALL(utimensat_time64, PATHS | DESC, DIRFD(dirfd), STRING(path), PTR(times),
	     NAMED(at, flags))
	CALL(_llseek, DESC, FD(fd), UINT(high), UINT(low), PTR(position), NAMED(whence, whence))
	CALL(fcntl64, DESC, FD(fd), NAMED(fcntl, command), AS(fcntl_argument, arg))
	CALL(fadvise64_64, DESC, FD(fd), OFFSET(offset), OFFSET(length), NAMED(fadvise, advice))
	CALL(sendfile64, DESC | NET | RETURNS_BYTES, FD(out_fd), FD(in_fd), PTR(offset),
	     SIZE(count))
	CALL(_newselect, DESC, INT(count), PTR(readable), PTR(writable), PTR(exceptional),
	     PTR(timeout))
	CALL(pselect6_time64, DESC | CALL_TIME_64, INT(count), PTR(readable), PTR(writable),
	     PTR(exceptional), AS(time, timeout), PTR(sigmask))
	CALL(ppoll_time64, DESC | CALL_TIME_64, AS(polls, fds), UINT(count), AS(time, timeout),
	     PTR(sigmask), SIZE(size))
	CALL(send, NET | RETURNS_BYTES, FD(fd), PTR(buf), SIZE(count), NAMED(message, flags))
	CALL(recv, NET | RETURNS_BYTES, FD(fd), PTR(buf), SIZE(count), NAMED(message, flags))
	CALL(recvmmsg_time64, NET | CALL_TIME_64, FD(fd), PTR(msgs), UINT(count),
	     NAMED(message, flags), AS(time, timeout))
	CALL(waitpid, PROCESS, INT(pid), AS(status, wstatus), NAMED(wait, options))
	CALL(mmap2, DESC | MEMORY | RETURNS_ADDRESS, PTR(addr), SIZE(length),
	     NAMED(protection, prot), NAMED(mmap, flags), FD(fd), HEX(page))
	CALL(futex_time64, CALL_RESUMES | CALL_TIME_64, PTR(addr), NAMED(futex, operation),
	     INT(value), AS(futex_time, timeout), AS(futex_rest, addr2), AS(futex_rest, value3))
	CALL(clock_nanosleep_time64, CALL_RESUMES | CALL_TIME_64, NAMED(clock, clock),
	     NAMED(timer, flags), AS(time, duration), PTR(left))
	CALL(clock_gettime64, 0, NAMED(clock, clock), PTR(time))
	CALL(sigreturn, SIGNAL | RETURNS_NEVER)
	CALL(ugetrlimit, 0, NAMED(rlimit, resource), PTR(limit))
	CALL(set_thread_area, 0, PTR(area))
	CALL(getuid32, 0)
	CALL(geteuid32, 0)
	CALL(getgid32, 0)
	CALL(getegid32, 0)
	CALL(ipc, IPC, UINT(call), HEX(first), HEX(second), HEX(third), PTR(addr), HEX(fifth))
	{}
};

const struct call call_table_i386[] = {
	CALL(mmap, DESC | MEMORY | RETURNS_ADDRESS, PTR(args))
	CALL(select, DESC, PTR(args))
	CALL(clone, PROCESS, NAMED(clone, flags), PTR(stack), PTR(parent_tid), HEX(tls),
	     PTR(child_tid))
	{}
};

const struct call call_table_arm[] = {
	CALL(clone, PROCESS, NAMED(clone, flags), PTR(stack), PTR(parent_tid), HEX(tls),
	     PTR(child_tid))
	{}
};

const struct call unknown_call = {
	.arguments = { HEX(arg1), HEX(arg2), HEX(arg3), HEX(arg4), HEX(arg5), HEX(arg6) },
};
/* clang-format on */
