/* SPDX-License-Identifier: GPL-2.0-only */
/* What all trials use. Each runs in a process of its own, and fails by exit. */
#ifndef TORTURE_SUPPORT_H
#define TORTURE_SUPPORT_H

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../kernel/module/ringside_pest.h"
#include "base/error.h"
#include "base/files.h"

#define KSFT_SKIP 4
#define NOBODY 65534
#define CGROUPS "/sys/fs/cgroup"
#define TRACEFS "/sys/kernel/tracing"
/* In seconds, for anything that must happen. Emulated KASAN is very slow. */
#define PATIENCE 300

G_NORETURN void give_up(const char *file, int line, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
G_NORETURN void skip(const char *reason);
void note(const char *format, ...) G_GNUC_PRINTF(1, 2);

#define check(condition, ...) \
	((condition) ? (void)0 : give_up(__FILE__, __LINE__, __VA_ARGS__))

/* For a call that is negative if it fails, and sets errno. */
#define must(call)                                                     \
	({                                                             \
		long result_ = (call);                                 \
		check(result_ >= 0, "%s: %s", #call, strerror(errno)); \
		result_;                                               \
	})

/* For one that is false or NULL if it fails, and takes &error. */
#define insist(call)                                               \
	({                                                         \
		GError *error = NULL;                              \
		typeof(call) result_ = (call);                     \
		check(result_, "%s: %s", #call,                    \
		      error ? error->message : "with no message"); \
		result_;                                           \
	})

#define await(condition)                                              \
	for (int64_t end_ = now_ms() + PATIENCE * 1000; !(condition); \
	     g_usleep(10000))                                         \
	check(now_ms() < end_, "waited in vain for %s", #condition)

static inline int64_t now_ms(void)
{
	return g_get_monotonic_time() / 1000;
}

static inline uint32_t below(uint32_t limit)
{
	return g_random_int_range(0, limit);
}

static inline bool one_in(uint32_t odds)
{
	return !below(odds);
}

/* Set by SIGTERM, for children that loop. */
extern volatile sig_atomic_t told_to_finish;

/* The child gets a seed of its own, and dies with its parent. */
pid_t spawn(void (*run)(void *data), void *data);
bool has_ended(pid_t child);
/* These two require that it exits with 0. */
void join(pid_t child);
void finish(pid_t child);
void slay(pid_t child);

/* Zeroed, and shared with later children. */
void *shared_memory(size_t size);
/* Fails with EINVAL if the CPU is offline. */
int stay_on(unsigned int cpu);
void become_nobody(void);

/* Returns a negative number with errno set, or the size. */
int put(const char *folder, const char *name, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
uint64_t get(const char *folder, const char *name);
/* The number after @key in a file like memory.stat. */
uint64_t get_field(const char *folder, const char *name, const char *key);

/* Of ours, by name. These two return as system calls do. */
int load_module(const char *name);
int unload_module(const char *name);
/* Loads the module if need be. */
int open_pest(void);

#endif
