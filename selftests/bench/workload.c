// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: workload NAME EVENTS [CPU]
 * Causes that many trace events, or fsyncs, on one CPU, and prints the
 * nanoseconds that it took.
 */
#include <err.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE 4096
#define FAULT_PAGES 100
#define BATCH 200
/* A thread sleeps through one turn of each other pair: over 100 us in all. */
#define MANY_PAIRS 50

static long long now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1000000000LL + ts.tv_nsec;
}

static void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "move to CPU %d", cpu);
}

static int must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return (int)result;
}

static void echo(int in, int out)
{
	char ball;

	while (read(in, &ball, 1) == 1 && write(out, &ball, 1) == 1)
		;
}

static long long rally(int out, int in, long long rounds)
{
	long long start = now();
	char ball = 0;

	while (rounds--)
		if (write(out, &ball, 1) != 1 || read(in, &ball, 1) != 1)
			errx(1, "the ball did not come back");
	return now() - start;
}

static long long ping_pong(long long events)
{
	int ping[2], pong[2];
	long long took;
	pid_t partner;

	/* A batch task never preempts: two wakings and two switches a round. */
	if (sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 }))
		err(1, "become a batch task");
	if (pipe(ping) || pipe(pong))
		err(1, "pipe");

	partner = fork();
	if (partner < 0)
		err(1, "fork");
	if (!partner) {
		close(ping[1]);
		echo(ping[0], pong[1]);
		_exit(0);
	}
	close(pong[1]);

	/* The partner's first page faults stay out of the time. */
	rally(ping[1], pong[0], 16);
	took = rally(ping[1], pong[0], events / 4);

	close(ping[1]);
	waitpid(partner, NULL, 0);
	return took;
}

/* One end of a TCP connection, and the epoll set that watches it. */
struct endpoint {
	int socket, epoll;
};

static struct endpoint watch(int socket)
{
	struct endpoint end = { socket, must(epoll_create1(0), "epoll") };
	struct epoll_event readable = { .events = EPOLLIN };

	must(epoll_ctl(end.epoll, EPOLL_CTL_ADD, socket, &readable), "watch");
	return end;
}

