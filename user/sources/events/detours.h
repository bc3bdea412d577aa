/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the samples of detours, and what cgroups do to their tasks, as generic events. */
#ifndef SOURCES_EVENTS_DETOURS_H
#define SOURCES_EVENTS_DETOURS_H

#include "capture/merge.h"
#include "smb/writer.h"
#include "tables/cgroups.h"

/* Both write into the open bundle. Only one thread at a time may call the first. */
void detour_write(struct smb_writer *writer, uint64_t time,
		  const struct ringside_detour *record);
/* For a memory limit, an OOM kill or a freeze. */
void restraint_write(struct smb_writer *writer, struct cgroups *cgroups,
		     const struct merged_record *record);

#endif
