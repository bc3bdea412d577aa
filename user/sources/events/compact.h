/* SPDX-License-Identifier: GPL-2.0-only */
/* Gathers a bundle's switches and wakings in Perfetto's compact form, by columns. */
#ifndef SOURCES_EVENTS_COMPACT_H
#define SOURCES_EVENTS_COMPACT_H

#include "wire/writer.h"
#include "smb/writer.h"
#include "tables/tasks.h"
#include "uapi/ring.h"

/*
 * The most switches, and the most wakings, in one bundle. The caller must stay
 * within it, as compact_add() does not check.
 */
#define COMPACT_EVENTS_MAX 8192
#define COMPACT_CACHE_SIZE 1024

/* With room for the last compact_add() to overshoot. */
#define COMPACT_COLUMN_SIZE ((COMPACT_EVENTS_MAX + 1) * VARINT_MAX + 64)

/* The columns whose write offsets one vector addition advances. */
enum {
	COMPACT_PID,
	COMPACT_PRIO,
	COMPACT_COMM,
	COMPACT_DETAIL, /* the state left in, or the CPU woken on */
	COMPACT_NR_COLUMNS
};

typedef uint32_t compact_vector
	__attribute__((vector_size(COMPACT_NR_COLUMNS * sizeof(uint32_t))));

/* What an event says about its task, encoded once and then copied whole. */
struct compact_task {
	compact_vector sizes;
	/*
	 * The cache key, a ringside_task_word(). An invalid entry holds the
	 * complement, which maps to another slot and so never matches.
	 */
	uint32_t word;
	bool used;
	uint8_t pid[4];
	uint8_t comm[4];
	uint8_t prio[16];
	struct compact_task *next_used;
} __attribute__((aligned(64)));

/* The ends of one kind's columns. */
struct compact_columns {
	compact_vector ends; /* in the storage */
	uint8_t *time;
	uint64_t last_time;
};

struct compact {
	struct compact_task cache[COMPACT_CACHE_SIZE];
	struct compact_task *used;
	struct compact_columns switches;
	struct compact_columns wakings;
	uint8_t *waking_flags;

	struct tasks *tasks;
	char idle_name[RINGSIDE_COMM_SIZE];
	GPtrArray *names;
	GHashTable *name_indexes;
	uint8_t storage[];
};

struct compact *compact_new(struct tasks *tasks);
void compact_free(struct compact *compact);

/* The table of tasks may not change from here to compact_write(). */
void compact_begin(struct compact *compact, unsigned int cpu);
/* As a field of the open bundle, unless there are no events. */
void compact_write(struct compact *compact, struct smb_writer *writer);

const char *compact_name(struct compact *compact, uint32_t tid, uint64_t time,
			 uint64_t *until);
__attribute__((cold)) void compact_look_up(struct compact *compact,
					   struct compact_task *task,
					   uint32_t word, uint64_t time);

#define COMPACT_PUT(column, bytes) \
	memcpy(compact->storage + to->ends[column], bytes, sizeof(bytes))

/*
 * The cache is indexed by the tid's low bits. They are turned into a byte
 * offset directly, which saves shifting them down and up again.
 */
static inline struct compact_task *compact_slot(struct compact *compact,
						uint32_t word)
{
	uint32_t bits = word & ringside_task_word(COMPACT_CACHE_SIZE - 1, 0);

	return (void *)compact->cache +
	       bits / (ringside_task_word(1, 0) / sizeof(*compact->cache));
}

/* Within a bundle, @time may not go back. */
G_ALWAYS_INLINE static inline void compact_add(struct compact *compact,
					       struct compact_columns *to,
					       uint64_t time, uint32_t word,
					       uint32_t detail)
{
	struct compact_task *task = compact_slot(compact, word);
	uint8_t *pos = compact->storage + to->ends[COMPACT_DETAIL];
	uint64_t delta = time - to->last_time;

	/* task->sizes counts one byte for @detail, so add any more here. */
	*pos = detail;
	if (G_UNLIKELY(detail >= 0x80))
		to->ends[COMPACT_DETAIL] += put_varint(pos, detail) - pos - 1;

	to->last_time = time;
	to->time = put_delta(to->time, delta);

	/* Keep @task in a register, or its address is recomputed at each use. */
	__asm__("" : "+r"(task));
	if (G_UNLIKELY(task->word != word))
		compact_look_up(compact, task, word, time);

	COMPACT_PUT(COMPACT_PID, task->pid);
	COMPACT_PUT(COMPACT_PRIO, task->prio);
	COMPACT_PUT(COMPACT_COMM, task->comm);
	to->ends += task->sizes;
}

G_ALWAYS_INLINE static inline void compact_switch(struct compact *compact,
						  uint64_t time,
						  enum ringside_state state,
						  uint32_t next)
{
	/* ftrace's bit for each. */
	static const uint16_t bits[RINGSIDE_STATE_PREEMPTED + 1] = {
		0, 1, 2, 4, 8, 16, 32, 64, 128, 256
	};

	compact_add(compact, &compact->switches, time, next, bits[state]);
}

G_ALWAYS_INLINE static inline void compact_waking(struct compact *compact,
						  uint64_t time,
						  enum ringside_context context,
						  uint32_t task, uint16_t cpu)
{
	/* ftrace's flags: 0x08 in a hard interrupt, 0x10 in a soft one. */
	*compact->waking_flags++ = context << 3;
	compact_add(compact, &compact->wakings, time, task, cpu);
}

#endif
