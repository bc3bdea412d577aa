// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>

#include "analysis/report/calls.h"
#include "analysis/report/costs.h"
#include "analysis/report/diff.h"
#include "analysis/report/phrases.h"
#include "analysis/report/survey.h"
#include "base/units.h"

/* Runs of one thing differ by less than these. */
#define ALARM_PERCENT 20
#define ALARM_MIN_NS 20000000
#define ALARM_WINDOW_PART 20
/* Numbers that differ from run to run: addresses, pids, and those of temporary files and workers. */
#define NUMBERS "0x[[:xdigit:]]+|(?<![[:alpha:]\\d])\\d+|\\d{3,}"

#define SAY g_string_append_printf

static const char *const sides[] = { "old", "new" };

/* The lists, while both sides are being added to them. */
struct ledger {
	struct diff *diff;
	enum side side;
	GRegex *numbers;
	GHashTable *changes[NR_DIFF_LISTS]; /* by key */
};

static void free_change(void *data)
{
	g_free(((struct change *)data)->name);
	g_free(data);
}

static char *without_numbers(const struct ledger *l, const char *name)
{
	return g_regex_replace_literal(l->numbers, name, -1, 0, "#", 0, NULL);
}

/* What a trace has of one change. */
struct part {
	int64_t total;
	int64_t count;
	const char *name; /* if that is not the key */
	const struct cause *cause;
	const struct thread *thread;
	const char *example;
};

/* Takes @key. */
static void add(struct ledger *l, enum diff_list list, char *key,
		struct part part)
{
	struct change *change = g_hash_table_lookup(l->changes[list], key);
	int64_t scaled =
		(int64_t)MIN((double)part.total * l->diff->scales[l->side],
			     (double)TIME_MAX);

	if (!change) {
		change = ADD_ROW(l->diff->lists[list], struct change,
				 .largest = -1);
		g_hash_table_insert(l->changes[list], g_strdup(key), change);
	}
	if (scaled > change->largest) {
		g_free(change->name);
		change->name = g_strdup(part.name ?: key);
		change->largest = scaled;
	}
	if (l->side == NEW && scaled >= change->largest_new) {
		change->cause = part.cause;
		change->thread = part.thread;
		change->example = part.example;
		change->largest_new = scaled;
	}
	if (part.cause)
		change->kind = verdict_name(part.cause->verdict);
	change->of[l->side] = MIN(change->of[l->side] + scaled, TIME_MAX);
	change->counts[l->side] += part.count;
	change->growth = change->of[NEW] - change->of[OLD];
	g_free(key);
}

/* The way to a cause differs with small things, so causes match by how they end. */
static void add_causes(struct ledger *l, const struct explanation *e)
{
	const struct model *model = e->habits.model;
	const struct cause *cause;

	for_each_of(cause, e->causes, 0) {
		const struct step_key *end = &cause_end(cause)->step->key;
		bool is_anyones = cause->verdict == VERDICT_FSYNC ||
				  cause->verdict == VERDICT_DISK ||
				  cause->verdict == VERDICT_THROTTLED ||
				  cause->verdict == VERDICT_UNKNOWN;
		g_autofree char *program = without_numbers(
			l, model_text(model, is_anyones ? 0 : end->actor));
		g_autoptr(GString) text = g_string_new(NULL);

		if (cause->verdict == VERDICT_UNKNOWN)
			SAY(text, "time that the trace does not show");
		else
			phrase_chain(text, e, cause, NULL);
		add(l, DIFF_CAUSES,
		    g_strdup_printf("%d %s", cause->verdict, program),
		    (struct part){ cause->total, cause->count, text->str,
				   .cause = cause });
	}
}

static void add_threads(struct ledger *l, const struct report *report)
{
	const struct process_times *process;
	const struct tally *tally;

	for_each_of(process, report->processes, 0) {
		const char *program =
			model_text(report->model, process->process->name);

		for_each_of(tally, process->threads, 0) {
			const char *own =
				model_text(report->model, tally->thread->name);
			g_autofree char *name =
				!strcmp(own, program) ?
					g_strdup(own) :
					g_strconcat(program, "/", own, NULL);

			add(l, DIFF_THREADS, without_numbers(l, name),
			    (struct part){ tally->times.of[USE_RUNNING], 1,
					   .thread = tally->thread });
		}
	}
}

static void add_calls(struct ledger *l, const struct model *model,
		      const struct report_query *query)
{
	struct call_summary summary = calls_summarise(model, query);
	const struct call_times *call;

	for_each_of(call, summary.calls, 0)
		add(l, DIFF_CALLS, g_strdup(call->name),
		    (struct part){ call->total, call->count,
				   .example = call->name });
	call_summary_clear(&summary);
}

