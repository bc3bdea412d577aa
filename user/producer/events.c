// SPDX-License-Identifier: GPL-2.0-only

#include "capture/syscalls.h"
#include "producer/events.h"

#define FILE_NAMES "ringside/file_names"
#define WAITS "ringside/waits"
#define BLOCK_SLICES "ringside/block_requests"

/* The categories of atrace that mean events of a mainline kernel. */
static const struct {
	const char *name;
	const char *patterns;
} categories[] = {
	{ "binder_driver", "binder/binder_transaction "
			   "binder/binder_transaction_received "
			   "binder/binder_transaction_alloc_buf" },
	{ "binder_lock", "binder/binder_*lock*" },
	{ "disk",
	  "block/block_bio_queue block/block_bio_complete "
	  "ext4/ext4_da_write_begin ext4/ext4_da_write_end "
	  "ext4/ext4_sync_file_* f2fs/f2fs_iostat* f2fs/f2fs_sync_file_* "
	  "f2fs/f2fs_write_begin f2fs/f2fs_write_end" },
	{ "freq", "clk/clk_disable clk/clk_enable cpuhp/cpuhp_enter "
		  "cpuhp/cpuhp_exit power/clock_* power/cpu_frequency* "
		  "power/suspend_resume" },
	{ "i2c", "i2c/* smbus/*" },
	{ "idle", "power/cpu_idle" },
	{ "irq", "ipi/ipi_entry ipi/ipi_exit ipi/ipi_raise irq/*" },
	{ "irqoff", "preemptirq/irq_*" },
	{ "memory", "gpu_mem/gpu_mem_total kmem/rss_stat" },
	{ "memreclaim", "lowmemorykiller/* vmscan/mm_vmscan_direct_reclaim_* "
			"vmscan/mm_vmscan_kswapd_* "
			"vmscan/mm_vmscan_memcg_reclaim_*" },
	{ "mmc", "mmc/*" },
	{ "pagecache", "filemap/file* filemap/mm_filemap_*_page_cache" },
	{ "preemptoff", "preemptirq/preempt_*" },
	{ "regulators", "regulator/*" },
	{ "sched", "cgroup/cgroup_*dir cgroup/cgroup_*_root cgroup/cgroup_re* "
		   "cgroup/cgroup_*_task* oom/oom_score_adj_update "
		   "sched/sched_blocked_reason sched/sched_cpu_hotplug "
		   "sched/sched_pi_setprio sched/sched_switch "
		   "sched/sched_waking" },
	{ "sync", "dma_fence/*" },
	{ "thermal", "thermal/cdev_update thermal/thermal_temperature" },
	{ "workq", "workqueue/*" },
};

/* Returns whether this kernel has any event that matches. */
static bool add_matches(const struct catalog *catalog, const char *word,
			GTree *names)
{
	g_autofree char *pattern = g_strconcat(
		*word == '@' || strchr(word, '/') ? "" : "*/", word, NULL);
	g_autoptr(GTree) matches = catalog_names_new();
	const char *name;
	bool any = false;

	catalog_match(catalog, pattern, matches);
	for_each_name(name, matches) {
		if (catalog_lane(catalog, name) == LANE_NONE)
			continue;
		g_tree_insert(names, (void *)name, NULL);
		any = true;
	}
	return any;
}

static bool add_category(const struct catalog *catalog, const char *category,
			 GTree *names)
{
	bool any = false;

	for (size_t i = 0; i < G_N_ELEMENTS(categories); i++) {
		g_auto(GStrv) words = NULL;

		if (strcmp(categories[i].name, category) != 0)
			continue;
		words = g_strsplit(categories[i].patterns, " ", -1);
		for (char **word = words; *word; word++)
			any |= add_matches(catalog, *word, names);
	}
	return any;
}

static bool add_number(GArray **numbers, int number)
{
	uint32_t value = number;

	if (number < 0)
		return false;
	*numbers = *numbers ?: g_array_new(FALSE, FALSE, sizeof(value));
	g_array_append_val(*numbers, value);
	return true;
}

static bool add_syscall(struct capture_filter *filter, const char *word)
{
	const char *name = word + (g_str_has_prefix(word, "sys_") ? 4 : 0);
	bool wide = add_number(&filter->syscalls, syscall_number(name, false));

	return add_number(&filter->syscalls_32, syscall_number(name, true)) ||
	       wide;
}

void events_add(const struct catalog *catalog, const FtraceConfig *config,
		GTree *names, struct capture_filter *filter,
		struct notes *notes)
{
	for (size_t i = 0; i < config->ftrace_events.count; i++)
		if (!add_matches(catalog, config->ftrace_events.items[i],
				 names))
			notes_add_unknown_event(notes,
						config->ftrace_events.items[i]);

	for (size_t i = 0; i < config->atrace_categories.count; i++)
		if (!add_category(catalog, config->atrace_categories.items[i],
				  names))
			notes_add(
				notes,
				"atrace category '%s' has no events in this kernel",
				config->atrace_categories.items[i]);
	if (config->atrace_categories.count || config->atrace_apps.count)
		add_matches(catalog, "ftrace/print", names);

	for (size_t i = 0; i < config->syscall_events.count; i++)
		if (!add_syscall(filter, config->syscall_events.items[i]) ||
		    !add_matches(catalog, "@syscalls", names))
			notes_add_unknown_event(
				notes, config->syscall_events.items[i]);

	/* It costs about a byte for each of their events, and Perfetto passes over it. */
	if (g_tree_lookup_node(names, "sched/sched_switch") &&
	    g_tree_lookup_node(names, "sched/sched_waking") &&
	    (config->compact_sched.enabled ||
	     !config->compact_sched.has_enabled))
		add_matches(catalog, WAITS, names);
}

GArray *events_select(const struct catalog *catalog, GTree *names,
		      bool file_names, struct notes *notes)
{
	GArray *selection =
		g_array_new(FALSE, FALSE, sizeof(struct chosen_event));
	const char *name;

	if (g_tree_lookup_node(names, BLOCK_SLICES)) {
		add_matches(catalog, "block/block_rq_issue", names);
		add_matches(catalog, "block/block_rq_complete", names);
	}
	if (g_tree_lookup_node(names, WAITS)) {
		add_matches(catalog, "sched/sched_switch", names);
		add_matches(catalog, "sched/sched_waking", names);
	}
	if (!file_names && g_tree_remove(names, FILE_NAMES))
		notes_add(notes, FILE_NAMES " needs linux.inode_file_map");

	for_each_name(name, names) {
		struct chosen_event event = {
			.name = name,
			.lane = catalog_lane(catalog, name),
		};

		g_array_append_val(selection, event);
	}
	if (!file_names)
		g_array_append_vals(
			selection,
			&(struct chosen_event){
				.name = g_intern_static_string(FILE_NAMES) },
			1);
	return selection;
}
