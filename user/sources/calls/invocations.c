// SPDX-License-Identifier: GPL-2.0-only
/*
 * A call and its return are paired by the stack pointer, which is the same at both. Calls
 * that lie below it on the stack have been left by an exception or a longjmp.
 */

#include "sources/calls/invocations.h"
#include "tables/probes/probes.h"
#include "uapi/calls.h"
#include "wire/vocabulary.h"

/* Past this depth, the outermost call is given up. */
#define DEPTH_MAX 4096
#define NO_END UINT64_MAX

enum outcome {
	RETURNED,
	JUMPED_AWAY,
	UNSEEN
};

struct invocation {
	const struct probe *probe;
	const char *name;
	uint64_t sp;
	uint64_t start;
	bool may_have_jumped; /* so another function's return can be its own */
};

/* Calls that nest. A thread has one for its functions, and one for each pair of probes. */
struct nest {
	const char *pair; /* or NULL */
	uint64_t track;	  /* if it is not the thread's usual one */
	GArray *open;	  /* of struct invocation, the innermost last */
	struct nest *next;
	uint32_t tid;
};

/* Static probes such as query__start and query__done also make a slice, "query". */
struct half {
	const char *pair; /* interned; NULL for any other probe */
	bool begins;
};

struct invocations {
	struct tracks *tracks;
	struct tasks *tasks;
	const GPtrArray *probes;
	struct half *halves; /* by id */
	GHashTable *
		nests; /* by tid, or for an idle task by its CPU's complement */
	uint64_t start; /* of the file */
};

static const char *const suffixes[][2] = {
	{ "start", "done" }, { "start", "end" },    { "begin", "end" },
	{ "entry", "exit" }, { "entry", "return" }, { "enter", "exit" },
};

static void pair_up(struct invocations *v, GHashTable *ends, unsigned int id)
{
	const char *name = ((struct probe *)v->probes->pdata[id])->name;

	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		int size = (int)(strlen(name) - strlen(suffixes[i][0]));
		g_autofree char *end = NULL;
		g_autofree char *stem = NULL;

		if (!g_str_has_suffix(name, suffixes[i][0]) || size < 2 ||
		    name[size - 1] != '_')
			continue;
		end = g_strdup_printf("%.*s%s", size, name, suffixes[i][1]);
		while (size > 1 && name[size - 1] == '_')
			size--;
		stem = g_strndup(name, size);
		if (g_hash_table_contains(ends, end)) {
			v->halves[id] =
				(struct half){ g_intern_string(stem), true };
			g_hash_table_insert(ends, (void *)g_intern_string(end),
					    (void *)v->halves[id].pair);
		}
	}
}

static void find_pairs(struct invocations *v)
{
	g_autoptr(GHashTable) ends = g_hash_table_new(g_str_hash, g_str_equal);
	struct probe **probes = (struct probe **)v->probes->pdata;

	for (unsigned int id = 0; id < v->probes->len; id++)
		if (probes[id]->kind == PROBE_STATIC)
			g_hash_table_insert(ends, probes[id]->name, NULL);
	for (unsigned int id = 0; id < v->probes->len; id++)
		if (probes[id]->kind == PROBE_STATIC)
			pair_up(v, ends, id);
	for (unsigned int id = 0; id < v->probes->len; id++)
		if (probes[id]->kind == PROBE_STATIC && !v->halves[id].pair)
			v->halves[id].pair =
				g_hash_table_lookup(ends, probes[id]->name);
}

static void free_nests(void *data)
{
	for (struct nest *nest = data, *next; nest; nest = next) {
		next = nest->next;
		g_array_unref(nest->open);
		g_free(nest);
	}
}

struct invocations *invocations_new(struct tracks *tracks, struct tasks *tasks,
				    const GPtrArray *probes)
{
	struct invocations *v = g_new(struct invocations, 1);

	*v = (struct invocations){
		tracks, tasks, probes, g_new0(struct half, probes->len),
		.nests = g_hash_table_new_full(NULL, NULL, NULL, free_nests)
	};
	find_pairs(v);
	return v;
}

void invocations_free(struct invocations *v)
{
	g_hash_table_unref(v->nests);
	g_free(v->halves);
	g_free(v);
}

static struct nest *nest_new(uint32_t tid, const char *pair)
{
	struct nest *nest = g_new(struct nest, 1);

	*nest = (struct nest){
		.pair = pair,
		.open = g_array_new(FALSE, FALSE, sizeof(struct invocation)),
		.tid = tid,
	};
	return nest;
}

