// SPDX-License-Identifier: GPL-2.0-only

#include <glob.h>

#include "base/files.h"
#include "sources/events/bundle.h"
#include "sources/events/initial.h"

#define CPUS "/sys/devices/system/cpu/"
#define FIELD(type, name, value) \
	smb_write_varint(writer, type##FtraceEvent_##name##_tag, value)

enum kind {
	FREQUENCY,
	LIMITS,
	CLOCK_RATE,
	NR_KINDS
};

/* Two for the limits, and else one. They are 0 if unknown. */
struct values {
	uint64_t of[2];
};

struct past {
	struct values at_start; /* of the recording */
	struct values earliest; /* that an event has replaced */
	uint64_t replaced;	/* when, or 0 */
};

struct initial {
	const GArray *selection;
	const struct plans *plans;
	GHashTable *pasts; /* by CPU and kind */
};

static void write_frequency(struct smb_writer *writer, uint64_t time,
			    const char *folder, unsigned int cpu,
			    struct values khz)
{
	event_open(writer, time, 0, FtraceEvent_cpu_frequency_tag);
	FIELD(CpuFrequency, state, khz.of[0]);
	FIELD(CpuFrequency, cpu_id, cpu);
	event_close(writer);
}

/* The kernel's event names only a policy's first CPU. */
static void write_limits(struct smb_writer *writer, uint64_t time,
			 const char *folder, unsigned int cpu,
			 struct values khz)
{
	event_open(writer, time, 0, FtraceEvent_cpu_frequency_limits_tag);
	FIELD(CpuFrequencyLimits, min_freq, khz.of[0]);
	FIELD(CpuFrequencyLimits, max_freq, khz.of[1]);
	FIELD(CpuFrequencyLimits, cpu_id, cpu);
	event_close(writer);
}

static void write_clock(struct smb_writer *writer, uint64_t time,
			const char *folder, unsigned int cpu, struct values hz)
{
	event_open(writer, time, 0, FtraceEvent_clock_set_rate_tag);
	smb_write_string(writer, ClockSetRateFtraceEvent_name_tag,
			 strrchr(folder, '/') + 1);
	FIELD(ClockSetRate, state, hz.of[0]);
	FIELD(ClockSetRate, cpu_id, 0);
	event_close(writer);
}

static const struct {
	const char *event;
	const char *folders; /* a CPU's number is where the wildcards begin */
	const char *files[2];
	void (*write)(struct smb_writer *writer, uint64_t time,
		      const char *folder, unsigned int cpu,
		      struct values values);
} kinds[] = {
	[FREQUENCY] = { "power/cpu_frequency",
			CPUS "cpu[0-9]*",
			{ "cpufreq/scaling_cur_freq" },
			write_frequency },
	[LIMITS] = { "power/cpu_frequency_limits",
		     CPUS "cpufreq/policy*",
		     { "scaling_min_freq", "scaling_max_freq" },
		     write_limits },
	[CLOCK_RATE] = { "power/clock_set_rate",
			 "/sys/kernel/debug/clk/*",
			 { "clk_rate" },
			 write_clock },
};

struct initial *initial_new(const GArray *selection, const struct plans *plans)
{
	struct initial initial = { selection, plans,
				   g_hash_table_new_full(NULL, NULL, NULL,
							 g_free) };

	return g_memdup2(&initial, sizeof(initial));
}

void initial_free(struct initial *initial)
{
	g_hash_table_unref(initial->pasts);
	g_free(initial);
}

static struct past *past_of(struct initial *initial, enum kind kind,
			    unsigned int cpu)
{
	void *key = GSIZE_TO_POINTER((size_t)cpu * NR_KINDS + kind);

	if (!g_hash_table_contains(initial->pasts, key))
		g_hash_table_insert(initial->pasts, key,
				    g_new0(struct past, 1));
	return g_hash_table_lookup(initial->pasts, key);
}

static void note_change(struct past *past, uint64_t time, struct values old)
{
	if (past->replaced && past->replaced <= time)
		return;
	past->replaced = time;
	past->earliest = old.of[0] ? old : past->at_start;
}

void initial_follow(struct initial *initial, const struct ringside_event *event,
		    uint64_t time)
{
	const struct ringside_cpu_frequency_limits *limits =
		(const void *)event;
	const struct ringside_cpu_frequency *frequency = (const void *)event;

	if (event->header.type == RINGSIDE_REC_cpu_frequency)
		note_change(past_of(initial, FREQUENCY, frequency->cpu_id),
			    time, (struct values){ { frequency->old_state } });
	else if (event->header.type == RINGSIDE_REC_cpu_frequency_limits)
		note_change(past_of(initial, LIMITS, limits->cpu_id), time,
			    (struct values){ { limits->old_min_freq,
					       limits->old_max_freq } });
}

static void write_one(struct initial *initial, struct smb_writer *writer,
		      enum kind kind, const char *folder, uint64_t time,
		      bool earliest)
{
	unsigned int cpu =
		strtoul(folder + strcspn(kinds[kind].folders, "[*"), NULL, 10);
	struct past *past = past_of(initial, kind, cpu);
	struct values values = {};

	for (int i = 0; i < 2 && kinds[kind].files[i]; i++)
		if (!read_number(folder, kinds[kind].files[i], &values.of[i]))
			return;
	if (!past->at_start.of[0])
		past->at_start = values;

	if (!earliest || !past->replaced)
		kinds[kind].write(writer, time, folder, cpu, values);
	else if (past->earliest.of[0])
		kinds[kind].write(writer, time, folder, cpu, past->earliest);
}

static void write_all(struct initial *initial, struct smb_writer *writer,
		      uint64_t since, uint64_t now, bool earliest)
{
	for (enum kind kind = 0; kind < NR_KINDS; kind++) {
		const char *event = kinds[kind].event;
		enum lane lane = selection_lane(initial->selection, event);
		bool is_known = (earliest && lane == LANE_FAST) ||
				!plans_have_written(initial->plans, event);
		glob_t found;

		if (!lane || glob(kinds[kind].folders, 0, NULL, &found))
			continue;

		bundle_begin(writer, 0, 0, 0);
		for (char **folder = found.gl_pathv; *folder; folder++)
			write_one(initial, writer, kind, *folder,
				  is_known ? since : now, earliest);
		bundle_end(writer);
		globfree(&found);
	}
}

void initial_write(struct initial *initial, struct smb_writer *writer,
		   uint64_t since, uint64_t now)
{
	write_all(initial, writer, since, now, false);
}

void initial_write_earliest(struct initial *initial, struct smb_writer *writer,
			    uint64_t since, uint64_t now)
{
	write_all(initial, writer, since, now, true);
}
