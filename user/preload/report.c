// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "preload/preload.h"
#include "preload/report.h"

#define BUCKET_SIZE 8
/* In a count: some block had no room, so every free there is reported. */
#define OVERFLOWED 0x80

THREAD_LOCAL struct ringside_sampler sampler;
uint8_t bucket_counts[1 << BUCKET_BITS];
static const void *buckets[1 << BUCKET_BITS][BUCKET_SIZE];

static unsigned long tag; /* 0 while there is nobody to tell */
static bool settled;
static struct ringside_intervals intervals;

static void tell(enum ringside_type type, const void *address, size_t size,
		 uint64_t weight)
{
	unsigned long to = __atomic_load_n(&tag, __ATOMIC_RELAXED);
	int saved = errno;

	if (to)
		next_syscall(SYS_prctl, RINGSIDE_HEAP_CALL,
			     (long)(to << 8 | type), (long)address, (long)size,
			     (long)weight, 0);
	errno = saved;
}

static bool replace(size_t bucket, const void *old, const void *new)
{
	for (int i = 0; i < BUCKET_SIZE; i++) {
		const void **slot = &buckets[bucket][i], *expected = old;

		if (__atomic_load_n(slot, __ATOMIC_RELAXED) == old &&
		    __atomic_compare_exchange_n(slot, &expected, new, false,
						__ATOMIC_RELAXED,
						__ATOMIC_RELAXED)) {
			__atomic_fetch_add(&bucket_counts[bucket], new ? 1 : -1,
					   __ATOMIC_RELAXED);
			return true;
		}
	}
	return false;
}

static void remember(const void *block)
{
	size_t bucket = hash_address(block, BUCKET_BITS);

	if (!replace(bucket, NULL, block))
		__atomic_fetch_or(&bucket_counts[bucket], OVERFLOWED,
				  __ATOMIC_RELAXED);
}

bool report_doubt(const void *block)
{
	return block &&
	       (replace(hash_address(block, BUCKET_BITS), block, NULL) ||
		may_be_sampled(block) & OVERFLOWED);
}

void report_free(const void *block)
{
	if (report_doubt(block))
		tell(RINGSIDE_REC_RELEASE_MALLOC, block, 0, 0);
}

/* If another thread has had the address sampled since, that has told of the free. */
void report_outcome(const void *block, bool is_freed)
{
	const void **bucket = buckets[hash_address(block, BUCKET_BITS)];

	if (!is_freed)
		return remember(block);
	for (int i = 0; i < BUCKET_SIZE; i++)
		if (__atomic_load_n(&bucket[i], __ATOMIC_RELAXED) == block)
			return;
	tell(RINGSIDE_REC_RELEASE_MALLOC, block, 0, 0);
}

void report_unmapping(const void *address, size_t size)
{
	if (size)
		tell(RINGSIDE_REC_RELEASE_MMAP, address, size, 0);
}

/*
 * Other libraries' constructors can allocate before ours has run. Never later:
 * setenv() allocates while the environment is in pieces.
 */
static bool read_settings(void)
{
	char *text = settled ? NULL : getenv(PRELOAD_VARIABLE);
	unsigned long numbers[4] = {};
	int saved = errno;
	bool is_confined;

	for (int i = 0; i < 4 && text && *text; i++, text += *text == ',')
		numbers[i] = strtoul(text, &text, 10);
	is_confined = text && count_seccomp_filters() > numbers[3];
	settled |= is_confined;
	errno = saved;

	if (is_confined || !numbers[1] || numbers[2] < numbers[1] ||
	    numbers[2] > UINT32_MAX)
		return false;
	intervals = (struct ringside_intervals){ numbers[1], numbers[2] };
	__atomic_store_n(&tag, numbers[0], __ATOMIC_RELEASE);
	return true;
}

void report_allocation(enum ringside_type type, const void *address,
		       size_t size)
{
	/* Somebody else's clock_gettime() may allocate. */
	static THREAD_LOCAL volatile bool inside;
	struct timespec time;
	uint64_t now, weight;

	if (inside ||
	    (!__atomic_load_n(&tag, __ATOMIC_ACQUIRE) && !read_settings()))
		return;

	inside = true;
	clock_gettime(CLOCK_MONOTONIC, &time);
	inside = false;
	now = (uint64_t)time.tv_sec * 1000000000 + time.tv_nsec;
	if (!sampler.interval)
		sampler.random = hash_address(&sampler, 64) ^ now;

	weight = ringside_sampler_take(&sampler, size, intervals, now);
	if (!weight || !address)
		return;
	if (type == RINGSIDE_REC_SAMPLE_MALLOC)
		remember(address);
	tell(type, address, size, weight);
}

/* The last report counts as a loss, to show that more are missing. */
void report_no_more(void)
{
	tell(0, NULL, 0, 0);
	__atomic_store_n(&tag, 0, __ATOMIC_RELAXED);
}

/* Or all children would sample the same allocations. */
static void reseed(void)
{
	sampler = (struct ringside_sampler){};
}

__attribute__((constructor)) static void start(void)
{
	if (!tag)
		read_settings();
	settled = true;
	pthread_atfork(NULL, NULL, reseed);
}
