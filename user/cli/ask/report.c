// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "cli/ask/question.h"
#include "cli/ask/screen.h"
#include "cli/ask/strict.h"
#include "cli/text.h"

#define TOP_DEFAULT 10

/* A semicolon parts frames, and the last space the weight. */
static void print_frame(const char *name, bool is_first)
{
	g_autofree char *text = printable(name);

	printf("%s%s", is_first ? "" : ";",
	       *text ? g_strdelimit(text, ";", ':') : "[unknown]");
}

static void print_folded(const struct model *model, const GPtrArray *stacks)
{
	const struct stack_weight *each;
	const char *function;

	for_each_of(each, stacks, 0) {
		g_autoptr(GPtrArray)
			frames = names_stack(model->names, each->stack);

		print_frame(each->program, true);
		for_each_of(function, frames, 0)
			print_frame(function, false);
		printf(" %" PRId64 "\n", each->weight);
	}
}

/* Returns what there was none of, or NULL. The next does too. */
static const char *fold(const struct model *model, const struct question *q,
			struct report_query *query)
{
	static const char *const options[] = { "--profile", "--off-cpu",
					       "--heap" };
	g_autoptr(json_t) answer = json_object();
	g_autoptr(GPtrArray) stacks = NULL;

	query->top = q->top < 0 ? UINT_MAX : q->top;
	stacks = report_stacks(model, query, q->folded);
	if (!stacks->len)
		say("warning: there are no such stacks; 'ringside record %s' takes them",
		    options[q->folded]);
	if (q->json) {
		json_put(answer, "stacks", describe_stacks(model, stacks));
		print_json(answer);
	} else {
		print_folded(model, stacks);
	}
	return stacks->len ? NULL : "there are no such stacks";
}

static const char *print_report(const struct model *model,
				const struct question *q,
				const struct report_query *query)
{
	struct report *made = report_make(model, query);
	g_autoptr(json_t) json = q->json ? describe_report(made) : NULL;
	bool lacks_slices = q->slices && !made->explanation->requests.count;

	if (json)
		print_json(json);
	else
		screen_print(made, q->title, q->top < 0);
	report_free(made);
	return lacks_slices ? "--slice matches no finished slice" : NULL;
}

static bool wants_any(const struct model *model,
		      const struct task_filter *filter)
{
	g_autofree bool *wanted = filter_apply(filter, model);

	return memchr(wanted, true, model->threads->len);
}

static int judge(const struct model *model, const struct question *q,
		 const char *lack)
{
	g_autoptr(GPtrArray) reasons = strict_reasons(q, model);
	const char *reason;

	if (lack)
		g_ptr_array_add(reasons, g_strdup(lack));
	fflush(stdout);
	for_each_of(reason, reasons, 0)
		say("--strict fails: %s", reason);
	return reasons->len ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int answer(struct question *q)
{
	struct model *model = question_load(q);
	struct report_query query = { q->filter, q->start, q->end,
				      q->top < 0 ? TOP_DEFAULT : q->top,
				      q->slices };
	const char *lack;
	int status;

	if (!model)
		return EXIT_FAILURE;
	if (!wants_any(model, &q->filter))
		say("warning: the filter matches no task of the trace");

	lack = q->folded < NR_WEIGHINGS ? fold(model, q, &query) :
					  print_report(model, q, &query);
	status = q->is_strict ? judge(model, q, lack) : EXIT_SUCCESS;
	model_free(model);
	return status;
}

const struct verb report_verb = {
	.name = "report",
	.summary = "say why it was slow, and where the time went",
	.help = "usage: ringside report [FILE]... [OPTION...]\n\n"
		"Reads any Perfetto trace, by default " DEFAULT_TRACE
		", and prints one screen.\n"
		"Several pieces or snapshots are read as one.\n\n" FILTERS_HELP
		"      --slice GLOB        explain those slices, as requests: the slowest and the median\n"
		"      --top N             so many of each list, even past one screen\n"
		"      --folded[=WHICH]    stacks for a flame graph: cpu, off-cpu or heap\n"
		"      --strict            exit with 1 if the trace is incomplete, or if nothing matches\n"
		"      --json\n",
	.run = question_ask,
	.options = { ASK_JSON, ASK_PID, ASK_COMM, ASK_CGROUP, ASK_START,
		     ASK_END, ASK_TOP, ASK_FOLDED, ASK_SLICE, ASK_STRICT },
	.answer = answer,
};
