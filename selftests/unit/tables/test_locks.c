// SPDX-License-Identifier: GPL-2.0-only

#include "support.h"

#include <sys/sysmacros.h>

#include "tables/locks.h"

static void a_waiter_is_behind_the_lock_above_it(void **folder)
{
	uint64_t disk = makedev(0x103, 0x1a);
	struct locks *locks;

	put_file(*folder, "locks",
		 "1: POSIX  ADVISORY  WRITE 10 103:1a:5 0 9\n"
		 "1: -> POSIX  ADVISORY  WRITE 11 103:1a:5 0 9\n"
		 "1:  -> POSIX  ADVISORY  WRITE 12 103:1a:5 0 9\n"
		 "1: -> POSIX  ADVISORY  WRITE 13 103:1a:5 0 0\n"
		 "2: POSIX  ADVISORY  WRITE 20 103:1a:5 10 EOF\n"
		 "2: -> POSIX  ADVISORY  READ 21 103:1a:5 10 EOF\n"
		 "2: -> POSIX  ADVISORY  READ 13 103:1a:5 10 EOF\n"
		 "3: OFDLCK ADVISORY  WRITE -1 103:1a:6 0 EOF\n"
		 "3: -> POSIX  ADVISORY  WRITE 31 103:1a:6 0 EOF\n"
		 "4: POSIX  ADVISORY  WRITE 40 103:1a:7 0 EOF\n"
		 "4: -> OFDLCK ADVISORY  WRITE -1 103:1a:7 0 EOF\n");
	locks = locks_read(*folder);

	assert_int_equal(locks_holder(locks, disk, 5, 11), 10);
	assert_int_equal(locks_holder(locks, disk, 5, 12), 10);
	assert_int_equal(locks_holder(locks, disk, 5, 21), 20);
	assert_int_equal(locks_holder(locks, disk, 7, 41), 40);
	/* Two of its threads wait, and either could be the one that is asked about. */
	assert_int_equal(locks_holder(locks, disk, 5, 13), 0);
	assert_int_equal(locks_holder(locks, disk, 6, 31), 0);
	assert_int_equal(locks_holder(locks, disk + 1, 5, 11), 0);
	locks_free(locks);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_waiter_is_behind_the_lock_above_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
