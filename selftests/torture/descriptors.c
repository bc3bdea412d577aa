// SPDX-License-Identifier: GPL-2.0-only
/*
 * A thread waits on a descriptor. Once it sleeps, a second thread meddles with that
 * descriptor, and goes on while the wait is dumped and then ended. Every object that
 * the module gives for that wait must be what the call took.
 */

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "channels.h"
#include "trials.h"

/* More than a poll keeps on its stack. */
#define NR_IDLERS 10

enum method {
	BY_CALL,
	BY_POLL,
	BY_SELECT,
	BY_EPOLL,
	NR_METHODS
};

/* Up to PASS, the descriptor keeps its file. */
enum meddling {
	NOTHING,
	DUPLICATE,
	PASS,
	CLOSE,
	SWAP,
	REUSE,
	NR_MEDDLINGS
};

static struct round {
	const struct channel_kind *kind;
	enum method method;
	enum meddling meddling;
	bool by_signal;

	struct channel target;
	/* Of the same kind. The sleeper has used it, but never waits for it. */
	struct channel decoy;
	/* The other members of a set, which never become ready. */
	struct channel idlers[NR_IDLERS];
	unsigned int nr_idlers;
	int epoll;

	atomic_int tid;
	atomic_bool has_woken, has_meddled, is_over;
	unsigned int nr_seen, nr_known;
} now;

static int carrier[2];

static long awaited_call(void)
{
	static const long calls[] = { [BY_POLL] = SYS_ppoll,
				      [BY_SELECT] = SYS_pselect6,
				      [BY_EPOLL] = SYS_epoll_pwait };

	return now.method == BY_CALL ? now.kind->call : calls[now.method];
}

static void wait_by_poll(void)
{
	struct pollfd fds[NR_IDLERS + 1];

	for (unsigned int i = 0; i < now.nr_idlers; i++)
		fds[i] = (struct pollfd){ now.idlers[i].fd, POLLIN, 0 };
	fds[now.nr_idlers] =
		(struct pollfd){ now.target.fd, now.kind->events, 0 };
	ppoll(fds, now.nr_idlers + 1, NULL, NULL);
}

static void wait_by_select(void)
{
	fd_set in = {}, out = {};

	for (unsigned int i = 0; i < now.nr_idlers; i++)
		FD_SET(now.idlers[i].fd, &in);
	FD_SET(now.target.fd, now.kind->events == POLLIN ? &in : &out);
	pselect(FD_SETSIZE, &in, &out, NULL, NULL, NULL);
}

static void *sleep_once(void *data)
{
	/* This leaves pointers to the decoy all over the kernel's stack. */
	for (int i = 0; i < 8; i++)
		syscall(SYS_write, now.decoy.fd, "", 0);

	now.tid = gettid();
	if (now.method == BY_CALL)
		now.kind->wait(now.target.fd);
	else if (now.method == BY_POLL)
		wait_by_poll();
	else if (now.method == BY_SELECT)
		wait_by_select();
	else
		epoll_pwait(now.epoll, &(struct epoll_event){}, 1, -1, NULL);
	now.has_woken = true;
	return NULL;
}

