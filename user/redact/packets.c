// SPDX-License-Identifier: GPL-2.0-only

#include <trace.pb.h>

#include "redact/events.h"
#include "redact/packets.h"
#include "redact/processes.h"
#include "redact/slices.h"
#include "redact/texts.h"
#include "redact/waits.h"

#define STRINGS(rule) KEEP(InternedString, iid) TEXT(InternedString, str, rule)

/* Programs' functions and the kernel's are in one table. */
static void copy_function(struct copier *c, const struct proto_field *entry,
			  struct proto interned)
{
	static const struct rule kept[] = { STRINGS(text_as_is){} },
				 replaced[] = { STRINGS(text_word){} };
	uint64_t iid = proto_number(entry->bytes, InternedString_iid_tag);

	copy_message(c, entry,
		     definitions_is_kernel_function(c->definitions, iid) ?
			     kept :
			     replaced);
}

/* Its bytes may have a NUL among them. */
static void copy_build_id(struct copier *c, const struct proto_field *id,
			  struct proto entry)
{
	g_autofree char *text =
		g_base64_encode(id->bytes.pos, proto_size(id->bytes));

	copy_string(c, id->tag, text, standin_name);
}

/* clang-format off */
static const struct rule bundle[] = {
	CUSTOM(FtraceEventBundle, event, copy_kernel_event)
	MESSAGE(FtraceEventBundle, compact_sched,
		TEXT(FtraceEventBundle_CompactSched, intern_table, text_as_is)
		PACKED(FtraceEventBundle_CompactSched, switch_timestamp)
		PACKED(FtraceEventBundle_CompactSched, switch_prev_state)
		PACKED(FtraceEventBundle_CompactSched, switch_next_pid)
		PACKED(FtraceEventBundle_CompactSched, switch_next_prio)
		PACKED(FtraceEventBundle_CompactSched, switch_next_comm_index)
		PACKED(FtraceEventBundle_CompactSched, waking_timestamp)
		PACKED(FtraceEventBundle_CompactSched, waking_pid)
		PACKED(FtraceEventBundle_CompactSched, waking_target_cpu)
		PACKED(FtraceEventBundle_CompactSched, waking_prio)
		PACKED(FtraceEventBundle_CompactSched, waking_comm_index)
		PACKED(FtraceEventBundle_CompactSched, waking_common_flags))
	CUSTOM(FtraceEventBundle, waits, copy_waits)
	MESSAGE(FtraceEventBundle, ringside_coverage,
		MESSAGE(RingsideCoverage, gaps, NUMBERS(RingsideCoverage_Gap))
		NUMBERS(RingsideCoverage))
	NUMBERS(FtraceEventBundle)
	{}
};

static const struct rule tree[] = {
	CUSTOM(ProcessTree, processes, copy_process)
	NESTED(ProcessTree, threads, thread_rules)
	CUSTOM(ProcessTree, waits, copy_waits)
	MESSAGE(ProcessTree, subject,
		TEXT(Subject, cgroup, text_workloads)
		TEXT(Subject, matched_cgroups, standin_path)
		TEXT(Subject, comm, text_as_is)
		TEXT(Subject, host, standin_name)
		TEXT(Subject, boot_id, standin_uuid)
		NUMBERS(Subject))
	MESSAGE(ProcessTree, forked, NUMBERS(ProcessTree_Process))
	MESSAGE(ProcessTree, omissions, TEXT(Omission, cause, text_as_is))
	{}
};

static const struct rule process[] = {
	TEXT(ProcessDescriptor, process_name, text_program)
	TEXT(ProcessDescriptor, process_labels, standin_path)
	NUMBERS(ProcessDescriptor)
	{}
};

static const struct rule thread[] = {
	TEXT(ThreadDescriptor, thread_name, text_as_is)
	NUMBERS(ThreadDescriptor)
	{}
};

