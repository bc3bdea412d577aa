// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: waiter [SCENE...]
 *
 * Makes each kind of wait once, with a known object and ender. Each scene has a process
 * of its own, in which a task called "sleeper" waits, and the main thread ends the
 * wait. It prints: the scene, the sleeper's tid, the ender's, and a port or an address.
 */

#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/io_uring.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

/* Long enough to have a label. */
#define WAIT_MS 40
#define FOREVER_MS 600000
#define MUST(call) must(call, #call)

struct scene {
	const char *name;
	void (*prepare)(void); /* or NULL */
	void (*wait)(void);
	void (*end)(void); /* or NULL, if it times out */
	bool is_thread;
};

static struct {
	_Atomic pid_t sleeper; /* set just before its wait */
	_Atomic pid_t ender;
} * ids;

static uintptr_t detail;
static int ends[2]; /* the sleeper's, and the ender's */
static char byte;
static pthread_mutex_t mutexes[2] = { PTHREAD_MUTEX_INITIALIZER,
				      PTHREAD_MUTEX_INITIALIZER };
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_t other;
static struct sockaddr_storage address;
static socklen_t address_size;

static long must(long result, const char *call)
{
	if (result < 0)
		err(1, "%s", call);
	return result;
}

static void await_text(const char *path, const char *wanted)
{
	for (;; usleep(10000)) {
		g_autofree char *text = NULL;

		if (!g_file_get_contents(path, &text, NULL, NULL))
			errx(1, "cannot read %s", path);
		if (strstr(text, wanted))
			return;
	}
}

static void await_state(pid_t tid, char state)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/stat", tid);

	await_text(path, (char[]){ ')', ' ', state, '\0' });
	usleep(WAIT_MS * 1000);
}

static void put_number(const char *path, int number)
{
	int fd = MUST(open(path, O_WRONLY));

	MUST(dprintf(fd, "%d", number));
	close(fd);
}

static void read_byte(void)
{
	MUST(read(ends[0], &byte, 1));
}

static void write_byte(void)
{
	MUST(write(ends[1], "", 1));
}

static void make_pipe(void)
{
	MUST(pipe(ends));
}

static void fill_pipe(void)
{
	static char page[1 << 16];
	int both[2];

	MUST(pipe(both));
	ends[0] = both[1];
	ends[1] = both[0];
	MUST(write(ends[0], page, MUST(fcntl(ends[0], F_SETPIPE_SZ, 1))));
}

static void overfill_pipe(void)
{
	MUST(write(ends[0], "", 1));
}

static void empty_pipe(void)
{
	static char page[1 << 16];

	MUST(read(ends[1], page, sizeof(page)));
}

static void make_fifo(void)
{
	MUST(mkfifo("fifo", 0600));
	ends[0] = ends[1] = MUST(open("fifo", O_RDWR));
}

static void make_terminal(void)
{
	ends[1] = MUST(posix_openpt(O_RDWR | O_NOCTTY));
	MUST(unlockpt(ends[1]));
	ends[0] = MUST(open(ptsname(ends[1]), O_RDWR | O_NOCTTY));
	detail = strtoul(strrchr(ptsname(ends[1]), '/') + 1, NULL, 10);
}

static void type_line(void)
{
	MUST(write(ends[1], "\n", 1));
}

static void lock_mutex(void)
{
	detail = (uintptr_t)mutexes;
	pthread_mutex_lock(mutexes);
}

static void unlock_mutex(void)
{
	pthread_mutex_unlock(mutexes);
}

static void await_condition(void)
{
	detail = (uintptr_t)&condition;
	pthread_mutex_lock(mutexes);
	pthread_cond_wait(&condition, mutexes);
}

static void signal_condition(void)
{
	pthread_cond_signal(&condition);
}

static void *read_and_end(void *unused)
{
	ids->ender = gettid();
	read_byte();
	return NULL;
}

static void make_thread(void)
{
	make_pipe();
	pthread_create(&other, NULL, read_and_end, NULL);
}

static void join_thread(void)
{
	pthread_join(other, NULL);
}

static void await_child(void)
{
	pid_t child = MUST(fork());

	if (!child) {
		read_and_end(NULL);
		_exit(0);
	}
	MUST(waitpid(child, NULL, 0));
}

