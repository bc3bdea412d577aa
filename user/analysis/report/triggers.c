// SPDX-License-Identifier: GPL-2.0-only

#include <sys/wait.h>

#include "analysis/report/advice.h"
#include "analysis/report/incidents.h"
#include "analysis/report/phrases.h"
#include "analysis/report/triggers.h"
#include "base/units.h"
#include "wire/vocabulary.h"

#define OTHERS_SHOWN 3
#define SLICE_TRIGGER "slice:"

#define SAY g_string_append_printf

/* As --trigger names it. */
static char *text_of(const struct model *model, const struct slice *trigger)
{
	const char *name = model_text(model, trigger->name);

	if (g_str_has_prefix(name, TRIGGER_PREFIX))
		name += strlen(TRIGGER_PREFIX);
	return g_strndup(name, strlen(name) -
				       (g_str_has_suffix(name, TRIGGER_MISSED) ?
						strlen(TRIGGER_MISSED) :
						0));
}

/* The trigger has its thread's name, even where the file is too short to. */
static void say_victim(GString *text, const struct model *model,
		       const struct slice *trigger)
{
	const struct process *process = trigger->thread->process;
	const char *name = model_text(model, process->name);

	if (!trigger->thread->id)
		SAY(text, "A process");
	else
		SAY(text, "%s[%u]",
		    *name ? name : slice_text(model, trigger, ARG_COMM),
		    process->pid);
}

static void say_signal(GString *text, int status, bool is_crash)
{
	const char *name = sigabbrev_np(WTERMSIG(status));

	SAY(text, is_crash ? " crashed with " : " was killed by ");
	if (name)
		SAY(text, "SIG%s", name);
	else
		SAY(text, "signal %d", WTERMSIG(status));
}

static void say_ending(GString *text, const struct model *model,
		       const struct slice *trigger, const struct thread *sender,
		       bool is_crash)
{
	int status = (int)slice_number(model, trigger, ARG_STATUS);
	const struct thread *thread = trigger->thread;

	if (WIFSIGNALED(status))
		say_signal(text, status, is_crash);
	else if (status)
		SAY(text, " exited with status %d", WEXITSTATUS(status));
	else
		SAY(text, is_crash ? " crashed" : " exited");

	if (is_crash && thread->id && thread != thread->process->leader)
		SAY(text, " in its thread %s[%u]", THREAD_ARGS(model, thread));
	if (sender) {
		SAY(text, ", sent by ");
		phrase_thread(text, model, sender);
	}
	SAY(text, ".");
}

/* Who else sent the signal that it died of, if the trace has that. */
static const struct thread *sender_of(const struct model *model,
				      const struct slice *trigger)
{
	const struct process *process = trigger->thread->process;
	const struct fate *fate = fate_of(&model->fates, process);

	return fate->sender && fate->sender->process != process &&
			       fate->signal ==
				       WTERMSIG(slice_number(model, trigger,
							     ARG_STATUS)) ?
		       fate->sender :
		       NULL;
}

static void add_death(struct survey *s, const struct slice *trigger,
		      const char *kind)
{
	const struct thread *thread = trigger->thread->id ? trigger->thread :
							    NULL;
	const struct thread *sender = sender_of(s->model, trigger);
	GString *text = g_string_new(NULL);

	say_victim(text, s->model, trigger);
	if (!strcmp(kind, "oom"))
		SAY(text, " was killed for lack of memory. %s",
		    advice_for(VERDICT_MEMORY));
	else
		say_ending(text, s->model, trigger, sender,
			   !strcmp(kind, "crash"));
	finding_add(s->report,
		    (struct finding){ kind,
				      trigger->start - s->model->facts.start, 0,
				      thread ? thread->process : NULL, thread,
				      sender, .is_alarm = true },
		    text);
}

const struct process *triggers_find_death(struct survey *s)
{
	static const char *const kinds[] = { "crash", "exit", "oom" };
	const struct slice *trigger = s->model->trigger;
	g_autofree char *text = NULL;
	const struct oom_kill *kill;

	/* A snapshot's own trigger counts even if it is just past the last event. */
	if (!trigger || !is_wanted(s, trigger->thread) ||
	    trigger->start < s->from ||
	    MIN(trigger->start, s->model->facts.end) > s->to)
		return NULL;

	text = text_of(s->model, trigger);
	kill = fate_of(&s->model->fates, trigger->thread->process)->oom_kill;
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		if (strcmp(text, kinds[i]) != 0)
			continue;
		if (kill)
			incidents_add_oom_kill(s, kill);
		else
			add_death(s, trigger, kinds[i]);
		return trigger->thread->process;
	}
	return NULL;
}

static void say_other(GString *text, const struct model *model,
		      const struct slice *trigger)
{
	g_autofree char *why = text_of(model, trigger);

	SAY(text, "%s%s", text->len ? ", " : "", why);
	if (trigger->thread->id) {
		SAY(text, " of ");
		say_victim(text, model, trigger);
	}
	SAY(text, " at %s",
	    format_duration(MAX(trigger->start - model->facts.start, 0)).text);
}

void triggers_note_others(struct survey *s)
{
	const GPtrArray *others = s->model->other_triggers;
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned int i = 0; i < MIN(others->len, OTHERS_SHOWN); i++)
		say_other(text, s->model, others->pdata[i]);
	if (others->len > OTHERS_SHOWN)
		SAY(text, ", and %u more", others->len - OTHERS_SHOWN);
	if (others->len)
		survey_note(s, "Other triggers fired too: %s.", text->str);
}

void trigger_say_subject(GString *text, const struct model *model)
{
	g_autofree char *why = text_of(model, model->trigger);

	if (g_str_has_prefix(why, SLICE_TRIGGER))
		SAY(text, "slice '%s'", why + strlen(SLICE_TRIGGER));
	else
		SAY(text, strcmp(why, "fsync") ? "wait" : "fsync");
}
