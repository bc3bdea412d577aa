// SPDX-License-Identifier: GPL-2.0-only
/* Where a trace goes, how it gets its name, and what --keep removes. */

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <trace.pb.h>
#include <unistd.h>

#include "base/files.h"
#include "recorder/files/file.h"
#include "recorder/files/proxy.h"
#include "recorder/files/series.h"
#include "support.h"
#include "wire/reader.h"

static const struct destination trace = { .name = "t.pb", .fd = -1 };

static int by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void assert_folder(const char *wanted)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GDir) dir = g_dir_open(".", 0, NULL);
	g_autofree char *found = NULL;

	for (const char *name; (name = g_dir_read_name(dir));)
		g_ptr_array_add(names, g_strdup(name));
	g_ptr_array_sort(names, by_name);
	g_ptr_array_add(names, NULL);
	found = g_strjoinv(" ", (char **)names->pdata);
	assert_string_equal(found, wanted);
}

static void assert_holds(const char *name, const char *wanted)
{
	g_autofree char *text = read_text(name, NULL);

	assert_string_equal(text ?: "(nothing)", wanted);
}

static struct new_file *begin(const struct destination *to, const char *text)
{
	struct new_file *file = new_file_open(to, NULL);

	assert_non_null(file);
	assert_int_equal(write(file->fd, text, strlen(text)), strlen(text));
	return file;
}

static void keep_as(struct new_file *file, bool whole, const char *wanted)
{
	bool kept = new_file_keep(file, whole, NULL);

	assert_string_equal(kept ? file->name : "(nothing)", wanted);
	new_file_close(file);
}

static void only_the_default_name_keeps_the_old_file(void **folder)
{
	struct destination to = trace;

	assert_false(chdir(*folder));
	keep_as(begin(&to, "first"), true, "t.pb");
	keep_as(begin(&to, "second"), true, "t.pb");
	assert_folder("t.pb");

	to.keep_old = true;
	keep_as(begin(&to, "third"), true, "t.pb");
	keep_as(begin(&to, "fourth"), true, "t.pb");
	assert_folder("t.pb t.pb.old");
	assert_holds("t.pb", "fourth");
	assert_holds("t.pb.old", "third");
}

static void a_rival_or_a_whole_file_is_not_replaced(void **folder)
{
	struct new_file *slow, *slower;

	assert_false(chdir(*folder));
	slow = begin(&trace, "slow");
	keep_as(begin(&trace, "quick"), true, "t.pb");
	slower = begin(&trace, "slower");
	keep_as(slow, true, "t-2.pb");
	keep_as(begin(&trace, "the latest"), true, "t.pb");
	keep_as(slower, true, "t-3.pb");
	keep_as(begin(&trace, "cut"), false, "t-4.pb");

	assert_folder("t-2.pb t-3.pb t-4.pb t.pb");
	assert_holds("t.pb", "the latest");
}

struct run {
	struct destination to;
	int lock;
};

static struct run begin_run(unsigned int keep)
{
	struct run run = { trace, -1 };

	run.to.series =
		series_new(trace.name, &(struct keep){ .count = keep }, NULL);
	run.lock = series_join(run.to.series);
	return run;
}

static void end_run(struct run *run)
{
	close(run->lock);
	series_free(run->to.series);
}

static void add(struct run *run, const char *wanted)
{
	keep_as(begin(&run->to, "\x0a\x02\x40\x01"), true, wanted);
}

static void keep_removes_only_what_it_numbered(void **folder)
{
	struct run run;

	assert_false(chdir(*folder));
	run = begin_run(0);
	add(&run, "t.0001.pb");
	add(&run, "t.0002.pb");
	end_run(&run);

	/* One of ours under a name of the user's, a stranger, and a FIFO. */
	assert_false(rename("t.0002.pb", "t.20261228.pb"));
	put_file(".", "t.0003.pb", "what snapshot -o, or anyone, wrote");
	assert_false(mkfifo("t.0005.pb", 0600));

	run = begin_run(2);
	add(&run, "t.0002.pb");
	assert_false(access("t.0001.pb", F_OK));
	add(&run, "t.0004.pb");
	add(&run, "t.0006.pb");
	assert_folder("t.0003.pb t.0004.pb t.0005.pb t.0006.pb t.20261228.pb");

	keep_as(begin(&run.to, "cut"), false, "t.0007.pb");
	assert_false(access("t.0004.pb", F_OK));
	end_run(&run);
}

static void runs_at_one_time_spare_each_other(void **folder)
{
	struct run first, second;
	struct new_file *slow;

	assert_false(chdir(*folder));
	first = begin_run(2);
	add(&first, "t.0001.pb");
	second = begin_run(1);
	slow = begin(&first.to, "");
	add(&second, "t.0002.pb");
	keep_as(slow, true, "t.0003.pb");
	add(&second, "t.0004.pb");
	assert_folder("t.0001.pb t.0003.pb t.0004.pb");

	end_run(&second);
	add(&first, "t.0005.pb");
	assert_folder("t.0003.pb t.0004.pb t.0005.pb");
	end_run(&first);

	first = begin_run(2);
	add(&first, "t.0006.pb");
	assert_folder("t.0005.pb t.0006.pb");
	end_run(&first);
}

