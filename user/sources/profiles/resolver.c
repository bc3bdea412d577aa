// SPDX-License-Identifier: GPL-2.0-only

#include "preload/preload.h"
#include "sources/profiles/resolver.h"
#include "tables/stacks/unwinder.h"

/* The pause between dumps of mappings. It doubles, as no dump may have what is missing. */
#define PAUSE_MIN_NS 100000000ULL
#define PAUSE_MAX_NS 60000000000ULL

/* A user stack, as far as its pieces have come. */
struct copy {
	uint8_t *data; /* or NULL */
	size_t size;
};

struct resolver {
	struct resolver_config c;
	struct spaces *spaces;
	struct unwinder *unwinder;
	struct copy (*copies)[RINGSIDE_NR_LEVELS]; /* by CPU */
	bool heard_programs;

	bool stale;
	uint64_t next_dump;
	uint64_t pause;
};

struct resolver *resolver_new(const struct resolver_config *config)
{
	struct resolver *r = g_new(struct resolver, 1);

	*r = (struct resolver){
		.c = *config,
		.spaces = spaces_new(config->mounts, config->fetcher),
		.unwinder = unwinder_new(
			config->fetcher,
			config->profile->user_only ? NULL : config->symbols,
			config->now),
		.copies = g_malloc0_n(config->cpus, sizeof(*r->copies)),
		.stale = true,
		.pause = PAUSE_MIN_NS,
	};
	return r;
}

void resolver_free(struct resolver *r)
{
	for (unsigned int cpu = 0; cpu < r->c.cpus; cpu++)
		for (int level = 0; level < RINGSIDE_NR_LEVELS; level++)
			g_free(r->copies[cpu][level].data);
	g_free(r->copies);
	unwinder_free(r->unwinder);
	spaces_free(r->spaces);
	g_free(r);
}

bool resolver_catch_up(struct resolver *r, struct control *control,
		       GError **error)
{
	uint64_t now = r->c.now->boottime;

	if (!r->stale || now < r->next_dump)
		return true;

	if (now - r->next_dump > PAUSE_MAX_NS)
		r->pause = PAUSE_MIN_NS;
	r->next_dump = now + r->pause;
	r->pause = MIN(2 * r->pause, PAUSE_MAX_NS);
	r->stale = false;
	return spaces_dump(r->spaces, control, error);
}

void resolver_refresh(struct resolver *r)
{
	unwinder_refresh(r->unwinder);
}

bool resolver_heard_programs(const struct resolver *r)
{
	return r->heard_programs;
}

static struct copy *copy_of(struct resolver *r, unsigned int cpu, uint8_t level)
{
	return &r->copies[cpu][level % RINGSIDE_NR_LEVELS];
}

static void take_piece(struct resolver *r, const struct merged_record *record)
{
	const struct ringside_stack_piece *piece = record->data;
	struct copy *copy = copy_of(r, record->cpu, piece->level);
	size_t size = piece->sized.size - sizeof(*piece);
	size_t room = r->c.profile->capture.stack_size;

	if (!piece->offset)
		copy->size = 0;
	if (piece->offset != copy->size || size > room - copy->size)
		return;

	copy->data = copy->data ?: g_malloc(room);
	memcpy(copy->data + copy->size, piece->data, size);
	copy->size += size;
}

static bool is_wanted(const struct resolver *r, uint32_t tgid)
{
	const struct profile_config *profile = r->c.profile;

	return !profile->wants ||
	       profile->wants(tgid, tasks_find(r->c.tasks, tgid),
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

static void take_sample(struct resolver *r, const struct merged_record *record,
			struct profile_event *event)
{
	const struct ringside_sample *sample = record->data;
	struct range scheduler = symbols_scheduler(r->c.symbols);
	struct copy *copy = copy_of(r, record->cpu, sample->level);
	size_t size = MIN(copy->size, sample->stack_size);
	struct space *space;

	copy->size = 0;
	if (!is_wanted(r, sample->tgid))
		return;

	space = spaces_find(r->spaces, sample->tgid, sample->exec_id);
	*event = (struct profile_event){
		.sized.header.type = record->type,
		.in_user = sample->flags & RINGSIDE_SAMPLE_IN_USER,
		.tgid = sample->tgid,
		.exec_id = sample->exec_id,
		.waker = sample->waker,
		.weight = sample->weight,
		.address = sample->address,
		.size = sample->size,
		.stack = unwind(r->unwinder, sample, space, copy->data, size),
	};

	while (event->in_scheduler < sample->nr_frames &&
	       sample->words[event->in_scheduler] - scheduler.start <
		       scheduler.end - scheduler.start)
		event->in_scheduler++;

	/* With only the mark, not even the running code was found. */
	if (sample->nr_regs &&
	    event->stack->depth == event->stack->nr_kernel + 1 &&
	    event->stack->end == STACK_FAILED)
		r->stale = true;

	if (record->type >= RINGSIDE_REC_SAMPLE_MALLOC) {
		hide_library(event->stack);
		r->heard_programs = true;
	}
}

/* Of mappings, heaps need to hear only of the first after an exec. */
static void take_space(struct resolver *r, const struct merged_record *record,
		       struct profile_event *event)
{
	const struct ringside_space *space = record->data;

	if (r->c.profile->capture.heap_tag &&
	    (record->type != RINGSIDE_REC_MAPPING ||
	     !spaces_find(r->spaces, space->tgid, space->exec_id)))
		*event = (struct profile_event){
			.sized.header.type = record->type,
			.tgid = space->tgid,
			.exec_id = space->exec_id,
		};
	if (record->type == RINGSIDE_REC_SPACE_GONE)
		event->stack = unwinder_name_late(
			r->unwinder,
			spaces_find(r->spaces, space->tgid, space->exec_id));
	if (event->stack)
		event->sized.header.type = record->type;
	spaces_follow(r->spaces, space);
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

void resolver_resolve(struct resolver *r, const struct merged_record *record,
		      struct profile_event *event)
{
	*event = (struct profile_event){};
	if (record->lost && record->kind == RINGSIDE_RING_SPACES)
		r->stale = true;

	switch (record->data ? record->type : RINGSIDE_NR_TYPES) {
	case RINGSIDE_REC_STACK_PIECE:
		take_piece(r, record);
		break;
	case RINGSIDE_REC_SAMPLE_CPU ... RINGSIDE_REC_SAMPLE_MMAP:
		take_sample(r, record, event);
		break;
	case RINGSIDE_REC_RELEASE_SLAB ... RINGSIDE_REC_RELEASE_MMAP:
		take_release(record, event);
		break;
	case RINGSIDE_REC_SPACE_NEW ... RINGSIDE_REC_MAPPING:
		take_space(r, record, event);
		break;
	default:
		break;
	}
	event->sized.size = sizeof(*event);
}

bool resolver_read_ahead(struct resolver *r, struct control *control,
			 GError **error)
{
	return spaces_read_ahead(r->spaces, control, error);
}
