// SPDX-License-Identifier: GPL-2.0-only
/* What only a program can know, from the markers that docs/rows.md lists. */

#include <inttypes.h>
#include <stdio.h>

#include "analysis/load/loader.h"

#define BUDGET_DEFAULT_US 16667
#define DRIFT_NS 1000000
#define WINDOW_NUMBERS 5

enum jank {
	JANK_NONE,
	JANK_LATE,
	JANK_DRIFT = 3
};

enum phase {
	PHASE_LOAD = 2,
	PHASE_LAUNCH = 3,
	PHASE_FIRST_FRAME = 6
};

/* What later markers refer to. */
struct applications {
	struct loader *l;
	GHashTable *frames;	  /* by number, the last actual one */
	GHashTable *first_frames; /* by process */
	GHashTable *inputs;	  /* by process, the last */
	GHashTable *animations;	  /* by name, the last one's wait to move */
};

static struct process *process_of(const struct slice *slice)
{
	return track_process(slice->track) ?: slice->thread->process;
}

static struct slice *derive_frame(struct loader *l, const struct slice *from,
				  struct track *track, int64_t number,
				  int64_t end)
{
	struct slice *slice = slice_derive(l, from, track);

	slice->value = number;
	slice->end = end;
	return slice;
}

/* Its four views are slices in a row, which start with the actual one. */
static void on_frame(struct applications *a, struct slice *marker,
		     const char *rest)
{
	struct process *process = process_of(marker);
	uint32_t number, budget = BUDGET_DEFAULT_US,
			 group = names_id(a->l->names, "Frames");
	struct loader *l = a->l;
	struct slice *actual;
	int64_t deadline;

	if (marker->end < 0 ||
	    sscanf(rest, "%9" SCNu32 " %9" SCNu32, &number, &budget) < 1)
		return;

	deadline = marker->start + budget * 1000LL;
	actual = derive_frame(l, marker,
			      TRACK(l, process_janks_actual_data,
				    "actual frames", .process = process),
			      number, marker->end);
	derive_frame(l, marker, TRACK(l, frame_data, "actual", .group = group),
		     number, marker->end)
		->code = actual->code = marker->end > deadline ? JANK_LATE :
								 JANK_NONE;
	derive_frame(l, marker,
		     TRACK(l, frame_data, "expected", .group = group), number,
		     deadline);
	derive_frame(l, marker,
		     TRACK(l, process_janks_frames_data, "expected frames",
			   .process = process),
		     number, deadline);

	g_hash_table_insert(a->frames, GUINT_TO_POINTER(number), actual);
	if (!g_hash_table_contains(a->first_frames, process))
		g_hash_table_insert(a->first_frames, process, marker);
}

static void on_present(struct applications *a, struct slice *marker,
		       const char *rest)
{
	const struct slice *actual = g_hash_table_lookup(
		a->frames, GUINT_TO_POINTER(strtoul(rest, NULL, 10)));
	struct slice **views;

	if (!actual || marker->end < 0 || !g_ascii_isdigit(*rest))
		return;

	views = (struct slice **)a->l->model->slices->pdata + actual->id;
	if (actual->code == JANK_NONE &&
	    marker->start - views[2]->end >= DRIFT_NS)
		views[0]->code = views[1]->code = JANK_DRIFT;
	views[0]->link = views[1]->link = views[2]->link = marker->id;
}

static void on_input(struct applications *a, struct slice *marker,
		     const char *rest)
{
	g_hash_table_insert(a->inputs, process_of(marker), marker);
	slice_derive(a->l, marker,
		     TRACK(a->l, process_input_event_data, "input",
			   .thread = marker->thread));
}

/* Two rows: the wait until it moves, and the whole of it. */
static void on_animation(struct applications *a, struct slice *marker,
			 const char *name)
{
	const struct slice *input =
		g_hash_table_lookup(a->inputs, process_of(marker));
	struct loader *l = a->l;
	struct track *track = TRACK(l, frame_animation_data, "animations",
				    .group = names_id(l->names, "Frames"));

	for (int status = 0; status < 2; status++) {
		struct slice *row = slice_derive(l, marker, track);

		row->name = names_id(l->names, name);
		row->code = status;
		if (input && slice_end(l->model, input) >= marker->start)
			row->start = input->start;
		if (!status) {
			row->end = marker->start;
			g_hash_table_insert(a->animations,
					    GUINT_TO_POINTER(row->name), row);
		}
	}
}

