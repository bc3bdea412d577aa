// SPDX-License-Identifier: GPL-2.0-only

#include "capture/merge.h"
#include "uapi/calls.h"
#include "uapi/profile.h"

/* One ring, and the record that is next in it. */
struct input {
	struct ring *ring;
	struct span span;
	struct merged_record next;
};

struct merge {
	struct rings *rings;
	GSequence *due; /* inputs, by the time of their next record */
	unsigned int kinds;
	unsigned int lossy; /* the kinds that had lost records by the last read */
	unsigned int nr_inputs;
	struct input inputs[];
};

#define PLAIN(name) .size = sizeof(struct ringside_##name)
#define WITH_TEXT(name) .size = sizeof(struct ringside_##name) + 1, .text = true

/* The least that each type takes; 0 for one that does not belong here. */
static const struct shape {
	uint8_t size;
	bool text;   /* it ends in a NUL */
	bool helper; /* it only explains other records, and is no event */
} shapes[UINT8_MAX + 1] = {
	[RINGSIDE_REC_TASK_NEW... RINGSIDE_REC_TASK_FREE] = { PLAIN(task) },
	[RINGSIDE_REC_CGROUP] = { WITH_TEXT(cgroup), .helper = true },
	[RINGSIDE_REC_CODE] = { WITH_TEXT(code), .helper = true },
	[RINGSIDE_REC_TRIGGER] = { WITH_TEXT(trigger), .helper = true },
	[RINGSIDE_REC_BLOCK_QUEUE] = { PLAIN(block_remap), .helper = true },
	[RINGSIDE_REC_BLOCK_REMAP] = { PLAIN(block_remap), .helper = true },
	[RINGSIDE_REC_BLOCK_SUBMIT] = { PLAIN(block_request), .helper = true },
	[RINGSIDE_REC_BLOCK_INSERT] = { PLAIN(block_request) },
	[RINGSIDE_REC_BLOCK_ISSUE] = { PLAIN(block_issue) },
	[RINGSIDE_REC_BLOCK_COMPLETE] = { PLAIN(block_request) },
	[RINGSIDE_REC_FSYNC_BEGIN] = { WITH_TEXT(file) },
	[RINGSIDE_REC_FSYNC_END] = { PLAIN(fsync_end) },
	[RINGSIDE_REC_FILE] = { WITH_TEXT(file), .helper = true },
	[RINGSIDE_REC_FILE_GONE] = { PLAIN(file_gone), .helper = true },
	[RINGSIDE_REC_THROTTLE] = { PLAIN(throttle) },
	[RINGSIDE_REC_UNTHROTTLE] = { PLAIN(throttle) },
	[RINGSIDE_REC_MEMORY_LIMIT] = { PLAIN(memory_limit) },
	[RINGSIDE_REC_OOM_KILL] = { PLAIN(oom_kill) },
	[RINGSIDE_REC_FREEZE] = { PLAIN(freeze) },
	[RINGSIDE_REC_MARK] = { WITH_TEXT(text) },
	[RINGSIDE_REC_CALL_ENTER] = { PLAIN(call_enter) },
	[RINGSIDE_REC_CALL_AGAIN] = { PLAIN(call_enter), .helper = true },
	[RINGSIDE_REC_CALL_EXIT] = { PLAIN(call_exit), .helper = true },
	[RINGSIDE_REC_HIT] = { PLAIN(hit) },
	[RINGSIDE_REC_RETURN] = { PLAIN(hit) },
	[RINGSIDE_REC_STACK_PIECE] = { PLAIN(stack_piece), .helper = true },
	[RINGSIDE_REC_SAMPLE_CPU...
		RINGSIDE_REC_SAMPLE_MMAP] = { PLAIN(sample) },
	[RINGSIDE_REC_RELEASE_SLAB...
		RINGSIDE_REC_RELEASE_MMAP] = { PLAIN(release), .helper = true },
	[RINGSIDE_REC_SPACE_NEW] = { PLAIN(space), .helper = true },
	[RINGSIDE_REC_SPACE_GONE] = { PLAIN(space), .helper = true },
	[RINGSIDE_REC_MAPPING] = { WITH_TEXT(mapping), .helper = true },
};

