// SPDX-License-Identifier: GPL-2.0-only
/* A job, such as a build: a process and all that it forked. */

#include <math.h>

#include "analysis/report/survey.h"

#define PROCESSES_MIN 3
#define SERIAL_CANDIDATES 8

struct job_survey {
	struct survey *s;
	const struct process *root;
	bool *members; /* by process id */
	int64_t from;
	int64_t to;
	struct job *result;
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

/* In the window. Where the file is cut, an exit may be missing. */
static int64_t life_of(const struct job_survey *job,
		       const struct process *process)
{
	const struct survey *s = job->s;
	int64_t end = process->end >= 0	     ? process->end :
		      s->model->facts.is_cut ? s->last_seen[process->id] :
					       s->to;

	return surveyed(s, process->start, end);
}

static GPtrArray *list_executables(const struct job_survey *job)
{
	GHashTable *tallies = tallies_new();
	const struct survey *s = job->s;
	const struct process *process;

	for_each_of(process, s->model->processes, 1) {
		const struct times *times = &s->processes[process->id];
		const char *name = model_text(s->model, process->name);

		if (job->members[process->id] && times_awake(times))
			times_sum(&tally_add(tallies, name, times_awake(times))
					   ->times,
				  times);
	}
	return survey_keep(s, tallies_rank(tallies, s->query->top));
}

static struct job_step step_of(const struct job_survey *job,
			       const struct tally *tally)
{
	int64_t start = MAX(tally->process->start, job->from);

	return (struct job_step){ tally->process,
				  start - job->s->model->facts.start,
				  tally->total, tally->times };
}

static GPtrArray *list_steps(const struct job_survey *job,
			     const GPtrArray *ranked)
{
	GPtrArray *list = survey_list(job->s);

	for (unsigned int i = 0; i < MIN(ranked->len, job->s->query->top);
	     i++) {
		struct job_step step = step_of(job, ranked->pdata[i]);

		list_add(list, &step, sizeof(step));
	}
	return list;
}

/* Leaves out processes that mostly wait for their children, as shells and make do. */
static GPtrArray *list_longest(const struct job_survey *job)
{
	const struct survey *s = job->s;
	const GPtrArray *all = s->model->processes;
	g_autofree int64_t *waiting = g_new0(int64_t, all->len);
	g_autoptr(GPtrArray) ranked = NULL;
	GHashTable *tallies = tallies_new();
	const struct process *process;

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
			tally_add(tallies, process, life_of(job, process))
				->times = s->processes[process->id];

	ranked = tallies_rank(tallies, s->query->top);
	return list_steps(job, ranked);
}

static void add_to_periods(const struct job_survey *job, double *busy,
			   int64_t period, const struct span *run)
{
	for (int64_t i = MAX(run->start - job->from, 0) / period;
	     i < JOB_PERIODS && job->from + i * period < run->end; i++)
		busy[i] += (double)overlap(run->start, run->end,
					   job->from + i * period,
					   job->from + (i + 1) * period);
}

/* How many CPUs it kept busy, in each period. */
static void add_parallelism(const struct job_survey *job)
{
	const struct model *model = job->s->model;
	int64_t period = (job->to - job->from) / JOB_PERIODS + 1;
	double *busy = job->result->parallelism;

	for (unsigned int cpu = 0; cpu < model->facts.cpus; cpu++) {
		if (!model->runs[cpu])
			continue;
		strip_for_each(run, model->runs[cpu], job->from, job->to)
			if (job->members[model_thread(model, run.span.data)
						 ->process->id])
				add_to_periods(job, busy, period, &run.span);
	}
	for (int i = 0; i < JOB_PERIODS; i++)
		busy[i] = round(busy[i] * 100 / (double)period) / 100;
}

/* The job's thread whose waking began this state, or NULL. */
static const struct thread *cause_of(const struct job_survey *job,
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
 * Walks back from the job's end. Time counts for a thread back to where another
 * member woke or forked it, and from there on for that member.
 */
static void walk_path(const struct job_survey *job, const struct thread *thread,
		      GHashTable *tallies)
{
	for (int64_t time = job->to; time > job->from;) {
		struct span span = strip_at(thread->states, time - 1);
		struct tally *tally;

		if (span.row == NO_ROW)
			break;
		if (!span.data || state_in(span.data) >= STATE_DEAD) {
			time = span.start;
			continue;
		}
		tally = tally_add(tallies, thread->process,
				  time - MAX(span.start, job->from));
		times_add(job->s, &tally->times, thread, &span, job->from,
			  time);
		time = span.start;
		thread = cause_of(job, thread, span.data) ?: thread;
	}
}

/* The root if it ends the job, and else whichever member was awake last. */
static const struct thread *last_awake(const struct job_survey *job)
{
	const struct thread *thread, *last = NULL;
	int64_t latest = -1;

	for_each_of(thread, job->s->model->threads, 1) {
		struct span span;
		int64_t until;

		if (!thread->states || !job->members[thread->process->id])
			continue;
		span = strip_at(thread->states, job->to - 1);
		until = state_in(span.data) >= STATE_SLEEPING ||
					state_in(span.data) <= STATE_UNKNOWN ?
				span.start :
				job->to;
		if (span.row != NO_ROW && until > latest) {
			latest = until;
			last = thread;
		}
	}
	return last;
}

/* A lower bound on how much of a member's life no other member ran. */
static int64_t time_alone(const struct job_survey *job,
			  const struct process *process)
{
	const struct model *model = job->s->model;
	int64_t from = MAX(process->start, job->from);
	int64_t to = CLAMP(job->to, from, from + life_of(job, process));
	int64_t alone =
		to - from - periods_length(model->coverage.gaps, from, to);

	for (unsigned int cpu = 0; cpu < model->facts.cpus && alone > 0;
	     cpu++) {
		if (!model->runs[cpu])
			continue;
		strip_for_each(run, model->runs[cpu], from, to) {
			const struct process *other =
				model_thread(model, run.span.data)->process;

			if (other != process && job->members[other->id])
				alone -= overlap(run.span.start, run.span.end,
						 from, to);
		}
	}
	return MAX(alone, 0);
}

/* Of the longest steps on the path, finds the one that ran alone for longest. */
static void add_serial_step(const struct job_survey *job, const GPtrArray *path)
{
	for (unsigned int i = 0; i < MIN(path->len, SERIAL_CANDIDATES); i++) {
		const struct tally *tally = path->pdata[i];
		int64_t alone = tally->process == job->root ?
					0 :
					time_alone(job, tally->process);

		if (MIN(alone, tally->total) > job->result->alone) {
			job->result->alone = MIN(alone, tally->total);
			job->result->serial = step_of(job, tally);
		}
	}
}

static void add_critical_path(const struct job_survey *job)
{
	const struct thread *last = last_awake(job);
	g_autoptr(GPtrArray) ranked = NULL;
	GHashTable *tallies = tallies_new();

	if (last)
		walk_path(job, last, tallies);
	ranked = tallies_rank(tallies, UINT_MAX);
	job->result->critical_path = list_steps(job, ranked);
	add_serial_step(job, ranked);
}

void report_job(struct survey *s)
{
	const struct process *root = find_root(s), *process;
	g_autofree bool *members = g_new0(bool, s->model->processes->len);
	struct job *result = &s->report->job;
	struct job_survey job = { s, root, members, .result = result };

	if (!root)
		return;

	for_each_of(process, s->model->processes, root->id) {
		members[process->id] =
			process == root ||
			(was_forked(process) && members[process->parent->id]);
		if (members[process->id])
			accumulate(&result->awake,
				   times_awake(&s->processes[process->id]));
		result->processes += members[process->id] &&
				     times_awake(&s->processes[process->id]);
	}
	job.from = MAX(root->start, s->from);
	job.to = root->end > job.from ? MIN(root->end, s->to) : s->to;
	job.to = MAX(job.to, job.from);

	result->root = root;
	result->start = job.from - s->model->facts.start;
	result->duration = job.to - job.from;
	result->executables = list_executables(&job);
	result->longest = list_longest(&job);
	add_parallelism(&job);
	add_critical_path(&job);
}
