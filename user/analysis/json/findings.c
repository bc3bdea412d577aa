// SPDX-License-Identifier: GPL-2.0-only
/* The findings, and the explanation behind them, as JSON. */

#include <math.h>

#include "analysis/json/describe.h"

static json_t *add_object(json_t *array)
{
	json_t *object = json_object();

	json_array_append_new(array, object);
	return object;
}

static void put_task(json_t *to, const char *key, const struct model *model,
		     const struct thread *thread)
{
	json_put(to, key,
		 thread ? describe_thread(json_object(), model, thread) :
			  json_null());
}

static void put_ending(json_t *to, uint8_t ending)
{
	if (ending)
		json_put_text(to, "ended_by",
			      ending == STILL_WAITING ? "nothing" :
							ending_code(ending));
}

static void put_link(json_t *to, const struct model *model,
		     const struct link *link)
{
	const struct step *step = link->step;
	const struct example *example = &step->example;

	if (link->thread)
		describe_thread(to, model, link->thread);
	json_put_text(to, "kind", step_kind_name(step->key.kind));
	json_put_text(to, "object", model_text(model, example->name));
	put_task(to, "peer", model, link->peer);
	json_put(to, "inferred", json_boolean(step->key.is_inferred));
	json_put_number(to, "total_ns", step->total);
	put_ending(to, example->ending);
	if (step->key.kind == STEP_SHARED) {
		json_put_number(to, "connections", example->connections);
		json_put_number(to, "idle_percent", example->idle_percent);
	}
}

static void put_chain(json_t *to, const struct model *model,
		      const struct cause *cause)
{
	json_t *chain = json_put(to, "chain", json_array());

	for (unsigned int i = 0; cause && i < cause->length; i++)
		put_link(add_object(chain), model, &cause->chain[i]);
}

static void put_stuck(json_t *to, const struct model *model,
		      const struct waiting *waiting)
{
	const struct wait_object *object = waiting->class.object;

	describe_thread(to, model, waiting->thread);
	json_put_text(to, "kind", step_kind_name(waiting->class.kind));
	json_put_text(to, "object",
		      model_text(model, object ? object->name : 0));
	put_task(to, "peer", model, waiting->wait->owner);
	json_put(to, "inferred", json_false());
	json_put_number(to, "total_ns",
			waiting->span.end - waiting->span.start);
	put_ending(to, waiting->ending);
}

static void put_finding(json_t *to, const struct report *report,
			const struct finding *finding)
{
	const struct model *model = report->model;
	int64_t whole = finding->whole;
	const GArray *stuck = finding->deadlock ? finding->deadlock->waits :
						  NULL;

	json_put_text(to, "kind", finding->kind);
	json_put_text(to, "text", finding->text);
	json_put(to, "alarm", json_boolean(finding->is_alarm));
	json_put(to, "share",
		 json_real(round(1000 * (double)finding->total /
				 (double)MAX(whole, 1)) /
			   1000));
	json_put_number(to, "total_ns", finding->total);
	json_put_number(to, "whole_ns", whole);
	if (finding->duration >= 0) {
		json_put_number(to, "start_ns", finding->start);
		json_put_number(to, "duration_ns", finding->duration);
	}
	if (finding->process) {
		json_put_number(to, "pid", finding->process->pid);
		json_put_number(to, "ipid", finding->process->id);
	}
	if (finding->thread) {
		json_put_number(to, "tid", finding->thread->tid);
		json_put_number(to, "itid", finding->thread->id);
	}
	put_task(to, "culprit", model, finding->culprit);
	put_chain(to, model, finding->cause);
	for (unsigned int i = 0; stuck && i < stuck->len; i++)
		put_stuck(add_object(json_object_get(to, "chain")), model,
			  &g_array_index(stuck, struct waiting, i));
}

/* Those past @top are added up as one, so the list still makes the whole. */
static json_t *describe_causes(const struct explanation *e, unsigned int top)
{
	json_t *causes = json_array(), *each;
	const struct cause *cause;
	int64_t rest = 0;

	for_each_of(cause, e->causes, 0) {
		if (cause_at >= top) {
			rest = MIN(rest + cause->total, TIME_MAX);
			continue;
		}
		each = add_object(causes);
		json_put_text(each, "kind", verdict_name(cause->verdict));
		json_put_number(each, "total_ns", cause->total);
		json_put_number(each, "count", cause->count);
		put_chain(each, e->habits.model, cause);
	}
	if (rest)
		json_array_append_new(causes,
				      json_pack("{ss sI}", "kind", "other",
						"total_ns", (json_int_t)rest));
	return causes;
}

static json_t *describe_requests(const struct requests *requests)
{
	json_t *to = json_object();

	json_put_number(to, "count", requests->count);
	json_put_number(to, "unfinished", requests->unfinished);
	json_put_number(to, "least_ns", requests->least);
	json_put_number(to, "median_ns", requests->median);
	json_put_number(to, "p90_ns", requests->p90);
	json_put_number(to, "p99_ns", requests->p99);
	json_put_number(to, "worst_ns", requests->worst);
	json_put_number(to, "slow", requests->nr_slow);
	json_put_number(to, "slow_mean_ns", requests->slow);
	return to;
}

static json_t *describe_subject(const struct explanation *e, unsigned int top)
{
	json_t *to = json_object();

	json_put_text(to, "kind", subject_kind_name(e->kind));
	if (e->thread && e->nr_threads == 1 && e->kind != SUBJECT_MACHINE)
		describe_thread(to, e->habits.model, e->thread);
	json_put_number(to, "whole_ns", e->whole);
	json_put_number(to, "idle_ns", e->idle);
	json_put_number(to, "unknown_ns", e->unknown);
	json_put(to, "is_estimate", json_boolean(e->is_estimate));
	json_put(to, "causes", describe_causes(e, top));
	if (e->kind == SUBJECT_REQUESTS)
		json_put(to, "requests", describe_requests(&e->requests));
	return to;
}

json_t *describe_findings(json_t *object, const struct report *report)
{
	json_t *findings = json_put(object, "findings", json_array());
	const struct finding *finding;

	for_each_of(finding, report->findings, 0)
		put_finding(add_object(findings), report, finding);
	json_put(object, "notes", json_text_list(report->notes));
	json_put(object, "subject",
		 describe_subject(report->explanation, report->top));
	return object;
}
