/* SPDX-License-Identifier: GPL-2.0-only */
/* Hands chunks of the shared buffer to writers, and commits full ones in batches. */
#ifndef SMB_ARBITER_H
#define SMB_ARBITER_H

#include "smb/abi.h"

struct service;
struct smb_arbiter;

struct smb_patch {
	uint32_t buffer;
	uint16_t writer;
	uint32_t chunk_id;
	uint32_t offset;
	uint8_t data[SMB_LENGTH_SIZE];
	bool more; /* further patches to this chunk will follow */
};

struct smb_arbiter *smb_arbiter_new(struct service *service);
void smb_arbiter_free(struct smb_arbiter *arbiter);

/* Sends what is batched, and acknowledges @flush_id unless that is 0. */
void smb_arbiter_commit(struct smb_arbiter *arbiter, uint64_t flush_id);
bool smb_arbiter_congested(struct smb_arbiter *arbiter);

/* Returns an id, or 0 if all are in use. A writer holds one chunk at a time. */
uint16_t smb_arbiter_add_writer(struct smb_arbiter *arbiter, uint32_t buffer);
void smb_arbiter_remove_writer(struct smb_arbiter *arbiter, uint16_t writer);

/* Writers on different threads may call these three at once. */
/* Never waits for the service, and never fails. */
void smb_arbiter_take(struct smb_arbiter *arbiter, enum smb_layout layout,
		      struct smb_chunk *chunk);
/* @used bytes of its payload have been written. */
void smb_arbiter_give(struct smb_arbiter *arbiter,
		      const struct smb_chunk *chunk, size_t used,
		      uint32_t buffer);
void smb_arbiter_patch(struct smb_arbiter *arbiter,
		       const struct smb_patch *patch);

#endif
