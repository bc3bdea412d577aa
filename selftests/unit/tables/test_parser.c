// SPDX-License-Identifier: GPL-2.0-only
/* The sandboxed ELF parser: its answers, its limits, and files that exceed them. */

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support.h"

#include "tables/elf/excerpt.h"
#include "tables/elf/reader.h"
#include "tables/stacks/locations.h"

#define NAMES "\0.eh_frame_hdr\0.eh_frame\0victim"
#define CODE 0x10000
/* DW_CFA_def_cfa, which every rule needs. */
#define CFA "\x0c\7\x08"
/* DW_CFA_undefined for a register so high that libdw asks for a gigabyte. */
#define HUGE_REGISTER CFA "\7\xff\xff\xff\x3e"

struct file {
	Elf64_Ehdr header;
	Elf64_Phdr segment;
	Elf64_Shdr sections[5];
	Elf64_Sym symbol;
	char names[32];
	struct {
		uint8_t form[4];
		int32_t frames, count, start, entry;
	} index;
	struct {
		uint32_t length, id;
		uint8_t form[9], program[15];
	} cie;
	uint32_t gap[2]; /* ends the chain, so that only the index leads on */
	struct {
		uint32_t length, cie;
		int32_t start, size;
		uint8_t data_size, program[511];
	} fde;
};

#define AT(member) ((int)offsetof(struct file, member))
#define SIZE(member) sizeof(((struct file *)0)->member)

enum way {
	BY_INDEX,
	BY_SEGMENT,
	BY_CHAIN,
	NR_WAYS
};

static Elf64_Shdr section(uint32_t name, uint32_t type, size_t at, size_t size)
{
	return (Elf64_Shdr){ .sh_name = name,
			     .sh_type = type,
			     .sh_addr = at,
			     .sh_offset = at,
			     .sh_size = size };
}

static struct file make_file(enum way way, const char *program)
{
	struct file file = {
		.header = { .e_ident = ELFMAG "\2\1\1",
			    .e_type = ET_DYN,
			    .e_machine = EM_X86_64,
			    .e_version = 1,
			    .e_phoff = AT(segment),
			    .e_phentsize = SIZE(segment),
			    .e_phnum = 1 },
		.segment = { .p_type = PT_GNU_EH_FRAME,
			     .p_offset = AT(index),
			     .p_vaddr = AT(index),
			     .p_filesz = SIZE(index) },
		.symbol = { 25, STT_FUNC, 0, 1, CODE, 1 },
		.names = NAMES,
		.index = { "\1\x1b\3\x3b", AT(cie) - AT(index.frames), 1,
			   CODE - AT(index), AT(fde) - AT(index) },
		.cie = { SIZE(cie) - 4, 0, "\1zR\0\1\x78\x10\1\x1b", "" },
		.fde = { SIZE(fde) - 4, AT(fde.cie) - AT(cie),
			 CODE - AT(fde.start), 1, 0, "" },
	};

	g_strlcpy((char *)file.fde.program, program, SIZE(fde.program));
	if (way == BY_SEGMENT)
		return file;
	if (way == BY_CHAIN)
		file.cie.length = AT(fde) - AT(cie.id);

	file.header.e_shoff = AT(sections);
	file.header.e_shentsize = sizeof(Elf64_Shdr);
	file.header.e_shnum = G_N_ELEMENTS(file.sections);
	file.header.e_shstrndx = 1;
	file.sections[1] = section(0, SHT_STRTAB, AT(names), SIZE(names));
	file.sections[2] =
		section(way == BY_INDEX, SHT_PROGBITS, AT(index), SIZE(index));
	file.sections[3] =
		section(15, SHT_PROGBITS, AT(cie), sizeof(file) - AT(cie));
	file.sections[4] = section(0, SHT_SYMTAB, AT(symbol), SIZE(symbol));
	file.sections[4].sh_link = 1;
	return file;
}

static struct fetcher *start_fetcher(void)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct fetcher *fetcher = fetcher_new(warnings);

	assert_int_equal(warnings->len, 0);
	return fetcher;
}

static struct locations *read_path(struct fetcher *fetcher,
				   struct fetch_state *state, const char *path)
{
	struct fetch_request request = { .operation = FETCH_FIND };
	struct ringside_version *version = &request.identity.version;
	struct locations *locations;
	struct fetch_reply reply;
	struct stat info;

