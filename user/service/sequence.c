// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <unistd.h>

#include "service/output.h"
#include "service/sequence.h"
#include "wire/reader.h"
#include "wire/writer.h"

/* The most bytes in one packet, or in chunks that wait for a patch or another chunk. */
#define HELD_MAX (16U << 20)

struct chunk {
	uint32_t id;
	uint16_t fragments;
	size_t size;
	uint8_t payload[];
};

struct sequence {
	struct output *output;
	TraceStats *stats;
	TraceStats_BufferStats *buffer_stats;

	GHashTable *chunks; /* by id */
	size_t held;
	uint32_t next_to_add;
	uint32_t next_to_read;

	GByteArray *packet; /* the fragments so far */
	bool splitting;	    /* the last chunk ended inside a packet */
	bool skipping;	    /* and that packet has been dropped */
	bool dropped;	    /* a packet, since the last one that was written */

	uint8_t trusted[4 * FIELD_MAX];
	size_t trusted_size;
};

struct sequence *sequence_new(uint32_t id, struct output *output,
			      TraceStats *stats)
{
	struct sequence *seq = g_new0(struct sequence, 1);
	uint8_t *pos = seq->trusted;

	seq->output = output;
	seq->stats = stats;
	seq->buffer_stats = &stats->buffer_stats[0];
	seq->chunks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	seq->packet = g_byte_array_new();

	/* The producer is this process. */
	pos = put_field(pos, TracePacket_trusted_uid_tag, (int32_t)geteuid());
	pos = put_field(pos, TracePacket_trusted_packet_sequence_id_tag, id);
	pos = put_field(pos, TracePacket_trusted_pid_tag, getpid());
	seq->trusted_size = pos - seq->trusted;
	return seq;
}

void sequence_free(struct sequence *seq)
{
	g_hash_table_unref(seq->chunks);
	g_byte_array_unref(seq->packet);
	g_free(seq);
}

static struct chunk *find_chunk(struct sequence *seq, uint32_t id)
{
	return g_hash_table_lookup(seq->chunks, GUINT_TO_POINTER(id));
}

static void drop_packet(struct sequence *seq, uint64_t *reason)
{
	++*reason;
	g_byte_array_set_size(seq->packet, 0);
	seq->dropped = true;
	seq->skipping = true;
}

/* Drops the chunks that wait. Refusing the new one would leave a gap for ever. */
static void resume_at(struct sequence *seq,
		      const struct smb_chunk_header *header)
{
	seq->buffer_stats->chunks_discarded += g_hash_table_size(seq->chunks);
	g_hash_table_remove_all(seq->chunks);
	seq->held = 0;
	seq->next_to_read = header->id;
	seq->splitting = header->fragments & SMB_FIRST_CONTINUES;
	drop_packet(seq, &seq->stats->invalid_packets);
}

bool sequence_patch(struct sequence *seq, uint32_t chunk_id, uint32_t offset,
		    const uint8_t *data)
{
	struct chunk *chunk = find_chunk(seq, chunk_id);

	if (!chunk || offset > chunk->size - SMB_LENGTH_SIZE)
		return false;

	memcpy(chunk->payload + offset, data, SMB_LENGTH_SIZE);
	return true;
}

void sequence_end_patches(struct sequence *seq, uint32_t chunk_id)
{
	struct chunk *chunk = find_chunk(seq, chunk_id);

	if (chunk)
		chunk->fragments &= ~SMB_NEEDS_PATCHES;
}

static bool is_trusted_field(uint32_t field)
{
	switch (field) {
	case TracePacket_trusted_uid_tag:
	case TracePacket_trusted_packet_sequence_id_tag:
	case TracePacket_trusted_pid_tag:
	case TracePacket_machine_id_tag:
	case TracePacket_trace_config_tag:
	case TracePacket_trace_stats_tag:
	case TracePacket_synchronization_marker_tag:
	case TracePacket_service_event_tag:
	case TracePacket_compressed_packets_tag:
	case TracePacket_zstd_compressed_packets_tag:
	case TracePacket_trace_provenance_tag:
	case TracePacket_protovms_tag:
		return true;
	default:
		return false;
	}
}

/* A last field that is cut short would swallow the trusted ones added after it. */
static bool is_valid_packet(struct proto packet)
{
	uint64_t key;

	while (packet.pos < packet.end)
		if (!proto_strict_varint(&packet, &key) || key > UINT32_MAX ||
		    !(key >> 3) || is_trusted_field(key >> 3) ||
		    !proto_skip(&packet, key & 7))
			return false;
	return true;
}

