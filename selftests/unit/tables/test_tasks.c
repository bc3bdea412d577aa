// SPDX-License-Identifier: GPL-2.0-only
/* Names by tid and time, through the orders in which records can come. */

#include "support.h"

#include "tables/tasks.h"

struct world {
	struct tasks *tasks;
	enum task_news news;
};

#define FOLLOW(w, time, kind, ...)                                    \
	tasks_follow((w)->tasks,                                      \
		     &(struct ringside_task){                         \
			     .header.type = RINGSIDE_REC_TASK_##kind, \
			     __VA_ARGS__ },                           \
		     time, &(w)->news)
#define TASK(id, group, start) \
	.tid = (id), .tgid = (group), .start_time = (start)

static int set_up(void **state)
{
	struct world *w = *state = g_new(struct world, 1);

	w->tasks = tasks_new();
	return 0;
}

static int tear_down(void **state)
{
	struct world *w = *state;

	tasks_free(w->tasks);
	g_free(w);
	return 0;
}

static const char *name(struct world *w, uint32_t tid, uint64_t time)
{
	uint64_t until;

	return tasks_name_at(w->tasks, tid, time, &until);
}

static void a_name_holds_until_the_next(void **state)
{
	struct world *w = *state;
	uint64_t until;

	FOLLOW(w, 10, NEW, TASK(5, 5, 10), .comm = "sh");
	FOLLOW(w, 20, RENAME, TASK(5, 5, 10), .comm = "sh", .new_comm = "cc");
	assert_string_equal(tasks_name_at(w->tasks, 5, 19, &until), "sh");
	assert_int_equal(until, 20);
	assert_string_equal(name(w, 5, 20), "cc");
	assert_string_equal(name(w, 6, 20), TASK_UNNAMED);
}

static void a_freed_task_is_kept_until_forgotten(void **state)
{
	struct world *w = *state;

	FOLLOW(w, 10, NEW, TASK(5, 5, 10), .comm = "brief");
	FOLLOW(w, 30, FREE, TASK(5, 5, 10), .comm = "brief");
	tasks_forget(w->tasks, 30);
	assert_string_equal(name(w, 5, 29), "brief");
	tasks_forget(w->tasks, 31);
	assert_null(tasks_find(w->tasks, 5));
}

static void a_late_free_spares_the_next_holder(void **state)
{
	struct world *w = *state;

	FOLLOW(w, 10, NEW, TASK(5, 5, 10), .comm = "first");
	FOLLOW(w, 20, NEW, TASK(5, 5, 20), .comm = "second");
	assert_false(FOLLOW(w, 30, FREE, TASK(5, 5, 10), .comm = "first"));
	assert_string_equal(name(w, 5, 15), "first");

	tasks_forget(w->tasks, 100);
	assert_string_equal(name(w, 5, 100), "second");
	assert_null(tasks_find(w->tasks, 5)->name->older);
}

static void a_thread_takes_its_leaders_place(void **state)
{
	struct world *w = *state;

	FOLLOW(w, 10, NEW, TASK(5, 5, 10), .comm = "leader");
	FOLLOW(w, 20, NEW, TASK(6, 5, 20), .comm = "worker");
	FOLLOW(w, 30, RENAME, TASK(5, 5, 10), .comm = "worker",
	       .new_comm = "leader");
	assert_true(FOLLOW(w, 40, FREE, TASK(6, 5, 10), .comm = "leader"));

	assert_string_equal(name(w, 5, 15), "leader");
	tasks_forget(w->tasks, 100);
	assert_null(tasks_find(w->tasks, 6));
	assert_non_null(tasks_find(w->tasks, 5));
}

static void a_dump_races_with_renames(void **state)
{
	struct world *w = *state;

	FOLLOW(w, 10, DUMP, TASK(5, 5, 1), .comm = "new");
	FOLLOW(w, 11, RENAME, TASK(5, 5, 1), .comm = "old", .new_comm = "new");
	assert_string_equal(name(w, 5, 9), "old");

	FOLLOW(w, 10, RENAME, TASK(6, 6, 1), .comm = "old", .new_comm = "new");
	FOLLOW(w, 11, DUMP, TASK(6, 6, 1), .comm = "old");
	assert_string_equal(name(w, 6, 12), "new");
}

static void a_second_dump_mends_what_was_lost(void **state)
{
	struct world *w = *state;
	uint64_t later = 1000000000;

	FOLLOW(w, 10, DUMP, TASK(5, 5, 1), .comm = "old");
	FOLLOW(w, 10, DUMP, TASK(6, 6, 1), .comm = "ended");
	FOLLOW(w, later + 1, DUMP, TASK(5, 5, 1), .comm = "new");
	tasks_remove_unseen(w->tasks, later);
	tasks_forget(w->tasks, later + 2);

	assert_string_equal(name(w, 5, later + 2), "new");
	assert_null(tasks_find(w->tasks, 6));
}

static void only_changes_are_news(void **state)
{
	struct world *w = *state;

	FOLLOW(w, 10, EXEC, TASK(5, 5, 1), .comm = "old");
	assert_int_equal(w->news, TASK_CHANGED);
	FOLLOW(w, 11, RENAME, TASK(5, 5, 1), .comm = "old", .new_comm = "new");
	assert_int_equal(w->news, TASK_RENAMED);
	FOLLOW(w, 12, MOVE, TASK(5, 5, 1), .comm = "new");
	assert_int_equal(w->news, TASK_UNCHANGED);
	FOLLOW(w, 13, EXIT, TASK(5, 5, 1), .comm = "new", .uid = 7);
	assert_int_equal(w->news, TASK_CHANGED);
	FOLLOW(w, 14, FREE, TASK(5, 5, 1), .comm = "new");
	assert_int_equal(w->news, TASK_UNCHANGED);
	FOLLOW(w, 15, FREE, TASK(6, 6, 1), .comm = "stranger");
	assert_int_equal(w->news, TASK_ONLY_FREED);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_name_holds_until_the_next),
		TEST(a_freed_task_is_kept_until_forgotten),
		TEST(a_late_free_spares_the_next_holder),
		TEST(a_thread_takes_its_leaders_place),
		TEST(a_dump_races_with_renames),
		TEST(a_second_dump_mends_what_was_lost),
		TEST(only_changes_are_news),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
