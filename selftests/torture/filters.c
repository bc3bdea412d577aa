// SPDX-License-Identifier: GPL-2.0-only
/* Probes that ask a filter, wherever the kernel fires them. */

#include "capture/catalog.h"
#include "trials.h"

#define HURRY_MS 50

/* Returns false if this kernel's RCU has no such slow path. */
static bool hurry_rcu(int pest)
{
	if (!ioctl(pest, PEST_HURRY_RCU, HURRY_MS))
		return true;
	check(errno == EOPNOTSUPP, "cannot hurry RCU: %s", strerror(errno));
	return false;
}

static bool has_raised(struct recording *r)
{
	recording_read(r);
	return r->census.of_type[RINGSIDE_REC_softirq_raise];
}

/*
 * In an interrupt, RCU's slow path raises a softirq. A probe of that which ended an
 * RCU section would raise it again, until the stack ran out.
 */
void try_unlocks(unsigned int count)
{
	struct recording r = {
		.config = { .filter.workloads = (char *[]){ "/torture", NULL },
			    .flight.length = 1 }
	};
	int pest = open_pest();

	recording_open(&r);
	recording_want_everything(&r);
	recording_configure(&r);
	recording_add_extras(&r);
	recording_start(&r);
	if (!hurry_rcu(pest))
		skip("this needs preemptible RCU");
	while (--count)
		hurry_rcu(pest);

	/* A CPU that the host has stalled can miss all its ticks in one of those. */
	await(hurry_rcu(pest) && has_raised(&r));
	recording_stop(&r);
}

static bool has_events(const char *group)
{
	g_autofree char *line = g_strdup_printf(
		"%s/ringside list --json %s", getenv("RINGSIDE_BUILD"), group);
	g_autofree char *output = NULL;

	insist(g_spawn_command_line_sync(line, &output, NULL, NULL, &error));
	return g_regex_match_simple("\"available\": *true", output, 0, 0);
}

/* The real program must live through it, and leave a trace that it can read. */
static void record_group(const char *filter, const char *group, int pest)
{
	g_autofree char *words = g_strdup_printf(
		"record -o filtered.pftrace -b 1M %s -e %s -- sleep 0.3",
		filter, group);
	pid_t recorder = spawn(exec_ringside, words);

	while (!has_ended(recorder)) {
		if (count_recordings(RINGSIDE_RECORDING_STATE_RUNNING))
			hurry_rcu(pest);
		g_usleep(100000);
	}
	join(recorder);
	join(spawn(exec_ringside, "report filtered.pftrace"));
}

/* Each filter with each group, from a random place, until @count have been tried. */
void try_filters(unsigned int count)
{
	g_autofree char *by_pid = g_strdup_printf("-p %d", getpid());
	const char *const filters[] = { "--cgroup /torture", by_pid,
					"--only-command", "-C 0",
					"--syscalls fsync" };
	unsigned int nr_groups = 0, total, first, tried = 0;
	int pest = open_pest();

	while (catalog_groups[nr_groups].name)
		nr_groups++;
	total = nr_groups * G_N_ELEMENTS(filters);
	first = below(total);

	need_load();
	for (unsigned int i = first; i < first + total && tried < count; i++) {
		const char *group =
			catalog_groups[i % total / G_N_ELEMENTS(filters)].name;

		if (!has_events(group))
			continue;
		record_group(filters[i % G_N_ELEMENTS(filters)], group, pest);
		tried++;
	}
	note("%u of %u pairs; this kernel has no event of the rest, or they were not asked for",
	     tried, total);
}
