// SPDX-License-Identifier: GPL-2.0-only

#include <glob.h>

#include "base/files.h"
#include "sources/events/bundle.h"
#include "sources/events/initial.h"

#define CPUS "/sys/devices/system/cpu/"
#define FIELD(type, name, value) \
	smb_write_varint(writer, type##FtraceEvent_##name##_tag, value)

/* The number at the end of a folder's name, such as policy3. */
static unsigned int number_of(const char *folder, const char *prefix)
{
	return strtoul(folder + strlen(prefix), NULL, 10);
}

static void write_frequency(struct smb_writer *writer, uint64_t time,
			    const char *folder)
{
	uint64_t khz;

	if (!read_number(folder, "cpufreq/scaling_cur_freq", &khz))
		return;
	event_open(writer, time, 0, FtraceEvent_cpu_frequency_tag);
	FIELD(CpuFrequency, state, khz);
	FIELD(CpuFrequency, cpu_id, number_of(folder, CPUS "cpu"));
	event_close(writer);
}

/* The kernel's event names only a policy's first CPU. */
static void write_limits(struct smb_writer *writer, uint64_t time,
			 const char *folder)
{
	uint64_t min, max;

	if (!read_number(folder, "scaling_min_freq", &min) ||
	    !read_number(folder, "scaling_max_freq", &max))
		return;
	event_open(writer, time, 0, FtraceEvent_cpu_frequency_limits_tag);
	FIELD(CpuFrequencyLimits, min_freq, min);
	FIELD(CpuFrequencyLimits, max_freq, max);
	FIELD(CpuFrequencyLimits, cpu_id,
	      number_of(folder, CPUS "cpufreq/policy"));
	event_close(writer);
}

static void write_clock(struct smb_writer *writer, uint64_t time,
			const char *folder)
{
	uint64_t hz;

	if (!read_number(folder, "clk_rate", &hz))
		return;
	event_open(writer, time, 0, FtraceEvent_clock_set_rate_tag);
	smb_write_string(writer, ClockSetRateFtraceEvent_name_tag,
			 strrchr(folder, '/') + 1);
	FIELD(ClockSetRate, state, hz);
	FIELD(ClockSetRate, cpu_id, 0);
	event_close(writer);
}

static const struct {
	const char *event;
	const char *folders;
	void (*write)(struct smb_writer *writer, uint64_t time,
		      const char *folder);
} values[] = {
	{ "power/cpu_frequency", CPUS "cpu[0-9]*", write_frequency },
	{ "power/cpu_frequency_limits", CPUS "cpufreq/policy*", write_limits },
	{ "power/clock_set_rate", "/sys/kernel/debug/clk/*", write_clock },
};

void initial_write(struct smb_writer *writer, const GArray *selection,
		   const struct plans *plans, uint64_t since, uint64_t now)
{
	for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
		uint64_t time = plans_have_written(plans, values[i].event) ?
					now :
					since;
		glob_t found;

		if (!selection_lane(selection, values[i].event) ||
		    glob(values[i].folders, 0, NULL, &found))
			continue;

		bundle_begin(writer, 0, 0, 0);
		for (char **folder = found.gl_pathv; *folder; folder++)
			values[i].write(writer, time, *folder);
		bundle_end(writer);
		globfree(&found);
	}
}