static void connect_pair(struct endpoint pair[2])
{
	struct sockaddr_in self = { .sin_family = AF_INET,
				    .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = must(socket(AF_INET, SOCK_STREAM, 0), "socket");
	int client = must(socket(AF_INET, SOCK_STREAM, 0), "socket");
	socklen_t size = sizeof(self);

	must(bind(listener, (struct sockaddr *)&self, size), "bind");
	must(getsockname(listener, (struct sockaddr *)&self, &size), "name");
	must(listen(listener, 1), "listen");
	must(connect(client, (struct sockaddr *)&self, size), "connect");
	pair[0] = watch(client);
	pair[1] = watch(must(accept(listener, NULL, NULL), "accept"));
	close(listener);
}

static void send_ball(const struct endpoint *end)
{
	must(write(end->socket, "", 1), "write");
}

static void await_ball(const struct endpoint *end)
{
	struct epoll_event event;
	char ball;

	must(epoll_wait(end->epoll, &event, 1, -1), "epoll_wait");
	must(read(end->socket, &ball, 1), "read");
}

static void *return_balls(void *end)
{
	for (;;) {
		await_ball(end);
		send_ball(end);
	}
	return NULL;
}

static long long tcp_rally(const struct endpoint *end, long long rounds)
{
	long long start = now();

	while (rounds--) {
		send_ball(end);
		await_ball(end);
	}
	return now() - start;
}

/*
 * Real-time threads of one priority take strict turns. So while this thread
 * plays a round, each pair plays one, with two wakings and two switches.
 */
static long long tcp_rallies(long long events, int count)
{
	struct sched_param lowest = { .sched_priority = 1 };
	static struct endpoint ends[2 * MANY_PAIRS];
	pthread_t thread;

	must(sched_setscheduler(0, SCHED_FIFO, &lowest), "become real-time");
	for (int i = 0; i < 2 * count; i += 2)
		connect_pair(&ends[i]);
	for (int i = 1; i < 2 * count; i++)
		if (pthread_create(&thread, NULL, return_balls, &ends[i]))
			errx(1, "cannot start a thread");
	for (int i = 2; i < 2 * count; i += 2)
		send_ball(&ends[i]);

	/* The threads' first page faults stay out of the time. */
	tcp_rally(ends, 16);
	return tcp_rally(ends, (events - 1) / (4LL * count) + 1);
}

static long long tcp(long long events)
{
	return tcp_rallies(events, 1);
}

static long long tcp_pairs(long long events)
{
	return tcp_rallies(events, MANY_PAIRS);
}

static long long syscalls(long long events)
{
	long long start = now();

	for (long long calls = events / 2; calls; calls--)
		getppid();
	return now() - start;
}

static int by_value(const void *a, const void *b)
{
	const long long *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

/* As if each batch of calls took the median, for a clock that other CPUs advance too. */
static long long typical(long long events)
{
	size_t batches = events / BATCH + 1;
	long long *took = calloc(batches, sizeof(*took)), median;

	if (!took)
		err(1, "keep the times");
	for (size_t i = 0; i < batches; i++)
		took[i] = syscalls(BATCH);
	qsort(took, batches, sizeof(*took), by_value);
	median = took[batches / 2];
	free(took);
	return median * events / BATCH;
}

/* QEMU's UART sends a byte at once, and interrupts twice before the next. */
static long long irq(long long events)
{
	int port = must(open("/dev/ttyS0", O_WRONLY | O_NOCTTY), "/dev/ttyS0");
	long long start = now();

	/* It is the console, where a carriage return does not show. */
	for (long long bytes = events / 4; bytes; bytes--)
		must(write(port, "\r", 1), "write");
	return now() - start;
}

/* A datagram to oneself raises NET_RX, which enters and exits in the send. */
static long long softirq(long long events)
{
	struct sockaddr_in self = { .sin_family = AF_INET,
				    .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int fd = must(socket(AF_INET, SOCK_DGRAM, 0), "socket");
	socklen_t size = sizeof(self);

	must(bind(fd, (struct sockaddr *)&self, size), "bind");
	must(getsockname(fd, (struct sockaddr *)&self, &size), "getsockname");
	must(connect(fd, (struct sockaddr *)&self, size), "connect");
	return rally(fd, fd, (events + 2) / 3);
}

/* One work item refreshes a CPU's statistics, and one ends the wait for it. */
static long long workqueue(long long events)
{
	int fd = must(open("/proc/sys/vm/stat_refresh", O_WRONLY), "refresh");
	struct sched_param lowest = { .sched_priority = 1 };
	long long start;

	/* The worker never preempts this, so each round takes the same path. */
	must(sched_setscheduler(0, SCHED_FIFO, &lowest), "become real-time");
	start = now();
	for (long long rounds = events / 4; rounds; rounds--)
		must(pwrite(fd, "1", 1, 0), "write");
	return now() - start;
}

/* Each read is inserted, issued and completed before it returns. */
static long long block(long long events)
{
	static char buffer[PAGE] __attribute__((aligned(PAGE)));
	int disk = must(open("/dev/nullb0", O_RDONLY | O_DIRECT), "nullb0");
	long long start = now();

	for (long long reads = (events + 2) / 3; reads; reads--)
		must(pread(disk, buffer, PAGE, 0), "read");
	return now() - start;
}

/* Reads, which map the zero page and allocate nothing. */
static long long faults(long long events)
{
	static char pages[FAULT_PAGES][PAGE] __attribute__((aligned(PAGE)));
	long long start = now();

	for (long long i = 0; i < events; i++) {
		if (i % FAULT_PAGES == 0)
			must(madvise(pages, sizeof(pages), MADV_DONTNEED),
			     "madvise");
		(void)*(volatile char *)pages[i % FAULT_PAGES];
	}
	return now() - start;
}

/* As a database's log does: each append is a journal commit. */
static long long appends(long long count)
{
	int fd = must(creat("ringside-bench.log", 0600), "make a file");
	long long start = now(), took;
	static char page[PAGE];

	while (count--) {
		must(write(fd, page, PAGE), "write");
		must(fsync(fd), "fsync");
	}
	took = now() - start;
	unlink("ringside-bench.log");
	return took;
}

static const struct workload {
	const char *name;
	long long (*run)(long long events);
} workloads[] = {
	{ "sched", ping_pong },
	{ "tcp", tcp },
	{ "tcp-pairs", tcp_pairs },
	{ "syscalls", syscalls },
	{ "irq", irq },
	{ "softirq", softirq },
	{ "workqueue", workqueue },
	{ "block", block },
	{ "faults", faults },
	{ "fsync", appends },
	{ "typical", typical },
	{},
};

int main(int argc, char **argv)
{
	long long events = argc > 2 ? atoll(argv[2]) : 0;
	const struct workload *workload = workloads;

	if (events <= 0)
		errx(2, "usage: workload NAME EVENTS [CPU]");
	while (strcmp(workload->name, argv[1]) != 0)
		if (!(++workload)->name)
			errx(2, "no workload is called %s", argv[1]);

	pin(argc > 3 ? atoi(argv[3]) : sched_getcpu());
	printf("%lld\n", workload->run(events));
	return 0;
}
