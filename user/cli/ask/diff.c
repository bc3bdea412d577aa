// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>

#include "cli/ask/question.h"
#include "cli/ask/strict.h"
#include "cli/ask/table.h"
#include "cli/text.h"

#define ROWS_DEFAULT 5
/* A change below this part of the whole gets no row, unless --top asks. */
#define SMALL_PART 200

static void note_cause(const struct model *model, struct remark *note,
		       const void *row)
{
	remark_add(note, "%s", ((const struct change *)row)->name);
}

/* clang-format off */
#define TIMES COLUMN("change", CHANGE, change, growth), \
	COLUMN("old", DURATION, change, of[OLD]), COLUMN("new", DURATION, change, of[NEW])
#define COUNTS(old, new) COLUMN(old, COUNT, change, counts[OLD]), COLUMN(new, COUNT, change, counts[NEW])

static const struct table tables[] = {
	{ "Causes", BY_NAME, .name_offset = offsetof(struct change, kind), .name_width = 10,
	  .columns = { TIMES }, .note = note_cause },
	{ "Threads, on the CPU", BY_NAME, .columns = { TIMES, COUNTS("old tasks", "new tasks") } },
	{ "System calls", BY_NAME, .columns = { TIMES, COUNTS("old calls", "new calls") } },
	{ "Files, in fsync", BY_NAME, .columns = { TIMES, COUNTS("old syncs", "new syncs") } },
	{ "Functions, self", BY_NAME, .columns = { TIMES } },
};
/* clang-format on */

static int by_size(const void *a, const void *b)
{
	int64_t first = ABS((*(struct change *const *)a)->growth);
	int64_t second = ABS((*(struct change *const *)b)->growth);

	return (first < second) - (first > second);
}

static void add_list(struct screen *s, const struct diff *d,
		     enum diff_list list, int64_t least)
{
	g_autoptr(GPtrArray) shown = g_ptr_array_new();
	struct change *change;

	for_each_of(change, d->lists[list], 0)
		if (ABS(change->growth) >= least)
			g_ptr_array_add(shown, change);
	g_ptr_array_sort(shown, by_size);
	screen_table(s, shown, &tables[list]);
	if (shown->len && d->lists[list]->len > MIN(shown->len, s->rows))
		screen_format(s, "  and %zu smaller; --top shows them",
			      d->lists[list]->len - MIN(shown->len, s->rows));
}

static void print_text(const struct diff *d, int64_t top)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct screen s = { d->reports[NEW]->model, text,
			    .rows = top < 0 ? ROWS_DEFAULT : top };
	int64_t whole = MAX(d->whole.of[OLD], d->whole.of[NEW]);
	const char *note;

	screen_format(&s, "* %s", d->text);
	for_each_of(note, d->notes, 0)
		screen_format(&s, "  %s", note);
	for (int list = 0; list < NR_DIFF_LISTS; list++)
		add_list(&s, d, list, top < 0 ? whole / SMALL_PART + 1 : 0);
	fputs(text->str, stdout);
}

static bool passes(const struct diff *d, const struct question *sides)
{
	bool ok = diff_percent(d) <= sides->fail_above;

	if (!ok)
		say("--fail-above: the new run is %.1f%% slower, past %g%%",
		    diff_percent(d), sides->fail_above);
	for (int side = 0; side < NR_SIDES; side++) {
		g_autoptr(GPtrArray) reasons =
			strict_reasons(&sides[side], d->reports[side]->model);
		const char *reason;

		for_each_of(reason, reasons, 0)
			say("--fail-above: %s: %s", *sides[side].files, reason);
		ok = ok && !reasons->len;
	}
	return ok;
}

static int compare(const struct question *sides,
		   const struct model *const *models)
{
	struct report_query queries[NR_SIDES];
	GError *error = NULL;
	struct diff *d;
	bool ok;

	for (int side = 0; side < NR_SIDES; side++)
		queries[side] = (struct report_query){
			sides[side].filter, sides[side].start, sides[side].end,
			.slices = sides->slices
		};
	d = diff_make(models, queries, &error);
	if (!d)
		return report(error);

	if (sides->json) {
		g_autoptr(json_t) json = describe_diff(
			d, sides->top < 0 ? UINT_MAX : sides->top);

		print_json(json);
	} else {
		print_text(d, sides->top);
	}
	ok = isnan(sides->fail_above) || passes(d, sides);
	diff_free(d);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Times of day and pids are placed in each trace, so each gets a copy of the question. */
static int answer(struct question *q)
{
	struct question sides[NR_SIDES] = { *q, *q };
	struct model *models[NR_SIDES] = {};
	const char *files[NR_SIDES][2] = {};
	int status = EXIT_FAILURE;

	if (g_strv_length((char **)q->files) != NR_SIDES) {
		say("diff takes two traces, OLD and NEW; 'ringside cut' joins pieces into one");
		return EXIT_MISUSE;
	}

	for (int side = 0; side < NR_SIDES; side++) {
		files[side][0] = q->files[side];
		sides[side].files = files[side];
		sides[side].filter.pids =
			q->filter.pids ? g_array_copy(q->filter.pids) : NULL;
		sides[side].names_file = true;
		models[side] = question_load(&sides[side]);
		if (models[side])
			question_warn_of_losses(&sides[side], models[side]);
	}
	if (models[OLD] && models[NEW])
		status = compare(sides, (const struct model *const *)models);
	for (int side = 0; side < NR_SIDES; side++) {
		g_clear_pointer(&sides[side].filter.pids, g_array_unref);
		g_clear_pointer(&models[side], model_free);
	}
	return status;
}

const struct verb diff_verb = {
	.name = "diff",
	.summary = "say why a new run is slower than an old one",
	.help = "usage: ringside diff OLD NEW [OPTION...]\n\n"
		"Gives the change in each cause on the critical path, and then in threads,\n"
		"system calls, files and functions, which are matched by name.\n\n" FILTERS_HELP
		"      --slice GLOB        compare those slices, as requests\n"
		"      --fail-above PERCENT  exit with 1 if it is so much slower, or a trace is not whole\n"
		"      --top N             so many of each list\n"
		"      --json\n",
	.run = question_ask,
	.options = { ASK_JSON, ASK_PID, ASK_COMM, ASK_CGROUP, ASK_START,
		     ASK_END, ASK_TOP, ASK_SLICE, ASK_FAIL_ABOVE },
	.answer = answer,
};
