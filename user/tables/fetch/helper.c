// SPDX-License-Identifier: GPL-2.0-only
/*
 * The process that opens and copies files for the recorder. A call to a stalled
 * file system may not even be killable, so a thread would keep the recorder from
 * exiting. This process has privileges, so it leaves all parsing to the sandbox.
 */

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "tables/elf/excerpt.h"
#include "tables/fetch/protocol.h"
#include "tables/fetch/stalls.h"

#define CONTROL_FD 3
/* How long a file system is avoided after its stall ends, as it may just be slow. */
#define QUARANTINE_S 10

struct worker {
	int channel;
	struct stall_watch watch;
	bool abandoned;
};

static GMutex lock;
static GCond abandonment;

/* Every 64-bit process has the same vDSO as we do. */
static int open_vdso(void)
{
	const ElfW(Ehdr) *header = GSIZE_TO_POINTER(getauxval(AT_SYSINFO_EHDR));
	int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (fd < 0 || write(fd, header,
			    header->e_shoff + (size_t)header->e_shnum *
						      header->e_shentsize) > 0)
		return fd;
	close(fd);
	return -1;
}

/* Takes @fd, and adds the memory of its excerpt to @size. */
static int excerpt_and_close(int fd, struct elf_info *info, uint64_t *size)
{
	struct stat copy;
	int excerpt;

	if (fd < 0)
		return -1;
	excerpt = excerpt_elf(fd, PART_LINES, info);
	close(fd);
	if (excerpt >= 0 && !fstat(excerpt, &copy))
		*size += copy.st_blocks * 512;
	return excerpt;
}

/* @excerpt is of the file that @info describes. */
static void take_lines(const struct fetch_request *request, int excerpt,
		       const struct elf_info *info, struct fetch_reply *reply)
{
	struct elf_info shared;

	if (!excerpt_takes_lines(info)) {
		reply->lacks_lines = info->lines_size;
		return;
	}
	reply->file.lines = excerpt;
	if (!info->shared_id.size)
		return;
	reply->file.shared =
		excerpt_and_close(locate_shared_file(info, &request->mapper),
				  &shared, &reply->size);
}

static void read_binary(const struct fetch_request *request,
			struct fetch_reply *reply)
{
	struct elf_file *file = &reply->file;
	struct elf_info debug = {};

	file->fd = excerpt_and_close(request->handle.fd < 0 ?
					     open_vdso() :
					     handle_open(&request->handle),
				     &reply->info, &reply->size);
	if (file->fd < 0)
		return;

	if (!reply->info.has_symtab || !reply->info.lines_size)
		file->debug = excerpt_and_close(
			locate_debug_file(&reply->info, request->path,
					  &request->mapper),
			&debug, &reply->size);
	if (file->debug >= 0 && !debug.has_symtab) {
		close(file->debug);
		file->debug = -1;
	}
	if (file->debug >= 0 && debug.lines_size)
		take_lines(request, file->debug, &debug, reply);
	else
		take_lines(request, file->fd, &reply->info, reply);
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
	case FETCH_RELEASE:
		handle_close(&request->handle);
		parser_forget(&request->file);
		break;
	case FETCH_READ:
		read_binary(request, reply);
		break;
	case FETCH_LOOK_UP:
		reply->file = request->file;
		parser_look_up(&reply->file, request->address, &reply->lookup);
		break;
	case FETCH_JIT_LIST:
		reply->list = request->list;
		return excerpt_list(&reply->list);
	}
	return -1;
}

/* Trouble on the way does not matter if the file was found in another place. */
static bool is_complete(const struct fetch_reply *reply, int excerpt)
{
	return excerpt >= 0 || reply->handle.fd >= 0 ||
	       (reply->size &&
		(reply->info.has_symtab || reply->file.debug >= 0));
}

static bool answer(int channel)
{
	struct fetch_reply reply = EMPTY_REPLY;
	struct fetch_request request;
	bool complete, sent;
	int fd;

	if (!message_receive(channel, &request, sizeof(request), &fd))
		return false;

	fd = perform(&request, &reply);
	complete = is_complete(&reply, fd);
	reply.stalled = stalls_leave() && !complete;
	reply.unparsed = (parser_gave_up() && !complete) || reply.lacks_lines;
	sent = message_send(channel, &reply, sizeof(reply), fd);
	if (fd >= 0)
		close(fd);
	if (!sent)
		handle_close(&reply.handle);
	if (!sent && request.operation == FETCH_READ)
		parser_forget(&reply.file);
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
	bool connected = message_send(worker->channel, "", 1, status);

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
	bool ready = parser_start();
	pthread_t thread;
	int channel;
	char unused;

	while (ready && message_receive(CONTROL_FD, &unused, 1, &channel)) {
		if (worker)
			abandon(worker);
		worker = g_new0(struct worker, 1);
		worker->channel = channel;
		if (pthread_create(&thread, NULL, work, worker))
			break;
		pthread_detach(thread);
	}
	parser_stop();
	/* A stuck thread would keep it open, and the recorder waiting. */
	shutdown(CONTROL_FD, SHUT_RDWR);
}

static void raise_limit(int resource)
{
	struct rlimit limit;

	if (setrlimit(resource,
		      &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY }) &&
	    !getrlimit(resource, &limit))
		setrlimit(resource,
			  &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

/* No signal ends it, as the last files are read after Ctrl-C. The socket's end does. */
static bool detach(int control)
{
	sigset_t all;
	int blank;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "ringside-fetch");

	/* Each excerpt is an open file, and as long as its original. */
	raise_limit(RLIMIT_NOFILE);
	raise_limit(RLIMIT_FSIZE);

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