bool merge_is_event(enum ringside_type type)
{
	return shapes[type].size && !shapes[type].helper;
}

static bool is_whole_sample(const struct ringside_sample *sample)
{
	return sample->nr_frames <= RINGSIDE_FRAMES_MAX &&
	       sample->sized.size ==
		       sizeof(*sample) + (sample->nr_frames + sample->nr_regs) *
						 sizeof(uint64_t);
}

/* The reader of one ring would mistake another's record for one of its own. */
static bool belongs(uint8_t type, enum ringside_ring_kind kind)
{
	static const uint8_t first[] = {
		[RINGSIDE_RING_IDENTITY] = RINGSIDE_REC_TASK_NEW,
		[RINGSIDE_RING_DETAIL] = RINGSIDE_REC_BLOCK_QUEUE,
		[RINGSIDE_RING_CALLS] = RINGSIDE_REC_CALL_ENTER,
		[RINGSIDE_RING_FILES] = RINGSIDE_REC_FILE,
		[RINGSIDE_RING_STACKS] = RINGSIDE_REC_STACK_PIECE,
		[RINGSIDE_RING_SPACES] = RINGSIDE_REC_RELEASE_SLAB,
		[RINGSIDE_NR_KINDS] = RINGSIDE_NR_TYPES,
	};

	return type >= first[kind] && type < first[kind + 1];
}

G_ALWAYS_INLINE static inline bool is_whole(const struct span *span)
{
	const struct ringside_sized *sized = (const void *)span->pos;
	const struct ringside_task *task = (const void *)span->pos;
	const struct shape *shape = &shapes[*span->pos];
	size_t room = span->end - span->pos;

	if (!shape->size || room < shape->size || sized->size < shape->size ||
	    room < sized->size)
		return false;
	if (*span->pos >= RINGSIDE_REC_SAMPLE_CPU &&
	    *span->pos <= RINGSIDE_REC_SAMPLE_MMAP)
		return is_whole_sample((const void *)span->pos);
	if (*span->pos > RINGSIDE_REC_TASK_FREE)
		return !shape->text || !span->pos[sized->size - 1];

	return sized->size == ringside_task_size(task->nr_ns, task->args_size,
						 task->path_size) &&
	       (!task->path_size || !span->pos[sized->size - 1]);
}

uint64_t merge_count(struct span span)
{
	uint64_t count = 0;

	while (span.pos < span.end && is_whole(&span)) {
		count += merge_is_event(*span.pos);
		span.pos += ((const struct ringside_sized *)span.pos)->size;
	}
	return count;
}

static int by_time(const void *a, const void *b, void *unused)
{
	const struct input *first = a, *second = b;

	return (first->next.time > second->next.time) -
	       (first->next.time < second->next.time);
}

G_ALWAYS_INLINE static inline bool has_record(const struct input *input)
{
	const struct span *span = &input->span;

	return span->pos < span->end && belongs(*span->pos, input->next.kind) &&
	       is_whole(span);
}

/* Moves on to a span that begins with a whole record, if there is one. */
static bool find_span(struct input *input)
{
	struct span *span = &input->span;

	for (;;) {
		if (!ring_peek(input->ring, span))
			return false;
		input->next.lost += span->lost;
		if (has_record(input))
			return true;

		/* Damage costs the rest of the block. */
		span->pos = span->end;
		ring_consume(input->ring, span, 0);
	}
}

/* Finds its next record, and returns whether that is no later than @until. */
G_ALWAYS_INLINE static inline bool is_due(struct input *input, uint64_t until)
{
	const struct ringside_sized *sized;
	struct span *span = &input->span;

	if (!has_record(input) && !find_span(input))
		return false;

	input->next.data = sized = (const void *)span->pos;
	input->next.type = sized->header.type;
	input->next.tid = sized->tid;
	input->next.time = record_time(span->block->time, &sized->header);
	return input->next.time <= until;
}

static bool is_chosen(const struct merge *merge, enum ringside_ring_kind kind)
{
	return merge->kinds & 1U << kind;
}

