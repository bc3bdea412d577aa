// SPDX-License-Identifier: GPL-2.0-only

#include <trace.pb.h>

#include "sources/events/compact.h"

#define FIELD(name) FtraceEventBundle_CompactSched_##name##_tag

enum {
	SWITCH_COLUMNS = 0,
	WAKING_COLUMNS = 5,
	FLAGS_COLUMN = 10,
	NR_COLUMNS
};

static uint8_t *column(struct compact *compact, int index)
{
	return compact->storage + index * COMPACT_COLUMN_SIZE;
}

static void forget(struct compact *compact, struct compact_task *task)
{
	task->word = ~ringside_task_word(task - compact->cache, 0);
	task->used = false;
}

struct compact *compact_new(struct tasks *tasks)
{
	struct compact *compact = g_aligned_alloc(
		1, sizeof(*compact) + NR_COLUMNS * COMPACT_COLUMN_SIZE,
		_Alignof(struct compact));

	/* Not the storage, most of which may never be touched. */
	memset(compact, 0, sizeof(*compact));
	forget(compact, compact->cache);
	compact->tasks = tasks;
	compact->names = g_ptr_array_new();
	compact->name_indexes = g_hash_table_new(g_str_hash, g_str_equal);
	return compact;
}

void compact_free(struct compact *compact)
{
	g_ptr_array_unref(compact->names);
	g_hash_table_unref(compact->name_indexes);
	g_aligned_free(compact);
}

/* The times come first, and then the other columns. */
static struct compact_columns empty_columns(struct compact *compact, int first)
{
	return (struct compact_columns){
		.time = column(compact, first),
		.ends = ((compact_vector){ 1, 2, 3, 4 } + first) *
			COMPACT_COLUMN_SIZE,
	};
}

void compact_begin(struct compact *compact, unsigned int cpu)
{
	compact->switches = empty_columns(compact, SWITCH_COLUMNS);
	compact->wakings = empty_columns(compact, WAKING_COLUMNS);
	compact->waking_flags = column(compact, FLAGS_COLUMN);

	for (struct compact_task *task = compact->used; task;
	     task = task->next_used)
		forget(compact, task);
	compact->used = NULL;
	g_ptr_array_set_size(compact->names, 0);
	g_hash_table_remove_all(compact->name_indexes);
	g_snprintf(compact->idle_name, sizeof(compact->idle_name), "swapper/%u",
		   cpu);
}

const char *compact_name(struct compact *compact, uint32_t tid, uint64_t time,
			 uint64_t *until)
{
	*until = UINT64_MAX;
	return tid ? tasks_name_at(compact->tasks, tid, time, until) :
		     compact->idle_name;
}

static unsigned int intern(struct compact *compact, const char *name)
{
	void *index;

	if (!g_hash_table_lookup_extended(compact->name_indexes, name, NULL,
					  &index)) {
		index = GUINT_TO_POINTER(compact->names->len);
		g_ptr_array_add(compact->names, (void *)name);
		g_hash_table_insert(compact->name_indexes, (void *)name, index);
	}
	return GPOINTER_TO_UINT(index);
}

void compact_look_up(struct compact *compact, struct compact_task *task,
		     uint32_t word, uint64_t time)
{
	uint32_t tid = ringside_word_tid(word), comm;
	uint64_t until;

	if (!task->used) {
		task->used = true;
		task->next_used = compact->used;
		compact->used = task;
	}

	comm = intern(compact, compact_name(compact, tid, time, &until));
	/* Until its last rename, it is looked up every time. */
	task->word = until == UINT64_MAX ? word : ~word;
	task->sizes = (compact_vector){
		put_varint(task->pid, tid) - task->pid,
		put_varint(task->prio, ringside_word_prio(word)) - task->prio,
		put_varint(task->comm, comm) - task->comm,
		1,
	};
}

static void write_column(struct smb_writer *writer, uint32_t field,
			 const uint8_t *start, const uint8_t *end)
{
	if (end > start)
		smb_write_bytes(writer, field, start, end - start);
}

static void write_columns(struct compact *compact, struct smb_writer *writer,
			  int first, const struct compact_columns *columns,
			  const uint32_t fields[])
{
	write_column(writer, fields[0], column(compact, first), columns->time);
	for (int i = 1; i <= COMPACT_NR_COLUMNS; i++)
		write_column(writer, fields[i], column(compact, first + i),
			     compact->storage + columns->ends[i - 1]);
}

void compact_write(struct compact *compact, struct smb_writer *writer)
{
	static const uint32_t switch_fields[] = {
		FIELD(switch_timestamp),  FIELD(switch_next_pid),
		FIELD(switch_next_prio),  FIELD(switch_next_comm_index),
		FIELD(switch_prev_state),
	};
	static const uint32_t waking_fields[] = {
		FIELD(waking_timestamp),  FIELD(waking_pid),
		FIELD(waking_prio),	  FIELD(waking_comm_index),
		FIELD(waking_target_cpu),
	};

	if (!compact->names->len)
		return;

	smb_message_begin(writer, FtraceEventBundle_compact_sched_tag);
	for (unsigned int i = 0; i < compact->names->len; i++)
		smb_write_bytes(writer, FIELD(intern_table),
				compact->names->pdata[i],
				strlen(compact->names->pdata[i]));

	write_columns(compact, writer, SWITCH_COLUMNS, &compact->switches,
		      switch_fields);
	write_columns(compact, writer, WAKING_COLUMNS, &compact->wakings,
		      waking_fields);
	write_column(writer, FIELD(waking_common_flags),
		     column(compact, FLAGS_COLUMN), compact->waking_flags);
	smb_message_end(writer);
}
