// SPDX-License-Identifier: GPL-2.0-only

#include <ftw.h>
#include <sys/mman.h>
#include <unistd.h>

#include "capture/catalog.h"
#include "cli/text.h"
#include "fuzz.h"
#include "wire/writer.h"

MOCK(say);

/* Standard error is for the fuzzer's own reports. */
void __wrap_say(const char *format, ...)
{
}

void append_field(GByteArray *to, uint32_t tag, const void *data, size_t size)
{
	uint8_t head[FIELD_MAX];

	g_byte_array_append(to, head, put_head(head, tag, size) - head);
	g_byte_array_append(to, data, size);
}

void append_number(GByteArray *to, uint32_t tag, uint64_t number)
{
	uint8_t field[FIELD_MAX];

	g_byte_array_append(to, field, put_field(field, tag, number) - field);
}

int input_file(struct proto bytes)
{
	static int fd = -1;
	ssize_t size = (ssize_t)proto_size(bytes);

	if (fd < 0)
		fd = memfd_create("input", MFD_CLOEXEC);
	require(!ftruncate(fd, size));
	require(!size || pwrite(fd, bytes.pos, size, 0) == size);
	return fd;
}

const char *input_path(struct proto bytes)
{
	static char path[32];

	g_snprintf(path, sizeof(path), "/proc/self/fd/%d", input_file(bytes));
	return path;
}

static int remove_one(const char *path, const struct stat *info, int type,
		      struct FTW *where)
{
	return remove(path);
}

static void remove_scratch(void)
{
	nftw(scratch(), remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch(void)
{
	static char *folder;

	if (!folder) {
		folder = g_dir_make_tmp("ringside-XXXXXX", NULL);
		require(folder && !atexit(remove_scratch));
	}
	return folder;
}

static char *make_way(const char *name)
{
	char *path = g_build_filename(scratch(), name, NULL);
	g_autofree char *above = g_path_get_dirname(path);

	require(!g_mkdir_with_parents(above, 0700));
	return path;
}

void scratch_file(const char *name, const char *text)
{
	g_autofree char *path = make_way(name);

	require(g_file_set_contents(path, text, -1, NULL));
}

void scratch_link(const char *name, const char *to)
{
	g_autofree char *path = make_way(name);

	require(!symlink(to, path));
}

const struct catalog *small_catalog(void)
{
	static char *fast[] = { "sched/sched_switch",
				"sched/sched_waking",
				"raw_syscalls/sys_enter",
				"block/block_rq_issue",
				"block/block_rq_complete",
				"ringside/block_requests",
				"ringside/file_names",
				"ftrace/print",
				NULL };
	static struct catalog catalog = { .fast = fast };

	if (!catalog.tracefs) {
		catalog.tracefs = (char *)scratch();
		scratch_link("events/sched/sched_switch/enable", "/dev/null");
		scratch_link("events/clk/clk_set_rate/enable", "/dev/null");
		scratch_link("events/one/Twin/enable", "/dev/null");
		scratch_link("events/two/Twin/enable", "/dev/null");
	}
	return &catalog;
}

char **arguments_in(const char *verb, const char *text)
{
	g_autofree char *all = g_strconcat(verb, "\n", text, NULL);

	return g_strsplit(all, "\n", -1);
}
