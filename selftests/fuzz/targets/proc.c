// SPDX-License-Identifier: GPL-2.0-only
/* The text of a file in /proc or /sys. The first byte chooses who reads it. */

#include <sys/sysmacros.h>
#include <trace.pb.h>

#include "../fuzz.h"
#include "sources/counters/devices.h"
#include "sources/counters/machine.h"
#include "sources/counters/meters.h"
#include "sources/cpus.h"
#include "tables/mounts.h"
#include "tables/symbols.h"

static void read_counters(struct smb_writer *writer, const char *proc)
{
	static struct machine *machine;

	machine = machine ?: machine_new(proc, NULL);
	machine_choose_stat(machine, ~0U);
	machine_restate(machine);
	smb_packet_begin(writer);
	smb_message_begin(writer, TracePacket_sys_stats_tag);
	machine_write(machine, writer, "counters/meminfo");
	machine_write(machine, writer, "counters/vmstat");
	machine_write(machine, writer, "counters/cpu");
	machine_write(machine, writer, "counters/disk");
	machine_write(machine, writer, "counters/pressure");
	devices_write_buddyinfo(writer, scratch());
	smb_message_end(writer);
	smb_packet_end(writer);
}

static void read_cpus(struct smb_writer *writer, const char *proc)
{
	cpus_write_info(writer, 1, scratch());
}

static void read_network(struct smb_writer *writer, const char *proc)
{
	g_autofree char *path = g_build_filename(proc, "net/dev", NULL);
	struct tracks *tracks = tracks_new(writer);
	struct meters *meters = meters_new(tracks);

	tracks_restate(tracks, true);
	meters_poll_network(meters, path, 1);
	meters_free(meters);
	tracks_free(tracks);
}

static void read_symbols(struct smb_writer *writer, const char *proc)
{
	struct symbols *symbols = symbols_new(proc);

	symbols_catch_up(symbols, 1, true);
	symbols_find(symbols, 0xffffffffc0000010, 0);
	symbols_free(symbols);
}

static void read_mounts(struct smb_writer *writer, const char *proc)
{
	struct mounts *mounts = mounts_new(proc);
	const GPtrArray *points;

	g_free(mounts_path(mounts, makedev(8, 1), "/a/b", 1, true));
	points = mounts_points(mounts, makedev(8, 1));
	for (unsigned int i = 0; points && i < points->len; i++)
		require(points->pdata[i]);
	mounts_free(mounts);
}

static void link_all(const char *path)
{
	static const char *const names[] = {
		"proc/meminfo",
		"proc/vmstat",
		"proc/stat",
		"proc/diskstats",
		"proc/pressure/io",
		"proc/buddyinfo",
		"proc/cpuinfo",
		"proc/net/dev",
		"proc/kallsyms",
		"proc/modules",
		"proc/self/mountinfo",
		"sys/devices/system/cpu/cpu0/cpu_capacity",
		"sys/devices/system/cpu/cpu0/cpufreq/scaling_available_frequencies",
	};
	static bool is_linked;

	for (size_t i = 0; !is_linked && i < G_N_ELEMENTS(names); i++)
		scratch_link(names[i], path);
	is_linked = true;
}

static void run(struct proto input, char *text)
{
	static void (*const readers[])(struct smb_writer *, const char *) = {
		read_counters, read_cpus, read_network, read_symbols,
		read_mounts
	};
	g_autofree char *proc = g_build_filename(scratch(), "proc", NULL);
	struct sink sink = sink_open();

	input.pos += input.pos != input.end;
	link_all(input_path(input));
	readers[(uint8_t)*text % G_N_ELEMENTS(readers)](sink.writer, proc);
	sink_close(&sink);
}

const struct target proc_target = { .name = "proc", .run = run };
