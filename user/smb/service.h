/* SPDX-License-Identifier: GPL-2.0-only */
/* The receiver of finished chunks: either our own file writer or Perfetto's traced. */
#ifndef SMB_SERVICE_H
#define SMB_SERVICE_H

#include "smb/abi.h"

struct service {
	struct smb smb;

	/* From now on @writer may commit to @buffer, and to no other. */
	void (*register_writer)(struct service *service, uint16_t writer,
				uint32_t buffer);
	/* NULL if the service does not outlive its writers. */
	void (*unregister_writer)(struct service *service, uint16_t writer);
	/* An encoded CommitDataRequest. */
	void (*commit)(struct service *service, const uint8_t *request,
		       size_t size);
	/*
	 * Takes a chunk, with its header, that found no room in the shared
	 * buffer. NULL if chunks are always free when their commit returns.
	 */
	void (*commit_copy)(struct service *service, const void *chunk,
			    size_t size, uint32_t buffer);
	/* Whether data is piling up, so that the caller should pause its writing. */
	bool (*congested)(struct service *service);
};

#endif
