/* SPDX-License-Identifier: GPL-2.0-only */
/* Fills a model's table of waits, by merging what several events say of each. */
#ifndef ANALYSIS_LOAD_WAIT_TABLE_H
#define ANALYSIS_LOAD_WAIT_TABLE_H

#include "analysis/load/tracker.h"
#include "analysis/read/waits.h"

struct wait_table;

struct wait_table *wait_table_new(struct tracker *tracker);
void wait_table_free(struct wait_table *table);

uint32_t wait_table_id(struct wait_table *table, const struct wait *wait);
/* The id of the wait @id with what @stored adds to it. */
uint32_t wait_table_merge(struct wait_table *table, uint32_t id,
			  const struct stored_wait *stored);

#endif
