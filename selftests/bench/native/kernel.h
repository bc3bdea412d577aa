/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * As much of the kernel as kmod/ring.[ch] needs, to run in one thread of a
 * program. The kernel headers that they name are empty files in this build.
 */
#ifndef NATIVE_KERNEL_H
#define NATIVE_KERNEL_H

#include <limits.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint32_t u32;
typedef int32_t s32;
typedef uint64_t u64;

#define __percpu
#define noinline __attribute__((noinline))
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define S32_MAX INT32_MAX
#define BIT_ULL(n) (1ULL << (n))
#define ALIGN(x, to) (((x) + (to)-1) & -(to))
#define min(a, b) ((a) < (b) ? (a) : (b))
#define BUILD_BUG_ON(x) _Static_assert(!(x), #x)
#define container_of(p, type, member) \
	((type *)((char *)(p)-offsetof(type, member)))

#define barrier() __asm__ volatile("" ::: "memory")
#define READ_ONCE(x) (*(const volatile __typeof__(x) *)&(x))
#define WRITE_ONCE(x, value) (*(volatile __typeof__(x) *)&(x) = (value))
#define smp_wmb() __atomic_thread_fence(__ATOMIC_RELEASE)
#define smp_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define smp_store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)

typedef long local_t;
#define local_add(count, p) WRITE_ONCE(*(p), *(p) + (count))

static inline unsigned long cmpxchg_local(unsigned long *word,
					  unsigned long old, unsigned long next)
{
#ifdef __x86_64__
	__asm__ volatile("cmpxchg %2, %1"
			 : "+a"(old), "+m"(*word)
			 : "r"(next)
			 : "memory");
#else
	__atomic_compare_exchange_n(word, &old, next, false, __ATOMIC_RELAXED,
				    __ATOMIC_RELAXED);
#endif
	return old;
}

#define OPTIMIZER_HIDE_VAR(var) __asm__("" : "+r"(var))

#ifdef __x86_64__
#define CONFIG_X86_64
#define barrier_nospec() __builtin_ia32_lfence()
#else
#define read_sysreg(name)                                         \
	({                                                        \
		u64 value;                                        \
		__asm__ volatile("mrs %0, " #name : "=r"(value)); \
		value;                                            \
	})
#define isb() __asm__ volatile("isb" ::: "memory")
#endif

/* A replay is faster than any scheduler, so its clock runs fast too. */
#define NS_PER_CYCLE 64
#define ktime_get_boot_fast_ns() (rs_cycles() * NS_PER_CYCLE)

struct clocksource {
	u64 (*read)(struct clocksource *source);
};

typedef unsigned int seqcount_t;
#define __read_seqcount_retry(count, start) (READ_ONCE(*(count)) != (start))

extern __thread int preempt_count;
#define preempt_disable_notrace() \
	do {                      \
		preempt_count++;  \
		barrier();        \
	} while (0)
#define preempt_enable_notrace() \
	do {                     \
		barrier();       \
		preempt_count--; \
	} while (0)

/* The caller picks a CPU's rings itself. */
#define this_cpu_ptr(p) (p)
#define cpu_active(cpu) true

extern struct task_struct {
	int pid;
	int prio;
} * current;

struct irq_work {
	void (*run)(struct irq_work *work);
};
#define irq_work_queue(work) (work)->run(work)

#endif
