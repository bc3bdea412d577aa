/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens and closes a bundle (a packet of one CPU's events), and each event in it. */
#ifndef SOURCES_EVENTS_BUNDLE_H
#define SOURCES_EVENTS_BUNDLE_H

#include <trace.pb.h>

#include "smb/writer.h"

/*
 * Leaves the packet and its bundle open. @previous_end is the time of the
 * ring's last event, or 0, and @lost counts the events dropped since.
 */
void bundle_begin(struct smb_writer *writer, unsigned int cpu,
		  uint64_t previous_end, uint64_t lost);
void bundle_end(struct smb_writer *writer);

/* Leaves the event's own message open. @field is its number in FtraceEvent. */
void event_open(struct smb_writer *writer, uint64_t time, uint32_t tid,
		uint32_t field);
void event_close(struct smb_writer *writer);

/* An event in the generic form, which event_close() ends. */
void generic_open(struct smb_writer *writer, uint64_t time, uint32_t tid,
		  const char *name);
void generic_text(struct smb_writer *writer, const char *name,
		  const char *text);
void generic_number(struct smb_writer *writer, const char *name, int64_t value);

#endif
