/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a system call as strace would. */
#ifndef CLI_ASK_CALL_LINE_H
#define CLI_ASK_CALL_LINE_H

#include "analysis/read/event.h"

/* Whether it begins the slice of a decoded call. */
bool event_is_call(const struct trace_event *event);
/* openat(AT_FDCWD, "/etc/x.conf", O_RDONLY) = -1 ENOENT <12 us> */
void call_line_append(GString *text, const struct trace_event *call);

#endif
