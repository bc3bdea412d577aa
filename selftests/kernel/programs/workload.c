// SPDX-License-Identifier: GPL-2.0-only
/* Small programs whose traces are known beforehand. */

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int in_thread(void *(*start)(void *), void *argument)
{
	pthread_t thread;

	return pthread_create(&thread, NULL, start, argument) ||
	       pthread_join(thread, NULL);
}

/* ROUNDS: "ping" and "pong" wake each other through two pipes. */
static int pingpong(char **args)
{
	int there[2], back[2];
	char byte = 0;
	pid_t child;

	if (pipe(there) || pipe(back))
		return 1;
	child = fork();
	prctl(PR_SET_NAME, child ? "ping" : "pong");

	for (long rounds = atol(args[0]); rounds; rounds--)
		if (child ? write(there[1], &byte, 1) != 1 ||
				    read(back[0], &byte, 1) != 1 :
			    read(there[0], &byte, 1) != 1 ||
				    write(back[1], &byte, 1) != 1)
			return 1;
	return child && wait(NULL) != child;
}

/* COUNT: calls of getppid, whose unused arguments number them. */
static int syscalls(char **args)
{
	long count = atol(args[0]);

	for (long i = 0; i < count; i++)
		syscall(SYS_getppid, i, 2L, 3L, 4L, 5L, -1L);
	return 0;
}

/* COUNT: the same without end, but each COUNTth call stops the process. */
static int bursts(char **args)
{
	long count = atol(args[0]), self = getpid(), i = 1;

	while ((i % count ? syscall(SYS_getppid, i, 2L, 3L) :
			    syscall(SYS_kill, self, SIGSTOP)) >= 0)
		i++;
	return 1;
}

static void *take_name(void *name)
{
	prctl(PR_SET_NAME, name);
	usleep(1000);
	return NULL;
}

/* NAME...: a short-lived thread of each name. */
static int threads(char **args)
{
	while (*args)
		if (in_thread(take_name, *args++))
			return 1;
	return 0;
}

static void *exec_command(void *argv)
{
	execvp(*(char **)argv, argv);
	exit(1);
}

/* COMMAND...: run by a thread that is not the leader. */
static int thread_exec(char **args)
{
	return in_thread(exec_command, args);
}

/* COUNT: children that end at once. */
static int forks(char **args)
{
	for (long count = atol(args[0]); count; count--) {
		if (!fork())
			_exit(0);
		if (wait(NULL) < 0)
			return 1;
	}
	return 0;
}

/* FIFO: waits uninterruptibly until somebody opens it for writing. */
static int stuck(char **args)
{
	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork) */
	if (!vfork())
		/* NOLINTNEXTLINE(clang-analyzer-unix.Vfork) */
		_exit(open(args[0], O_RDONLY) < 0);
	return wait(NULL) < 0;
}

/* COUNT: i386's getppid and its mmap2, which x86-64 lacks, through int 0x80. */
static int syscalls_32(char **args)
{
#ifdef __x86_64__
	for (long count = atol(args[0]); count; count--) {
		long getppid_32 = 64, mmap2_32 = 192;

		asm volatile("int $0x80"
			     : "+a"(getppid_32)
			     :
			     : "r8", "r9", "r10", "r11");
		asm volatile("int $0x80"
			     : "+a"(mmap2_32)
			     : "b"(7), "c"(0), "S"(MAP_PRIVATE | MAP_ANONYMOUS)
			     : "r8", "r9", "r10", "r11");
	}
	return 0;
#else
	return 1;
#endif
}

static void *call_later(void *args)
{
	char byte;

	return (void *)(long)(read(STDIN_FILENO, &byte, 1) < 0 ||
			      syscalls(args));
}

/* COUNT: such calls from a second thread, once standard input has ended. */
static int thread_syscalls(char **args)
{
	return in_thread(call_later, args);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(char **args);
	} jobs[] = {
		{ "pingpong", pingpong },
		{ "syscalls", syscalls },
		{ "threads", threads },
		{ "thread-exec", thread_exec },
		{ "forks", forks },
		{ "stuck", stuck },
		{ "bursts", bursts },
		{ "syscalls-32", syscalls_32 },
		{ "thread-syscalls", thread_syscalls },
	};

	for (size_t i = 0; argc > 2 && i < sizeof(jobs) / sizeof(*jobs); i++)
		if (!strcmp(argv[1], jobs[i].name))
			return jobs[i].run(argv + 2);

	fputs("usage: workload JOB ARGUMENT...\n", stderr);
	return 2;
}
