// SPDX-License-Identifier: GPL-2.0-only
/* A job, such as a build: a process and all that it forked. */

#include <math.h>

#include "analysis/report/survey.h"

#define STEPS 60
#define PROCESSES_MIN 3
#define SERIAL_CANDIDATES 8

struct job {
	struct survey *s;
	const struct process *root;
	bool *members; /* by process id */
	int64_t from;
	int64_t to;
	json_t *report;
};

struct family {
	int64_t running;
	unsigned int size;
};

static bool was_forked(const struct process *process)
{
	return process->start >= 0 && process->parent && !process->is_kthread;
}

/*
 * The family that ran longest. Its head is the one that began in the trace or,
 * if the trace began later, one that has forked several.
 */
static const struct process *find_root(const struct survey *s)
{
	const GPtrArray *all = s->model->processes;
	g_autofree struct family *families = g_new0(struct family, all->len);
	const struct process *root = NULL, *process;

	for (unsigned int id = all->len; --id;) {
		process = all->pdata[id];
		families[id].running = saturated(
			families[id].running, s->processes[id].of[USE_RUNNING]);
		families[id].size += s->processes[id].of[USE_RUNNING] > 0;
		if (was_forked(process)) {
			families[process->parent->id].running =
				saturated(families[process->parent->id].running,
					  families[id].running);
			families[process->parent->id].size += families[id].size;
		}
	}

	for_each_of(process, all, 1)
		if (families[process->id].size >= PROCESSES_MIN &&
		    (!root || families[process->id].running >
				      families[root->id].running))
			root = process;

	/* A shell or a recorder that only launched it is no part of it. */
	if (root && !was_forked(root))
		for_each_of(process, all, root->id + 1)
			if (process->parent == root && was_forked(process) &&
			    families[process->id].size >= PROCESSES_MIN &&
			    families[process->id].size + 1 >=
				    families[root->id].size * 0.9)
				return process;
	return root;
}

static int64_t life_of(const struct job *job, const struct process *process)
{
	return overlap(process->start,
		       process->end >= 0 ? process->end : job->to, job->from,
		       job->to);
}

static void add_executables(const struct job *job)
{
	g_autoptr(GHashTable) tallies = tallies_new();
	g_autoptr(GPtrArray) ranked = NULL;
	json_t *list = json_put(job->report, "executables", json_array());
	const struct survey *s = job->s;
	const struct process *process;
	const struct tally *tally;

	for_each_of(process, s->model->processes, 1) {
		const struct times *times = &s->processes[process->id];

		if (job->members[process->id] && times_awake(times))
			times_sum(&tally_add(tallies,
					     GUINT_TO_POINTER(process->name),
					     times_awake(times))
					   ->times,
				  times);
	}

	ranked = tallies_rank(tallies, s->query->top);
	for_each_of(tally, ranked, 0) {
		json_t *entry = json_object();

		json_put_text(entry, "name",
			      model_text(s->model,
					 GPOINTER_TO_UINT(tally->key)));
		json_put_number(entry, "count", tally->count);
		json_array_append_new(list,
				      describe_times(entry, &tally->times));
	}
}

static json_t *describe_member(const struct job *job, const struct tally *tally,
			       const struct times *times)
{
	const struct process *process = tally->key;
	json_t *entry = describe_process(json_object(), job->s->model, process);

	json_put_text(entry, "cmdline",
		      model_text(job->s->model, process->cmdline));
	json_put_number(entry, "start_ns",
			MAX(process->start, job->from) -
				job->s->model->facts.start);
	json_put_number(entry, "duration_ns", tally->weight);
	return describe_times(entry, times);
}

/* Not those that only wait for their children, as shells and make do. */
static void add_longest(const struct job *job)
{
	const struct survey *s = job->s;
	const GPtrArray *all = s->model->processes;
	g_autofree int64_t *waiting = g_new0(int64_t, all->len);
	g_autoptr(GHashTable) tallies = tallies_new();
	g_autoptr(GPtrArray) ranked = NULL;
	json_t *list = json_put(job->report, "longest", json_array());
	const struct process *process;
	const struct tally *tally;

	for_each_of(process, all, 1)
		if (job->members[process->id] && process != job->root)
			waiting[process->parent->id] =
				saturated(waiting[process->parent->id],
					  life_of(job, process));
	for_each_of(process, all, 1)
		if (job->members[process->id] &&
		    times_awake(&s->processes[process->id]) &&
		    (waiting[process->id] < life_of(job, process) / 2 ||
		     times_awake(&s->processes[process->id]) >
			     life_of(job, process) / 2))
			tally_add(tallies, process, life_of(job, process));

	ranked = tallies_rank(tallies, s->query->top);
	for_each_of(tally, ranked, 0) {
		process = tally->key;
		json_array_append_new(
			list, describe_member(job, tally,
					      &s->processes[process->id]));
	}
}

static void add_to_steps(const struct job *job, double *busy, int64_t step,
			 const struct span *run)
{
	for (int64_t i = MAX(run->start - job->from, 0) / step;
	     i < STEPS && job->from + i * step < run->end; i++)
		busy[i] += (double)overlap(run->start, run->end,
					   job->from + i * step,
					   job->from + (i + 1) * step);
}

