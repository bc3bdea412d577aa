// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "cli/ask/question.h"
#include "cli/text.h"

static void print_number(int64_t number)
{
	if (number < 0)
		printf(" %7s", "-");
	else
		printf(" %7" PRId64, number);
}

static void print_track(const struct model *model, const struct track *track)
{
	const struct track_key *key = &track->key;
	const struct process *process = track_process(track);
	g_autoptr(GString) text = g_string_new(model_text(model, key->group));
	g_autofree char *name = NULL;

	g_string_append_printf(text, "%s%s", text->len ? ": " : "",
			       model_text(model, key->name));
	if (track->unit)
		g_string_append_printf(text, " (%s)",
				       model_text(model, track->unit));
	if (process)
		g_string_append_printf(
			text, " of %s",
			model_text(model, key->thread ? key->thread->name :
							process->name));
	name = printable(text->str);

	printf("%6u  %-26s", track->id, row_kind_name(key->kind));
	print_number(key->cpu);
	print_number(process ? (int64_t)process->pid : -1);
	print_number(key->thread ? (int64_t)key->thread->tid : -1);
	printf("  %s\n", name);
}

static json_t *describe_fully(const struct model *model,
			      const struct track *track)
{
	json_t *object = describe_track(model, track);

	return track->key.form == FORM_STATES ?
		       describe_history(object, model, track->key.thread) :
		       object;
}

static int answer(struct question *q)
{
	struct model *model = question_load(q);
	g_autoptr(json_t) all = NULL;
	const struct track *track;
	json_t *list;

	if (!model)
		return EXIT_FAILURE;

	all = describe_time(json_object(), model, model->facts.start,
			    model->facts.end);
	json_put_number(all, "trace_start_ns", model->facts.start);
	describe_machine(all, model);
	json_put(all, "warnings", json_text_list(model->facts.warnings));
	list = json_put(all, "tracks", json_array());

	if (!q->json)
		printf("%6s  %-26s%8s%8s%8s  %s\n", "TRACK", "KIND", "CPU",
		       "PID", "TID", "NAME");
	for_each_of(track, model->tracks, 1) {
		if (!question_selects(q, track))
			continue;
		if (q->json)
			json_array_append_new(list,
					      describe_fully(model, track));
		else
			print_track(model, track);
	}
	if (q->json)
		print_json(all);
	model_free(model);
	return EXIT_SUCCESS;
}

const struct verb tracks_verb = {
	.name = "tracks",
	.summary = "list what a trace has rows for",
	.help = "usage: ringside tracks [FILE]... [--cpu N] [--pid PIDS] [--tid N] [--machine NAME] [--json]\n\n"
		"Lists each track with the KIND and the --track that 'ringside rows' takes.\n",
	.run = question_ask,
	.options = { ASK_JSON, ASK_CPU, ASK_PID, ASK_TID },
	.answer = answer,
};
