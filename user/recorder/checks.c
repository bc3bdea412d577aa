// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "recorder/checks.h"

#define POLICY "/sys/devices/system/cpu/cpufreq/policy0"

static void check_machine(struct checks *c)
{
	const struct setup *s = c->setup;

	if (access("/proc/self", F_OK))
		omit(&c->omissions, OMIT_PROC, FOR_GOOD,
		     "/proc is not mounted, so there are no counters of the machine, no names of kernel functions and no mount points");
	else if (s->symbols && !symbols_scheduler(s->symbols).end)
		omit(&c->omissions, OMIT_SYMBOLS, FOR_GOOD,
		     "kernel functions have no names, as /proc/kallsyms hides its addresses; they take root, and kernel.kptr_restrict below 2");

	if (!c->catalog.tracefs && c->lists.wanted &&
	    selection_needs_tracefs(&c->lists))
		omit(&c->omissions, OMIT_TRACEFS, FOR_GOOD,
		     "tracefs cannot be read here, so events outside the fast lane are left out" SEE_DOCTOR);

	if (s->lacks_operands)
		omit(&c->omissions, OMIT_OPERANDS, FOR_GOOD,
		     "system calls lack their paths, files and addresses, as reading programs' memory takes root or CAP_PERFMON");

	/* In a group, it asks only for whatever changes there are. */
	for_each_chosen(event, s->selection)
		if (event->required &&
		    g_str_has_prefix(event->name, "power/cpu_frequency") &&
		    access(POLICY, F_OK))
			omit(&c->omissions, OMIT_CPUFREQ, FOR_GOOD,
			     "this machine has no cpufreq driver, so there are no frequencies");
}

/* Every kernel has fsync(), so that is no event that it may simply lack. */
static void check_hooks(struct checks *c)
{
	char *defaults[] = { "@default", NULL };
	g_autoptr(GTree) names =
		c->lists.wanted ?
			selection_names(&c->catalog,
					*c->lists.wanted ? c->lists.wanted :
							   defaults,
					NULL) :
			NULL;

	if (names && g_tree_lookup_node(names, "ringside/fsync") &&
	    !has_event(c->catalog.fast, "ringside/fsync") &&
	    !selection_excludes(c->setup->selection, "ringside/fsync"))
		omit(&c->omissions, OMIT_HOOKS, FOR_GOOD,
		     "there are no fsyncs and no paths of inodes, as this kernel cannot be hooked for them");
	else if (c->setup->lacks_file_names)
		omit(&c->omissions, OMIT_HOOKS, FOR_GOOD,
		     "inodes have no paths, as this kernel cannot be hooked for them");
}

/* Of the users' own kprobes that are recorded. The module counts ours as lost. */
static uint64_t count_missed_hits(const struct checks *c)
{
	g_autofree char *text = NULL;
	uint64_t total = 0;
	bool any = false;

	for_each_chosen(event, c->setup->selection)
		any |= event->lane == LANE_GENERIC;
	if (any && c->catalog.tracefs)
		text = read_text(c->catalog.tracefs, "kprobe_profile");

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		char name[256], missed[24];

		if (sscanf(line, "%255s %*s %23s", name, missed) != 2)
			continue;
		for_each_chosen(event, c->setup->selection)
			if (event->lane == LANE_GENERIC &&
			    !strcmp(short_name(event->name), name))
				total += strtoull(missed, NULL, 10);
	}
	return total;
}

static void check_tracefs(struct checks *c, uint64_t now)
{
	uint64_t missed = count_missed_hits(c), on = 1;

	if (missed > c->missed_hits)
		omit(&c->omissions, OMIT_KPROBE_HITS, now,
		     "the kernel missed hits of kprobe events; see tracefs's kprobe_profile, and give a return probe a larger maxactive");
	c->missed_hits = missed;

	if (setup_is_fast(c->setup, "ftrace/print") && c->catalog.tracefs &&
	    read_number(c->catalog.tracefs, "tracing_on", &on) && !on)
		omit(&c->omissions, OMIT_MARKERS, now,
		     "writes to trace_marker cannot arrive while tracefs's tracing_on is 0; 'ringside mark' still works");
}

