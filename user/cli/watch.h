/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling a process that is slow from one that is suspended or stuck. */
#ifndef CLI_WATCH_H
#define CLI_WATCH_H

#include <stdint.h>
#include <sys/types.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/json.h"

/* What has suspended it and how to undo that, or NULL. The caller frees it. */
char *suspension_of(pid_t pid);

/* A recorder that is being waited for. */
struct watch {
	pid_t pid;   /* 0 in another pid namespace */
	int contact; /* -1 in another network namespace */
	uint64_t bytes_heard;
	struct stall stall;
};

/* Fails if the recorder is suspended right now. */
bool watch_is_awake(const struct watch *watch, GError **error);
/* Fails once it has shown no sign of life for too long. */
bool watch_check(struct watch *watch, GError **error);
/* Waits for its summary. NULL, with no error, if it hangs up without one. */
json_t *watch_for_summary(struct watch *watch, GError **error);

#endif
