/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Samples a program's allocations and tells the module, which takes the stack.
 * With no lock, descriptor or thread, it has nothing to mend at a fork or exec.
 */
#ifndef PRELOAD_REPORT_H
#define PRELOAD_REPORT_H

#include <stddef.h>
#include <stdbool.h>
#include <stdint.h>

#include "uapi/profile.h"
#include "uapi/sampler.h"

#define BUCKET_BITS 16

/* Any other model of thread-local storage could allocate. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define HIDDEN __attribute__((visibility("hidden")))
#define EXPORTED __attribute__((visibility("default")))

extern HIDDEN THREAD_LOCAL struct ringside_sampler sampler;
/* What an allocator maps for a block is not counted, since the block is. */
extern HIDDEN THREAD_LOCAL bool is_in_allocator;
/* How many sampled blocks each hash bucket holds. Most frees see 0, and stop. */
extern HIDDEN uint8_t bucket_counts[1 << BUCKET_BITS];

/* For what the sampler did not skip. These all keep errno. */
void report_allocation(enum ringside_type type, const void *address,
		       size_t size);
/* Before the memory is given back, so before its address can be used again. */
void report_free(const void *block);
/*
 * The same in two steps, for a call that may fail and keep the block. The second is
 * needed only if the first returns true.
 */
bool report_doubt(const void *block);
void report_outcome(const void *block, bool is_freed);
void report_unmapping(const void *address, size_t size);

/* No report may follow, as a seccomp filter could kill the program for it. */
void report_no_more(void);

/* The C library's syscall(), past our own. */
long next_syscall(long number, long a, long b, long c, long d, long e, long f);

static inline size_t hash_address(const void *address, unsigned int bits)
{
	return (uintptr_t)address * 0x9e3779b97f4a7c15ULL >> (64 - bits);
}

static inline int may_be_sampled(const void *block)
{
	return __atomic_load_n(&bucket_counts[hash_address(block, BUCKET_BITS)],
			       __ATOMIC_RELAXED);
}

#endif
