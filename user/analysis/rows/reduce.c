// SPDX-License-Identifier: GPL-2.0-only
/* Choosing the rows of a window. The work is for each pixel, not each row. */

#include "analysis/rows/kinds.h"

/* A longer window shows bins, on a track that has them. */
#define BINS_FROM_NS 546000000

struct reduction {
	const struct model *model;
	const struct track *track;
	const struct row_query *query;
	const struct row_kind *kind;
	int64_t from;
	int64_t to;
	row_taker *take;
	void *data;
};

struct chosen {
	const struct strip *strip;
	struct span span;
};

static void give(const struct reduction *r, const struct strip *strip,
		 struct span span)
{
	const struct model *model = r->model;
	char text[PICK_TEXT_SIZE];
	struct pick pick = {
		.model = model,
		.track = r->track,
		.query = r->query,
		.strip = strip,
		.span = span,
		.start = span.start - model->facts.start,
		.dur = span.end - span.start,
		.is_unfinished = span_is_unfinished(strip, &span) &&
				 !r->query->as_drawn,
		.is_bin = strip == r->track->bins,
		.text = text,
	};
	struct row row;

	/* Importers have no row for unknown time, and no length for a state that it cuts. */
	if (r->track->key.form == FORM_STATES && !r->query->as_drawn &&
	    (state_in(span.data) == STATE_UNKNOWN ||
	     state_is_cut(strip, &span)))
		return;

	if (pick.is_bin || r->track->key.form >= FORM_COUNTER)
		pick.values = model_values(model, span.data);
	if (r->track->key.form == FORM_SLICES)
		pick.slice = model_slice(
			model,
			pick.is_bin ? (uint32_t)pick.values[2] : span.data);
	if (pick.slice && !pick.is_bin && !r->query->as_drawn)
		pick.is_unfinished = pick.slice->end < 0;

	row.model = model;
	row.track = r->track;
	row.slice = pick.slice;
	row.data = span.data;
	row.message.which_event = r->track->key.kind;
	r->kind->fill(&pick, &row.message);
	r->take(&row, r->data);
}

static bool is_dropped(const struct reduction *r, const struct strip *strip)
{
	return strip->is_unfinished && r->kind->drops_unfinished &&
	       !r->query->as_drawn;
}

/* One past the last row that may be given. */
static uint32_t end_of(const struct reduction *r, const struct strip *strip)
{
	return MIN(strip_search(strip, 0, r->to + 1),
		   strip->count - (is_dropped(r, strip) ? 2 : 0));
}

/* Returns whether it left any out. */
static bool thin(const struct reduction *r, const struct strip *strip,
		 const struct measure *measures, unsigned int nr_measures)
{
	int64_t step = (r->to - r->from) / r->query->width ?: 1,
		origin = r->model->facts.start;
	uint32_t end = end_of(r, strip);
	bool is_thinned = false;

	for (uint32_t row = strip_reaching(strip, r->from), next; row < end;
	     row = next) {
		int64_t start = strip_span(strip, row).start;
		uint32_t best[MEASURES_MAX] = { NO_ROW, NO_ROW };

		next = strip_search(strip, row + 1,
				    start - (start - origin) % step + step);
		next = MIN(next, end);
		strip_expect(strip, next, next - row);
		for (unsigned int slot = 0; slot < nr_measures; slot++)
			best[slot] = strip_best(strip, slot, &measures[slot],
						row, next);

		if (MIN(best[0], best[1]) != NO_ROW)
			give(r, strip,
			     strip_span(strip, MIN(best[0], best[1])));
		if (best[0] != best[1] && MAX(best[0], best[1]) != NO_ROW)
			give(r, strip,
			     strip_span(strip, MAX(best[0], best[1])));
		for (uint32_t at = row; !is_thinned && at < next; at++)
			is_thinned = strip->rows[at].data && at != best[0] &&
				     at != best[1];
	}
	return is_thinned;
}

static int by_start(const void *a, const void *b)
{
	const struct chosen *first = a, *second = b;

	return (first->span.start > second->span.start) -
	       (first->span.start < second->span.start);
}

/* In order of time, but for the call chart, which goes by CPU first. */
static void give_all(const struct reduction *r)
{
	g_autoptr(GArray)
		all = g_array_new(FALSE, FALSE, sizeof(struct chosen));
	const struct track *track = r->track;

	for (const struct strip *strip = track->strips;
	     strip < track->strips + track->nr_strips; strip++)
		strip_for_each(walk, strip, r->from, r->to)
			if (!is_dropped(r, strip) ||
			    !span_is_unfinished(strip, &walk.span))
				g_array_append_vals(
					all,
					&(struct chosen){ strip, walk.span },
					1);
	if (track->nr_strips > 1 &&
	    track->key.kind != KIND(hiperf_call_chart_data))
		g_array_sort(all, by_start);

	for (unsigned int i = 0; i < all->len; i++)
		give(r, g_array_index(all, struct chosen, i).strip,
		     g_array_index(all, struct chosen, i).span);
}

bool rows_of_track(const struct model *model, const struct track *track,
		   const struct row_query *query, row_taker *take, void *data)
{
	struct reduction r = { model,
			       track,
			       query,
			       &row_kinds[track->key.kind],
			       model->facts.start + query->start,
			       model->facts.start + query->end,
			       take,
			       data };
	enum rule rule = query->as_drawn ? RULE_BOTH : r.kind->rule;
	bool is_thinned = false;

	if (track->key.form == FORM_TABLE) {
		rows_of_table(&(struct row){ model, track,
					     .message.which_event =
						     track->key.kind },
			      take, data);
	} else if (track->bins && query->width &&
		   query->end - query->start > BINS_FROM_NS) {
		thin(&r, track->bins,
		     &(struct measure){ .values = model_values(model, 0) }, 1);
		is_thinned = true;
	} else if (rule == RULE_WINDOW || (rule != RULE_ALL && !query->width)) {
		give_all(&r);
	} else if (rule == RULE_ALL) {
		r.from = 0;
		r.to = INT64_MAX;
		give_all(&r);
	} else {
		for (unsigned int i = 0; i < track->nr_strips; i++)
			is_thinned |= thin(
				&r, &track->strips[i], track->measures,
				rule == RULE_BOTH ? track->nr_measures : 1);
	}
	return is_thinned;
}