static void add_files(struct ledger *l, const struct report *report)
{
	const struct traffic *file;

	for_each_of(file, report->files, 0)
		if (file->count)
			add(l, DIFF_FILES, without_numbers(l, file->name),
			    (struct part){ file->total, file->count,
					   .example = file->name });
}

/* Samples of a counter are shared out over the time that was spent running. */
static void add_functions(struct ledger *l, const struct report *report,
			  const struct report_query *query)
{
	struct profile *profile =
		profile_make(report->model, query, WEIGH_SAMPLES);
	struct costs costs = costs_make(profile, 0);
	double unit = !strcmp(profile->unit, "nanoseconds") ?
			      1 :
			      (double)report->total.of[USE_RUNNING] /
				      (double)MAX(profile->total, 1);
	const struct cost *cost;

	for_each_of(cost, costs.functions, 0)
		if (cost->self)
			add(l, DIFF_FUNCTIONS, g_strdup(cost->function),
			    (struct part){ (int64_t)((double)cost->self * unit),
					   .example = cost->function });
	costs_clear(&costs);
	profile_free(profile);
}

static int by_growth(const void *a, const void *b)
{
	const struct change *first = *(void *const *)a,
			    *second = *(void *const *)b;

	return (first->growth < second->growth) -
	       (first->growth > second->growth);
}

/* What only one trace recorded did not come or go. */
static void drop_one_sided(struct diff *d, enum diff_list list,
			   const char *what)
{
	bool has[NR_SIDES] = {};
	const struct change *change;

	for_each_of(change, d->lists[list], 0)
		for (int side = 0; side < NR_SIDES; side++)
			has[side] |= change->of[side] || change->counts[side];
	if (has[OLD] == has[NEW])
		return;
	g_ptr_array_set_size(d->lists[list], 0);
	g_ptr_array_add(
		d->notes,
		g_strdup_printf(
			"Only the %s trace has %s, so those are not compared.",
			sides[has[NEW]], what));
}

static void fill_lists(struct diff *d, const struct report_query *queries)
{
	g_autoptr(GRegex) numbers = g_regex_new(NUMBERS, G_REGEX_RAW, 0, NULL);
	struct ledger l = { d, .numbers = numbers };

	for (int list = 0; list < NR_DIFF_LISTS; list++)
		l.changes[list] = g_hash_table_new_full(g_str_hash, g_str_equal,
							g_free, NULL);
	for (; l.side < NR_SIDES; l.side++) {
		const struct report *report = d->reports[l.side];
		const char *note;

		add_causes(&l, report->explanation);
		add_threads(&l, report);
		add_calls(&l, report->model, &queries[l.side]);
		add_files(&l, report);
		add_functions(&l, report, &queries[l.side]);
		for_each_of(note, report->notes, 0)
			g_ptr_array_add(d->notes,
					g_strdup_printf("Of the %s run: %s",
							sides[l.side], note));
	}
	for (int list = 0; list < NR_DIFF_LISTS; list++) {
		g_hash_table_unref(l.changes[list]);
		g_ptr_array_sort(d->lists[list], by_growth);
	}
	drop_one_sided(d, DIFF_CALLS, "system calls");
	drop_one_sided(d, DIFF_FUNCTIONS, "a profile");
}

double diff_percent(const struct diff *d)
{
	if (!d->whole.of[OLD])
		return d->whole.growth ? INFINITY : 0;
	return 100 * (double)d->whole.growth / (double)d->whole.of[OLD];
}

static bool is_steady(const struct diff *d)
{
	return d->kind == SUBJECT_TASKS || d->kind == SUBJECT_MACHINE;
}

/* @change is the whole's growth, or its fall. */
static bool is_real(const struct diff *d, int64_t change, int64_t of)
{
	double floor = ALARM_MIN_NS * d->scales[NEW];

	if (is_steady(d))
		floor = MAX(floor, (double)d->reports[NEW]->duration /
					   ALARM_WINDOW_PART);
	return (double)change >= floor &&
	       (double)change * 100 >= (double)of * ALARM_PERCENT;
}

