// SPDX-License-Identifier: GPL-2.0-only
/* Which device a wait for the disk was for, and who else was using it. */

#include "analysis/report/survey.h"
#include "wire/vocabulary.h"

/* A wait ends no later than this after its request. */
#define COMPLETION_NS 5000000
#define IDLE_MIN_NS 10000000
/* A rival moved at least this much, and more than the victim did. */
#define RIVAL_BYTES_MIN (256 << 10)

static bool is_request_in(const struct model *model, const struct slice *slice,
			  int64_t from, int64_t to)
{
	return slice->sort == SLICE_REQUEST && slice->start < to &&
	       slice_end(model, slice) > from;
}

/* That of the last request to end before the wait did. */
static const char *device_of(const struct model *model,
			     const struct example *wait)
{
	int64_t end = wait->start + wait->length;
	const struct slice *slice, *last = NULL;

	for_each_of(slice, model->slices, 1)
		if (slice->sort == SLICE_REQUEST && slice->end <= end &&
		    slice->end > MAX(wait->start, end - COMPLETION_NS) &&
		    (!last || slice->end > last->end))
			last = slice;
	return last ? slice_text(model, last, ARG_DEVICE) : NULL;
}

/* Requests that overlap count twice, which only errs towards busy. */
static bool was_idle(const struct model *model, const struct step *waits)
{
	const struct example *longest = &waits->example;
	int64_t in_all = 0, in_longest = 0;
	const struct slice *slice;

	for_each_of(slice, model->slices, 1) {
		if (slice->sort != SLICE_REQUEST)
			continue;
		accumulate(&in_all, slice_end(model, slice) - slice->start);
		accumulate(&in_longest,
			   overlap(slice->start, slice_end(model, slice),
				   longest->start,
				   longest->start + longest->length));
	}
	return longest->length >= IDLE_MIN_NS &&
	       (in_all < waits->total / 2 || in_longest < longest->length / 4);
}

static void find_rival(const struct model *model, const struct process *victim,
		       const struct instance *when, struct disk_use *use)
{
	g_autoptr(GPtrArray) ranked = NULL;
	GHashTable *tallies = tallies_new();
	const struct slice *slice;
	const struct tally *tally;

	for_each_of(slice, model->slices, 1)
		if (is_request_in(model, slice, when->start, when->end) &&
		    !slice->thread->process->is_kthread &&
		    !strcmp(slice_text(model, slice, ARG_DEVICE), use->device))
			tally_add(tallies, slice->thread->process,
				  slice->value);

	ranked = tallies_rank(tallies, 1);
	tally = ranked->len ? ranked->pdata[0] : NULL;
	if (tally && tally->process != victim &&
	    tally->total >= RIVAL_BYTES_MIN) {
		use->rival = tally->process;
		use->bytes = tally->total;
	}
}

/* Writers show in more ways than by their requests, so an fsync goes by its file's row. */
static const struct process *writer_beside(const struct report *report,
					   const struct link *fsync)
{
	const char *path = model_text(report->model, fsync->step->example.name);
	const struct traffic *file;
	const struct writer *writer;

	for_each_of(file, report->files, 0)
		if (file->name == path && file->writers)
			for_each_of(writer, file->writers, 0)
				return writer->process->is_kthread ?
					       NULL :
					       writer->process;
	return NULL;
}

struct disk_use disk_use_of(const struct report *report,
			    const struct cause *cause)
{
	const struct link *end = cause_end(cause);
	enum step_kind kind = end->step->key.kind;
	const struct model *model = end->thread ? model_of(end->thread) :
						  report->model;
	struct disk_use use = {};

	if (kind == WAIT_DISK)
		use.device = device_of(model, &end->step->example);
	use.was_idle = use.device && was_idle(model, end->step);

	/* A writer is no cause if the time went on the CPU, or on waiting for one. */
	for (const struct link *link = cause->chain; link <= end; link++)
		if (link->step->key.kind == STEP_FSYNC && kind < STEP_RUNNING &&
		    model == report->model)
			use.rival = writer_beside(report, link);
	if (!use.rival && use.device && cause->culprit)
		find_rival(model, cause->culprit->process, &cause->worst, &use);
	return use;
}
