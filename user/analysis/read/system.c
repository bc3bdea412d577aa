// SPDX-License-Identifier: GPL-2.0-only
/* What a trace says of its machine: tasks, files, polled counters, statistics. */

#include "analysis/read/state.h"
#include "wire/foreign.h"

/* In minutes. */
#define ZONE_MAX (18 * 60)

/* A field that becomes a value, if it is there. */
struct column {
	const char *key;
	uint32_t tag;
};

#define COLUMNS(...) ((const struct column[]){ __VA_ARGS__, {} })
#define COLUMN(message, name)                 \
	{                                     \
#name, message##_##name##_tag \
	}

static void emit_columns(struct reader *r, struct proto message,
			 const struct column *columns)
{
	for (; columns->key; columns++) {
		struct proto_field field = proto_find(message, columns->tag);

		if (field.bytes.pos)
			emit_text(r, columns->key, emit_copy(r, field.bytes));
		else if (field.tag)
			emit_number(r, columns->key, (int64_t)field.number);
	}
}

/* One that is nested in its process need not name that. */
static void play_thread(struct reader *r, struct cursor *cursor,
			struct proto thread, uint32_t pid)
{
	struct trace_event *event =
		emit_begin(r, cursor, EVENT_THREAD, "thread");

	event->tid = proto_number(thread, ProcessTree_Thread_tid_tag);
	event->pid = proto_number(thread, ProcessTree_Thread_tgid_tag) ?: pid;
	emit_columns(r, thread, COLUMNS(COLUMN(ProcessTree_Thread, name)));
	emit(r);
}

static void play_process(struct reader *r, struct cursor *cursor,
			 struct proto process)
{
	struct trace_event *event =
		emit_begin(r, cursor, EVENT_PROCESS, "process");
	uint32_t pid = proto_number(process, ProcessTree_Process_pid_tag);
	g_autoptr(GString) line = g_string_new(NULL);

	event->tid = event->pid = pid;
	proto_for_each(word, process, ProcessTree_Process_cmdline_tag) {
		if (event->values->len)
			g_string_append_c(line, ' ');
		else
			emit_text(r, "program", emit_copy(r, word.bytes));
		g_string_append(line, emit_copy(r, word.bytes));
	}
	emit_text(r, "cmdline", line->str);
	emit_columns(r, process,
		     COLUMNS(COLUMN(ProcessTree_Process, ppid),
			     COLUMN(ProcessTree_Process, uid),
			     COLUMN(ProcessTree_Process, is_kthread)));
	emit(r);

	proto_for_each(thread, process,
		       ProcessTree_Process_threads_deprecated_tag)
		play_thread(r, cursor, thread.bytes, pid);
}

static void play_forked(struct reader *r, struct cursor *cursor,
			struct proto process)
{
	struct trace_event *event =
		emit_begin(r, cursor, EVENT_PROCESS, "process");

	event->tid = event->pid =
		proto_number(process, ProcessTree_Process_pid_tag);
	emit_columns(r, process, COLUMNS(COLUMN(ProcessTree_Process, ppid)));
	emit_number(r, "was_forked", true);
	emit(r);
}

static void play_tree(struct reader *r, struct cursor *cursor)
{
	struct proto tree = held_bytes(cursor->run.held);

	proto_for_each(process, tree, ProcessTree_forked_tag)
		play_forked(r, cursor, process.bytes);
	proto_for_each(process, tree, ProcessTree_processes_tag)
		play_process(r, cursor, process.bytes);
	proto_for_each(thread, tree, ProcessTree_threads_tag)
		play_thread(r, cursor, thread.bytes, 0);
}

uint32_t reader_first_pid(const struct reader *r, uint32_t tid)
{
	return GPOINTER_TO_UINT(
		g_hash_table_lookup(r->first_pids, GUINT_TO_POINTER(tid)));
}

static void note_pid(struct reader *r, uint32_t tid, uint32_t pid)
{
	if (!reader_first_pid(r, tid))
		g_hash_table_insert(r->first_pids, GUINT_TO_POINTER(tid),
				    GUINT_TO_POINTER(pid));
}

