/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The interrupts that bypass irq_handler_entry and can take much time. On x86 the timer
 * and the calls from other CPUs do. RS_VECTORS(each) expands each(name) for those.
 */
#ifndef _RINGSIDE_COMPAT_VECTORS_H
#define _RINGSIDE_COMPAT_VECTORS_H

#ifdef CONFIG_X86_LOCAL_APIC
#include <asm/trace/irq_vectors.h>

#ifdef CONFIG_SMP
#define RS_VECTORS(each) \
	each(local_timer) each(irq_work) each(call_function) each(call_function_single)
#else
#define RS_VECTORS(each)	each(local_timer) each(irq_work)
#endif
#else
#define RS_VECTORS(each)
#endif

/* The probes of one, which call their file's enter_irq() and leave_irq(). */
#define RS_VECTOR_PROBES(name)								\
RS_DEFINE_PROBE(probe_##name##_entry, HOT, TP_PROTO(int vector), TP_ARGS(vector))	\
{											\
	enter_irq(tr);									\
}											\
RS_DEFINE_PROBE(probe_##name##_exit, HOT, TP_PROTO(int vector), TP_ARGS(vector))	\
{											\
	leave_irq(tr, ring, #name);							\
}

#define RS_VECTOR_SOURCES(name)					\
	RS_TRACEPOINT(name##_exit, probe_##name##_exit),	\
	RS_TRACEPOINT(name##_entry, probe_##name##_entry),

#endif
