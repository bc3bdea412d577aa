// SPDX-License-Identifier: GPL-2.0-only

#include <commit_data_request.pb.h>
#include <glib.h>
#include <unistd.h>

#include "service/embedded.h"
#include "service/output.h"
#include "service/sequence.h"
#include "wire/message.h"

/* As in Perfetto's service. The writers' sequences follow it. */
#define OWN_SEQUENCE 1

struct embedded {
	struct service service;
	struct output *output;
	GHashTable *sequences; /* by the id of a writer that may use the buffer */
	TraceStats stats;
};

static struct embedded *embedded_of(struct service *service)
{
	return (struct embedded *)service;
}

static void register_writer(struct service *service, uint16_t writer,
			    uint32_t buffer)
{
	struct embedded *e = embedded_of(service);

	if (buffer == EMBEDDED_BUFFER && writer && writer <= SMB_WRITER_MAX)
		g_hash_table_insert(e->sequences, GUINT_TO_POINTER(writer),
				    sequence_new(OWN_SEQUENCE + writer,
						 e->output, &e->stats));
}

/* NULL unless @writer is allowed to write to @buffer. */
static struct sequence *permitted(struct embedded *e, uint32_t writer,
				  uint32_t buffer)
{
	if (buffer != EMBEDDED_BUFFER)
		return NULL;
	return g_hash_table_lookup(e->sequences, GUINT_TO_POINTER(writer));
}

static void move_chunk(struct embedded *e,
		       const CommitDataRequest_ChunksToMove *move)
{
	struct smb_chunk_header header;
	struct smb_chunk chunk;
	struct sequence *seq;

	if (!smb_begin_read(&e->service.smb, move->page, move->chunk, &chunk)) {
		e->stats.buffer_stats[0].abi_violations++;
		return;
	}

	header = *chunk.header;
	seq = permitted(e, header.writer, move->target_buffer);
	if (seq)
		sequence_add(seq, &header, chunk.header->payload,
			     chunk.capacity);
	else
		e->stats.chunks_discarded++;
	smb_end_read(&e->service.smb, &chunk);
}

static void patch_chunk(struct embedded *e,
			const CommitDataRequest_ChunkToPatch *entry)
{
	struct sequence *seq =
		permitted(e, entry->writer_id, entry->target_buffer);
	bool settled = seq && !entry->has_more_patches;

	for (pb_size_t i = 0; i < entry->patches_count; i++) {
		const CommitDataRequest_ChunkToPatch_Patch *patch =
			&entry->patches[i];

		if (!seq || patch->data.size != SMB_LENGTH_SIZE) {
			e->stats.patches_discarded++;
			settled = false;
		} else if (sequence_patch(seq, entry->chunk_id, patch->offset,
					  patch->data.bytes)) {
			e->stats.buffer_stats[0].patches_succeeded++;
		} else {
			e->stats.buffer_stats[0].patches_failed++;
			settled = false;
		}
	}
	if (settled)
		sequence_end_patches(seq, entry->chunk_id);
}

static void for_each_sequence(struct embedded *e,
			      void (*visit)(struct sequence *seq))
{
	GHashTableIter iter;
	void *seq;

	g_hash_table_iter_init(&iter, e->sequences);
	while (g_hash_table_iter_next(&iter, NULL, &seq))
		visit(seq);
}

static void commit(struct service *service, const uint8_t *bytes, size_t size)
{
	pb_istream_t stream = pb_istream_from_buffer(bytes, size);
	struct embedded *e = embedded_of(service);
	CommitDataRequest request;

	if (!pb_decode(&stream, CommitDataRequest_fields, &request)) {
		e->stats.buffer_stats[0].abi_violations++;
		return;
	}

	for (pb_size_t i = 0; i < request.chunks_to_move_count; i++)
		move_chunk(e, &request.chunks_to_move[i]);
	for (pb_size_t i = 0; i < request.chunks_to_patch_count; i++)
		patch_chunk(e, &request.chunks_to_patch[i]);
	for_each_sequence(e, sequence_read);

	/* Flush ids count up, so an answer also covers all earlier requests. */
	if (request.flush_request_id > e->stats.flushes_succeeded &&
	    request.flush_request_id <= e->stats.flushes_requested) {
		e->stats.flushes_succeeded = request.flush_request_id;
		output_flush(e->output);
	}
}

static bool congested(struct service *service)
{
	return output_congested(embedded_of(service)->output);
}

static void write_stats(struct embedded *e)
{
	TracePacket packet = {
		SET(trace_stats, e->stats),
		SET(trusted_uid, (int32_t)geteuid()),
		SET(trusted_packet_sequence_id, OWN_SEQUENCE),
	};
	g_autoptr(GByteArray) bytes = g_byte_array_new();

	wire_append(bytes, TracePacket_fields, &packet);
	output_packet(e->output, bytes->data, bytes->len, "", 0);
}

struct service *embedded_new(struct output *output, uint32_t pages,
			     uint32_t page_size)
{
	struct embedded *e = g_new0(struct embedded, 1);

	e->service = (struct service){
		.smb = { g_malloc0_n(pages, page_size), pages, page_size },
		.register_writer = register_writer,
		.commit = commit,
		.congested = congested,
	};
	e->output = output;
	e->sequences = g_hash_table_new_full(NULL, NULL, NULL,
					     (GDestroyNotify)sequence_free);
	e->stats.producers_connected = 1;
	e->stats.total_buffers = 1;
	e->stats.buffer_stats_count = 1;

	write_stats(e);
	return &e->service;
}

void embedded_free(struct service *service)
{
	struct embedded *e = embedded_of(service);

	g_hash_table_unref(e->sequences);
	g_free(service->smb.base);
	g_free(e);
}

uint64_t embedded_request_flush(struct service *service)
{
	return ++embedded_of(service)->stats.flushes_requested;
}

void embedded_end(struct service *service)
{
	struct embedded *e = embedded_of(service);
	TraceStats *stats = &e->stats;

	for_each_sequence(e, sequence_end);
	stats->flushes_failed =
		stats->flushes_requested - stats->flushes_succeeded;
	stats->final_flush_outcome =
		stats->flushes_failed ?
			TraceStats_FinalFlushOutcome_FINAL_FLUSH_FAILED :
			TraceStats_FinalFlushOutcome_FINAL_FLUSH_SUCCEEDED;

	write_stats(e);
	output_flush(e->output);
}

const TraceStats *embedded_stats(struct service *service)
{
	return &embedded_of(service)->stats;
}
