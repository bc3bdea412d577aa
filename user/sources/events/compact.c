// SPDX-License-Identifier: GPL-2.0-only

#include <trace.pb.h>

#include "sources/events/compact.h"

/* With room for the last COMPACT_PUT() to overshoot. */
#define COLUMN_SIZE ((size_t)(COMPACT_EVENTS_MAX + 1) * VARINT_MAX + 64)

#define FIELD(name) FtraceEventBundle_CompactSched_##name##_tag

enum {
	SWITCH_COLUMNS = 0,
	WAKING_COLUMNS = 5,
	FLAGS_COLUMN = 10,
	NR_COLUMNS
};

static uint8_t *column(const struct compact *compact, int index)
{
	return compact->storage + index * COLUMN_SIZE;
}

struct compact *compact_new(struct tasks *tasks)
{
	struct compact *compact =
		g_aligned_alloc0(1, sizeof(*compact), _Alignof(struct compact));

	compact->tasks = tasks;
	compact->names = g_ptr_array_new();
	compact->name_indexes = g_hash_table_new(g_str_hash, g_str_equal);
	compact->storage = g_malloc(NR_COLUMNS * COLUMN_SIZE);
	return compact;
}

void compact_free(struct compact *compact)
{
	g_ptr_array_unref(compact->names);
	g_hash_table_unref(compact->name_indexes);
	g_free(compact->storage);
	g_aligned_free(compact);
}

static struct compact_columns empty_columns(const struct compact *compact,
					    int first)
{
	return (struct compact_columns){
		.time = column(compact, first),
		.pid = column(compact, first + 1),
		.prio = column(compact, first + 2),
		.comm = column(compact, first + 3),
		.detail = column(compact, first + 4),
	};
}

void compact_begin(struct compact *compact, unsigned int cpu)
{
	compact->switches = empty_columns(compact, SWITCH_COLUMNS);
	compact->wakings = empty_columns(compact, WAKING_COLUMNS);
	compact->waking_flags = column(compact, FLAGS_COLUMN);

	for (; compact->used; compact->used = compact->used->next_used)
		compact->used->until = 0;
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

	if (!task->until) {
		task->next_used = compact->used;
		compact->used = task;
	}

	comm = intern(compact, compact_name(compact, tid, time, &task->until));
	task->word = word;
	task->pid_size = put_varint(task->pid, tid) - task->pid;
	task->comm_size = put_varint(task->comm, comm) - task->comm;
	task->prio_size =
		put_varint(task->prio, ringside_word_prio(word)) - task->prio;
}

static void write_column(struct smb_writer *writer, uint32_t field,
			 const uint8_t *start, const uint8_t *end)
{
	if (end > start)
		smb_write_bytes(writer, field, start, end - start);
}

/* @fields are in the order of struct compact_columns. */
static void write_columns(struct smb_writer *writer,
			  const struct compact_columns *start,
			  const struct compact_columns *end,
			  const uint32_t fields[])
{
	write_column(writer, fields[0], start->time, end->time);
	write_column(writer, fields[1], start->pid, end->pid);
	write_column(writer, fields[2], start->prio, end->prio);
	write_column(writer, fields[3], start->comm, end->comm);
	write_column(writer, fields[4], start->detail, end->detail);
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
	struct compact_columns start;

	if (!compact->names->len)
		return;

	smb_message_begin(writer, FtraceEventBundle_compact_sched_tag);
	for (unsigned int i = 0; i < compact->names->len; i++)
		smb_write_bytes(writer, FIELD(intern_table),
				compact->names->pdata[i],
				strlen(compact->names->pdata[i]));

	start = empty_columns(compact, SWITCH_COLUMNS);
	write_columns(writer, &start, &compact->switches, switch_fields);
	start = empty_columns(compact, WAKING_COLUMNS);
	write_columns(writer, &start, &compact->wakings, waking_fields);
	write_column(writer, FIELD(waking_common_flags),
		     column(compact, FLAGS_COLUMN), compact->waking_flags);
	smb_message_end(writer);
}
