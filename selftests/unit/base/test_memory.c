// SPDX-License-Identifier: GPL-2.0-only
/* The memory that a cgroup leaves, in either version. */

#include "support.h"

#include "base/memory.h"

static void the_tightest_ancestor_counts(void **root)
{
	assert_int_equal(memory_limit_in(*root).room, UINT64_MAX);

	put_file(*root, "proc/self/cgroup", "0::/a/b\n");
	put_file(*root, "sys/fs/cgroup/a/b/memory.max", "max\n");
	put_file(*root, "sys/fs/cgroup/a/b/memory.current", "10\n");
	put_file(*root, "sys/fs/cgroup/a/memory.max", "1000\n");
	put_file(*root, "sys/fs/cgroup/a/memory.current", "900\n");
	put_file(*root, "sys/fs/cgroup/a/memory.stat",
		 "anon 1\ninactive_file 200\nactive_file 100\n");
	assert_int_equal(memory_limit_in(*root).limit, 1000);
	assert_int_equal(memory_limit_in(*root).room, 400);

	put_file(*root, "sys/fs/cgroup/a/b/memory.max", "100\n");
	assert_int_equal(memory_limit_in(*root).room, 90);
}

static void a_container_of_version_1_has_only_its_own(void **root)
{
	put_file(*root, "proc/self/cgroup",
		 "5:cpu:/docker/x\n4:memory:/docker/x\n");
	put_file(*root, "sys/fs/cgroup/memory/memory.limit_in_bytes",
		 "9223372036854771712\n");
	put_file(*root, "sys/fs/cgroup/memory/memory.usage_in_bytes", "600\n");
	assert_int_equal(memory_limit_in(*root).limit, UINT64_MAX);

	put_file(*root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "500\n");
	assert_int_equal(memory_limit_in(*root).room, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(the_tightest_ancestor_counts),
		SCRATCH_TEST(a_container_of_version_1_has_only_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
