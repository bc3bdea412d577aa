// SPDX-License-Identifier: GPL-2.0-only

#include <commit_data_request.pb.h>
#include <glib.h>
#include <pb_encode.h>

#include "smb/arbiter.h"
#include "smb/service.h"
#include "wire/message.h"

/* Few enough that the chunks are still in the cache when they are moved. */
#define MOVES_PER_COMMIT 8
/* As a chunk's page: it is on the heap, and will be committed as a copy. */
#define NO_PAGE UINT32_MAX

struct given {
	struct smb_chunk chunk;
	size_t used;
	uint32_t buffer;
};

struct smb_arbiter {
	struct service *service;
	GMutex lock;	     /* protects this struct and the service */
	GHashTable *writers; /* the ids in use */
	uint16_t last_writer;
	GArray *held; /* of struct given, in order, while they await patches */
	CommitDataRequest request;
};

struct smb_arbiter *smb_arbiter_new(struct service *service)
{
	struct smb_arbiter *arbiter = g_new0(struct smb_arbiter, 1);

	arbiter->service = service;
	g_mutex_init(&arbiter->lock);
	arbiter->writers = g_hash_table_new(NULL, NULL);
	arbiter->held = g_array_new(FALSE, FALSE, sizeof(struct given));
	return arbiter;
}

void smb_arbiter_free(struct smb_arbiter *arbiter)
{
	g_hash_table_unref(arbiter->writers);
	g_array_unref(arbiter->held);
	g_mutex_clear(&arbiter->lock);
	g_free(arbiter);
}

void smb_arbiter_commit(struct smb_arbiter *arbiter, uint64_t flush_id)
{
	CommitDataRequest *request = &arbiter->request;
	uint8_t bytes[CommitDataRequest_size];
	pb_ostream_t stream = pb_ostream_from_buffer(bytes, sizeof(bytes));

	request->has_flush_request_id = flush_id;
	request->flush_request_id = flush_id;
	if (!pb_encode(&stream, CommitDataRequest_fields, request))
		g_error("cannot encode a commit: %s", PB_GET_ERROR(&stream));

	request->chunks_to_move_count = 0;
	request->chunks_to_patch_count = 0;
	if (stream.bytes_written)
		arbiter->service->commit(arbiter->service, bytes,
					 stream.bytes_written);
}

bool smb_arbiter_congested(struct smb_arbiter *arbiter)
{
	return arbiter->service->congested(arbiter->service);
}

uint16_t smb_arbiter_add_writer(struct smb_arbiter *arbiter, uint32_t buffer)
{
	struct service *service = arbiter->service;
	unsigned int count = g_hash_table_size(arbiter->writers);

	/* With more pages than writers, a commit always leaves one page free. */
	g_assert(service->commit_copy || count < service->smb.pages);
	if (count == SMB_WRITER_MAX)
		return 0;

	/* Ids are reused late, as the service may still hold a freed one's chunks. */
	do
		arbiter->last_writer =
			arbiter->last_writer % SMB_WRITER_MAX + 1;
	while (!g_hash_table_add(arbiter->writers,
				 GUINT_TO_POINTER(arbiter->last_writer)));

	service->register_writer(service, arbiter->last_writer, buffer);
	return arbiter->last_writer;
}

void smb_arbiter_remove_writer(struct smb_arbiter *arbiter, uint16_t writer)
{
	struct service *service = arbiter->service;

	g_hash_table_remove(arbiter->writers, GUINT_TO_POINTER(writer));
	if (service->unregister_writer) {
		smb_arbiter_commit(arbiter, 0);
		service->unregister_writer(service, writer);
	}
}

/* Searches from the first page, so that the same few stay in the CPU's cache. */
static bool take_shared(const struct smb *smb, enum smb_layout layout,
			struct smb_chunk *chunk)
{
	for (uint32_t page = 0; page < smb->pages; page++)
		if (smb_begin_write(smb, page, layout, chunk))
			return true;
	return false;
}

void smb_arbiter_take(struct smb_arbiter *arbiter, enum smb_layout layout,
		      struct smb_chunk *chunk)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker)
		locked = g_mutex_locker_new(&arbiter->lock);
	const struct smb *smb = &arbiter->service->smb;
	size_t size;

	if (take_shared(smb, layout, chunk))
		return;
	smb_arbiter_commit(arbiter, 0);
	if (take_shared(smb, layout, chunk))
		return;

	/* The buffer is full, so use the heap. Congestion will soon pause the writers. */
	g_assert(arbiter->service->commit_copy);
	size = smb_chunk_size(smb, layout);
	*chunk = (struct smb_chunk){
		.header = g_malloc(size),
		.capacity = size - sizeof(*chunk->header),
		.page = NO_PAGE,
	};
}

