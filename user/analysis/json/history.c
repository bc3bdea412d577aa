// SPDX-License-Identifier: GPL-2.0-only
/* What befell a thread: its detours, its stops, and the end of its process. */

#include "analysis/json/describe.h"
#include "analysis/model/detours.h"

static void add_detour(json_t *totals, const struct model *model, uint32_t data,
		       int64_t time)
{
	static const char *const kinds[1 << DETOUR_BITS] = {
		[DETOUR_CALL] = "call",
		[DETOUR_FAULT] = "fault",
		[DETOUR_RECLAIM] = "reclaim",
		[DETOUR_SWAP] = "swap",
		[DETOUR_INTERRUPT] = "interrupt",
		[DETOUR_HYPERVISOR] = "hypervisor",
	};
	g_autofree char *name =
		g_utf8_make_valid(model_text(model, detour_name(data)), -1);
	const char *kind = kinds[detour_in(data)];
	json_t *by_name = json_object_get(totals, kind) ?:
				  json_put(totals, kind, json_object());

	json_put_number(by_name, name,
			json_integer_value(json_object_get(by_name, name)) +
				time);
}

static void put_detours(json_t *totals, const struct model *model,
			const struct thread *thread)
{
	strip_for_each(detour, thread->detours, 0, INT64_MAX) {
		int64_t from = detour.span.start, to = detour.span.end,
			time = 0;

		strip_for_each(run, thread->states, from, to)
			if (state_in(run.span.data) == STATE_RUNNING)
				time += overlap(run.span.start, run.span.end,
						from, to);
		add_detour(totals, model, detour.span.data, time);
	}
}

static void put_thread(json_t *to, const char *key, const struct model *model,
		       const struct thread *thread)
{
	if (thread)
		json_put(to, key,
			 describe_thread(json_object(), model, thread));
}

static const struct stop *cause_of(const struct model *model,
				   const struct thread *thread,
				   const struct span *span)
{
	if (state_wait(model, span->data)->place == PLACE_FROZEN)
		return freeze_find(&model->fates, model->names, thread,
				   span->start);
	return state_in(span->data) == STATE_STOPPED ?
		       stop_find(&model->fates, thread, span->start) :
		       NULL;
}

static void put_stops(json_t *list, const struct model *model,
		      const struct thread *thread)
{
	strip_for_each(walk, thread->states, 0, INT64_MAX) {
		const struct stop *stop = cause_of(model, thread, &walk.span);
		json_t *to;

		if (!stop)
			continue;
		to = describe_time(json_object(), model, walk.span.start,
				   walk.span.end);
		if (stop->signal)
			json_put_number(to, "signal", stop->signal);
		else
			json_put_text(to, "cgroup",
				      model_text(model, stop->cgroup));
		put_thread(to, "sender", model, stop->sender);
		json_array_append_new(list, to);
	}
}

static void put_oom_kill(json_t *to, const struct model *model,
			 const struct oom_kill *kill)
{
	if (kill->scope == OOM_CGROUP)
		json_put_text(to, "cgroup", model_text(model, kill->cgroup));
	if (kill->limit)
		json_put_number(to, "limit_bytes", (int64_t)kill->limit);
	if (kill->resident)
		json_put_number(to, "resident_bytes", (int64_t)kill->resident);
	put_thread(to, "allocator", model, kill->allocator);
}

static void put_fate(json_t *to, const struct model *model,
		     const struct fate *fate)
{
	json_put_number(to, "time_ns", fate->time - model->facts.start);
	if (fate->kind == FATE_EXITED)
		json_put_number(to, "exit_code", fate->exit_code);
	else
		json_put_number(to, "signal", fate->signal);
	put_thread(to, "sender", model, fate->sender);
	if (fate->oom_kill)
		put_oom_kill(json_put(to, "oom_kill", json_object()), model,
			     fate->oom_kill);
}

json_t *describe_history(json_t *object, const struct model *model,
			 const struct thread *thread)
{
	const struct fate *fate = fate_of(&model->fates, thread->process);
	json_t *detours = json_put(object, "detours_ns", json_object());

	if (thread->detours)
		put_detours(detours, model, thread);
	put_stops(json_put(object, "stops", json_array()), model, thread);
	if (fate->kind)
		put_fate(json_put(object, "fate", json_object()), model, fate);
	return object;
}
