/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes starting values for events that report only changes, such as frequencies. */
#ifndef SOURCES_EVENTS_INITIAL_H
#define SOURCES_EVENTS_INITIAL_H

#include "sources/events/plans.h"

struct initial;

/* Borrows both. */
struct initial *initial_new(const GArray *selection, const struct plans *plans);
void initial_free(struct initial *initial);

/*
 * Writes the values as they are now. They are dated back to @since, unless an
 * event of their kind has been written.
 */
void initial_write(struct initial *initial, struct smb_writer *writer,
		   uint64_t since, uint64_t now);

/* Shows it a record of a hot ring, in any order. */
void initial_follow(struct initial *initial, const struct ringside_event *event,
		    uint64_t time);
/* After a snapshot's events: writes the values that came before them. */
void initial_write_earliest(struct initial *initial, struct smb_writer *writer,
			    uint64_t since, uint64_t now);

static inline bool initial_follows(uint8_t type)
{
	return type == RINGSIDE_REC_cpu_frequency ||
	       type == RINGSIDE_REC_cpu_frequency_limits;
}

#endif
