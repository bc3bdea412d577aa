// SPDX-License-Identifier: GPL-2.0-only
/* What must hold after any trial. */

#include "trials.h"

/* TAINT_BAD_PAGE, TAINT_DIE, TAINT_WARN and TAINT_SOFTLOCKUP. */
#define BAD_TAINTS (1 << 5 | 1 << 7 | 1 << 9 | 1 << 14)
/* Less than the smallest recording's rings. */
#define STRAY_BYTES (1 << 20)
#define KMEMLEAK "/sys/kernel/debug/kmemleak"
#define CANARY_SIZE 96
/* It reports no younger object. */
#define KMEMLEAK_AGE_US (6 * G_USEC_PER_SEC)

/* Not every complaint is a warning, which panics. */
void check_kernel(void)
{
	uint64_t taints = get("/proc/sys/kernel", "tainted");

	check(!(taints & BAD_TAINTS), "the kernel is tainted: %#lx", taints);
	if (!access("/proc/lockdep_stats", F_OK))
		check(get_field("/proc", "lockdep_stats", "debug_locks:"),
		      "lockdep has complained");
}

/* Slabs linger in caches, and the rest is pages such as a ring's. */
static int64_t stray_bytes(void)
{
	return get(TRIAL_CGROUP, "memory.current") -
	       get_field(TRIAL_CGROUP, "memory.stat", "file") -
	       get_field(TRIAL_CGROUP, "memory.stat", "slab");
}

/* kmemleak knows nothing of pages. */
void check_pages_are_back(void)
{
	/* Each CPU keeps a charge of 64 pages at hand. */
	int64_t slack = sysconf(_SC_NPROCESSORS_CONF) * 64 * getpagesize();

	await(stray_bytes() < STRAY_BYTES + slack);
}

/* The planted ones show that it is looking. A stale pointer may hide a few. */
void try_leaks(unsigned int count)
{
	g_autofree char *report = NULL;
	g_auto(GStrv) leaks = NULL;
	unsigned int planted = 0;
	int pest;

	if (access(KMEMLEAK, F_OK))
		skip("this needs kmemleak");

	pest = open_pest();
	while (count--)
		must(ioctl(pest, PEST_LEAK, CANARY_SIZE));
	await(!unload_module("ringside"));
	/* For the names in a report. */
	must(load_module("ringside"));

	/* The first scan only takes each object's checksum. */
	g_usleep(KMEMLEAK_AGE_US);
	must(put(KMEMLEAK, NULL, "scan"));
	must(put(KMEMLEAK, NULL, "scan"));

	insist(g_file_get_contents(KMEMLEAK, &report, NULL, &error));
	leaks = g_strsplit(report, "unreferenced object", 0);
	for (unsigned int i = 1; i < g_strv_length(leaks); i++, planted++)
		check(strstr(leaks[i], "pest_ioctl"), "a leak:%s", leaks[i]);
	check(planted, "kmemleak missed every planted leak");
	note("kmemleak found %u planted leaks, and no other", planted);
}
