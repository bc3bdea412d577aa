// SPDX-License-Identifier: GPL-2.0-only

#include <signal.h>

#include "analysis/report/advice.h"
#include "analysis/report/incidents.h"
#include "analysis/report/phrases.h"
#include "base/units.h"

#define FATES_MAX 3
/* Of a deadlock's threads, so many are named. */
#define STUCK_SHOWN 6

#define SAY g_string_append_printf

/* Whether it is of the subject, or something that the subject waited for. */
static bool concerns(const struct explanation *e, const struct process *process)
{
	const struct cause *cause;

	if (e->members[process->id])
		return true;
	for_each_of(cause, e->causes, 0)
		for (unsigned int i = 0;
		     cause_share(e, cause) >= CAUSE_SHARE_MIN &&
		     i < cause->length;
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
	GString *text = g_string_new(NULL);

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
	finding_add(s->report,
		    (struct finding){ is_proven ? "deadlock" : "hang",
				      deadlock->start - s->model->facts.start,
				      length, first->thread->process,
				      first->thread, first->wait->owner, true,
				      length, s->to - s->from,
				      .deadlock = deadlock },
		    text);
}

/* The process that the first cause ends in, or else the only one of the subject. */
static const struct process *suspect_of(const struct explanation *e)
{
	const struct cause *cause = explanation_first(e);

	if (cause && cause->is_alarm && cause_end(cause)->thread)
		return cause_end(cause)->thread->process;
	return e->kind == SUBJECT_MACHINE ? NULL : e->process;
}

bool incidents_find_deadlocks(struct survey *s)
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
		survey_note(s, "There are %u more deadlocks.",
			    count - FATES_MAX);
	if (count || !suspect ||
	    !(deadlock = deadlock_suspect(&e->habits, suspect, s->to, all)))
		return count;
	add_stuck(s, deadlock, false);
	return true;
}

void incidents_add_oom_kill(struct survey *s, const struct oom_kill *kill)
{
	GString *text = g_string_new(NULL);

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
	SAY(text, ". %s", advice_for(VERDICT_MEMORY));
	finding_add(s->report,
		    (struct finding){ "oom", kill->time - s->model->facts.start,
				      0, kill->victim, kill->victim->leader,
				      kill->allocator, .is_alarm = true },
		    text);
}

void incidents_find_oom_kills(struct survey *s, const struct process *told)
{
	const struct oom_kill *kill;
	unsigned int count = 0;

	for_each_of(kill, s->model->fates.oom_kills, 0)
		if (kill->time >= s->from && kill->time <= s->to &&
		    kill->victim != told &&
		    concerns(s->report->explanation, kill->victim) &&
		    count++ < FATES_MAX)
			incidents_add_oom_kill(s, kill);
	if (count > FATES_MAX)
		survey_note(s, "The OOM killer struck %u more times.",
			    count - FATES_MAX);
}

void incidents_find_killing(struct survey *s, const struct process *told)
{
	const struct process *process = s->report->explanation->process;
	const struct fate *fate = process ? fate_of(&s->model->fates, process) :
					    NULL;
	GString *text;

	if (!fate || process == told || fate->kind != FATE_SIGNALLED ||
	    fate->time > s->to ||
	    s->report->explanation->kind == SUBJECT_MACHINE ||
	    fate->signal == SIGINT || fate->signal == SIGTERM)
		return;

	text = g_string_new(NULL);
	SAY(text, "%s[%u] was killed by SIG%s", PROCESS_ARGS(s->model, process),
	    sigabbrev_np(fate->signal) ?: "?");
	if (fate->sender) {
		SAY(text, " from ");
		phrase_thread(text, s->model, fate->sender);
	}
	SAY(text, ", after %s.",
	    format_duration(fate->time - s->model->facts.start).text);
	finding_add(s->report,
		    (struct finding){ "killed",
				      fate->time - s->model->facts.start, 0,
				      process, process->leader, fate->sender,
				      .is_alarm = true },
		    text);
}
