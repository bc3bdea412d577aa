// SPDX-License-Identifier: GPL-2.0-only
/* Which files --keep removes, and which triggers the cooldown lets through. */

#include "support.h"

#include "recorder/cooldown.h"

/*
 * A letter for each file, newest first: r or i, in upper case for the new one. Each
 * takes 10 bytes, and is a second older than the last. A dash is one that is removed.
 */
static void leaves(struct keep keep, const char *before, const char *after)
{
	g_autoptr(GArray)
		files = g_array_new(FALSE, FALSE, sizeof(struct stored_file));
	g_autofree char *left = g_strdup(before);

	for (unsigned int i = 0; before[i]; i++) {
		struct stored_file file = {
			.size = 10,
			.time = 100 - i,
			.is_incident = g_ascii_tolower(before[i]) == 'i',
			.is_new = g_ascii_isupper(before[i])
		};

		g_array_append_val(files, file);
	}
	keep_choose(&keep, files, 100);
	for (unsigned int i = 0; before[i]; i++)
		if (g_array_index(files, struct stored_file, i).is_removed)
			left[i] = '-';
	assert_string_equal(left, after);
}

static void routine_files_go_first(void **state)
{
	leaves((struct keep){}, "Rrii", "Rrii");
	leaves((struct keep){ .count = 3 }, "Rrrri", "Rr--i");
	leaves((struct keep){ .count = 2 }, "Rrii", "R-ii");
	leaves((struct keep){ .count = 2 }, "Irii", "I-i-");
	leaves((struct keep){ .size = 35 }, "Iriri", "I-i-i");
	leaves((struct keep){ .size = 5 }, "Ii", "I-");
	leaves((struct keep){ .age = 2 }, "Rriri", "Rri--");
	leaves((struct keep){ .age = 2, .count = 2 }, "Rriri", "R-i--");
}

static void the_default_is_a_share_of_the_file_system(void **state)
{
	assert_int_equal(keep_default_size(1000), 100);
	assert_int_equal(keep_default_size(1ULL << 40), 1 << 30);
	assert_int_equal(keep_default_size(0), 1 << 30);
}

static bool is_in_a_file(const GArray *ends, uint64_t time, uint64_t length)
{
	for (unsigned int i = 0; i < ends->len; i++)
		if (g_array_index(ends, uint64_t, i) - time <= length)
			return true;
	return false;
}

static void try_a_storm(GRand *random)
{
	struct flight_config config = {
		.length = g_rand_int_range(random, 1, 30),
		.after = g_rand_int_range(random, 0, 5),
		.cooldown = g_rand_int_range(random, 0, 90)
	};
	g_autoptr(GArray) fired = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	struct cooldown cooldown = {};
	uint64_t missing = 0, last = 0;

	for (uint64_t now = 1; now <= 500; now++) {
		if (!g_rand_int_range(random, 0, 8)) {
			cooldown_fire(&cooldown, &config,
				      &(struct trigger){ .time = now });
			g_array_append_val(fired, now);
		}
		if (!cooldown_take(&cooldown, &config, now, now == 500))
			continue;
		assert_true(!last || now == 500 ||
			    now - last >= (config.cooldown ?: config.length));
		cooldown_begin(&cooldown, last = now);
		g_array_append_val(ends, now);
	}

	for (unsigned int i = 0; i < fired->len; i++)
		missing += !is_in_a_file(ends,
					 g_array_index(fired, uint64_t, i),
					 config.length + config.after);
	/* The last file comes early, and may hold some that were counted. */
	assert_true(missing <= cooldown.dropped);
	assert_true(config.cooldown > config.length || !cooldown.dropped);
}

static void each_trigger_is_in_a_file_or_counted(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int i = 0; i < 500; i++)
		try_a_storm(random);
}

static void a_crash_at_the_end_outranks_the_cooldown(void **state)
{
	const struct flight_config config = { .length = 10, .cooldown = 1000 };
	struct cooldown cooldown = { .covered = 1 };

	cooldown_fire(&cooldown, &config,
		      &(struct trigger){ .time = 50, .is_fatal = true });
	assert_null(cooldown_take(&cooldown, &config, 51, false));
	assert_int_equal(cooldown_take(&cooldown, &config, 51, true)->time, 50);
	assert_int_equal(cooldown.dropped, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(routine_files_go_first),
		cmocka_unit_test(the_default_is_a_share_of_the_file_system),
		cmocka_unit_test(each_trigger_is_in_a_file_or_counted),
		cmocka_unit_test(a_crash_at_the_end_outranks_the_cooldown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
