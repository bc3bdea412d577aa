// SPDX-License-Identifier: GPL-2.0-only

#include "support.h"

#include <glob.h>
#include <trace.pb.h>
#include <zlib.h>

#include "trace.h"
#include "wire/reader.h"

#define BATCH_MAX (1U << 20)

static void read_bundle(struct trace *trace, struct proto bundle)
{
	trace->lost += proto_number(bundle, FtraceEventBundle_lost_events_tag);
	proto_for_each(event, bundle, FtraceEventBundle_event_tag) {
		struct proto_field argument = {
			.rest = proto_bytes(event.bytes,
					    FtraceEvent_sys_enter_tag)
		};

		if (!proto_next_of(&argument, SysEnterFtraceEvent_args_tag))
			continue;
		if (!trace->calls++)
			trace->first_call = argument.number;
		else
			trace->gaps += argument.number != trace->last_call + 1;
		trace->last_call = argument.number;
	}
}

static void read_clocks(struct trace *trace, struct proto snapshot)
{
	uint64_t times[ClockSnapshot_Clock_BuiltinClocks_BOOTTIME + 1] = {};

	proto_for_each(clock, snapshot, ClockSnapshot_clocks_tag)
		times[proto_number(clock.bytes,
				   ClockSnapshot_Clock_clock_id_tag)] =
			proto_number(clock.bytes,
				     ClockSnapshot_Clock_timestamp_tag);
	trace->wall_offset = times[ClockSnapshot_Clock_BuiltinClocks_REALTIME] -
			     times[ClockSnapshot_Clock_BuiltinClocks_BOOTTIME];
	trace->early_clocks += !trace->calls;
}

static void read_tree(struct trace *trace, struct proto tree)
{
	proto_for_each(process, tree, ProcessTree_processes_tag)
		trace->processes++;
	proto_for_each(sleeper, proto_bytes(tree, ProcessTree_waits_tag),
		       WaitTable_sleepers_tag)
		trace->sleepers++;
	proto_for_each(subject, tree, ProcessTree_subject_tag) {
		trace->recorder =
			proto_number(subject.bytes, Subject_recorder_pid_tag);
		trace->command =
			proto_number(subject.bytes, Subject_command_pid_tag);
	}
}

static void read_packet(struct trace *trace, struct proto packet)
{
	struct proto clocks =
		proto_bytes(packet, TracePacket_clock_snapshot_tag);

	assert_true(proto_is_whole(packet));
	if (clocks.pos)
		read_clocks(trace, clocks);
	read_bundle(trace, proto_bytes(packet, TracePacket_ftrace_events_tag));
	read_tree(trace, proto_bytes(packet, TracePacket_process_tree_tag));
	trace->stats += proto_has(packet, TracePacket_ftrace_stats_tag);
	trace->whole =
		proto_number(proto_bytes(packet, TracePacket_trace_stats_tag),
			     TraceStats_final_flush_outcome_tag) ==
		TraceStats_FinalFlushOutcome_FINAL_FLUSH_SUCCEEDED;
}

static void read_compressed(struct trace *trace, struct proto deflated)
{
	g_autofree uint8_t *batch = g_malloc(BATCH_MAX);
	unsigned long size = BATCH_MAX;

	assert_int_equal(uncompress(batch, &size, deflated.pos,
				    proto_size(deflated)),
			 Z_OK);
	proto_for_all(packet, ((struct proto){ batch, batch + size }))
		read_packet(trace, packet.bytes);
}

struct trace read_trace(const char *pattern)
{
	g_autofree uint8_t *bytes = NULL;
	struct trace trace = {};
	struct proto file;
	glob_t found;
	gsize size;

	assert_int_equal(glob(pattern, 0, NULL, &found), 0);
	assert_int_equal(found.gl_pathc, 1);
	assert_true(g_file_get_contents(found.gl_pathv[0], (char **)&bytes,
					&size, NULL));
	globfree(&found);

	file = (struct proto){ bytes, bytes + size };
	trace.size = size;
	trace.torn = !proto_is_whole(file);
	proto_for_all(packet, file) {
		struct proto deflated = proto_bytes(
			packet.bytes, TracePacket_compressed_packets_tag);

		if (deflated.pos)
			read_compressed(&trace, deflated);
		else
			read_packet(&trace, packet.bytes);
	}
	return trace;
}

void assert_files(const char *pattern, const char *names)
{
	g_autofree char *all = NULL;
	glob_t found;

	all = glob(pattern, 0, NULL, &found) ? g_strdup("") :
					       g_strjoinv(" ", found.gl_pathv);
	globfree(&found);
	assert_string_equal(all, names);
}
