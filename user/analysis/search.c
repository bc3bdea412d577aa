// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/explain/kinds.h"
#include "analysis/model/detours.h"
#include "analysis/read/hash.h"
#include "analysis/search.h"

#define WANTS(s, kind) ((s)->kinds >> (kind)&1)

DEFINE_KEY(hit, offsetof(struct hit, count))

static const char *const kind_names[NR_HIT_KINDS] = {
	"thread", "process",  "command",  "file", "socket",  "counter", "track",
	"slice",  "argument", "function", "cpu",  "off-cpu", "heap",
};

struct hunt {
	const struct search *search;
	const struct model *model;
	GHashTable *known;
	GPtrArray *hits;
	const struct track *
		*others; /* by thread id, any track of its own, or NULL */
	uint32_t *callsites; /* by id, the innermost function in it that matches; or NULL */
};

const char *hit_kind_name(enum hit_kind kind)
{
	return kind_names[kind];
}

enum hit_kind hit_kind_find(const char *name)
{
	enum hit_kind kind = 0;

	while (kind < NR_HIT_KINDS && strcmp(name, kind_names[kind]) != 0)
		kind++;
	return kind;
}

/* An accent may be a part of its letter, or follow it. */
static char *fold_case(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autofree char *folded = g_utf8_casefold(valid, -1);

	return g_utf8_normalize(folded, -1, G_NORMALIZE_ALL_COMPOSE);
}

bool *search_names(const struct names *names, const char *text)
{
	bool *matches = g_new0(bool, names->texts->len);
	g_autofree char *wanted = fold_case(text);

	for (uint32_t id = 1; *wanted && id < names->texts->len; id++) {
		const char *name = names_text(names, id);
		g_autofree char *folded =
			g_str_is_ascii(name) ? NULL : fold_case(name);

		matches[id] = strcasestr(folded ?: name, wanted);
	}
	return matches;
}

static void offer(struct hunt *h, struct hit like)
{
	struct hit *hit;

	if (!WANTS(h->search, like.kind) || (!like.track && !like.slice))
		return;
	hit = g_hash_table_lookup(h->known, &like);
	if (!hit) {
		hit = g_memdup2(&like, sizeof(like));
		g_hash_table_add(h->known, hit);
		g_ptr_array_add(h->hits, hit);
	}
	like.count = ++hit->count;
	if (like.rank > hit->rank)
		*hit = like;
}

static enum hit_kind kind_of_text(const struct hunt *h, uint32_t name)
{
	const char *text = model_text(h->model, name);

	if (g_str_has_prefix(text, "tcp ") || g_str_has_prefix(text, "udp ") ||
	    g_str_has_prefix(text, "unix "))
		return HIT_SOCKET;
	return strchr(text, '/') ? HIT_FILE : HIT_ARGUMENT;
}

/* Its longest run or, if it never ran, its longest state. Failing those, any row of its own. */
static struct hit best_of_thread(const struct hunt *h, struct thread *thread)
{
	const struct search *s = h->search;
	struct hit best = { .track = inspect_states(h->model, thread),
			    .rank = -G_MAXDOUBLE };
	const struct track *other = h->others[thread->id];

	if (!best.track || !thread->states)
		return (struct hit){
			.track = other,
			.time = other ? strip_span(other->strips, 0).start : 0
		};

	strip_for_each(walk, thread->states, s->from, s->to) {
		enum thread_state state = state_in(walk.span.data);
		double rank = (double)overlap(walk.span.start, walk.span.end,
					      s->from, s->to) +
			      1;

		if (state != STATE_RUNNING)
			rank = state == STATE_UNKNOWN || state >= STATE_DEAD ?
				       -2 :
				       -1 / rank;
		if (rank > best.rank) {
			best.rank = rank;
			best.time = walk.span.start;
		}
	}
	return best;
}

static void offer_task(struct hunt *h, struct hit best, enum hit_kind kind,
		       const void *owner, uint32_t name)
{
	best.kind = kind;
	best.owner = owner;
	best.name = name;
	if (best.rank > -G_MAXDOUBLE)
		offer(h, best);
}

static void list_others(struct hunt *h)
{
	const struct track *track;

	for_each_of(track, h->model->tracks, 1) {
		const struct thread *thread =
			track->key.thread ?:
				track->key.process ?
				track->key.process->leader :
				NULL;

		if (thread && track->nr_strips && track->strips->count &&
		    (track_has_slices(track) || !h->others[thread->id]))
			h->others[thread->id] = track;
	}
}

