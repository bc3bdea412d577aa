// SPDX-License-Identifier: GPL-2.0-only
/* Whole recordings, on rings that the tests fill and a clock that they move. */

#include "rig/rig.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/contact.h"
#include "base/files.h"
#include "rig/trace.h"
#include "service/sink.h"

#define CONFIG(...) ((struct recorder_config){ __VA_ARGS__ })
#define PARTIAL "t.pftrace.*.partial"
/* Reading the stand-in's clock moves it, by less than this in a test. */
#define JITTER 1000

static void assert_stands_alone(struct trace trace)
{
	assert_true(trace.whole && !trace.torn);
	assert_true(trace.early_clocks);
	assert_true(trace.processes >= 3);
	assert_int_equal(trace.stats, 2);
}

static void assert_calls(struct trace trace, uint64_t first, uint64_t count)
{
	assert_int_equal(trace.first_call, first);
	assert_int_equal(trace.calls, count);
	assert_int_equal(trace.gaps, 0);
}

static void each_tick_flushes(void **state)
{
	start(CONFIG());
	for (unsigned int calls = 10; calls <= 30; calls += 10) {
		make_calls(10);
		pass_time(SECOND - MS);
		assert_int_equal(recorder_progress(rig.recorder).tally.events,
				 calls - 10);
		pass_time(MS);
		wait_until(read_trace(PARTIAL).calls == calls);
	}
	assert_null(end()->error);
	assert_files("*", "t.pftrace");
	assert_stands_alone(read_trace("t.pftrace"));
	assert_calls(read_trace("t.pftrace"), 0, 30);
}

/* The batches of output are used again many times. */
static void a_long_trace_arrives_in_order(void **state)
{
	start(CONFIG());
	make_calls_and_wake(50000);
	assert_int_equal(end()->tally.events, 50000);
	assert_calls(read_trace("t.pftrace"), 0, 50000);
	assert_int_equal(read_trace("t.pftrace").size,
			 rig.summary->totals.bytes);
}

static void a_clock_step_is_written_at_once(void **state)
{
	start(CONFIG());
	pass_time(500 * MS);
	step_wall_clock(60 * SECOND);
	/* The tick's own reading would have this offset, and hide the other. */
	module_step_wall_clock(SECOND);
	pass_time(500 * MS);
	wait_until(read_trace(PARTIAL).wall_offset);
	assert_int_equal(read_trace(PARTIAL).wall_offset, 60 * SECOND);
	end();
	assert_int_equal(read_trace("t.pftrace").wall_offset, 61 * SECOND);
}

static void a_timed_recording_ends_on_time(void **state)
{
	start(CONFIG(.duration = 2500 * MS));
	assert_int_equal(module_deadline(), module_now() + 2500 * MS);
	pass_time(2499 * MS);
	make_calls(5);
	assert_int_equal(recorder_summary(rig.recorder)->duration, 0);
	pass_time(MS);
	wait_until(rig.done);
	assert_in_range(rig.summary->duration, 2500 * MS, 2500 * MS + JITTER);
	assert_stands_alone(read_trace("t.pftrace"));
	assert_calls(read_trace("t.pftrace"), 0, 5);
}

static void a_hangup_ends_it_and_a_discard_leaves_nothing(void **state)
{
	start(CONFIG());
	recorder_end(rig.recorder, END_AND_DISCARD);
	assert_true(rig.done && !rig.summary);
	assert_files("*", "");

	start(CONFIG());
	module_hang_up();
	wait_until(rig.done);
	assert_true(rig.summary->hung_up && !rig.summary->error);
	assert_stands_alone(read_trace("t.pftrace"));
}

static void every_loss_is_counted_and_marked(void **state)
{
	struct trace trace;

	start(CONFIG());
	make_calls(2000);
	pass_time(SECOND);
	/* No record follows this second loss. */
	make_calls(2000);
	end();
	trace = read_trace("t.pftrace");
	assert_true(module_lost() > 1000);
	assert_int_equal(trace.lost, module_lost());
	assert_int_equal(trace.calls + trace.lost, 4000);
	assert_int_equal(trace.gaps, 1);
	assert_int_equal(rig.summary->tally.lost, trace.lost);
	assert_int_equal(rig.summary->cpus[0].events, trace.calls);
}

