/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes packets to a file from a thread, so that no caller waits. */
#ifndef SERVICE_OUTPUT_H
#define SERVICE_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct output;
struct redactor;

struct output_status {
	uint64_t written; /* bytes, compressed if they are */
	uint64_t waiting; /* flushed, and not written yet */
	int error;	  /* the errno that ended all writing, or 0 */
};

/* A file that another process writes for us. See write_waiting() and take_back(). */
struct output_file {
	ssize_t (*write)(struct output_file *file, const void *data,
			 size_t size);
	bool (*take_back)(struct output_file *file, size_t size);
	/* Data in here is written without a copy. One output at a time uses it. */
	void *memory;
	size_t memory_size;
};

/* These borrow the file, and return NULL with errno set. */
struct output *output_new(int fd, bool compress);
struct output *output_new_for(struct output_file *file, bool compress);
/* Waits until what was flushed is written, or has failed. */
void output_free(struct output *output);

/* From now on, packets go through @redactor, which is borrowed. */
void output_redact(struct output *output, struct redactor *redactor);
/* One packet, in two pieces. */
void output_packet(struct output *output, const void *body, size_t body_size,
		   const void *tail, size_t tail_size);
void output_flush(struct output *output);
bool output_congested(struct output *output);
struct output_status output_status(struct output *output);

/* An eventfd, signalled each time that nothing is left waiting. */
int output_idle_fd(struct output *output);

/* As write(), but waits for room even if @fd does not block. */
ssize_t write_waiting(int fd, const void *data, size_t size);
/* Cuts off the last @size bytes that were written. A pipe cannot do that. */
bool take_back(int fd, size_t size);

#endif
