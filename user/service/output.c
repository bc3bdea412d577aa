// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <pb_decode.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <trace.pb.h>
#include <unistd.h>
#include <zlib.h>

#include "service/output.h"
#include "smb/varint.h"

#define BATCH_SIZE (256U << 10)
#define BACKLOG_MAX (8U << 20)
/* A write to a pipe returns only when whole, and progress has to show. */
#define PIPE_WRITE_MAX (16U << 10)

/* Whole packets. */
struct batch {
	size_t size;
	size_t room;
	uint8_t data[];
};

/* Shared by the owner and the thread; whoever leaves last frees it. */
struct output {
	int fd;
	size_t write_max;
	bool compress;
	int idle_fd;
	GThread *thread;
	struct batch *filling; /* the owner's */
	GAsyncQueue *full;     /* to the thread; an empty batch ends it */
	GAsyncQueue *spare;    /* and back */

	_Atomic uint64_t written;
	_Atomic uint64_t waiting;
	_Atomic int error;
};

/* How much of the first @size bytes of a batch is whole packets. */
static size_t whole_packets(const uint8_t *data, size_t size)
{
	pb_istream_t stream = pb_istream_from_buffer(data, size);
	size_t whole = 0;

	while (pb_read(&stream, NULL, 1) &&
	       pb_skip_field(&stream, PB_WT_STRING))
		whole = size - stream.bytes_left;
	return whole;
}

/* A pipe cannot take bytes back, but a file on a full disk can. */
static void drop_torn_packet(struct output *output, const uint8_t *data,
			     size_t done)
{
	off_t torn = (off_t)(done - whole_packets(data, done));
	off_t end = lseek(output->fd, 0, SEEK_CUR);

	if (end >= torn && !ftruncate(output->fd, end - torn))
		output->written -= torn;
}

static int write_packets(struct output *output, const uint8_t *data,
			 size_t size)
{
	struct pollfd room = { .fd = output->fd, .events = POLLOUT };
	size_t done = 0;

	while (done < size) {
		ssize_t count = write(output->fd, data + done,
				      MIN(size - done, output->write_max));
		int error = errno;

		if (count >= 0) {
			done += count;
			output->written += count;
		} else if (error == EAGAIN) {
			poll(&room, 1, -1);
		} else if (error != EINTR) {
			drop_torn_packet(output, data, done);
			return error;
		}
	}
	return 0;
}

/* As one packet, which makes a cut file open up to its last whole batch. */
static int write_compressed(struct output *output, const struct batch *batch)
{
	uint8_t inner[FIELD_MAX], outer[FIELD_MAX], *start;
	unsigned long size = compressBound(batch->size);
	g_autofree uint8_t *packet =
		g_malloc(sizeof(outer) + sizeof(inner) + size);
	uint8_t *body = packet + sizeof(outer) + sizeof(inner);
	size_t inner_size, outer_size;

	if (compress(body, &size, batch->data, batch->size) != Z_OK)
		return ENOMEM;

	inner_size =
		put_varint(put_tag(inner, TracePacket_compressed_packets_tag,
				   PB_WT_STRING),
			   size) -
		inner;
	outer_size = put_varint(put_tag(outer, Trace_packet_tag, PB_WT_STRING),
				inner_size + size) -
		     outer;
	start = body - inner_size - outer_size;
	memcpy(mempcpy(start, outer, outer_size), inner, inner_size);
	return write_packets(output, start, body + size - start);
}

static void destroy(void *data)
{
	struct output *output = data;

	g_async_queue_unref(output->full);
	g_async_queue_unref(output->spare);
	close(output->idle_fd);
	close(output->fd);
}

static void *write_batches(void *data)
{
	struct output *output = data;
	struct batch *batch;

	while ((batch = g_async_queue_pop(output->full))->size) {
		uint64_t size = batch->size;

		if (!output->error)
			output->error =
				output->compress ?
					write_compressed(output, batch) :
					write_packets(output, batch->data,
						      batch->size);
		batch->size = 0;
		g_async_queue_push(output->spare, batch);
		if (atomic_fetch_sub(&output->waiting, size) == size)
			eventfd_write(output->idle_fd, 1);
	}

	g_free(batch);
	g_atomic_rc_box_release_full(output, destroy);
	return NULL;
}

/* With room for the packet that fills it, unless that is a large one. */
static struct batch *new_batch(void)
{
	struct batch *batch = g_malloc(sizeof(*batch) + 2 * BATCH_SIZE);

	*batch = (struct batch){ .room = 2 * BATCH_SIZE };
	return batch;
}

struct output *output_new(int fd, bool compress)
{
	int idle_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	struct output *output;

	if (idle_fd < 0)
		return NULL;
	fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (fd < 0) {
		close(idle_fd);
		return NULL;
	}

	output = g_atomic_rc_box_new0(struct output);
	output->fd = fd;
	output->compress = compress;
	output->write_max = lseek(fd, 0, SEEK_CUR) < 0 ? PIPE_WRITE_MAX :
							 SIZE_MAX;
	output->idle_fd = idle_fd;
	output->filling = new_batch();
	output->full = g_async_queue_new();
	output->spare = g_async_queue_new_full(g_free);
	output->thread = g_thread_new("ringside-write", write_batches,
				      g_atomic_rc_box_acquire(output));
	return output;
}

void output_free(struct output *output)
{
	output->filling->size = 0;
	g_async_queue_push(output->full, output->filling);
	if (output->waiting)
		g_thread_unref(output->thread);
	else
		g_thread_join(output->thread);
	g_atomic_rc_box_release_full(output, destroy);
}

void output_flush(struct output *output)
{
	if (!output->filling->size)
		return;

	output->waiting += output->filling->size;
	g_async_queue_push(output->full, output->filling);
	output->filling = g_async_queue_try_pop(output->spare) ?: new_batch();
}

void output_packet(struct output *output, const void *body, size_t body_size,
		   const void *tail, size_t tail_size)
{
	struct batch *batch = output->filling;
	size_t most = batch->size + FIELD_MAX + body_size + tail_size;
	uint8_t *pos;

	if (most > batch->room) {
		output->filling = batch =
			g_realloc(batch, sizeof(*batch) + most);
		batch->room = most;
	}

	pos = put_tag(batch->data + batch->size, Trace_packet_tag,
		      PB_WT_STRING);
	pos = mempcpy(put_varint(pos, body_size + tail_size), body, body_size);
	batch->size = (uint8_t *)mempcpy(pos, tail, tail_size) - batch->data;
	if (batch->size >= BATCH_SIZE)
		output_flush(output);
}

bool output_congested(struct output *output)
{
	return output->waiting > BACKLOG_MAX;
}

struct output_status output_status(struct output *output)
{
	struct output_status status;

	/* In this order: once nothing waits, the other two are final. */
	status.waiting = output->waiting;
	status.error = output->error;
	status.written = output->written;
	return status;
}

int output_idle_fd(struct output *output)
{
	return output->idle_fd;
}
