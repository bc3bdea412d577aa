// SPDX-License-Identifier: GPL-2.0-only
/* The malloc family, in front of whichever allocator the program has. */

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "preload/report.h"

#define FAMILY(each)                                                      \
	each(malloc) each(calloc) each(realloc) each(free) each(memalign) \
		each(aligned_alloc) each(valloc) each(pvalloc)            \
			each(posix_memalign)

#define DECLARE(name) static typeof(&(name)) next_##name;
#define LOOK_UP(name) next_##name = dlsym(RTLD_NEXT, #name);

FAMILY(DECLARE)
static typeof(&syscall) libc_syscall;

THREAD_LOCAL bool is_in_allocator;

/* If dlsym() allocates meanwhile, that fails, and it makes do without. */
__attribute__((noinline, cold)) static bool look_up(void)
{
	static THREAD_LOCAL bool inside;

	if (inside)
		return false;
	inside = true;
	libc_syscall = dlsym(RTLD_NEXT, "syscall");
	FAMILY(LOOK_UP)
	inside = false;
	return true;
}

#define KNOWN(name) (__builtin_expect(!!next_##name, 1) || look_up())

long next_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	if (!libc_syscall && !look_up())
		return -1;
	return libc_syscall(number, a, b, c, d, e, f);
}

#define PASS_ON(name, ...)                               \
	({                                               \
		typeof(next_##name(__VA_ARGS__)) result; \
                                                         \
		is_in_allocator = true;                  \
		result = next_##name(__VA_ARGS__);       \
		is_in_allocator = false;                 \
		result;                                  \
	})

static inline __attribute__((always_inline)) void *allocated(void *block,
							     size_t size)
{
	if (!ringside_sampler_skips(&sampler, size))
		report_allocation(RINGSIDE_REC_SAMPLE_MALLOC, block, size);
	return block;
}

#define ALLOCATE(name, size, ...) \
	return KNOWN(name) ? allocated(PASS_ON(name, __VA_ARGS__), size) : NULL

EXPORTED void *malloc(size_t size)
{
	ALLOCATE(malloc, size, size);
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
	ALLOCATE(calloc, nmemb * size, nmemb, size);
}

EXPORTED void *realloc(void *ptr, size_t size)
{
	bool is_sampled;
	void *block;

	if (!KNOWN(realloc))
		return NULL;
	is_sampled = may_be_sampled(ptr) && report_doubt(ptr);
	block = PASS_ON(realloc, ptr, size);
	if (is_sampled)
		report_outcome(ptr, block || !size);
	return allocated(block, size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
	ALLOCATE(memalign, size, alignment, size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
	ALLOCATE(aligned_alloc, size, alignment, size);
}

EXPORTED void *valloc(size_t size)
{
	ALLOCATE(valloc, size, size);
}

EXPORTED void *pvalloc(size_t size)
{
	ALLOCATE(pvalloc, size, size);
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	int error = KNOWN(posix_memalign) ?
			    PASS_ON(posix_memalign, memptr, alignment, size) :
			    ENOMEM;

	if (!error)
		allocated(*memptr, size);
	return error;
}

EXPORTED void free(void *ptr)
{
	if (may_be_sampled(ptr))
		report_free(ptr);
	if (KNOWN(free))
		next_free(ptr);
}
