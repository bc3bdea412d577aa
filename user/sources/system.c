// SPDX-License-Identifier: GPL-2.0-only

#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "sources/system.h"

#define CLOCK(name, reading)                                             \
	{                                                                \
		SET(clock_id, ClockSnapshot_Clock_BuiltinClocks_##name), \
			SET(timestamp, reading)                          \
	}

static int timezone_minutes(void)
{
	time_t now = time(NULL);
	struct tm local;

	return localtime_r(&now, &local) ? (int)(local.tm_gmtoff / 60) : 0;
}

void system_write_info(struct smb_writer *writer, uint64_t time)
{
	struct utsname name = {};
	SystemInfo info = {
		.has_utsname = !uname(&name),
		.utsname = { .sysname = name.sysname,
			     .version = name.version,
			     .release = name.release,
			     .machine = name.machine },
		SET(hz, sysconf(_SC_CLK_TCK)),
		.tracing_service_version = "Ringside " RINGSIDE_VERSION,
		SET(page_size, getpagesize()),
		SET(timezone_off_mins, timezone_minutes()),
		SET(num_cpus, sysconf(_SC_NPROCESSORS_CONF)),
		SET(system_ram_bytes, sysconf(_SC_PHYS_PAGES) * getpagesize()),
	};

	smb_write_packet(writer, time, TracePacket_system_info_tag,
			 SystemInfo_fields, &info);
}

void system_write_clocks(struct smb_writer *writer, const struct clocks *clocks)
{
	ClockSnapshot snapshot = {
		.clocks = {
			CLOCK(REALTIME, clocks->realtime),
			CLOCK(REALTIME_COARSE, clocks->realtime_coarse),
			CLOCK(MONOTONIC, clocks->monotonic),
			CLOCK(MONOTONIC_COARSE, clocks->monotonic_coarse),
			CLOCK(MONOTONIC_RAW, clocks->monotonic_raw),
			CLOCK(BOOTTIME, clocks->boottime),
		},
		.clocks_count = G_N_ELEMENTS(snapshot.clocks),
		SET(primary_trace_clock, ClockSnapshot_Clock_BuiltinClocks_BOOTTIME),
	};

	smb_write_packet(writer, clocks->boottime,
			 TracePacket_clock_snapshot_tag, ClockSnapshot_fields,
			 &snapshot);
}

void system_write_stats(struct smb_writer *writer, uint64_t time,
			const struct rings *rings, FtraceStats_Phase phase)
{
	g_autofree FtraceCpuStats *cpus = g_new(FtraceCpuStats, rings->cpus);
	FtraceStats stats = {
		SET(phase, phase),
		.cpu_stats = cpus,
	};

	for (unsigned int cpu = 0; cpu < rings->cpus; cpu++) {
		const struct ring *hot = &rings->of[cpu][RINGSIDE_RING_HOT];
		struct tally tally =
			rings_tally_cpu(rings, cpu, ~PROFILE_KINDS);

		if (!hot->size && !tally.lost)
			continue;
		cpus[stats.cpu_stats_count++] = (FtraceCpuStats){
			SET(cpu, cpu),
			SET(now_ts, (double)time / 1e9),
			SET(read_events, tally.events),
			SET(dropped_events, tally.marked),
		};
	}

	smb_write_packet(writer, time, TracePacket_ftrace_stats_tag,
			 FtraceStats_fields, &stats);
}
