// SPDX-License-Identifier: GPL-2.0-only
/* The few sentences that lead a report: what stands out, and its cause. */

#include <inttypes.h>

#include "analysis/report/survey.h"
#include "base/units.h"

/* Shorter waits are no news, nor are smaller shares of a job. */
#define LATENCY_MIN_NS 5000000
#define STALL_MIN_NS 20000000
#define FSYNC_MIN_NS 20000000
#define SERIAL_SHARE_MIN 0.15

static void *first_of(const GPtrArray *list)
{
	return list->len ? list->pdata[0] : NULL;
}

G_GNUC_PRINTF(3, 4)
static void add(struct report *report, struct finding finding,
		const char *format, ...)
{
	va_list args;

	va_start(args, format);
	finding.text = g_strdup_vprintf(format, args);
	va_end(args);
	list_add(report->findings, &finding, sizeof(finding));
}

static struct finding about(const char *kind, const struct thread_wait *wait)
{
	return (struct finding){ kind,		 wait->start,
				 wait->duration, wait->thread->process,
				 wait->thread,	 NULL };
}

static void find_serial_step(struct report *report)
{
	const struct job *job = &report->job;
	const struct job_step *step = &job->serial;
	double share = (double)job->alone / (double)(job->duration ?: 1);

	if (share >= SERIAL_SHARE_MIN)
		add(report,
		    (struct finding){ "serial", step->start, step->duration,
				      .process = step->process },
		    "%s[%u] is a serial step: for %s, %.0f%% of %s's time, nothing else of the job ran",
		    PROCESS_ARGS(report->model, step->process),
		    format_duration(job->alone).text, 100 * share,
		    model_text(report->model, job->root->name));
}

/* The kernel's own threads often wait by design, so they are never news. */
static bool is_news(const struct thread_wait *wait, int64_t least)
{
	return !wait->thread->process->is_kthread && wait->duration >= least;
}

static const struct latency *worst_caused_by(const struct report *report,
					     enum latency_cause cause)
{
	const struct latency *latency;

	for_each_of(latency, report->latencies, 0)
		if (latency->cause == cause &&
		    is_news(&latency->wait, LATENCY_MIN_NS))
			return latency;
	return NULL;
}

static void find_latencies(struct report *report)
{
	const struct latency *worst = worst_caused_by(report, CAUSE_THROTTLED);
	const struct tally *holder;

	if (worst)
		add(report, about("throttled", &worst->wait),
		    "%s[%u] was throttled by the CPU quota of %s: %s in all, and %s at worst",
		    THREAD_ARGS(report->model, worst->wait.thread),
		    worst->cgroup,
		    format_duration(worst->total.of[USE_THROTTLED]).text,
		    format_duration(worst->wait.duration).text);

	worst = worst_caused_by(report, CAUSE_CONTENTION);
	if (!worst)
		return;
	holder = worst->holders->pdata[0];
	add(report, about("contention", &worst->wait),
	    "%s[%u] waited %s for CPU %d, which %s[%u] held for %s of that",
	    THREAD_ARGS(report->model, worst->wait.thread),
	    format_duration(worst->wait.duration).text, worst->cpu,
	    THREAD_ARGS(report->model, holder->thread),
	    format_duration(holder->total).text);
}

const char *report_place(const struct model *model, uint32_t state)
{
	return state_function(model, state) ?
		       model_text(model, state_function(model, state)) :
	       state_in(state) == STATE_RUNNING	 ? "running" :
	       state_wants_cpu(state_in(state))	 ? "waiting for a CPU" :
	       state_is_blocked(state_in(state)) ? "blocked" :
						   "asleep";
}

static bool find_slow_fsync(struct report *report)
{
	const struct traffic *file = first_of(report->files);
	g_autofree char *where = NULL, *beside = NULL;
	const struct writer *writer;
	const struct tally *mostly;
	enum thread_state state;

	if (!file || file->worst < FSYNC_MIN_NS)
		return false;

	mostly = first_of(file->states);
	if (mostly)
		where = g_strdup_printf(
			", %s of it %s%s", format_duration(mostly->total).text,
			state_function(report->model, mostly->state) ? "in " :
								       "",
			report_place(report->model, mostly->state));

	/* A writer is no cause if the time went on the CPU, or on waiting for one. */
	state = mostly ? state_in(mostly->state) : STATE_NONE;
	writer = first_of(file->writers);
	if (writer && !writer->process->is_kthread && state != STATE_RUNNING &&
	    !state_wants_cpu(state))
		beside = g_strdup_printf(", while %s[%u] was writing",
					 PROCESS_ARGS(report->model,
						      writer->process));
	add(report, about("fsync", &file->fsync), "an fsync of %s took %s%s%s",
	    file->name, format_duration(file->worst).text, where ?: "",
	    beside ?: "");
	return true;
}

static void find_stall(struct report *report)
{
	const struct stall *stall;

	for_each_of(stall, report->stalls, 0) {
		const struct thread_wait *wait = &stall->wait;
		uint32_t function = state_function(report->model, wait->state);

		if (!state_is_blocked(state_in(wait->state)) ||
		    !is_news(wait, STALL_MIN_NS))
			continue;
		add(report, about("stall", wait),
		    "%s[%u] was blocked for %s%s%s",
		    THREAD_ARGS(report->model, wait->thread),
		    format_duration(wait->duration).text,
		    function ? " in " : "",
		    model_text(report->model, function));
		return;
	}
}

static void free_finding(void *finding)
{
	g_free(((struct finding *)finding)->text);
	g_free(finding);
}

void report_findings(struct survey *s)
{
	struct report *report = s->report;
	const struct loss *gap = first_of(report->losses);

	report->findings =
		survey_keep(s, g_ptr_array_new_with_free_func(free_finding));
	find_serial_step(report);
	find_latencies(report);
	if (!find_slow_fsync(report))
		find_stall(report);
	if (report->lost)
		add(report,
		    (struct finding){ "loss", gap ? gap->start : 0,
				      .duration = gap ? gap->duration : -1 },
		    "%" PRId64
		    " events were lost, so the figures are incomplete",
		    report->lost);
}
