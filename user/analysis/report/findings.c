// SPDX-License-Identifier: GPL-2.0-only
/* The few sentences that lead a report: what, how much of the whole, who, and what next. */

#include <inttypes.h>
#include <signal.h>

#include "analysis/report/phrases.h"
#include "analysis/report/survey.h"
#include "base/units.h"

#define CAUSES_MAX 4

#define FATES_MAX 3
/* Of a deadlock's threads, so many are named. */
#define STUCK_SHOWN 6
#define THROTTLED_MIN_NS 5000000
#define MENTIONED_MIN_NS 20000000
/* Threads that had work for less than this part of their time were idle. */
#define IDLE_PART 20

#define SAY g_string_append_printf

static const char *const advice[NR_VERDICTS] = {
	[VERDICT_RUNNING] = "--profile shows where the time went.",
	[VERDICT_SERIAL] = "Split that step, or start it sooner.",
	[VERDICT_LOCK] = "--off-cpu shows where the lock is taken.",
	[VERDICT_FSYNC] = "Sync less often, or use a faster or quieter disk.",
	[VERDICT_DISK] = "-e @default,@io,@fs shows more of the I/O.",
	[VERDICT_SLEEP] = "--off-cpu shows where it sleeps.",
	[VERDICT_TIMEOUT] = "See why no answer comes.",
	[VERDICT_NETWORK] = "Look at the other end, and at the network.",
	[VERDICT_HANG] = "See why the other end does not answer.",
	[VERDICT_CONTENTION] = "Give it more CPUs, or a higher priority.",
	[VERDICT_THROTTLED] = "Raise that limit.",
	[VERDICT_MEMORY] =
		"Give it more memory; --heap user shows what takes it.",
	[VERDICT_STOPPED] = "See why it was stopped.",
	[VERDICT_FROZEN] = "See why it was frozen.",
	[VERDICT_INTERRUPTS] =
		"Move it or them to another CPU; -e @default,@irq shows each.",
	[VERDICT_FAULTS] =
		"Reuse memory, or use huge pages; --profile shows where.",
	[VERDICT_HYPERVISOR] =
		"The host is short of CPUs, or limits this guest.",
	[VERDICT_STALL] = "--off-cpu shows the kernel's stack.",
	[VERDICT_WAIT] = "--off-cpu shows where it waits.",
};

static GString *new_text(void)
{
	return g_string_new(NULL);
}

/* Takes @text. */
static struct finding *add(struct report *report, struct finding finding,
			   GString *text)
{
	finding.text = g_string_free(text, FALSE);
	return list_add(report->findings, &finding, sizeof(finding));
}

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
		SAY(text, "%s's %s%s", subject_name(e),
		    e->kind == SUBJECT_TRIGGER ? "wait of " : "", whole.text);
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

static void say_advice(GString *text, const struct model *model,
		       const struct cause *cause)
{
	for (unsigned int i = 0; i < cause->length; i++) {
		const struct link *link = &cause->chain[i];

		if (link->step->key.kind == WAIT_SIGNAL && link->peer &&
		    link->peer->process != link->thread->process &&
		    link->peer->process->name == link->thread->process->name) {
			SAY(text,
			    " The processes of a server hand over locks by signal, so see what %s[%u] holds.",
			    THREAD_ARGS(model, link->peer));
			return;
		}
	}
	SAY(text, " %s",
	    cause_end(cause)->step->key.kind == STEP_CPU_IDLE ?
		    "A quota that the trace lacks, a deep idle state or a hypervisor can do that." :
		    advice[cause->verdict]);
}

static void find_cause(struct report *report, const struct cause *cause)
{
	GString *text = new_text();

	say_cause(text, report, cause);
	if (cause->is_alarm || cause->verdict == VERDICT_RUNNING)
		say_advice(text, report->model, cause);
	add(report, about_cause(report, cause), text);
}

static bool is_news(const struct explanation *e, const struct cause *cause)
{
	return cause->verdict != VERDICT_UNKNOWN &&
	       cause_share(e, cause) >= CAUSE_SHARE_MIN;
}

static const struct cause *first_known(const struct explanation *e)
{
	const struct cause *cause;

	for_each_of(cause, e->causes, 0)
		if (cause->verdict != VERDICT_UNKNOWN && cause->weight > 0)
			return cause;
	return NULL;
}

static void say_no_path(GString *text, const struct survey *s)
{
	const struct explanation *e = s->report->explanation;

	if (e->kind == SUBJECT_REQUESTS && !e->requests.count)
		SAY(text, "No thread has a finished slice that matches '%s'.",
		    s->query->slices);
	else
		SAY(text,
		    "The trace does not show when %s ran, so it cannot say why anything was slow.",
		    e->kind == SUBJECT_MACHINE ? "threads" :
						 "the selected tasks");
}

