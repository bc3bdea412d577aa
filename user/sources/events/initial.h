/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes starting values for events that report only changes, such as frequencies. */
#ifndef SOURCES_EVENTS_INITIAL_H
#define SOURCES_EVENTS_INITIAL_H

#include "sources/events/plans.h"

/*
 * The present values from sysfs and debugfs, as events of no task, for those in
 * @selection. They are dated @since, or @now if the trace shows a change.
 */
void initial_write(struct smb_writer *writer, const GArray *selection,
		   const struct plans *plans, uint64_t since, uint64_t now);

#endif