static void check_module(struct checks *c, const struct withheld *before,
			 uint64_t now)
{
	const struct withheld *w = &c->withheld;
	struct omissions *o = &c->omissions;
	uint64_t rate = 0;

	if (w->disarmed)
		omit(o, OMIT_KPROBES, now,
		     "kprobes are disarmed, so fsyncs, paths, CPU throttling, profiles' mappings, the kernel's functions and kprobe events are missing; set kernel.ftrace_enabled and debugfs's kprobes/enabled to 1");
	if (*w->contested)
		omit(o, OMIT_CONTESTED, now,
		     "a BPF program is attached to %s, and may drop events before they are recorded",
		     w->contested);
	if (w->throttled > before->throttled) {
		read_number("/proc/sys/kernel", "perf_event_max_sample_rate",
			    &rate);
		omit(o, OMIT_THROTTLED, now,
		     "the kernel throttled the profile, so there are fewer samples, each of more weight; kernel.perf_event_max_sample_rate is %" PRIu64,
		     rate);
	}
	if (w->late_cpus > before->late_cpus)
		omit(o, OMIT_LATE_CPUS, now,
		     "a CPU came online, and had no samples and no events of the generic lane for its first moments");
	if (w->untimed > before->untimed)
		omit(o, OMIT_UNTIMED, now,
		     "too many slices or fsyncs were open at once, so some could fire no trigger; give the trigger a narrower glob");
	if (w->cgroups_missed)
		omit(o, OMIT_CGROUPS, FOR_GOOD,
		     "the filter had no room for %u of the cgroups that it matches; name their parent",
		     w->cgroups_missed);
}

void checks_run(struct checks *c, uint64_t now)
{
	struct withheld before = c->withheld;

	c->last_run = now;
	check_tracefs(c, now);
	/* A failure here will recur in the next pass, which reports it. */
	if (control_check(c->setup->control, &c->withheld, NULL))
		check_module(c, &before, now);
}

void checks_look_for_events(struct checks *c)
{
	g_autoptr(GArray)
		now = c->lists.wanted && c->catalog.tracefs &&
				      selection_needs_tracefs(&c->lists) ?
			      selection_new(&c->catalog, &c->lists, NULL) :
			      NULL;
	const char *first = NULL;
	unsigned int count = 0;

	if (!now)
		return;
	for_each_chosen(event, now) {
		if (event->lane == LANE_GENERIC &&
		    !selection_lane(c->setup->selection, event->name)) {
			first = first ?: event->name;
			count++;
		}
	}
	if (count)
		omit(&c->omissions, OMIT_LATE_MODULE, FOR_GOOD,
		     "%u events that were asked for, such as %s, are missing, as their module came after the start; load it first",
		     count, first);
}

void checks_init(struct checks *c, const struct setup *setup,
		 const struct setup_config *config)
{
	*c = (struct checks){
		.setup = setup,
		.catalog = { g_strdupv(config->catalog->fast),
			     g_strdup(config->catalog->tracefs) },
		.lists = { g_strdupv(config->lists.wanted),
			   g_strdupv(config->lists.excluded),
			   config->lists.prefer_generic },
	};
	c->missed_hits = count_missed_hits(c);
	check_machine(c);
	check_hooks(c);
	if (setup->skipped->len)
		omit(&c->omissions, OMIT_SKIPPED, FOR_GOOD,
		     "%u of the events cannot be recorded; the first was %s",
		     setup->skipped->len, (char *)setup->skipped->pdata[0]);
}

void checks_clear(struct checks *c)
{
	catalog_clear(&c->catalog);
	g_strfreev(c->lists.wanted);
	g_strfreev(c->lists.excluded);
}
