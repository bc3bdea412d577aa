// SPDX-License-Identifier: GPL-2.0-only

#include "cli/ask/question.h"
#include "cli/ask/screen.h"
#include "cli/text.h"

#define TOP_DEFAULT 10

/* A semicolon parts frames, and the last space the weight. */
static void print_frame(json_t *name, bool is_first)
{
	g_autofree char *text = printable(json_string_value(name));

	printf("%s%s", is_first ? "" : ";",
	       *text ? g_strdelimit(text, ";", ':') : "[unknown]");
}

static void print_folded(json_t *stacks)
{
	json_t *entry, *frame;
	size_t i, depth;

	json_array_foreach(stacks, i, entry) {
		print_frame(json_object_get(entry, "process"), true);
		json_array_foreach(json_object_get(entry, "stack"), depth,
				   frame)
			print_frame(frame, false);
		printf(" %lld\n", json_number_at(entry, "weight"));
	}
}

static void fold(const struct model *model, const struct question *q,
		 struct report_query *query)
{
	static const char *const options[] = { "--profile", "--off-cpu",
					       "--heap" };
	g_autoptr(json_t) answer = json_object();
	json_t *stacks;

	query->top = q->top < 0 ? UINT_MAX : q->top;
	stacks = json_put(answer, "stacks",
			  report_stacks(model, query, q->folded));
	if (!json_array_size(stacks))
		say("warning: there are no such stacks; 'ringside record %s' takes them",
		    options[q->folded]);
	if (q->json)
		print_json(answer);
	else
		print_folded(stacks);
}

static bool wants_any(const struct model *model,
		      const struct task_filter *filter)
{
	const struct thread *thread;

	for_each_of(thread, model->threads, 0)
		if (filter_wants(filter, model->names, thread))
			return true;
	return false;
}

static int answer(struct question *q)
{
	struct report_query query = { q->filter, q->start, q->end,
				      q->top < 0 ? TOP_DEFAULT : q->top };
	struct model *model = question_load(q);
	g_autoptr(json_t) made = NULL;

	if (!model)
		return EXIT_FAILURE;
	if (!wants_any(model, &q->filter))
		say("warning: the filter matches no task of the trace");

	if (q->folded < NR_WEIGHINGS) {
		fold(model, q, &query);
	} else {
		made = report_make(model, &query);
		if (q->json)
			print_json(made);
		else
			screen_print(made, q->file, q->top < 0);
	}
	model_free(model);
	return EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
	return question_ask(&report_verb,
			    (const char[]){ ASK_JSON, ASK_PID, ASK_COMM,
					    ASK_CGROUP, ASK_START, ASK_END,
					    ASK_TOP, ASK_FOLDED, 0 },
			    1, argc, argv, answer);
}

const struct verb report_verb = {
	.name = "report",
	.summary = "say where a trace's time went",
	.help = "usage: ringside report [FILE] [OPTION...]\n\n"
		"Reads any Perfetto trace, by default " DEFAULT_TRACE
		", and prints one screen.\n\n" FILTERS_HELP
		"      --top N             so many of each list, even past one screen\n"
		"      --folded[=WHICH]    stacks for a flame graph: cpu, off-cpu or heap\n"
		"      --json\n",
	.run = run,
};
