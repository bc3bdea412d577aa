// SPDX-License-Identifier: GPL-2.0-only
/* The few sentences that lead a report: what, how much of the whole, who, and what next. */

#include <inttypes.h>

#include "analysis/report/advice.h"
#include "analysis/report/incidents.h"
#include "analysis/report/phrases.h"
#include "analysis/report/storms.h"
#include "analysis/report/triggers.h"
#include "base/units.h"

#define CAUSES_MAX 4
#define OMISSIONS_MAX 3

#define THROTTLED_MIN_NS 5000000
#define MENTIONED_MIN_NS 20000000
/* Threads that had work for less than this part of their time were idle. */
#define IDLE_PART 20
#define UNHINDERED_SHARE 0.6

#define SAY g_string_append_printf

static const char *subject_name(const struct explanation *e)
{
	const struct model *model = e->habits.model;
	const struct process *process;

	for_each_of(process, model->processes, 1)
		if (e->kind == SUBJECT_TASKS && e->members[process->id] &&
		    e->habits.processes[process->id].first &&
		    process->name != e->process->name)
			return "the selected tasks";
	return model_text(model, e->process->name);
}

static void say_own_time(GString *text, const struct explanation *e)
{
	SAY(text, "%s's ", subject_name(e));
	if (e->kind == SUBJECT_TRIGGER) {
		trigger_say_subject(text, e->habits.model);
		SAY(text, " of ");
	}
	SAY(text, "%s", format_duration(e->weight).text);
}

static void say_share(GString *text, const struct explanation *e, int64_t part)
{
	struct amount whole = format_duration(e->weight);

	SAY(text, "%s of ", format_duration(part).text);
	if (e->requests.nr_slow)
		SAY(text, "the %s that the slowest took beyond the median",
		    whole.text);
	else if (e->kind == SUBJECT_REQUESTS)
		SAY(text, "the requests' %s", whole.text);
	else if (e->kind == SUBJECT_MACHINE)
		SAY(text, "the %s that threads were held up", whole.text);
	else if (e->kind == SUBJECT_TASKS)
		SAY(text, "the %s that %s had work", whole.text,
		    subject_name(e));
	else
		say_own_time(text, e);
	SAY(text,
	    " (%.0f%%): ", 100 * (double)part / (double)MAX(e->weight, 1));
}

static void say_disk(GString *text, const struct report *report,
		     struct disk_use use)
{
	if (use.was_idle)
		SAY(text,
		    ". That disk was mostly idle, so a limit such as io.max, or a layer above it, held the I/O back");
	if (use.rival)
		SAY(text, ", while %s[%u] ",
		    PROCESS_ARGS(report->model, use.rival));
	if (use.rival && use.bytes)
		SAY(text, "had %s of requests there",
		    format_size(use.bytes).text);
	else if (use.rival)
		SAY(text, "was writing");
}

static void say_cause(GString *text, const struct report *report,
		      const struct cause *cause)
{
	const struct explanation *e = report->explanation;
	bool is_run = cause->chain->step->key.kind >= STEP_RUNNING &&
		      cause->chain->step->key.kind < STEP_CPU;
	struct amount worst = format_duration(cause->worst.amount);
	struct disk_use use = disk_use_of(report, cause);

	say_share(text, e, cause->weight);
	phrase_chain(text, e, cause, use.device);
	say_disk(text, report, use);
	SAY(text, ".");
	if (cause->has_other_ways)
		SAY(text, " That counts each thread that this held up.");
	if (is_run && cause->is_alarm && e->kind == SUBJECT_TASKS &&
	    cause->verdict == VERDICT_RUNNING)
		SAY(text, " It ran for up to %s without a pause for clients.",
		    worst.text);
	else if (!is_run && cause->count > 1 &&
		 cause->verdict != VERDICT_SERIAL)
		SAY(text, " That was %" PRId64 " waits, of up to %s.",
		    cause->count, worst.text);
}

static struct finding about_cause(const struct report *report,
				  const struct cause *cause)
{
	const struct instance *worst = &cause->worst;

	return (struct finding){
		verdict_name(cause->verdict),
		worst->start - report->model->facts.start,
		worst->end - worst->start,
		worst->thread->process,
		worst->thread,
		cause->culprit,
		cause->is_alarm,
		cause->weight,
		report->explanation->weight,
		.cause = cause,
	};
}

