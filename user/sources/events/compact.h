/* SPDX-License-Identifier: GPL-2.0-only */
/* A bundle's switches and wakings, gathered as the columns of a CompactSched. */
#ifndef SOURCES_EVENTS_COMPACT_H
#define SOURCES_EVENTS_COMPACT_H

#include "smb/varint.h"
#include "smb/writer.h"
#include "sources/processes/tasks.h"
#include "uapi/ring.h"

/* Of each kind. The caller keeps count, so that adding one checks nothing. */
#define COMPACT_EVENTS_MAX 8192
#define COMPACT_CACHE_SIZE 1024

/* What an event says about its task, encoded once and then copied whole. */
struct compact_task {
	uint64_t until; /* its next rename; 0 if it is not in this bundle */
	uint32_t word;
	uint8_t pid[4];
	uint8_t comm[4];
	uint8_t prio[16];
	uint32_t pid_size;
	uint32_t comm_size;
	uint32_t prio_size;
	struct compact_task *next_used;
} __attribute__((aligned(64)));

/* The ends of one kind's columns. */
struct compact_columns {
	uint8_t *time;
	uint8_t *pid;
	uint8_t *prio;
	uint8_t *comm;
	uint8_t *detail; /* the state left in, or the CPU woken on */
	uint64_t last_time;
};

struct compact {
	struct compact_columns switches;
	struct compact_columns wakings;
	uint8_t *waking_flags;
	struct compact_task *used;
	struct compact_task cache[COMPACT_CACHE_SIZE];

	struct tasks *tasks;
	char idle_name[RINGSIDE_COMM_SIZE];
	GPtrArray *names;
	GHashTable *name_indexes;
	uint8_t *storage;
};

struct compact *compact_new(struct tasks *tasks);
void compact_free(struct compact *compact);

/* The table of tasks may not change from here to compact_write(). */
void compact_begin(struct compact *compact, unsigned int cpu);
/* As a field of the open bundle, unless there are no events. */
void compact_write(struct compact *compact, struct smb_writer *writer);

const char *compact_name(struct compact *compact, uint32_t tid, uint64_t time,
			 uint64_t *until);
void compact_look_up(struct compact *compact, struct compact_task *task,
		     uint32_t word, uint64_t time);

/* The bytes go last, as the compiler must take them to alias the pointer. */
#define COMPACT_PUT(to, task, name)                               \
	do {                                                      \
		uint8_t *pos_ = (to)->name;                       \
                                                                  \
		(to)->name += (task)->name##_size;                \
		memcpy(pos_, (task)->name, sizeof((task)->name)); \
	} while (0)

/* Within a bundle, @time may not go back. */
G_ALWAYS_INLINE static inline void compact_add(struct compact *compact,
					       struct compact_columns *to,
					       uint64_t time, uint32_t word,
					       uint32_t detail)
{
	struct compact_task *task =
		&compact->cache[ringside_word_tid(word) % COMPACT_CACHE_SIZE];
	uint64_t delta = time - to->last_time;

	if (G_UNLIKELY(task->word != word || time >= task->until))
		compact_look_up(compact, task, word, time);

	to->last_time = time;
	to->time = put_varint(to->time, delta);
	COMPACT_PUT(to, task, pid);
	COMPACT_PUT(to, task, prio);
	COMPACT_PUT(to, task, comm);
	to->detail = put_varint(to->detail, detail);
}

G_ALWAYS_INLINE static inline void compact_switch(struct compact *compact,
						  uint64_t time,
						  enum ringside_state state,
						  uint32_t next)
{
	compact_add(compact, &compact->switches, time, next, 1U << state >> 1);
}

G_ALWAYS_INLINE static inline void compact_waking(struct compact *compact,
						  uint64_t time,
						  enum ringside_context context,
						  uint32_t task, uint16_t cpu)
{
	compact_add(compact, &compact->wakings, time, task, cpu);
	/* ftrace's flags: 0x08 in a hard interrupt, 0x10 in a soft one. */
	*compact->waking_flags++ = context << 3;
}

#endif
