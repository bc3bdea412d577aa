// SPDX-License-Identifier: GPL-2.0-only
/* What the page draws beside the rows, as JSON: a critical path, and a flame graph. */

#include "analysis/json/describe.h"

#define CAUSES_MAX 12

static json_t *describe_cause(const struct trail *trail,
			      const struct cause *cause)
{
	g_autofree char *text = trail_phrase(trail, cause);
	json_t *to = json_object();

	json_put_text(to, "kind", verdict_name(cause->verdict));
	json_put_text(to, "text", text);
	json_put_number(to, "total_ns", cause->total);
	json_put_number(to, "count", cause->count);
	return to;
}

/* The longest of its end, on the thread that the path had come to. */
static void put_example(json_t *to, const struct model *model,
			const struct cause *cause)
{
	const struct example *example = &cause_end(cause)->step->example;

	if (example->thread && model_of(example->thread) == model &&
	    example->length) {
		json_put_number(to, "itid", example->thread->id);
		describe_time(to, model, example->start,
			      example->start + example->length);
	} else if (cause->worst.thread) {
		json_put_number(to, "itid", cause->worst.thread->id);
		describe_time(to, model, cause->worst.start, cause->worst.end);
	}
}

json_t *describe_trail(const struct trail *trail)
{
	const struct explanation *e = trail->report->explanation;
	const struct model *model = trail->report->model;
	json_t *to = describe_thread(json_object(), model, trail->query.thread);
	json_t *threads = json_put(to, "threads", json_array());
	json_t *causes = json_put(to, "causes", json_array()), *each;
	const struct thread *thread;
	const struct cause *cause;

	for_each_of(thread, trail->threads, 0)
		json_array_append_new(threads, json_integer(thread->id));
	for_each_of(cause, e->causes, 0) {
		if (cause_at == CAUSES_MAX)
			break;
		json_array_append_new(causes,
				      each = describe_cause(trail, cause));
		put_example(each, model, cause);
	}
	json_put_number(to, "other_threads", trail->nr_others);
	json_put_number(to, "whole_ns", e->whole);
	json_put(to, "notes", json_text_list(trail->report->notes));
	return to;
}

static json_t *describe_leg(const struct model *model, const struct leg *leg)
{
	json_t *to = describe_thread(json_object(), model, leg->thread);

	json_put_text(to, "object", leg->object);
	if (leg->rival)
		json_put_text(to, "rival", model_text(model, leg->rival->name));
	return to;
}

/* There can be one for each pixel of each row, so they are arrays and not objects. */
json_t *describe_legs(const struct model *model, const GArray *legs,
		      int64_t wide)
{
	json_t *list = json_array();

	for (unsigned int i = 0; i < legs->len; i++) {
		const struct leg *leg = &g_array_index(legs, struct leg, i);

		json_array_append_new(
			list,
			json_pack("[IIIso*]",
				  (json_int_t)(leg->start - model->facts.start),
				  (json_int_t)(leg->end - leg->start),
				  (json_int_t)(model_of(leg->thread) == model ?
						       leg->thread->id :
						       0),
				  step_kind_name(leg->kind),
				  leg->end - leg->start >= wide ?
					  describe_leg(model, leg) :
					  NULL));
	}
	return list;
}

static json_t *describe_frame(const struct model *model,
			      const struct flame_frame *frame,
			      const bool *marks)
{
	json_t *to = json_object();

	json_put_number(to, "parent", frame->parent);
	json_put_number(to, "id", frame->name);
	json_put_text(to, "name", model_text(model, frame->name));
	json_put_number(to, "weight", frame->weight);
	json_put_number(to, "self", frame->self);
	if (frame->folded)
		json_put_number(to, "folded", frame->folded);
	if (frame->folds_a_mark)
		json_put(to, "folds_a_match", json_true());
	if (marks && marks[frame->name])
		json_put(to, "matches", json_true());
	return to;
}

json_t *describe_flame(const struct profile *profile, const struct flame *flame,
		       const bool *marks)
{
	json_t *to = json_object(),
	       *frames = json_put(to, "frames", json_array());

	for (unsigned int i = 0; i < flame->frames->len; i++)
		json_array_append_new(
			frames,
			describe_frame(profile->model,
				       &g_array_index(flame->frames,
						      struct flame_frame, i),
				       marks));
	json_put_number(to, "total", flame->total);
	json_put_number(to, "matched", flame->marked);
	json_put(to, "notes", json_text_list(profile->notes));
	return to;
}
