/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes starting values for events that report only changes, such as frequencies. */
#ifndef SOURCES_EVENTS_INITIAL_H
#define SOURCES_EVENTS_INITIAL_H

#include "sources/events/plans.h"

/*
 * Writes the present values, from sysfs and debugfs, for the events in
 * @selection. Each is dated @since, unless such an event has been recorded: the
 * value may then have changed, so it is dated @now.
 */
void initial_write(struct smb_writer *writer, const GArray *selection,
		   const struct plans *plans, uint64_t since, uint64_t now);

#endif