static void note_pids(struct reader *r, struct proto tree)
{
	proto_for_each(process, tree, ProcessTree_processes_tag) {
		uint32_t pid = proto_number(process.bytes,
					    ProcessTree_Process_pid_tag);

		note_pid(r, pid, pid);
		proto_for_each(thread, process.bytes,
			       ProcessTree_Process_threads_deprecated_tag)
			note_pid(r,
				 proto_number(thread.bytes,
					      ProcessTree_Thread_tid_tag),
				 pid);
	}
	proto_for_each(thread, tree, ProcessTree_threads_tag)
		note_pid(r,
			 proto_number(thread.bytes, ProcessTree_Thread_tid_tag),
			 proto_number(thread.bytes,
				      ProcessTree_Thread_tgid_tag));
}

static void play_inodes(struct reader *r, struct cursor *cursor)
{
	struct proto map = held_bytes(cursor->run.held);
	uint64_t dev = proto_number(map, InodeFileMap_block_device_id_tag);

	proto_for_each(entry, map, InodeFileMap_entries_tag) {
		emit_begin(r, cursor, EVENT_INODE, "inode");
		emit_unsigned(r, "dev", dev);
		emit_columns(
			r, entry.bytes,
			COLUMNS({ "ino", InodeFileMap_Entry_inode_number_tag },
				{ "path", InodeFileMap_Entry_paths_tag }));
		emit(r);
	}
}

/* MEMINFO_MEM_FREE is mem_free. One that is newer than we are has no name. */
static const char *counter_name(struct reader *r, uint32_t tag, uint32_t key)
{
	const char *name = tag == SysStats_meminfo_tag ?
				   MeminfoCounters_name(key) :
			   tag == SysStats_vmstat_tag ?
				   VmstatCounters_name(key) :
				   SysStats_PsiSample_PsiResource_name(key);
	g_autofree char *lower = g_ascii_strdown(name, -1);

	if (!strchr(lower, '_'))
		return NULL;
	return emit_format(r, "%s",
			   tag == SysStats_psi_tag ? lower :
						     strchr(lower, '_') + 1);
}

/* Each of these lists is of a key and a value, in the same two fields. */
static void play_keyed(struct reader *r, struct cursor *cursor, uint32_t tag,
		       const char *name)
{
	struct trace_event *event = emit_begin(r, cursor, EVENT_POLL, name);

	proto_for_each(pair, held_bytes(cursor->run.held), tag) {
		const char *key = counter_name(
			r, tag,
			proto_number(pair.bytes,
				     SysStats_MeminfoValue_key_tag));

		if (key)
			emit_unsigned(
				r, key,
				proto_number(pair.bytes,
					     SysStats_MeminfoValue_value_tag));
		else
			reader_skip(r, "counters that are newer than Ringside");
	}
	if (event->values->len)
		emit(r);
}

static void play_each(struct reader *r, struct cursor *cursor, uint32_t tag,
		      const char *name, const struct column *columns)
{
	proto_for_each(entry, held_bytes(cursor->run.held), tag) {
		struct trace_event *event =
			emit_begin(r, cursor, EVENT_POLL, name);

		emit_columns(r, entry.bytes, columns);
		event->tid = event->pid = event_number(event, "pid");
		emit(r);
	}
}

static void play_idle_states(struct reader *r, struct cursor *cursor,
			     struct proto cpu)
{
	proto_for_each(each, cpu,
		       SysStats_CpuIdleState_cpuidle_state_entry_tag) {
		emit_begin(r, cursor, EVENT_POLL, "cpuidle");
		emit_columns(r, cpu,
			     COLUMNS(COLUMN(SysStats_CpuIdleState, cpu_id)));
		emit_columns(r, each.bytes,
			     COLUMNS(COLUMN(SysStats_CpuIdleStateEntry, state),
				     COLUMN(SysStats_CpuIdleStateEntry,
					    duration_us)));
		emit(r);
	}
}

