// SPDX-License-Identifier: GPL-2.0-only
/* Lists of events and filters, as people type them. */

#include <sys/syscall.h>

#include "support.h"

#include "capture/selection.h"
#include "capture/syscalls.h"
#include "cli/record/filters.h"

static char *fast[] = { "sched/sched_switch",	   "sched/sched_waking",
			"sched/sched_wakeup",	   "raw_syscalls/sys_exit",
			"block/block_rq_issue",	   "block/block_rq_complete",
			"ringside/block_requests", NULL };

static void make_tracefs(const char *folder)
{
	static const char *const events[] = { "sched/sched_switch",
					      "ext4/ext4_sync_fs",
					      "ext4/ext4_load_inode",
					      "clk/clk_set_rate",
					      "mine/MyProbe",
					      "one/twin",
					      "two/twin" };

	for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
		g_autofree char *name =
			g_strdup_printf("events/%s/enable", events[i]);

		put_file(folder, name, "0");
	}
	put_file(folder, "events/enable", "0");
	put_file(folder, "events/ext4/enable", "0");
	put_file(folder, "events/ftrace/function/format", "");
}

/* @expected is the names, each generic one with a +; or a part of the error. */
static void selects_with(char *tracefs, struct event_lists lists,
			 const char *expected)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GArray) selection = selection_new(
		&(struct catalog){ fast, tracefs }, &lists, &error);
	g_autoptr(GString) names = g_string_new(NULL);

	if (!selection) {
		if (!strstr(error->message, expected))
			fail_msg("'%s' gave: %s", *lists.wanted,
				 error->message);
		return;
	}
	for_each_chosen(event, selection)
		if (event->lane == LANE_FAST || event->lane == LANE_GENERIC)
			g_string_append_printf(
				names, " %s%s",
				event->lane == LANE_GENERIC ? "+" : "",
				short_name(event->name));
	assert_string_equal(names->str + 1, expected);
}

#define ONE(list)                    \
	(char *[])                   \
	{                            \
		(char *)(list), NULL \
	}
#define SELECTS(list, expected)                                           \
	selects_with(*state, (struct event_lists){ .wanted = ONE(list) }, \
		     expected)

static void names_globs_and_groups(void **state)
{
	make_tracefs(*state);
	SELECTS(NULL,
		"block_rq_complete block_rq_issue block_requests sched_switch sched_waking");
	SELECTS("sched:sched_switch", "sched_switch");
	SELECTS(" Sched_Switch, sys_exit,,sched/sched_switch,",
		"sys_exit sched_switch");
	SELECTS("sched/*wak*", "sched_wakeup sched_waking");
	SELECTS("@SYSCALLS,@binder", "sys_exit");
	SELECTS("ext4", "+ext4_load_inode +ext4_sync_fs");
	SELECTS("ext4/*", "+ext4_load_inode +ext4_sync_fs");
	SELECTS("ext4:", "+ext4_load_inode +ext4_sync_fs");
	SELECTS("MyProbe", "+MyProbe");
	SELECTS("tw?n", "+twin +twin");
	SELECTS("clock_set_rate", "+clock_set_rate");
	SELECTS("block_requests",
		"block_rq_complete block_rq_issue block_requests");
}

static void exclusions_and_the_choice_of_lane(void **state)
{
	make_tracefs(*state);
	selects_with(*state,
		     (struct event_lists){ ONE(NULL),
					   ONE("block,*_waking,block_requests"),
					   false },
		     "sched_switch");
	selects_with(*state, (struct event_lists){ ONE("@sched"), NULL, true },
		     "+sched_switch sched_wakeup sched_waking");
	selects_with(*state,
		     (struct event_lists){ ONE("ext4"), ONE("ext4"), false },
		     "names no event");
	selects_with(*state,
		     (struct event_lists){ ONE("ext4"), ONE("ext5"), false },
		     "unknown event 'ext5'");
}

static void mistakes(void **state)
{
	g_autofree char *huge = g_strnfill(100000, 'x');

	make_tracefs(*state);
	SELECTS("sched_wakng", "did you mean sched/sched_waking?");
	SELECTS("ext4_sinc_fs", "did you mean ext4/ext4_sync_fs?");
	SELECTS("switch", "did you mean sched/sched_switch?");
	SELECTS("default", "did you mean @default?");
	SELECTS("twin", "could be one/twin or two/twin");
	SELECTS("cpu_idle", "this kernel lacks cpu_idle");
	SELECTS("cpufreq_interactive", "this kernel lacks");
	SELECTS("ftrace/function", "unknown event");
	SELECTS("/ext4", "unknown event");
	SELECTS("ext4/..", "unknown event");
	SELECTS(",", "names no event");
	SELECTS(huge, "at most 255 bytes");
	selects_with(NULL, (struct event_lists){ .wanted = ONE("ext4") },
		     "tracefs cannot be read");
}

static void cpus_and_system_calls(void **state)
{
	struct capture_filter filter = {};

	assert_true(filter_add_cpus(&filter, "0-0, 0\n", NULL));
	assert_int_equal(filter.cpus->len, 1);
	assert_false(filter_add_cpus(&filter, "1-0", NULL));
	assert_false(filter_add_cpus(&filter, "-1", NULL));
	assert_false(filter_add_cpus(&filter, "0-99999999999", NULL));
	assert_false(filter_add_cpus(&filter, " ", NULL));

	assert_true(filter_add_syscalls(&filter, "SYS_socket socket", NULL));
	assert_int_equal(filter.syscalls->len, 1);
	assert_int_equal(g_array_index(filter.syscalls, uint32_t, 0),
			 SYS_socket);
	assert_int_equal(
		syscall_from_32_bit(g_array_index(filter.syscalls_32, int, 0)),
		SYS_socket);

	g_array_unref(filter.cpus);
	g_array_unref(filter.syscalls);
	g_array_unref(filter.syscalls_32);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(names_globs_and_groups),
		SCRATCH_TEST(exclusions_and_the_choice_of_lane),
		SCRATCH_TEST(mistakes),
		SCRATCH_TEST(cpus_and_system_calls),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
