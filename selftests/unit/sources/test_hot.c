// SPDX-License-Identifier: GPL-2.0-only
/* The direct encoder and the ring's reader, over a ring made by hand. */

#include "service/sink.h"

#include "capture/syscalls.h"
#include "sources/events/hot.h"
#include "uapi/waits.h"

#define BLOCKS 16
#define COLUMN(name) FtraceEventBundle_CompactSched_##name##_tag
#define WORD(tid) ringside_task_word(tid, 120)

struct world {
	struct {
		struct ringside_ring shared[RINGSIDE_NR_KINDS];
		uint8_t data[BLOCKS][RINGSIDE_BLOCK_SIZE];
	} map;
	struct ringside_cursor cursors[RINGSIDE_NR_KINDS];
	struct ringside_block *block;
	struct rings *rings;

	struct sink sink;
	struct smb_writer *writer;
	struct tasks *tasks;
	struct plans *plans;
	struct hot *hot;
	GPtrArray *bundles;
};

static int make_world(void **state, enum hot_schedule schedule)
{
	struct world *w = *state = aligned_alloc(64, sizeof(struct world));

	memset(w, 0, sizeof(*w));
	w->map.shared[0].offset = sizeof(w->map.shared);
	w->map.shared[0].size = sizeof(w->map.data);
	w->rings = rings_wrap(&(struct capture_layout){ .cpus = 1 }, w->cursors,
			      &w->map);

	w->sink = sink_open(4, 4096);
	w->writer =
		smb_writer_new(w->sink.arbiter, EMBEDDED_BUFFER, SMB_LAYOUT_14);
	w->tasks = tasks_new();
	w->plans = plans_new();
	w->hot = hot_new(w->rings, w->tasks, w->plans,
			 &(struct encoder){ .writer = w->writer }, schedule,
			 (struct hot_share){ .end = 1 });
	hot_restate(w->hot, true, 0);
	w->bundles = g_ptr_array_new_with_free_func((void *)g_bytes_unref);
	return 0;
}

static int set_up(void **state)
{
	return make_world(state, HOT_SWITCHES);
}

static int set_up_waits(void **state)
{
	return make_world(state, HOT_WAITS);
}

static int tear_down(void **state)
{
	struct world *w = *state;

	g_ptr_array_unref(w->bundles);
	hot_free(w->hot);
	plans_free(w->plans);
	tasks_free(w->tasks);
	smb_writer_free(w->writer);
	rings_free(w->rings);
	free(w);
	return 0;
}

static void open_block(struct world *w, uint64_t time, uint32_t tid)
{
	uint64_t seq = w->block ? w->block->seq + 1 : 0;

	w->block = (void *)w->map.data[seq % BLOCKS];
	*w->block = (struct ringside_block){
		.seq = seq,
		.time = time,
		.lost = w->map.shared[0].lost,
		.task = WORD(tid),
		.length = sizeof(*w->block),
	};
}

static void add(struct world *w, const void *record, size_t size)
{
	memcpy((uint8_t *)w->block + w->block->length, record, size);
	w->block->length += size;
	w->map.shared[0].head =
		w->block->seq * RINGSIDE_BLOCK_SIZE + w->block->length;
}

#define ADD(w, kind, type, time, ...)                                     \
	add(w, &(struct kind){ { type, (uint32_t)(time) }, __VA_ARGS__ }, \
	    sizeof(struct kind))

static void drain(struct world *w)
{
	rings_note_heads(w->rings, RINGSIDE_RING_HOT);
	while (hot_read(w->hot, 0, false))
		continue;
}

static void finish(struct world *w)
{
	g_autoptr(GPtrArray) packets = NULL;

	drain(w);
	hot_end(w->hot);
	smb_writer_flush(w->writer);
	packets = sink_close(&w->sink);
	for (unsigned int i = 1; i < packets->len; i++)
		g_ptr_array_add(w->bundles,
				field_only(packets->pdata[i],
					   TracePacket_ftrace_events_tag));
}

static void assert_numbers(GBytes *message, uint32_t field,
			   const char *expected)
{
	g_autoptr(GArray) numbers = field_numbers(message, field);
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned int i = 0; i < numbers->len; i++)
		g_string_append_printf(text, i ? " %ld" : "%ld",
				       g_array_index(numbers, int64_t, i));
	assert_string_equal(text->str, expected);
}