static void pieces_stand_alone_and_meet_exactly(void **state)
{
	uint64_t bytes = 0;

	start(CONFIG(.files.split_time = 700 * MS));
	for (unsigned int piece = 1; piece <= 3; piece++) {
		make_calls(100);
		pass_time(699 * MS);
		make_calls(1);
		pass_time(MS);
		wait_until(rig.files_named == piece);
	}
	make_calls(101);
	assert_int_equal(g_strv_length(end()->files), 4);
	assert_files("*", "t.0001.pftrace t.0002.pftrace t.0003.pftrace "
			  "t.0004.pftrace");
	for (uint64_t i = 0; i < 4; i++) {
		struct trace piece = read_trace(rig.summary->files[i]);

		assert_stands_alone(piece);
		assert_calls(piece, i * 101, 101);
		bytes += piece.size;
	}
	assert_int_equal(rig.summary->totals.bytes, bytes);
}

/* The stand-in has two sleepers. */
static void each_piece_has_its_subject_and_two_dumps_of_sleepers(void **state)
{
	start(CONFIG(.files.split_time = SECOND));
	run_program(7, 1);
	run_program(8, LAUNCHER);
	run_program(9, LAUNCHER);
	pass_time(SECOND);
	wait_until(rig.files_named == 1);
	assert_int_equal(g_strv_length(end()->files), 2);
	for (int i = 0; i < 2; i++) {
		struct trace piece = read_trace(rig.summary->files[i]);

		assert_int_equal(piece.sleepers, 4);
		assert_int_equal(piece.recorder, getpid());
		assert_int_equal(piece.command, 8);
	}
}

static void a_snapshot_has_its_subject_and_ends_with_the_sleepers(void **state)
{
	start(CONFIG(.flight.length = SECOND));
	run_program(8, LAUNCHER);
	pass_time(10 * SECOND);
	recorder_snapshot(rig.recorder, "asked", -1);
	assert_int_equal(end()->snapshots, 1);
	assert_int_equal(read_trace("t.0001.pftrace").sleepers, 2);
	assert_int_equal(read_trace("t.0001.pftrace").command, 8);
}

static void a_late_split_leaves_no_sliver(void **state)
{
	start(CONFIG(.files.split_time = 2 * SECOND));
	skip_time(3900 * MS);
	wait_until(rig.files_named == 1);
	pass_time(2099 * MS);
	make_calls(7);
	pass_time(MS);
	wait_until(rig.files_named == 2);
	assert_int_equal(g_strv_length(end()->files), 3);
	assert_calls(read_trace("t.0002.pftrace"), 0, 7);
}

static void a_large_list_of_tasks_makes_no_stream_of_pieces(void **state)
{
	start_with_tasks(CONFIG(.files.split_size = 64 << 10), 25, 4000);
	pass_time(SECOND);
	wait_until(rig.files_named == 1);
	pass_time(5 * SECOND);
	assert_int_equal(g_strv_length(end()->files), 2);
	assert_true(read_trace("t.0002.pftrace").size > 64 << 10);
}

static void keep_counts_earlier_runs_and_spares_other_files(void **state)
{
	start(CONFIG(.files.split_time = 60 * SECOND));
	end();
	put_file(".", "t.0007.pftrace", "");
	put_file(".", "t.7.pftrace", "");
	put_file(".", "t.0007.pftrace.old", "");

	/* Each round fills a piece, and waits until that has its name. */
	start(CONFIG(.files = { .split_size = 100 << 10, .keep.count = 2 }));
	for (unsigned int piece = 1; piece <= 8; piece++) {
		while (rig.pieces_ended < piece)
			make_calls_and_wake(100);
		wait_until(rig.files_named == piece);
	}
	assert_int_equal(g_strv_length(end()->files), 2);
	assert_string_equal(rig.summary->files[0], "t.0010.pftrace");
	assert_files("*", "t.0007.pftrace t.0007.pftrace.old t.0010.pftrace "
			  "t.0011.pftrace t.7.pftrace");
	assert_in_range(read_trace("t.0010.pftrace").size, (50 << 10) + 1,
			(300 << 10) - 1);
}

/* Keeps the rings busy until the recording ends by itself. */
static void flood(void)
{
	while (!rig.done) {
		make_calls_and_wake(250);
		g_usleep(100);
	}
}

