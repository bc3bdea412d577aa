// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <trace.pb.h>

#include "base/files.h"
#include "sources/cpus.h"

char *cpus_folder(const char *root, unsigned int cpu)
{
	g_autofree char *folder =
		g_strdup_printf("%s/sys/devices/system/cpu/cpu%u", root, cpu);

	return g_file_test(folder, G_FILE_TEST_IS_DIR) ?
		       g_steal_pointer(&folder) :
		       NULL;
}

/* A CPU that is offline has no lines, and takes the name of the one before. */
static const char *model_of(char **lines, unsigned int cpu)
{
	const char *model = "";

	for (char **line = lines; *line; line++) {
		const char *value = strstr(*line, ": ");

		if (value && g_str_has_prefix(*line, "processor") &&
		    strtoul(value + 2, NULL, 10) > cpu)
			break;
		if (value && g_str_has_prefix(*line, "model name"))
			model = value + 2;
	}
	return model;
}

static int compare_numbers(const void *a, const void *b)
{
	uint64_t left = strtoull(*(char **)a, NULL, 10);
	uint64_t right = strtoull(*(char **)b, NULL, 10);

	return (left > right) - (left < right);
}

static void write_frequencies(struct smb_writer *writer, const char *folder)
{
	g_autofree char *text =
		read_text(folder, "cpufreq/scaling_available_frequencies");
	g_auto(GStrv) words = g_strsplit(text ?: "", " ", -1);

	qsort(words, g_strv_length(words), sizeof(*words), compare_numbers);
	for (char **word = words; *word; word++)
		smb_write_varint(writer, CpuInfo_Cpu_frequencies_tag,
				 strtoull(*word, NULL, 10));
}

void cpus_write_info(struct smb_writer *writer, uint64_t time, const char *root)
{
	g_autofree char *path = g_strconcat(root, "/proc/cpuinfo", NULL);
	g_auto(GStrv) lines = read_lines(path);
	uint64_t capacity;
	char *folder;

	smb_packet_begin_at(writer, time);
	smb_message_begin(writer, TracePacket_cpu_info_tag);
	for (unsigned int cpu = 0; (folder = cpus_folder(root, cpu)); cpu++) {
		smb_message_begin(writer, CpuInfo_cpus_tag);
		smb_write_string(writer, CpuInfo_Cpu_processor_tag,
				 model_of(lines, cpu));
		write_frequencies(writer, folder);
		if (read_number(folder, "cpu_capacity", &capacity))
			smb_write_varint(writer, CpuInfo_Cpu_capacity_tag,
					 capacity);
		smb_message_end(writer);
		g_free(folder);
	}
	smb_message_end(writer);
	smb_packet_end(writer);
}
