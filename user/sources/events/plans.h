/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds a plan (plan.h) for each event of a recording, and enables the generic ones. */
#ifndef SOURCES_EVENTS_PLANS_H
#define SOURCES_EVENTS_PLANS_H

#include "capture/control.h"
#include "capture/selection.h"
#include "capture/ring.h"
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

/*
 * Each takes the records of its lane that @span begins with, and returns how many were
 * events. @last is the time of the CPU's last event. One thread may call them at a time.
 * A run ends before a record that initial_follow() has to see.
 */
uint64_t plans_write_plain(const struct plans *plans, struct encoder *encoder,
			   struct span *span, unsigned int cpu, uint64_t *last);
uint64_t plans_write_generic(const struct plans *plans, struct encoder *encoder,
			     struct span *span, unsigned int cpu,
			     uint64_t *last);

#endif
