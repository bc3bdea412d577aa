// SPDX-License-Identifier: GPL-2.0-only

#include "records.h"
#include "uapi/profile.h"

#define TID_LIMIT (1U << 22)
/* A probe's clock can differ a little from a program's, while it is steered. */
#define SKEW_NS 1000000
#define FIXED(type, name) [RINGSIDE_REC_##type] = sizeof(struct ringside_##name)

static const uint8_t fixed_sizes[RINGSIDE_REC_GENERIC] = {
	[RINGSIDE_REC_SWITCH... RINGSIDE_REC_WAKING - 1] =
		sizeof(struct ringside_switch),
	[RINGSIDE_REC_WAKING... RINGSIDE_REC_SLEEP - 1] =
		sizeof(struct ringside_waking),
	[RINGSIDE_REC_SLEEP... RINGSIDE_REC_WAKING_BY - 1] =
		sizeof(struct ringside_sleep),
	FIXED(WAKING_BY, wakeup),
	FIXED(WAKEUP, wakeup),
	FIXED(BLOCKED, blocked),
	FIXED(IDLE, idle),
	FIXED(SYS_ENTER, sys_enter),
	FIXED(SYS_ENTER_32, sys_enter),
	FIXED(SYS_EXIT, sys_exit),
	FIXED(SYS_EXIT_32, sys_exit),
	FIXED(DETOUR, detour),
	FIXED(DETOUR_IRQ, detour_irq),
	FIXED(RUNNING, switch),
#define RINGSIDE_PLAIN_EVENT(subsystem, name, ...) FIXED(name, name),
#include "uapi/events.h"
};

static const uint8_t first_types[RINGSIDE_NR_KINDS + 1] = {
	[RINGSIDE_RING_HOT] = RINGSIDE_REC_SWITCH,
	[RINGSIDE_RING_IDENTITY] = RINGSIDE_REC_TASK_NEW,
	[RINGSIDE_RING_DETAIL] = RINGSIDE_REC_BLOCK_QUEUE,
	[RINGSIDE_RING_CALLS] = RINGSIDE_REC_CALL_ENTER,
	[RINGSIDE_RING_FILES] = RINGSIDE_REC_FILE,
	[RINGSIDE_RING_STACKS] = RINGSIDE_REC_STACK_PIECE,
	[RINGSIDE_RING_SPACES] = RINGSIDE_REC_RELEASE_SLAB,
	[RINGSIDE_NR_KINDS] = RINGSIDE_NR_TYPES,
};

uint64_t boot_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void check_idle(struct census *census, const struct ringside_idle *idle,
		       uint64_t time, uint64_t now)
{
	uint32_t writer = idle->state >> 28, number = idle->state << 4 >> 4;

	if (!writer || idle->state == UINT32_MAX) {
		check(!idle->tid && idle->cpu < 8192, "a torn idle record");
		return;
	}

	check(writer <= PEST_INNER && idle->cpu == ~idle->state,
	      "a torn record: %#x, %#x", idle->state, idle->cpu);
	check(!census->ordered || number >= census->next[writer],
	      "writer %u went back from %u to %u", writer, census->next[writer],
	      number);
	check(time + SKEW_NS > census->since && time < now + SKEW_NS,
	      "a record of %lu was written between %lu and %lu", time,
	      census->since, now);
	census->next[writer] = number + 1;
	census->numbered[writer]++;
}

static bool has_whole_objects(const struct ringside_long_waking *waking)
{
	const char *end = (const char *)waking + waking->sized.size;
	const struct ringside_object *object = first_object(&waking->wait);

	for (unsigned int i = 0; i < waking->wait.nr_objects; i++) {
		if ((const char *)(object + 1) > end ||
		    object->type >= RINGSIDE_NR_OBJECT_TYPES)
			return false;
		object = next_object(object);
	}
	/* The rest is an interrupt's name. */
	return (const char *)object == end ||
	       ((const char *)object < end && !end[-1]);
}

/* Do its own fields agree on where it ends? */
static bool is_whole(const void *record, uint8_t type, size_t size)
{
	const struct ringside_generic *generic = record;
	const struct ringside_sample *sample = record;
	const struct ringside_task *task = record;

	switch (type) {
	case RINGSIDE_REC_GENERIC:
		return sizeof(*generic) + generic->raw_size <= size;
	case RINGSIDE_REC_LONG_WAKING:
		return has_whole_objects(record);
	case RINGSIDE_REC_TASK_NEW ... RINGSIDE_REC_TASK_FREE:
		return size == ringside_task_size(task->nr_ns, task->args_size,
						  task->path_size);
	case RINGSIDE_REC_SAMPLE_CPU ... RINGSIDE_REC_SAMPLE_MMAP:
		return size ==
		       sizeof(*sample) + (sample->nr_frames + sample->nr_regs) *
						 sizeof(*sample->words);
	case RINGSIDE_REC_PRINT:
	case RINGSIDE_REC_MARK:
	case RINGSIDE_REC_CGROUP:
	case RINGSIDE_REC_CODE:
	case RINGSIDE_REC_TRIGGER:
	case RINGSIDE_REC_FSYNC_BEGIN:
	case RINGSIDE_REC_FILE:
	case RINGSIDE_REC_MAPPING:
		return !((const char *)record)[size - 1];
	default:
		return true;
	}
}

static size_t check_record(struct census *census, const void *record,
			   size_t room, enum ringside_ring_kind kind)
{
	const struct ringside_sized *sized = record;
	const struct ringside_event *event = record;
	uint8_t type = sized->header.type;
	bool fixed = type < RINGSIDE_REC_GENERIC;
	size_t size;

	check(type >= first_types[kind] && type < first_types[kind + 1],
	      "type %u in ring %u", type, kind);
	size = fixed ? fixed_sizes[type] : sized->size;
	check(size >= (fixed ? sizeof(*event) : sizeof(*sized)) &&
		      size <= room && is_whole(record, type, size),
	      "a torn record of type %u: %zu bytes, in %zu", type, size, room);

	/* These begin with a tid and a priority in one word. */
	if (type >= RINGSIDE_REC_WAKING_BY && type != RINGSIDE_REC_RUNNING)
		check((fixed ? event->tid : sized->tid) < TID_LIMIT,
		      "a record of type %u has no tid", type);

	census->of_type[type]++;
	if (type == RINGSIDE_REC_LONG_WAKING && census->on_long_waking)
		census->on_long_waking(record);
	return size;
}

void census_take(struct census *census, struct ring *ring,
		 enum ringside_ring_kind kind)
{
	uint64_t block = ring->tail / RINGSIDE_BLOCK_SIZE, count;
	struct span span;
	uint64_t now;

	ring_note_head(ring);
	now = boot_ns();
	while (ring_peek(ring, &span)) {
		/* The reader passes over a damaged one without a word. */
		check(span.block->seq - block <= 1, "block %lu is damaged",
		      block + 1);
		block = span.block->seq;

		for (count = 0; span.pos < span.end; count++) {
			const struct ringside_header *header = (void *)span.pos;

			span.pos += check_record(census, header,
						 span.end - span.pos, kind);
			if (header->type == RINGSIDE_REC_IDLE)
				check_idle(census, (void *)header,
					   record_time(span.block->time,
						       header),
					   now);
		}
		ring_consume(ring, &span, count);
	}
}

uint64_t census_numbered(const struct census *census)
{
	uint64_t total = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(census->numbered); i++)
		total += census->numbered[i];
	return total;
}
