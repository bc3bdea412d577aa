// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/model/coverage.h"
#include "analysis/splice/chain.h"
#include "base/units.h"
#include "wire/vocabulary.h"

/* Within one boot, only a step of the wall clock moves it from the boot clock. */
#define OFFSET_SLACK_NS 1000000000

static bool differ(const char *a, const char *b)
{
	return a && b && strcmp(a, b) != 0;
}

/* A host can be renamed, so its name counts only where a boot is not named. */
static bool check_boot(const struct outline *a, const struct outline *b,
		       GError **error)
{
	const char *reason = NULL;

	if (a->boot_id && !g_strcmp0(a->boot_id, b->boot_id))
		return true;
	if (differ(a->host, b->host))
		return fail_with(
			error, EINVAL,
			"%s and %s are not one series: they are of the hosts %s and %s",
			a->path, b->path, a->host, b->host);

	if (differ(a->boot_id, b->boot_id))
		reason = "they are of different boots";
	else if (!a->has_clocks || !b->has_clocks)
		reason = "nothing in them shows that they are of one boot";
	else if (ABS(a->last_offset - b->first_offset) > OFFSET_SLACK_NS)
		reason = "by their clocks they are of different boots";
	return !reason ||
	       fail_with(error, EINVAL, "%s and %s are not one series: %s",
			 a->path, b->path, reason);
}

/* Of two that begin together, the longer goes first, and then the one that is whole. */
static int by_time(const void *a, const void *b)
{
	const struct outline *first = ((const struct segment *)a)->outline;
	const struct outline *second = ((const struct segment *)b)->outline;
	struct period one = first->extent.span, other = second->extent.span;

	if (one.start != other.start)
		return one.start < other.start ? -1 : 1;
	if (one.end != other.end)
		return one.end > other.end ? -1 : 1;
	return first->is_cut - second->is_cut;
}

static enum seam seam_of(const struct outline *last, const struct outline *next)
{
	if (!last->is_cut && last->recorder == next->recorder &&
	    last->read_at_end && last->read_at_end == next->read_at_start)
		return SEAM_EXACT;
	return next->extent.span.start <= last->extent.span.end ? SEAM_OVERLAP :
								  SEAM_GAP;
}

static void join(struct segment *last, struct segment *next)
{
	next->seam = seam_of(last->outline, next->outline);
	if (next->seam == SEAM_OVERLAP) {
		last->period.end = last->outline->extent.span.end;
		next->period.start = last->period.end + 1;
	} else if (next->seam == SEAM_GAP) {
		last->period.end = next->outline->extent.span.start - 1;
	}
}

static bool join_all(struct chain *chain, GError **error)
{
	for (unsigned int i = 1; i < chain->segments->len; i++) {
		struct segment *last = chain_segment(chain, i - 1),
			       *next = last + 1;
		const struct outline *a = last->outline, *b = next->outline;

		if (!check_boot(a, b, error))
			return false;
		if (b->extent.span.end > a->extent.span.end ||
		    seam_of(a, b) == SEAM_EXACT)
			join(last, next);
		else
			g_array_remove_index(chain->segments, i--);
	}
	return true;
}

static void add_gap(GArray *gaps, int64_t start, int64_t end)
{
	if (start < end)
		g_array_append_vals(gaps, &(struct period){ start, end }, 1);
}

/* Adds the segment's gaps to those up to @reached, and returns how far they reach now. */
static int64_t add_gaps(GArray *gaps, int64_t reached,
			const struct segment *segment, const GArray *own)
{
	const struct period *head = periods_find(own, 0, 1);
	const struct period *tail = periods_find(own, TIME_MAX - 1, TIME_MAX);
	int64_t start = MAX(head ? head->end : 0, segment->period.start - 1);
	int64_t end = MIN(tail ? tail->start : TIME_MAX, segment->period.end);

	if (start >= end)
		return reached;
	/* The first release did not say where a piece begins. */
	if (segment->seam != SEAM_EXACT || segment->outline->is_stated)
		add_gap(gaps, reached, start);
	periods_for_each(gap, own, start, end)
		add_gap(gaps, MAX(gap->start, start), MIN(gap->end, end));
	return MAX(reached, end);
}

static void sum_cpu(struct chain *chain, unsigned int index)
{
	struct cpu_extent *sum = extent_cpu(&chain->extent, index);
	int64_t reached = 0;

	array_for_each(const struct segment, segment, chain->segments) {
		const GArray *cpus = segment->outline->extent.cpus;
		const struct cpu_extent *own;

		if (index >= cpus->len)
			continue;
		own = &g_array_index(cpus, struct cpu_extent, index);
		reached = add_gaps(sum->gaps, reached, segment, own->gaps);
		sum->lost += own->lost;
	}
	add_gap(sum->gaps, reached, TIME_MAX);
	periods_join(sum->gaps);
}

