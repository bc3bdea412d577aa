// SPDX-License-Identifier: GPL-2.0-only
/* Anonymous memory that a program maps for itself. */

#include <dlfcn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/report.h"

#define OTHERS_BITS 10

/* Recent mappings that do not count, so that they still do not once moved. */
static const void *others[1 << OTHERS_BITS];

/* An allocator maps as it starts, when looking these up could allocate. */
static typeof(&mmap) next_mmap;
static typeof(&munmap) next_munmap;
static typeof(&mremap) next_mremap;

#define CALL(name, ...)                                 \
	(next_##name ? (long)next_##name(__VA_ARGS__) : \
		       syscall(SYS_##name, __VA_ARGS__))

__attribute__((constructor)) static void look_up(void)
{
	next_mmap = dlsym(RTLD_NEXT, "mmap");
	next_munmap = dlsym(RTLD_NEXT, "munmap");
	next_mremap = dlsym(RTLD_NEXT, "mremap");
}

static size_t in_pages(size_t size)
{
	size_t page = getpagesize();

	return (size + page - 1) / page * page;
}

static bool counts(const void *address)
{
	return __atomic_load_n(&others[hash_address(address, OTHERS_BITS)],
			       __ATOMIC_RELAXED) != address;
}

static inline __attribute__((always_inline)) void *
mapped(long result, size_t size, bool is_memory)
{
	void *address = (void *)result; /* NOLINT(performance-no-int-to-ptr) */

	if (result == -1)
		return address;

	if (is_memory != counts(address))
		__atomic_store_n(&others[hash_address(address, OTHERS_BITS)],
				 is_memory ? NULL : address, __ATOMIC_RELAXED);
	size = in_pages(size);
	if (is_memory && !ringside_sampler_skips(&sampler, size))
		report_allocation(RINGSIDE_REC_SAMPLE_MMAP, address, size);
	return address;
}

/* What has no access only reserves addresses. */
EXPORTED void *mmap(void *addr, size_t len, int prot, int flags, int fd,
		    off_t offset)
{
	if (flags & MAP_FIXED)
		report_unmapping(addr, in_pages(len));
	return mapped(CALL(mmap, addr, len, (long)prot, (long)flags, (long)fd,
			   offset),
		      len,
		      flags & MAP_ANONYMOUS && prot != PROT_NONE &&
			      !is_in_allocator);
}

EXPORTED typeof(mmap) mmap64 __attribute__((alias("mmap")));

EXPORTED int munmap(void *addr, size_t len)
{
	report_unmapping(addr, in_pages(len));
	return (int)CALL(munmap, addr, len);
}

/* Allocators try to grow in place, and often fail: the old one then stays. */
EXPORTED void *mremap(void *addr, size_t old_len, size_t new_len, int flags,
		      ...)
{
	bool is_memory = counts(addr) && !is_in_allocator;
	void *target = NULL;
	va_list more;
	long result;

	va_start(more, flags);
	if (flags & (MREMAP_FIXED | MREMAP_DONTUNMAP))
		target = va_arg(more, void *);
	va_end(more);

	if (!(flags & MREMAP_DONTUNMAP))
		report_unmapping(addr, in_pages(old_len));
	if (flags & MREMAP_FIXED)
		report_unmapping(target, in_pages(new_len));

	result = CALL(mremap, addr, old_len, new_len, (long)flags, target);
	if (result == -1 && !(flags & MREMAP_DONTUNMAP))
		mapped((long)addr, old_len, is_memory);
	return mapped(result, new_len, is_memory);
}
