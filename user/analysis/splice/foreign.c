// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/splice/foreign.h"

#define PACKET(name) TracePacket_##name##_tag
#define EVENT(name) TrackEvent_##name##_tag
#define BOOTTIME ClockSnapshot_Clock_BuiltinClocks_BOOTTIME

#define refuse(error, ...) fail_with(error, ENOTSUP, "it has " __VA_ARGS__)

bool foreign_is_bookkeeping(uint32_t tag)
{
	static const uint32_t tags[] = {
		PACKET(ftrace_stats),	  PACKET(trace_stats),
		PACKET(trace_uuid),	  PACKET(trace_config),
		PACKET(service_event),	  PACKET(synchronization_marker),
		PACKET(trace_provenance), 0
	};

	return tags_have(tags, tag);
}

static bool check_clock(uint64_t id, GError **error)
{
	return !id || id == BOOTTIME ||
	       refuse(error, "times on another clock than the boot clock");
}

static bool check_fields(struct proto message, const uint32_t *known,
			 const char *what, GError **error)
{
	proto_for_all(field, message)
		if (!tags_have(known, field.tag))
			return refuse(
				error,
				"%s with field %u, which Ringside does not write",
				what, field.tag);
	return true;
}

static bool check_event(const struct parts *parts, GError **error)
{
	static const uint32_t known[] = { EVENT(type),
					  EVENT(track_uuid),
					  EVENT(name),
					  EVENT(name_iid),
					  EVENT(categories),
					  EVENT(category_iids),
					  EVENT(counter_value),
					  EVENT(double_counter_value),
					  EVENT(callstack_iid),
					  EVENT(callstack_weight),
					  EVENT(source_location),
					  EVENT(source_location_iid),
					  EVENT(log_message),
					  EVENT(debug_annotations),
					  0 };

	if (!parts->has_time ||
	    !proto_number(parts->payload, EVENT(track_uuid)))
		return refuse(error, "track events with no time or no track");
	return check_fields(parts->payload, known, "track events", error);
}

static bool check_heap(const struct parts *parts, GError **error)
{
	static const uint32_t known[] = { ProfilePacket_process_dumps_tag,
					  ProfilePacket_continued_tag,
					  ProfilePacket_index_tag, 0 };

	if (!parts->has_time)
		return refuse(error, "heap dumps with no time");
	return check_fields(parts->payload, known, "heap dumps", error);
}

static bool check_payload(const struct parts *parts, GError **error)
{
	struct proto payload = parts->payload;

	switch (parts->tag) {
	case PACKET(ftrace_events):
		if (proto_number(payload, FtraceEventBundle_cpu_tag) >=
		    CPUS_MAX)
			return refuse(error, "a CPU past the limit of %d",
				      CPUS_MAX);
		return !proto_number(payload,
				     FtraceEventBundle_ftrace_clock_tag) ||
		       check_clock(UINT64_MAX, error);
	case PACKET(clock_snapshot):
		return check_clock(
			proto_number(payload,
				     ClockSnapshot_primary_trace_clock_tag),
			error);
	case PACKET(track_event):
		return check_event(parts, error);
	case PACKET(profile_packet):
		return check_heap(parts, error);
	case PACKET(track_descriptor):
		return !proto_number(proto_bytes(payload,
						 TrackDescriptor_counter_tag),
				     CounterDescriptor_is_incremental_tag) ||
		       refuse(error, "counters that are given as differences");
	case PACKET(sys_stats):
	case PACKET(process_stats):
	case PACKET(perf_sample):
		return parts->has_time ||
		       refuse(error, "samples or counters with no time");
	case 0:
	case PACKET(process_tree):
	case PACKET(inode_file_map):
	case PACKET(system_info):
	case PACKET(cpu_info):
	case PACKET(module_symbols):
	case PACKET(ringside_symbols):
		return true;
	}
	return foreign_is_bookkeeping(parts->tag) ||
	       refuse(error,
		      "packets with field %u, which Ringside does not write",
		      parts->tag);
}

bool foreign_check(const struct parts *parts, GError **error)
{
	struct proto defaults =
		proto_bytes(parts->whole, PACKET(trace_packet_defaults));

	if (parts->stranger)
		return refuse(
			error,
			"packets with field %u, which Ringside does not write",
			parts->stranger);
	return check_clock(proto_number(parts->whole,
					PACKET(timestamp_clock_id)),
			   error) &&
	       check_clock(
		       proto_number(defaults,
				    TracePacketDefaults_timestamp_clock_id_tag),
		       error) &&
	       check_payload(parts, error);
}
