/* SPDX-License-Identifier: GPL-2.0-only */
/* Recordings without the bridge, so that one costs what the module does. */
#ifndef TORTURE_RECORDING_H
#define TORTURE_RECORDING_H

#include "records.h"

#define SMALLEST_RING 1
#define HEAP_TAG 7

/* Starts as zeroes, but for what the caller wants in @config. */
struct recording {
	struct capture_config config;
	struct control *control;
	struct capture_layout layout;
	struct rings *rings;
	struct census census;
};

#define EVENTS(...) ((char *[]){ __VA_ARGS__, NULL })

/* These two come after the opening. */
void recording_want_everything(struct recording *r);
void recording_want_anything(struct recording *r);

void recording_open(struct recording *r);
/* Opens it if need be, and maps it. */
void recording_configure(struct recording *r);
/* @event is SUBSYSTEM/NAME. */
uint32_t event_id(const char *event);
/* The generic lane, a trigger, a counter, plans and a probe. It needs profiles. */
void recording_add_extras(struct recording *r);
void recording_start(struct recording *r);
/* Every dump. */
bool recording_dump(struct recording *r, GError **error);
/* Of a flight recorder, this takes and reads a snapshot. */
void recording_read(struct recording *r);
/* Waits for the watermark, but not for long, and reads. */
void recording_follow(struct recording *r);
/* Reads the rest. */
void recording_stop(struct recording *r);
void recording_close(struct recording *r);

/* A child that records every event and checks each record, until finish(). */
pid_t start_witness(void);

/* For spawn(): the real program, with the words of that string. */
void exec_ringside(void *words);
/* It records every group and every profile. */
pid_t start_recorder(const char *path);
/* Of those that are configured. */
unsigned int count_recordings(enum ringside_recording_state least);

#endif
