/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM pest

#if !defined(RINGSIDE_PEST_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define RINGSIDE_PEST_EVENTS_H

#include <linux/tracepoint.h>

TRACE_EVENT(pest_text,
	    TP_PROTO(const char *text),
	    TP_ARGS(text),
	    TP_STRUCT__entry(__field(const char *, text)),
	    TP_fast_assign(__entry->text = text;),
	    TP_printk("text=%p", __entry->text));

#endif

#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE ringside_pest_events
#include <trace/define_trace.h>