static void take_flock(void)
{
	ends[1] = MUST(open("flock", O_RDWR | O_CREAT, 0600));
	MUST(flock(ends[1], LOCK_EX));
}

static void drop_flock(void)
{
	MUST(flock(ends[1], LOCK_UN));
}

static void take_posix_lock(void)
{
	ends[1] = MUST(open("posix_lock", O_RDWR | O_CREAT, 0600));
	MUST(lockf(ends[1], F_LOCK, 0));
}

static void drop_posix_lock(void)
{
	MUST(lockf(ends[1], F_ULOCK, 0));
}

/* Leaves in @address what the socket is bound to. */
static int serve(int family, int type, const char *name)
{
	struct sockaddr_in6 *six = (void *)&address;
	struct sockaddr_in *four = (void *)&address;
	struct sockaddr_un *local = (void *)&address;
	int fd = MUST(socket(family, type, 0));

	address.ss_family = family;
	address_size = family == AF_UNIX ? sizeof(*local) : sizeof(*six);
	if (family == AF_UNIX)
		g_strlcpy(local->sun_path, name, sizeof(local->sun_path));
	else
		inet_pton(family, name,
			  family == AF_INET ? (void *)&four->sin_addr :
					      &six->sin6_addr);

	MUST(bind(fd, (struct sockaddr *)&address, address_size));
	MUST(getsockname(fd, (struct sockaddr *)&address, &address_size));
	if (type == SOCK_STREAM)
		MUST(listen(fd, 1));
	detail = ntohs(four->sin_port);
	return fd;
}

static int dial(int type)
{
	int fd = MUST(socket(address.ss_family, type, 0));

	MUST(connect(fd, (struct sockaddr *)&address, address_size));
	return fd;
}

/* The sleeper is the client. */
static void connect_to(int listener)
{
	ends[0] = dial(SOCK_STREAM);
	ends[1] = MUST(accept(listener, NULL, NULL));
}

static void make_listener(void)
{
	ends[0] = serve(AF_INET, SOCK_STREAM, "127.0.0.1");
}

/* The queue holds one more than the backlog, and then drops the next SYN. */
static void fill_listener(void)
{
	make_listener();
	dial(SOCK_STREAM);
	dial(SOCK_STREAM);
}

static void make_tcp(void)
{
	connect_to(serve(AF_INET, SOCK_STREAM, "127.0.0.1"));
}

static void make_tcp6_server(void)
{
	int listener = serve(AF_INET6, SOCK_STREAM, "::1");

	ends[1] = dial(SOCK_STREAM);
	ends[0] = MUST(accept(listener, NULL, NULL));
}

/* The test has joined that namespace to ours. */
static void make_veth(void)
{
	int listener = serve(AF_INET, SOCK_STREAM, "192.0.2.1");

	MUST(setns(MUST(open("/run/netns/waits", O_RDONLY)), CLONE_NEWNET));
	connect_to(listener);
}

static void make_udp(void)
{
	ends[0] = serve(AF_INET, SOCK_DGRAM, "127.0.0.1");
	ends[1] = dial(SOCK_DGRAM);
}

static void make_unix(void)
{
	connect_to(serve(AF_UNIX, SOCK_STREAM, "socket"));
}

static void receive_byte(void)
{
	MUST(recv(ends[0], &byte, 1, 0));
}

static void send_byte(void)
{
	MUST(send(ends[1], "", 1, 0));
}

static void accept_client(void)
{
	MUST(accept(ends[0], NULL, NULL));
}

static void be_client(void)
{
	dial(SOCK_STREAM);
}

/* These three wait for a pipe that stays empty too. */
static int idle_fd(void)
{
	int idle[2];

	MUST(pipe(idle));
	return idle[0];
}

static int timeout_ms = WAIT_MS;

static void make_patient_tcp(void)
{
	timeout_ms = FOREVER_MS;
	make_tcp();
}

static void wait_in_poll(void)
{
	struct pollfd fds[] = { { idle_fd(), POLLIN, 0 },
				{ ends[0], POLLIN, 0 } };

	MUST(poll(fds, 2, timeout_ms));
}

