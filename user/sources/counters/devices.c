// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <glob.h>
#include <stdio.h>
#include <sys_stats.pb.h>

#include "base/files.h"
#include "sources/counters/devices.h"
#include "sources/cpus.h"

typedef void folder_writer(struct smb_writer *writer, const char *folder);

static void for_each_folder(struct smb_writer *writer, const char *under,
			    const char *pattern, folder_writer *write)
{
	g_autofree char *whole = g_strconcat(under, pattern, NULL);
	glob_t found;

	if (glob(whole, 0, NULL, &found))
		return;
	for (char **folder = found.gl_pathv; *folder; folder++)
		write(writer, *folder);
	globfree(&found);
}

/* A value's place is its CPU, so one without a frequency is a 0. */
void devices_write_cpufreq(struct smb_writer *writer, const char *root)
{
	char *folder;

	for (unsigned int cpu = 0; (folder = cpus_folder(root, cpu)); cpu++) {
		uint64_t khz = 0;

		read_number(folder, "cpufreq/scaling_cur_freq", &khz);
		smb_write_varint(writer, SysStats_cpufreq_khz_tag, khz);
		g_free(folder);
	}
}

static void write_idle_state(struct smb_writer *writer, const char *folder)
{
	g_autofree char *name = read_text(folder, "name");
	uint64_t us;

	if (name && read_number(folder, "time", &us))
		smb_write_message(
			writer, SysStats_CpuIdleState_cpuidle_state_entry_tag,
			SysStats_CpuIdleStateEntry_fields,
			&(SysStats_CpuIdleStateEntry){ .state = name,
						       SET(duration_us, us) });
}

void devices_write_cpuidle(struct smb_writer *writer, const char *root)
{
	char *folder;

	for (unsigned int cpu = 0; (folder = cpus_folder(root, cpu)); cpu++) {
		smb_message_begin(writer, SysStats_cpuidle_state_tag);
		smb_write_varint(writer, SysStats_CpuIdleState_cpu_id_tag, cpu);
		for_each_folder(writer, folder, "/cpuidle/state*",
				write_idle_state);
		smb_message_end(writer);
		g_free(folder);
	}
}

static void write_device(struct smb_writer *writer, const char *folder)
{
	uint64_t hz;

	if (read_number(folder, "cur_freq", &hz))
		smb_write_message(
			writer, SysStats_devfreq_tag,
			SysStats_DevfreqValue_fields,
			&(SysStats_DevfreqValue){
				.key = (char *)strrchr(folder, '/') + 1,
				SET(value, hz) });
}

void devices_write_devfreq(struct smb_writer *writer, const char *root)
{
	for_each_folder(writer, root, "/sys/class/devfreq/*", write_device);
}

static void write_zone(struct smb_writer *writer, const char *folder)
{
	g_autofree char *type = read_text(folder, "type");
	uint64_t millidegrees;

	if (read_number(folder, "temp", &millidegrees))
		smb_write_message(
			writer, SysStats_thermal_zone_tag,
			SysStats_ThermalZone_fields,
			&(SysStats_ThermalZone){
				.name = (char *)strrchr(folder, '/') + 1,
				SET(temp, millidegrees / 1000),
				.type = type });
}

void devices_write_thermal(struct smb_writer *writer, const char *root)
{
	for_each_folder(writer, root, "/sys/class/thermal/thermal_zone*",
			write_zone);
}

void devices_write_buddyinfo(struct smb_writer *writer, const char *root)
{
	g_autofree char *path = g_strconcat(root, "/proc/buddyinfo", NULL);
	g_auto(GStrv) lines = read_lines(path);

	for (char **line = lines; *line; line++) {
		char node[16], zone[32], *pos;
		int used;

		if (sscanf(*line, "Node %15[0-9], zone %31s%n", node, zone,
			   &used) != 2)
			continue;

		smb_message_begin(writer, SysStats_buddy_info_tag);
		smb_write_string(writer, SysStats_BuddyInfo_node_tag, node);
		smb_write_string(writer, SysStats_BuddyInfo_zone_tag, zone);
		for (pos = *line + used;
		     g_ascii_isdigit(pos[strspn(pos, " ")]);)
			smb_write_varint(writer,
					 SysStats_BuddyInfo_order_pages_tag,
					 strtoull(pos, &pos, 10));
		smb_message_end(writer);
	}
}
