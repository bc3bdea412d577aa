/* SPDX-License-Identifier: GPL-2.0-only */
/* Why a flight recorder takes a snapshot. */
#ifndef RECORDER_TRIGGER_H
#define RECORDER_TRIGGER_H

#include <stdbool.h>
#include <stdint.h>

#include "uapi/triggers.h"

struct trigger {
	uint64_t time;
	char text[160];
	bool is_incident; /* and not a request for a routine snapshot */
	bool is_fatal;	  /* a crash or an OOM kill */

	/* The thread that it is about, or zeros. */
	uint32_t tid;
	uint32_t tgid;
	char comm[RINGSIDE_COMM_SIZE];
	uint64_t waited;
	uint32_t status;
};

/* As --trigger spells them. */
extern const char *const trigger_kinds[RINGSIDE_NR_TRIGGERS];
extern const char *const trigger_waits[RINGSIDE_NR_WAIT_KINDS];

/* False if @record is of no known kind. */
bool trigger_from_record(struct trigger *trigger,
			 const struct ringside_trigger *record, uint64_t time);

#endif