static void hunt_tasks(struct hunt *h)
{
	g_autofree const struct track **others =
		g_new0(const struct track *, h->model->threads->len);
	const struct search *s = h->search;
	struct thread *thread;

	h->others = others;
	list_others(h);
	for_each_of(thread, h->model->threads, 1) {
		const struct process *process = thread->process;
		bool is_thread = s->names[thread->name] ||
				 thread == s->thread ||
				 (s->number && thread->tid == s->number);
		bool is_process = s->names[process->name] ||
				  process == s->process ||
				  (s->number && process->pid == s->number);
		struct hit best;

		if (!is_thread && !is_process && !s->names[process->cmdline])
			continue;
		best = best_of_thread(h, thread);
		/* A main thread is already there as its process. */
		if (is_thread && !(is_process && WANTS(s, HIT_PROCESS) &&
				   thread == process->leader))
			offer_task(h, best, HIT_THREAD, thread, thread->name);
		if (is_process)
			offer_task(h, best, HIT_PROCESS, process,
				   process->name);
		else if (s->names[process->cmdline])
			offer_task(h, best, HIT_COMMAND, process,
				   process->cmdline);
	}
}

static bool wait_matches(const struct search *s, const struct wait *wait)
{
	for (int i = 0; i < WAIT_OBJECTS_MAX && wait->objects[i]; i++)
		if (s->names[wait->objects[i]->name])
			return true;
	return s->names[wait->function];
}

static void offer_wait(struct hunt *h, struct thread *thread,
		       const struct span *span)
{
	const struct wait *wait = state_wait(h->model, span->data);
	const struct search *s = h->search;
	struct hit like = { .name = wait->function,
			    .kind = HIT_FUNCTION,
			    .track = inspect_states(h->model, thread),
			    .time = span->start,
			    .rank = (double)overlap(span->start, span->end,
						    s->from, s->to) };

	if (s->names[like.name])
		offer(h, like);
	for (int i = 0; i < WAIT_OBJECTS_MAX && wait->objects[i]; i++) {
		like.name = wait->objects[i]->name;
		like.kind = object_is_socket(wait->objects[i]) ?
				    HIT_SOCKET :
				    kind_of_text(h, like.name);
		if (s->names[like.name])
			offer(h, like);
	}
}

static void hunt_waits(struct hunt *h)
{
	g_autofree bool *matches = g_new0(bool, h->model->waits->len);
	const struct search *s = h->search;
	const struct wait *wait;
	struct thread *thread;
	bool has_any = false;

	for_each_of(wait, h->model->waits, 1)
		has_any |= matches[wait_at] = wait_matches(s, wait);
	for_each_of(thread, h->model->threads, 1) {
		if (!has_any || !thread->states)
			continue;
		strip_for_each(walk, thread->states, s->from, s->to)
			if (state_is_waiting(state_in(walk.span.data)) &&
			    matches[state_detail(walk.span.data)])
				offer_wait(h, thread, &walk.span);
	}
}

/* Any wait or fsync says more than a write, so these rank below 0. */
static void hunt_writes(struct hunt *h)
{
	const struct search *s = h->search;

	for (unsigned int i = 0; i < h->model->writes->len; i++) {
		const struct file_write *write =
			&g_array_index(h->model->writes, struct file_write, i);

		if (s->names[*write->path] && write->time >= s->from &&
		    write->time <= s->to)
			offer(h, (struct hit){
					 .name = *write->path,
					 .kind = HIT_FILE,
					 .track = inspect_states(h->model,
								 write->thread),
					 .time = write->time,
					 .rank = -1 /
						 ((double)write->bytes + 1) });
	}
}

/* A callsite's parent has a lower id. */
static uint32_t function_in(struct hunt *h, uint32_t stack)
{
	const struct names *names = h->model->names;

	if (!h->callsites) {
		h->callsites = g_new0(uint32_t, names->callsites->len);
		for (uint32_t id = 1; id < names->callsites->len; id++) {
			const struct callsite *site = names_callsite(names, id);

			h->callsites[id] = h->search->names[site->function] ?
						   site->function :
						   h->callsites[site->parent];
		}
	}
	return h->callsites[stack];
}

/* A flame graph's first frames are the programs. */
static void offer_stack(struct hunt *h, struct hit like, uint32_t stack,
			const struct process *process)
{
	if (!WANTS(h->search, like.kind))
		return;
	like.name = function_in(h, stack);
	if (!like.name && !WANTS(h->search, HIT_PROCESS))
		like.name = process->name;
	if (h->search->names[like.name])
		offer(h, like);
}

