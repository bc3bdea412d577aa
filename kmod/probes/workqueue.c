// SPDX-License-Identifier: GPL-2.0-only
/* Work items as they run. Queueing one takes a private structure to describe. */

#include <trace/events/workqueue.h>

#include "probe.h"

RS_DEFINE_EVENT(workqueue_execute_start, TP_PROTO(struct work_struct *work), TP_ARGS(work))
{
	record->work = (unsigned long)work;
	record->function = (unsigned long)work->func;
}

/* @work may have freed itself. */
RS_DEFINE_EVENT(workqueue_execute_end,
		TP_PROTO(struct work_struct *work, work_func_t function), TP_ARGS(work, function))
{
	record->work = (unsigned long)work;
	record->function = (unsigned long)function;
}
