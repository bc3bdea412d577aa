// SPDX-License-Identifier: GPL-2.0-only
/* usage: caller SCENE...  Makes system calls that are hard to record. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/net.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define MEMORY PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS
#define STORM 20000

/* @text, in a page that this process has not touched. */
static const char *unmapped(const char *text)
{
	int fd = memfd_create("text", 0);

	if (write(fd, text, strlen(text) + 1) < 0)
		err(1, "write");
	return mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0);
}

static void paths(void)
{
	static char endless[6000];

	memset(endless, 'x', sizeof(endless) - 1);
	(void)openat(AT_FDCWD, "/etc/x.conf", O_RDONLY);
	(void)openat(AT_FDCWD, unmapped("/not/yet/mapped"), O_RDONLY);
	(void)openat(AT_FDCWD, endless, O_RDONLY);
	syscall(SYS_openat, AT_FDCWD, 8, O_RDONLY);
	(void)openat(AT_FDCWD, "a\"\033[2J\n\377",
		     O_WRONLY | O_CREAT | O_CLOEXEC, 0640);
}

static void buffers(void)
{
	struct sockaddr_in to = {
		AF_INET, htons(9), { htonl(INADDR_LOOPBACK) }, {}
	};
	int udp = socket(AF_INET, SOCK_DGRAM, 0), ends[2];
	char text[] = "in-a-buffer";

	if (pipe(ends) || write(ends[1], text, 11) != 11 ||
	    read(ends[0], text, 11) != 11 ||
	    connect(udp, (void *)&to, sizeof(to)) ||
	    send(udp, text, 11, 0) != 11)
		err(1, "buffers");
}

static int wakes[2];

static void on_alarm(int number)
{
	if (write(wakes[1], "", 1) != 1)
		_exit(1);
}

/* One call starts again after a handler, and one is resumed after a stop. */
static void restarts(void)
{
	struct sigaction action = { .sa_handler = on_alarm,
				    .sa_flags = SA_RESTART };
	pid_t child;
	char byte;

	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = { 0, 300000 } },
		  NULL);
	if (pipe(wakes) || read(wakes[0], &byte, 1) != 1)
		err(1, "read");

	child = fork();
	if (!child)
		_exit(nanosleep(&(struct timespec){ 1, 0 }, NULL));
	usleep(400000);
	kill(child, SIGSTOP);
	waitpid(child, NULL, WUNTRACED);
	kill(child, SIGCONT);
	wait(NULL);
}

static void *exec_true(void *path)
{
	execl(path, unmapped("renamed"), NULL);
	err(1, "exec");
}

static void thread_exec(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, exec_true, (void *)unmapped("/bin/true"));
	pause();
}

static void refused(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_chdir, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		  &(struct sock_fprog){ 4, rules }) ||
	    !chdir("/forbidden"))
		err(1, "seccomp");
}

static void misses(void)
{
	for (int i = 0; i < STORM; i++)
		faccessat(AT_FDCWD, "/dev/shm/missing", F_OK, 0);
}

static void trickle(void)
{
	int fd = open("/dev/shm/trickle", O_WRONLY | O_CREAT | O_TRUNC, 0600);

	for (int i = 0; i < STORM; i++)
		if (write(fd, "x", 1) != 1)
			err(1, "write");
	unlink("/dev/shm/trickle");
}

#ifdef __x86_64__
static long call_32(long number, long a, long b, long c, long d, long e)
{
	asm volatile("int $0x80"
		     : "+a"(number)
		     : "b"(a), "c"(b), "d"(c), "S"(d), "D"(e)
		     : "r8", "r9", "r10", "r11", "memory");
	return number;
}

/* i386's open(), pread64() and socketcall(). The high halves of registers do not count. */
static void narrow(void)
{
	char *low = mmap(NULL, 4096, MEMORY | MAP_32BIT, -1, 0);
	uint32_t *words = (void *)(low + 64);
	long fd;

	snprintf(low, 64, "/dev/zero");
	fd = call_32(5, (long)low | 7L << 32, O_RDONLY | O_CLOEXEC, 0, 0, 0);
	call_32(180, fd, (long)low, 3, 5, 1);
	words[0] = AF_INET;
	words[1] = SOCK_DGRAM;
	call_32(102, SYS_SOCKET, (long)words, 0, 0, 0);
}
#endif

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenes[] = {
		{ "paths", paths },	  { "buffers", buffers },
		{ "restarts", restarts }, { "thread-exec", thread_exec },
		{ "refused", refused },	  { "misses", misses },
		{ "trickle", trickle },
#ifdef __x86_64__
		{ "narrow", narrow },
#endif
	};

	while (*++argv)
		for (size_t i = 0; i < sizeof(scenes) / sizeof(*scenes); i++)
			if (!strcmp(*argv, scenes[i].name))
				scenes[i].run();
	return 0;
}
