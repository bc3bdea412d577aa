// SPDX-License-Identifier: GPL-2.0-only

#include <sys/queue.h>

#include "sources/calls/decoder.h"
#include "sources/calls/syscalls.h"
#include "wire/vocabulary.h"

#define NO_END UINT64_MAX

/* A thread that has made a call. It is kept until the thread ends. */
struct caller {
	uint32_t tid;
	bool is_in_call;
	bool saw_entry;
	uint64_t start;
	LIST_ENTRY(caller) open; /* while it is in a call */
	const char
		*interrupted; /* the call that restart_syscall() would resume */
	/* Copies of the call's records. The second is empty if there was none. */
	struct record_copy {
		struct ringside_call_enter *record;
		size_t size;
		size_t room;
	} entry, again;
};

struct syscalls {
	struct tracks *tracks;
	struct tasks *tasks;
	struct decoder *decoder;
	GHashTable *callers;   /* by tid */
	struct caller *latest; /* of those, or NULL */
	LIST_HEAD(, caller) open;
	uint64_t start; /* of the file */
};

static void free_caller(void *data)
{
	struct caller *caller = data;

	g_free(caller->entry.record);
	g_free(caller->again.record);
	g_free(caller);
}

struct syscalls *syscalls_new(struct tracks *tracks, struct tasks *tasks,
			      struct mounts *mounts)
{
	struct syscalls *s = g_new(struct syscalls, 1);

	*s = (struct syscalls){ tracks, tasks, decoder_new(mounts),
				.callers = g_hash_table_new_full(
					NULL, NULL, NULL, free_caller) };
	return s;
}

void syscalls_free(struct syscalls *s)
{
	g_hash_table_unref(s->callers);
	decoder_free(s->decoder);
	g_free(s);
}

static struct caller *find_caller(struct syscalls *s, uint32_t tid)
{
	if (!s->latest || s->latest->tid != tid)
		s->latest =
			g_hash_table_lookup(s->callers, GUINT_TO_POINTER(tid));
	return s->latest;
}

static struct caller *add_caller(struct syscalls *s, uint32_t tid)
{
	struct caller *caller = g_new0(struct caller, 1);

	caller->tid = tid;
	g_hash_table_insert(s->callers, GUINT_TO_POINTER(tid), caller);
	return caller;
}

static void keep(struct record_copy *copy,
		 const struct ringside_call_enter *record)
{
	copy->size = record->sized.size;
	if (G_UNLIKELY(copy->size > copy->room))
		copy->record = g_realloc(copy->record, copy->room = copy->size);
	memcpy(copy->record, record, copy->size);
}

static const struct layout *layout_in(const struct caller *caller)
{
	return layout_of(caller->entry.record->id);
}

/* The second look only fills in for the first, as the call may have changed the rest. */
static void gather(struct seen_call *call, const struct caller *caller)
{
	const struct ringside_call_enter *again = caller->again.record;

	call->entry = caller->entry.record;
	call->layout = layout_in(caller);
	call->time = caller->start;
	if (G_UNLIKELY(caller->again.size)) {
		decoder_index(call->at_entry, again->items, &again->sized);
		for (int i = 0; call->layout->call->arguments[i].name; i++)
			if (call->layout->call->arguments[i].meaning <=
			    AS_dirfd)
				call->at_entry[call->layout->registers[i]] =
					NULL;
	}
	decoder_index(call->at_entry, call->entry->items, &call->entry->sized);
}

/* Without a result, @end is only the last time at which it was known to go on. */
static void write_call(struct syscalls *s, struct caller *caller,
		       struct seen_call *call, uint64_t end)
{
	uint64_t start = MAX(caller->start, s->start), track;
	struct note notes[CALL_NOTES_MAX + 1], *note;
	bool is_whole;

	gather(call, caller);
	note = decode(s->decoder, call, notes);
	if (!caller->saw_entry)
		*note++ = (struct note)NUMBER_NOTE(ARG_ENTRY_UNSEEN, 1);
	else if (call->has_returned)
		*note++ = (struct note)NUMBER_NOTE(ARG_LATENCY,
						   end - caller->start);
	if (G_UNLIKELY(caller->interrupted) &&
	    !strcmp(call->layout->name, "restart_syscall"))
		*note++ = (struct note)TEXT_NOTE(ARG_RESUMES,
						 caller->interrupted);
	else
		caller->interrupted = NULL;
	*note = (struct note){};
	if (call->has_returned && error_resumes((int)-call->result))
		caller->interrupted = caller->interrupted ?: call->layout->name;

