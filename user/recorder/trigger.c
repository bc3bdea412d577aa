// SPDX-License-Identifier: GPL-2.0-only

#include "recorder/trigger.h"
#include "tables/tasks.h"

const char *const trigger_kinds[RINGSIDE_NR_TRIGGERS] = {
	[RINGSIDE_TRIGGER_EVENT] = "event",
	[RINGSIDE_TRIGGER_MARK] = "mark",
	[RINGSIDE_TRIGGER_RUNNABLE] = "runnable",
	[RINGSIDE_TRIGGER_BLOCKED] = "blocked",
	[RINGSIDE_TRIGGER_CRASH] = "crash",
	[RINGSIDE_TRIGGER_EXIT] = "exit",
	[RINGSIDE_TRIGGER_OOM] = "oom",
	[RINGSIDE_TRIGGER_FSYNC] = "fsync",
	[RINGSIDE_TRIGGER_SLICE] = "slice",
	[RINGSIDE_TRIGGER_WAIT] = "wait",
};

const char *const trigger_waits[RINGSIDE_NR_WAIT_KINDS] = {
	[RINGSIDE_WAIT_ANY] = "any",
	[RINGSIDE_WAIT_LOCK] = "lock",
	[RINGSIDE_WAIT_FUTEX] = "futex",
	[RINGSIDE_WAIT_FILE_LOCK] = "file-lock",
	[RINGSIDE_WAIT_PIPE] = "pipe",
	[RINGSIDE_WAIT_SOCKET] = "socket",
	[RINGSIDE_WAIT_TERMINAL] = "terminal",
	[RINGSIDE_WAIT_FILE] = "file",
	[RINGSIDE_WAIT_CHILD] = "child",
	[RINGSIDE_WAIT_POLL] = "poll",
	[RINGSIDE_WAIT_TIMER] = "timer",
	[RINGSIDE_WAIT_DISK] = "disk",
	[RINGSIDE_WAIT_FAULT] = "fault",
	[RINGSIDE_WAIT_RECLAIM] = "reclaim",
	[RINGSIDE_WAIT_FROZEN] = "frozen",
};

bool trigger_from_record(struct trigger *trigger,
			 const struct ringside_trigger *record, uint64_t time)
{
	const char *detail = record->text;

	if (record->kind >= RINGSIDE_NR_TRIGGERS ||
	    record->wait >= RINGSIDE_NR_WAIT_KINDS)
		return false;
	if (record->kind == RINGSIDE_TRIGGER_WAIT)
		detail = trigger_waits[record->wait];

	*trigger = (struct trigger){
		.time = time,
		.is_incident = true,
		.is_fatal = record->kind == RINGSIDE_TRIGGER_CRASH ||
			    record->kind == RINGSIDE_TRIGGER_OOM,
		.tid = record->task,
		.tgid = record->tgid,
		.waited = record->waited,
		.status = record->status,
	};
	copy_comm(trigger->comm, record->comm);
	g_snprintf(trigger->text, sizeof(trigger->text), "%s%s%s",
		   trigger_kinds[record->kind], *detail ? ":" : "", detail);
	return true;
}