static void sum_up(struct chain *chain)
{
	const struct extent *first = &chain_segment(chain, 0)->outline->extent;
	struct extent *sum = &chain->extent;
	unsigned int cpus = 0;

	sum->span = first->span;
	sum->restated = first->restated;
	sum->kernel_start = first->kernel_start;
	g_byte_array_append(sum->notices, first->notices->data,
			    first->notices->len);
	chain->is_whole = sum->is_counted = sum->resumes_in_step = true;

	array_for_each(const struct segment, segment, chain->segments) {
		const struct extent *own = &segment->outline->extent;

		cpus = MAX(cpus, own->cpus->len);
		sum->span.end = MAX(sum->span.end, own->span.end);
		sum->has_wakings |= own->has_wakings;
		sum->resumes_in_step &= own->resumes_in_step;
		sum->is_counted &= own->is_counted;
		sum->events += own->events;
		chain->is_whole &= segment->seam != SEAM_OVERLAP;
	}
	for (unsigned int cpu = 0; cpu < cpus; cpu++)
		sum_cpu(chain, cpu);
}

static void clear_segment(void *segment)
{
	outline_free(((struct segment *)segment)->outline);
}

static bool add_segment(struct chain *chain, const char *path, int64_t machine,
			GError **error)
{
	struct segment segment = { outline_read(path, machine, error),
				   SEAM_NONE,
				   { 0, TIME_MAX } };

	if (!segment.outline) {
		g_prefix_error(error, "cannot %s %s: ",
			       (*error)->code == ENOTSUP ? "cut or join" :
							   "read",
			       input_name(path));
		return false;
	}
	g_array_append_val(chain->segments, segment);
	return true;
}

struct chain *chain_new(const char *const *paths, int64_t machine,
			GError **error)
{
	struct chain *chain = g_new0(struct chain, 1);
	bool ok = true;

	chain->segments = g_array_new(FALSE, FALSE, sizeof(struct segment));
	g_array_set_clear_func(chain->segments, clear_segment);
	extent_init(&chain->extent);

	while (ok && *paths)
		ok = add_segment(chain, *paths++, machine, error);
	g_array_sort(chain->segments, by_time);
	if (ok && join_all(chain, error))
		sum_up(chain);
	else
		g_clear_pointer(&chain, chain_free);
	return chain;
}

void chain_free(struct chain *chain)
{
	g_array_unref(chain->segments);
	extent_clear(&chain->extent);
	g_free(chain);
}

/* A later omission replaces one of its cause, so this one speaks for all gaps. */
static char *describe_gaps(const struct chain *chain, struct period window)
{
	const struct segment *first = NULL;
	unsigned int count = 0;
	int64_t length = 0;

	array_for_each(const struct segment, segment, chain->segments) {
		int64_t start, end;

		if (segment->seam != SEAM_GAP)
			continue;
		start = MAX(segment[-1].outline->extent.span.end, window.start);
		end = MIN(segment->outline->extent.span.start, window.end);
		if (start >= end)
			continue;
		first = first ?: segment;
		length += end - start;
		count++;
	}
	if (count < 2)
		return first ? g_strdup_printf(
				       "no file covers the %s between %s and %s",
				       format_duration(length).text,
				       first[-1].outline->path,
				       first->outline->path) :
			       NULL;
	return g_strdup_printf(
		"no file covers %s in %u gaps, the first between %s and %s",
		format_duration(length).text, count, first[-1].outline->path,
		first->outline->path);
}

static bool touches(const struct segment *segment, struct period window)
{
	struct period span = segment->outline->extent.span;

	return span.start < window.end && span.end > window.start;
}

bool chain_covers_any(const struct chain *chain, struct period window)
{
	array_for_each(const struct segment, segment, chain->segments)
		if (touches(segment, window))
			return true;
	return false;
}

static void add_lack(GArray *lacks, const char *cause, char *message)
{
	if (message)
		g_array_append_vals(lacks, &(struct lack){ cause, message }, 1);
}

static void clear_lack(void *lack)
{
	g_free(((struct lack *)lack)->message);
}

GArray *chain_lacks(const struct chain *chain, struct period window)
{
	GArray *lacks = g_array_new(FALSE, FALSE, sizeof(struct lack));
	const struct segment *last =
		chain_segment(chain, chain->segments->len - 1);
	const char *cut = NULL, *damaged = NULL;
	bool drops_heaps = false;

	array_for_each(const struct segment, segment, chain->segments) {
		const struct outline *o = segment->outline;

		if (!touches(segment, window))
			continue;
		cut = o->is_cut ? o->path : cut;
		damaged = o->is_damaged ? o->path : damaged;
		drops_heaps |= o->has_heaps && segment != last;
	}

	g_array_set_clear_func(lacks, clear_lack);
	add_lack(lacks, OMISSION_GAP, describe_gaps(chain, window));
	if (cut)
		add_lack(lacks, OMISSION_TRUNCATED,
			 g_strdup_printf("%s ends before its recording did",
					 cut));
	if (damaged)
		add_lack(lacks, OMISSION_DAMAGED,
			 g_strdup_printf("packets are missing from %s",
					 damaged));
	if (drops_heaps)
		add_lack(
			lacks, OMISSION_HEAPS,
			g_strdup_printf(
				"each file counts the live blocks again, so heaps are those of %s alone",
				last->outline->path));
	return lacks;
}

void chain_write_omissions(const struct chain *chain, struct period window,
			   struct outlet *outlet)
{
	g_autoptr(GArray) lacks = chain_lacks(chain, window);

	array_for_each(const struct lack, lack, lacks)
		outlet_omission(outlet, window.end, lack->cause, lack->message);
}
