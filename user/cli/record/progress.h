/* SPDX-License-Identifier: GPL-2.0-only */
/* The line of progress that is kept up to date on a terminal. */
#ifndef CLI_RECORD_PROGRESS_H
#define CLI_RECORD_PROGRESS_H

#include "recorder/recorder.h"

struct progress {
	bool beside_command; /* whose output must not be written over */
	int width;	     /* of the line on show */
	uint64_t elapsed;    /* at the last showing, like @events */
	uint64_t events;
};

void progress_show(struct progress *progress, struct progress_counts now);
void progress_erase(struct progress *progress);

#endif