static struct nest *nest_of(struct invocations *v,
			    const struct merged_record *record,
			    const char *pair)
{
	void *key = GUINT_TO_POINTER(record->tid ?: ~record->cpu);
	struct nest *nest = g_hash_table_lookup(v->nests, key);

	if (!nest) {
		nest = nest_new(record->tid, NULL);
		g_hash_table_insert(v->nests, key, nest);
	}
	for (; nest->pair != pair; nest = nest->next)
		nest->next = nest->next ?: nest_new(record->tid, pair);
	return nest;
}

static uint64_t track_of(struct invocations *v, struct nest *nest,
			 uint64_t time)
{
	const struct task *task = nest->tid ? tasks_find(v->tasks, nest->tid) :
					      NULL;

	if (task && !nest->pair)
		return tracks_under_thread(v->tracks, time, task,
					   TASK_TRACK_FUNCTIONS);
	return tracks_use(v->tracks, &nest->track, time,
			  task ? tracks_of_thread(v->tracks, time, task) : 0,
			  TRACK_NAME_FUNCTIONS, NULL);
}

static struct invocation *innermost(const struct nest *nest)
{
	return nest->open->len ? &g_array_index(nest->open, struct invocation,
						nest->open->len - 1) :
				 NULL;
}

/*
 * Writes the one at @depth, and forgets it. Those from before the file begin a
 * nanosecond apart, which keeps them in order.
 */
static void finish(struct invocations *v, struct nest *nest, unsigned int depth,
		   uint64_t end, enum outcome outcome)
{
	const struct invocation *call =
		&g_array_index(nest->open, struct invocation, depth);
	uint64_t start = MAX(call->start, v->start + depth);
	uint64_t track = track_of(v, nest, start);
	struct note notes[3] = { NUMBER_NOTE(ARG_TID, nest->tid) };

	if (outcome == RETURNED)
		notes[1] = (struct note)NUMBER_NOTE(ARG_LATENCY,
						    end - call->start);
	else if (outcome == JUMPED_AWAY)
		notes[1] = (struct note)NUMBER_NOTE(ARG_TAIL_CALL, 1);

	tracks_begin_literal(v->tracks, track, start, CATEGORY_FUNCTION,
			     call->name, notes);
	if (end != NO_END)
		tracks_end(v->tracks, track, MAX(end, start),
			   outcome == RETURNED ?
				   NULL :
				   NOTES(NUMBER_NOTE(ARG_UNFINISHED, 1)));
	g_array_remove_index(nest->open, depth);
}

/* Only its start is known. */
static void give_up(struct invocations *v, struct nest *nest)
{
	finish(v, nest, nest->open->len - 1, 0, UNSEEN);
}

static void push(struct invocations *v, struct nest *nest,
		 struct invocation call)
{
	if (nest->open->len == DEPTH_MAX)
		finish(v, nest, 0, 0, UNSEEN);
	g_array_append_val(nest->open, call);
}

/* A program's code is running at @sp. Returns the call that has that frame, if any. */
static struct invocation *unwind_to(struct invocations *v, struct nest *nest,
				    uint64_t sp)
{
	struct invocation *call;

	while ((call = innermost(nest)) &&
	       (call->sp < sp || call->probe->kind == PROBE_KERNEL))
		give_up(v, nest);
	return call && call->sp == sp ? call : NULL;
}

static void enter(struct invocations *v, struct nest *nest,
		  struct invocation new)
{
	struct invocation *call;

	while ((call = unwind_to(v, nest, new.sp)) && !call->may_have_jumped)
		give_up(v, nest);

	/* A jump to its own start is a loop. */
	if (call && call->probe == new.probe)
		call->may_have_jumped = false;
	else
		push(v, nest, new);
}

static void leave(struct invocations *v, struct nest *nest,
		  const struct probe *probe, uint64_t sp, uint64_t time)
{
	struct invocation *call;

	while ((call = unwind_to(v, nest, sp))) {
		if (call->probe->function != probe->function &&
		    !call->may_have_jumped) {
			give_up(v, nest);
		} else if (probe->roles & SITE_JUMP) {
			call->may_have_jumped = true;
			return;
		} else {
			finish(v, nest, nest->open->len - 1, time,
			       probe->roles & SITE_LEAVE ? JUMPED_AWAY :
							   RETURNED);
		}
	}
}

