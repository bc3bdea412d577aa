// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <unistd.h>

#include "cli/ask/pprof.h"
#include "cli/ask/question.h"
#include "cli/ask/screen.h"
#include "cli/ask/strict.h"
#include "cli/ask/summaries.h"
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

static unsigned int rows_of(const struct question *q)
{
	return q->top < 0 ? UINT_MAX : q->top;
}

static void fold(const struct profile *profile, const struct question *q)
{
	g_autoptr(GPtrArray) stacks = profile_fold(profile, rows_of(q));
	g_autoptr(json_t) answer = json_object();

	if (q->json) {
		json_put(answer, "stacks",
			 describe_stacks(profile->model, stacks));
		print_json(answer);
	} else {
		print_folded(profile->model, stacks);
	}
}

static void rank(const struct profile *profile, const struct question *q)
{
	struct costs costs = costs_make(profile, 0);
	g_autoptr(json_t) json =
		q->json ? describe_costs(profile, &costs, rows_of(q)) : NULL;

	if (json)
		print_json(json);
	else if (profile->stacks->len)
		print_costs(profile, &costs, q->top);
	costs_clear(&costs);
}

/* Returns what there was none of, or NULL. The next two do too. */
static const char *print_profile(const struct model *model,
				 const struct question *q,
				 const struct report_query *query,
				 GError **error)
{
	static const char *const options[] = { "--profile", "--off-cpu",
					       "--heap", "--heap" };
	struct profile *profile = profile_make(model, query, q->weighing);
	bool is_empty = !profile->stacks->len;
	const char *note;

	if (is_empty && !profile->notes->len)
		say("warning: there are no such stacks; 'ringside record %s' takes them",
		    options[q->weighing]);
	for_each_of(note, profile->notes, 0)
		if (q->form != ASK_FUNCTIONS || is_empty)
			say("%s", note);

	if (q->form == ASK_FOLDED)
		fold(profile, q);
	else if (q->form == ASK_FUNCTIONS)
		rank(profile, q);
	else
		pprof_write(profile, error);
	profile_free(profile);
	return is_empty ? "there are no such stacks" : NULL;
}

static const char *print_summary(const struct model *model,
				 const struct question *q,
				 const struct report_query *query)
{
	struct call_summary summary = calls_summarise(model, query);
	g_autoptr(json_t)
		json = q->json ? describe_calls(&summary, rows_of(q)) : NULL;

	if (!summary.sum.count)
		say("warning: there are no system calls; 'ringside record --syscalls all' takes them");
	if (json)
		print_json(json);
	else if (summary.sum.count)
		print_calls(model, &summary, q->top);
	call_summary_clear(&summary);
	return summary.sum.count ? NULL : "there are no system calls";
}

/* Each other machine has its own findings, in the same window if the clocks allow. */
static void add_others(const struct model *model, const struct question *q,
		       const struct report_query *query, json_t *json)
{
	json_t *list = json ? json_put(json, "other_machines", json_array()) :
			      NULL;
	const struct model *other;

	for_each_of(other, model->fleet, 0) {
		int64_t shift = model->facts.start - other->facts.start;
		struct report_query own = *query;
		struct report *made;

		if (other == model || !question_has_machine(q, model, other) ||
		    !question_wants_any(q, other))
			continue;
		if (other->facts.machine.clock_error >= 0 &&
		    model->facts.machine.clock_error >= 0) {
			own.start = q->typed_start ? MAX(own.start + shift, 0) :
						     0;
			own.end = q->typed_end ?
					  CLAMP(own.end + shift, 0, TIME_MAX) :
					  TIME_MAX;
		}
		made = report_make(other, &own);
		if (list)
			json_array_append_new(
				list,
				describe_findings(
					describe_machine(json_object(), other),
					made));
		else
			screen_print_findings(made);
		report_free(made);
	}
}

static const char *print_report(const struct model *model,
				const struct question *q,
				const struct report_query *query)
{
	struct report *made = report_make(model, query);
	g_autoptr(json_t) json = q->json ? describe_report(made) : NULL;
	bool lacks_slices = q->slices && !made->explanation->requests.count;

	if (!json)
		screen_print(made, q->title, q->top < 0);
	add_others(model, q, query, json);
	if (json)
		print_json(json);
	report_free(made);
	return lacks_slices ? "--slice matches no finished slice" : NULL;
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

static bool check_form(const struct question *q, GError **error)
{
	if (q->form && q->slices)
		return misuse(error, "--slice is only for the plain report");
	if (q->form == ASK_PPROF && q->json)
		return misuse(error, "choose either --pprof or --json");
	return q->form != ASK_PPROF || !isatty(STDOUT_FILENO) ||
	       misuse(error,
		      "--pprof writes a binary file; add >profile.pb.gz");
}

static int print(const struct model *model, const struct question *q)
{
	struct report_query query = { q->filter, q->start, q->end,
				      q->top < 0 ? TOP_DEFAULT : q->top,
				      .slices = q->slices };
	GError *error = NULL;
	const char *lack;

	if (!question_wants_any(q, model))
		say("warning: the filter matches no task of the trace");
	if (!q->form)
		lack = print_report(model, q, &query);
	else if (q->form == ASK_SYSCALLS)
		lack = print_summary(model, q, &query);
	else
		lack = print_profile(model, q, &query, &error);
	if (error)
		return report(error);
	return q->is_strict ? judge(model, q, lack) : EXIT_SUCCESS;
}

static int answer(struct question *q)
{
	GError *error = NULL;
	struct model *model;
	int status;

	if (!check_form(q, &error))
		return report(error);
	q->reads_fleet = !q->form;
	model = question_load(q);
	if (!model)
		return EXIT_FAILURE;

	if (q->form)
		question_warn_of_losses(q, model);
	status = print(model, q);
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
		"      --syscalls          each system call's count, times and errors\n"
		"      --functions[=WHICH]  a profile's functions and lines: " WEIGHINGS
		"\n"
		"      --folded[=WHICH]    its stacks, for a flame graph\n"
		"      --pprof[=WHICH]     the same, for 'go tool pprof'\n"
		"      --strict            exit with 1 if the trace is incomplete, or if nothing matches\n"
		"      --json\n",
	.run = question_ask,
	.options = { ASK_JSON, ASK_PID, ASK_COMM, ASK_CGROUP, ASK_START,
		     ASK_END, ASK_TOP, ASK_FOLDED, ASK_SLICE, ASK_STRICT,
		     ASK_FUNCTIONS, ASK_PPROF, ASK_SYSCALLS },
	.answer = answer,
};