/* Visits an input's next record, and returns whether to go on. */
static bool visit_next(struct input *input, merged_visitor *visit, void *data)
{
	const struct ringside_sized *sized = input->next.data;
	bool go_on = visit(&input->next, data);

	input->next.lost = 0;
	input->next.previous_time = input->next.time;
	input->span.pos += sized->size;
	ring_consume(input->ring, &input->span,
		     !shapes[input->next.type].helper);
	return go_on;
}

/* Up to when the input at @first stays first. */
static uint64_t lead_of(GSequenceIter *first)
{
	GSequenceIter *second = g_sequence_iter_next(first);

	if (g_sequence_iter_is_end(second))
		return UINT64_MAX;
	return ((struct input *)g_sequence_get(second))->next.time;
}

bool merge_read(struct merge *merge, uint64_t until, merged_visitor *visit,
		void *data)
{
	bool go_on = true;

	for (int kind = 0; kind < RINGSIDE_NR_KINDS; kind++)
		if (is_chosen(merge, kind))
			rings_note_heads(merge->rings, kind);
	for (unsigned int i = 0; i < merge->nr_inputs; i++) {
		struct input *input = &merge->inputs[i];

		/* The ring may have been replaced by a copy since the last read. */
		input->span = (struct span){};
		if (input->ring->size && ring_lost(input->ring))
			merge->lossy |= 1U << input->next.kind;
		if (is_chosen(merge, input->next.kind) && is_due(input, until))
			g_sequence_insert_sorted(merge->due, input, by_time,
						 NULL);
	}

	while (go_on && !g_sequence_is_empty(merge->due)) {
		GSequenceIter *first = g_sequence_get_begin_iter(merge->due);
		struct input *input = g_sequence_get(first);
		uint64_t lead = lead_of(first);
		bool due;

		do {
			go_on = visit_next(input, visit, data);
			due = is_due(input, until);
		} while (go_on && due && input->next.time < lead);

		if (due)
			g_sequence_sort_changed(first, by_time, NULL);
		else
			g_sequence_remove(first);
	}

	g_sequence_remove_range(g_sequence_get_begin_iter(merge->due),
				g_sequence_get_end_iter(merge->due));
	return go_on;
}

bool merge_is_in_loss(const struct merge *merge, enum ringside_ring_kind kind)
{
	if (!(merge->lossy & 1U << kind))
		return false;
	for (unsigned int i = 0; i < merge->nr_inputs; i++) {
		const struct input *input = &merge->inputs[i];

		if (input->next.kind == kind &&
		    (input->next.lost ||
		     (!has_record(input) &&
		      ring_lost(input->ring) > input->ring->lost)))
			return true;
	}
	return false;
}

void merge_choose(struct merge *merge, unsigned int kinds)
{
	merge->kinds = kinds;
}

void merge_restart(struct merge *merge)
{
	for (unsigned int i = 0; i < merge->nr_inputs; i++)
		merge->inputs[i].next.previous_time = 0;
}

void merge_end(struct merge *merge, merged_visitor *visit, void *data)
{
	for (unsigned int i = 0; i < merge->nr_inputs; i++) {
		struct merged_record loss = merge->inputs[i].next;

		loss.data = NULL;
		loss.time = loss.previous_time;
		loss.lost += ring_take_last_loss(merge->inputs[i].ring);
		if (loss.lost)
			visit(&loss, data);
	}
}

struct merge *merge_new(struct rings *rings)
{
	struct merge *merge = g_malloc0(
		sizeof(*merge) +
		rings->cpus * sizeof(struct input[RINGSIDE_NR_KINDS]));

	merge->rings = rings;
	merge->kinds = ~KIND_BIT(HOT);
	merge->due = g_sequence_new(NULL);
	for (unsigned int cpu = 0; cpu < rings->cpus; cpu++)
		for (int kind = RINGSIDE_RING_HOT + 1; kind < RINGSIDE_NR_KINDS;
		     kind++)
			merge->inputs[merge->nr_inputs++] = (struct input){
				.ring = &rings->of[cpu][kind],
				.next = { .cpu = cpu, .kind = kind },
			};
	return merge;
}

void merge_free(struct merge *merge)
{
	g_sequence_free(merge->due);
	g_free(merge);
}