static const struct rule track[] = {
	TEXT(TrackDescriptor, name, text_track)
	TEXT(TrackDescriptor, static_name, text_track)
	TEXT(TrackDescriptor, atrace_name, text_track)
	NESTED(TrackDescriptor, process, process)
	NESTED(TrackDescriptor, thread, thread)
	MESSAGE(TrackDescriptor, counter,
		TEXT(CounterDescriptor, unit_name, text_word)
		NUMBERS(CounterDescriptor))
	NUMBERS(TrackDescriptor)
	{}
};

/* Offsets would tell which file it is, and in generated code they are addresses. */
static const struct rule frame[] = {
	NUMBER(Frame, rel_pc, standin_pointer)
	NUMBERS(Frame)
	{}
};

static const struct rule mapping[] = {
	DROP(Mapping, load_bias)
	NUMBERS(Mapping)
	{}
};

static const struct rule interned[] = {
	MESSAGE(InternedData, event_categories, STRINGS(text_word))
	MESSAGE(InternedData, event_names, STRINGS(standin_name))
	MESSAGE(InternedData, debug_annotation_names, STRINGS(text_note))
	MESSAGE(InternedData, log_message_body, STRINGS(standin_name))
	MESSAGE(InternedData, kernel_symbols, STRINGS(text_symbol))
	MESSAGE(InternedData, mapping_paths, STRINGS(standin_path))
	MESSAGE(InternedData, source_paths, STRINGS(standin_path))
	CUSTOM(InternedData, function_names, copy_function)
	MESSAGE(InternedData, source_locations,
		TEXT(SourceLocation, file_name, standin_path)
		TEXT(SourceLocation, function_name, text_word)
		NUMBERS(SourceLocation))
	MESSAGE(InternedData, build_ids,
		KEEP(InternedBytes, iid)
		CUSTOM(InternedBytes, str, copy_build_id))
	NESTED(InternedData, frames, frame)
	NESTED(InternedData, mappings, mapping)
	MESSAGE(InternedData, callstacks, NUMBERS(Callstack))
	{}
};

static const struct rule heaps[] = {
	MESSAGE(ProfilePacket, strings, STRINGS(standin_path))
	NESTED(ProfilePacket, frames, frame)
	NESTED(ProfilePacket, mappings, mapping)
	MESSAGE(ProfilePacket, callstacks, NUMBERS(Callstack))
	MESSAGE(ProfilePacket, process_dumps,
		MESSAGE(ProfilePacket_ProcessHeapSamples, samples,
			NUMBERS(ProfilePacket_HeapSample))
		TEXT(ProfilePacket_ProcessHeapSamples, heap_name, text_word)
		NUMBERS(ProfilePacket_ProcessHeapSamples))
	NUMBERS(ProfilePacket)
	{}
};

static const struct rule defaults[] = {
	MESSAGE(TracePacketDefaults, track_event_defaults,
		NUMBERS(TrackEventDefaults))
	MESSAGE(TracePacketDefaults, perf_sample_defaults,
		MESSAGE(PerfSampleDefaults, timebase,
			MESSAGE(Timebase, tracepoint,
				TEXT(Timebase_Tracepoint, name, text_event))
			TEXT(Timebase, name, text_word)
			NUMBERS(Timebase)))
	NUMBERS(TracePacketDefaults)
	{}
};

static const struct rule inodes[] = {
	TEXT(InodeFileMap, mount_points, standin_path)
	MESSAGE(InodeFileMap, entries,
		TEXT(InodeFileMap_Entry, paths, standin_path)
		NUMBERS(InodeFileMap_Entry))
	NUMBERS(InodeFileMap)
	{}
};

