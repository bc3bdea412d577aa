// SPDX-License-Identifier: GPL-2.0-only
/* Sampling by bytes, and the sums that the samples go into. */

#include "support.h"

#include "sources/profiles/heap.h"
#include "uapi/sampler.h"

#define INTERVAL 4096
#define NR_SITES 4
#define SPACE 256

/* @step is the nanoseconds between rounds. Returns the last interval. */
static uint64_t assert_unbiased(uint32_t most, uint64_t step)
{
	/* A pattern that repeats with the interval, which would fool a stride. */
	static const uint64_t sizes[] = { 8, 88, 1000, 3000, 4096, 20480 };
	const int rounds = 1000000;
	struct ringside_sampler sampler = { .random = 1 };
	double weights[G_N_ELEMENTS(sizes)] = {};
	double variances[G_N_ELEMENTS(sizes)] = {};

	for (int round = 0; round < rounds; round++) {
		for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
			variances[i] += (double)(sizes[i] * sampler.interval);
			if (ringside_sampler_skips(&sampler, sizes[i]))
				continue;
			weights[i] += (double)ringside_sampler_take(
				&sampler, sizes[i],
				(struct ringside_intervals){ INTERVAL, most },
				round * step);
		}
	}

	for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
		double error = weights[i] - (double)(sizes[i] * rounds);

		if (error * error > 16 * variances[i])
			fail_msg("size %lu is off by %f", sizes[i], error);
	}
	return sampler.interval;
}

static void a_fixed_interval_is_unbiased(void **state)
{
	assert_int_equal(assert_unbiased(INTERVAL, 1000), INTERVAL);
}

static void so_is_one_that_follows_the_rate(void **state)
{
	assert_int_equal(assert_unbiased(1 << 24, 100000000), INTERVAL);
	assert_in_range(assert_unbiased(1 << 24, 100000), 1 << 16, 1 << 19);
}

static void gaps_have_the_right_mean(void **state)
{
	struct ringside_sampler sampler = { .random = 2 };
	uint64_t sum = 0, above = 0;

	for (int i = 0; i < 1000000; i++) {
		uint64_t gap = ringside_sampler_gap(&sampler, 1 << 24);

		sum += gap;
		above += gap > 1 << 24;
	}
	assert_in_range(sum >> 24, 996000, 1004000);
	/* An exponential passes its mean once in e times. */
	assert_in_range(above, 366000, 370000);
}

static struct stack *stack_at(struct image *image, uint64_t offset)
{
	g_autofree struct stack *draft = g_malloc0(stack_size(1));

	draft->frames[draft->depth++] = frame_new(image, offset, "site");
	return stack_new(draft);
}

static void assert_sums(struct heap *heap, int64_t *live, const int *owners)
{
	int64_t expected[NR_SITES + 1] = {};
	struct change change;

	while (heap_nr_changes(heap)) {
		struct stack *stack = heap_take_change(heap, &change);

		live[stack->frames[0]->offset] +=
			(int64_t)(change.allocated.bytes - change.freed.bytes);
		stack_unref(stack);
	}
	for (int address = 0; address < SPACE; address++)
		expected[owners[address]] += 3;
	assert_memory_equal(live + 1, expected + 1, NR_SITES * sizeof(*live));
}

/* Against a model that knows each byte's site, which is 0 if it is free. */
static void mappings_are_split_and_replaced(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(5);
	struct image *image = image_new("program", NULL);
	struct heap *heap = heap_new();
	int64_t live[NR_SITES + 1] = {};
	int owners[SPACE] = {};

	for (int step = 1; step <= 20000; step++) {
		int site = g_rand_int_range(random, 0, NR_SITES + 1);
		uint64_t size = g_rand_int_range(random, 1, 40);
		struct profile_event sample = {
			.address = g_rand_int(random) % (SPACE - size),
			.size = size,
			.weight = 3 * size,
			.stack = stack_at(image, site),
		};

		if (site)
			heap_allocate(heap, &sample);
		else
			heap_release(heap, sample.address, size);
		while (size--)
			owners[sample.address + size] = site;
		profile_event_clear(&sample);

		if (step % 100 == 0) {
			heap_restart(heap);
			memset(live, 0, sizeof(live));
		}
		if (step % 7 == 0)
			assert_sums(heap, live, owners);
	}

	heap_release(heap, 0, UINT64_MAX);
	assert_int_equal(heap_nr_live(heap), 0);
	heap_free(heap);
	image_unref(image);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_fixed_interval_is_unbiased),
		cmocka_unit_test(so_is_one_that_follows_the_rate),
		cmocka_unit_test(gaps_have_the_right_mean),
		cmocka_unit_test(mappings_are_split_and_replaced),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
