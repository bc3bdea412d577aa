// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/habits.h"
#include "analysis/live/activity.h"
#include "analysis/model/quota.h"
#include "wire/vocabulary.h"

#define WARNINGS_MAX 8

/* What a thread is in the middle of. */
struct stint {
	enum step_kind cause;
	bool is_held;
	int64_t since;
	int64_t until;
	bool has_start; /* or else it began unseen, before @since */
};

/* One thread's states in one piece. */
struct reading {
	struct activity *activity;
	const struct habits *habits;
	const struct thread *thread;
	struct usage *usage;
	struct stint stint;
	bool goes_on; /* the next state, if it is of the same sort, is the same wait */
};

static void set_text(char **text, const char *value)
{
	char *old = *text;

	if (!g_strcmp0(old, value))
		return;
	*text = value ? g_ref_string_new_intern(value) : NULL;
	g_clear_pointer(&old, g_ref_string_release);
}

static void free_usage(void *data)
{
	struct usage *usage = data;

	set_text(&usage->name, NULL);
	set_text(&usage->program, NULL);
	set_text(&usage->cgroup, NULL);
	set_text(&usage->object, NULL);
	g_free(usage);
}

static GHashTable *open_waits_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

struct activity *activity_new(void)
{
	struct activity *a = g_new0(struct activity, 1);

	a->threads = g_hash_table_new_full(NULL, NULL, NULL, free_usage);
	a->warnings = g_ptr_array_new_with_free_func(g_free);
	a->open_waits = open_waits_new();
	return a;
}

void activity_free(struct activity *a)
{
	g_hash_table_unref(a->threads);
	g_ptr_array_unref(a->warnings);
	g_hash_table_unref(a->open_waits);
	g_free(a);
}

struct activity *activity_take(struct activity *a)
{
	struct activity *taken = activity_new(), fresh = *taken;

	*taken = *a;
	taken->open_waits = fresh.open_waits;
	*a = (struct activity){ fresh.threads, .warnings = fresh.warnings,
				.watch = a->watch, .watcher = a->watcher,
				.open_waits = a->open_waits };
	return taken;
}

static struct usage *usage_of(struct activity *a, const struct thread *thread)
{
	const struct model *model = model_of(thread);
	struct usage *usage =
		g_hash_table_lookup(a->threads, GUINT_TO_POINTER(thread->tid));

	if (!usage) {
		usage = g_new0(struct usage, 1);
		g_hash_table_insert(a->threads, GUINT_TO_POINTER(thread->tid),
				    usage);
	}
	usage->tid = thread->tid;
	usage->pid = thread->process->pid;
	usage->threads = 1;
	set_text(&usage->name, model_text(model, thread->name));
	set_text(&usage->program, model_text(model, thread->process->name));
	set_text(&usage->cgroup, model_text(model, thread->cgroup));
	return usage;
}

static void charge(const struct reading *r, enum step_kind cause,
		   int64_t amount, int64_t length)
{
	const struct activity *a = r->activity;

	r->usage->times[cause] += amount;
	if (a->watch)
		a->watch(a->watcher, r->usage->cgroup, cause, amount, length);
}

static bool outweighs(bool is_held, int64_t length, const struct usage *usage)
{
	return is_held == usage->is_held ? length > usage->longest : is_held;
}

/* Fills in the stint's cause, and returns its object. */
static const char *classify_wait(struct reading *r, const struct span *span)
{
	const struct model *model = r->habits->model;
	uint32_t fsync = r->thread->fsyncs ?
				 strip_at(r->thread->fsyncs, span->start).data :
				 0;
	struct waiting waiting;

	habits_read(r->habits, r->thread, span, &waiting);
	r->stint.is_held = fsync || !habits_is_idle(r->habits, &waiting);
	r->stint.cause = fsync ? STEP_FSYNC :
			 waiting.class.place == IDLE_SERVER ?
				 WAIT_IDLE :
				 waiting.class.kind;
	if (fsync)
		return slice_text(model, model_slice(model, fsync), ARG_PATH);
	return model_text(model, waiting.class.object ?
					 waiting.class.object->name :
				 waiting.wait->function ?:
							  waiting.wait->call);
}

