// SPDX-License-Identifier: GPL-2.0-only
/* A trace file, through the reader and the model to all that is made of them. */

#include "../fuzz.h"
#include "analysis/json/describe.h"
#include "analysis/load/load.h"
#include "cli/ask/screen.h"
#include "cli/verbs.h"
#include "web/api.h"

#define SPANS_INSPECTED 4

static void take_row(const struct row *row, void *batch)
{
	row_append(row, g_byte_array_set_size(batch, 0));
	require(proto_is_whole(proto_of(batch)));
}

static void take_json(const struct row *row, void *unused)
{
	json_decref(describe_row(row));
}

/* Every search of a strip leans on this. */
static void check_strip(const struct model *model, const struct track *track,
			const struct strip *strip)
{
	for (uint32_t row = 0; row < strip->count; row++) {
		struct span span = strip_span(strip, row);

		require(span.start >= 0 && span.start <= span.end);
		if (row < SPANS_INSPECTED)
			json_decref(describe_detail(
				model, inspect_at(model, track, strip->level,
						  span.start)));
	}
}

static void ask_track(const struct model *model, const struct track *track)
{
	int64_t length = model->facts.end - model->facts.start;
	g_autoptr(GByteArray) batch = g_byte_array_new();

	json_decref(describe_track(model, track));
	rows_of_track(model, track, &(struct row_query){ 0, length, 0, false },
		      take_row, batch);
	rows_of_track(model, track,
		      &(struct row_query){ length / 4, length, 3, true },
		      take_json, NULL);
	for (unsigned int i = 0; i < track->nr_strips; i++)
		check_strip(model, track, &track->strips[i]);
}

static void ask_report(const struct model *model, struct report_query query)
{
	struct call_summary calls = calls_summarise(model, &query);
	struct report *made = report_make(model, &query);

	screen_print(made, "file", false);
	json_decref(describe_report(made));
	report_free(made);
	json_decref(describe_calls(&calls, UINT_MAX));
	call_summary_clear(&calls);

	for (int weighing = 0; weighing < NR_WEIGHINGS; weighing++) {
		struct profile *profile = profile_make(model, &query, weighing);
		g_autoptr(GPtrArray) stacks = profile_fold(profile, query.top);
		struct costs costs = costs_make(profile, 0);

		json_decref(describe_stacks(model, stacks));
		json_decref(describe_costs(profile, &costs, query.top));
		costs_clear(&costs);
		profile_free(profile);
	}
}

static void ask_page(const struct model *model, const char *route,
		     const char *query)
{
	struct site site = { model, .path = "file" };
	struct api_request request = { &site, route, .query = query };
	const char *type;
	g_autoptr(GBytes) body = api_answer(&request, &type, NULL);

	/* A trace need not have the thread that a query names. */
	require(body || strstr(query, "itid"));
	site_clear(&site);
}

static void ask_model(const struct model *model, bool filtered)
{
	int64_t length = model->facts.end - model->facts.start;
	const struct track *track;

	ask_report(model, filtered ? (struct report_query){ { .comm = "*" },
							    length / 3,
							    length / 2,
							    2,
							    .slices = "*" } :
				     (struct report_query){
					     {}, 0, TIME_MAX, .top = 8 });
	ask_page(model, "trace", "");
	ask_page(model, "search", "text=e&index=1");
	ask_page(model, "path", "itid=1&width=9");
	ask_page(model, "explain", "itid=2");
	ask_page(model, "flame", "weight=cpu&match=a");
	ask_page(model, "syscalls", "");
	for_each_of(track, model->tracks, 1)
		if (track_has_rows(track))
			ask_track(model, track);
}

/* The size chooses among the questions, so that each run stays short. */
static void run(struct proto input, char *text)
{
	char *argv[] = { "dump", (char *)input_path(input), NULL };
	g_autoptr(GError) error = NULL;
	struct model *model;
	int permille;

	if (proto_size(input) % 8 == 0) {
		optind = 0;
		dump_verb.run(&dump_verb, 2, argv);
	}
	if (proto_size(input) % 8 == 2) {
		char *cut[] = { "cut",	       argv[1],	   argv[1],
				"--start=1us", "--comm=*", "-o/dev/null",
				NULL };

		optind = 0;
		cut_verb.run(&cut_verb, G_N_ELEMENTS(cut) - 1, cut);
	}
	model = model_load(&(struct load_config){ (const char *const *)argv + 1,
						  .permille = &permille },
			   &error);
	require(!model != !error);
	if (model) {
		ask_model(model, proto_size(input) % 4 == 1);
		model_free(model);
	}
}

const struct target trace_target = { "trace", run, .is_protobuf = true };
