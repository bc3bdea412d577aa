// SPDX-License-Identifier: GPL-2.0-only
/* The samples of detours, and reclaim, as slices. detour_strips.c adds them up. */

#include "analysis/load/loader.h"
#include "analysis/model/detours.h"
#include "wire/vocabulary.h"

/* The kernel's tick is never longer. */
#define TICK_MAX_NS 10000000

static enum detour detour_of(const char *event)
{
	static const struct {
		const char *event;
		enum detour detour;
	} kinds[] = { { GENERIC_IN_CALL, DETOUR_CALL },
		      { GENERIC_IN_FAULT, DETOUR_FAULT },
		      { GENERIC_IN_RECLAIM, DETOUR_RECLAIM },
		      { GENERIC_IN_SWAP, DETOUR_SWAP },
		      { GENERIC_IN_HYPERVISOR, DETOUR_HYPERVISOR } };

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (!strcmp(kinds[i].event, event))
			return kinds[i].detour;
	return DETOUR_INTERRUPT;
}

/*
 * Stolen time adds up while a CPU is idle too, and the next tick reports it. More than
 * a tick's worth can be this thread's only if it was running all through it.
 */
static int64_t most_stolen(const struct thread *thread, int64_t time)
{
	return TICK_MAX_NS + (thread->state == STATE_RUNNING ?
				      time - thread->states->last :
				      0);
}

static uint32_t limit_of(struct loader *l, const struct thread *thread)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(l->limits, thread)) ?:
		       names_id(l->names, UNKNOWN_CGROUP);
}

void detours_follow_sample(struct loader *l, const struct trace_event *event)
{
	int64_t length =
		CLAMP(event_number(event, ARG_US), 0, UINT32_MAX) * 1000;
	struct slice *sample = slice_add(l, event, NULL, SLICE_DETOUR,
					 event_text(event, ARG_NAME));

	sample->code = detour_of(event->name);
	if (sample->code == DETOUR_HYPERVISOR)
		length = MIN(length, most_stolen(sample->thread, event->time));
	else if (sample->code == DETOUR_RECLAIM)
		sample->name = limit_of(l, sample->thread);
	sample->value = length;
	l->model->detour_step =
		MAX(l->model->detour_step, MIN(length, TICK_MAX_NS));
}

void detours_follow_limit(struct loader *l, const struct trace_event *event)
{
	g_hash_table_insert(l->limits, tracker_thread(l->tracker, event->tid),
			    GUINT_TO_POINTER(names_id(
				    l->names, event_text(event, ARG_CGROUP))));
}

void detours_begin_reclaim(struct loader *l, const struct trace_event *event)
{
	struct track *track = thread_track(l, event, "kernel");

	slice_open(l, KEY(track),
		   slice_add(l, event, track, SLICE_RECLAIM, "reclaim"));
}

/* The limit is told at about the time of the beginning, in no certain order. */
void detours_end_reclaim(struct loader *l, const struct trace_event *event)
{
	struct slice *slice = slice_close(
		l, KEY(thread_track(l, event, "kernel")), event->time);

	if (slice && slice->sort == SLICE_RECLAIM &&
	    strstr(event->name, "memcg"))
		slice->value = limit_of(l, slice->thread);
}