static void wait_in_select(void)
{
	struct timespec timeout = { timeout_ms / 1000,
				    timeout_ms % 1000 * 1000000L };
	int idle = idle_fd();
	fd_set fds;

	FD_ZERO(&fds);
	FD_SET(idle, &fds);
	FD_SET(ends[0], &fds);
	MUST(pselect(MAX(idle, ends[0]) + 1, &fds, NULL, NULL, &timeout, NULL));
}

static void wait_in_epoll(void)
{
	struct epoll_event event = { .events = EPOLLIN };
	int set = MUST(epoll_create1(0));

	MUST(epoll_ctl(set, EPOLL_CTL_ADD, idle_fd(), &event));
	MUST(epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event));
	MUST(epoll_pwait(set, &event, 1, timeout_ms, NULL));
}

static void make_timer(void)
{
	ends[0] = MUST(timerfd_create(CLOCK_MONOTONIC, 0));
}

static void read_timer(void)
{
	uint64_t count;

	MUST(read(ends[0], &count, sizeof(count)));
}

static void set_timer(void)
{
	struct itimerspec soon = { .it_value.tv_nsec = WAIT_MS * 1000000L };

	MUST(timerfd_settime(ends[0], 0, &soon, NULL));
}

static void nap(void)
{
	usleep(WAIT_MS * 1000);
}

static void on_signal(int number)
{
}

static void await_signal(void)
{
	sigset_t none;

	signal(SIGUSR1, on_signal);
	sigemptyset(&none);
	sigsuspend(&none);
}

static void send_signal(void)
{
	MUST(kill(ids->sleeper, SIGUSR1));
}

static struct {
	long type;
	char text;
} message = { .type = 1 };

static void make_queue(void)
{
	ends[0] = MUST(msgget(IPC_PRIVATE, 0600));
}

static void receive_message(void)
{
	MUST(msgrcv(ends[0], &message, 1, 0, 0));
	msgctl(ends[0], IPC_RMID, NULL);
}

static void send_message(void)
{
	MUST(msgsnd(ends[0], &message, 1, 0));
}

static void *map_ring(int ring, off_t offset)
{
	return mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
		    ring, offset);
}

/* Before 6.4, io_uring leaves the read of a pipe to a worker, which is then the waker. */
static void make_socket_pair(void)
{
	MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
}

static void read_through_ring(void)
{
	struct io_uring_params params = {};
	int ring = MUST(syscall(SYS_io_uring_setup, 1, &params));
	struct io_uring_sqe *entry = map_ring(ring, IORING_OFF_SQES);
	char *queue = map_ring(ring, IORING_OFF_SQ_RING);

	*entry = (struct io_uring_sqe){ .opcode = IORING_OP_READ,
					.fd = ends[0],
					.addr = (uintptr_t)&byte,
					.len = 1 };
	*(uint32_t *)(queue + params.sq_off.tail) = 1;
	MUST(syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS,
		     NULL, 0));
}

