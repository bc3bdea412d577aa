/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What was asked for and is missing from a trace, beside its lost events. Each is
 * told in the trace, the summary and the status, and fails --strict.
 */
#ifndef RECORDER_OMISSIONS_H
#define RECORDER_OMISSIONS_H

#include <glib.h>

#include "smb/writer.h"

enum omission {
	OMIT_KPROBES,
	OMIT_KPROBE_HITS,
	OMIT_CONTESTED,
	OMIT_THROTTLED,
	OMIT_LATE_CPUS,
	OMIT_LATE_MODULE,
	OMIT_PROC,
	OMIT_TRACEFS,
	OMIT_SYMBOLS,
	OMIT_HOOKS,
	OMIT_OPERANDS,
	OMIT_SKIPPED,
	OMIT_MARKERS,
	OMIT_CPUFREQ,
	OMIT_CGROUPS,
	OMIT_FILTER,
	OMIT_UNREAD,
	OMIT_UNPARSED,
	OMIT_SILENT_HEAPS,
	OMIT_HEAP_SAMPLES,
	OMIT_HISTORY,
	OMIT_TRIGGER,
	OMIT_UNTIMED,
	OMIT_SNAPSHOT,
	NR_OMISSIONS
};

/* In place of a time: it holds from here to the end. */
#define FOR_GOOD UINT64_MAX

/* Starts as zeros. It has no pointers, so a snapshot's writer can hand it back. */
struct omissions {
	char messages[NR_OMISSIONS][256];
	uint64_t until[NR_OMISSIONS]; /* when it last held, or 0 */
	bool is_written;
};

/* Replaces an earlier message of the same cause. */
void omit(struct omissions *omissions, enum omission cause, uint64_t until,
	  const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Those that have held since @time. */
struct omissions omissions_since(const struct omissions *omissions,
				 uint64_t time);
bool omissions_any(const struct omissions *omissions);
/* A word for scripts. */
const char *omission_name(enum omission cause);

/* Writes those that have held since @since, if there are any. */
void omissions_write(struct omissions *omissions, struct smb_writer *writer,
		     uint64_t since, uint64_t time);

#define for_each_omission(cause, omissions)                          \
	for (enum omission cause = 0; cause < NR_OMISSIONS; cause++) \
		if ((omissions)->until[cause])

#endif
