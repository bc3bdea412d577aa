/* SPDX-License-Identifier: GPL-2.0-only */
/* A queue of copies of records, which a flight recorder applies only later. */
#ifndef RECORDER_JOURNAL_H
#define RECORDER_JOURNAL_H

#include "capture/merge.h"

/* Starts as zeroes. */
struct journal {
	GQueue records; /* each followed by its data */
	size_t size;
};

/* The data of a profile's record is a struct profile_event. */
void journal_add(struct journal *journal, const struct merged_record *record);
/* NULL if it is empty. */
const struct merged_record *journal_first(struct journal *journal);
void journal_drop_first(struct journal *journal);
bool journal_is_full(const struct journal *journal);
void journal_clear(struct journal *journal);

#endif
