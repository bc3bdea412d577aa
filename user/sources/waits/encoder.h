/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gathers the texts, objects and waits of one WaitTable. Each is encoded when it is
 * first seen, and is found again by the module's own bytes for it.
 */
#ifndef SOURCES_WAITS_ENCODER_H
#define SOURCES_WAITS_ENCODER_H

#include "smb/writer.h"
#include "sources/waits/objects.h"

struct wait_encoder;

/* @lock guards @mounts, and is NULL if only one thread uses that. */
struct wait_encoder *wait_encoder_new(struct mounts *mounts, GMutex *lock);
void wait_encoder_free(struct wait_encoder *encoder);

/* These give a reference to a wait, which holds until the table is written. */
uint32_t wait_of_site(struct wait_encoder *encoder, uint16_t site);
uint32_t wait_of_ending(struct wait_encoder *encoder,
			enum ringside_ending ending);
uint32_t wait_of_waking(struct wait_encoder *encoder,
			const struct ringside_long_waking *record, size_t size);
uint32_t wait_of_sleeper(struct wait_encoder *encoder,
			 const struct raw_wait *raw);

/* Such as "recvfrom tcp 127.0.0.1:5432". NULL if the wait is in no call. */
char *wait_label(struct wait_encoder *encoder, const struct raw_wait *raw);

bool wait_encoder_is_empty(const struct wait_encoder *encoder);
/* Writes them as fields of the open message, and starts afresh. */
void wait_encoder_write(struct wait_encoder *encoder,
			struct smb_writer *writer);

#endif
