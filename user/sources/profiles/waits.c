// SPDX-License-Identifier: GPL-2.0-only

#include "sources/profiles/event.h"
#include "sources/profiles/waits.h"
#include "wire/vocabulary.h"

/* Where the program called into the library that made the system call. */
static const struct frame *site_of(const struct stack *stack)
{
	struct frame *const *user = stack->frames + stack->nr_kernel;
	unsigned int count = stack->depth - stack->nr_kernel;

	count -= count && stack->end != STACK_WHOLE;
	for (unsigned int i = 1; i < count; i++)
		if (user[i]->image != user[0]->image)
			return user[i];
	return count ? user[0] : NULL;
}

static const char *name_of(const struct profile_event *event)
{
	return event->in_scheduler < event->stack->nr_kernel ?
		       event->stack->frames[event->in_scheduler]->function :
		       "wait";
}

static const char *waker_of(struct tasks *tasks, uint32_t waker, uint64_t time)
{
	uint64_t until;

	if (waker == RINGSIDE_WOKEN_BY_IRQ)
		return "<interrupt>";
	return waker ? tasks_name_at(tasks, waker, time, &until) : TASK_UNNAMED;
}

void waits_write(struct tracks *tracks, struct tasks *tasks,
		 const struct merged_record *record, uint64_t start)
{
	const struct profile_event *event = record->data;
	struct task *task = tasks_find(tasks, record->tid);
	uint64_t end = record->time, track;
	uint64_t begin = MIN(MAX(end - event->weight, start), end);

	/* Described at the end: at the beginning, the tid may be another's. */
	track = tracks_under_thread(tracks, end, task, TASK_TRACK_OFF_CPU);
	tracks_begin_from(
		tracks, track, begin, CATEGORY_OFF_CPU, name_of(event),
		NOTES(NUMBER_NOTE(ARG_TID, record->tid),
		      NUMBER_NOTE("waker_tid",
				  event->waker == RINGSIDE_WOKEN_BY_IRQ ?
					  0 :
					  event->waker),
		      TEXT_NOTE("waker", waker_of(tasks, event->waker, end))),
		&(struct slice_origin){ event->stack, site_of(event->stack),
					end - begin });
	tracks_end(tracks, track, end, NULL);
}
