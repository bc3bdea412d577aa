// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: torture [long] [seed=N] [TRIAL[=COUNT]]...
 * Runs the named trials, or all of them, and prints TAP. Only for a guest.
 */

#include <glob.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "trials.h"

/* What a trial has beside it in the long form. */
enum company {
	ALONE,
	LOADED,
	WATCHED, /* the load, and the real program recording every group */
};

static const struct plan {
	const char *name;
	trial *run;
	enum company company;
	unsigned int counts[2]; /* short and long; 0 leaves it out */
	const char *unit;
} plans[] = {
	{ "load", try_load, ALONE, { 1, 1 }, "of each record" },
	{ "charges", try_charges, ALONE, { 4, 16 }, "MiB rings" },
	{ "storms", try_storms, WATCHED, { 150, 5000 }, "ms each" },
	{ "clocks", try_clocks, WATCHED, { 4, 100 }, "changes" },
	{ "faults", try_faults, WATCHED, { 100, 5000 }, "nested" },
	{ "kprobes", try_kprobes, WATCHED, { 200, 5000 }, "ms" },
	{ "unlocks", try_unlocks, WATCHED, { 4, 100 }, "slow paths" },
	{ "wakeups", try_wakeups, WATCHED, { 3, 100 }, "closes" },
	{ "mappings", try_mappings, WATCHED, { 500, 10000 }, "calls" },
	{ "strangers", try_strangers, WATCHED, { 500, 10000 }, "sent" },
	{ "stuck", try_stuck, WATCHED, { 1, 5 }, "tasks" },
	{ "descriptors", try_descriptors, WATCHED, { 64, 5000 }, "waits" },
	{ "allocations", try_allocations, WATCHED, { 0, 9999 }, "at most" },
	{ "suspends", try_suspends, WATCHED, { 0, 20 }, "resumed" },
	{ "hotplugs", try_hotplugs, WATCHED, { 4, 500 }, "off and on" },
	{ "kills", try_kills, WATCHED, { 6, 1000 }, "started" },
	{ "threads", try_threads, WATCHED, { 0, 20000 }, "at once" },
	/* The kprobe of these two would be spent on a watcher's writer. */
	{ "instructions", try_instructions, LOADED, { 20, 9999 }, "at most" },
	{ "laps", try_laps, LOADED, { 3, 50 }, "tried" },
	{ "messages", try_messages, LOADED, { 500, 10000 }, "sent" },
	{ "filters", try_filters, LOADED, { 1, 9999 }, "at most" },
	{ "lone-kills", try_lone_kills, LOADED, { 2, 50 }, "started" },
	{ "recorders", try_recorders, LOADED, { 0, 6 }, "killed" },
	{ "stalls", try_stalls, ALONE, { 1, 3 }, "of RCU" },
	{ "reloads", try_reloads, LOADED, { 1, 30 }, "of each module" },
	{ "leaks", try_leaks, ALONE, { 0, 8 }, "planted" },
};

#define NR_PLANS G_N_ELEMENTS(plans)

static unsigned int counts[NR_PLANS];
static uint32_t seed = 1;
static bool is_long;
static pid_t watcher;

static unsigned int parse_number(const char *text)
{
	guint64 number;

	insist(g_ascii_string_to_unsigned(text, 10, 1, UINT32_MAX, &number,
					  &error));
	return number;
}

static void choose(const char *word)
{
	g_auto(GStrv) parts = g_strsplit(word, "=", 2);

	for (size_t i = 0; i < NR_PLANS; i++) {
		if (g_strcmp0(plans[i].name, *parts))
			continue;
		counts[i] = plans[i].counts[is_long] ?: 1;
		if (parts[1])
			counts[i] = parse_number(parts[1]);
		return;
	}
	give_up(__FILE__, __LINE__, "no trial is called %s", word);
}

static void parse(char **words)
{
	bool all = true;

	is_long = !g_strcmp0(*words, "long");
	for (words += is_long; *words; words++) {
		if (g_str_has_prefix(*words, "seed=")) {
			seed = parse_number(strchr(*words, '=') + 1);
		} else {
			choose(*words);
			all = false;
		}
	}

	for (size_t i = 0; all && i < NR_PLANS; i++)
		counts[i] = plans[i].counts[is_long];
}

