// SPDX-License-Identifier: GPL-2.0-only
/* How the helper follows paths, what it copies, and what it refuses. */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support.h"

#include "tables/fetch/excerpt.h"
#include "tables/fetch/stalls.h"
#include "tables/stacks/code.h"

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

static void an_excerpt_names_and_unwinds_as_its_file_does(void **state)
{
	int whole = open("/proc/self/exe", O_RDONLY), part = excerpt_elf(whole);
	struct code *expected = code_read(elf_open(whole), NULL, "whole");
	struct code *found = code_read(elf_open(part), NULL, "part");
	unsigned int named = 0;
	struct stat info;

	assert_int_equal(fstat(part, &info), 0);
	assert_true(info.st_blocks * 512 < info.st_size / 4);

	for (off_t offset = 0; offset < info.st_size; offset += 4099) {
		const struct place *a = code_place(expected, offset);
		const struct place *b = code_place(found, offset);

		assert_string_equal(b->frame->function, a->frame->function);
		assert_int_equal(!b->rules, !a->rules);
		named += *b->frame->function && b->rules;
	}
	assert_true(named > 10);
	code_free(expected);
	code_free(found);
	close(whole);
	close(part);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(paths_are_followed_as_by_the_kernel),
		SCRATCH_TEST(a_stalled_device_is_refused_until_it_is_cleared),
		cmocka_unit_test(an_excerpt_names_and_unwinds_as_its_file_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
