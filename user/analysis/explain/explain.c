// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the subject, and walks its threads. */

#include <fnmatch.h>

#include "analysis/explain/causes.h"
#include "analysis/explain/crossing.h"
#include "analysis/explain/requests.h"
#include "analysis/explain/walk.h"
#include "wire/vocabulary.h"

/* With more states than this, each busy thread gives a sample of its short ones. */
#define STATES_MAX 2000000
#define SAMPLES_MIN 100

struct explainer {
	const struct model *model;
	const struct explain_query *query;
	struct explanation *e;
	struct crossings *crossings;
	struct walk walk;
};

/* Forgets the last subject, if another was tried first. */
static void begin(struct explainer *x, enum subject_kind kind,
		  enum walk_scope scope)
{
	struct explanation *e = x->e;

	g_clear_pointer(&e->tree, tree_free);
	g_ptr_array_set_size(e->causes, 0);
	memset(e->members, 0, x->model->processes->len);
	*e = (struct explanation){ kind, .members = e->members,
				   .causes = e->causes, .habits = e->habits,
				   .tree = tree_new() };

	if (x->query->keeps_path)
		tree_keep_path(e->tree);

	walk_clear(&x->walk);
	walk_init(&x->walk, &e->habits);
	x->walk.tree = e->tree;
	x->walk.crossings = x->crossings;
	x->walk.scope = scope;
	x->walk.members = kind == SUBJECT_MACHINE ? NULL : e->members;
}

static void end(struct explainer *x)
{
	struct step *running = tree_find(
		x->e->tree, &(struct step_key){ .parent = x->e->tree->root,
						.kind = STEP_RUNNING });

	/* To a server's clients, runs with only preemptions between them are one. */
	if (running && x->walk.longest_burst.amount)
		running->worst = x->walk.longest_burst;
	tree_spread(x->e->tree);
	x->e->idle = x->walk.idle;
	x->e->unknown = x->walk.unknown;
	causes_find(x->e, x->query, NULL);
}

/* The start of its last state if it died, or else the end of the trace. */
static int64_t end_of(const struct model *model, const struct thread *thread)
{
	const struct strip *states = thread->states;

	for (uint32_t row = states->count; row && states->count - row < 3;
	     row--)
		if (state_in(states->rows[row - 1].data) >= STATE_DEAD)
			return strip_span(states, row - 1).start;
	return thread->end ?: model->facts.end;
}

/* The main thread, unless it left early. If another ended the process, that woke it. */
static const struct thread *last_thread(const struct explainer *x,
					const struct process *process,
					int64_t from)
{
	const struct thread *last = NULL, *leader = process->leader;

	for_each_thread(thread, &x->e->habits, process)
		if (!last || end_of(x->model, thread) > end_of(x->model, last))
			last = thread;
	if (last && leader && leader->states &&
	    end_of(x->model, last) - end_of(x->model, leader) <=
		    (end_of(x->model, last) - from) / 20)
		return leader;
	return last;
}

/* @thread, which may be NULL, stands for @process from @from on. */
static void explain_path(struct explainer *x, const struct process *process,
			 const struct thread *thread, int64_t from)
{
	struct explanation *e = x->e;

	begin(x, SUBJECT_COMMAND, WALK_ALL);
	model_add_family(x->model, e->members, process);
	e->process = process;
	e->thread = thread;
	e->nr_threads = !!thread;

	/* One path reads each state about once, so it is never cut short. */
	x->walk.credit += 8 * (int64_t)x->model->facts.events;
	x->walk.serial = x->query->serial == process ? NULL : x->query->serial;
	x->walk.is_async = x->query->is_async;
	if (thread)
		walk_thread(&x->walk, thread, from,
			    MIN(end_of(x->model, thread), x->query->to));
	end(x);
}

static void explain_command(struct explainer *x, const struct process *process)
{
	int64_t from = MAX(process->start, x->query->from);

	explain_path(x, process, last_thread(x, process, from), from);
}

/* Or a part of Perfetto that serves it. */
static bool is_ringside(const struct model *model,
			const struct process *process)
{
	const char *name = model_text(model, process->name);

	return process == model->recorded.recorder ||
	       !fnmatch("@(ringside|ringside-*|traced|traced_relay)", name,
			FNM_EXTMATCH);
}

static uint32_t states_in_window(const struct explainer *x,
				 const struct thread *thread)
{
	return strip_search(thread->states, 0, x->query->to) -
	       strip_search(thread->states, 0, x->query->from);
}

