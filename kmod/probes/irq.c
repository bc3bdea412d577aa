// SPDX-License-Identifier: GPL-2.0-only
/* Hard and soft interrupts. Under a filter, those that hit a selected task. */

#include <linux/interrupt.h>
#include <trace/events/irq.h>

#include "probe.h"

RS_DEFINE_EVENT(irq_handler_entry, TP_PROTO(int irq, struct irqaction *action),
		TP_ARGS(irq, action))
{
	record->irq = irq;
	strscpy(record->name, action->name ?: "", sizeof(record->name));
}

RS_DEFINE_EVENT(irq_handler_exit, TP_PROTO(int irq, struct irqaction *action, int ret),
		TP_ARGS(irq, action, ret))
{
	record->irq = irq;
	record->ret = ret;
}

RS_DEFINE_EVENT(softirq_entry, TP_PROTO(unsigned int vec), TP_ARGS(vec))
{
	record->vec = vec;
}

RS_DEFINE_EVENT(softirq_exit, TP_PROTO(unsigned int vec), TP_ARGS(vec))
{
	record->vec = vec;
}

RS_DEFINE_EVENT(softirq_raise, TP_PROTO(unsigned int vec), TP_ARGS(vec))
{
	record->vec = vec;
}