static void on_window(struct applications *a, struct slice *marker,
		      const char *rest)
{
	static const char *const keys[] = { "x", "y", "width", "height",
					    "alpha" };
	g_auto(GStrv) words = g_strsplit(rest, " ", WINDOW_NUMBERS + 1);
	struct loader *l = a->l;
	uint32_t group = names_id(l->names, "Frames");
	struct slice *row, *waiting;

	if (g_strv_length(words) <= WINDOW_NUMBERS)
		return;
	for (int i = 0; i < WINDOW_NUMBERS; i++)
		if (!*words[i] || words[i][strspn(words[i], "-.0123456789")])
			return;

	row = slice_derive(l, marker,
			   TRACK(l, frame_dynamic_data, "windows",
				 .group = group));
	row->name = names_id(l->names, words[WINDOW_NUMBERS]);
	for (int i = WINDOW_NUMBERS; i--;)
		slice_set_text(l, row, keys[i], words[i]);
	slice_derive(l, row,
		     TRACK(l, frame_spacing_data, "window spacing",
			   .group = group));

	if (g_hash_table_steal_extended(a->animations,
					GUINT_TO_POINTER(row->name), NULL,
					(void **)&waiting))
		waiting->end =
			MIN(marker->start,
			    slice_end(l->model,
				      model_slice(l->model, waiting->parent)));
}

static void on_library(struct applications *a, struct slice *marker,
		       const char *rest)
{
	slice_derive(a->l, marker,
		     TRACK(a->l, process_soInit_data, "library loads",
			   .process = process_of(marker)));
}

static void on_heap(struct applications *a, struct slice *marker,
		    const char *rest)
{
	struct slice *row;
	char *name;
	int64_t size = strtoll(rest, &name, 10);

	if (!g_ascii_isdigit(*rest) || *name != ' ')
		return;
	row = slice_derive(a->l, marker,
			   TRACK(a->l, heap_files_data, "script heaps",
				 .process = process_of(marker)));
	row->name = names_id(a->l->names, name + 1);
	row->value = size;
}

static void follow_marker(struct applications *a, struct slice *marker)
{
	static const struct {
		const char *prefix;
		void (*follow)(struct applications *a, struct slice *marker,
			       const char *rest);
	} table[] = {
		{ "frame ", on_frame },
		{ "present ", on_present },
		{ "deliverInputEvent", on_input },
		{ "animation ", on_animation },
		{ "window ", on_window },
		{ "dlopen:", on_library },
		{ "heap ", on_heap },
	};
	const char *name = names_text(a->l->names, marker->name);

	for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
		if (g_str_has_prefix(name, table[i].prefix))
			table[i].follow(a, marker,
					name + strlen(table[i].prefix));
}

static void add_phase(struct loader *l, struct process *process,
		      enum phase phase, const char *name, int64_t start,
		      int64_t end)
{
	struct slice *slice = slice_derive(
		l,
		&(struct slice){ .start = start,
				 .end = end,
				 .thread = process->leader,
				 .name = names_id(l->names, name),
				 .cpu = -1 },
		TRACK(l, process_startup_data, "start-up", .process = process));

	slice->code = phase;
}

/* When it first waits for something other than the kernel, or ends; or -1. */
static int64_t settled(const struct process *process)
{
	if (!process->leader->states)
		return process->end;
	strip_for_each(walk, process->leader->states, process->exec, INT64_MAX)
		if (state_in(walk.span.data) == STATE_SLEEPING &&
		    walk.span.start >= process->exec)
			return walk.span.start;
	return process->end;
}

static void add_startup(struct applications *a, struct process *process)
{
	const struct slice *frame =
		g_hash_table_lookup(a->first_frames, process);
	struct loader *l = a->l;

	if (frame && frame->start < process->exec)
		frame = NULL;
	add_phase(l, process, PHASE_LOAD, "fork to exec",
		  MAX(process->start, l->model->facts.start), process->exec);
	add_phase(l, process, PHASE_LAUNCH, "launch", process->exec,
		  frame ? frame->start : settled(process));
	if (frame)
		add_phase(l, process, PHASE_FIRST_FRAME, "first frame",
			  frame->start, frame->end);
}

void applications_finish(struct loader *l)
{
	g_autoptr(GHashTable) frames = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) first_frames = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) inputs = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) animations = g_hash_table_new(NULL, NULL);
	struct applications a = { l, frames, first_frames, inputs, animations };
	struct process *process;
	struct slice *slice;

	for_each_of(slice, l->model->slices, 1)
		if (slice->sort == SLICE_MARKER || slice->sort == SLICE_ASYNC)
			follow_marker(&a, slice);
	for_each_of(process, l->model->processes, 1)
		if (process->exec >= 0 && process->leader)
			add_startup(&a, process);
}