/* How many CPUs it kept busy, step by step. */
static void add_parallelism(const struct job *job)
{
	json_t *list = json_put(job->report, "parallelism", json_array());
	const struct model *model = job->s->model;
	int64_t step = (job->to - job->from) / STEPS + 1;
	double busy[STEPS] = {};

	for (unsigned int cpu = 0; cpu < model->facts.cpus; cpu++) {
		if (!model->runs[cpu])
			continue;
		layer_for_each(run, model->runs[cpu], job->from, job->to)
			if (job->members[model_thread(model, run.span.data)
						 ->process->id])
				add_to_steps(job, busy, step, &run.span);
	}
	for (int i = 0; i < STEPS; i++)
		json_array_append_new(
			list,
			json_real(round(busy[i] * 100 / (double)step) / 100));
}

/* The member that a state's beginning is owed to, or NULL. */
static const struct thread *cause_of(const struct job *job,
				     const struct thread *thread, uint32_t data)
{
	const struct thread *waker;

	if (state_in(data) != STATE_RUNNABLE || !state_detail(data) ||
	    state_detail(data) == WOKEN_BY_IRQ)
		return NULL;
	waker = model_thread(job->s->model, state_detail(data));
	return waker != thread && waker->states &&
			       job->members[waker->process->id] ?
		       waker :
		       NULL;
}

/*
 * Back from the job's end. Time is a thread's own, whatever it did, up to where
 * another member woke or forked it; before that it is the other's.
 */
static void walk_path(const struct job *job, const struct thread *thread,
		      GHashTable *tallies)
{
	for (int64_t time = job->to; time > job->from;) {
		struct span span = layer_at(thread->states, time - 1);
		struct tally *tally;

		if (span.row == NO_ROW)
			break;
		tally = tally_add(tallies, thread->process,
				  time - MAX(span.start, job->from));
		times_add(job->s, &tally->times, thread, &span, job->from,
			  time);
		time = span.start;
		thread = cause_of(job, thread, span.data) ?: thread;
	}
}

/* The root if it ends the job, and else whichever member was awake last. */
static const struct thread *last_awake(const struct job *job)
{
	const struct thread *thread, *last = NULL;
	int64_t latest = -1;

	for_each_of(thread, job->s->model->threads, 1) {
		struct span span;
		int64_t until;

		if (!thread->states || !job->members[thread->process->id])
			continue;
		span = layer_at(thread->states, job->to - 1);
		until = state_in(span.data) >= STATE_SLEEPING || !span.data ?
				span.start :
				job->to;
		if (span.row != NO_ROW && until > latest) {
			latest = until;
			last = thread;
		}
	}
	return last;
}

/* At least so much of a member's life, no other member ran. */
static int64_t time_alone(const struct job *job, const struct process *process)
{
	const struct model *model = job->s->model;
	int64_t from = MAX(process->start, job->from),
		alone = life_of(job, process);
	int64_t to = from + alone;

	for (unsigned int cpu = 0; cpu < model->facts.cpus && alone > 0;
	     cpu++) {
		if (!model->runs[cpu])
			continue;
		layer_for_each(run, model->runs[cpu], from, to) {
			const struct process *other =
				model_thread(model, run.span.data)->process;

			if (other != process && job->members[other->id])
				alone -= overlap(run.span.start, run.span.end,
						 from, to);
		}
	}
	return MAX(alone, 0);
}

/* Of those that are longest on the path, the one that had the job to itself for longest. */
static void add_serial_step(const struct job *job, GHashTable *path)
{
	g_autoptr(GPtrArray) ranked = tallies_rank(path, SERIAL_CANDIDATES);
	const struct tally *tally;
	int64_t longest = 0;

	json_put(job->report, "serial", json_null());
	for_each_of(tally, ranked, 0) {
		int64_t alone = tally->key == job->root ?
					0 :
					time_alone(job, tally->key);

		if (MIN(alone, tally->weight) <= longest)
			continue;
		longest = MIN(alone, tally->weight);
		json_put_number(
			json_put(job->report, "serial",
				 describe_member(job, tally, &tally->times)),
			"alone_ns", longest);
	}
}

static void add_critical_path(const struct job *job)
{
	json_t *list = json_put(job->report, "critical_path", json_array());
	const struct thread *last = last_awake(job);
	g_autoptr(GHashTable) tallies = tallies_new();
	g_autoptr(GPtrArray) ranked = NULL;
	const struct tally *tally;

	if (last)
		walk_path(job, last, tallies);
	ranked = tallies_rank(tallies, job->s->query->top);
	for_each_of(tally, ranked, 0)
		json_array_append_new(list, describe_member(job, tally,
							    &tally->times));
	add_serial_step(job, tallies);
}

void report_job(struct survey *s)
{
	const struct process *root = find_root(s), *process;
	g_autofree bool *members = g_new0(bool, s->model->processes->len);
	struct job job = { .s = s, .root = root, .members = members };
	json_int_t count = 0;

	if (!root) {
		json_put(s->report, "job", json_null());
		return;
	}

	for_each_of(process, s->model->processes, root->id) {
		members[process->id] =
			process == root ||
			(was_forked(process) && members[process->parent->id]);
		count += members[process->id] &&
			 times_awake(&s->processes[process->id]);
	}
	job.from = MAX(root->start, s->from);
	job.to = root->end > job.from ? MIN(root->end, s->to) : s->to;
	job.to = MAX(job.to, job.from);

	job.report = json_put(s->report, "job",
			      describe_process(json_object(), s->model, root));
	json_put_text(job.report, "cmdline",
		      model_text(s->model, root->cmdline));
	json_put_number(job.report, "processes", count);
	describe_time(job.report, s->model, job.from, job.to);
	add_executables(&job);
	add_longest(&job);
	add_parallelism(&job);
	add_critical_path(&job);
}
