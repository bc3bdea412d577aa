// SPDX-License-Identifier: GPL-2.0-only
/* How the helper follows paths, and what it refuses. */

#include <unistd.h>

#include "support.h"

#include "tables/fetch/locate.h"
#include "tables/fetch/stalls.h"

static void put_link(const char *folder, const char *name, const char *target)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	assert_int_equal(symlink(target, path), 0);
}

static bool can_open(const char *folder, const char *name)
{
	g_autofree char *path = g_strjoin("/", folder, name, NULL);
	int fd = locate_path(0, path);

	return fd >= 0 && !close(fd);
}

static void paths_are_followed_as_by_the_kernel(void **folder)
{
	g_autofree char *above = g_strconcat("/../..", *folder, "/a", NULL);

	put_file(*folder, "a/b/file", "text");
	put_link(*folder, "relative", "a/b");
	put_link(*folder, "absolute", above);
	put_link(*folder, "loop", "loop");

	assert_true(can_open(*folder, "a//./b/file"));
	assert_true(can_open(*folder, "relative/../b/file"));
	assert_true(can_open(*folder, "absolute/b/file"));
	assert_false(can_open(*folder, "relative/../a/b/file"));
	assert_false(can_open(*folder, "loop"));
	assert_false(can_open(*folder, "a/b"));
	assert_false(can_open("/dev", "null"));
}

static void a_stalled_device_is_refused_until_it_is_cleared(void **folder)
{
	struct stall_watch stuck = {}, next = {};

	put_file(*folder, "file", "text");
	stalls_watch(&stuck);
	assert_true(can_open(*folder, "file"));
	stalls_blame(&stuck);

	stalls_watch(&next);
	assert_false(can_open(*folder, "file"));
	assert_true(stalls_leave());
	stalls_clear(&stuck);
	assert_true(can_open(*folder, "file"));
	assert_false(stalls_leave());
	stalls_watch(NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(paths_are_followed_as_by_the_kernel),
		SCRATCH_TEST(a_stalled_device_is_refused_until_it_is_cleared),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