static void assert_column(struct world *w, unsigned int bundle, uint32_t field,
			  const char *expected)
{
	g_autoptr(GBytes) compact = field_only(
		w->bundles->pdata[bundle], FtraceEventBundle_compact_sched_tag);

	assert_numbers(compact, field, expected);
}

static void switches_and_wakings_become_columns(void **state)
{
	uint64_t base = (1ULL << 32) - 10;
	struct world *w = *state;
	struct task *task = tasks_add(
		w->tasks, &(struct ringside_task){ .tid = 7, .comm = "old" },
		0);

	tasks_rename(w->tasks, task, "new", base + 25);
	open_block(w, base, 7);
	ADD(w, ringside_waking, RINGSIDE_REC_WAKING + RINGSIDE_IN_SOFTIRQ,
	    base + 20, ringside_task_word(4194303, -1), 300);
	/* A nested record is stamped a little early. */
	ADD(w, ringside_switch, RINGSIDE_REC_SWITCH + RINGSIDE_STATE_PREEMPTED,
	    base + 19, ringside_task_word(4194303, -1));
	ADD(w, ringside_switch, RINGSIDE_REC_SWITCH + RINGSIDE_STATE_BLOCKED,
	    base + 30, ringside_task_word(7, 139));
	finish(w);

	assert_column(w, 0, COLUMN(switch_timestamp), "4294967286 0 20 10");
	assert_column(w, 0, COLUMN(switch_next_pid), "0 7 4194303 7");
	assert_column(w, 0, COLUMN(switch_next_prio), "120 120 -1 139");
	assert_column(w, 0, COLUMN(switch_prev_state), "0 0 256 2");
	assert_column(w, 0, COLUMN(switch_next_comm_index), "0 1 2 3");
	assert_column(w, 0, COLUMN(waking_timestamp), "4294967306");
	assert_column(w, 0, COLUMN(waking_target_cpu), "300");
	assert_column(w, 0, COLUMN(waking_common_flags), "16");
}

static void the_largest_event_has_room(void **state)
{
	uint64_t time = UINT64_MAX - 1;
	struct world *w = *state;
	g_autoptr(GPtrArray) events = NULL;

	open_block(w, time, 0);
	for (int i = 0; i < 100; i++)
		ADD(w, ringside_sys_enter, RINGSIDE_REC_SYS_ENTER, time,
		    UINT32_MAX, -1, { -1, -2, -3, -4, -5, -6 });
	finish(w);

	events = field_bytes(w->bundles->pdata[0], FtraceEventBundle_event_tag);
	assert_int_equal(events->len, 100);
	for (unsigned int i = 0; i < events->len; i++) {
		g_autoptr(GBytes) call =
			field_only(events->pdata[i], FtraceEvent_sys_enter_tag);

		assert_numbers(events->pdata[i], FtraceEvent_timestamp_tag,
			       "-2");
		assert_numbers(call, SysEnterFtraceEvent_id_tag, "-1");
		assert_numbers(call, SysEnterFtraceEvent_args_tag,
			       "-1 -2 -3 -4 -5 -6");
	}
}

static void a_loss_is_idle_time_between_two_bundles(void **state)
{
	struct world *w = *state;

	open_block(w, 100, 0);
	ADD(w, ringside_switch, RINGSIDE_REC_SWITCH, 110, WORD(7));
	w->map.shared[0].lost = 40;
	open_block(w, 500, 8);
	/* Its switch was lost, so the block's header names who is leaving. */
	ADD(w, ringside_blocked, RINGSIDE_REC_BLOCKED, 500, 8, WORD(9), 0, 0);
	w->map.shared[0].lost = 42;
	finish(w);

	assert_column(w, 0, COLUMN(switch_next_pid), "0 7 0");
	assert_column(w, 0, COLUMN(switch_timestamp), "100 10 0");
	assert_column(w, 1, COLUMN(switch_next_pid), "9");
	assert_numbers(w->bundles->pdata[1], FtraceEventBundle_lost_events_tag,
		       "40");
	assert_numbers(w->bundles->pdata[1],
		       FtraceEventBundle_previous_bundle_end_timestamp_tag,
		       "110");
	assert_numbers(w->bundles->pdata[3], FtraceEventBundle_lost_events_tag,
		       "2");
	assert_int_equal(rings_tally(w->rings).events, 2);
}