static void play_devices(struct reader *r, struct cursor *cursor)
{
	const struct column *counts =
		COLUMNS(COLUMN(SysStats_InterruptCount, irq),
			COLUMN(SysStats_InterruptCount, count));

	play_each(r, cursor, SysStats_num_irq_tag, "num_irq", counts);
	play_each(r, cursor, SysStats_num_softirq_tag, "num_softirq", counts);
	play_each(r, cursor, SysStats_devfreq_tag, "devfreq",
		  COLUMNS(COLUMN(SysStats_DevfreqValue, key),
			  COLUMN(SysStats_DevfreqValue, value)));
	play_each(r, cursor, SysStats_thermal_zone_tag, "thermal",
		  COLUMNS(COLUMN(SysStats_ThermalZone, type),
			  COLUMN(SysStats_ThermalZone, temp)));

	proto_for_all(field, held_bytes(cursor->run.held))
		if (field.tag == SysStats_cpuidle_state_tag)
			play_idle_states(r, cursor, field.bytes);
		else if (field.tag == SysStats_buddy_info_tag)
			reader_skip(r, "buddy_info");
		else if (field.tag > SysStats_cpuidle_state_tag)
			reader_skip(r, "counters that are newer than Ringside");
}

static void play_machine(struct reader *r, struct cursor *cursor)
{
	int64_t cpu = 0;

	play_keyed(r, cursor, SysStats_meminfo_tag, "meminfo");
	play_keyed(r, cursor, SysStats_vmstat_tag, "vmstat");
	play_keyed(r, cursor, SysStats_psi_tag, "pressure");
	play_each(r, cursor, SysStats_cpu_stat_tag, "cpu",
		  COLUMNS(COLUMN(SysStats_CpuTimes, cpu_id),
			  COLUMN(SysStats_CpuTimes, user_ns),
			  COLUMN(SysStats_CpuTimes, user_nice_ns),
			  COLUMN(SysStats_CpuTimes, system_mode_ns),
			  COLUMN(SysStats_CpuTimes, idle_ns),
			  COLUMN(SysStats_CpuTimes, io_wait_ns),
			  COLUMN(SysStats_CpuTimes, irq_ns),
			  COLUMN(SysStats_CpuTimes, softirq_ns),
			  COLUMN(SysStats_CpuTimes, steal_ns)));
	play_each(r, cursor, SysStats_disk_stat_tag, "disk",
		  COLUMNS(COLUMN(SysStats_DiskStat, device_name),
			  COLUMN(SysStats_DiskStat, read_sectors),
			  COLUMN(SysStats_DiskStat, write_sectors)));

	play_devices(r, cursor);

	emit_begin(r, cursor, EVENT_POLL, "totals");
	emit_columns(r, held_bytes(cursor->run.held),
		     COLUMNS(COLUMN(SysStats, num_forks),
			     COLUMN(SysStats, num_irq_total),
			     COLUMN(SysStats, num_softirq_total)));
	if (r->event.values->len)
		emit(r);

	proto_for_each(khz, held_bytes(cursor->run.held),
		       SysStats_cpufreq_khz_tag) {
		emit_begin(r, cursor, EVENT_POLL, "cpufreq");
		emit_number(r, "cpu_id", cpu++);
		emit_unsigned(r, "khz", khz.number);
		emit(r);
	}
}

static void play_memory(struct reader *r, struct cursor *cursor)
{
	play_each(r, cursor, ProcessStats_processes_tag, "memory",
		  COLUMNS(COLUMN(ProcessStats_Process, pid),
			  COLUMN(ProcessStats_Process, vm_size_kb),
			  COLUMN(ProcessStats_Process, vm_rss_kb),
			  COLUMN(ProcessStats_Process, rss_anon_kb),
			  COLUMN(ProcessStats_Process, rss_file_kb),
			  COLUMN(ProcessStats_Process, rss_shmem_kb),
			  COLUMN(ProcessStats_Process, vm_swap_kb),
			  COLUMN(ProcessStats_Process, vm_locked_kb),
			  COLUMN(ProcessStats_Process, vm_hwm_kb),
			  COLUMN(ProcessStats_Process, oom_score_adj)));
}