static void offer_slice(struct hunt *h, const struct slice *slice)
{
	const struct search *s = h->search;
	struct hit like = { .name = slice->name,
			    .kind = HIT_SLICE,
			    .slice = slice,
			    .rank = (double)overlap(slice->start,
						    slice_end(h->model, slice),
						    s->from, s->to) };

	/* A sampled interrupt has no row, so it is shown on the thread that it stole from. */
	if (slice->sort == SLICE_DETOUR) {
		like.slice = NULL;
		like.track = inspect_states(h->model, slice->thread);
		like.time = slice->start;
	}
	if (s->names[slice->name] && slice->sort != SLICE_SAMPLE)
		offer(h, like);
	slice_for_each_arg(arg, h->model, slice) {
		if (arg->type != VALUE_TEXT || !s->names[arg->bits])
			continue;
		like.name = arg->bits;
		like.kind = kind_of_text(h, like.name);
		offer(h, like);
	}
	if (slice->sort == SLICE_SAMPLE || slice->sort == SLICE_WAIT) {
		like.kind = slice->sort == SLICE_WAIT ? HIT_WAITING :
							HIT_SAMPLED;
		offer_stack(h, like, slice->stack, slice->thread->process);
	}
}

static bool can_be_shown(const struct slice *slice)
{
	if (slice->sort == SLICE_DETOUR)
		return slice->code == DETOUR_INTERRUPT;
	return slice->sort == SLICE_SAMPLE ||
	       (slice->track && slice->sort != SLICE_DERIVED);
}

static void hunt_slices(struct hunt *h)
{
	const struct slice *slice;

	for_each_of(slice, h->model->slices, 1)
		if (can_be_shown(slice) && slice->start <= h->search->to &&
		    slice_end(h->model, slice) >= h->search->from)
			offer_slice(h, slice);
}

static void offer_track(struct hunt *h, const struct track *track)
{
	bool is_counter = track->key.form >= FORM_COUNTER;
	struct hit best = { track, track->key.name,
			    is_counter ? HIT_COUNTER : HIT_TRACK,
			    .rank = -G_MAXDOUBLE };

	for (unsigned int i = 0; i < track->nr_strips; i++) {
		strip_for_each(walk, &track->strips[i], h->search->from,
			       h->search->to) {
			double rank = is_counter ?
					      *model_values(h->model,
							    walk.span.data) :
					      (double)(walk.span.end -
						       walk.span.start);

			if (rank > best.rank) {
				best.track = track;
				best.time = walk.span.start;
				best.rank = rank;
			}
		}
	}
	offer(h, best);
}

static void offer_heap(struct hunt *h, const struct track *track)
{
	const struct process *process = track->key.process;

	for (unsigned int i = 0; i < track->changes->len; i++) {
		const struct heap_change *change =
			&g_array_index(track->changes, struct heap_change, i);

		if (change->time >= h->search->from &&
		    change->time <= h->search->to)
			offer_stack(
				h,
				(struct hit){
					.kind = HIT_ALLOCATING,
					.track = inspect_heap(
						h->model, track->key.process,
						change->heap),
					.time = change->time,
					.rank = (double)change->step.allocated },
				change->stack, process);
	}
}

static void hunt_tracks(struct hunt *h)
{
	const struct track *track;

	for_each_of(track, h->model->tracks, 1) {
		enum track_form form = track->key.form;

		if (track->key.kind == KIND(native_memory_statistic))
			offer_heap(h, track);
		else if (h->search->names[track->key.name] &&
			 (form == FORM_COUNTER || form == FORM_RATE ||
			  (track_has_slices(track) && !track->key.thread)))
			offer_track(h, track);
	}
}

static int by_kind_and_rank(const void *a, const void *b)
{
	const struct hit *first = *(void *const *)a,
			 *second = *(void *const *)b;

	return (int)first->kind - (int)second->kind ?:
		       (first->rank < second->rank) -
			       (first->rank > second->rank);
}

GPtrArray *search_run(const struct search *search)
{
	g_autoptr(GHashTable) known = g_hash_table_new(hash_hit, same_hit);
	struct hunt h = { search, search->model, known,
			  .hits = g_ptr_array_new_with_free_func(g_free) };

	hunt_tasks(&h);
	hunt_waits(&h);
	hunt_writes(&h);
	hunt_slices(&h);
	hunt_tracks(&h);
	g_free(h.callsites);
	g_ptr_array_sort(h.hits, by_kind_and_rank);
	return h.hits;
}

struct detail hit_inspect(const struct model *model, const struct hit *hit)
{
	return hit->slice ? inspect_slice(model, hit->slice) :
			    inspect_at(model, hit->track, 0, hit->time);
}

size_t search_slices(const struct search *s, size_t index,
		     const struct slice **match)
{
	const struct slice *slice;
	size_t count = 0;

	for_each_of(slice, s->model->slices, 1)
		if (s->names[slice->name] && slice->track &&
		    slice->sort != SLICE_DERIVED && count++ == index)
			*match = slice;
	return count;
}