	assert_int_equal(stat(path, &info), 0);
	version->ino = info.st_ino;
	version->size = info.st_size;
	version->mtime =
		info.st_mtim.tv_sec * 1000000000 + info.st_mtim.tv_nsec;
	g_strlcpy(request.path, path, sizeof(request.path));
	fetch(fetcher, state, &request, &reply);
	assert_true(reply.ours);

	locations = locations_read(fetcher, state, &reply.handle, path,
				   &request.mapper);
	assert_non_null(locations);
	fetch_release(fetcher, reply.handle, NO_ELF_FILE);
	return locations;
}

/* The file is deleted before anything is looked up. */
static struct locations *read_file(struct fetcher *fetcher,
				   struct fetch_state *state,
				   const char *folder, struct file file)
{
	g_autofree char *path = g_build_filename(folder, "program", NULL);
	struct locations *locations;

	assert_true(
		g_file_set_contents(path, (char *)&file, sizeof(file), NULL));
	locations = read_path(fetcher, state, path);
	assert_int_equal(unlink(path), 0);
	return locations;
}

static void assert_found(struct locations *locations, enum way way,
			 bool has_rules)
{
	const struct location *location = locations_find(locations, CODE);

	assert_string_equal(location->frame->function,
			    way == BY_SEGMENT ? "" : "victim");
	assert_int_equal(location->rules.count > 0, has_rules);
}

/* The harmless file is loaded by the first parser, and then asked of the last. */
static void check_hostile(const char *folder, enum way way, const char *program)
{
	struct fetcher *fetcher = start_fetcher();
	struct fetch_state states[2] = {};
	struct locations *harmless =
		read_file(fetcher, &states[0], folder, make_file(way, CFA));
	struct locations *hostile =
		read_file(fetcher, &states[1], folder, make_file(way, program));

	assert_int_equal(locations_find(harmless, 0)->rules.count, 0);
	assert_int_equal(fetcher_unparsed(fetcher), 0);
	assert_found(hostile, way, false);
	assert_int_equal(locations_find(hostile, 0)->rules.count, 0);
	assert_found(harmless, way, true);
	assert_int_equal(fetcher_unparsed(fetcher), 1);
	assert_int_equal(fetcher_unread(fetcher), 0);

	locations_free(hostile);
	locations_free(harmless);
	fetcher_free(fetcher);
}

static void a_huge_register_costs_only_its_files_rules(void **folder)
{
	for (enum way way = 0; way < NR_WAYS; way++)
		check_hostile(*folder, way, HUGE_REGISTER);
	/* This one asks for 256 MiB, which only a load may take. */
	check_hostile(*folder, BY_INDEX, CFA "\7\xff\xff\xff\x0f");
}

/* Each remembered state is a copy of 16 MiB, so no one allocation is too large. */
static void so_do_many_remembered_states(void **folder)
{
	g_autofree char *deep = g_strnfill(500, DW_CFA_remember_state);
	g_autofree char *program =
		g_strconcat(CFA "\7\xff\xff\x7f", deep, NULL);

	check_hostile(*folder, BY_INDEX, program);
}

static void ask_here(int operation, int fd, uint64_t address,
		     union parse_reply *reply)
{
	reader_answer(&(struct parse_request){ operation, .address = address },
		      fd, reply);
}