static const struct rule counters[] = {
	MESSAGE(SysStats, meminfo, NUMBERS(SysStats_MeminfoValue))
	MESSAGE(SysStats, vmstat, NUMBERS(SysStats_VmstatValue))
	MESSAGE(SysStats, cpu_stat, NUMBERS(SysStats_CpuTimes))
	MESSAGE(SysStats, num_irq, NUMBERS(SysStats_InterruptCount))
	MESSAGE(SysStats, num_softirq, NUMBERS(SysStats_InterruptCount))
	MESSAGE(SysStats, psi, NUMBERS(SysStats_PsiSample))
	MESSAGE(SysStats, disk_stat,
		TEXT(SysStats_DiskStat, device_name, text_disk)
		NUMBERS(SysStats_DiskStat))
	MESSAGE(SysStats, devfreq,
		TEXT(SysStats_DevfreqValue, key, standin_name)
		NUMBERS(SysStats_DevfreqValue))
	MESSAGE(SysStats, buddy_info,
		TEXT(SysStats_BuddyInfo, node, text_as_is)
		TEXT(SysStats_BuddyInfo, zone, text_as_is)
		NUMBERS(SysStats_BuddyInfo))
	MESSAGE(SysStats, thermal_zone,
		TEXT(SysStats_ThermalZone, name, text_as_is)
		TEXT(SysStats_ThermalZone, type, text_as_is)
		NUMBERS(SysStats_ThermalZone))
	MESSAGE(SysStats, cpuidle_state,
		MESSAGE(SysStats_CpuIdleState, cpuidle_state_entry,
			TEXT(SysStats_CpuIdleStateEntry, state, text_as_is)
			NUMBERS(SysStats_CpuIdleStateEntry))
		NUMBERS(SysStats_CpuIdleState))
	NUMBERS(SysStats)
	{}
};

/* The kernel's version, unlike its release, can say who built it and where. */
static const struct rule machine[] = {
	MESSAGE(SystemInfo, utsname,
		TEXT(Utsname, sysname, text_as_is)
		TEXT(Utsname, release, text_as_is)
		TEXT(Utsname, machine, text_as_is))
	TEXT(SystemInfo, machine_name, standin_name)
	TEXT(SystemInfo, tracing_service_version, text_as_is)
	NUMBERS(SystemInfo)
	{}
};

const struct rule packet_rules[] = {
	NESTED(TracePacket, ftrace_events, bundle)
	CUSTOM(TracePacket, track_event, copy_track_event)
	NESTED(TracePacket, process_tree, tree)
	NESTED(TracePacket, interned_data, interned)
	NESTED(TracePacket, track_descriptor, track)
	NESTED(TracePacket, process_descriptor, process)
	NESTED(TracePacket, thread_descriptor, thread)
	NESTED(TracePacket, trace_packet_defaults, defaults)
	NESTED(TracePacket, profile_packet, heaps)
	NESTED(TracePacket, inode_file_map, inodes)
	NESTED(TracePacket, sys_stats, counters)
	NESTED(TracePacket, system_info, machine)
	MESSAGE(TracePacket, perf_sample, NUMBERS(PerfSample))
	MESSAGE(TracePacket, trace_uuid, NUMBERS(TraceUuid))
	MESSAGE(TracePacket, service_event, NUMBERS(TracingServiceEvent))
	MESSAGE(TracePacket, process_stats,
		MESSAGE(ProcessStats, processes, NUMBERS(ProcessStats_Process)))
	MESSAGE(TracePacket, clock_snapshot,
		MESSAGE(ClockSnapshot, clocks, NUMBERS(ClockSnapshot_Clock))
		NUMBERS(ClockSnapshot))
	MESSAGE(TracePacket, cpu_info,
		MESSAGE(CpuInfo, cpus,
			TEXT(CpuInfo_Cpu, processor, text_as_is)
			NUMBERS(CpuInfo_Cpu)))
	MESSAGE(TracePacket, ftrace_stats,
		MESSAGE(FtraceStats, cpu_stats, NUMBERS(FtraceCpuStats))
		TEXT(FtraceStats, unknown_ftrace_events, text_event)
		TEXT(FtraceStats, failed_ftrace_events, text_event)
		NUMBERS(FtraceStats))
	MESSAGE(TracePacket, trace_stats,
		MESSAGE(TraceStats, buffer_stats, NUMBERS(TraceStats_BufferStats))
		NUMBERS(TraceStats))
	DROP(TracePacket, ringside_redacted)
	NUMBERS(TracePacket)
	{}
};
/* clang-format on */
