// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <trace.pb.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "redact/redactor.h"
#include "service/output.h"
#include "wire/reader.h"
#include "wire/writer.h"

#define BATCH_SIZE (256U << 10)
/* With room for the packet that fills it, unless that is a large one. */
#define BATCH_ALLOCATION (2 * BATCH_SIZE)
#define BACKLOG_MAX (8U << 20)

/* Whole packets. */
struct batch {
	size_t size;
	size_t room;
	bool lent; /* it lies in the file's memory, and is not ours to free */
	uint8_t data[];
};

struct output {
	struct output_file *file; /* or NULL, to use the descriptor */
	int fd;
	bool compress;
	struct redactor *redactor; /* or NULL */
	int idle_fd;
	uint64_t backlog_max;
	size_t memory_used; /* of the file's */
	GThread *thread;
	struct batch *filling; /* the owner's */
	GAsyncQueue *full;     /* to the thread; an empty batch ends it */
	GAsyncQueue *spare;    /* and back */

	_Atomic uint64_t written;
	_Atomic uint64_t waiting;
	_Atomic int error;
};

ssize_t write_waiting(int fd, const void *data, size_t size)
{
	struct pollfd room = { .fd = fd, .events = POLLOUT };
	ssize_t count;

	while ((count = TEMP_FAILURE_RETRY(write(fd, data, size))) < 0 &&
	       errno == EAGAIN)
		poll(&room, 1, -1);
	return count;
}

bool take_back(int fd, size_t size)
{
	off_t end = lseek(fd, 0, SEEK_CUR);

	return end >= (off_t)size && !ftruncate(fd, end - (off_t)size);
}

static void drop_torn_packet(struct output *output, const uint8_t *data,
			     size_t done)
{
	struct output_file *file = output->file;
	struct proto_field packet = { .rest = { data, data + done } };
	size_t torn;

	while (proto_next(&packet))
		continue;
	torn = proto_size(packet.rest);
	if (torn &&
	    (file ? file->take_back(file, torn) : take_back(output->fd, torn)))
		output->written -= torn;
}

static int write_packets(struct output *output, const uint8_t *data,
			 size_t size)
{
	struct output_file *file = output->file;

	for (size_t done = 0; done < size;) {
		ssize_t count =
			file ? file->write(file, data + done, size - done) :
			       write_waiting(output->fd, data + done,
					     size - done);
		int error = errno;

		if (count < 0) {
			drop_torn_packet(output, data, done);
			return error;
		}
		done += count;
		output->written += count;
	}
	return 0;
}

/* Each batch becomes one packet, so a cut file is readable up to its last whole one. */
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

	inner_size = put_head(inner, TracePacket_compressed_packets_tag, size) -
		     inner;
	outer_size =
		put_head(outer, Trace_packet_tag, inner_size + size) - outer;
	start = body - inner_size - outer_size;
	memcpy(mempcpy(start, outer, outer_size), inner, inner_size);
	return write_packets(output, start, body + size - start);
}

static void free_batch(void *batch)
{
	if (!((struct batch *)batch)->lent)
		g_free(batch);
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

	free_batch(batch);
	return NULL;
}

static struct batch *new_batch(struct output *output)
{
	const struct output_file *file = output->file;
	bool lent = file && !output->compress &&
		    output->memory_used + BATCH_ALLOCATION <= file->memory_size;
	struct batch *batch = lent ? file->memory + output->memory_used :
				     g_malloc(BATCH_ALLOCATION);

	if (lent)
		output->memory_used += BATCH_ALLOCATION;
	*batch = (struct batch){ .room = BATCH_ALLOCATION - sizeof(*batch),
				 .lent = lent };
	return batch;
}

/* Moves the batch that is being filled to one with @room bytes. */
static struct batch *grow_batch(struct output *output, size_t room)
{
	struct batch *old = output->filling;
	struct batch *batch = g_malloc(sizeof(*batch) + room);

	*batch = (struct batch){ .size = old->size, .room = room };
	memcpy(batch->data, old->data, old->size);
	old->size = 0;
	if (old->lent)
		g_async_queue_push(output->spare, old);
	else
		g_free(old);
	return output->filling = batch;
}

static void release(struct output *output)
{
	g_async_queue_unref(output->full);
	g_async_queue_unref(output->spare);
	close(output->idle_fd);
	g_free(output);
}

static struct output *start(struct output_file *file, int fd, bool compress)
{
	int idle_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	struct output *output;

	if (idle_fd < 0)
		return NULL;

	output = g_new0(struct output, 1);
	output->file = file;
	output->fd = fd;
	output->compress = compress;
	output->idle_fd = idle_fd;
	output->filling = new_batch(output);
	output->full = g_async_queue_new();
	output->spare = g_async_queue_new_full(free_batch);
	output->backlog_max = memory_share(BACKLOG_MAX, 32);
	output->thread =
		g_thread_try_new("ringside-write", write_batches, output, NULL);
	if (output->thread)
		return output;

	free_batch(output->filling);
	release(output);
	errno = EAGAIN;
	return NULL;
}

struct output *output_new(int fd, bool compress)
{
	return start(NULL, fd, compress);
}

struct output *output_new_for(struct output_file *file, bool compress)
{
	return start(file, -1, compress);
}

void output_free(struct output *output)
{
	output->filling->size = 0;
	g_async_queue_push(output->full, output->filling);
	g_thread_join(output->thread);
	release(output);
}

void output_flush(struct output *output)
{
	if (!output->filling->size)
		return;

	output->waiting += output->filling->size;
	g_async_queue_push(output->full, output->filling);
	output->filling = g_async_queue_try_pop(output->spare) ?:
				  new_batch(output);
}

static void add_packet(struct output *output, const void *body,
		       size_t body_size, const void *tail, size_t tail_size)
{
	struct batch *batch = output->filling;
	size_t most = batch->size + FIELD_MAX + body_size + tail_size;
	uint8_t *pos;

	if (most > batch->room)
		batch = grow_batch(output, most);

	pos = put_head(batch->data + batch->size, Trace_packet_tag,
		       body_size + tail_size);
	pos = mempcpy(pos, body, body_size);
	batch->size = (uint8_t *)mempcpy(pos, tail, tail_size) - batch->data;
	if (batch->size >= BATCH_SIZE)
		output_flush(output);
}

void output_redact(struct output *output, struct redactor *redactor)
{
	output->redactor = redactor;
}

void output_packet(struct output *output, const void *body, size_t body_size,
		   const void *tail, size_t tail_size)
{
	g_autofree uint8_t *whole = NULL;
	struct proto copy;

	if (!output->redactor) {
		add_packet(output, body, body_size, tail, tail_size);
		return;
	}

	whole = g_malloc(body_size + tail_size + 1);
	memcpy(mempcpy(whole, body, body_size), tail, tail_size);
	copy = redactor_copy(output->redactor,
			     (struct proto){ whole,
					     whole + body_size + tail_size });
	if (proto_size(copy))
		add_packet(output, copy.pos, proto_size(copy), "", 0);
}

bool output_congested(struct output *output)
{
	return output->waiting > output->backlog_max;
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
