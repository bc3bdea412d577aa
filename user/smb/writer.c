// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <pb_encode.h>
#include <trace.pb.h>

#include "smb/arbiter.h"
#include "wire/writer.h"
#include "smb/writer.h"

/* What a file adds to a packet: its length and the service's fields. */
#define PACKET_OVERHEAD 20
#define BIN_SIZE 4096

/* Where an open message's length will go. */
struct length {
	uint32_t chunk_id;
	uint32_t offset;
	uint64_t start; /* of the message, as position() counts */
};

struct writer {
	struct smb_writer cursor;
	struct smb_arbiter *arbiter; /* NULL to write into @bin */
	struct smb_chunk_header *bin;
	uint64_t packets;
	uint32_t buffer;
	enum smb_layout layout;
	bool grows;
	uint16_t id;

	struct smb_chunk chunk; /* its header is NULL if none is held */
	uint32_t chunk_id;
	uint16_t fragments;

	uint8_t *fragment; /* the first byte of the open one */
	uint64_t written;  /* in closed fragments */
	struct length open[SMB_NESTING_MAX];
	unsigned int depth;
};

static struct writer *writer_of(struct smb_writer *cursor)
{
	return (struct writer *)cursor;
}

static uint64_t position(const struct writer *w)
{
	return w->written + (w->cursor.pos - w->fragment);
}

static void put_length(uint8_t *pos, uint64_t length)
{
	g_assert(length < SMB_LENGTH_DROPPED);
	put_padded(pos, length);
}

static bool has_open_length(const struct writer *w, uint32_t chunk_id)
{
	/* Lengths are in order, and nobody asks about an older chunk. */
	return w->depth && w->open[w->depth - 1].chunk_id == chunk_id;
}

static void take_chunk(struct writer *w, uint16_t flags)
{
	if (w->arbiter)
		smb_arbiter_take(w->arbiter,
				 w->grows && flags & SMB_FIRST_CONTINUES ?
					 SMB_LAYOUT_1 :
					 w->layout,
				 &w->chunk);
	else
		w->chunk = (struct smb_chunk){ .header = w->bin,
					       .capacity = BIN_SIZE };
	w->chunk.header->id = w->chunk_id;
	w->chunk.header->writer = w->id;
	w->fragments = flags;
	w->cursor.pos = w->chunk.header->payload;
	w->cursor.end = w->cursor.pos + w->chunk.capacity;
}

static void give_chunk(struct writer *w, uint16_t flags)
{
	if (has_open_length(w, w->chunk_id))
		flags |= SMB_NEEDS_PATCHES;
	w->chunk.header->fragments = w->fragments | flags;
	if (w->arbiter)
		smb_arbiter_give(w->arbiter, &w->chunk,
				 w->cursor.pos - w->chunk.header->payload,
				 w->buffer);

	w->chunk.header = NULL;
	w->chunk_id++;
}

static void begin_fragment(struct writer *w)
{
	w->fragments++;
	w->cursor.pos += SMB_LENGTH_SIZE;
	w->fragment = w->cursor.pos;
}

static void end_fragment(struct writer *w)
{
	put_length(w->fragment - SMB_LENGTH_SIZE, w->cursor.pos - w->fragment);
	w->written = position(w);
	w->fragment = NULL;
}

struct smb_writer *smb_writer_new(struct smb_arbiter *arbiter, uint32_t buffer,
				  enum smb_layout layout)
{
	struct writer *w = g_new0(struct writer, 1);

	w->bin = g_malloc(sizeof(*w->bin) + BIN_SIZE);
	w->layout = layout;
	smb_writer_bind(&w->cursor, arbiter, buffer);
	return &w->cursor;
}

void smb_writer_let_grow(struct smb_writer *writer)
{
	writer_of(writer)->grows = true;
}

void smb_writer_bind(struct smb_writer *writer, struct smb_arbiter *arbiter,
		     uint32_t buffer)
{
	struct writer *w = writer_of(writer);

	g_assert(!w->chunk.header || !w->arbiter);
	*w = (struct writer){
		.arbiter = buffer ? arbiter : NULL,
		.bin = w->bin,
		.buffer = buffer,
		.layout = w->layout,
		.grows = w->grows,
	};
	if (w->arbiter)
		w->id = smb_arbiter_add_writer(arbiter, buffer);
	/* A config can ask for any number of writers. */
	if (!w->id)
		w->arbiter = NULL;
}

uint64_t smb_writer_size(struct smb_writer *writer)
{
	const struct writer *w = writer_of(writer);

	return w->arbiter ? w->written + w->packets * PACKET_OVERHEAD : 0;
}

void smb_writer_flush(struct smb_writer *writer)
{
	struct writer *w = writer_of(writer);

	g_assert(!w->fragment);
	if (w->chunk.header)
		give_chunk(w, 0);
}

void smb_writer_unbind(struct smb_writer *writer)
{
	struct writer *w = writer_of(writer);

	smb_writer_flush(writer);
	if (w->arbiter)
		smb_arbiter_remove_writer(w->arbiter, w->id);
	smb_writer_bind(writer, NULL, 0);
}

