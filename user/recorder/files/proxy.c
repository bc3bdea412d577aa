// SPDX-License-Identifier: GPL-2.0-only

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/contact.h"
#include "base/child.h"
#include "recorder/files/file.h"
#include "recorder/files/proxy.h"
#include "recorder/files/series.h"
#include "uapi/ring.h"

/* Of these two, only the pages that are used take memory. */
#define COPY_SIZE (16U << 20)
#define BATCHES_SIZE (20U << 20)
/* A write to a pipe returns only when whole, and progress has to show. */
#define PIPE_WRITE_MAX (16U << 10)
#define EXIT_PATIENCE_MS 3000

/* Shared memory. A byte on the socket hands it to the other side. */
struct exchange {
	_Atomic uint64_t progress;
	_Atomic bool discard; /* the file that is open when the socket closes */

	int code; /* an errno, or 0 */
	bool is_misuse;
	char message[3 * PATH_MAX];
	char name[PATH_MAX];
	const uint8_t *data; /* to be written; it is in one of the two below */
	size_t size;	     /* how much of it, and then how much was written */
	uint8_t copy[COPY_SIZE];
	_Alignas(max_align_t) uint8_t batches[BATCHES_SIZE];
};

struct proxy {
	struct output_file output;
	struct child child;
	struct exchange *shared;
	bool abandoned;
};

/* The child's side. */
struct server {
	struct destination to;
	struct exchange *shared;
	struct new_file *file; /* or NULL */
};

static void set_name(struct exchange *shared, const char *name)
{
	g_strlcpy(shared->name, name, sizeof(shared->name));
}

static bool serve_open(struct server *s, GError **error)
{
	if (s->file)
		return true;

	set_name(s->shared, s->to.name);
	s->file = new_file_open(&s->to, error);
	if (!s->file)
		return false;
	s->file->progress = &s->shared->progress;
	set_name(s->shared, s->file->partial ?: s->to.name);
	return true;
}

static bool serve_write(struct server *s, GError **error)
{
	struct exchange *shared = s->shared;
	size_t size = shared->size, step;

	shared->size = 0;
	if (!serve_open(s, error))
		return false;

	step = s->file->partial ? size : PIPE_WRITE_MAX;
	while (shared->size < size) {
		ssize_t count = s->file->output.write(
			&s->file->output, shared->data + shared->size,
			MIN(size - shared->size, step));

		if (count < 0)
			return fail_errno(error, "cannot write %s",
					  output_name(s->to.name));
		shared->size += count;
		shared->progress++;
	}
	return true;
}

static bool serve_keep(struct server *s, bool whole, GError **error)
{
	bool ok;

	if (!serve_open(s, error))
		return false;

	/* All is written, so finish this even if the recorder stops waiting. */
	prctl(PR_SET_PDEATHSIG, 0);
	ok = new_file_keep(s->file, whole, error);
	if (s->file->name)
		set_name(s->shared, s->file->name);
	g_clear_pointer(&s->file, new_file_close);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	return ok;
}

static bool serve(struct server *s, enum proxy_request request, GError **error)
{
	switch (request) {
	case PROXY_OPEN:
		/* Its descriptor stays open for as long as this process lives. */
		if (s->to.series)
			series_join(s->to.series);
		return serve_open(s, error);
	case PROXY_KEEP:
	case PROXY_KEEP_CUT:
		return serve_keep(s, request == PROXY_KEEP, error);
	case PROXY_DISCARD:
		g_clear_pointer(&s->file, new_file_close);
		set_name(s->shared, s->to.name);
		return true;
	case PROXY_PRUNE:
		series_prune(s->to.series, NULL);
		return true;
	case PROXY_WRITE:
		return serve_write(s, error);
	case PROXY_WRITE_AND_KEEP:
		return serve_write(s, error) && serve_keep(s, true, error);
	case PROXY_LEND:
		return serve_open(s, error);
	default:
		return (s->file && take_back(s->file->fd, s->shared->size)) ||
		       fail_with(error, ESPIPE, "cannot cut the file");
	}
}

G_GNUC_NORETURN static void be_server(struct server *s)
{
	struct exchange *shared = s->shared;
	int request;

	/* Leave the process group, so that Ctrl-Z does not stop a write halfway. */
	setpgid(0, 0);
	if (s->to.fd >= 0)
		s->to.fd = CHILD_FILE;

	while ((request = contact_receive(CHILD_SOCKET, NULL, 0)) >= 0) {
		g_autoptr(GError) error = NULL;

		shared->code = serve(s, request, &error) ? 0 : error->code;
		if (error) {
			shared->is_misuse = error->domain == MISUSE;
			g_strlcpy(shared->message, error->message,
				  sizeof(shared->message));
		}
		shared->progress++;
		if (request == PROXY_LEND && s->file)
			contact_send(CHILD_SOCKET, 0, &s->file->fd, 1);
		else
			contact_send(CHILD_SOCKET, 0, NULL, 0);
	}

	if (s->file && shared->discard)
		new_file_close(s->file);
	_exit(EXIT_SUCCESS);
}