static void write_packet(struct sequence *seq, const uint8_t *data, size_t size)
{
	uint8_t *end = seq->trusted + seq->trusted_size;

	if (!size)
		return;
	if (!is_valid_packet((struct proto){ data, data + size })) {
		seq->stats->invalid_packets++;
		seq->dropped = true;
		return;
	}

	if (seq->dropped)
		end = put_field(end, TracePacket_previous_packet_dropped_tag,
				1);
	seq->dropped = false;
	output_packet(seq->output, data, size, seq->trusted,
		      end - seq->trusted);
}

static void take_fragment(struct sequence *seq, const uint8_t *data,
			  size_t size, bool first, bool last)
{
	if (first)
		seq->skipping = false;
	if (seq->skipping)
		return;

	if (first && last) {
		write_packet(seq, data, size);
	} else if (seq->packet->len + size > HELD_MAX) {
		drop_packet(seq, &seq->stats->invalid_packets);
	} else {
		g_byte_array_append(seq->packet, data, size);
		if (last) {
			write_packet(seq, seq->packet->data, seq->packet->len);
			g_byte_array_set_size(seq->packet, 0);
		}
	}
}

static void read_chunk(struct sequence *seq, uint16_t fragments,
		       struct proto in)
{
	unsigned int count = fragments & SMB_FRAGMENTS_MAX;
	bool continued = count && fragments & SMB_FIRST_CONTINUES;
	bool continues = count && fragments & SMB_LAST_CONTINUES;
	TraceStats_BufferStats *stats = seq->buffer_stats;

	seq->next_to_read++;
	stats->chunks_read++;

	/* This chunk and the one before must agree on whether a packet spans them. */
	if (continued != seq->splitting)
		drop_packet(seq, &stats->abi_violations);
	seq->splitting = continues;

	for (unsigned int i = 0; i < count; i++) {
		uint64_t size = 0;

		if (!proto_length(&in, &size) || size > proto_size(in)) {
			drop_packet(seq,
				    size == SMB_LENGTH_DROPPED ?
					    &stats->trace_writer_packet_loss :
					    &stats->abi_violations);
			return;
		}
		take_fragment(seq, in.pos, size, i || !continued,
			      i + 1 < count || !continues);
		in.pos += size;
	}
}

void sequence_add(struct sequence *seq, const struct smb_chunk_header *header,
		  const uint8_t *payload, size_t size)
{
	struct chunk *chunk;

	if ((int32_t)(header->id - seq->next_to_read) < 0 ||
	    find_chunk(seq, header->id)) {
		seq->buffer_stats->abi_violations++;
		return;
	}
	if (seq->held > HELD_MAX)
		resume_at(seq, header);

	if ((int32_t)(header->id - seq->next_to_add) < 0)
		seq->buffer_stats->chunks_committed_out_of_order++;
	else
		seq->next_to_add = header->id + 1;

	seq->buffer_stats->chunks_written++;
	seq->buffer_stats->bytes_written += size;

	/* Most wait for nothing, and need no copy. */
	if (header->id == seq->next_to_read &&
	    !(header->fragments & SMB_NEEDS_PATCHES)) {
		read_chunk(seq, header->fragments,
			   (struct proto){ payload, payload + size });
		return;
	}

	chunk = g_malloc(sizeof(*chunk) + size);
	chunk->id = header->id;
	chunk->fragments = header->fragments;
	chunk->size = size;
	memcpy(chunk->payload, payload, size);
	g_hash_table_insert(seq->chunks, GUINT_TO_POINTER(chunk->id), chunk);
	seq->held += size;
}

void sequence_read(struct sequence *seq)
{
	struct chunk *chunk;

	while ((chunk = find_chunk(seq, seq->next_to_read)) &&
	       !(chunk->fragments & SMB_NEEDS_PATCHES)) {
		read_chunk(seq, chunk->fragments,
			   (struct proto){ chunk->payload,
					   chunk->payload + chunk->size });
		seq->held -= chunk->size;
		g_hash_table_remove(seq->chunks, GUINT_TO_POINTER(chunk->id));
	}
}

void sequence_end(struct sequence *seq)
{
	seq->buffer_stats->chunks_discarded += g_hash_table_size(seq->chunks);
	if (seq->packet->len)
		drop_packet(seq, &seq->buffer_stats->trace_writer_packet_loss);
}
