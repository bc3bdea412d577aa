/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one recording in the module that serves a session's linux.ftrace,
 * linux.process_stats and linux.inode_file_map. With one for each, every task
 * event would be written twice. Each linux.perf has one to itself, and writes
 * only samples. If a recording fails, it says so and ends.
 */
#ifndef PRODUCER_RECORDING_H
#define PRODUCER_RECORDING_H

#include "producer/config.h"
#include "recorder/recorder.h"

struct recording {
	struct recorder *recorder; /* NULL if none is needed, or it failed */
	struct notes *notes;
	const PerfEventConfig *perf; /* or NULL */
	uint32_t buffers[NR_STREAMS];
	uint64_t ring_size;
	uint32_t drain_ms;
	uint32_t poll_ms;
};

/* Makes the recorder that @configs ask for. All is borrowed. */
void recording_init(struct recording *recording, const GPtrArray *configs,
		    struct smb_arbiter *arbiter, struct notes *notes);
void recording_start(struct recording *recording);

#endif
