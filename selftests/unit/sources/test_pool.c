// SPDX-License-Identifier: GPL-2.0-only
/* The rings of 256 CPUs, replayed to the threads that share them. */

#include <pthread.h>

#include "service/sink.h"

#include "sources/events/pool.h"

#define CPUS 256
#define BLOCKS 16
#define PAGE 4096
#define PAIRS_A_BLOCK 300
#define LAPS 2
#define PAIRS (LAPS * BLOCKS * PAIRS_A_BLOCK)
#define OTHERS_A_BLOCK 4
/* Before the last block of each lap, and after the last of all. */
#define LOST (LAPS + 1)
#define COLUMN(name) FtraceEventBundle_CompactSched_##name##_tag

struct map {
	struct ringside_ring shared[CPUS][RINGSIDE_NR_KINDS];
	uint8_t data[CPUS][BLOCKS][RINGSIDE_BLOCK_SIZE];
};

static uint32_t word_of(unsigned int cpu, uint64_t pair)
{
	return ringside_task_word(1 + cpu * 4 + pair % 4, 120);
}

#define PUT(pos, name, ...)                                    \
	mempcpy(pos, &(struct ringside_##name){ __VA_ARGS__ }, \
		sizeof(struct ringside_##name))

/* One for each way to what the threads share, and one that needs none of it. */
static uint8_t *put_others(uint8_t *pos, uint32_t time)
{
	pos = PUT(pos, sys_exit, { RINGSIDE_REC_SYS_EXIT_32, time }, 1, 64, 0);
	pos = PUT(pos, blocked, { RINGSIDE_REC_BLOCKED, time },
		  .caller = 0x1001 + time);
	pos = PUT(pos, workqueue_execute_start,
		  { { RINGSIDE_REC_workqueue_execute_start, time }, 1 }, 1,
		  0x1000);
	return PUT(pos, text,
		   .sized = { { RINGSIDE_REC_PRINT, time },
			      sizeof(struct ringside_text),
			      1 });
}

/* Pairs of a waking and a switch, and then the others. */
static void fill_block(struct map *map, unsigned int cpu, uint64_t seq)
{
	struct ringside_ring *ring = &map->shared[cpu][RINGSIDE_RING_HOT];
	struct ringside_block *block = (void *)map->data[cpu][seq % BLOCKS];
	uint32_t pair = seq * PAIRS_A_BLOCK, end = pair + PAIRS_A_BLOCK;
	uint8_t *pos = (void *)(block + 1);

	ring->lost += seq % BLOCKS == BLOCKS - 1;
	*block = (struct ringside_block){ .seq = seq,
					  .time = pair,
					  .lost = ring->lost };
	for (; pair < end; pair++) {
		pos = PUT(pos, waking, { RINGSIDE_REC_WAKING, pair },
			  word_of(cpu, pair), cpu);
		pos = PUT(pos, switch, { RINGSIDE_REC_SWITCH, pair },
			  word_of(cpu, pair));
	}
	block->length = put_others(pos, end - 1) - (uint8_t *)block;
	ring->head = (seq + 1) * RINGSIDE_BLOCK_SIZE;
}

static void replay(struct map *map, struct smb_arbiter *arbiter,
		   struct symbols *symbols)
{
	struct ringside_cursor cursors[CPUS][RINGSIDE_NR_KINDS];
	struct rings *rings = rings_wrap(
		&(struct capture_layout){ .cpus = CPUS }, cursors, map);
	struct smb_writer *writers[POOL_MAX];
	struct tasks *tasks = tasks_new();
	struct plans *plans = plans_new();
	struct pool *pool;

	for (unsigned int i = 0; i < pool_size(CPUS); i++)
		writers[i] =
			smb_writer_new(arbiter, EMBEDDED_BUFFER, SMB_LAYOUT_1);
	pool = pool_new(rings, tasks, plans, writers,
			&(struct encoder){ .symbols = symbols }, false);
	pool_restate(pool, true, 0);

	for (unsigned int lap = 0; lap < LAPS; lap++) {
		assert_false(pool_is_needed(pool));
		for (unsigned int i = 0; i < CPUS * BLOCKS; i++)
			fill_block(map, i / BLOCKS, lap * BLOCKS + i % BLOCKS);
		rings_note_heads(rings, RINGSIDE_RING_HOT);
		while (pool_is_needed(pool))
			pool_read(pool);
	}
	for (unsigned int cpu = 0; cpu < CPUS; cpu++)
		map->shared[cpu][RINGSIDE_RING_HOT].lost++;
	pool_end(pool);
	assert_int_equal(rings_tally(rings).events,
			 CPUS * (2 * PAIRS + LAPS * BLOCKS * OTHERS_A_BLOCK));

	pool_free(pool);
	for (unsigned int i = 0; i < pool_size(CPUS); i++) {
		smb_writer_flush(writers[i]);
		smb_writer_free(writers[i]);
	}
	plans_free(plans);
	tasks_free(tasks);
	rings_free(rings);
}

/* Returns how many pairs it holds, which must go on from @pair. */
static unsigned int check_bundle(GBytes *bundle, unsigned int cpu,
				 uint64_t pair)
{
	g_autoptr(GBytes) compact =
		field_only(bundle, FtraceEventBundle_compact_sched_tag) ?:
			g_bytes_new("", 0);
	g_autoptr(GPtrArray)
		others = field_bytes(bundle, FtraceEventBundle_event_tag);
	g_autoptr(GArray)
		times = field_numbers(compact, COLUMN(switch_timestamp));
	g_autoptr(GArray) woken = field_numbers(compact, COLUMN(waking_pid));
	uint64_t time = 0, wrong = 0;

	assert_int_equal(woken->len, times->len);
	assert_int_equal(others->len * PAIRS_A_BLOCK,
			 times->len * OTHERS_A_BLOCK);
	for (unsigned int i = 0; i < times->len; i++, pair++) {
		time += g_array_index(times, uint64_t, i);
		wrong += time != pair ||
			 g_array_index(woken, uint64_t, i) !=
				 ringside_word_tid(word_of(cpu, pair));
	}
	assert_int_equal(wrong, 0);
	return times->len;
}

/* Every event arrives once and in order, and every loss is counted. */
static void check_replay(const char *proc, struct sink *sink,
			 struct smb_arbiter *arbiter)
{
	g_autoptr(GHashTable) sequences = g_hash_table_new(NULL, NULL);
	struct map *map =
		g_aligned_alloc0(1, sizeof(*map), _Alignof(struct map));
	g_autoptr(GPtrArray) packets = NULL;
	uint64_t pairs[CPUS] = {}, lost[CPUS] = {};
	struct symbols *symbols;

	for (unsigned int cpu = 0; cpu < CPUS; cpu++)
		map->shared[cpu][RINGSIDE_RING_HOT] = (struct ringside_ring){
			.offset = (uint8_t *)map->data[cpu] - (uint8_t *)map,
			.size = sizeof(map->data[cpu]),
		};
	put_file(proc, "kallsyms", "1000 T first\n2000 T second\n");
	symbols = symbols_new(proc);
	replay(map, arbiter, symbols);
	packets = sink_close(sink);
	symbols_free(symbols);
	g_aligned_free(map);

	for (unsigned int i = 0; i < packets->len; i++) {
		g_autoptr(GBytes) bundle = field_only(
			packets->pdata[i], TracePacket_ftrace_events_tag);
		unsigned int cpu;

		if (!bundle)
			continue;
		cpu = field_number(bundle, FtraceEventBundle_cpu_tag);
		pairs[cpu] += check_bundle(bundle, cpu, pairs[cpu]);
		lost[cpu] +=
			field_number(bundle, FtraceEventBundle_lost_events_tag);
		g_hash_table_add(
			sequences,
			GSIZE_TO_POINTER(field_number(
				packets->pdata[i],
				TracePacket_trusted_packet_sequence_id_tag)));
	}

	for (unsigned int cpu = 0; cpu < CPUS; cpu++) {
		assert_int_equal(pairs[cpu], PAIRS);
		assert_int_equal(lost[cpu], LOST);
	}
	assert_int_equal(g_hash_table_size(sequences), CPUS / POOL_CPUS_EACH);
	assert_int_equal(sink->stats.buffer_stats[0].patches_failed, 0);
	assert_int_equal(sink->stats.buffer_stats[0].abi_violations, 0);
}

static void the_threads_share_a_buffer(void **folder)
{
	struct sink sink = sink_open(POOL_MAX + 1, PAGE);

	check_replay(*folder, &sink, sink.arbiter);
	assert_true(sink.stats.buffer_stats[0].patches_succeeded);
}

/* Like traced with no shared memory: it takes copies, patched before they go. */
struct relay {
	struct service service;
	struct sink sink;
};

static void relay_writer(struct service *relay, uint16_t writer,
			 uint32_t buffer)
{
	struct service *to = ((struct relay *)relay)->sink.service;

	to->register_writer(to, writer, buffer);
}

static void relay_copy(struct service *relay, const void *copy, size_t size,
		       uint32_t buffer)
{
	struct smb_arbiter *to = ((struct relay *)relay)->sink.arbiter;
	struct smb_chunk chunk;

	smb_arbiter_take(to, SMB_LAYOUT_1, &chunk);
	memcpy(chunk.header, copy, size);
	smb_arbiter_give(to, &chunk, size - sizeof(*chunk.header), buffer);
}

static void the_threads_share_a_socket(void **folder)
{
	struct relay relay = { { .smb.page_size = PAGE,
				 .register_writer = relay_writer,
				 .commit_copy = relay_copy },
			       sink_open(1, PAGE) };
	struct smb_arbiter *arbiter = smb_arbiter_new(&relay.service);

	check_replay(*folder, &relay.sink, arbiter);
	assert_int_equal(relay.sink.stats.buffer_stats[0].patches_succeeded, 0);
	smb_arbiter_free(arbiter);
}

/* As at a cgroup's limit of tasks. Here, no stack can be had. */
static void the_caller_works_alone_if_no_thread_starts(void **folder)
{
	struct sink sink = sink_open(POOL_MAX + 1, PAGE);
	pthread_attr_t usual, huge;

	pthread_getattr_default_np(&usual);
	pthread_attr_init(&huge);
	pthread_attr_setstacksize(&huge, 1ULL << 60);
	pthread_setattr_default_np(&huge);
	assert_null(g_thread_try_new(NULL, (GThreadFunc)g_strdup, NULL, NULL));

	check_replay(*folder, &sink, sink.arbiter);
	pthread_setattr_default_np(&usual);
	pthread_attr_destroy(&usual);
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_caller_works_alone_if_no_thread_starts),
		cmocka_unit_test(the_threads_share_a_buffer),
		cmocka_unit_test(the_threads_share_a_socket),
	};

	return cmocka_run_group_tests(tests, scratch_make, scratch_remove);
}