static bool is_for_cpu(enum step_kind cause)
{
	return cause == STEP_CPU || cause == STEP_QUOTA;
}

static void follow_wait(struct reading *r, const struct span *span)
{
	const struct strip *states = r->thread->states;
	enum thread_state state = state_in(span->data);
	int64_t amount = span->end - span->start, throttled = 0;
	struct usage *usage = r->usage;
	struct stint *stint = &r->stint;

	if (!r->goes_on || is_for_cpu(stint->cause) != state_wants_cpu(state)) {
		stint->since = span->start;
		stint->has_start = state == STATE_RUNNABLE ||
				   (span->row &&
				    state_in(states->rows[span->row - 1].data) >
					    STATE_UNKNOWN);
	}
	/* A piece's CPUs need not all begin at once, so its first state can be late. */
	if (stint->since < span->start)
		amount = MAX(span->end - stint->until, 0);
	stint->until = span->end;

	/* Waking a preempted thread gives it a new state, but it is the same wait. */
	r->goes_on =
		state_is_cut(states, span) ||
		(state == STATE_PREEMPTED &&
		 state_in(states->rows[span->row + 1].data) == STATE_RUNNABLE);

	if (state_wants_cpu(state)) {
		if (r->thread->quota)
			throttled =
				MIN(quota_held(r->habits->model, r->thread,
					       span, span->start, span->end),
				    amount);
		stint->cause = 2 * throttled > amount ? STEP_QUOTA : STEP_CPU;
		stint->is_held = true;
		if (stint->cause == STEP_QUOTA)
			throttled = amount - throttled;
		amount -= throttled;
		if (throttled)
			charge(r,
			       stint->cause == STEP_CPU ? STEP_QUOTA : STEP_CPU,
			       throttled, -1);
	} else {
		const char *object = classify_wait(r, span);

		usage->held += stint->is_held ? amount : 0;
		if (outweighs(stint->is_held, amount, usage)) {
			usage->is_held = stint->is_held;
			usage->longest = amount;
			usage->cause = stint->cause;
			set_text(&usage->object, object);
		}
	}

	if (stint->is_held)
		usage->worst = MAX(usage->worst, span->end - stint->since);
	charge(r, stint->cause, amount,
	       stint->has_start && !r->goes_on ? span->end - stint->since : -1);
}

static void follow_thread(struct reading *r)
{
	strip_for_each(walk, r->thread->states, 0, INT64_MAX) {
		const struct span *span = &walk.span;
		enum thread_state state = state_in(span->data);

		if (state_wants_cpu(state) || state_is_waiting(state)) {
			follow_wait(r, span);
		} else if (span->end > span->start) {
			r->goes_on = false;
			if (state == STATE_RUNNING || state == STATE_UNKNOWN)
				charge(r,
				       state == STATE_RUNNING ? STEP_RUNNING :
								STEP_UNKNOWN,
				       span->end - span->start, -1);
		}
	}
}

static void add_facts(struct activity *a, const struct model *piece)
{
	const char *warning;

	a->duration += piece->facts.end - piece->facts.start;
	a->events += (int64_t)piece->facts.events;
	a->lost += (int64_t)piece->facts.lost;
	a->cpus = piece->coverage.online;
	for_each_of(warning, piece->facts.warnings, 0)
		if (a->warnings->len < WARNINGS_MAX &&
		    !g_ptr_array_find_with_equal_func(a->warnings, warning,
						      g_str_equal, NULL))
			g_ptr_array_add(a->warnings, g_strdup(warning));
}

