/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Perfetto's shared memory buffer: an array of pages, each divided into equal
 * chunks. One atomic word in a page holds its layout and its chunks' states,
 * and a chunk's state says who may touch it:
 *
 *   FREE -> BEING_WRITTEN -> COMPLETE -> BEING_READ -> FREE
 *       producer       producer     service       service
 */
#ifndef SMB_ABI_H
#define SMB_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct smb {
	uint8_t *base;
	uint32_t pages;
	uint32_t page_size;
};

/* Named for the number of chunks in a page. */
enum smb_layout {
	SMB_LAYOUT_NONE,
	SMB_LAYOUT_1,
	SMB_LAYOUT_2,
	SMB_LAYOUT_4,
	SMB_LAYOUT_7,
	SMB_LAYOUT_14,
};

enum smb_state {
	SMB_FREE,
	SMB_BEING_WRITTEN,
	SMB_BEING_READ,
	SMB_COMPLETE,
};

/* The payload is fragments of packets, each behind its length as a varint. */
struct smb_chunk_header {
	uint32_t id;
	uint16_t writer;
	uint16_t fragments; /* the count, and these flags */
	uint8_t payload[];
};

#define SMB_FRAGMENTS_MAX 0x03ff
#define SMB_FIRST_CONTINUES 0x0400
#define SMB_LAST_CONTINUES 0x0800
#define SMB_NEEDS_PATCHES 0x1000

/* A length is a varint padded to four bytes, so that it can be patched later. */
#define SMB_LENGTH_SIZE 4
/* As a fragment's length: the writer gave up on this packet. */
#define SMB_LENGTH_DROPPED 0x0fffffff

#define SMB_WRITER_MAX 32767

struct smb_chunk {
	struct smb_chunk_header *header;
	uint32_t capacity; /* of the payload */
	uint32_t page;
	uint32_t index;
};

/* The size includes the chunk's header. */
size_t smb_chunk_size(const struct smb *smb, enum smb_layout layout);

/* Takes a free chunk of @page, unless that is in use with another layout. */
bool smb_begin_write(const struct smb *smb, uint32_t page,
		     enum smb_layout layout, struct smb_chunk *chunk);
void smb_end_write(const struct smb *smb, const struct smb_chunk *chunk);

/* Fails unless @page and @index, which may be anything, name a complete one. */
bool smb_begin_read(const struct smb *smb, uint32_t page, uint32_t index,
		    struct smb_chunk *chunk);
void smb_end_read(const struct smb *smb, const struct smb_chunk *chunk);

#endif