/* The busy threads share the states that there is time to read. A quiet one is read in full. */
static void walk_threads(struct explainer *x, const GPtrArray *threads)
{
	const struct explain_query *query = x->query;
	const struct thread *thread;
	uint32_t busy = 1, samples;
	uint64_t states = 0;

	for_each_of(thread, threads, 0) {
		states += states_in_window(x, thread);
		busy += states_in_window(x, thread) > 2 * SAMPLES_MIN;
	}
	samples = MAX(STATES_MAX / 8 / busy, SAMPLES_MIN);

	for_each_of(thread, threads, 0) {
		bool is_sampled = states > STATES_MAX &&
				  states_in_window(x, thread) > 2 * samples;

		x->walk.interval =
			is_sampled ? (query->to - query->from) / samples : 0;
		walk_thread(&x->walk, thread, query->from, query->to);
	}
}

/* @wanted is by thread id. If it is NULL, the subject is the machine. */
static void explain_threads(struct explainer *x, const bool *wanted)
{
	g_autoptr(GPtrArray) threads = g_ptr_array_new();
	struct explanation *e = x->e;
	const struct thread *thread;

	begin(x, wanted ? SUBJECT_TASKS : SUBJECT_MACHINE,
	      wanted ? WALK_WORK : WALK_HOLDUPS);
	for_each_of(thread, x->model->threads, 1) {
		const struct process *process = thread->process;

		if (wanted ? !wanted[thread->id] :
			     process->is_kthread ||
				     is_ringside(x->model, process))
			continue;
		e->members[process->id] = true;
		if (thread->states)
			g_ptr_array_add(threads, (void *)thread);
	}

	e->nr_threads = threads->len;
	e->thread = threads->len ? threads->pdata[0] : NULL;
	e->process = e->thread ? e->thread->process : NULL;

	walk_threads(x, threads);
	end(x);
}

static bool outlives(const struct explainer *x, const struct process *process)
{
	return process->end < 0 || process->end > x->query->to;
}

/* The process that all wanted tasks descend from, if it is wanted whole and serves nobody. */
static const struct process *find_head(const struct explainer *x,
				       const bool *wanted)
{
	g_autofree bool *family = g_new0(bool, x->model->processes->len);
	const struct process *head = NULL;
	const struct thread *thread;

	for_each_of(thread, x->model->threads, 1)
		if (wanted[thread->id] && thread->states &&
		    (!head || thread->process->id < head->id))
			head = thread->process;
	if (!head || head->is_kthread ||
	    x->e->habits.processes[head->id].serves)
		return NULL;

	model_add_family(x->model, family, head);
	for_each_of(thread, x->model->threads, 1)
		if (thread->states &&
		    (wanted[thread->id] ? !family[thread->process->id] :
					  thread->process == head))
			return NULL;
	return head;
}

/* Whether it has threads or workers that last, and so may be a pool. */
static bool may_be_pool(const struct explainer *x, const struct process *head,
			const bool *wanted)
{
	const struct thread *thread;
	unsigned int lasting = 0;

	for_each_of(thread, x->model->threads, 1)
		lasting +=
			wanted[thread->id] && thread->states &&
			outlives(x, thread->process) &&
			(thread->process == head || thread->process->start < 0);
	return lasting > 1;
}

static bool any_serves(const struct explainer *x)
{
	const struct process *process;

	for_each_of(process, x->model->processes, 1)
		if (x->e->members[process->id] &&
		    x->e->habits.processes[process->id].serves)
			return true;
	return false;
}

/* If no thread of a pool was held up, its main thread may still be waiting for results. */
static void explain_filtered(struct explainer *x,
			     const struct task_filter *filter)
{
	g_autofree bool *wanted = filter_apply(filter, x->model);
	const struct process *head =
		x->query->as_threads ? NULL : find_head(x, wanted);
	const struct cause *cause;

	if (head && !may_be_pool(x, head, wanted)) {
		explain_command(x, head);
		return;
	}

	explain_threads(x, wanted);
	if (!head || explanation_has_alarm(x->e) || any_serves(x))
		return;
	explain_command(x, head);
	cause = explanation_first(x->e);
	if (!cause || !cause->is_alarm || !cause->chain->peer ||
	    cause->chain->step->key.is_inferred)
		explain_threads(x, wanted);
}

/* With no command to go by, a build still shows by its serial step. */
static void explain_machine(struct explainer *x)
{
	const struct cause *cause;

	explain_threads(x, NULL);
	if (!x->query->serial || x->query->as_threads ||
	    explanation_has_alarm(x->e))
		return;

	explain_command(x, x->query->job);
	cause = explanation_first(x->e);
	if (!cause || !cause->is_alarm || cause->verdict != VERDICT_SERIAL)
		explain_threads(x, NULL);
}

