/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes an event by its stencil. This runs for each one, so it is all inline. */
#ifndef SOURCES_EVENTS_STAMP_H
#define SOURCES_EVENTS_STAMP_H

#include <trace.pb.h>

#include "sources/events/encoder.h"

/* An event's time and tid, with their tags. */
#define STAMP_SIZE_MAX (1 + VARINT_MAX + 1 + 5)
/* Those in the first four bytes of its varint. */
#define LOW_TIME_BITS 28
#define LOW_TIME_MASK ((1U << LOW_TIME_BITS) - 1)

static inline void hole_end(struct hole *hole, const uint8_t *end)
{
	hole->size = end - hole->bytes;
	*hole->length = hole->size - 2;
}

static inline uint64_t hole_number(const struct hole *hole, int64_t word)
{
	return word >> hole->shift & hole->mask;
}

/* Its length is that of its bytes before the first 0, which a word gives without a loop. */
static inline uint8_t *put_comm(uint8_t *pos, const uint8_t *comm)
{
	const uint64_t ones = UINT64_MAX / 255;
	uint64_t words[2], zeros;
	size_t size = 0;

	memcpy(words, comm, sizeof(words));
	memcpy(pos + 1, words, sizeof(words));
	zeros = (words[0] - ones) & ~words[0] & ones << 7;
	if (!zeros) {
		size = sizeof(*words);
		zeros = (words[1] - ones) & ~words[1] & ones << 7;
	}
	size += zeros ? (size_t)__builtin_ctzll(zeros) / 8 : sizeof(*words);
	*pos = size;
	return pos + 1 + size;
}

/* For the kinds that are encoded each time. */
bool hole_fill_rarely(struct hole *hole, struct encoder *encoder,
		      const uint8_t *record, size_t size, uint64_t time);

/* False if the value needs the plan. */
G_ALWAYS_INLINE static inline bool hole_fill(struct hole *hole, int64_t word,
					     struct encoder *encoder,
					     struct raw raw, uint64_t time)
{
	uint64_t value;

	if (hole->kind == HOLE_COMM) {
		const uint8_t *comm = raw.data + hole->from->offset;

		if (memcmp(hole->value + 1, comm, RINGSIDE_COMM_SIZE) != 0)
			hole_end(hole, put_comm(hole->value, comm));
		return true;
	}
	if (G_UNLIKELY(hole->kind > HOLE_COMM))
		return hole_fill_rarely(hole, encoder, raw.data, raw.size,
					time);

	value = hole_number(hole, word);
	if (G_UNLIKELY(is_kernel_address(value)) && hole->kind == HOLE_ADDRESS)
		return false;
	hole->last = word;
	hole_end(hole, put_wide_varint(hole->value, value));
	return true;
}

/* Only the low bits are encoded each time. Those above change four times a second. */
static inline uint8_t *stamp_time(uint8_t *pos, struct encoder *encoder,
				  uint64_t time)
{
	struct time_high *high = &encoder->time;

	if (G_UNLIKELY((time | LOW_TIME_MASK) != high->last)) {
		high->last = time | LOW_TIME_MASK;
		high->size = put_varint(high->bytes, time >> LOW_TIME_BITS) -
			     high->bytes;
	}
	put_padded(pos, time & LOW_TIME_MASK);
	pos[3] |= 0x80;
	memcpy(pos + 4, high->bytes, sizeof(high->bytes));
	return pos + 4 + high->size;
}

/* Writes the length that ends at @start. */
static inline void stamp_length(uint8_t *start, const uint8_t *end,
				bool is_long)
{
	if (is_long)
		put_delta(start - 2, end - start);
	else
		start[-1] = end - start;
}

G_ALWAYS_INLINE static inline bool stamp_as(struct encoder *encoder,
					    struct stencil *stencil,
					    struct raw raw, uint64_t time,
					    uint32_t tid, bool is_long)
{
	const size_t part = is_long ? STENCIL_PART_SIZE : STENCIL_SHORT_SIZE;
	struct smb_writer *writer = encoder->writer;
	uint8_t *pos = writer->pos, *event, *body;

	if (G_UNLIKELY(raw.size < stencil->least_size ||
		       (size_t)(writer->end - pos) < stencil->room))
		return false;

	event = put_tag(pos, FtraceEventBundle_event_tag, PB_WT_STRING) + 1 +
		is_long;
	pos = stamp_time(put_tag(event, FtraceEvent_timestamp_tag,
				 PB_WT_VARINT),
			 encoder, time);
	pos = put_field(pos, FtraceEvent_pid_tag, tid);
	memcpy(pos, stencil->head, part);
	body = pos + stencil->body_offset;
	pos += stencil->head_size;

	for (struct hole *hole = stencil->holes; hole != stencil->end; hole++) {
		int64_t word;

		memcpy(&word, raw.data + hole->offset, sizeof(word));
		word &= hole->bits;
		if ((uint64_t)word != hole->last &&
		    !hole_fill(hole, word, encoder, raw, time))
			return false;
		memcpy(pos, hole->bytes, part);
		pos += hole->size;
	}

	stamp_length(event, pos, is_long);
	stamp_length(body, pos, is_long);
	smb_advance(writer, pos);
	return true;
}

/* False, with nothing written, if this record needs encoder_write(). */
G_ALWAYS_INLINE static inline bool stamp(struct encoder *encoder,
					 struct stencil *stencil,
					 struct raw raw, uint64_t time,
					 uint32_t tid)
{
	if (stencil->is_long)
		return stamp_as(encoder, stencil, raw, time, tid, true);
	return stamp_as(encoder, stencil, raw, time, tid, false);
}

#endif