static void max_size_stops_there(void **state)
{
	for (int compress = 0; compress <= 1; compress++) {
		struct trace trace;

		start(CONFIG(.files = { .max_size = 200 << 10,
					.compress = compress }));
		flood();
		trace = read_trace("t.pftrace");
		assert_in_range(trace.size, (140 << 10) + 1, 200 << 10);
		assert_stands_alone(trace);
		assert_true(rig.summary->full);
		assert_false(rig.summary->error || rig.summary->displaced);
	}
}

/* The process that writes the file inherits a limit on its size. */
static void a_full_disk_cuts_it_and_spares_the_earlier_file(void **state)
{
	g_autofree char *earlier = NULL;
	struct rlimit usual;
	struct trace trace;

	put_file(".", "t.pftrace", "earlier");
	getrlimit(RLIMIT_FSIZE, &usual);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 400 << 10, usual.rlim_max });
	start(CONFIG());
	setrlimit(RLIMIT_FSIZE, &usual);
	flood();

	assert_true(g_error_matches(rig.summary->error, FAILURE, EFBIG));
	assert_true(rig.summary->displaced);
	assert_string_equal(rig.summary->file, "t-2.pftrace");
	earlier = read_text(".", "t.pftrace");
	assert_string_equal(earlier, "earlier");
	trace = read_trace("t-2.pftrace");
	assert_int_equal(rig.summary->totals.bytes, trace.size);
	assert_true(trace.calls && !trace.gaps && !trace.torn && !trace.whole);
}

static void a_stalled_pipe_is_waited_for_until_the_user_insists(void **state)
{
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	start(CONFIG(.files.output = { "pipe", ends[1] }));
	make_calls_and_wake(5000);
	recorder_end(rig.recorder, END_PATIENTLY);
	while (!rig.stalls)
		pass_time(SECOND);
	pass_time(100 * SECOND);
	assert_true(rig.stalls == 1 && !rig.done);

	recorder_end(rig.recorder, END_NOW);
	while (!rig.done)
		pass_time(SECOND);
	assert_string_equal(rig.summary->error->message,
			    "gave up on the rest, as pipe takes no more");
	close(ends[0]);
	close(ends[1]);
}

static void a_snapshot_holds_the_last_of_the_flight(void **state)
{
	start(CONFIG(.flight.length = 2 * SECOND));
	for (int i = 0; i < 10; i++) {
		pass_time(300 * MS);
		make_calls(10);
		pass_time(700 * MS);
	}
	assert_files("*", "");
	recorder_snapshot(rig.recorder, "asked", -1);
	wait_until(rig.snapshots == 1);
	assert_in_range(rig.snapshot.duration, 2 * SECOND, 2 * SECOND + JITTER);
	assert_stands_alone(read_trace("t.0001.pftrace"));
	assert_calls(read_trace("t.0001.pftrace"), 80, 20);

	/* The recording has gone on without a gap. */
	make_calls(5);
	recorder_snapshot(rig.recorder, "asked", -1);
	assert_int_equal(end()->snapshots, 2);
	assert_calls(read_trace("t.0002.pftrace"), 80, 25);
	assert_int_equal(rig.summary->totals.bytes,
			 read_trace("t.0001.pftrace").size +
				 read_trace("t.0002.pftrace").size);
}

static void a_trigger_waits_for_what_comes_after_it(void **state)
{
	start(CONFIG(.flight = { .length = SECOND, .after = 300 * MS },
		     .files.keep.count = 1));
	pass_time(5100 * MS);
	fire_trigger("slow");
	fire_trigger("one in the queue is enough");
	pass_time(299 * MS);
	make_calls(3);
	pass_time(MS);
	wait_until(rig.snapshots == 1);
	assert_string_equal(rig.trigger.text, "mark:slow");
	assert_in_range(rig.snapshot.duration, 1300 * MS, 1300 * MS + JITTER);
	assert_calls(read_trace("t.0001.pftrace"), 0, 3);

	/* The end does not wait for that time, but it does write the file. */
	fire_trigger("last");
	assert_int_equal(end()->snapshots, 2);
	assert_files("*", "t.0002.pftrace");
}

