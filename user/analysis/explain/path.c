// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/path.h"

/* A trace of this many states is followed in full, however its threads wait. */
#define CREDIT_MIN 500000

void walk_init(struct walk *w, const struct habits *habits)
{
	const struct model *model = habits->model;

	*w = (struct walk){
		.model = model,
		.habits = habits,
		.frames = g_array_new(FALSE, FALSE, sizeof(struct frame)),
		.depths = g_new0(unsigned int, model->threads->len),
		.visits = g_new0(unsigned int, model->processes->len),
		.credit = CREDIT_MIN,
		.reserve = CREDIT_MIN + (int64_t)model->facts.events / 16,
	};
}

void walk_clear(struct walk *w)
{
	g_array_unref(w->frames);
	g_free(w->depths);
	g_free(w->visits);
}

void path_push(struct walk *w, struct frame frame)
{
	frame.span = (struct span){ .row = NO_ROW };
	frame.shadowed = w->depths[frame.thread->id];
	g_array_append_val(w->frames, frame);
	w->depths[frame.thread->id] = w->frames->len;
	w->visits[frame.thread->process->id]++;
}

void path_pop(struct walk *w)
{
	const struct frame *f = path_top(w);

	w->depths[f->thread->id] = f->shadowed;
	w->visits[f->thread->process->id]--;
	w->time = f->resume ?: w->time;
	g_array_set_size(w->frames, w->frames->len - 1);
}

void path_charge(struct walk *w, struct step *step, int64_t start)
{
	tree_charge(w->tree, step, start, w->time, w->time - start);
	w->time = start;
}

bool path_return_to(struct walk *w, const struct thread *thread)
{
	unsigned int depth = w->depths[thread->id];

	if (!thread->states || depth == w->frames->len ||
	    state_in(strip_at(thread->states, w->time - 1).data) !=
		    STATE_RUNNING)
		return false;
	while (w->frames->len > depth)
		path_pop(w);
	return true;
}

bool path_hand_over(struct walk *w, const struct thread *thread)
{
	struct frame frame = *path_top(w);
	int64_t time = w->time;

	if (walk_is_on_path(w, thread))
		return path_return_to(w, thread);

	path_pop(w);
	w->time = time;
	frame.thread = thread;
	frame.owner = NULL;
	path_push(w, frame);
	return true;
}
