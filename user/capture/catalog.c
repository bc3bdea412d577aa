// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <tracefs.h>
#include <unistd.h>

#include "capture/catalog.h"
#include "uapi/records.h"

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define EVENT(full_name, ...) .name = (full_name), .summary = __VA_ARGS__
#define INTERACTIVE(what)                                      \
	EVENT("cpufreq_interactive/cpufreq_interactive_" what, \
	      "Android's former governor")

/* The fast lane's events, and then those that tracefs does not explain. */
static const struct catalog_event events[] = {
#define RINGSIDE_EVENT(subsystem, event, flags, in_groups, text)     \
	{ EVENT(#subsystem "/" #event, text), .groups = (in_groups), \
	  .always = (flags)&RINGSIDE_ALWAYS },
#include "uapi/events.h"
	{ EVENT("binder/binder_lock", "binder wants its former global lock") },
	{ EVENT("binder/binder_locked", "binder has that lock") },
	{ EVENT("binder/binder_unlock", "binder lets go of that lock") },
	{ EVENT("counters/cpu", "CPU load"), .polls = "/proc/stat" },
	{ EVENT("counters/disk", "disk traffic"), .polls = "/proc/diskstats" },
	{ EVENT("counters/energy", "energy used"), .polls = ENERGY_METERS },
	{ EVENT("counters/meminfo", "memory use"), .polls = "/proc/meminfo" },
	{ EVENT("counters/network", "network traffic"),
	  .polls = "/proc/net/dev" },
	{ EVENT("counters/pressure", "time stalled"),
	  .polls = "/proc/pressure/cpu" },
	{ EVENT("counters/process_memory", "each process's memory"),
	  .polls = "/" },
	{ EVENT("counters/vmstat", "paging and reclaim"),
	  .polls = "/proc/vmstat" },
	{ INTERACTIVE("already") },
	{ INTERACTIVE("boost") },
	{ INTERACTIVE("notyet") },
	{ INTERACTIVE("setspeed") },
	{ INTERACTIVE("target") },
	{ INTERACTIVE("unboost") },
	{ EVENT("f2fs/f2fs_get_data_block", "f2fs maps a file's blocks"),
	  .source = "f2fs/f2fs_map_blocks" },
	{ EVENT("power/clock_set_rate", "a clock changes its rate"),
	  .source = "clk/clk_set_rate" },
	{ EVENT("printk/console", "a line of the kernel log") },
};

/* Events of the fast lane name their groups in uapi/events.h. */
const struct catalog_group catalog_groups[] = {
	{ "@binder",
	  LIST("binder/binder_transaction",
	       "binder/binder_transaction_received",
	       "binder/binder_transaction_alloc_buf", "binder/binder_*lock*") },
	{ "@cgroup", LIST("cgroup/cgroup_*dir", "cgroup/cgroup_*_root",
			  "cgroup/cgroup_re*", "cgroup/cgroup_*_task*") },
	{ "@counters", LIST("counters/cpu", "counters/disk", "counters/meminfo",
			    "counters/network", "counters/pressure",
			    "counters/process_memory", "counters/vmstat") },
	{ "@default", LIST("@counters") },
	{ "@fs",
	  LIST("ext4/ext4_da_write_begin", "ext4/ext4_da_write_end",
	       "ext4/ext4_sync_file_*", "ext4/ext4_load_inode",
	       "ext4/ext4_es_lookup_extent_*", "f2fs/f2fs_write_begin",
	       "f2fs/f2fs_write_end", "f2fs/f2fs_sync_file_*", "f2fs/f2fs_iget",
	       "f2fs/f2fs_get_data_block", "xfs/xfs_file_fsync",
	       "xfs/xfs_file_*_write", "btrfs/btrfs_sync_file") },
	{ "@io",
	  LIST("jbd2/jbd2_start_commit", "jbd2/jbd2_end_commit",
	       "jbd2/jbd2_commit_flushing", "xfs/xfs_log_force",
	       "f2fs/f2fs_write_checkpoint", "f2fs/f2fs_issue_flush",
	       "btrfs/btrfs_transaction_commit", "writeback/writeback_start",
	       "writeback/writeback_written",
	       "writeback/writeback_single_inode",
	       "writeback/balance_dirty_pages", "counters/disk") },
	{ "@irq", LIST(NULL) },
	{ "@log", LIST("printk/console") },
	{ "@memory",
	  LIST("vmscan/mm_vmscan_kswapd_*", "compaction/mm_compaction_begin",
	       "compaction/mm_compaction_end", "oom/mark_victim",
	       "counters/meminfo", "counters/vmstat", "counters/pressure",
	       "counters/process_memory") },
	{ "@net", LIST("net/net_dev_xmit", "net/netif_receive_skb",
		       "sock/inet_sock_set_state", "tcp/tcp_retransmit_skb",
		       "skb/kfree_skb", "counters/network") },
	{ "@power", LIST("power/clock_set_rate", "power/suspend_resume",
			 "thermal/thermal_temperature", "cpufreq_interactive/*",
			 "counters/energy") },
	{ "@sched", LIST(NULL) },
	{ "@syscalls", LIST(NULL) },
	{}
};

static const char *const *const unfiltered =
	LIST("block/*", "cgroup/*", "clk/*", "cpufreq_interactive/*", "cpuhp/*",
	     "devfreq/*", "jbd2/*", "oom/*", "power/*", "printk/*",
	     "regulator/*", "sched/sched_switch", "sched/sched_wak*",
	     "sched/sched_migrate_task", "thermal/*", "vmscan/*kswapd*");

/* access() would leave out the capabilities of a user other than root. */
static bool may(const char *path, int mode)
{
	return !faccessat(AT_FDCWD, path, mode, AT_EACCESS);
}

struct catalog catalog_open(char **fast)
{
	const char *tracefs = tracefs_tracing_dir();

	return (struct catalog){
		.fast = fast,
		.tracefs = tracefs && may(tracefs, R_OK | X_OK) ?
				   g_strdup(tracefs) :
				   NULL,
	};
}

void catalog_clear(struct catalog *catalog)
{
	g_strfreev(catalog->fast);
	g_free(catalog->tracefs);
}

const struct catalog_event *catalog_find(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
		if (events[i].summary && !strcmp(events[i].name, name))
			return &events[i];
	return NULL;
}

GTree *catalog_names_new(void)
{
	return g_tree_new((GCompareFunc)strcmp);
}

static void add_name(GTree *names, const char *name)
{
	g_tree_insert(names, (void *)g_intern_string(name), NULL);
}

/* Any other pattern could send glob() far, or out of tracefs. */
static bool is_plain(const char *pattern)
{
	const char *slash = strchr(pattern, '/');

	return slash && !strchr(slash + 1, '/') && !strstr(pattern, "..") &&
	       strlen(pattern) <= 2 * NAME_MAX;
}

/* The tracer's own records, such as ftrace/function, have no enable file. */
static void match_tracefs(const char *tracefs, const char *pattern,
			  GTree *names)
{
	g_autofree char *files =
		g_strdup_printf("%s/events/%s/enable", tracefs, pattern);
	size_t prefix = strlen(tracefs) + strlen("/events/");
	glob_t found;

	if (glob(files, GLOB_NOSORT, NULL, &found))
		return;
	for (char **path = found.gl_pathv; *path; path++) {
		*strrchr(*path, '/') = '\0';
		if (!fnmatch("?*/?*", *path + prefix,
			     FNM_PATHNAME | FNM_PERIOD))
			add_name(names, *path + prefix);
	}
	globfree(&found);
}

static bool has_word(const char *words, const char *word)
{
	g_auto(GStrv) all = g_strsplit(words, " ", 0);

	return g_strv_contains((const char *const *)all, word);
}

static void match_group(const struct catalog *catalog,
			const struct catalog_group *group, GTree *names)
{
	for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
		if (events[i].groups && has_word(events[i].groups, group->name))
			add_name(names, events[i].name);
	for (const char *const *each = group->patterns; *each; each++)
		catalog_match(catalog, *each, names);
}

void catalog_match(const struct catalog *catalog, const char *pattern,
		   GTree *names)
{
	for (const struct catalog_group *g = catalog_groups; g->name; g++)
		if (!strcmp(g->name, pattern))
			match_group(catalog, g, names);
	if (!is_plain(pattern))
		return;

	for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
		if (events[i].summary &&
		    !fnmatch(pattern, events[i].name, FNM_PATHNAME))
			add_name(names, events[i].name);
	if (catalog->tracefs && !catalog_find(pattern))
		match_tracefs(catalog->tracefs, pattern, names);
}

char *catalog_folder(const struct catalog *catalog, const char *name)
{
	g_autofree char *enable = NULL;

	if (!catalog->tracefs || !name)
		return NULL;
	enable = g_strdup_printf("%s/events/%s/enable", catalog->tracefs, name);
	return may(enable, F_OK) ? g_path_get_dirname(enable) : NULL;
}

static bool any_file(const char *pattern)
{
	glob_t found;

	if (glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found))
		return false;
	globfree(&found);
	return true;
}

