/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes frequent records that have no compact form, as events of the open bundle. */
#ifndef SOURCES_EVENTS_ENCODE_H
#define SOURCES_EVENTS_ENCODE_H

#include <glib.h>
#include <trace.pb.h>

#include "wire/writer.h"
#include "smb/writer.h"
#include "uapi/records.h"
#include "uapi/ring.h"

/* Every event here is shorter than this, so each length takes one byte. */
#define EVENT_SIZE_MAX 128

struct open_event {
	uint8_t *event;
	uint8_t *body;
};

G_ALWAYS_INLINE static inline struct open_event
event_begin(struct smb_writer *writer, uint64_t time, uint32_t tid,
	    uint32_t field)
{
	uint8_t *pos = smb_reserve(writer, EVENT_SIZE_MAX);
	struct open_event open;

	open.event =
		put_tag(pos, FtraceEventBundle_event_tag, PB_WT_STRING) + 1;
	pos = put_wide_field(open.event, FtraceEvent_timestamp_tag, time);
	pos = put_field(pos, FtraceEvent_pid_tag, tid);
	open.body = put_tag(pos, field, PB_WT_STRING) + 1;
	return open;
}

static inline void event_end(struct smb_writer *writer, struct open_event open,
			     uint8_t *end)
{
	open.event[-1] = end - open.event;
	open.body[-1] = end - open.body;
	smb_advance(writer, end);
}

/* @field is sched_wakeup's or sched_waking's, whose messages are alike. */
static inline void encode_wakeup(struct smb_writer *writer, uint64_t time,
				 const struct ringside_wakeup *record,
				 uint32_t field, const char *comm)
{
	struct open_event open = event_begin(writer, time, record->tid, field);
	uint8_t *pos = open.body;

	pos = put_bytes(pos, SchedWakeupFtraceEvent_comm_tag, comm,
			strlen(comm));
	pos = put_field(pos, SchedWakeupFtraceEvent_pid_tag,
			ringside_word_tid(record->task));
	pos = put_field(pos, SchedWakeupFtraceEvent_prio_tag,
			ringside_word_prio(record->task));
	pos = put_field(pos, SchedWakeupFtraceEvent_target_cpu_tag,
			record->cpu);
	event_end(writer, open, pos);
}

/* @caller is an interned id, or 0 for none. */
static inline void encode_blocked(struct smb_writer *writer, uint64_t time,
				  const struct ringside_blocked *record,
				  uint64_t caller)
{
	struct open_event open =
		event_begin(writer, time, record->tid,
			    FtraceEvent_sched_blocked_reason_tag);
	uint8_t *pos = open.body;

	pos = put_field(pos, SchedBlockedReasonFtraceEvent_pid_tag,
			record->tid);
	if (caller)
		pos = put_field(pos, SchedBlockedReasonFtraceEvent_caller_tag,
				caller);
	pos = put_field(pos, SchedBlockedReasonFtraceEvent_io_wait_tag,
			record->io_wait);
	event_end(writer, open, pos);
}

/* @label is an interned id. */
static inline void encode_label(struct smb_writer *writer, uint64_t time,
				uint32_t tid, uint64_t label)
{
	struct open_event open = event_begin(
		writer, time, tid, FtraceEvent_sched_blocked_reason_tag);
	uint8_t *pos = open.body;

	pos = put_field(pos, SchedBlockedReasonFtraceEvent_pid_tag, tid);
	pos = put_field(pos, SchedBlockedReasonFtraceEvent_caller_tag, label);
	pos = put_field(pos, SchedBlockedReasonFtraceEvent_is_label_tag, true);
	event_end(writer, open, pos);
}

static inline void encode_idle(struct smb_writer *writer, uint64_t time,
			       const struct ringside_idle *record)
{
	struct open_event open = event_begin(writer, time, record->tid,
					     FtraceEvent_cpu_idle_tag);
	uint8_t *pos = open.body;

	pos = put_field(pos, CpuIdleFtraceEvent_state_tag, record->state);
	pos = put_field(pos, CpuIdleFtraceEvent_cpu_id_tag, record->cpu);
	event_end(writer, open, pos);
}

static inline void encode_sys_enter(struct smb_writer *writer, uint64_t time,
				    const struct ringside_sys_enter *record)
{
	struct open_event open = event_begin(writer, time, record->tid,
					     FtraceEvent_sys_enter_tag);
	uint8_t *pos = open.body;

	pos = put_field(pos, SysEnterFtraceEvent_id_tag, record->id);
	for (int i = 0; i < RINGSIDE_SYSCALL_ARGS; i++)
		pos = put_wide_field(pos, SysEnterFtraceEvent_args_tag,
				     record->args[i]);
	event_end(writer, open, pos);
}

static inline void encode_sys_exit(struct smb_writer *writer, uint64_t time,
				   const struct ringside_sys_exit *record)
{
	struct open_event open = event_begin(writer, time, record->tid,
					     FtraceEvent_sys_exit_tag);
	uint8_t *pos = open.body;

	pos = put_field(pos, SysExitFtraceEvent_id_tag, record->id);
	pos = put_field(pos, SysExitFtraceEvent_ret_tag, record->ret);
	event_end(writer, open, pos);
}

#endif