void smb_writer_free(struct smb_writer *writer)
{
	g_free(writer_of(writer)->bin);
	g_free(writer_of(writer));
}

void smb_writer_next_chunk(struct smb_writer *writer)
{
	struct writer *w = writer_of(writer);

	end_fragment(w);
	give_chunk(w, SMB_LAST_CONTINUES);
	take_chunk(w, SMB_FIRST_CONTINUES);
	begin_fragment(w);
}

void smb_packet_begin(struct smb_writer *writer)
{
	struct writer *w = writer_of(writer);

	if ((w->fragments & SMB_FRAGMENTS_MAX) == SMB_FRAGMENTS_MAX ||
	    writer->end - writer->pos <= SMB_LENGTH_SIZE)
		smb_writer_flush(writer);
	if (!w->chunk.header)
		take_chunk(w, 0);
	begin_fragment(w);
}

/* Unless it is named, importers take the clock for the session's primary one. */
void smb_packet_begin_at(struct smb_writer *writer, uint64_t time)
{
	smb_packet_begin(writer);
	smb_write_varint(writer, TracePacket_timestamp_tag, time);
	smb_write_varint(writer, TracePacket_timestamp_clock_id_tag,
			 ClockSnapshot_Clock_BuiltinClocks_BOOTTIME);
}

void smb_packet_end(struct smb_writer *writer)
{
	g_assert(!writer_of(writer)->depth);
	end_fragment(writer_of(writer));
	writer_of(writer)->packets++;
}

void smb_message_begin(struct smb_writer *writer, uint32_t field)
{
	struct writer *w = writer_of(writer);
	uint8_t *pos = smb_reserve(writer, VARINT_MAX + SMB_LENGTH_SIZE);

	g_assert(w->depth < SMB_NESTING_MAX);
	pos = put_tag(pos, field, PB_WT_STRING);
	smb_advance(writer, pos + SMB_LENGTH_SIZE);
	w->open[w->depth++] = (struct length){
		.chunk_id = w->chunk_id,
		.offset = pos - w->chunk.header->payload,
		.start = position(w),
	};
}

void smb_message_end(struct smb_writer *writer)
{
	struct writer *w = writer_of(writer);
	const struct length *length = &w->open[--w->depth];
	uint64_t size = position(w) - length->start;

	if (length->chunk_id == w->chunk_id) {
		put_length(w->chunk.header->payload + length->offset, size);
	} else if (w->arbiter) {
		struct smb_patch patch = {
			.buffer = w->buffer,
			.writer = w->id,
			.chunk_id = length->chunk_id,
			.offset = length->offset,
			.more = has_open_length(w, length->chunk_id),
		};

		put_length(patch.data, size);
		smb_arbiter_patch(w->arbiter, &patch);
	}
}

void smb_write(struct smb_writer *writer, const void *data, size_t size)
{
	const uint8_t *from = data;

	while (size) {
		uint8_t *pos = smb_reserve(writer, 1);
		size_t part = MIN(size, (size_t)(writer->end - pos));

		smb_advance(writer, mempcpy(pos, from, part));
		from += part;
		size -= part;
	}
}

void smb_write_bytes(struct smb_writer *writer, uint32_t field,
		     const void *data, size_t size)
{
	uint8_t *pos = smb_reserve(writer, FIELD_MAX);

	pos = put_head(pos, field, size);
	if (size && size <= (size_t)(writer->end - pos)) {
		smb_advance(writer, pos + size);
		memcpy(pos, data, size);
	} else {
		smb_advance(writer, pos);
		smb_write(writer, data, size);
	}
}

void smb_write_string(struct smb_writer *writer, uint32_t field,
		      const char *text)
{
	smb_write_bytes(writer, field, text, strlen(text));
}

static bool stream_to_writer(pb_ostream_t *stream, const pb_byte_t *data,
			     size_t size)
{
	struct smb_writer *writer = stream->state;

	/* Most calls are for a tag or a small number. */
	if (size == 1 && writer->pos < writer->end)
		*writer->pos++ = *data;
	else
		smb_write(writer, data, size);
	return true;
}

void smb_write_message(struct smb_writer *writer, uint32_t field,
		       const pb_msgdesc_t *type, const void *message)
{
	pb_ostream_t stream = {
		.callback = stream_to_writer,
		.state = writer,
		.max_size = SIZE_MAX,
	};

	smb_message_begin(writer, field);
	if (!pb_encode(&stream, type, message))
		g_error("cannot encode a message: %s", PB_GET_ERROR(&stream));
	smb_message_end(writer);
}

void smb_write_packet(struct smb_writer *writer, uint64_t timestamp,
		      uint32_t field, const pb_msgdesc_t *type,
		      const void *message)
{
	smb_packet_begin_at(writer, timestamp);
	smb_write_message(writer, field, type, message);
	smb_packet_end(writer);
}