static void leave_kernel(struct invocations *v, struct nest *nest,
			 const struct probe *probe, uint64_t sp, uint64_t time)
{
	for (unsigned int depth = nest->open->len; depth--;) {
		const struct invocation *call =
			&g_array_index(nest->open, struct invocation, depth);

		if (call->probe != probe || call->sp != sp)
			continue;
		while (nest->open->len > depth + 1)
			give_up(v, nest);
		finish(v, nest, depth, time, RETURNED);
		return;
	}
}

/* The two probes of a pair can be in different functions, so the end takes the innermost. */
static void follow_static(struct invocations *v,
			  const struct merged_record *record,
			  struct invocation hit, const struct half *half)
{
	struct nest *nest = nest_of(v, record, NULL);

	tracks_instant(v->tracks, track_of(v, nest, hit.start), hit.start,
		       CATEGORY_FUNCTION, hit.name,
		       NOTES(NUMBER_NOTE(ARG_TID, record->tid)));
	if (!half->pair)
		return;

	nest = nest_of(v, record, half->pair);
	hit.name = half->pair;
	if (half->begins)
		enter(v, nest, hit);
	else if (innermost(nest))
		finish(v, nest, nest->open->len - 1, hit.start, RETURNED);
}

void invocations_follow(struct invocations *v,
			const struct merged_record *record)
{
	const struct ringside_hit *hit = record->data;
	struct nest *nest = nest_of(v, record, NULL);
	const struct probe *probe;
	struct invocation call;

	if (hit->probe >= v->probes->len)
		return;
	probe = v->probes->pdata[hit->probe];
	call = (struct invocation){ probe, probe->name, hit->sp,
				    .start = record->time };

	if (probe->kind == PROBE_STATIC) {
		follow_static(v, record, call, &v->halves[hit->probe]);
	} else if (probe->kind == PROBE_CODE) {
		if (probe->roles & SITE_ENTRY)
			enter(v, nest, call);
		if (probe->roles & ~SITE_ENTRY)
			leave(v, nest, probe, hit->sp, record->time);
	} else if (record->type == RINGSIDE_REC_HIT) {
		push(v, nest, call);
	} else {
		leave_kernel(v, nest, probe, hit->sp, record->time);
	}
}

static void abandon_thread(void *key, void *first, void *v)
{
	for (struct nest *nest = first; nest; nest = nest->next)
		while (innermost(nest))
			give_up(v, nest);
}

/* The kernel's functions go on through an exec, which can change the thread's id. */
static void follow_exec(struct invocations *v, const struct ringside_task *task)
{
	struct nest *nest;

	if (!g_hash_table_steal_extended(v->nests,
					 GUINT_TO_POINTER(task->old_tid), NULL,
					 (void **)&nest))
		return;

	abandon_thread(NULL, nest->next, v);
	g_clear_pointer(&nest->next, free_nests);
	for (unsigned int depth = nest->open->len; depth--;)
		if (task->tid != task->old_tid ||
		    g_array_index(nest->open, struct invocation, depth)
				    .probe->kind != PROBE_KERNEL)
			finish(v, nest, depth, 0, UNSEEN);
	nest->tid = task->tid;
	g_hash_table_insert(v->nests, GUINT_TO_POINTER(task->tid), nest);
}

/* A thread still runs the kernel's functions after its exit, until it is freed. */
void invocations_follow_task(struct invocations *v,
			     const struct merged_record *record)
{
	const struct ringside_task *task = record->data;
	void *key = GUINT_TO_POINTER(task->tid);

	if (record->type == RINGSIDE_REC_TASK_EXEC) {
		follow_exec(v, task);
	} else if (record->type == RINGSIDE_REC_TASK_FREE ||
		   record->type == RINGSIDE_REC_TASK_NEW) {
		abandon_thread(key, g_hash_table_lookup(v->nests, key), v);
		g_hash_table_remove(v->nests, key);
	}
}

void invocations_abandon(struct invocations *v)
{
	g_hash_table_foreach(v->nests, abandon_thread, v);
}

void invocations_restart(struct invocations *v, uint64_t time)
{
	v->start = time;
}

/* Only of the kernel's functions is it certain that they are still running. */
static void end_thread(void *key, void *first, void *v)
{
	const struct invocation *call;

	for (struct nest *nest = first; nest; nest = nest->next)
		while ((call = innermost(nest)))
			finish(v, nest, nest->open->len - 1,
			       call->probe->kind == PROBE_KERNEL ? NO_END : 0,
			       UNSEEN);
}

void invocations_end(struct invocations *v)
{
	g_hash_table_foreach(v->nests, end_thread, v);
}
