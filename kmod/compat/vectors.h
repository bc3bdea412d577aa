/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * On x86, the timer and the calls from other CPUs bypass irq_handler_entry, and have
 * tracepoints of their own. These probes call their file's enter_irq() and leave_irq().
 */
#ifndef _RINGSIDE_COMPAT_VECTORS_H
#define _RINGSIDE_COMPAT_VECTORS_H

#ifdef CONFIG_X86
#define RS_TIMER_IRQ	"local_timer"
#else
#define RS_TIMER_IRQ	"arch_timer"
#endif

#define RS_VECTOR_PROBE(name, body)						\
RS_DEFINE_PROBE(probe_##name, HOT, TP_PROTO(int vector), TP_ARGS(vector))	\
{										\
	body;									\
}

#define RS_VECTOR_SOURCE(name, body)	RS_TRACEPOINT(name, probe_##name),

#define RS_TIMED_VECTOR(each, name) \
	each(name##_exit, leave_irq(tr, ring, #name)) each(name##_entry, enter_irq(tr))

/* Without high-resolution timers, the tick has no other tracepoint. */
#define RS_LOCAL_VECTORS(each) \
	each(local_timer_exit, leave_irq(tr, ring, RS_TIMER_IRQ)) RS_TIMED_VECTOR(each, irq_work)

/* Expands each(tracepoint, body of its probe). */
#ifndef CONFIG_X86_LOCAL_APIC
#define RS_VECTORS(each)
#else
#include <asm/trace/irq_vectors.h>

#ifdef CONFIG_SMP
#define RS_VECTORS(each)						\
	RS_LOCAL_VECTORS(each) RS_TIMED_VECTOR(each, call_function)	\
	RS_TIMED_VECTOR(each, call_function_single)
#else
#define RS_VECTORS(each)	RS_LOCAL_VECTORS(each)
#endif
#endif

#endif