static void the_stamp_is_a_packet(void **folder)
{
	g_autoptr(GPtrArray) packets = NULL;
	g_autoptr(GBytes) file = NULL, uuid = NULL;
	struct run run;
	int fd;

	assert_false(chdir(*folder));
	run = begin_run(0);
	add(&run, "t.0001.pb");
	end_run(&run);

	fd = open("t.0001.pb", O_RDONLY);
	file = read_back(fd);
	close(fd);
	packets = field_bytes(file, Trace_packet_tag);
	assert_int_equal(packets->len, 2);
	uuid = field_only(packets->pdata[0], TracePacket_trace_uuid_tag);
	assert_true(field_number(uuid, 1) && field_number(uuid, 2));
}

/* Its descriptor, -1 for none, or -2 if it is refused. */
static int resolve(const char *name)
{
	struct destination to = { .name = name };

	if (!destination_resolve(&to, NULL))
		return -2;
	return to.fd == STDOUT_FILENO && !is_stdout(to.name) ? -3 : to.fd;
}

static void every_spelling_of_a_descriptor(void **folder)
{
	g_autofree char *by_pid = g_strdup_printf("/proc/%d/fd/1", getpid());
	const char *names[] = {
		"-",	"/dev/stdout",	   "/dev/fd/1", by_pid,
		"link", "/proc/self/fd/1", "log",	"./log"
	};
	int found[G_N_ELEMENTS(names)], saved, log;

	assert_false(chdir(*folder));
	assert_false(symlink("/dev/stdout", "link"));
	log = open("log", O_WRONLY | O_CREAT, 0600);
	saved = dup(STDOUT_FILENO);
	dup2(log, STDOUT_FILENO);
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		found[i] = resolve(names[i]);
	dup2(saved, STDOUT_FILENO);
	close(saved);
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		assert_int_equal(found[i], STDOUT_FILENO);

	assert_int_equal(resolve("log"), -1);
	assert_int_equal(resolve("/dev/null"), -1);
	assert_int_equal(resolve("/dev/fd/77"), -2);
	dup3(log, 77, O_CLOEXEC);
	assert_int_equal(resolve("/dev/fd/77"), -2);
	dup2(log, 77);
	assert_int_equal(resolve("/dev/fd/77"), 77);

	assert_true(destinations_collide(
		&(struct destination){ .name = "/dev/fd/77", .fd = 77 },
		&(struct destination){ .name = "log", .fd = -1 }));
	close(77);
	close(log);
}

static void a_proxy_keeps_leaves_or_removes(void **folder)
{
	struct proxy *proxy;

	assert_false(chdir(*folder));
	proxy = proxy_new(&trace, NULL);
	proxy_ask_to_keep_text(proxy, "kept");
	assert_true(proxy_answer(proxy, NULL));
	assert_int_equal(proxy_file(proxy)->write(proxy_file(proxy), "x", 1),
			 1);
	proxy_free(proxy);
	assert_folder("t.pb");
	assert_holds("t.pb", "kept");

	proxy = proxy_new(&trace, NULL);
	assert_int_equal(proxy_file(proxy)->write(proxy_file(proxy), "ab", 2),
			 2);
	assert_true(proxy_file(proxy)->take_back(proxy_file(proxy), 1));
	proxy_abandon(proxy);
	assert_holds(proxy_name(proxy), "a");
	proxy_free(proxy);
}

/* Nobody reads the pipe yet, so more batches wait than the shared memory holds. */
static void batches_of_any_size_and_number_arrive_whole(void **state)
{
	g_autoptr(GByteArray) all = g_byte_array_new();
	g_autofree uint8_t *body = g_malloc(1 << 20);
	struct output *output;
	struct proxy *proxy;
	int ends[2], count = 0;

	assert_int_equal(pipe(ends), 0);
	proxy = proxy_new(
		&(struct destination){ .name = "pipe", .fd = ends[1] }, NULL);
	output = output_new_for(proxy_file(proxy), false);
	for (int i = 0; i < 200; i++) {
		size_t size = i % 50 == 1 ? 1 << 20 : 1000;

		output_packet(output, memset(body, i, size), size, "", 0);
		if (i % 2)
			output_flush(output);
	}

	for (struct output_status status = output_status(output);
	     status.waiting || all->len < status.written;
	     status = output_status(output))
		if (poll(&(struct pollfd){ ends[0], POLLIN, 0 }, 1, 1) > 0)
			g_byte_array_append(all, body,
					    read(ends[0], body, 1 << 20));
	proto_for_all(packet,
		      ((struct proto){ all->data, all->data + all->len })) {
		size_t size = count % 50 == 1 ? 1 << 20 : 1000;

		assert_int_equal(proto_size(packet.bytes), size);
		assert_memory_equal(packet.bytes.pos,
				    memset(body, count++, size), size);
	}
	assert_int_equal(count, 200);
	output_free(output);
	proxy_free(proxy);
	close(ends[0]);
	close(ends[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(only_the_default_name_keeps_the_old_file),
		SCRATCH_TEST(a_rival_or_a_whole_file_is_not_replaced),
		SCRATCH_TEST(keep_removes_only_what_it_numbered),
		SCRATCH_TEST(runs_at_one_time_spare_each_other),
		SCRATCH_TEST(the_stamp_is_a_packet),
		SCRATCH_TEST(every_spelling_of_a_descriptor),
		SCRATCH_TEST(a_proxy_keeps_leaves_or_removes),
		cmocka_unit_test(batches_of_any_size_and_number_arrive_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