static void any_pace_of_reading_gets_every_event(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct world *w = *state;
	uint64_t count = 0;

	for (uint32_t time = 0; time < 100000; time++) {
		if (!w->block || w->block->length > RINGSIDE_BLOCK_SIZE - 12 ||
		    g_rand_int(random) % 3000 == 0)
			open_block(w, time, 0);
		ADD(w, ringside_switch, RINGSIDE_REC_SWITCH, time,
		    ringside_task_word(time % 5000, -1));
		if (w->map.shared[0].head - w->cursors[0].tail >
			    (BLOCKS - 2) * RINGSIDE_BLOCK_SIZE ||
		    g_rand_int(random) % 9000 == 0)
			drain(w);
	}
	finish(w);

	for (unsigned int i = 0; i < w->bundles->len; i++) {
		g_autoptr(GBytes) compact =
			field_only(w->bundles->pdata[i],
				   FtraceEventBundle_compact_sched_tag);
		g_autoptr(GArray)
			pids = field_numbers(compact, COLUMN(switch_next_pid));

		/* The first is made up. */
		for (unsigned int j = !i; j < pids->len; j++)
			assert_int_equal(g_array_index(pids, uint64_t, j),
					 count++ % 5000);
	}
	assert_int_equal(count, 100000);
}

static void damage_costs_only_its_block(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	struct world *w = *state;

	for (int round = 0; round < 2000; round++) {
		open_block(w, round, 0);
		for (int i = g_rand_int_range(random, 1, 200); i; i--)
			add(w,
			    &(uint8_t){ g_rand_int(random) %
					RINGSIDE_REC_TASK_NEW },
			    1);
		if (round % 7 == 0)
			w->block->length = g_rand_int(random);
		if (round % 4 == 0)
			drain(w);
	}
	open_block(w, 5000, 0);
	drain(w);
	ADD(w, ringside_waking, RINGSIDE_REC_WAKING, 5000, WORD(77), 0);
	w->block->length = sizeof(*w->block) + sizeof(struct ringside_waking);
	finish(w);

	{
		g_autoptr(GBytes) compact =
			field_only(w->bundles->pdata[w->bundles->len - 1],
				   FtraceEventBundle_compact_sched_tag);

		assert_int_equal(field_number(compact, COLUMN(waking_pid)), 77);
	}
}

static void add_sleep(struct world *w, uint64_t time, const char *call)
{
	struct ringside_sleep sleep = { { { RINGSIDE_REC_SLEEP + 1, time },
					  WORD(8) },
					syscall_number(call, false) };

	add(w, &sleep, sizeof(sleep));
}

/* Of a thread that has waited for the child @pid. */
static void add_long_waking(struct world *w, uint64_t time, uint32_t pid,
			    uint16_t flags)
{
	struct {
		struct ringside_long_waking waking;
		struct ringside_child child;
	} record = {
		{ .sized = { { RINGSIDE_REC_LONG_WAKING, time },
			     sizeof(record),
			     8 },
		  .task = WORD(7),
		  .ending = RINGSIDE_ENDING_THREAD,
		  .waker_site = ringside_site_at(RINGSIDE_PLACE_UNKNOWN) |
				flags,
		  .wait = { .site = syscall_number("wait4", false),
			    .total = 1,
			    .state = 1,
			    .nr_objects = 1 } },
		{ { RINGSIDE_OBJECT_CHILD, 0, sizeof(record.child) }, pid },
	};

	add(w, &record, sizeof(record));
}

static GBytes *table_of(struct world *w, unsigned int bundle)
{
	return field_only(w->bundles->pdata[bundle],
			  FtraceEventBundle_waits_tag);
}

