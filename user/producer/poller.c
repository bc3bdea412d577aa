// SPDX-License-Identifier: GPL-2.0-only

#include <trace.pb.h>

#include "base/clock.h"
#include "producer/poller.h"
#include "sources/counters/devices.h"
#include "sources/counters/machine.h"

#define PERIOD_MIN_MS 10

#define PART(name) #name, offsetof(SysStatsConfig, name##_period_ms)

/* Each is either one of our own polled events, or has a function. */
static const struct {
	const char *name;
	size_t period;
	const char *event;
	void (*write)(struct smb_writer *writer, const char *root);
} parts[] = {
	{ PART(meminfo), "counters/meminfo", NULL },
	{ PART(vmstat), "counters/vmstat", NULL },
	{ PART(stat), "counters/cpu", NULL },
	{ PART(diskstat), "counters/disk", NULL },
	{ PART(psi), "counters/pressure", NULL },
	{ PART(buddyinfo), NULL, devices_write_buddyinfo },
	{ PART(cpufreq), NULL, devices_write_cpufreq },
	{ PART(cpuidle), NULL, devices_write_cpuidle },
	{ PART(devfreq), NULL, devices_write_devfreq },
	{ PART(thermal), NULL, devices_write_thermal },
};

/* The parts of one period share a wake-up and a packet. */
struct timer {
	struct poller *poller;
	uint32_t period;
	unsigned int parts; /* a bit for each */
	unsigned int id;
};

struct poller {
	struct smb_arbiter *arbiter;
	struct smb_writer *writer;
	struct notes *notes;
	struct machine *machine;
	struct timer timers[G_N_ELEMENTS(parts) + 1]; /* ends with period 0 */
	unsigned int skipped;
};

static gboolean on_timer(void *data)
{
	const struct timer *timer = data;
	struct poller *p = timer->poller;

	if (smb_arbiter_congested(p->arbiter)) {
		p->skipped++;
		return G_SOURCE_CONTINUE;
	}

	/* Unchanged values too, as a ring buffer may lose the earlier ones. */
	machine_restate(p->machine);

	smb_packet_begin_at(p->writer, boot_time());
	smb_message_begin(p->writer, TracePacket_sys_stats_tag);
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		if (!(timer->parts & 1U << i))
			continue;
		if (parts[i].event)
			machine_write(p->machine, p->writer, parts[i].event);
		else
			parts[i].write(p->writer, "");
	}
	smb_message_end(p->writer);
	smb_packet_end(p->writer);

	smb_arbiter_commit(p->arbiter, 0);
	return G_SOURCE_CONTINUE;
}

static void schedule(struct poller *p, size_t part, uint32_t period)
{
	struct timer *timer = p->timers;

	if (!period)
		return;
	if (period < PERIOD_MIN_MS) {
		period = PERIOD_MIN_MS;
		notes_add(p->notes,
			  "sys_stats_config.%s_period_ms is raised to %u",
			  parts[part].name, period);
	}

	while (timer->period && timer->period != period)
		timer++;
	timer->poller = p;
	timer->period = period;
	timer->parts |= 1U << part;
}

static void keep_only(struct poller *p, const char *file,
		      const struct wire_numbers *keys)
{
	if (keys->count &&
	    !machine_keep_only(p->machine, file, keys->items, keys->count))
		notes_add(
			p->notes,
			"some of sys_stats_config.%s_counters are unknown, and are ignored",
			file);
}

static unsigned int stat_lines(const SysStatsConfig *config,
			       struct notes *notes)
{
	static const unsigned int lines[] = {
		[SysStatsConfig_StatCounters_STAT_CPU_TIMES] = STAT_CPUS,
		[SysStatsConfig_StatCounters_STAT_IRQ_COUNTS] = STAT_IRQS |
								STAT_BY_NUMBER,
		[SysStatsConfig_StatCounters_STAT_SOFTIRQ_COUNTS] =
			STAT_SOFTIRQS | STAT_BY_NUMBER,
		[SysStatsConfig_StatCounters_STAT_FORK_COUNT] = STAT_FORKS,
	};
	unsigned int chosen = config->stat_counters.count ? 0 : ~0U;

	for (size_t i = 0; i < config->stat_counters.count; i++) {
		unsigned int counter = config->stat_counters.items[i];

		if (counter < G_N_ELEMENTS(lines))
			chosen |= lines[counter];
		else
			notes_add(
				notes,
				"some of sys_stats_config.stat_counters are unknown, and are ignored");
	}
	return chosen;
}

struct poller *poller_new(const SysStatsConfig *config,
			  struct smb_arbiter *arbiter,
			  struct smb_writer *writer, struct notes *notes)
{
	struct poller *p = g_new(struct poller, 1);

	*p = (struct poller){
		.arbiter = arbiter,
		.writer = writer,
		.notes = notes,
		.machine = machine_new("/proc", NULL),
	};
	keep_only(p, "meminfo", &config->meminfo_counters);
	keep_only(p, "vmstat", &config->vmstat_counters);
	machine_choose_stat(p->machine, stat_lines(config, notes));

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		schedule(p, i,
			 G_STRUCT_MEMBER(uint32_t, config, parts[i].period));
	for (struct timer *timer = p->timers; timer->period; timer++) {
		on_timer(timer);
		timer->id = g_timeout_add(timer->period, on_timer, timer);
	}
	return p;
}

void poller_free(struct poller *p)
{
	if (p->skipped)
		notes_add(
			p->notes,
			"%u polls of linux.sys_stats were left out while traced had no room",
			p->skipped);
	for (struct timer *timer = p->timers; timer->period; timer++)
		g_source_remove(timer->id);
	machine_free(p->machine);
	g_free(p);
}