	track = tracks_under_thread(s->tracks, start,
				    tasks_find(s->tasks, caller->tid),
				    TASK_TRACK_CALLS);
	tracks_begin_literal(s->tracks, track, start, CATEGORY_SYSCALL,
			     call->layout->name, notes);
	is_whole = caller->saw_entry &&
		   (call->has_returned ||
		    call->layout->call->traits & RETURNS_NEVER);
	if (end != NO_END)
		tracks_end(s->tracks, track, MAX(end, start),
			   is_whole ? NULL :
				      NOTES(NUMBER_NOTE(ARG_UNFINISHED, 1)));

	caller->is_in_call = false;
	LIST_REMOVE(caller, open);
}

static void give_up(struct syscalls *s, struct caller *caller, uint64_t end)
{
	if (caller->is_in_call)
		write_call(s, caller, &(struct seen_call){}, end);
}

static void enter(struct syscalls *s, struct caller *caller,
		  const struct merged_record *record)
{
	const struct ringside_call_enter *entry = record->data;
	bool is_again = record->type == RINGSIDE_REC_CALL_AGAIN;

	if (is_again && caller->is_in_call &&
	    entry->id == caller->entry.record->id) {
		keep(&caller->again, entry);
		return;
	}
	/* After an exec, the registers are the new program's. */
	if (is_again && layout_of(entry->id)->call->traits & CALL_EXECS &&
	    !entry->args[0] && !entry->args[1])
		return;

	give_up(s, caller, caller->start);
	keep(&caller->entry, entry);
	caller->again.size = 0;
	caller->start = record->time;
	caller->saw_entry = !is_again;
	caller->is_in_call = true;
	LIST_INSERT_HEAD(&s->open, caller, open);
	if (layout_in(caller)->call->traits & RETURNS_NEVER)
		give_up(s, caller, caller->start);
}

/* An exit with no entry is a new task's first, or that of a call from before the start. */
static void leave(struct syscalls *s, struct caller *caller,
		  const struct merged_record *record)
{
	const struct ringside_call_exit *exit = record->data;
	struct seen_call call = { .has_returned = true,
				  .result = exit->result };

	if (!caller->is_in_call || exit->id != caller->entry.record->id)
		return give_up(s, caller, caller->start);
	decoder_index(call.at_exit, exit->items, &exit->sized);
	write_call(s, caller, &call, record->time);
}

void syscalls_follow(struct syscalls *s, const struct merged_record *record)
{
	struct caller *caller = find_caller(s, record->tid);

	if (record->type != RINGSIDE_REC_CALL_EXIT)
		enter(s, caller ?: add_caller(s, record->tid), record);
	else if (caller)
		leave(s, caller, record);
}

/*
 * An exec can change its thread's id, and the table that its exit is numbered by. So it
 * ends here, where it can no longer fail.
 */
void syscalls_follow_task(struct syscalls *s,
			  const struct merged_record *record)
{
	const struct ringside_task *task = record->data;
	bool is_exec = record->type == RINGSIDE_REC_TASK_EXEC;
	struct caller *caller;

	if (!is_exec && record->type != RINGSIDE_REC_TASK_EXIT)
		return;
	caller = find_caller(s, is_exec ? task->old_tid : task->tid);
	if (!caller)
		return;

	if (is_exec && caller->is_in_call &&
	    layout_in(caller)->call->traits & CALL_EXECS)
		write_call(s, caller,
			   &(struct seen_call){ .has_returned = true },
			   record->time);
	give_up(s, caller, caller->start);
	s->latest = NULL;
	g_hash_table_remove(s->callers, GUINT_TO_POINTER(caller->tid));
}

void syscalls_abandon(struct syscalls *s)
{
	struct caller *caller;

	while ((caller = LIST_FIRST(&s->open)))
		give_up(s, caller, caller->start);
}

void syscalls_restart(struct syscalls *s, uint64_t time)
{
	s->start = time;
}

void syscalls_end(struct syscalls *s)
{
	struct caller *caller;

	while ((caller = LIST_FIRST(&s->open)))
		give_up(s, caller, NO_END);
}