static void conduct(void *data)
{
	const struct plan *plan = data;

	must(setpgid(0, 0));
	must(put(TRIAL_CGROUP, "cgroup.procs", "0"));
	if (is_long && plan->company != ALONE)
		need_load();
	plan->run(counts[plan - plans]);
	end_load();
}

/* Having lived through its trials, it must leave a trace that can be read. */
static void set_watcher(bool wanted)
{
	glob_t pieces;

	if (wanted && !watcher) {
		watcher = start_recorder("watcher.pftrace");
		await(count_recordings(RINGSIDE_RECORDING_STATE_RUNNING));
	} else if (!wanted && watcher) {
		finish(watcher);
		watcher = 0;
		check(!glob("watcher*", 0, NULL, &pieces), "it left no trace");
		for (char **piece = pieces.gl_pathv; *piece; piece++)
			join(spawn(exec_ringside,
				   g_strconcat("report ", *piece, NULL)));
	}
}

static void examine(void *data)
{
	check_kernel();
	if (!access(CONTROL_DEVICE, F_OK))
		check(count_recordings(0) == !!watcher,
		      "a recording was left behind, or the watcher's has gone");
	check_pages_are_back();
}

static bool run(const struct plan *plan, unsigned int number)
{
	int64_t start;
	int status, health;
	bool skipped, ok;
	pid_t child;

	if (access("/sys/module/ringside", F_OK))
		must(load_module("ringside"));
	set_watcher(is_long && plan->company == WATCHED);

	/* A trial does the same alone as among the others. */
	g_random_set_seed(seed + g_str_hash(plan->name));
	start = now_ms();
	child = spawn(conduct, (void *)plan);
	must(waitpid(child, &status, 0));
	kill(-child, SIGKILL);
	while (waitpid(-child, NULL, 0) > 0)
		;
	must(waitpid(spawn(examine, NULL), &health, 0));

	skipped = status == W_EXITCODE(KSFT_SKIP, 0);
	ok = (!status || skipped) && !health;
	note("%.1f s", (double)(now_ms() - start) / 1000);
	dprintf(STDOUT_FILENO, "%s %u %s: %u %s%s\n", ok ? "ok" : "not ok",
		number, plan->name, counts[plan - plans], plan->unit,
		ok && skipped ? " # SKIP" : "");
	return ok;
}

static void set_up(void)
{
	char *folder =
		g_strconcat(access("/scratch", F_OK) ? "/var/tmp" : "/scratch",
			    "/torture-XXXXXX", NULL);

	check(getenv("RINGSIDE_BUILD"), "RINGSIDE_BUILD must name the build");
	check(g_mkdtemp(folder), "cannot make %s", folder);
	must(chdir(folder));
	must(prctl(PR_SET_CHILD_SUBREAPER, 1));
	must(put(CGROUPS, "cgroup.subtree_control", "+memory +cpu"));
	must(g_mkdir_with_parents(TRIAL_CGROUP, 0755));
	/* It may be mounted already, and only make torture needs it. */
	mount("debugfs", "/sys/kernel/debug", "debugfs", 0, NULL);
}

int main(int argc, char **argv)
{
	unsigned int total = 0, number = 0;
	uint64_t expedited;
	bool ok = true;

	parse(argv + 1);
	if (geteuid() || sysconf(_SC_NPROCESSORS_ONLN) < 2) {
		puts("1..0 # SKIP this needs root and two CPUs");
		return KSFT_SKIP;
	}

	set_up();
	/* Memory is freed sooner, so a late user of it is likelier to be caught. */
	expedited = get("/sys/kernel", "rcu_expedited");
	must(put("/sys/kernel", "rcu_expedited", "1"));

	for (size_t i = 0; i < NR_PLANS; i++)
		total += counts[i] > 0;
	dprintf(STDOUT_FILENO, "TAP version 13\n1..%u\n# seed=%u\n", total,
		seed);
	for (size_t i = 0; i < NR_PLANS; i++)
		if (counts[i])
			ok &= run(&plans[i], ++number);
	set_watcher(false);

	put("/sys/kernel", "rcu_expedited", "%lu", expedited);
	unload_module("ringside_pest");
	rmdir(TRIAL_CGROUP);
	return !ok;
}
