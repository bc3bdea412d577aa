/* SPDX-License-Identifier: GPL-2.0-only */
/* Names the system call of a kernel's sys_enter or sys_exit, which has only its number. */
#ifndef ANALYSIS_LOAD_RAW_CALLS_H
#define ANALYSIS_LOAD_RAW_CALLS_H

#include "analysis/model/model.h"

/* Starts as zeros. */
struct raw_calls {
	uint32_t names[1024]; /* by number, once looked up */
};

const char *raw_call_name(const struct model *model, struct raw_calls *calls,
			  const struct trace_event *event);

#endif
