// SPDX-License-Identifier: GPL-2.0-only
/* A trace file, through the reader and the model to all that is made of them. */

#include "../fuzz.h"
#include "analysis/describe.h"
#include "analysis/inspect.h"
#include "analysis/load/load.h"
#include "analysis/report/report.h"
#include "analysis/rows/rows.h"
#include "cli/ask/screen.h"
#include "cli/verbs.h"

#define SPANS_INSPECTED 4

static void take_row(const struct row *row, void *batch)
{
	row_append(row, g_byte_array_set_size(batch, 0));
	require(proto_is_whole(proto_of(batch)));
}

static void take_json(const struct row *row, void *unused)
{
	json_decref(row_as_json(row));
}

/* Every search of a layer leans on this. */
static void check_layer(const struct model *model, const struct track *track,
			const struct layer *layer)
{
	for (uint32_t row = 0; row < layer->count; row++) {
		struct span span = layer_span(layer, row);

		require(span.start >= 0 && span.start <= span.end);
		if (row < SPANS_INSPECTED)
			json_decref(inspect_at(model, track, layer->level,
					       span.start));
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
	for (unsigned int i = 0; i < track->nr_layers; i++)
		check_layer(model, track, &track->layers[i]);
}

static void ask_report(const struct model *model, struct report_query query)
{
	g_autoptr(json_t) report = report_make(model, &query);

	screen_print(report, "file", false);
	json_decref(report_stacks(model, &query, WEIGH_WAITS));
	json_decref(report_stacks(model, &query, WEIGH_HEAP));
}

static void ask_model(const struct model *model, bool narrowly)
{
	int64_t length = model->facts.end - model->facts.start;
	const struct track *track;

	ask_report(model, narrowly ?
				  (struct report_query){ { .comm = "*" },
							 length / 3,
							 length / 2,
							 2 } :
				  (struct report_query){ {}, 0, TIME_MAX, 8 });
	json_decref(inspect_processes(model));
	json_decref(inspect_threads(model));
	json_decref(inspect_search(model, "e", 1));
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
		dump_verb.run(2, argv);
	}
	model = model_load(argv[1], &permille, &error);
	require(!model != !error);
	if (model) {
		ask_model(model, proto_size(input) % 4 == 1);
		model_free(model);
	}
}

const struct target trace_target = { "trace", run, .is_protobuf = true };
