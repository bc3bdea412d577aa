/* SPDX-License-Identifier: GPL-2.0-only */
/* Looks inside a kernel event, typed or generic, by the names of its fields. */
#ifndef ANALYSIS_CUT_KERNEL_EVENTS_H
#define ANALYSIS_CUT_KERNEL_EVENTS_H

#include "analysis/splice/steps.h"

/* Absent for an event that we do not know. */
struct proto full_event_name(const struct full_event *event);
/* All zeroes, if it has no such field. */
struct proto_field full_event_field(const struct full_event *event,
				    const char *name);
/* Whether its name begins with one of @prefixes, which ends with NULL. */
bool full_event_is_among(const struct full_event *event,
			 const char *const *prefixes);

#endif
