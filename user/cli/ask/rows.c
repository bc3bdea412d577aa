// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <unistd.h>

#include "cli/ask/question.h"
#include "cli/text.h"

static void write_row(const struct row *row, void *batch)
{
	row_append(row, g_byte_array_set_size(batch, 0));
	fwrite(((GByteArray *)batch)->data, 1, ((GByteArray *)batch)->len,
	       stdout);
}

static void print_row(const struct row *row, void *count)
{
	g_autoptr(json_t) object = describe_row(row);

	fputs((*(size_t *)count)++ ? ", " : "", stdout);
	json_dumpf(object, stdout, JSON_ENSURE_ASCII);
}

/* 0 is the whole machine; a CPU, a process and a thread are ever smaller. */
static int scope_of(const struct track *track)
{
	return track->key.thread  ? 3 :
	       track->key.process ? 2 :
				    track->key.cpu >= 0;
}

/* A sample is on a track at each of four scopes, and only the widest is meant. */
static GPtrArray *choose(const struct model *model, const struct question *q,
			 uint16_t kind)
{
	GPtrArray *chosen = g_ptr_array_new();
	struct track *track;

	for_each_of(track, model->tracks, 1) {
		if (track->key.kind != kind || !question_selects(q, track))
			continue;
		if (kind == KIND(hiperf_data) && chosen->len &&
		    scope_of(track) > scope_of(*chosen->pdata))
			continue;
		g_ptr_array_add(chosen, track);
	}
	return chosen;
}

static bool check_track(const struct model *model, const struct question *q,
			uint16_t kind, GError **error)
{
	const struct track *track = q->track < model->tracks->len ?
					    model->tracks->pdata[q->track] :
					    NULL;

	if (!track)
		return misuse(error,
			      "there is no track %" PRId64
			      "; see 'ringside tracks'",
			      q->track);
	return track->key.kind == kind ||
	       misuse(error, "track %u has rows of %s", track->id,
		      row_kind_name(track->key.kind));
}

static void write_rows(const struct model *model, const struct question *q,
		       uint16_t kind)
{
	int64_t length = model->facts.end - model->facts.start;
	struct row_query query = {
		q->start, q->end == TIME_MAX ? MAX(length, q->start) : q->end,
		q->width < 0 ? WIDTH_DEFAULT : q->width, q->as_drawn
	};
	g_autoptr(GPtrArray) chosen = choose(model, q, kind);
	g_autoptr(GByteArray) batch = g_byte_array_new();
	const struct track *track;
	bool is_thinned = false;
	size_t count = 0;

	if (!chosen->len)
		say("warning: the trace has no such track of %s; see 'ringside tracks'",
		    row_kind_name(kind));
	if (q->json)
		printf("{\"kind\": \"%s\", \"rows\": [", row_kind_name(kind));
	for_each_of(track, chosen, 0)
		is_thinned |= rows_of_track(model, track, &query,
					    q->json ? print_row : write_row,
					    q->json ? (void *)&count : batch);
	if (q->json)
		printf("], \"thinned\": %s}\n", is_thinned ? "true" : "false");
	if (is_thinned && q->width < 0)
		say("the rows are thinned to %d pixels; --width 0 gives all",
		    WIDTH_DEFAULT);
}

static bool find_kind(struct question *q, uint16_t *kind, GError **error)
{
	if (!q->word || (!row_kind_find(q->word) && !access(q->word, F_OK)))
		return misuse(
			error,
			"rows needs a KIND, such as cpu_data; see 'ringside tracks'");

	*kind = row_kind_find(q->word);
	if (!*kind)
		return misuse(error,
			      "'%s' is no kind of row; see 'ringside tracks'",
			      q->word);
	return q->json || !isatty(STDOUT_FILENO) ||
	       misuse(error,
		      "the rows are protobuf; redirect them, or use --json");
}

static int answer(struct question *q)
{
	GError *error = NULL;
	struct model *model;
	uint16_t kind;

	if (!find_kind(q, &kind, &error))
		return report(error);
	model = question_load(q);
	if (!model)
		return EXIT_FAILURE;

	if (q->track < 0 || check_track(model, q, kind, &error))
		write_rows(model, q, kind);
	model_free(model);
	return error ? report(error) : EXIT_SUCCESS;
}

const struct verb rows_verb = {
	.name = "rows",
	.summary = "write a timeline's rows, thinned to a width",
	.help = "usage: ringside rows [FILE]... KIND [OPTION...]\n\n"
		"Writes one BatchSphData, with the rows of each track of KIND that matches.\n"
		"'ringside tracks' lists the tracks and their kinds.\n\n"
		"      --track ID\n"
		"  -C, --cpu N\n"
		"  -p, --pid PIDS\n"
		"      --tid N\n" MACHINE_HELP
		"      --start TIME, --end TIME  from the trace's start, or a time of day\n"
		"      --width PIXELS      default 2000; 0 thins nothing\n"
		"      --as-drawn          thin every kind, and keep unfinished rows\n"
		"      --json              with names and arguments beside their ids\n",
	.run = question_ask,
	.options = { ASK_JSON, ASK_TRACK, ASK_CPU, ASK_PID, ASK_TID, ASK_START,
		     ASK_END, ASK_WIDTH, ASK_DRAWN },
	.takes_word = true,
	.answer = answer,
};
