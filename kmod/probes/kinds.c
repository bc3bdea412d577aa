// SPDX-License-Identifier: GPL-2.0-only

#include "probes/kinds.h"
#include "probes/trigger.h"
#include "probes/waits.h"

#define KIND(name)	BIT(RINGSIDE_WAIT_##name)

/* A server that waits for a client or a request is only idle. */
static bool is_idle_server(u8 flags)
{
	return flags & (RINGSIDE_OBJECT_SERVER | RINGSIDE_OBJECT_LISTENER) &&
	       !(flags & RINGSIDE_OBJECT_WRITING);
}

static u32 kinds_of_object(const struct ringside_object *object)
{
	switch (object->type) {
	case RINGSIDE_OBJECT_FUTEX:
		return KIND(FUTEX) | (object->flags & RINGSIDE_OBJECT_MUTEX ? KIND(LOCK) : 0);
	case RINGSIDE_OBJECT_FILE_LOCK:
		return KIND(FILE_LOCK) | KIND(LOCK);
	case RINGSIDE_OBJECT_TCP:
	case RINGSIDE_OBJECT_UDP:
	case RINGSIDE_OBJECT_UNIX:
	case RINGSIDE_OBJECT_SOCKET:
		return is_idle_server(object->flags) ? 0 : KIND(SOCKET);
	case RINGSIDE_OBJECT_PIPE:
		return KIND(PIPE);
	case RINGSIDE_OBJECT_TERMINAL:
		return KIND(TERMINAL);
	case RINGSIDE_OBJECT_FILE:
		return KIND(FILE);
	case RINGSIDE_OBJECT_CHILD:
		return KIND(CHILD);
	case RINGSIDE_OBJECT_TIMER:
		return KIND(TIMER);
	}
	return 0;
}

static u32 kinds_of_site(u16 site)
{
	const struct rs_restarted_calls *calls = &rs_restarted_calls[!!(site & RINGSIDE_SITE_32)];
	u32 kinds = (site & RINGSIDE_SITE_IOWAIT ? KIND(DISK) : 0) |
		    (site & RINGSIDE_SITE_MEMSTALL ? KIND(RECLAIM) : 0);
	u16 nr = site & RINGSIDE_SITE_CALL;

	switch (ringside_site_place(site)) {
	case RINGSIDE_PLACE_FAULT:
		return kinds | KIND(FAULT);
	case RINGSIDE_PLACE_FROZEN:
		return kinds | KIND(FROZEN);
	case RINGSIDE_PLACE_CALL:
		if (nr == calls->nanosleep || nr == calls->clock_nanosleep)
			return kinds | KIND(TIMER);
		if (rs_call_at(site)->kind == RS_CALL_POLL ||
		    rs_call_at(site)->kind == RS_CALL_EPOLL)
			return kinds | KIND(POLL);
	}
	return kinds;
}

bool rs_kinds_try(struct rs_tracer *tr, struct task_struct *task, u64 waited, bool is_woken)
{
	const struct rs_sleeper *sleeper;
	const struct ringside_rule *rule;
	unsigned int i;
	u32 kinds;

	sleeper = rs_waits_describe(tr, task, is_woken ? rs_ending_of(tr, task) :
							 RINGSIDE_ENDING_TIMEOUT);
	kinds = KIND(ANY) | kinds_of_site(sleeper->wait.site);
	for (i = 0; i < sleeper->wait.nr_objects; i++)
		kinds |= kinds_of_object(&sleeper->objects[i].head);

	rs_for_each_rule(rule, tr) {
		struct rs_firing firing = { RINGSIDE_TRIGGER_WAIT, rule->wait, waited };

		if (rule->kind == firing.kind && kinds & BIT(rule->wait) && waited >= rule->limit) {
			rs_trigger_fire(tr, task, &firing);
			return true;
		}
	}
	return false;
}
