// SPDX-License-Identifier: GPL-2.0-only
/* A producer's writes to the shared buffer, and its commits, in any order. */

#include <commit_data_request.pb.h>

#include "../fuzz.h"
#include "service/embedded.h"
#include "smb/arbiter.h"

#define BLOB 1000

/* The input's fields. A write is an offset and the bytes to put there. */
enum {
	WRITE = 1,
	COMMIT
};
enum {
	OFFSET = 1,
	BYTES
};

static void write_shared(const struct smb *smb, struct proto write)
{
	size_t size = (size_t)smb->pages * smb->page_size;
	size_t offset = proto_number(write, OFFSET) % size;
	struct proto bytes = proto_bytes(write, BYTES);

	if (bytes.pos)
		memcpy(smb->base + offset, bytes.pos,
		       MIN(proto_size(bytes), size - offset));
}

static void run(struct proto input, char *text)
{
	struct sink sink = sink_open();

	smb_arbiter_add_writer(sink.arbiter, EMBEDDED_BUFFER);
	embedded_request_flush(sink.service);
	proto_for_all(step, input) {
		if (step.tag == WRITE)
			write_shared(&sink.service->smb, step.bytes);
		else if (step.tag == COMMIT)
			sink.service->commit(sink.service, step.bytes.pos,
					     proto_size(step.bytes));
	}
	embedded_end(sink.service);
	sink_free(&sink);
}

static GByteArray *steps;
static typeof(((struct service *)0)->commit) real_commit;

static void note_write(const struct smb *smb, size_t offset, size_t size)
{
	g_autoptr(GByteArray) write = g_byte_array_new();

	append_number(write, OFFSET, offset);
	append_field(write, BYTES, smb->base + offset, size);
	append_field(steps, WRITE, write->data, write->len);
}

/* The seeds' writer never leaves the first page. */
static void note_commit(struct service *service, const uint8_t *request,
			size_t size)
{
	size_t chunk_size = smb_chunk_size(&service->smb, SMB_LAYOUT_14);
	struct proto commit = { request, request + size };

	note_write(&service->smb, 0, sizeof(uint32_t));
	proto_for_each(move, commit, CommitDataRequest_chunks_to_move_tag) {
		uint64_t index = proto_number(
			move.bytes, CommitDataRequest_ChunksToMove_chunk_tag);

		note_write(&service->smb, sizeof(uint64_t) + index * chunk_size,
			   chunk_size);
	}
	append_field(steps, COMMIT, request, size);
	real_commit(service, request, size);
}

/* Whole packets, and then those that are split and patched. */
static void seed(void)
{
	static const char blob[800];

	for (size_t size = 1; size <= sizeof(blob); size *= 5) {
		g_autoptr(GByteArray) bytes = steps = g_byte_array_new();
		struct sink sink = sink_open();

		real_commit = sink.service->commit;
		sink.service->commit = note_commit;
		for (int packet = 0; packet < 3; packet++) {
			smb_packet_begin(sink.writer);
			smb_message_begin(sink.writer, BLOB);
			smb_write_bytes(sink.writer, BLOB, blob, size);
			smb_message_end(sink.writer);
			smb_packet_end(sink.writer);
			smb_arbiter_commit(sink.arbiter, packet);
		}
		sink_close(&sink);
		add_seed(bytes->data, bytes->len);
	}
}

const struct target chunks_target = { "chunks", run, seed, true };
