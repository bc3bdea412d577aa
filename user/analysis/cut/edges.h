/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What each thread is doing at the two ends of a window. One pass finds that out, and
 * the next writes it as made-up switches and dumps of sleepers.
 */
#ifndef ANALYSIS_CUT_EDGES_H
#define ANALYSIS_CUT_EDGES_H

#include "analysis/cut/bounds.h"

struct edges;

struct edges *edges_new(const struct bounds *bounds);
void edges_free(struct edges *edges);

void edges_follow_bundle(struct edges *edges, const struct spot *spot,
			 const struct steps *steps);
void edges_follow_sleepers(struct edges *edges, const struct spot *spot);

/* Call this between the two passes. It writes all that needs no packet of the trace. */
void edges_write_start(struct edges *edges, struct outlet *outlet);
/* Writes the sleepers whose waits are in this packet's @table. */
void edges_write_sleepers(const struct edges *edges, const struct spot *spot,
			  struct proto table, struct outlet *outlet);
/* Whether the event at @place says where a thread is blocked as the window begins. */
bool edges_need_reason(const struct edges *edges, uint64_t place);

#endif
