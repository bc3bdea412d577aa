// SPDX-License-Identifier: GPL-2.0-only

#include "preload/preload.h"
#include "sources/profiles/digest.h"
#include "sources/stacks/unwinder.h"

/* Between dumps. It doubles, since what is missing may be in none of them. */
#define PAUSE_MIN_NS 100000000ULL
#define PAUSE_MAX_NS 60000000000ULL

/* A user stack, as far as its pieces have come. */
struct copy {
	uint8_t *data; /* or NULL */
	size_t size;
};

struct digest {
	struct digest_config c;
	struct spaces *spaces;
	struct unwinder *unwinder;
	struct copy (*copies)[RINGSIDE_NR_LEVELS]; /* by CPU */
	bool heard_programs;

	bool stale;
	uint64_t next_dump;
	uint64_t pause;
};

struct digest *digest_new(const struct digest_config *config)
{
	struct digest *d = g_new(struct digest, 1);

	*d = (struct digest){
		.c = *config,
		.spaces = spaces_new(config->mounts, config->fetcher),
		.unwinder = unwinder_new(
			config->fetcher,
			config->profile->user_only ? NULL : config->symbols,
			config->now),
		.copies = g_malloc0_n(config->cpus, sizeof(*d->copies)),
		.stale = true,
		.pause = PAUSE_MIN_NS,
	};
	return d;
}

void digest_free(struct digest *d)
{
	for (unsigned int cpu = 0; cpu < d->c.cpus; cpu++)
		for (int level = 0; level < RINGSIDE_NR_LEVELS; level++)
			g_free(d->copies[cpu][level].data);
	g_free(d->copies);
	unwinder_free(d->unwinder);
	spaces_free(d->spaces);
	g_free(d);
}

bool digest_catch_up(struct digest *d, struct control *control, GError **error)
{
	uint64_t now = d->c.now->boottime;

	if (!d->stale || now < d->next_dump)
		return true;

	if (now - d->next_dump > PAUSE_MAX_NS)
		d->pause = PAUSE_MIN_NS;
	d->next_dump = now + d->pause;
	d->pause = MIN(2 * d->pause, PAUSE_MAX_NS);
	d->stale = false;
	return spaces_dump(d->spaces, control, error);
}

bool digest_heard_programs(const struct digest *d)
{
	return d->heard_programs;
}

static struct copy *copy_of(struct digest *d, unsigned int cpu, uint8_t level)
{
	return &d->copies[cpu][level % RINGSIDE_NR_LEVELS];
}

static void take_piece(struct digest *d, const struct merged_record *record)
{
	const struct ringside_stack_piece *piece = record->data;
	struct copy *copy = copy_of(d, record->cpu, piece->level);
	size_t size = piece->sized.size - sizeof(*piece);
	size_t room = d->c.profile->capture.stack_size;

	if (!piece->offset)
		copy->size = 0;
	if (piece->offset != copy->size || size > room - copy->size)
		return;

	copy->data = copy->data ?: g_malloc(room);
	memcpy(copy->data + copy->size, piece->data, size);
	copy->size += size;
}

static bool is_wanted(const struct digest *d, uint32_t tgid)
{
	const struct profile_config *profile = d->c.profile;

	return !profile->wants ||
	       profile->wants(tgid, tasks_find(d->c.tasks, tgid),
			      profile->wants_data);
}

/* A heap's stack ends at malloc() or its like, as the program called it. */
static void hide_library(struct stack *stack)
{
	unsigned int count = 0;

	while (count + 1 < stack->depth &&
	       g_str_has_suffix(stack->frames[count + 1]->image->path,
				PRELOAD_FILE))
		frame_unref(stack->frames[count++]);
	stack->depth -= count;
	memmove(stack->frames, stack->frames + count,
		stack->depth * sizeof(void *));
}

static void take_sample(struct digest *d, const struct merged_record *record,
			struct profile_event *event)
{
	const struct ringside_sample *sample = record->data;
	struct address_range scheduler = symbols_scheduler(d->c.symbols);
	struct copy *copy = copy_of(d, record->cpu, sample->level);
	size_t size = MIN(copy->size, sample->stack_size);
	struct space *space;

	copy->size = 0;
	if (!is_wanted(d, sample->tgid))
		return;

	space = spaces_find(d->spaces, sample->tgid, sample->exec_id);
	*event = (struct profile_event){
		.sized.header.type = record->type,
		.in_user = sample->flags & RINGSIDE_SAMPLE_IN_USER,
		.tgid = sample->tgid,
		.exec_id = sample->exec_id,
		.waker = sample->waker,
		.weight = sample->weight,
		.address = sample->address,
		.size = sample->size,
		.stack = unwind(d->unwinder, sample, space, copy->data, size),
	};

	while (event->in_scheduler < sample->nr_frames &&
	       sample->words[event->in_scheduler] - scheduler.start <
		       scheduler.end - scheduler.start)
		event->in_scheduler++;

	/* With only the mark, not even the running code was found. */
	if (sample->nr_regs &&
	    event->stack->depth == event->stack->nr_kernel + 1 &&
	    event->stack->end == STACK_FAILED)
		d->stale = true;

	if (record->type >= RINGSIDE_REC_SAMPLE_MALLOC) {
		hide_library(event->stack);
		d->heard_programs = true;
	}
}

/* Of mappings, heaps need to hear only of the first after an exec. */
static void take_space(struct digest *d, const struct merged_record *record,
		       struct profile_event *event)
{
	const struct ringside_space *space = record->data;

	if (d->c.profile->capture.heap_tag &&
	    (record->type != RINGSIDE_REC_MAPPING ||
	     !spaces_find(d->spaces, space->tgid, space->exec_id)))
		*event = (struct profile_event){
			.sized.header.type = record->type,
			.tgid = space->tgid,
			.exec_id = space->exec_id,
		};
	spaces_follow(d->spaces, space);
}

static void take_release(const struct merged_record *record,
			 struct profile_event *event)
{
	const struct ringside_release *release = record->data;

	*event = (struct profile_event){
		.sized.header.type = record->type,
		.tgid = release->tgid,
		.address = release->address,
		.size = release->size,
	};
}

void digest_record(struct digest *d, const struct merged_record *record,
		   struct profile_event *event)
{
	*event = (struct profile_event){};
	if (record->lost && record->kind == RINGSIDE_RING_SPACES) {
		d->stale = true;
		unwinder_refresh(d->unwinder);
	}

	switch (record->data ? record->type : RINGSIDE_NR_TYPES) {
	case RINGSIDE_REC_STACK_PIECE:
		take_piece(d, record);
		break;
	case RINGSIDE_REC_SAMPLE_CPU ... RINGSIDE_REC_SAMPLE_MMAP:
		take_sample(d, record, event);
		break;
	case RINGSIDE_REC_RELEASE_SLAB ... RINGSIDE_REC_RELEASE_MMAP:
		take_release(record, event);
		break;
	case RINGSIDE_REC_SPACE_NEW ... RINGSIDE_REC_MAPPING:
		take_space(d, record, event);
		break;
	case RINGSIDE_REC_MODULE:
		unwinder_refresh(d->unwinder);
		break;
	default:
		break;
	}
	event->sized.size = sizeof(*event);
}