static void each_switch_and_waking_refers_to_its_wait(void **state)
{
	struct world *w = *state;
	g_autoptr(GBytes) table = NULL;
	g_autoptr(GPtrArray) texts = NULL;
	g_autoptr(GPtrArray) waits = NULL;

	open_block(w, 100, 7);
	add_sleep(w, 110, "wait4");
	ADD(w, ringside_waking,
	    ringside_waking_type(RINGSIDE_ENDING_SENDER, RINGSIDE_IN_SOFTIRQ),
	    120, WORD(7), 0);
	ADD(w, ringside_switch, RINGSIDE_REC_SWITCH, 130, WORD(7));
	add_sleep(w, 140, "wait4");
	add_long_waking(w, 150, 9, 0);
	add_long_waking(w, 160, 10, 0);
	add_long_waking(w, 170, 9, 0);
	finish(w);

	table = table_of(w, 0);
	assert_column(w, 0, COLUMN(switch_prev_state), "0 0 1 0 1");
	assert_numbers(table, WaitTable_switch_wait_tag, "0 0 1 0 1");
	assert_column(w, 0, COLUMN(waking_common_flags), "16 0 0 0");
	assert_numbers(table, WaitTable_waking_wait_tag, "2 3 4 3");

	texts = field_bytes(table, WaitTable_texts_tag);
	assert_int_equal(texts->len, 1);
	assert_bytes(texts->pdata[0], "wait4");
	waits = field_bytes(table, WaitTable_waits_tag);
	assert_numbers(waits->pdata[1], Wait_ending_tag, "2");
	assert_numbers(waits->pdata[3], Wait_objects_tag, "2");
	assert_int_equal(rings_tally(w->rings).events, 7);
}

/* More kinds of wait than the encoder can remember, and over several bundles. */
static void every_bundle_describes_its_own_waits(void **state)
{
	struct world *w = *state;
	uint32_t count = 0;

	for (uint32_t time = 0; time < 20000; time++) {
		if (time % 200 == 0) {
			if (time % 3000 == 0)
				drain(w);
			open_block(w, time, 8);
		}
		add_long_waking(w, time, 1 + time * 7 % 1500, 0);
	}
	finish(w);

	for (unsigned int i = 0; i < w->bundles->len; i++) {
		g_autoptr(GBytes) table = table_of(w, i);
		g_autoptr(GPtrArray)
			waits = field_bytes(table, WaitTable_waits_tag);
		g_autoptr(GPtrArray)
			objects = field_bytes(table, WaitTable_objects_tag);
		g_autoptr(GArray) column =
			field_numbers(table, WaitTable_waking_wait_tag);

		for (unsigned int j = 0; j < column->len; j++) {
			GBytes *wait =
				waits->pdata[g_array_index(column, uint64_t, j) -
					     1];
			GBytes *object =
				objects->pdata[field_number(wait,
							    Wait_objects_tag) -
					       1];

			assert_int_equal(field_number(object,
						      WaitObject_pid_tag),
					 1 + count++ * 7 % 1500);
		}
	}
	assert_int_equal(count, 20000);
}

static void labels_are_rationed(void **state)
{
	struct world *w = *state;
	g_autoptr(GPtrArray) events = NULL;

	open_block(w, 0, 8);
	for (int i = 0; i < 100; i++)
		add_long_waking(w, i, 9, RINGSIDE_SITE_LASTED);
	for (int i = 0; i < 100; i++)
		add_long_waking(w, 5000000, 9, RINGSIDE_SITE_LASTED);
	finish(w);

	events = field_bytes(w->bundles->pdata[0], FtraceEventBundle_event_tag);
	assert_int_equal(events->len, 32 + 5);
	assert_int_equal(rings_tally(w->rings).events, 200);
}

#define WAITS_TEST(name) \
	cmocka_unit_test_setup_teardown(name, set_up_waits, tear_down)
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(switches_and_wakings_become_columns),
		TEST(the_largest_event_has_room),
		TEST(a_loss_is_idle_time_between_two_bundles),
		TEST(any_pace_of_reading_gets_every_event),
		TEST(damage_costs_only_its_block),
		WAITS_TEST(damage_costs_only_its_block),
		WAITS_TEST(each_switch_and_waking_refers_to_its_wait),
		WAITS_TEST(every_bundle_describes_its_own_waits),
		WAITS_TEST(labels_are_rationed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
