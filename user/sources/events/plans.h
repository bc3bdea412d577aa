/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds a plan (plan.h) for each event of a recording, and enables the generic ones. */
#ifndef SOURCES_EVENTS_PLANS_H
#define SOURCES_EVENTS_PLANS_H

#include "capture/control.h"
#include "capture/selection.h"
#include "sources/events/encoder.h"

struct plans;

/* It starts with the plans of the fast lane. */
struct plans *plans_new(void);
void plans_free(struct plans *plans);

/* An event that is not required and fails is skipped, with a line in @warnings. */
bool plans_read(struct plans *plans, const struct catalog *catalog,
		const GArray *selection, GPtrArray *warnings, GError **error);
/* Adds what was read to @control's configured recording. */
bool plans_enable(struct plans *plans, struct control *control,
		  GPtrArray *warnings, GError **error);

bool plans_name_functions(const struct plans *plans);
bool plans_name_inodes(const struct plans *plans);
/* Whether any record has yet become that event of the generic lane. */
bool plans_have_written(const struct plans *plans, const char *event);

/* @record has @size bytes and is whole. False if no plan describes it. */
bool plans_write(const struct plans *plans, const struct encoder *encoder,
		 const void *record, size_t size, struct origin *origin);

#endif