#ifdef __x86_64__
static void read_as_32_bit(void)
{
	void *low = mmap(NULL, 1, PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	long read_32 = 3;

	asm volatile("int $0x80"
		     : "+a"(read_32)
		     : "b"(ends[0]), "c"(low), "d"(1)
		     : "r8", "r9", "r10", "r11", "memory");
}
#endif

static void stop_and_send(void)
{
	MUST(kill(ids->sleeper, SIGSTOP));
	await_state(ids->sleeper, 'T');
	MUST(kill(ids->sleeper, SIGCONT));
	await_state(ids->sleeper, 'S');
	send_byte();
}

/* The test has made that cgroup. */
static void freeze_and_write(void)
{
	put_number("/sys/fs/cgroup/waits/cgroup.procs", ids->sleeper);
	put_number("/sys/fs/cgroup/waits/cgroup.freeze", 1);
	await_text("/sys/fs/cgroup/waits/cgroup.events", "frozen 1");
	nap();
	put_number("/sys/fs/cgroup/waits/cgroup.freeze", 0);
	write_byte();
}

static void report(const char *scene)
{
	printf("%s %d %d %lu\n", scene, ids->sleeper, ids->ender, detail);
	fflush(stdout);
}

static void lock_both(void)
{
	pthread_mutex_lock(mutexes + 1);
	pthread_mutex_lock(mutexes);
}

/* These two never end, and are played only by name. */
static void deadlock(void)
{
	report("deadlock");
	pthread_mutex_lock(mutexes + 1);
}

static void keep_flock(void)
{
	report("kept_flock");
	pause();
}

static const struct scene scenes[] = {
	{ "mutex", lock_mutex, lock_mutex, unlock_mutex, true },
	{ "condition", NULL, await_condition, signal_condition, true },
	{ "join", make_thread, join_thread, write_byte, true },
	{ "empty_pipe", make_pipe, read_byte, write_byte, false },
	{ "shared_pipe", make_pipe, read_byte, write_byte, true },
	{ "full_pipe", fill_pipe, overfill_pipe, empty_pipe, false },
	{ "fifo", make_fifo, read_byte, write_byte, false },
	{ "flock", take_flock, take_flock, drop_flock, false },
	{ "posix_lock", take_posix_lock, take_posix_lock, drop_posix_lock,
	  false },
	{ "tcp", make_tcp, receive_byte, send_byte, true },
	{ "tcp6", make_tcp6_server, receive_byte, send_byte, false },
	{ "veth", make_veth, receive_byte, send_byte, false },
	{ "udp", make_udp, receive_byte, send_byte, false },
	{ "unix", make_unix, receive_byte, send_byte, false },
	{ "accept", make_listener, accept_client, be_client, false },
	{ "connect", fill_listener, be_client, accept_client, false },
	{ "terminal", make_terminal, read_byte, type_line, false },
	{ "poll", make_patient_tcp, wait_in_poll, send_byte, false },
	{ "select", make_patient_tcp, wait_in_select, send_byte, false },
	{ "epoll", make_patient_tcp, wait_in_epoll, send_byte, true },
	{ "poll_timeout", make_tcp, wait_in_poll, NULL, false },
	{ "select_timeout", make_tcp, wait_in_select, NULL, false },
	{ "epoll_timeout", make_tcp, wait_in_epoll, NULL, false },
	{ "timerfd", make_timer, read_timer, set_timer, false },
	{ "nanosleep", NULL, nap, NULL, false },
	{ "child", make_pipe, await_child, write_byte, false },
	{ "signal", NULL, await_signal, send_signal, false },
	{ "other_call", make_queue, receive_message, send_message, false },
	{ "io_uring", make_socket_pair, read_through_ring, write_byte, false },
#ifdef __x86_64__
	{ "32_bit", make_pipe, read_as_32_bit, write_byte, false },
#endif
	{ "stopped", make_patient_tcp, wait_in_poll, stop_and_send, false },
	{ "frozen", make_pipe, read_byte, freeze_and_write, false },
	{ "deadlock", lock_mutex, lock_both, deadlock, true },
	{ "kept_flock", take_flock, take_flock, keep_flock, false },
};

static void *be_sleeper(void *scene)
{
	prctl(PR_SET_NAME, "sleeper");
	ids->sleeper = gettid();
	((const struct scene *)scene)->wait();
	return NULL;
}

static bool children_succeed(void)
{
	bool ok = true;
	int status;

	while (wait(&status) > 0)
		ok &= !status;
	return ok;
}

static bool play(const struct scene *scene)
{
	bool is_thread = scene->is_thread, ok;
	pthread_t thread;

	ids = mmap(NULL, sizeof(*ids), PROT_READ | PROT_WRITE,
		   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	ids->ender = getpid();
	if (scene->prepare)
		scene->prepare();

	if (is_thread) {
		pthread_create(&thread, NULL, be_sleeper, (void *)scene);
	} else if (!MUST(fork())) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		be_sleeper((void *)scene);
		_exit(0);
	}

	if (scene->end) {
		while (!ids->sleeper)
			usleep(10000);
		await_state(ids->sleeper, 'S');
		scene->end();
	}
	ok = is_thread ? !pthread_join(thread, NULL) : children_succeed();
	report(scene->name);
	return ok;
}

int main(int argc, char **argv)
{
	for (const struct scene *scene = scenes;
	     scene < scenes + G_N_ELEMENTS(scenes); scene++) {
		bool hangs = scene->end == deadlock || scene->end == keep_flock;

		if (argc > 1 ?
			    !g_strv_contains((const char **)argv, scene->name) :
			    hangs)
			continue;
		if (!MUST(fork())) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			_exit(!play(scene));
		}
	}
	return !children_succeed();
}