void proxy_ask(struct proxy *proxy, enum proxy_request request)
{
	/* If this fails, so does the answer. */
	contact_send(proxy->child.socket, request, NULL, 0);
}

static void put_data(struct proxy *proxy, const void *data, size_t size)
{
	struct exchange *shared = proxy->shared;

	if ((uintptr_t)data - (uintptr_t)shared->batches < BATCHES_SIZE) {
		shared->size = size;
		shared->data = data;
	} else {
		shared->size = MIN(size, COPY_SIZE);
		shared->data = memcpy(shared->copy, data, shared->size);
	}
}

void proxy_ask_to_keep_text(struct proxy *proxy, const char *text)
{
	put_data(proxy, text, strlen(text));
	proxy_ask(proxy, PROXY_WRITE_AND_KEEP);
}

static bool receive(struct proxy *proxy, int *fd, GError **error)
{
	const struct exchange *shared = proxy->shared;

	if (contact_receive(proxy->child.socket, fd, fd != NULL) < 0)
		return fail_with(error, EPIPE,
				 "the process that writes %s died",
				 output_name(shared->name));
	if (shared->code)
		g_set_error_literal(error, shared->is_misuse ? MISUSE : FAILURE,
				    shared->code, shared->message);
	return !shared->code;
}

bool proxy_answer(struct proxy *proxy, GError **error)
{
	return receive(proxy, NULL, error);
}

int proxy_borrow_file(struct proxy *proxy, GError **error)
{
	int fd;

	proxy_ask(proxy, PROXY_LEND);
	if (receive(proxy, &fd, error) && fd < 0)
		(void)fail_with(error, EMFILE, "too many files are open");
	return fd;
}

static ssize_t write_remotely(struct output_file *file, const void *data,
			      size_t size)
{
	struct proxy *proxy = (struct proxy *)file;

	put_data(proxy, data, size);
	proxy_ask(proxy, PROXY_WRITE);
	if (contact_receive(proxy->child.socket, NULL, 0) < 0) {
		errno = ECHILD;
		return -1;
	}

	/* As with write(), an error after some bytes is for the next call. */
	errno = proxy->shared->code;
	return (ssize_t)proxy->shared->size ?: -1;
}

static bool take_back_remotely(struct output_file *file, size_t size)
{
	struct proxy *proxy = (struct proxy *)file;

	proxy->shared->size = size;
	proxy_ask(proxy, PROXY_TAKE_BACK);
	return proxy_answer(proxy, NULL);
}

struct proxy *proxy_new(const struct destination *to, GError **error)
{
	struct proxy proxy = {
		.shared = mmap(
			NULL, sizeof(struct exchange), PROT_READ | PROT_WRITE,
			MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
	};

	if (proxy.shared == MAP_FAILED) {
		set_errno_error(error, "cannot map memory");
		return NULL;
	}
	proxy.output = (struct output_file){ write_remotely, take_back_remotely,
					     proxy.shared->batches,
					     BATCHES_SIZE };
	set_name(proxy.shared, to->name);

	if (!child_fork(&proxy.child, RINGSIDE_HELPER_PREFIX "file", to->fd,
			error)) {
		munmap(proxy.shared, sizeof(*proxy.shared));
		return NULL;
	}
	if (!proxy.child.pid)
		be_server(
			&(struct server){ .to = *to, .shared = proxy.shared });
	return g_memdup2(&proxy, sizeof(proxy));
}

void proxy_disconnect(struct proxy *proxy)
{
	proxy->shared->discard = !proxy->abandoned;
	shutdown(proxy->child.socket, SHUT_RDWR);
}

void proxy_abandon(struct proxy *proxy)
{
	proxy->abandoned = true;
	proxy_disconnect(proxy);
}

void proxy_free(struct proxy *proxy)
{
	proxy_disconnect(proxy);
	child_end(&proxy->child, proxy->abandoned ? 0 : EXIT_PATIENCE_MS);
	munmap(proxy->shared, sizeof(*proxy->shared));
	g_free(proxy);
}

struct output_file *proxy_file(struct proxy *proxy)
{
	return &proxy->output;
}

int proxy_fd(const struct proxy *proxy)
{
	return proxy->child.socket;
}

const char *proxy_name(const struct proxy *proxy)
{
	return proxy->shared->name;
}

uint64_t proxy_progress(const struct proxy *proxy)
{
	return proxy->shared->progress;
}