static void an_omission_is_in_the_snapshots_of_its_time(void **state)
{
	start(CONFIG(.flight.length = 2 * SECOND));
	module_withhold((struct withheld){ .disarmed = true });
	pass_time(SECOND);
	module_withhold((struct withheld){ .triggers_held = 7 });
	assert_non_null(strstr(module_note(), "kprobes-disarmed"));
	recorder_snapshot(rig.recorder, "asked", -1);
	wait_until(rig.snapshots == 1);
	assert_true(rig.snapshot.omissions.until[OMIT_KPROBES]);

	pass_time(10 * SECOND);
	assert_null(strstr(module_note(), "kprobes-disarmed"));
	fire_trigger("later");
	wait_until(rig.snapshots == 2);
	assert_false(omissions_any(&rig.snapshot.omissions));
	assert_int_equal(rig.snapshot.triggers_dropped, 7);
	assert_int_equal(rig.triggers_marked, 1);

	assert_true(end()->omissions.until[OMIT_KPROBES]);
	assert_string_equal(module_note(), "");
}

static void ask_for_snapshot_to(const char *path)
{
	int file = open(path, O_WRONLY | O_CREAT, 0600), ends[2];
	unsigned int before = rig.snapshots;

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	assert_true(contact_send(ends[0], 0, &file, 1));
	recorder_snapshot(rig.recorder, "asked", ends[1]);
	wait_until(rig.snapshots > before);
	close(ends[0]);
	close(file);
}

static void a_client_brings_its_own_file_and_its_own_failure(void **state)
{
	start(CONFIG(.flight.length = SECOND));
	make_calls(4);
	ask_for_snapshot_to("/dev/full");
	assert_non_null(strstr(rig.failure, "No space left"));
	ask_for_snapshot_to("mine");
	assert_calls(read_trace("mine"), 0, 4);
	assert_null(end()->error);
	assert_int_equal(rig.summary->snapshots, 1);
	assert_files("*", "mine");
}

static uint64_t calls_in(struct sink *sink)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", sink->fd);

	output_flush(sink->output);
	wait_for_output(sink->output);
	return read_trace(path).calls;
}

static void a_service_gets_everything_at_a_flush_and_at_the_end(void **state)
{
	struct sink sink = sink_open(32, 32 << 10);
	struct recorder_config config = { .arbiter = sink.arbiter };

	for (int i = 0; i < NR_STREAMS; i++)
		config.buffers[i] = EMBEDDED_BUFFER;
	start(config);
	make_calls(10);
	assert_int_equal(calls_in(&sink), 0);
	recorder_flush(rig.recorder);
	assert_true(recorder_resume(rig.recorder));
	assert_int_equal(calls_in(&sink), 10);

	make_calls(10);
	recorder_end(rig.recorder, END_PATIENTLY);
	assert_true(rig.done && recorder_resume(rig.recorder));
	assert_int_equal(calls_in(&sink), 20);
	assert_files("*", "");
	g_ptr_array_unref(sink_close(&sink));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(each_tick_flushes),
		RIG_TEST(a_long_trace_arrives_in_order),
		RIG_TEST(a_clock_step_is_written_at_once),
		RIG_TEST(a_timed_recording_ends_on_time),
		RIG_TEST(a_hangup_ends_it_and_a_discard_leaves_nothing),
		RIG_TEST(every_loss_is_counted_and_marked),
		RIG_TEST(pieces_stand_alone_and_meet_exactly),
		RIG_TEST(each_piece_has_its_subject_and_two_dumps_of_sleepers),
		RIG_TEST(a_snapshot_has_its_subject_and_ends_with_the_sleepers),
		RIG_TEST(a_late_split_leaves_no_sliver),
		RIG_TEST(a_large_list_of_tasks_makes_no_stream_of_pieces),
		RIG_TEST(keep_counts_earlier_runs_and_spares_other_files),
		RIG_TEST(max_size_stops_there),
		RIG_TEST(a_full_disk_cuts_it_and_spares_the_earlier_file),
		RIG_TEST(a_stalled_pipe_is_waited_for_until_the_user_insists),
		RIG_TEST(a_snapshot_holds_the_last_of_the_flight),
		RIG_TEST(an_omission_is_in_the_snapshots_of_its_time),
		RIG_TEST(a_trigger_waits_for_what_comes_after_it),
		RIG_TEST(a_client_brings_its_own_file_and_its_own_failure),
		RIG_TEST(a_service_gets_everything_at_a_flush_and_at_the_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
