// SPDX-License-Identifier: GPL-2.0-only

#include <linux/trace_events.h>

static inline bool feature(struct trace_event_call *call)
{
	return call->flags & TRACE_EVENT_FL_DYNAMIC || call->module;
}
