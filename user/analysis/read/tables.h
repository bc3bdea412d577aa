/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The interned strings and stacks of a packet sequence, between two clears of its
 * state. Tables only grow, so a packet can look things up long after it was read.
 */
#ifndef ANALYSIS_READ_TABLES_H
#define ANALYSIS_READ_TABLES_H

#include "analysis/read/names.h"

struct tables;

/* What it lacks is looked up in @shared, which may be NULL. */
struct tables *tables_new(struct names *names, struct tables *shared);
void tables_free(struct tables *tables);

void tables_add(struct tables *tables, struct proto interned_data);
/* From the tables that an older ProfilePacket has inside it. */
void tables_add_profile(struct tables *tables, struct proto profile);

/* @table is a field of InternedData. What is not defined is absent, or 0. */
struct proto tables_entry(struct tables *tables, uint32_t table, uint64_t iid);
uint32_t tables_name(struct tables *tables, uint32_t table, uint64_t iid);
/* The id of its struct lines. */
uint32_t tables_stack(struct tables *tables, uint64_t iid);

#endif
