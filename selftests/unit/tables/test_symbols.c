// SPDX-License-Identifier: GPL-2.0-only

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

static const char *name_at(const struct symbols *symbols, uint64_t address,
			   uint64_t time)
{
	const struct symbol *symbol = symbols_find(symbols, address, time);

	return symbol ? symbol->name : "none";
}

static void follow(struct symbols *symbols, struct ringside_code code,
		   const char *name, uint64_t time)
{
	g_autofree struct ringside_code *whole =
		g_malloc0(sizeof(code) + strlen(name) + 1);

	*whole = code;
	memcpy(whole->name, name, strlen(name));
	symbols_follow(symbols, whole, time);
}

static struct symbols *with_one_module(const char *proc)
{
	put_file(proc, "kallsyms",
		 CORE "900000 t one_wait\t[one]\n900800 t one_more\t[one]\n");
	put_file(proc, "modules", "one 4096 0 - Live 0x900000 (OE)\n");
	return symbols_new(proc);
}

static void an_address_gets_its_best_name(void **proc)
{
	struct symbols *symbols = with_one_module(*proc);

	assert_int_equal(symbols_scheduler(symbols).start, 0x2000);
	assert_int_equal(symbols_scheduler(symbols).end, 0x3000);
	assert_string_equal(name_at(symbols, 0xfff, 0), "none");
	assert_string_equal(name_at(symbols, 0x1fff, 0), "best");
	assert_string_equal(name_at(symbols, 0x3001, 0), "schedule");
	assert_string_equal(name_at(symbols, 0x900001, 0), "one_wait");
	assert_string_equal(name_at(symbols, 0x800000, 0), "none");
	assert_string_equal(name_at(symbols, 0x903000, 0), "none");
	symbols_free(symbols);

	put_file(*proc, "kallsyms", "0 T __sched_text_end\n0 T hidden\n");
	symbols = symbols_new(*proc);
	assert_int_equal(symbols_scheduler(symbols).end, 0);
	assert_string_equal(name_at(symbols, 1, 0), "none");
	symbols_free(symbols);
}

static void a_reused_address_has_the_name_of_its_time(void **proc)
{
	struct ringside_code code = { .start = 0x900000,
				      .size = 0x1000,
				      .is_gone = true };
	struct symbols *symbols = with_one_module(*proc);

	put_file(*proc, "kallsyms", CORE "900000 t two_wait\t[two]\n");
	put_file(*proc, "modules", "two 4096 0 - Live 0x900000\n");
	follow(symbols, code, "one", 10);
	code.is_gone = false;
	/* It has left again, so the names that are there now are not its own. */
	follow(symbols, code, "brief", 20);
	follow(symbols, code, "two", 30);

	assert_string_equal(name_at(symbols, 0x900801, 9), "one_more");
	assert_string_equal(name_at(symbols, 0x900801, 10), "none");
	assert_string_equal(name_at(symbols, 0x900801, 25), "none");
	assert_string_equal(name_at(symbols, 0x900801, 30), "two_wait");
	symbols_forget(symbols, 11);
	assert_string_equal(name_at(symbols, 0x900801, 9), "none");
	assert_string_equal(name_at(symbols, 0x900801, SYMBOLS_NOW),
			    "two_wait");
	symbols_free(symbols);
}

static void a_bpf_program_is_named_by_its_record(void **proc)
{
	struct ringside_code code = {
		.start = 0xa00000, .size = 0x40, .is_bpf = true, .tag = { 0xab }
	};
	struct symbols *symbols = with_one_module(*proc);

	follow(symbols, code, "first", 10);
	follow(symbols, code, "", 20);
	assert_string_equal(name_at(symbols, 0xa00001, 15),
			    "bpf_prog_ab00000000000000_first");
	assert_string_equal(name_at(symbols, 0xa00001, 25),
			    "bpf_prog_ab00000000000000");
	assert_string_equal(name_at(symbols, 0xa00040, 25), "none");

	symbols_catch_up(symbols, 30, true);
	assert_string_equal(name_at(symbols, 0xa00001, 35), "none");
	assert_string_equal(name_at(symbols, 0x900001, 35), "one_wait");
	symbols_free(symbols);
}

static void a_module_that_no_record_told_of_is_found(void **proc)
{
	struct symbols *symbols = with_one_module(*proc);

	put_file(*proc, "kallsyms", CORE "900000 t two_wait\t[two]\n");
	put_file(*proc, "modules", "two 4096 0 - Live 0x900000\n");
	symbols_catch_up(symbols, 10, false);
	assert_string_equal(name_at(symbols, 0x900001, 9), "one_wait");
	assert_string_equal(name_at(symbols, 0x900001, 10), "two_wait");
	symbols_free(symbols);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(an_address_gets_its_best_name),
		SCRATCH_TEST(a_reused_address_has_the_name_of_its_time),
		SCRATCH_TEST(a_bpf_program_is_named_by_its_record),
		SCRATCH_TEST(a_module_that_no_record_told_of_is_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