static void give_copy(struct smb_arbiter *arbiter,
		      const struct smb_chunk *chunk, size_t used,
		      uint32_t buffer)
{
	/* The writer's earlier chunks go first. */
	smb_arbiter_commit(arbiter, 0);
	arbiter->service->commit_copy(arbiter->service, chunk->header,
				      sizeof(*chunk->header) + used, buffer);
	g_free(chunk->header);
}

static void hand_over(struct smb_arbiter *arbiter,
		      const struct smb_chunk *chunk, size_t used,
		      uint32_t buffer)
{
	CommitDataRequest *request = &arbiter->request;

	if (chunk->page == NO_PAGE) {
		give_copy(arbiter, chunk, used, buffer);
		return;
	}

	smb_end_write(&arbiter->service->smb, chunk);
	request->chunks_to_move[request->chunks_to_move_count++] =
		(CommitDataRequest_ChunksToMove){
			SET(page, chunk->page),
			SET(chunk, chunk->index),
			SET(target_buffer, buffer),
		};

	if (request->chunks_to_move_count == MOVES_PER_COMMIT)
		smb_arbiter_commit(arbiter, 0);
}

/* Hands over a writer's chunks, up to the first that still awaits a patch. */
static void hand_over_held(struct smb_arbiter *arbiter, uint16_t writer)
{
	for (unsigned int i = 0; i < arbiter->held->len;) {
		struct given given =
			g_array_index(arbiter->held, struct given, i);

		if (given.chunk.header->writer != writer) {
			i++;
			continue;
		}
		if (given.chunk.header->fragments & SMB_NEEDS_PATCHES)
			return;
		g_array_remove_index(arbiter->held, i);
		hand_over(arbiter, &given.chunk, given.used, given.buffer);
	}
}

/*
 * A patch fails if its chunk has met a full buffer, which importers report as
 * damage. So if spare chunks can come from the heap, we hold and patch them here.
 */
static bool patches_in_place(const struct smb_arbiter *arbiter)
{
	return arbiter->service->commit_copy;
}

void smb_arbiter_give(struct smb_arbiter *arbiter,
		      const struct smb_chunk *chunk, size_t used,
		      uint32_t buffer)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker)
		locked = g_mutex_locker_new(&arbiter->lock);
	struct given given = { *chunk, used, buffer };

	if (patches_in_place(arbiter)) {
		g_array_append_val(arbiter->held, given);
		hand_over_held(arbiter, chunk->header->writer);
	} else {
		hand_over(arbiter, chunk, used, buffer);
	}
}

static void patch_held(struct smb_arbiter *arbiter,
		       const struct smb_patch *patch)
{
	for (unsigned int i = 0; i < arbiter->held->len; i++) {
		struct smb_chunk_header *header =
			g_array_index(arbiter->held, struct given, i)
				.chunk.header;

		if (header->writer != patch->writer ||
		    header->id != patch->chunk_id)
			continue;
		memcpy(header->payload + patch->offset, patch->data,
		       sizeof(patch->data));
		if (!patch->more)
			header->fragments &= ~SMB_NEEDS_PATCHES;
	}
	hand_over_held(arbiter, patch->writer);
}

static CommitDataRequest_ChunkToPatch *entry_for(struct smb_arbiter *arbiter,
						 const struct smb_patch *patch)
{
	CommitDataRequest *request = &arbiter->request;
	CommitDataRequest_ChunkToPatch *entry;
	pb_size_t count = request->chunks_to_patch_count;

	if (count) {
		entry = &request->chunks_to_patch[count - 1];
		if (entry->writer_id == patch->writer &&
		    entry->chunk_id == patch->chunk_id &&
		    entry->patches_count < G_N_ELEMENTS(entry->patches))
			return entry;
	}

	if (count == G_N_ELEMENTS(request->chunks_to_patch))
		smb_arbiter_commit(arbiter, 0);

	entry = &request->chunks_to_patch[request->chunks_to_patch_count++];
	*entry = (CommitDataRequest_ChunkToPatch){
		SET(target_buffer, patch->buffer),
		SET(writer_id, patch->writer),
		SET(chunk_id, patch->chunk_id),
		.has_has_more_patches = true,
	};
	return entry;
}

static void send_patch(struct smb_arbiter *arbiter,
		       const struct smb_patch *patch)
{
	CommitDataRequest_ChunkToPatch *entry = entry_for(arbiter, patch);
	CommitDataRequest_ChunkToPatch_Patch *slot =
		&entry->patches[entry->patches_count++];

	slot->has_offset = true;
	slot->offset = patch->offset;
	slot->has_data = true;
	slot->data.size = sizeof(patch->data);
	memcpy(slot->data.bytes, patch->data, sizeof(patch->data));
	entry->has_more_patches = patch->more;
}

void smb_arbiter_patch(struct smb_arbiter *arbiter,
		       const struct smb_patch *patch)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker)
		locked = g_mutex_locker_new(&arbiter->lock);

	if (patches_in_place(arbiter))
		patch_held(arbiter, patch);
	else
		send_patch(arbiter, patch);
}
