/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns one writer's chunks back into packets. It trusts none of their bytes. */
#ifndef SERVICE_SEQUENCE_H
#define SERVICE_SEQUENCE_H

#include <trace.pb.h>

#include "smb/abi.h"

struct output;
struct sequence;

struct sequence *sequence_new(uint32_t id, struct output *output,
			      TraceStats *stats);
void sequence_free(struct sequence *sequence);

/* @header is a private copy, since the producer can still change the original. */
void sequence_add(struct sequence *sequence,
		  const struct smb_chunk_header *header, const uint8_t *payload,
		  size_t size);
bool sequence_patch(struct sequence *sequence, uint32_t chunk_id,
		    uint32_t offset, const uint8_t *data);
void sequence_end_patches(struct sequence *sequence, uint32_t chunk_id);

/* Writes out every packet that is whole. */
void sequence_read(struct sequence *sequence);
/* Counts what will now never be whole. */
void sequence_end(struct sequence *sequence);

#endif