static void find_cause(struct report *report, const struct cause *cause)
{
	GString *text = g_string_new(NULL);

	say_cause(text, report, cause);
	if (cause->is_alarm || cause->verdict == VERDICT_RUNNING)
		SAY(text, " %s", advice_on(report->explanation, cause));
	finding_add(report, about_cause(report, cause), text);
}

static bool is_news(const struct explanation *e, const struct cause *cause)
{
	return cause->verdict != VERDICT_UNKNOWN &&
	       cause_share(e, cause) >= CAUSE_SHARE_MIN;
}

static void say_no_path(GString *text, const struct survey *s)
{
	const struct explanation *e = s->report->explanation;

	if (e->kind == SUBJECT_REQUESTS && !e->requests.count)
		SAY(text, "No thread has a finished slice that matches '%s'.",
		    s->query->slices);
	else if (!s->model->facts.has_switches)
		SAY(text,
		    "The trace has no scheduler events, so it cannot say why anything was slow. Record sched_switch and sched_waking too.");
	else
		SAY(text,
		    "The trace does not show when %s ran, so it cannot say why anything was slow.",
		    e->kind == SUBJECT_MACHINE ? "threads" :
						 "the selected tasks");
}

/* The first finding is often read alone, and must not pass for a clean bill. */
static void say_omissions(GString *text, const GPtrArray *omissions)
{
	const struct omission *omission;

	for_each_of(omission, omissions, 0)
		SAY(text, "%s%s%s",
		    omission_at ? ", " : " But the recording is incomplete: ",
		    omission->cause,
		    omission_at + 1 < omissions->len ? "" : ".");
}

/* Returns the cause that it has told of, if any. */
static const struct cause *find_nothing(struct survey *s)
{
	struct report *report = s->report;
	const struct explanation *e = report->explanation;
	const struct cause *cause = explanation_first(e);
	struct finding finding = { "none", .duration = -1 };
	bool is_many = e->kind == SUBJECT_TASKS || e->kind == SUBJECT_MACHINE;
	const char *seen =
		e->unknown > e->whole / 10 ? " in what the trace shows" : "";
	GString *text = g_string_new(NULL);

	if (is_many ? !e->nr_threads : !cause) {
		finding.kind = "unknown";
		say_no_path(text, s);
	} else if (e->kind == SUBJECT_MACHINE || !cause) {
		SAY(text, "Nothing was held up for long%s.", seen);
		cause = NULL;
	} else if (is_many && e->whole < (s->to - s->from) / IDLE_PART) {
		SAY(text,
		    "Nothing held up %s%s: there was work for only %s, and the rest was idle.",
		    subject_name(e), seen, format_duration(e->whole).text);
		cause = NULL;
	} else if (cause_share(e, cause) >= UNHINDERED_SHARE &&
		   cause->chain->step->key.kind == STEP_RUNNING) {
		say_cause(text, report, cause);
		SAY(text, " Nothing held it up%s; %s", seen,
		    advice_for(VERDICT_RUNNING));
	} else {
		SAY(text, "Nothing stood out%s. The most was ", seen);
		say_cause(text, report, cause);
	}

	say_omissions(text, s->model->facts.omissions);
	if (cause) {
		finding = about_cause(report, cause);
		finding.kind = "none";
	}
	finding_add(report, finding, text);
	return cause;
}

static bool has_alarm(const struct report *report)
{
	const struct finding *finding;

	for_each_of(finding, report->findings, 0)
		if (finding->is_alarm)
			return true;
	return explanation_has_alarm(report->explanation);
}

/* After a deadlock has been told, its locks are no news. */
static void find_causes(struct survey *s, bool is_stuck)
{
	struct report *report = s->report;
	const struct explanation *e = report->explanation;
	bool is_calm = !has_alarm(report);
	const struct cause *told = is_calm ? find_nothing(s) : NULL, *cause;
	unsigned int count = 0;

	for_each_of(cause, e->causes, 0) {
		if (cause == told || !is_news(e, cause) ||
		    (!cause->is_alarm && (e->kind == SUBJECT_MACHINE ||
					  cause->weight < MENTIONED_MIN_NS)) ||
		    (is_stuck && (cause->verdict == VERDICT_LOCK ||
				  cause->verdict == VERDICT_HANG)))
			continue;
		if (count++ < CAUSES_MAX)
			find_cause(report, cause);
	}
}

