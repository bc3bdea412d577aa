// SPDX-License-Identifier: GPL-2.0-only
/* Asks for the subject's critical path, and notes what that could not take in. */

#include "analysis/report/survey.h"
#include "base/units.h"

#define SERIAL_SHARE_MIN 0.15
/* The rest of a job must keep more than this many processes awake at once. */
#define PARALLEL_MIN 1.2

/* In a script that does one thing after another, no step is the serial one. */
static const struct process *serial_step(const struct survey *s)
{
	const struct job *job = &s->report->job;
	double others;

	if (!job->alone ||
	    (double)job->alone < SERIAL_SHARE_MIN * (double)job->duration)
		return NULL;
	others = (double)(job->awake -
			  times_awake(&s->processes[job->serial.process->id]));
	return others > PARALLEL_MIN * (double)(job->duration - job->alone) &&
			       others > SERIAL_SHARE_MIN *
						(double)job->duration ?
		       job->serial.process :
		       NULL;
}

static double idle_cpus(const struct survey *s)
{
	double idle = (double)s->report->cpu_time;

	for (unsigned int cpu = 0; cpu < s->model->facts.cpus; cpu++) {
		if (!s->model->runs[cpu])
			continue;
		strip_for_each(run, s->model->runs[cpu], s->from, s->to)
			idle -= (double)surveyed(s, run.span.start,
						 run.span.end);
	}
	return idle / (double)MAX(s->to - s->from, 1);
}

static bool describes_waits(const struct model *model)
{
	const struct wait *wait;

	for_each_of(wait, model->waits, 1)
		if (wait->call || wait->ending)
			return true;
	return false;
}

static bool rests_on_samples(const struct explanation *e)
{
	const struct cause *cause;

	for_each_of(cause, e->causes, 0) {
		enum step_kind kind =
			cause->chain[cause->length - 1].step->key.kind;

		if (cause_share(e, cause) >= CAUSE_SHARE_MIN &&
		    kind >= STEP_IN_KERNEL && kind <= STEP_INTERRUPTS &&
		    kind != STEP_RECLAIM)
			return true;
	}
	return false;
}

static void note_crossings(const struct survey *s)
{
	g_autofree bool *is_reached = g_new0(bool, s->model->fleet->len);
	const struct model *other;
	const struct cause *cause;

	for_each_of(cause, s->report->explanation->causes, 0)
		for (unsigned int i = 0; i < cause->length; i++)
			if (cause->chain[i].peer)
				is_reached[model_of(cause->chain[i].peer)
						   ->index] = true;

	for_each_of(other, s->model->fleet, 0) {
		const struct machine *machine = &other->facts.machine;

		if (machine->clock_error < 0)
			survey_note(
				s,
				"The trace does not tie %s's clock to the host's, so no path crosses to or from it.",
				machine_name(other));
		else if (other != s->model && is_reached[other_at])
			survey_note(
				s,
				"The path crosses to %s, whose times may be off by %s.",
				machine_name(other),
				format_duration(
					machine->clock_error +
					s->model->facts.machine.clock_error)
					.text);
	}
}

static void add_notes(const struct survey *s)
{
	const struct explanation *e = s->report->explanation;

	if (e->unknown)
		survey_note(
			s,
			"The trace does not show what happened for %s of %s, so that is in no finding.",
			format_duration(e->unknown).text,
			e->kind == SUBJECT_TASKS || e->kind == SUBJECT_MACHINE ?
				"the threads' time" :
				"the whole");
	if (e->requests.unfinished)
		survey_note(
			s,
			"%u more of those slices never ended, and are left out.",
			e->requests.unfinished);
	if (e->whole && s->model->detour_step && rests_on_samples(e))
		survey_note(
			s,
			"Time in the kernel, in faults and in soft interrupts is estimated, from a sample every %s.",
			format_duration(s->model->detour_step).text);
	if (e->is_estimate)
		survey_note(
			s,
			"There were too many waits to follow each, so the shares are estimates. A filter or a window gives exact ones.");
	if (e->whole && !describes_waits(s->model))
		survey_note(
			s,
			"This trace does not say what threads slept on, so the findings go by wake-ups alone.");
}

void report_explanation(struct survey *s)
{
	struct report *report = s->report;
	struct explain_query query = {
		.filter = &s->query->filter,
		.slices = s->query->slices,
		.from = s->from,
		.to = s->to,
		.idle_cpus = idle_cpus(s),
		.job = report->job.root,
		.serial = serial_step(s),
		.thread = s->query->thread,
		.is_async = s->query->is_async,
		.keeps_path = s->query->keeps_path,
		.takes_all_requests = s->query->takes_all_requests,
		.as_threads = s->query->as_threads,
	};

	report->explanation = explanation_make(s->model, &query);
	add_notes(s);
	note_crossings(s);
}
