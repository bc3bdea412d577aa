/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns text written to trace_marker into print events, in atrace's format. */
#ifndef SOURCES_EVENTS_MARKERS_H
#define SOURCES_EVENTS_MARKERS_H

#include "smb/writer.h"
#include "uapi/records.h"

/*
 * Returns @text in atrace's format, for the caller to free. Plain text becomes
 * an instant, and @own_tgid, the writer's pid in its namespace, becomes @tgid.
 */
char *marker_text(const char *text, uint32_t tgid, uint32_t own_tgid);
/* As an event of the open bundle. @size is the record's. */
void marker_write(struct smb_writer *writer, uint64_t time,
		  const struct ringside_text *record, size_t size);

#endif