/* Returns the descriptor that it comes back as. Meanwhile only a message has it. */
static int pass(int fd)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(fd))];
	} control = { { CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr message = { .msg_control = &control,
				  .msg_controllen = sizeof(control) };

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	must(sendmsg(carrier[0], &message, 0));
	must(close(fd));
	must(recvmsg(carrier[1], &message, 0));
	memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	return fd;
}

/* With dup2(), so that no other thread is given that number meanwhile. */
static void reuse(int fd)
{
	struct channel fresh = channel_open(
		one_in(2) ? now.kind : &channel_kinds[below(nr_channel_kinds)]);

	must(dup2(fresh.fd, fd));
	channel_close(&fresh);
}

static void swap_and_back(int fd)
{
	int saved = must(dup(fd));

	must(dup2(now.decoy.fd, fd));
	saved = pass(saved);
	g_usleep(below(1000));
	must(dup2(saved, fd));
	must(close(saved));
}

static void *meddle(void *data)
{
	int fd = now.target.fd;

	if (now.meddling == CLOSE)
		must(close(fd));

	do {
		if (now.meddling == DUPLICATE)
			must(close(dup(fd)));
		else if (now.meddling == PASS)
			must(close(pass(dup(fd))));
		else if (now.meddling == SWAP)
			swap_and_back(fd);
		else if (now.meddling == REUSE)
			reuse(now.nr_idlers && one_in(2) ?
				      now.idlers[below(now.nr_idlers)].fd :
			      now.method == BY_EPOLL && one_in(8) ? now.epoll :
								    fd);
		now.has_meddled = true;
		g_usleep(below(500));
	} while (!now.is_over);
	return NULL;
}

static bool is_idler(const struct ringside_object *object)
{
	for (unsigned int i = 0; i < now.nr_idlers; i++)
		if (channel_is(&now.idlers[i], object))
			return true;
	return false;
}

/* An idler is right only as one of a set's members, where the target may be left out. */
static void judge(uint32_t tid, const struct ringside_wait *wait)
{
	const struct ringside_object *object = first_object(wait);
	bool known = false;

	if (tid != (uint32_t)now.tid ||
	    (wait->site & ~RINGSIDE_SITE_IOWAIT) != awaited_call())
		return;

	for (unsigned int i = 0; i < wait->nr_objects; i++) {
		if (channel_is(&now.target, object))
			known = true;
		else if (is_idler(object))
			known |= wait->total == now.nr_idlers + 1;
		else
			check(now.method == BY_EPOLL &&
				      object->type == RINGSIDE_OBJECT_POLL_SET,
			      "%s, method %d, meddling %d: a wrong object of type %u, flags %#x",
			      now.kind->name, now.method, now.meddling,
			      object->type, object->flags);
		object = next_object(object);
	}
	now.nr_seen++;
	now.nr_known += known;
}

static void judge_waking(const struct ringside_long_waking *waking)
{
	judge(ringside_word_tid(waking->task), &waking->wait);
}

static void judge_sleeper(const void *item, uint64_t time, void *data)
{
	const struct ringside_sleeper *sleeper = item;

	judge(sleeper->tid, &sleeper->wait);
}

static void dump(struct recording *r)
{
	insist(control_dump(r->control, DUMP_SLEEPERS, judge_sleeper, NULL,
			    &error));
}

/* The kernel gives a call's number only while the task sleeps in it. */
static bool is_in_call(void)
{
	g_autofree char *path =
		g_strdup_printf("/proc/self/task/%d/syscall", now.tid);
	g_autofree char *prefix = g_strdup_printf("%ld ", awaited_call());
	g_autofree char *text = NULL;

	return g_file_get_contents(path, &text, NULL, NULL) &&
	       g_str_has_prefix(text, prefix);
}

static void watch(int fd, uint32_t events)
{
	must(epoll_ctl(now.epoll, EPOLL_CTL_ADD, fd,
		       &(struct epoll_event){ .events = events }));
}

static void set_up(const struct channel_kind *kind, enum method method)
{
	now = (struct round){
		.kind = kind,
		.method = kind->events ? method : BY_CALL,
		.meddling = below(NR_MEDDLINGS),
		.by_signal = one_in(3),
		.target = channel_open(kind),
		.decoy = channel_open(kind),
		.epoll = must(epoll_create1(0)),
	};

	if (now.method != BY_CALL)
		now.nr_idlers = one_in(4) ? NR_IDLERS : below(3);
	for (unsigned int i = 0; i < now.nr_idlers; i++)
		now.idlers[i] = channel_open(channel_kinds);

	if (now.method != BY_EPOLL)
		return;
	for (unsigned int i = 0; i < now.nr_idlers; i++)
		watch(now.idlers[i].fd, EPOLLIN);
	watch(now.target.fd, kind->events);
}

static void tear_down(void)
{
	if (now.meddling == CLOSE)
		now.target.fd = -1;
	channel_close(&now.target);
	channel_close(&now.decoy);
	for (unsigned int i = 0; i < now.nr_idlers; i++)
		channel_close(&now.idlers[i]);
	close(now.epoll);
}

static bool interrupt(pthread_t sleeper)
{
	if (!now.has_woken)
		pthread_kill(sleeper, SIGUSR1);
	return now.has_woken;
}

static void play(struct recording *r)
{
	pthread_t sleeper, meddler;

	check(!pthread_create(&sleeper, NULL, sleep_once, NULL), "no thread");
	while (!now.has_woken && !(now.tid && is_in_call()))
		sched_yield();
	/* This one is undisturbed, and teaches us the id of an anonymous file. */
	if (now.kind->end)
		dump(r);

	check(!pthread_create(&meddler, NULL, meddle, NULL), "no thread");
	if (now.kind->end) {
		while (!now.has_meddled)
			sched_yield();
		dump(r);
		if (!now.by_signal)
			now.kind->end(&now.target);
	}
	/* A poll looks at its descriptors again, and so may miss that it was woken. */
	if (now.kind->end && (now.by_signal || now.meddling > PASS))
		await(interrupt(sleeper));
	await(now.has_woken);

	now.is_over = true;
	pthread_join(sleeper, NULL);
	pthread_join(meddler, NULL);
	recording_read(r);
}

static void on_signal(int number)
{
}

struct score {
	unsigned int seen, known;
};

void try_descriptors(unsigned int count)
{
	struct recording r = {
		.config.events = EVENTS("ringside/waits", "sched/sched_switch",
					"sched/sched_waking"),
		.config.ring_size = 4 << 20,
		.census.on_long_waking = judge_waking,
	};
	struct score kept = {}, taken = {}, files = {}, *score;

	signal(SIGPIPE, SIG_IGN);
	must(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal },
		       NULL));
	must(socketpair(AF_UNIX, SOCK_DGRAM, 0, carrier));
	recording_configure(&r);
	recording_start(&r);

	for (unsigned int i = 0; i < count; i++) {
		set_up(&channel_kinds[i % nr_channel_kinds],
		       i / nr_channel_kinds % NR_METHODS);
		play(&r);
		tear_down();

		score = now.meddling > PASS ? &taken :
			now.kind->end	    ? &kept :
					      &files;
		score->seen += now.nr_seen;
		score->known += now.nr_known;
		/* Two dumps and a waking. Other sleeps in the call are for the kernel's locks. */
		check(score != &kept || now.nr_known >= 3,
		      "%s, method %d, meddling %d: only %u of %u were known",
		      now.kind->name, now.method, now.meddling, now.nr_known,
		      now.nr_seen);
	}
	recording_stop(&r);

	note("known: %u of %u if the descriptor stayed, %u of %u of stored files, %u of %u if it went",
	     kept.known, kept.seen, files.known, files.seen, taken.known,
	     taken.seen);
	check(files.known * 4 >= files.seen * 3, "too few files were known");
}
