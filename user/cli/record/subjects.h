/* SPDX-License-Identifier: GPL-2.0-only */
/* Ends a recording of -p when the last of those processes has exited. */
#ifndef CLI_RECORD_SUBJECTS_H
#define CLI_RECORD_SUBJECTS_H

#include "cli/record/handle.h"

struct subjects {
	GArray *pidfds;
	unsigned int left;
	struct recorder_handle **recorder;
};

/* Does nothing unless every one of @pids, which may be NULL, can be watched. */
void subjects_watch(struct subjects *subjects, const GArray *pids,
		    struct recorder_handle **recorder);
void subjects_clear(struct subjects *subjects);

#endif