/* Returns the cause that it has told of, if any. */
static const struct cause *find_nothing(struct survey *s)
{
	struct report *report = s->report;
	const struct explanation *e = report->explanation;
	const struct cause *cause = first_known(e);
	struct finding finding = { "none", .duration = -1 };
	bool is_many = e->kind == SUBJECT_TASKS || e->kind == SUBJECT_MACHINE;
	const char *seen =
		e->unknown > e->whole / 10 ? " in what the trace shows" : "";
	GString *text = new_text();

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
	} else if (cause->verdict == VERDICT_RUNNING && cause->length <= 2 &&
		   cause->chain->step->key.kind == STEP_RUNNING) {
		say_cause(text, report, cause);
		SAY(text, " Nothing held it up%s; %s", seen,
		    advice[VERDICT_RUNNING]);
	} else {
		SAY(text, "Nothing stood out%s. The most was ", seen);
		say_cause(text, report, cause);
	}

	if (cause) {
		finding = about_cause(report, cause);
		finding.kind = "none";
	}
	add(report, finding, text);
	return cause;
}

static bool has_alarm(const struct report *report)
{
	const struct finding *finding;
	const struct cause *cause;

	for_each_of(finding, report->findings, 0)
		if (finding->is_alarm)
			return true;
	for_each_of(cause, report->explanation->causes, 0)
		if (cause->is_alarm)
			return true;
	return false;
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

/* Whether it is of the subject, or something that the subject waited for. */
static bool concerns(const struct explanation *e, const struct process *process)
{
	const struct cause *cause;

	if (e->members[process->id])
		return true;
	for_each_of(cause, e->causes, 0)
		for (unsigned int i = 0; is_news(e, cause) && i < cause->length;
		     i++)
			if (cause->chain[i].peer &&
			    cause->chain[i].peer->process == process)
				return true;
	return false;
}

static void say_stuck(GString *text, const struct model *model,
		      const struct deadlock *deadlock)
{
	unsigned int count = deadlock->waits->len;

	for (unsigned int i = 0; i < count; i++) {
		const struct waiting *waiting =
			&g_array_index(deadlock->waits, struct waiting, i);

		if (i >= STUCK_SHOWN - 1 && i + 1 < count)
			continue;
		if (i >= STUCK_SHOWN)
			SAY(text, "; %u more do so", count - STUCK_SHOWN);
		SAY(text, i ? "; " : " ");
		phrase_thread(text, model, waiting->thread);
		SAY(text, " waits ");
		phrase_wait(text, model, waiting);
	}
}

static void add_stuck(struct survey *s, const struct deadlock *deadlock,
		      bool is_proven)
{
	const struct waiting *first =
		&g_array_index(deadlock->waits, struct waiting, 0);
	int64_t length = surveyed(s, deadlock->start, deadlock->end);
	GString *text = new_text();

	if (is_proven)
		SAY(text,
		    "A deadlock, for %s of %s:", format_duration(length).text,
		    format_duration(s->to - s->from).text);
	else
		SAY(text,
		    "All %u threads of %s[%u] were blocked for %s of %s, and may be in a deadlock:",
		    deadlock->waits->len,
		    PROCESS_ARGS(s->model, first->thread->process),
		    format_duration(length).text,
		    format_duration(s->to - s->from).text);
	say_stuck(text, s->model, deadlock);
	SAY(text, ". %s A debugger shows where each waits.",
	    is_proven ? "Take the locks in one order." :
			"Who holds those is unknown.");
	add(s->report,
	    (struct finding){ is_proven ? "deadlock" : "hang",
			      deadlock->start - s->model->facts.start, length,
			      first->thread->process, first->thread,
			      first->wait->owner, true, length, s->to - s->from,
			      .deadlock = deadlock },
	    text);
}

/* The process that the first cause ends in, or else the only one of the subject. */
static const struct process *suspect_of(const struct explanation *e)
{
	const struct cause *cause = first_known(e);

	if (cause && cause->is_alarm && cause_end(cause)->thread)
		return cause_end(cause)->thread->process;
	return e->kind == SUBJECT_MACHINE ? NULL : e->process;
}

static bool find_deadlocks(struct survey *s)
{
	const struct explanation *e = s->report->explanation;
	GPtrArray *all = survey_keep(s, deadlocks_find(&e->habits, s->to));
	const struct process *suspect = suspect_of(e);
	const struct deadlock *deadlock;
	unsigned int count = 0;

	for_each_of(deadlock, all, 0) {
		const struct waiting *waits = (void *)deadlock->waits->data;

		if (surveyed(s, deadlock->start, deadlock->end) &&
		    concerns(e, waits->thread->process) && count++ < FATES_MAX)
			add_stuck(s, deadlock, true);
	}
	if (count > FATES_MAX)
		g_ptr_array_add(s->report->notes,
				g_strdup_printf("There are %u more deadlocks.",
						count - FATES_MAX));
	if (count || !suspect ||
	    !(deadlock = deadlock_suspect(&e->habits, suspect, s->to, all)))
		return count;
	add_stuck(s, deadlock, false);
	return true;
}

static void add_oom_kill(struct survey *s, const struct oom_kill *kill)
{
	GString *text = new_text();

	SAY(text, "%s[%u] was killed for lack of memory, after %s",
	    PROCESS_ARGS(s->model, kill->victim),
	    format_duration(kill->time - s->model->facts.start).text);
	/* What it holds can be more than a cgroup's limit, as others pay for shared pages. */
	if (kill->resident && kill->scope != OOM_CGROUP)
		SAY(text, ", holding %s", format_size(kill->resident).text);
	if (kill->scope == OOM_CGROUP)
		SAY(text, ": the cgroup %s was at its limit",
		    model_text(s->model, kill->cgroup));
	else if (kill->scope == OOM_MACHINE)
		SAY(text, ": the machine had used all");
	if (kill->scope && kill->limit)
		SAY(text, " of %s", format_size(kill->limit).text);
	SAY(text, ". %s", advice[VERDICT_MEMORY]);
	add(s->report,
	    (struct finding){ "oom", kill->time - s->model->facts.start, 0,
			      kill->victim, kill->victim->leader,
			      kill->allocator, .is_alarm = true },
	    text);
}

static void find_oom_kills(struct survey *s)
{
	const struct oom_kill *kill;
	unsigned int count = 0;

	for_each_of(kill, s->model->fates.oom_kills, 0)
		if (kill->time >= s->from && kill->time <= s->to &&
		    concerns(s->report->explanation, kill->victim) &&
		    count++ < FATES_MAX)
			add_oom_kill(s, kill);
	if (count > FATES_MAX)
		g_ptr_array_add(
			s->report->notes,
			g_strdup_printf("The OOM killer struck %u more times.",
					count - FATES_MAX));
}

/* Signals by which people end a program on purpose are no news. */
static void find_killing(struct survey *s)
{
	const struct process *process = s->report->explanation->process;
	const struct fate *fate = process ? fate_of(&s->model->fates, process) :
					    NULL;
	GString *text;

	if (!fate || fate->kind != FATE_SIGNALLED || fate->time > s->to ||
	    s->report->explanation->kind == SUBJECT_MACHINE ||
	    fate->signal == SIGINT || fate->signal == SIGTERM)
		return;

	text = new_text();
	SAY(text, "%s[%u] was killed by SIG%s", PROCESS_ARGS(s->model, process),
	    sigabbrev_np(fate->signal) ?: "?");
	if (fate->sender) {
		SAY(text, " from ");
		phrase_thread(text, s->model, fate->sender);
	}
	SAY(text, ", after %s.",
	    format_duration(fate->time - s->model->facts.start).text);
	add(s->report,
	    (struct finding){ "killed", fate->time - s->model->facts.start, 0,
			      process, process->leader, fate->sender,
			      .is_alarm = true },
	    text);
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
		text = new_text();
		SAY(text,
		    "%s[%u] was throttled by the CPU quota of %s: %s in all, and %s at worst.",
		    THREAD_ARGS(report->model, wait->thread), worst->cgroup,
		    format_duration(worst->total.of[USE_THROTTLED]).text,
		    format_duration(wait->duration).text);
		add(report,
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
	GString *text = new_text();

	SAY(text, "%" PRId64 " events were lost, so the figures are incomplete",
	    report->lost);
	add(report,
	    (struct finding){ "loss", gap ? gap->start : 0,
			      .duration = gap ? gap->duration : -1 },
	    text);
}

static void free_finding(void *finding)
{
	g_free(((struct finding *)finding)->text);
	g_free(finding);
}

void report_findings(struct survey *s)
{
	struct report *report = s->report;
	bool is_killing_first;

	report->findings =
		survey_keep(s, g_ptr_array_new_with_free_func(free_finding));
	find_oom_kills(s);

	/* Why it was slow comes before how it ended, if it was slow. */
	is_killing_first = !has_alarm(report);
	if (is_killing_first)
		find_killing(s);
	find_causes(s, find_deadlocks(s));
	if (!is_killing_first)
		find_killing(s);
	find_throttling(report);
	if (report->lost)
		find_loss(report);
}
