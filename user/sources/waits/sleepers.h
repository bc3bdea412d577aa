/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's dump of the threads that are asleep, kept until a file wants it. */
#ifndef SOURCES_WAITS_SLEEPERS_H
#define SOURCES_WAITS_SLEEPERS_H

#include "capture/control.h"
#include "smb/writer.h"
#include "tables/mounts.h"

struct sleepers;

struct sleepers *sleepers_new(struct mounts *mounts);
void sleepers_free(struct sleepers *sleepers);

/* Replaces the last dump. */
bool sleepers_take(struct sleepers *sleepers, struct control *control,
		   GError **error);
/* Writes it, unless it may take more than @room bytes. */
void sleepers_write(struct sleepers *sleepers, struct smb_writer *writer,
		    uint64_t room);

#endif