/* Downwards, which uses the starts of the cached ranges, and then upwards. */
static void check_cache(struct fetcher *fetcher, void *function)
{
	struct fetch_state state = {};
	struct locations *locations;
	g_autofree char *path = NULL;
	unsigned int named = 0;
	union parse_reply whole;
	Dl_info library;
	int fd;

	assert_true(dladdr(function, &library));
	path = g_canonicalize_filename(library.dli_fname, NULL);
	fd = open(path, O_RDONLY);
	ask_here(PARSE_LOAD_SYMBOLS, fd, 0, &whole);
	ask_here(PARSE_LOAD_RULES, fd, 0, &whole);
	close(fd);
	locations = read_path(fetcher, &state, path);

	for (int i = 0; i < 8000; i++) {
		const struct location *found = locations_find(
			locations, (char *)function -
					   (char *)library.dli_fbase +
					   (i < 4000 ? -i : i - 4000));
		const struct frame *frame = found->frame;

		while (frame->outer)
			frame = frame->outer;
		ask_here(PARSE_LOOK_UP, -1, frame->offset, &whole);
		/* A debug file may know more. */
		if (*whole.lookup.function)
			assert_string_equal(frame->function,
					    whole.lookup.function);
		assert_int_equal(found->rules.count, whole.lookup.rules.count);
		for (int op = 0; op < found->rules.count; op++)
			assert_int_equal(found->rules.ops[op].number,
					 whole.lookup.rules.ops[op].number);
		named += *found->frame->function && found->rules.count;
	}
	assert_true(named > 10);
	ask_here(PARSE_UNLOAD, -1, 0, &whole);
	locations_free(locations);
}

static void the_cache_answers_as_the_whole_file_does(void **state)
{
	struct fetcher *fetcher = start_fetcher();

	check_cache(fetcher, locations_find);
	check_cache(fetcher, g_hash_table_lookup);
	check_cache(fetcher, g_variant_print);
	assert_int_equal(fetcher_unparsed(fetcher), 0);
	fetcher_free(fetcher);
}

static void the_vdso_is_named(void **unused)
{
	struct fetcher *fetcher = start_fetcher();
	struct fetch_state state = {};
	struct locations *vdso = locations_read(fetcher, &state, &NO_HANDLE,
						"[vdso]", &(struct mapper){});
	bool found = false;

	for (int offset = 0; offset < 16384 && !found; offset += 4)
		found = strstr(locations_find(vdso, offset)->frame->function,
			       "clock_gettime");
	assert_true(found);
	locations_free(vdso);
	fetcher_free(fetcher);
}

static char *read_status(const char *pid)
{
	g_autofree char *path = g_build_filename("/proc", pid, "status", NULL);
	char *status;

	return g_file_get_contents(path, &status, NULL, NULL) ? status :
								g_strdup("");
}

static pid_t child_of(pid_t parent)
{
	g_autofree char *line = g_strdup_printf("\nPPid:\t%d\n", parent);
	g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);

	for (const char *name; (name = g_dir_read_name(proc));) {
		g_autofree char *status = read_status(name);

		if (strstr(status, line) && strstr(status, "ringside-parse"))
			return (pid_t)strtol(name, NULL, 10);
	}
	fail();
	return 0;
}

static void the_parser_has_no_privileges(void **state)
{
	static const char *const lines[] = { "\nCapPrm:\t0000000000000000\n",
					     "\nNoNewPrivs:\t1\n",
					     "\nSeccomp:\t2\n" };
	g_autofree char *pid = NULL, *status = NULL;

	assert_true(parser_start());
	pid = g_strdup_printf("%d", child_of(child_of(getpid())));
	status = read_status(pid);
	parser_stop();

	for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
		assert_non_null(strstr(status, lines[i]));
	assert_null(strstr(status, "\nUid:\t0"));
}

static void a_parser_that_does_not_answer_is_replaced(void **state)
{
	int fd = open("/proc/self/exe", O_RDONLY), excerpt;
	struct elf_info elf;
	struct stat info;
	pid_t stopped;

	assert_true(parser_start());
	stopped = child_of(child_of(getpid()));
	assert_int_equal(kill(stopped, SIGSTOP), 0);

	excerpt = excerpt_elf(fd, PART_TABLES, &elf);
	assert_int_equal(fstat(excerpt, &info), 0);
	assert_true(info.st_blocks * 512 < info.st_size / 4);
	assert_true(elf.has_interpreter && elf.has_symtab);
	assert_false(parser_gave_up());
	assert_int_equal(kill(stopped, 0), -1);

	parser_stop();
	close(excerpt);
	close(fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_huge_register_costs_only_its_files_rules),
		SCRATCH_TEST(so_do_many_remembered_states),
		cmocka_unit_test(the_cache_answers_as_the_whole_file_does),
		cmocka_unit_test(the_vdso_is_named),
		cmocka_unit_test(the_parser_has_no_privileges),
		cmocka_unit_test(a_parser_that_does_not_answer_is_replaced),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
