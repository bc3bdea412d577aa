// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/holdups.h"

/*
 * Daemons keep connections open for years, so a wait on one counts only with some
 * sign that an answer was due.
 */
static bool awaits_answer(const struct walk *w, const struct waiting *waiting)
{
	const struct span *span = &waiting->span;
	const struct thread *server =
		waiting->waker ?: habits_other_end(w->habits, waiting);
	bool is_answered = waiting_is_answered(waiting);

	if (habits_of(w->habits, waiting->thread)->serves)
		return is_answered || !waiting->class.is_epoll;
	if (!waiting->class.is_poll || waiting->thread->process->start >= 0)
		return true;
	if (w->scope == WALK_WORK &&
	    (is_answered || waiting->wait->nr_objects == 1))
		return true;
	return server && habits_is_busy(w->habits, server, span);
}

bool is_held_up(const struct walk *w, const struct waiting *waiting)
{
	const struct span *span = &waiting->span;

	if (habits_is_idle(w->habits, waiting))
		return false;
	/* Any machine has a stopped job, or a pager's pipe, that nobody is waiting for. */
	if (w->scope == WALK_HOLDUPS && waiting->ending == STILL_WAITING &&
	    !span->row && !state_is_blocked(state_in(span->data)) &&
	    !waiting->wait->owner)
		return false;
	if (w->scope == WALK_HOLDUPS && waiting->class.kind == WAIT_TIMER &&
	    !habits_of(w->habits, waiting->thread)->serves &&
	    !waiting->thread->markers)
		return false;
	return !object_is_client(waiting->class.object) ||
	       awaits_answer(w, waiting);
}
