// SPDX-License-Identifier: GPL-2.0-only
/* The names of inodes: whose mount, which holder, and how many are kept. */

#include <sys/stat.h>

#include "service/sink.h"

#include "base/files.h"
#include "capture/format.h"
#include "smb/writer.h"
#include "sources/files/inode_map.h"

#define DISK (250 << 20 | 1)
#define OTHER (250 << 20 | 2)

struct world {
	void *proc;
	struct sink sink;
	struct smb_writer *writer;
	struct mounts *mounts;
	struct inodes *inodes;
};

static int set_up(void **state)
{
	struct world *w = *state = g_new(struct world, 1);

	scratch_make(&w->proc);
	put_file(w->proc, "self/mountinfo",
		 "1 0 250:1 /srv/www /bound rw - ext4 none rw\n"
		 "2 0 250:1 /srv /my\\040data rw - ext4 none rw\n");
	put_file(w->proc, "9/mountinfo", "3 0 250:2 / / rw - ext4 none rw\n");

	w->sink = sink_open(4, 4096);
	w->writer =
		smb_writer_new(w->sink.arbiter, EMBEDDED_BUFFER, SMB_LAYOUT_1);
	w->mounts = mounts_new(w->proc);
	w->inodes = inodes_new(w->mounts, 4096, inode_map_write, w->writer);
	return 0;
}

static int tear_down(void **state)
{
	struct world *w = *state;

	inodes_free(w->inodes);
	mounts_free(w->mounts);
	scratch_remove(&w->proc);
	g_free(w);
	return 0;
}

static void learn(struct world *w, uint64_t time, uint32_t device,
		  uint64_t number, uint32_t generation, const char *path)
{
	g_autofree struct ringside_file *file =
		g_malloc(sizeof(*file) + strlen(path) + 1);

	*file = (struct ringside_file){ .sized.tid = 9,
					.device = user_device(device),
					.path_dev = device,
					.ino = number,
					.generation = generation,
					.mode = S_IFREG };
	memcpy(file->path, path, strlen(path) + 1);
	g_free(inodes_learn(w->inodes, file, time));
}

static void use(struct world *w, uint64_t time, uint32_t device,
		uint64_t number)
{
	inodes_use(w->inodes, user_device(device), number, time);
}

/* Each entry as "NUMBER@TIME PATH...;". */
static void assert_map(struct world *w, uint64_t unresolved,
		       const char *expected)
{
	g_autoptr(GString) all = g_string_new(NULL);
	g_autoptr(GPtrArray) packets = NULL;

	assert_int_equal(inodes_end(w->inodes), unresolved);
	smb_writer_flush(w->writer);
	smb_writer_free(w->writer);
	packets = sink_close(&w->sink);

	for (unsigned int i = 0; i < packets->len; i++) {
		g_autoptr(GBytes) map = field_only(
			packets->pdata[i], TracePacket_inode_file_map_tag);
		g_autoptr(GBytes)
			entry = field_only(map, InodeFileMap_entries_tag);
		g_autoptr(GPtrArray) paths =
			field_bytes(entry, InodeFileMap_Entry_paths_tag);

		g_string_append_printf(
			all, "%d@%d",
			(int)field_number(entry,
					  InodeFileMap_Entry_inode_number_tag),
			(int)field_number(packets->pdata[i],
					  TracePacket_timestamp_tag));
		for (unsigned int j = 0; j < paths->len; j++)
			g_string_append_printf(
				all, " %.*s",
				(int)g_bytes_get_size(paths->pdata[j]),
				(const char *)g_bytes_get_data(paths->pdata[j],
							       NULL));
		g_string_append_c(all, ';');
	}
	assert_string_equal(all->str, expected);
}

static void paths_go_through_the_right_mount(void **state)
{
	learn(*state, 1, DISK, 1, 1, "//srv/www/index");
	learn(*state, 1, DISK, 2, 1, "//srv");
	learn(*state, 1, DISK, 3, 1, "//srvx/file");
	learn(*state, 1, OTHER, 4, 1, "//etc/hosts");
	for (int number = 1; number <= 4; number++)
		use(*state, 2, number < 4 ? DISK : OTHER, number);
	assert_map(
		*state, 0,
		"1@0 /my data/www/index;2@0 /my data;3@0 (250:1)/srvx/file;4@0 /etc/hosts;");
}

