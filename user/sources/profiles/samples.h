/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the CPU profile's samples as packets. */
#ifndef SOURCES_PROFILES_SAMPLES_H
#define SOURCES_PROFILES_SAMPLES_H

#include "capture/merge.h"
#include "sources/profiles/event.h"

struct samples;

/* @writer is for nothing else. @timebase's strings are borrowed. */
struct samples *samples_new(struct smb_writer *writer, const Timebase *timebase,
			    unsigned int cpus);
void samples_free(struct samples *samples);

/* Needed before the first sample. */
void samples_restate(struct samples *samples, bool new_sequence);
/* @record's data is a struct profile_event. */
void samples_write(struct samples *samples, const struct merged_record *record);
/* Reports that records of any profile were lost. */
void samples_write_loss(struct samples *samples,
			const struct merged_record *record);

#endif
