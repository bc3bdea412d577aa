// SPDX-License-Identifier: GPL-2.0-only

#include "support.h"

#include <process_tree.pb.h>

#include "tables/cmdline.h"

static void check(const char *text)
{
	g_auto(GStrv) words = g_strsplit(text, "|", -1);
	g_autofree char *args = g_strdelimit(g_strdup(text), "|", '\0');
	g_autoptr(GBytes) cmdline = cmdline_new(args, strlen(text));
	g_autoptr(GPtrArray)
		fields = field_bytes(cmdline, ProcessTree_Process_cmdline_tag);
	g_autofree char *program = cmdline_program(cmdline);

	assert_int_equal(fields->len, g_strv_length(words));
	for (unsigned int i = 0; i < fields->len; i++)
		assert_bytes(fields->pdata[i], words[i]);
	assert_string_equal(program, words[0]);
	assert_false(cmdline_is_empty(cmdline));
}

static void no_bytes_make_an_empty_one(void **unused)
{
	g_autoptr(GBytes) cmdline = cmdline_new("", 0);

	assert_true(cmdline_is_empty(cmdline));
}

static void words_of_any_length_come_back(void **unused)
{
	g_autofree char *one_long = g_strnfill(4096, 'x');
	g_autofree char *all_empty = g_strnfill(4096, '|');

	check("gcc|-c||a b.c");
	check(one_long);
	check(all_empty);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(words_of_any_length_come_back),
		cmocka_unit_test(no_bytes_make_an_empty_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