enum lane catalog_lane(const struct catalog *catalog, const char *name)
{
	const struct catalog_event *event = catalog_find(name);
	g_autofree char *folder = NULL;

	if (has_event(catalog->fast, name))
		return LANE_FAST;
	if (event && event->polls)
		return any_file(event->polls) ? LANE_POLLED : LANE_NONE;

	folder = catalog_folder(catalog, name);
	if (!folder && event)
		folder = catalog_folder(catalog, event->source);
	return folder ? LANE_GENERIC : LANE_NONE;
}

bool catalog_is_unfiltered(const char *name)
{
	for (const char *const *pattern = unfiltered; *pattern; pattern++)
		if (!fnmatch(*pattern, name, FNM_PATHNAME))
			return true;
	return false;
}

static void expand_group(GStrvBuilder *globs, const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
		if (events[i].groups && has_word(events[i].groups, name))
			g_strv_builder_add(globs,
					   strchr(events[i].name, '/') + 1);
	for (const struct catalog_group *g = catalog_groups; g->name; g++)
		for (int i = 0; !strcmp(g->name, name) && g->patterns[i]; i++)
			if (*g->patterns[i] == '@')
				expand_group(globs, g->patterns[i]);
			else
				g_strv_builder_add(
					globs, strchr(g->patterns[i], '/') + 1);
}

char **catalog_expand(const char *word)
{
	g_autoptr(GStrvBuilder) globs = g_strv_builder_new();
	int length = (int)strcspn(word, "/");
	const char *name = word[length] ? word + length + 1 : "*";
	g_autofree char *whole = g_strdup_printf("%.*s/%s", length, word, name);
	g_autofree char *begun = g_strdup_printf("%.*s_%s", length, word, name);
	bool is_subsystem = word[length] && *name == '*';

	if (*word == '@') {
		expand_group(globs, word);
		return g_strv_builder_end(globs);
	}

	for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
		if (strncmp(whole, events[i].name, length + 1) != 0 ||
		    fnmatch(whole, events[i].name, 0))
			continue;
		g_strv_builder_add(globs, strchr(events[i].name, '/') + 1);
		is_subsystem = *name == '*';
	}
	if (is_subsystem)
		g_strv_builder_add(globs, begun);
	if (!word[length] || *name != '*')
		g_strv_builder_add(globs, word[length] ? name : word);
	return g_strv_builder_end(globs);
}
