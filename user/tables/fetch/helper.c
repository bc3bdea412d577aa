// SPDX-License-Identifier: GPL-2.0-only
/*
 * The process that opens and reads for the bridge. A call to a stalled file
 * system may not even be killable, so a thread of the bridge would keep the
 * recorder from exiting. This process holds nothing of the recorder's.
 */

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tables/fetch/excerpt.h"
#include "tables/fetch/protocol.h"
#include "tables/fetch/stalls.h"

#define CONTROL_FD 3
/* After a stall ends. Otherwise a slow file system would hold the bridge up at once. */
#define QUARANTINE_S 10

struct worker {
	int channel;
	struct stall_watch watch;
	bool abandoned;
};

static GMutex lock;
static GCond abandonment;

/* Takes @fd. */
static int excerpt_and_close(int fd)
{
	int excerpt;

	if (fd < 0)
		return -1;
	excerpt = excerpt_elf(fd);
	close(fd);
	return excerpt;
}

static int excerpt_list(struct jit_list *list)
{
	int fd = locate_jit_list(list), excerpt = -1;

	if (fd < 0)
		return -1;
	if (list->read < list->size)
		excerpt = excerpt_range(fd, list->read, list->size);
	close(fd);
	return excerpt;
}

/* Returns an excerpt, or -1. */
static int perform(struct fetch_request *request, struct fetch_reply *reply)
{
	switch (request->operation) {
	case FETCH_FIND:
		reply->handle = locate_binary(&request->identity, request->path,
					      &request->mapper, &reply->ours);
		break;
	case FETCH_READ:
		return excerpt_and_close(handle_open(&request->handle));
	case FETCH_RELEASE:
		handle_close(&request->handle);
		break;
	case FETCH_DEBUG_FILE:
		return excerpt_and_close(locate_debug_file(
			&request->link, request->path, &request->mapper));
	case FETCH_JIT_LIST:
		reply->list = request->list;
		return excerpt_list(&reply->list);
	}
	return -1;
}

static bool answer(int channel)
{
	struct fetch_reply reply = { .handle = NO_HANDLE };
	struct fetch_request request;
	bool sent;
	int fd;

	if (!fetch_receive(channel, &request, sizeof(request), &fd))
		return false;

	fd = perform(&request, &reply);
	reply.stalled = stalls_leave();
	sent = fetch_send(channel, &reply, sizeof(reply), fd);
	if (fd >= 0)
		close(fd);
	if (!sent)
		handle_close(&reply.handle);
	return sent;
}

static void abandon(struct worker *worker)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	stalls_blame(&worker->watch);
	worker->abandoned = true;
	g_cond_broadcast(&abandonment);
}

/* The main thread uses a worker until it has abandoned it. */
static void retire(struct worker *worker)
{
	close(worker->channel);
	g_mutex_lock(&lock);
	while (!worker->abandoned)
		g_cond_wait(&abandonment, &lock);
	g_mutex_unlock(&lock);

	sleep(QUARANTINE_S);
	stalls_clear(&worker->watch);
	g_free(worker);
}

static void *work(void *data)
{
	int status = open("/proc/thread-self/status", O_RDONLY);
	struct worker *worker = data;
	bool connected = fetch_send(worker->channel, "", 1, status);

	close(status);
	stalls_watch(&worker->watch);
	while (connected)
		connected = answer(worker->channel);
	retire(worker);
	return NULL;
}

static void serve(void)
{
	struct worker *worker = NULL;
	pthread_t thread;
	int channel;
	char unused;

	while (fetch_receive(CONTROL_FD, &unused, 1, &channel)) {
		if (worker)
			abandon(worker);
		worker = g_new0(struct worker, 1);
		worker->channel = channel;
		if (pthread_create(&thread, NULL, work, worker))
			break;
		pthread_detach(thread);
	}
	/* A stuck thread would keep it open, and the bridge waiting. */
	shutdown(CONTROL_FD, SHUT_RDWR);
}

/* No signal ends it, as the last files are read after Ctrl-C. The socket's end does. */
static bool detach(int control)
{
	struct rlimit sizes;
	sigset_t all;
	int blank;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "ringside-fetch");

	/* That limit is meant for the trace, but applies to excerpts too. */
	getrlimit(RLIMIT_FSIZE, &sizes);
	sizes.rlim_cur = sizes.rlim_max;
	if (setrlimit(RLIMIT_FSIZE,
		      &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY }))
		setrlimit(RLIMIT_FSIZE, &sizes);

	if (chdir("/") || dup2(control, CONTROL_FD) < 0)
		return false;
	closefrom(CONTROL_FD + 1);
	blank = open("/", O_PATH);
	for (int fd = 0; fd < CONTROL_FD; fd++)
		dup2(blank, fd);
	return !close(blank);
}

/* It is forked twice, so that the recorder has no child that it might never reap. */
int helper_start(void)
{
	pid_t child;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -1;

	child = fork();
	if (!child) {
		if (detach(ends[1]) && !fork())
			serve();
		_exit(EXIT_SUCCESS);
	}

	close(ends[1]);
	if (child < 0) {
		close(ends[0]);
		return -1;
	}
	TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	return ends[0];
}
