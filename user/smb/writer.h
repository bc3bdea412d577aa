/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes one sequence of trace packets, and splits them across chunks as needed. */
#ifndef SMB_WRITER_H
#define SMB_WRITER_H

#include "smb/abi.h"
#include "wire/message.h"
#include "wire/writer.h"

#define SMB_NESTING_MAX 8

struct smb_arbiter;

struct smb_writer {
	uint8_t *pos;
	uint8_t *end;
};

/* A flush sends a whole chunk, so a quiet writer should choose small ones. */
struct smb_writer *smb_writer_new(struct smb_arbiter *arbiter, uint32_t buffer,
				  enum smb_layout layout);
/* From now on, a writer that fills a chunk takes a whole page for the next. */
void smb_writer_let_grow(struct smb_writer *writer);
/*
 * After a flush: starts a new sequence. Without an @arbiter or with @buffer 0,
 * here or in smb_writer_new(), all that is written is thrown away.
 */
void smb_writer_bind(struct smb_writer *writer, struct smb_arbiter *arbiter,
		     uint32_t buffer);
/* An upper bound on the bytes that its packets so far take in a file. */
uint64_t smb_writer_size(struct smb_writer *writer);
/* Between packets: gives the unfinished chunk to the arbiter's next commit. */
void smb_writer_flush(struct smb_writer *writer);
/* Flushes, and gives its id back. Needed if the arbiter will outlive it. */
void smb_writer_unbind(struct smb_writer *writer);
void smb_writer_free(struct smb_writer *writer);

void smb_packet_begin(struct smb_writer *writer);
/* With a time on the boot clock. */
void smb_packet_begin_at(struct smb_writer *writer, uint64_t time);
void smb_packet_end(struct smb_writer *writer);

/* A nested message whose length is not known yet. */
void smb_message_begin(struct smb_writer *writer, uint32_t field);
void smb_message_end(struct smb_writer *writer);

void smb_write(struct smb_writer *writer, const void *data, size_t size);
void smb_write_bytes(struct smb_writer *writer, uint32_t field,
		     const void *data, size_t size);
void smb_write_string(struct smb_writer *writer, uint32_t field,
		      const char *text);
/* A nanopb message, as one field of the open message. */
void smb_write_message(struct smb_writer *writer, uint32_t field,
		       const pb_msgdesc_t *type, const void *message);
/* A packet with a time and one nanopb message. */
void smb_write_packet(struct smb_writer *writer, uint64_t timestamp,
		      uint32_t field, const pb_msgdesc_t *type,
		      const void *message);

void smb_writer_next_chunk(struct smb_writer *writer);

/* Makes room for @size bytes, at most 256. Give smb_advance() the end of those used. */
static inline uint8_t *smb_reserve(struct smb_writer *writer, size_t size)
{
	if ((size_t)(writer->end - writer->pos) < size)
		smb_writer_next_chunk(writer);
	return writer->pos;
}

static inline void smb_advance(struct smb_writer *writer, uint8_t *pos)
{
	writer->pos = pos;
}

static inline void smb_write_varint(struct smb_writer *writer, uint32_t field,
				    uint64_t value)
{
	smb_advance(writer,
		    put_field(smb_reserve(writer, FIELD_MAX), field, value));
}

#endif