/* Scripts ask whether a job was throttled at all, also off its critical path. */
static void find_throttling(struct report *report)
{
	const struct finding *finding;
	const struct latency *worst;
	GString *text;

	for_each_of(finding, report->findings, 0)
		if (!strcmp(finding->kind, verdict_name(VERDICT_THROTTLED)))
			return;

	for_each_of(worst, report->latencies, 0) {
		const struct thread_wait *wait = &worst->wait;

		if (worst->cause != CAUSE_THROTTLED ||
		    wait->duration < THROTTLED_MIN_NS ||
		    !report->explanation->members[wait->thread->process->id])
			continue;
		text = g_string_new(NULL);
		SAY(text,
		    "%s[%u] was throttled by the CPU quota of %s: %s in all, and %s at worst.",
		    THREAD_ARGS(report->model, wait->thread), worst->cgroup,
		    format_duration(worst->total.of[USE_THROTTLED]).text,
		    format_duration(wait->duration).text);
		finding_add(report,
			    (struct finding){ verdict_name(VERDICT_THROTTLED),
					      wait->start, wait->duration,
					      wait->thread->process,
					      .thread = wait->thread },
			    text);
		return;
	}
}

static void find_loss(struct report *report)
{
	const struct loss *gap =
		report->losses->len ? report->losses->pdata[0] : NULL;
	GString *text = g_string_new(NULL);

	SAY(text, "%" PRId64 " events were lost, so the figures are incomplete",
	    report->lost);
	finding_add(report,
		    (struct finding){ "loss", gap ? gap->start : 0,
				      .duration = gap ? gap->duration : -1 },
		    text);
}

static void find_omissions(struct survey *s)
{
	const GPtrArray *omissions = s->model->facts.omissions;

	for (unsigned int i = 0; i < MIN(omissions->len, OMISSIONS_MAX); i++) {
		const struct omission *omission = omissions->pdata[i];
		GString *text = g_string_new(NULL);

		SAY(text, "The recording is incomplete (%s)%s%s",
		    omission->cause, *omission->message ? ": " : "",
		    omission->message);
		finding_add(s->report,
			    (struct finding){ "omission", .duration = -1 },
			    text);
	}
	if (omissions->len > OMISSIONS_MAX)
		survey_note(
			s, "It has %u more omissions, which the warnings name.",
			omissions->len - OMISSIONS_MAX);
}

/* A storm is a part of its thread's running, and says more. So only a longer wait leads it. */
static bool storm_leads(const struct explanation *e,
			const struct finding *storm)
{
	const struct cause *first = explanation_first(e);

	return storm->is_alarm && (!first || !first->is_alarm ||
				   first->verdict == VERDICT_RUNNING ||
				   first->weight < storm->total);
}

static void free_finding(void *finding)
{
	g_free(((struct finding *)finding)->text);
	g_free(finding);
}

void report_findings(struct survey *s)
{
	struct report *report = s->report;
	struct finding storm = storms_find(s);
	bool is_storm_first = storm_leads(report->explanation, &storm);
	const struct process *told;
	bool is_killing_first;

	report->findings =
		survey_keep(s, g_ptr_array_new_with_free_func(free_finding));
	told = triggers_find_death(s);
	incidents_find_oom_kills(s, told);

	if (is_storm_first)
		list_add(report->findings, &storm, sizeof(storm));

	/* Why it was slow comes before how it ended, if it was slow. */
	is_killing_first = !has_alarm(report);
	if (is_killing_first)
		incidents_find_killing(s, told);
	find_causes(s, incidents_find_deadlocks(s));
	if (storm.kind && !is_storm_first)
		list_add(report->findings, &storm, sizeof(storm));
	if (!is_killing_first)
		incidents_find_killing(s, told);
	find_throttling(report);
	if (report->lost)
		find_loss(report);
	find_omissions(s);
	triggers_note_others(s);
}
