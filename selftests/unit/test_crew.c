// SPDX-License-Identifier: GPL-2.0-only
/* The rings of 256 CPUs, replayed to the threads that share them. */

#include "support.h"

#include "sources/events/crew.h"

#define CPUS 256
#define BLOCKS 16
#define PAIRS_A_BLOCK 300
#define LAPS 2
#define PAIRS (LAPS * BLOCKS * PAIRS_A_BLOCK)
#define COLUMN(name) FtraceEventBundle_CompactSched_##name##_tag

struct map {
	struct ringside_ring shared[CPUS][RINGSIDE_NR_KINDS];
	uint8_t data[CPUS][BLOCKS][RINGSIDE_BLOCK_SIZE];
};

static uint32_t word_of(unsigned int cpu, uint64_t pair)
{
	return ringside_task_word(1 + cpu * 4 + pair % 4, 120);
}

/* Pairs of a waking and a switch, and then a record that needs the lock. */
static void fill_block(struct map *map, unsigned int cpu, uint64_t seq)
{
	struct ringside_block *block = (void *)map->data[cpu][seq % BLOCKS];
	uint32_t pair = seq * PAIRS_A_BLOCK, end = pair + PAIRS_A_BLOCK;
	uint8_t *pos = (void *)(block + 1);

	*block = (struct ringside_block){ .seq = seq, .time = pair };
	for (; pair < end; pair++) {
		struct ringside_waking waking = { { RINGSIDE_REC_WAKING, pair },
						  word_of(cpu, pair),
						  cpu };
		struct ringside_switch to = { { RINGSIDE_REC_SWITCH, pair },
					      word_of(cpu, pair) };

		pos = mempcpy(mempcpy(pos, &waking, sizeof(waking)), &to,
			      sizeof(to));
	}
	pos = mempcpy(pos,
		      &(struct ringside_sys_exit){
			      { RINGSIDE_REC_SYS_EXIT_32, end - 1 }, 1, 64, 0 },
		      sizeof(struct ringside_sys_exit));

	block->length = pos - (uint8_t *)block;
	map->shared[cpu][RINGSIDE_RING_HOT].head =
		(seq + 1) * RINGSIDE_BLOCK_SIZE;
}

static GPtrArray *replay(struct map *map, struct sink *sink)
{
	struct ringside_cursor cursors[CPUS][RINGSIDE_NR_KINDS];
	struct rings *rings = rings_wrap(
		&(struct capture_layout){ .cpus = CPUS }, cursors, map);
	struct smb_writer *writers[CREW_MAX];
	struct tasks *tasks = tasks_new();
	struct plans *plans = plans_new();
	struct crew *crew;

	for (unsigned int i = 0; i < crew_size(CPUS); i++)
		writers[i] = smb_writer_new(sink->arbiter, EMBEDDED_BUFFER,
					    SMB_LAYOUT_1);
	crew = crew_new(rings, tasks, plans, writers, &(struct encoder){},
			false);
	crew_restate(crew, true, 0);

	for (unsigned int lap = 0; lap < LAPS; lap++) {
		assert_false(crew_is_needed(crew));
		for (unsigned int i = 0; i < CPUS * BLOCKS; i++)
			fill_block(map, i / BLOCKS, lap * BLOCKS + i % BLOCKS);
		rings_note_heads(rings, RINGSIDE_RING_HOT);
		while (crew_is_needed(crew))
			crew_read(crew);
	}
	assert_int_equal(rings_tally(rings).events,
			 CPUS * (2 * PAIRS + LAPS * BLOCKS));

	crew_free(crew);
	for (unsigned int i = 0; i < crew_size(CPUS); i++) {
		smb_writer_flush(writers[i]);
		smb_writer_free(writers[i]);
	}
	plans_free(plans);
	tasks_free(tasks);
	rings_free(rings);
	return sink_close(sink);
}

/* Returns how many pairs it holds, which must go on from @pair. */
static unsigned int check_bundle(GBytes *bundle, unsigned int cpu,
				 uint64_t pair)
{
	g_autoptr(GBytes) compact =
		field_only(bundle, FtraceEventBundle_compact_sched_tag);
	g_autoptr(GPtrArray)
		others = field_bytes(bundle, FtraceEventBundle_event_tag);
	g_autoptr(GArray)
		times = field_numbers(compact, COLUMN(switch_timestamp));
	g_autoptr(GArray) woken = field_numbers(compact, COLUMN(waking_pid));
	uint64_t time = 0, wrong = 0;

	assert_int_equal(woken->len, times->len);
	assert_int_equal(others->len * PAIRS_A_BLOCK, times->len);
	for (unsigned int i = 0; i < times->len; i++, pair++) {
		time += g_array_index(times, uint64_t, i);
		wrong += time != pair ||
			 g_array_index(woken, uint64_t, i) !=
				 ringside_word_tid(word_of(cpu, pair));
	}
	assert_int_equal(wrong, 0);
	return times->len;
}

static void every_event_arrives_once_and_in_order(void **state)
{
	g_autoptr(GHashTable) sequences = g_hash_table_new(NULL, NULL);
	struct map *map =
		g_aligned_alloc0(1, sizeof(*map), _Alignof(struct map));
	struct sink sink = sink_open(CREW_MAX + 1, 4096);
	g_autoptr(GPtrArray) packets = NULL;
	uint64_t pairs[CPUS] = {};

	for (unsigned int cpu = 0; cpu < CPUS; cpu++)
		map->shared[cpu][RINGSIDE_RING_HOT] = (struct ringside_ring){
			.offset = (uint8_t *)map->data[cpu] - (uint8_t *)map,
			.size = sizeof(map->data[cpu]),
		};
	packets = replay(map, &sink);
	g_aligned_free(map);

	for (unsigned int i = 0; i < packets->len; i++) {
		g_autoptr(GBytes) bundle = field_only(
			packets->pdata[i], TracePacket_ftrace_events_tag);
		unsigned int cpu;

		if (!bundle)
			continue;
		cpu = field_number(bundle, FtraceEventBundle_cpu_tag);
		pairs[cpu] += check_bundle(bundle, cpu, pairs[cpu]);
		g_hash_table_add(
			sequences,
			GSIZE_TO_POINTER(field_number(
				packets->pdata[i],
				TracePacket_trusted_packet_sequence_id_tag)));
	}

	for (unsigned int cpu = 0; cpu < CPUS; cpu++)
		assert_int_equal(pairs[cpu], PAIRS);
	assert_int_equal(g_hash_table_size(sequences), CPUS / CREW_CPUS_EACH);
	assert_true(sink.stats.buffer_stats[0].patches_succeeded);
	assert_int_equal(sink.stats.buffer_stats[0].patches_failed, 0);
	assert_int_equal(sink.stats.buffer_stats[0].abi_violations, 0);
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_event_arrives_once_and_in_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
