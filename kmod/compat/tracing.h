/* SPDX-License-Identifier: GPL-2.0-only */
/* Shims for trace events and kprobes. */
#ifndef _RINGSIDE_COMPAT_TRACING_H
#define _RINGSIDE_COMPAT_TRACING_H

#include <linux/kprobes.h>
#include <linux/trace_events.h>

#include "compat/features.h"

#ifndef HAVE_DYNAMIC_EVENTS
#define TRACE_EVENT_FL_DYNAMIC	(TRACE_EVENT_FL_KPROBE | TRACE_EVENT_FL_UPROBE)
#endif

/* NULL for the kernel's own events, and for those that users define. */
static inline struct module *rs_call_module(const struct trace_event_call *call)
{
#ifdef HAVE_DYNAMIC_EVENTS
	return call->flags & TRACE_EVENT_FL_DYNAMIC ? NULL : call->module;
#else
	return call->mod;
#endif
}

/*
 * perf waits for the tracepoints' SRCU with event_mutex held, and the readers of
 * tracefs then wait for that mutex, unkillably. SRCU stalls for good once its work
 * has landed on a CPU that a real-time loop owns, which any removal of a probe can
 * bring about. So call this right before perf, to meet a stall with no lock held.
 */
static inline void rs_wait_out_srcu_stall(void)
{
#ifdef HAVE_TRACEPOINT_SRCU
	synchronize_srcu_expedited(&tracepoint_srcu);
#endif
}

/* Without kretprobes none can be registered, so no handler ever asks. */
#ifndef CONFIG_KRETPROBES
#define get_kretprobe(instance)	((void)(instance), NULL)
#elif !defined(HAVE_GET_KRETPROBE)
#define get_kretprobe(instance)	READ_ONCE((instance)->rp)
#endif

#endif