static void say_verdict(GString *text, const struct diff *d)
{
	static const char *const forms[] = {
		[SUBJECT_COMMAND] = "The new run took",
		[SUBJECT_TASKS] =
			"The new run's threads worked or were held up for",
		[SUBJECT_MACHINE] = "The new run's threads were held up for",
		[SUBJECT_TRIGGER] = "The new snapshot's wait took",
		[SUBJECT_REQUESTS] = "On average, a new request took",
	};
	const struct change *whole = &d->whole, *cause;
	const GPtrArray *causes = d->lists[DIFF_CAUSES];
	bool is_better = is_real(d, -whole->growth, whole->of[NEW]);

	SAY(text, "%s %s, against %s", forms[d->kind],
	    format_duration(whole->of[NEW]).text,
	    format_duration(whole->of[OLD]).text);
	if (whole->of[OLD])
		SAY(text, " (%+.0f%%)", diff_percent(d));
	if (!causes->len || (!d->is_alarm && !is_better)) {
		SAY(text, ". That is no real change.");
		return;
	}

	cause = causes->pdata[is_better ? causes->len - 1 : 0];
	SAY(text, ". %s of the %s %s: %s.",
	    format_duration(ABS(cause->growth)).text,
	    format_duration(ABS(whole->growth)).text,
	    is_better ? "less" : "more", cause->name);
}

static void weigh(struct diff *d)
{
	for (int side = 0; side < NR_SIDES; side++) {
		const struct report *report = d->reports[side];

		if (d->kind == SUBJECT_REQUESTS)
			d->scales[side] =
				1.0 / report->explanation->requests.count;
		else if (is_steady(d))
			d->scales[side] = (double)d->reports[NEW]->duration /
					  (double)MAX(report->duration, 1);
		else
			d->scales[side] = 1;
		d->whole.of[side] = (int64_t)MIN(
			(double)report->explanation->whole * d->scales[side],
			(double)TIME_MAX);
		d->whole.counts[side] = report->explanation->requests.count;
	}
	d->whole.growth = d->whole.of[NEW] - d->whole.of[OLD];
	d->is_alarm = is_real(d, d->whole.growth, d->whole.of[OLD]);
	if (is_steady(d) && fabs(d->scales[OLD] - 1) > 0.01)
		g_ptr_array_add(
			d->notes,
			g_strdup_printf(
				"The old run's times are scaled from its %s to the new one's %s.",
				format_duration(d->reports[OLD]->duration).text,
				format_duration(d->reports[NEW]->duration)
					.text));
}

/* Returns whether the two have subjects of one kind. */
static bool explain_both(struct diff *d, const struct model *const *models,
			 struct report_query *queries, bool as_threads)
{
	for (int side = 0; side < NR_SIDES; side++) {
		queries[side].top = UINT_MAX;
		queries[side].takes_all_requests = true;
		queries[side].as_threads = as_threads;
		g_clear_pointer(&d->reports[side], report_free);
		d->reports[side] = report_make(models[side], &queries[side]);
	}
	d->kind = d->reports[NEW]->explanation->kind;
	return d->kind == d->reports[OLD]->explanation->kind;
}

static bool check_side(const struct diff *d, enum side side, const char *slices,
		       GError **error)
{
	const struct explanation *e = d->reports[side]->explanation;

	if (slices && !e->requests.count)
		return fail_with(
			error, ENODATA,
			"the %s trace has no finished slice that matches '%s'",
			sides[side], slices);
	if (!slices && !d->reports[side]->model->facts.has_switches)
		return fail_with(error, ENODATA,
				 "the %s trace has no scheduler events",
				 sides[side]);
	return slices || e->nr_threads ||
	       fail_with(error, ENODATA,
			 "the %s trace does not show the selected tasks",
			 sides[side]);
}

struct diff *diff_make(const struct model *const models[NR_SIDES],
		       const struct report_query asked[NR_SIDES],
		       GError **error)
{
	struct report_query queries[] = { asked[OLD], asked[NEW] };
	struct diff *d = g_new0(struct diff, 1);
	GString *text;
	bool is_alike;

	d->notes = g_ptr_array_new_with_free_func(g_free);
	for (int list = 0; list < NR_DIFF_LISTS; list++)
		d->lists[list] = g_ptr_array_new_with_free_func(free_change);

	/* What a run did can decide whether its tasks are taken as one command. */
	is_alike = explain_both(d, models, queries, false) ||
		   explain_both(d, models, queries, true);
	if (!check_side(d, OLD, asked->slices, error) ||
	    !check_side(d, NEW, asked->slices, error) ||
	    !(is_alike ||
	      fail_with(
		      error, EINVAL,
		      "one trace is of some tasks, and the other of the whole machine; choose the same in both, with --comm or --cgroup"))) {
		diff_free(d);
		return NULL;
	}

	weigh(d);
	fill_lists(d, queries);
	say_verdict(text = g_string_new(NULL), d);
	d->text = g_string_free(text, FALSE);
	return d;
}

void diff_free(struct diff *d)
{
	for (int side = 0; side < NR_SIDES; side++)
		report_free(d->reports[side]);
	for (int list = 0; list < NR_DIFF_LISTS; list++)
		g_ptr_array_unref(d->lists[list]);
	g_ptr_array_unref(d->notes);
	g_free(d->text);
	g_free(d);
}
