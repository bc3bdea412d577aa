// SPDX-License-Identifier: GPL-2.0-only

#include "sources/events/bundle.h"

void bundle_begin(struct smb_writer *writer, unsigned int cpu,
		  uint64_t previous_end, uint64_t lost)
{
	smb_packet_begin(writer);
	smb_message_begin(writer, TracePacket_ftrace_events_tag);
	smb_write_varint(writer, FtraceEventBundle_cpu_tag, cpu);
	smb_write_varint(writer,
			 FtraceEventBundle_previous_bundle_end_timestamp_tag,
			 previous_end);
	if (lost)
		smb_write_varint(writer, FtraceEventBundle_lost_events_tag,
				 lost);
}

void bundle_end(struct smb_writer *writer)
{
	smb_message_end(writer);
	smb_packet_end(writer);
}

void event_open(struct smb_writer *writer, uint64_t time, uint32_t tid,
		uint32_t field)
{
	smb_message_begin(writer, FtraceEventBundle_event_tag);
	smb_write_varint(writer, FtraceEvent_timestamp_tag, time);
	smb_write_varint(writer, FtraceEvent_pid_tag, tid);
	smb_message_begin(writer, field);
}

void event_close(struct smb_writer *writer)
{
	smb_message_end(writer);
	smb_message_end(writer);
}

void generic_open(struct smb_writer *writer, uint64_t time, uint32_t tid,
		  const char *name)
{
	event_open(writer, time, tid, FtraceEvent_generic_tag);
	smb_write_string(writer, GenericFtraceEvent_event_name_tag, name);
}

static void open_field(struct smb_writer *writer, const char *name)
{
	smb_message_begin(writer, GenericFtraceEvent_field_tag);
	smb_write_string(writer, GenericFtraceEvent_Field_name_tag, name);
}

void generic_text(struct smb_writer *writer, const char *name, const char *text)
{
	open_field(writer, name);
	smb_write_string(writer, GenericFtraceEvent_Field_str_value_tag, text);
	smb_message_end(writer);
}

void generic_number(struct smb_writer *writer, const char *name, int64_t value)
{
	open_field(writer, name);
	smb_write_varint(writer, GenericFtraceEvent_Field_int_value_tag, value);
	smb_message_end(writer);
}
