// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes each thread's strip of detours. Exact slices go where they were, the innermost
 * on top. Each sample then takes as much of the remaining running time as it stands
 * for, from about where it was taken. So no time is counted twice.
 */

#include "analysis/load/loader.h"
#include "analysis/model/detours.h"

/* Interrupts and reclaim nest no deeper, unless the trace has lost an end. */
#define DEPTH_MAX 8

struct piece {
	int64_t start;
	int64_t end;
	uint32_t data;
};

/* What is known of one thread. Both arrays have pieces, and may be NULL. */
struct evidence {
	GArray *exact;
	GArray *samples;
	int64_t hidden_until; /* the tick's samples repeat an exact slice */
	bool has_interrupts;  /* exact ones */
};

struct painter {
	struct strip *strip;
	const struct piece *exact, *exact_end;
	const struct piece *sample, *samples_end;
	struct piece open[DEPTH_MAX]; /* exact ones, the innermost last */
	unsigned int depth;
	int64_t owed; /* to the sample before @sample */
};

/* A span is not cut where its thread leaves the CPU, which saves most rows. */
static void paint(struct painter *p, int64_t time, uint32_t data)
{
	if (data != strip_last_data(p->strip))
		strip_add(p->strip, time, data);
}

static void paint_samples(struct painter *p, int64_t from, int64_t to)
{
	while (from < to) {
		int64_t step;

		if (p->owed) {
			step = MIN(p->owed, to - from);
			paint(p, from, p->sample[-1].data);
			p->owed -= step;
			from += step;
		} else if (p->sample == p->samples_end) {
			paint(p, from, 0);
			break;
		} else if (p->sample->start > from) {
			paint(p, from, 0);
			from = p->sample->start;
		} else {
			p->owed = p->sample->end - p->sample->start;
			p->sample++;
		}
	}
}

/* Returns the innermost exact piece at @time, or NULL. */
static const struct piece *advance(struct painter *p, int64_t time)
{
	for (;;) {
		while (p->depth && p->open[p->depth - 1].end <= time)
			p->depth--;
		if (p->exact == p->exact_end || p->exact->start > time)
			return p->depth ? &p->open[p->depth - 1] : NULL;
		p->depth = MIN(p->depth + 1, DEPTH_MAX);
		p->open[p->depth - 1] = *p->exact++;
	}
}

static void paint_run(struct painter *p, int64_t from, int64_t to)
{
	while (from < to) {
		const struct piece *top = advance(p, from);
		int64_t until =
			p->exact < p->exact_end ? MIN(p->exact->start, to) : to;

		if (top) {
			until = MIN(until, top->end);
			paint(p, from, top->data);
		} else {
			paint_samples(p, from, until);
		}
		from = until;
	}
}

static int by_start(const void *a, const void *b)
{
	const struct piece *first = a, *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

static void point_at(GArray *pieces, const struct piece **first,
		     const struct piece **end)
{
	if (pieces) {
		g_array_sort(pieces, by_start);
		*first = &g_array_index(pieces, struct piece, 0);
		*end = *first + pieces->len;
	}
}

static void paint_thread(struct thread *thread, const struct evidence *known)
{
	struct painter p = { .strip = g_new0(struct strip, 1) };
	int64_t end = 0;

	point_at(known->exact, &p.exact, &p.exact_end);
	point_at(known->samples, &p.sample, &p.samples_end);
	strip_for_each(walk, thread->states, 0, INT64_MAX) {
		if (state_in(walk.span.data) == STATE_RUNNING) {
			end = walk.span.end;
			paint_run(&p, walk.span.start, end);
		}
	}
	paint(&p, end, 0);

	if (p.strip->count)
		thread->detours = p.strip;
	else
		g_free(p.strip);
}

static void add_piece(GArray **pieces, struct piece piece)
{
	*pieces = *pieces ?: g_array_new(FALSE, FALSE, sizeof(piece));
	g_array_append_val(*pieces, piece);
}

static bool is_exact(const struct slice *slice)
{
	return (slice->sort == SLICE_IRQ || slice->sort == SLICE_RECLAIM) &&
	       slice->track && slice->end >= 0;
}

/* The tick itself is a hard interrupt, so those hide none of its samples. */
static void add_exact(struct evidence *known, const struct slice *slice)
{
	bool is_irq = slice->sort == SLICE_IRQ;

	add_piece(&known->exact,
		  (struct piece){
			  slice->start, slice->end,
			  is_irq ? detour_data(DETOUR_INTERRUPT, slice->name) :
				   detour_data(DETOUR_RECLAIM, slice->value) });
	if (!is_irq || slice->code)
		known->hidden_until = MAX(known->hidden_until, slice->end);
}

/* A sample that an exact slice repeats is left to stand for nothing. */
static void add_sample(struct evidence *known, struct slice *sample,
		       const bool *exact_names)
{
	if (sample->start < known->hidden_until ||
	    (sample->code == DETOUR_INTERRUPT && known->has_interrupts &&
	     exact_names[sample->name]))
		sample->value = 0;
	else
		add_piece(&known->samples,
			  (struct piece){
				  sample->start - sample->value, sample->start,
				  detour_data(sample->code, sample->name) });
}

static void gather(struct model *model, struct evidence *threads)
{
	g_autofree bool *exact_names = g_new0(bool, model->names->texts->len);
	struct slice *slice;

	for_each_of(slice, model->slices, 1) {
		if (slice->sort == SLICE_IRQ) {
			exact_names[slice->name] = true;
			threads[slice->thread->id].has_interrupts = true;
		}
	}
	for_each_of(slice, model->slices, 1) {
		if (slice->sort == SLICE_DETOUR)
			add_sample(&threads[slice->thread->id], slice,
				   exact_names);
		else if (is_exact(slice) && slice->thread->id)
			add_exact(&threads[slice->thread->id], slice);
	}
}

void detours_finish(struct model *model)
{
	g_autofree struct evidence *threads =
		g_new0(struct evidence, model->threads->len);
	struct thread *thread;

	gather(model, threads);
	for_each_of(thread, model->threads, 0) {
		struct evidence *known = &threads[thread->id];

		if (thread->states && (known->exact || known->samples))
			paint_thread(thread, known);
		g_clear_pointer(&known->exact, g_array_unref);
		g_clear_pointer(&known->samples, g_array_unref);
	}
}
