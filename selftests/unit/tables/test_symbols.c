// SPDX-License-Identifier: GPL-2.0-only

#include <glib/gstdio.h>

#include "support.h"

#include "tables/symbols.h"

#define CORE                          \
	"1000 T _stext\n"             \
	"1000 T best\n"               \
	"1000 t alias\n"              \
	"1ff0 t __pfx_schedule\n"     \
	"2000 T __sched_text_start\n" \
	"2000 T schedule\n"           \
	"3000 T __sched_text_end\n"   \
	"3000 D data\n"               \
	"4000 T _etext\n"

static void put(const char *folder, const char *name, const char *text)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	assert_true(text ? g_file_set_contents(path, text, -1, NULL) :
			   !g_remove(path));
}

static void symbols_follow_the_loaded_modules(void **state)
{
	g_autofree char *proc = g_dir_make_tmp(NULL, NULL);
	struct symbols *symbols;

	put(proc, "kallsyms", CORE "900000 t one_wait\t[one]\n");
	put(proc, "modules", "one 4096 0 - Live 0x900000 (OE)\n");
	symbols = symbols_new(proc);
	assert_int_equal(symbols_scheduler(symbols).start, 0x2000);
	assert_int_equal(symbols_scheduler(symbols).end, 0x3000);
	assert_null(symbols_find(symbols, 0xfff));
	assert_string_equal(symbols_find(symbols, 0x1fff)->name, "best");
	assert_string_equal(symbols_find(symbols, 0x3001)->name, "schedule");
	assert_string_equal(symbols_find(symbols, 0x900001)->name, "one_wait");
	assert_null(symbols_find(symbols, 0x800000));

	put(proc, "kallsyms", CORE "900000 t two_wait\t[two]\n");
	put(proc, "modules", "two 4096 0 - Live 0x900000\n");
	symbols_expire(symbols);
	assert_string_equal(symbols_find(symbols, 0x900001)->name, "two_wait");
	symbols_free(symbols);

	put(proc, "kallsyms", "0 T __sched_text_end\n0 T hidden\n");
	symbols = symbols_new(proc);
	assert_int_equal(symbols_scheduler(symbols).end, 0);
	assert_null(symbols_find(symbols, 1));
	symbols_free(symbols);

	put(proc, "kallsyms", NULL);
	put(proc, "modules", NULL);
	g_rmdir(proc);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(symbols_follow_the_loaded_modules),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