void activity_add(struct activity *a, const struct model *piece)
{
	g_autofree bool *wanted = filter_apply(&piece->recorded.filter, piece);
	g_autoptr(GHashTable) earlier = a->open_waits;
	const struct thread *thread;
	struct habits habits;

	add_facts(a, piece);
	a->open_waits = open_waits_new();
	habits_init(&habits, piece);
	for_each_of(thread, piece->threads, 1) {
		void *tid = GUINT_TO_POINTER(thread->tid);
		const struct stint *open =
			thread->start ? NULL :
					g_hash_table_lookup(earlier, tid);
		struct reading r = { a, &habits, thread, .goes_on = open };

		if (!thread->states || !wanted[thread->id])
			continue;
		r.usage = usage_of(a, thread);
		if (open)
			r.stint = *open;
		follow_thread(&r);
		if (r.goes_on)
			g_hash_table_insert(a->open_waits, tid,
					    g_memdup2(&r.stint,
						      sizeof(r.stint)));
	}
	habits_clear(&habits);
}

int64_t usage_rank(const struct usage *u, enum ranking ranking)
{
	const int64_t figures[NR_RANKINGS] = { u->times[STEP_RUNNING] +
						       u->times[STEP_CPU] +
						       u->times[STEP_QUOTA] +
						       u->held,
					       u->times[STEP_RUNNING],
					       u->times[STEP_CPU],
					       u->times[STEP_QUOTA],
					       u->held,
					       u->worst };

	return figures[ranking];
}

static int foremost_first(const void *a, const void *b, void *ranking)
{
	const struct usage *first = *(void *const *)a,
			   *second = *(void *const *)b;
	int64_t lead = usage_rank(second, GPOINTER_TO_INT(ranking)) -
		       usage_rank(first, GPOINTER_TO_INT(ranking));

	lead = lead					 ?:
		       (int64_t)first->pid - second->pid ?:
		       (int64_t)first->tid - second->tid;
	return lead ? (lead > 0) - (lead < 0) :
		      strcmp(first->name, second->name);
}

static void join(struct usage *sum, const struct usage *more)
{
	for (int cause = 0; cause < NR_STEP_KINDS; cause++)
		sum->times[cause] += more->times[cause];
	sum->threads++;
	sum->held += more->held;
	sum->worst = MAX(sum->worst, more->worst);
	if (outweighs(more->is_held, more->longest, sum)) {
		sum->is_held = more->is_held;
		sum->longest = more->longest;
		sum->cause = more->cause;
		sum->object = more->object;
	}
}

static struct usage group_of(const struct usage *thread, enum grouping grouping)
{
	if (grouping == PER_CGROUP)
		return (struct usage){ .name = thread->cgroup,
				       .cgroup = thread->cgroup };
	return (struct usage){
		grouping == PER_THREAD ? thread->tid : 0, thread->pid,
		grouping == PER_THREAD ? thread->name : thread->program,
		.program = thread->program, .cgroup = thread->cgroup
	};
}

GPtrArray *activity_list(const struct activity *a,
			 const struct activity_query *query)
{
	g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
	GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
	GHashTableIter iter;
	void *each;

	g_hash_table_iter_init(&iter, a->threads);
	while (g_hash_table_iter_next(&iter, NULL, &each)) {
		const struct usage *thread = each;
		struct usage group = group_of(thread, query->grouping), *sum;
		void *key = query->grouping == PER_CGROUP ?
				    group.cgroup :
				    GUINT_TO_POINTER(group.tid ?: group.pid);

		if ((query->pid && query->pid != thread->pid) ||
		    (query->cgroup &&
		     strcmp(query->cgroup, thread->cgroup) != 0))
			continue;
		sum = g_hash_table_lookup(groups, key);
		if (!sum) {
			g_ptr_array_add(list,
					sum = g_memdup2(&group, sizeof(group)));
			g_hash_table_insert(groups, key, sum);
		}
		join(sum, thread);
	}
	g_ptr_array_sort_with_data(list, foremost_first,
				   GINT_TO_POINTER(query->ranking));
	return list;
}
