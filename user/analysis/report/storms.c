// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "analysis/read/hash.h"
#include "analysis/report/calls.h"
#include "analysis/report/phrases.h"
#include "analysis/report/storms.h"
#include "base/units.h"
#include "calls/table.h"
#include "wire/vocabulary.h"

#define CALLS_MIN 1000
#define TINY_BYTES 64
#define ALARM_SHARE 0.2
#define ALARM_MIN_NS 20000000
/* Without the threads' states, a longer call is taken to have slept. */
#define AWAKE_MAX_NS 100000

#define SAY g_string_append_printf

/* One program's calls of one name, that failed in one way or were tiny. */
struct storm {
	const char *program;
	const char *call;
	const char *error; /* or NULL */

	int64_t count;
	int64_t total;
	int64_t bytes;
	const struct slice *first;
	const struct slice *last;
	GHashTable *paths; /* tallies, by name */
};

DEFINE_KEY(storm, offsetof(struct storm, count))

static void free_storm(void *data)
{
	struct storm *storm = data;

	g_ptr_array_unref(tallies_rank(storm->paths, 0));
	g_free(storm);
}

/* A call that waited is not slow for being one of many, so only its running counts. */
static int64_t cost_of(const struct survey *s, const struct slice *call)
{
	int64_t length = call->end - call->start, running = 0;

	if (!call->thread->states)
		return length <= AWAKE_MAX_NS ? length : 0;
	strip_for_each(walk, call->thread->states, call->start, call->end)
		if (state_in(walk.span.data) == STATE_RUNNING)
			running += overlap(walk.span.start, walk.span.end,
					   call->start, call->end);
	return running;
}

static bool is_tiny(const char *name, int64_t result)
{
	const struct call *call;

	return result > 0 && result <= TINY_BYTES &&
	       (call = call_find(name, false)) && call->traits & RETURNS_BYTES;
}

static void follow(const struct survey *s, GHashTable *storms,
		   const struct slice *call)
{
	const struct model *model = s->model;
	int64_t result = slice_number(model, call, ARG_RESULT);
	const char *error = call_error_of(model, call);
	struct storm key = { model_text(model, call->thread->process->name),
			     model_text(model, call->name),
			     *error ? error : NULL, .first = call };
	struct storm *storm;

	if (!key.error && !is_tiny(key.call, result))
		return;
	storm = g_hash_table_lookup(storms, &key);
	if (!storm) {
		key.paths = tallies_new();
		g_hash_table_add(storms, storm = g_memdup2(&key, sizeof(key)));
	}
	storm->count++;
	storm->bytes += MAX(result, 0);
	storm->last = call;
	accumulate(&storm->total, cost_of(s, call));
	tally_add(storm->paths, call_path_of(model, call), 1);
}

static struct storm *worst_of(GHashTable *storms)
{
	struct storm *storm, *worst = NULL;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, storms);
	while (g_hash_table_iter_next(&iter, (void **)&storm, NULL))
		if (storm->count >= CALLS_MIN &&
		    (!worst || storm->total > worst->total ||
		     (storm->total == worst->total &&
		      storm->first->id < worst->first->id)))
			worst = storm;
	return worst;
}

static bool is_member(const struct survey *s, const struct process *process)
{
	const struct explanation *e = s->report->explanation;

	return e->kind == SUBJECT_MACHINE || e->members[process->id];
}

/* Threads that run side by side have more time than the critical path. */
static int64_t whole_of(const struct survey *s)
{
	const struct process *process;
	int64_t running = 0;

	for_each_of(process, s->model->processes, 1)
		if (is_member(s, process))
			accumulate(&running,
				   s->processes[process->id].of[USE_RUNNING]);
	return MAX(running, s->report->explanation->whole) ?: s->to - s->from;
}

static void say_paths(GString *text, struct storm *storm)
{
	g_autoptr(GPtrArray) paths = tallies_rank(storm->paths, UINT_MAX);
	const struct tally *first = paths->pdata[0];

	storm->paths = tallies_new();
	if (!*first->name)
		return;
	if (paths->len == 1)
		SAY(text, ", on %s", first->name);
	else
		SAY(text, ", on %u paths such as %s", paths->len, first->name);
}

static char *describe(const struct model *model, struct storm *storm,
		      int64_t whole)
{
	GString *text = g_string_new(NULL);

	SAY(text, "%s of %s (%.0f%%): ", format_duration(storm->total).text,
	    format_duration(whole).text,
	    100 * (double)storm->total / (double)whole);
	phrase_thread(text, model, storm->first->thread);
	SAY(text, "%s made %" PRId64 " calls of %s that ",
	    storm->first->thread == storm->last->thread ? "" : " and others",
	    storm->count, storm->call);
	if (storm->error)
		SAY(text, "failed with %s", storm->error);
	else
		SAY(text, "moved %s each",
		    format_size(storm->bytes / storm->count).text);
	say_paths(text, storm);

	if (!storm->error)
		SAY(text, ". Buffer them.");
	else if (!strcmp(storm->error, "EAGAIN"))
		SAY(text, ". It spins where it could wait, with poll.");
	else
		SAY(text,
		    ". 'ringside report --syscalls' lists the errors by path.");
	return g_string_free(text, FALSE);
}

struct finding storms_find(const struct survey *s)
{
	g_autoptr(GHashTable) storms =
		g_hash_table_new_full(hash_storm, same_storm, free_storm, NULL);
	const struct explanation *e = s->report->explanation;
	const struct slice *call;
	struct storm *storm;
	int64_t whole;

	/* These are about some moments, and not the whole window. */
	if (e->kind == SUBJECT_TRIGGER || e->kind == SUBJECT_REQUESTS)
		return (struct finding){};

	for_each_of(call, s->model->slices, 1)
		if (call->sort == SLICE_SYSCALL && call->end >= 0 &&
		    call->start >= s->from && call->end <= s->to &&
		    is_wanted(s, call->thread) &&
		    is_member(s, call->thread->process))
			follow(s, storms, call);

	storm = worst_of(storms);
	whole = storm ? MAX(MAX(whole_of(s), storm->total), 1) : 0;
	if (!storm || (double)storm->total < CAUSE_SHARE_MIN * (double)whole)
		return (struct finding){};

	call = storm->first;
	return (struct finding){
		"storm",
		call->start - s->model->facts.start,
		storm->last->end - call->start,
		call->thread->process,
		call->thread,
		call->thread,
		storm->total >= ALARM_MIN_NS &&
			(double)storm->total >= ALARM_SHARE * (double)whole,
		storm->total,
		whole,
		.text = describe(s->model, storm, whole),
	};
}