static void uses_that_lag_find_their_own_holder(void **state)
{
	struct world *w = *state;

	inodes_gone(w->inodes, user_device(OTHER), 5, 10);
	learn(w, 25, OTHER, 5, 1, "/second");
	learn(w, 40, OTHER, 5, 2, "/third");
	learn(w, 40, OTHER, 6, 1, "/unused");
	use(w, 45, OTHER, 5);
	use(w, 20, OTHER, 5);
	use(w, 5, OTHER, 5);
	assert_map(w, 1, "5@40 /third;5@11 /second;5@0;");
}

static void memory_is_bounded_and_what_is_in_use_stays(void **state)
{
	learn(*state, 1, OTHER, 1, 1, "/forgotten");
	learn(*state, 1, OTHER, 2, 1, "/busy");
	for (int number = 100; number < 10000; number++) {
		learn(*state, 2, OTHER, number, 1, "/passing");
		use(*state, 2, OTHER, 2);
	}
	use(*state, 3, OTHER, 1);
	assert_map(*state, 1, "2@0 /busy;1@0;");
}

static uint64_t bytes_read(void)
{
	g_autofree char *text = read_text("/proc/self", "io");

	if (text)
		return strtoull(text + strlen("rchar:"), NULL, 10);
	skip();
	return 0;
}

/* @count mounts are ours, and as many are in one container and in one each. */
static uint64_t cost_of_mounts(struct world *w, unsigned int count)
{
	g_autoptr(GString) ours = g_string_new(NULL);
	g_autoptr(GString) theirs = g_string_new(NULL);
	struct mounts *mounts;
	uint64_t before;

	for (unsigned int i = 1000; i < 1000 + count; i++) {
		g_autofree char *name = g_strdup_printf("%u/mountinfo", i);
		g_autofree char *line = g_strdup_printf(
			"1 0 3:%u / /%u rw - tmpfs none rw\n", i, i);

		g_string_append_printf(
			ours, "1 0 1:%u / /%u rw - tmpfs none rw\n", i, i);
		g_string_append_printf(
			theirs, "1 0 2:%u / /%u rw - tmpfs none rw\n", i, i);
		put_file(w->proc, name, line);
	}
	put_file(w->proc, "self/mountinfo", ours->str);
	put_file(w->proc, "9/mountinfo", theirs->str);

	before = bytes_read();
	mounts = mounts_new(w->proc);
	for (unsigned int kind = 1; kind <= 3; kind++) {
		for (unsigned int i = 1000; i < 1000 + count; i++) {
			g_autofree char *expected =
				g_strdup_printf("/%u/file", i);
			g_autofree char *path =
				mounts_path(mounts, makedev(kind, i), "/file",
					    kind == 3 ? i : 9, true);

			assert_string_equal(path, expected);
			if (kind != 2)
				mounts_refresh(mounts);
		}
	}
	mounts_free(mounts);
	return bytes_read() - before;
}

static void the_cost_of_mounts_is_linear(void **state)
{
	uint64_t few = cost_of_mounts(*state, 250);

	assert_in_range(cost_of_mounts(*state, 1000), 3 * few, 4 * few);
	assert_map(*state, 0, "");
}

static void one_number_can_change_hands_without_end(void **state)
{
	struct world *w = *state;

	inodes_unlimit(w->inodes);
	for (uint64_t time = 10; time <= 1000000; time += 10)
		inodes_gone(w->inodes, user_device(OTHER), 5, time);
	learn(w, 500005, OTHER, 5, 1, "/middle");
	use(w, 500010, OTHER, 5);
	assert_map(w, 0, "5@500001 /middle;");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(paths_go_through_the_right_mount),
		TEST(uses_that_lag_find_their_own_holder),
		TEST(the_cost_of_mounts_is_linear),
		TEST(one_number_can_change_hands_without_end),
		TEST(memory_is_bounded_and_what_is_in_use_stays),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
