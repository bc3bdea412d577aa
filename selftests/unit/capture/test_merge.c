// SPDX-License-Identifier: GPL-2.0-only
/* The reader of the rings that are merged, over rings made by hand. */

#include "support.h"

#include "capture/merge.h"
#include "uapi/profile.h"

struct map {
	struct ringside_ring shared[RINGSIDE_NR_KINDS];
	struct {
		struct ringside_block block;
		struct ringside_sized record;
		uint8_t rest[RINGSIDE_BLOCK_SIZE];
	} data;
};

static bool count(const struct merged_record *record, void *visits)
{
	return ++*(int *)visits;
}

/* Whether a record of zeroes is visited, with a size that suits its type. */
static bool is_taken(enum ringside_ring_kind kind, uint8_t type)
{
	struct ringside_cursor cursors[RINGSIDE_NR_KINDS];
	size_t size = type <= RINGSIDE_REC_TASK_FREE ?
			      sizeof(struct ringside_task) :
		      type >= RINGSIDE_REC_SAMPLE_CPU &&
				      type <= RINGSIDE_REC_SAMPLE_MMAP ?
			      sizeof(struct ringside_sample) :
			      UINT8_MAX;
	struct map map = { .data.record = { { type, 0 }, size, 0 } };
	struct rings *rings;
	struct merge *merge;
	int visits = 0;

	map.shared[kind] = (struct ringside_ring){
		.head = sizeof(map.data.block) + size,
		.offset = offsetof(struct map, data),
		.size = RINGSIDE_BLOCK_SIZE,
	};
	rings = rings_wrap(&(struct capture_layout){ .cpus = 1 }, cursors,
			   &map);
	merge = merge_new(rings);
	merge_read(merge, 1, count, &visits);
	assert_int_equal(cursors[kind].tail, map.shared[kind].head);
	merge_free(merge);
	rings_free(rings);
	return visits;
}

/* Its reader would take it for one of that ring's own, and of their size. */
static void a_record_in_another_ring_is_damage(void **state)
{
	for (int type = 0; type <= UINT8_MAX; type++) {
		int rings = 0;

		for (int kind = 1; kind < RINGSIDE_NR_KINDS; kind++)
			rings += is_taken(kind, type);
		assert_int_equal(rings, type >= RINGSIDE_REC_TASK_NEW &&
						type < RINGSIDE_NR_TYPES &&
						type != RINGSIDE_REC_TASK_DUMP);
	}
	assert_true(is_taken(RINGSIDE_RING_IDENTITY, RINGSIDE_REC_TRIGGER));
	assert_true(is_taken(RINGSIDE_RING_DETAIL, RINGSIDE_REC_MARK));
	assert_true(is_taken(RINGSIDE_RING_FILES, RINGSIDE_REC_FILE_GONE));
	assert_true(is_taken(RINGSIDE_RING_STACKS, RINGSIDE_REC_SAMPLE_MMAP));
	assert_true(is_taken(RINGSIDE_RING_SPACES, RINGSIDE_REC_MAPPING));
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_record_in_another_ring_is_damage),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