static void take_kernel_stats(struct reader *r, struct proto stats)
{
	uint64_t lost = 0;

	proto_for_each(cpu, stats, FtraceStats_cpu_stats_tag)
		lost += proto_number(cpu.bytes, FtraceCpuStats_overrun_tag) +
			proto_number(cpu.bytes,
				     FtraceCpuStats_dropped_events_tag);

	r->keeps_earlier |=
		proto_number(stats, FtraceStats_preserve_ftrace_buffer_tag) !=
		0;
	if (proto_number(stats, FtraceStats_phase_tag) ==
	    FtraceStats_Phase_START_OF_TRACE)
		r->lost_at_start = lost;
	else
		r->facts->lost += lost - MIN(r->lost_at_start, lost);
}

void system_take_service_stats(struct reader *r, struct proto stats)
{
	reach_note_service_stats(r->reach, stats);
	r->dropped_chunks = 0;
	proto_for_each(buffer, stats, TraceStats_buffer_stats_tag)
		r->dropped_chunks +=
			proto_number(
				buffer.bytes,
				TraceStats_BufferStats_chunks_overwritten_tag) +
			proto_number(
				buffer.bytes,
				TraceStats_BufferStats_chunks_discarded_tag) +
			proto_number(
				buffer.bytes,
				TraceStats_BufferStats_trace_writer_packet_loss_tag);
}

static void take_utsname(struct reader *r, struct proto utsname)
{
	/* A relay and a producer can each describe theirs. */
	r->utsnames += !r->facts->machine.id;
	r->facts->release = names_id_of(
		r->names, proto_bytes(utsname, Utsname_release_tag));
	r->facts->architecture = names_id_of(
		r->names, proto_bytes(utsname, Utsname_machine_tag));
}

static void take_zone(struct reader *r, struct proto_field zone)
{
	if (zone.tag)
		r->facts->wall.zone =
			CLAMP((int32_t)zone.number, -ZONE_MAX, ZONE_MAX);
}

void system_take(struct reader *r, struct packet *packet)
{
	static const struct player tree = { .play = play_tree },
				   inodes = { .play = play_inodes },
				   machine = { .play = play_machine },
				   memory = { .play = play_memory };
	struct proto payload = packet->payload;

	switch (packet->tag) {
	case TracePacket_process_tree_tag:
		note_pids(r, payload);
		reader_keep(r, packet, &tree);
		sleepers_add_run(r, packet);
		recording_take(r, payload);
		break;
	case TracePacket_inode_file_map_tag:
		reader_keep(r, packet, &inodes);
		break;
	case TracePacket_sys_stats_tag:
		reader_keep(r, packet, &machine);
		break;
	case TracePacket_process_stats_tag:
		reader_keep(r, packet, &memory);
		break;
	case TracePacket_ftrace_stats_tag:
		take_kernel_stats(r, payload);
		reach_note_kernel_stats(r->reach, payload,
					packet->has_time ? packet->clock : NULL,
					packet->time);
		break;
	case TracePacket_system_info_tag:
		reach_note_machine(r->reach, payload);
		r->facts->machine.name =
			names_id_of(r->names, proto_bytes(payload, SystemInfo_machine_name_tag)) ?:
				r->facts->machine.name;
		take_zone(r, proto_find(payload,
					SystemInfo_timezone_off_mins_tag));
		if (proto_has(payload, SystemInfo_utsname_tag))
			take_utsname(r, proto_bytes(payload,
						    SystemInfo_utsname_tag));
		break;
	case TracePacket_service_event_tag:
		if (proto_number(payload,
				 TracingServiceEvent_tracing_started_tag))
			r->started = r->started ?: packet->time;
		break;
	case TracePacket_trace_config_tag:
		r->configs++;
		break;
	case TracePacket_interned_data_tag:
	case TracePacket_trace_packet_defaults_tag:
	case TracePacket_trace_stats_tag:
	case TracePacket_trace_uuid_tag:
	case TracePacket_trace_provenance_tag:
	case TracePacket_synchronization_marker_tag:
	case TracePacket_cpu_info_tag:
		break;
	default:
		reader_skip(
			r,
			foreign_packet_name(packet->tag) ?:
							   names_text(r->names,
								      names_format(r->names,
										   "packets with field %u",
										   packet->tag)));
	}
}