/* A server's own path is mostly its waits for clients, which say nothing. */
static bool is_server(const struct explanation *e)
{
	const struct cause *cause = explanation_first(e);

	return cause && cause->chain->step->key.role == ROLE_SERVER &&
	       !cause->chain->step->key.is_writing &&
	       2 * cause->chain->step->total > e->whole;
}

static void explain_recorded_command(struct explainer *x,
				     const struct process *command)
{
	g_autofree bool *wanted = NULL;
	const struct thread *thread;

	/* People record the machine for the length of a sleep, as they do with perf. */
	if (!strcmp(model_text(x->model, command->name), "sleep")) {
		explain_machine(x);
		if (x->query->as_threads || explanation_has_alarm(x->e))
			return;
	}

	explain_command(x, command);
	if (!x->query->as_threads && !is_server(x->e) &&
	    !(x->e->habits.processes[command->id].serves &&
	      outlives(x, command)))
		return;

	wanted = g_new0(bool, x->model->threads->len);
	for_each_of(thread, x->model->threads, 1)
		wanted[thread->id] = x->e->members[thread->process->id];
	explain_threads(x, wanted);
}

/* Returns false if the trigger's thread has nothing to tell, as one that only set a mark. */
static bool explain_trigger(struct explainer *x, const struct slice *trigger)
{
	const struct thread *thread = trigger->thread;
	int64_t waited = slice_number(x->model, trigger, ARG_WAITED);
	g_autofree bool *wanted = NULL;

	if (!thread->id || !thread->states ||
	    is_ringside(x->model, thread->process))
		return false;

	if (waited <= 0) {
		wanted = g_new0(bool, x->model->threads->len);
		wanted[thread->id] = true;
		explain_threads(x, wanted);
		return explanation_has_alarm(x->e);
	}

	begin(x, SUBJECT_TRIGGER, WALK_ALL);
	x->e->members[thread->process->id] = true;
	x->e->process = thread->process;
	x->e->thread = thread;
	x->e->nr_threads = 1;
	walk_thread(&x->walk, thread,
		    MAX(trigger->start - MIN(waited, TIME_MAX), x->query->from),
		    MIN(trigger->start, x->query->to));
	end(x);
	return x->e->whole;
}

static bool is_in_window(const struct explain_query *query,
			 const struct process *process)
{
	return process && process->start < query->to &&
	       (process->end < 0 || process->end > query->from);
}

static void choose_and_explain(struct explainer *x)
{
	const struct recorded *recorded = &x->model->recorded;
	const struct explain_query *query = x->query;

	if (query->thread) {
		explain_path(x, query->thread->process,
			     query->thread->states ? query->thread : NULL,
			     MAX(query->thread->start, query->from));
	} else if (query->slices) {
		begin(x, SUBJECT_REQUESTS, WALK_ALL);
		x->walk.credit += (int64_t)x->model->facts.events / 2;
		requests_explain(x->e, query, &x->walk);
	} else if (filter_is_set(query->filter)) {
		explain_filtered(x, query->filter);
	} else if (x->model->trigger && !query->as_threads &&
		   explain_trigger(x, x->model->trigger)) {
		return;
	} else if (filter_is_set(&recorded->filter)) {
		explain_filtered(x, &recorded->filter);
	} else if (is_in_window(query, recorded->command)) {
		explain_recorded_command(x, recorded->command);
	} else {
		explain_machine(x);
	}
}

struct explanation *explanation_make(const struct model *model,
				     const struct explain_query *query)
{
	struct explanation *e = g_new0(struct explanation, 1);
	struct explainer x = { model, query, e, crossings_new(model), {} };

	e->members = g_new0(bool, model->processes->len);
	e->causes = g_ptr_array_new_with_free_func(g_free);
	habits_init(&e->habits, model);
	walk_init(&x.walk, &e->habits);
	choose_and_explain(&x);
	walk_clear(&x.walk);
	g_clear_pointer(&x.crossings, crossings_free);
	return e;
}

void explanation_free(struct explanation *e)
{
	tree_free(e->tree);
	habits_clear(&e->habits);
	g_ptr_array_unref(e->causes);
	g_free(e->members);
	g_free(e);
}

const struct cause *explanation_first(const struct explanation *e)
{
	const struct cause *cause;

	for_each_of(cause, e->causes, 0)
		if (cause->verdict != VERDICT_UNKNOWN && cause->weight > 0)
			return cause;
	return NULL;
}

bool explanation_has_alarm(const struct explanation *e)
{
	const struct cause *cause;

	for_each_of(cause, e->causes, 0)
		if (cause->is_alarm)
			return true;
	return false;
}

const char *subject_kind_name(enum subject_kind kind)
{
	static const char *const names[] = { "command", "tasks", "machine",
					     "trigger", "requests" };

	return names[kind];
}
