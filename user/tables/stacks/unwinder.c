// SPDX-License-Identifier: GPL-2.0-only

#include "base/spread.h"
#include "tables/stacks/rules.h"
#include "tables/stacks/unwinder.h"

#define KERNEL_FRAMES_MAX 65536
#define UNNAMED_MAX 65536
#define RECENT_BITS 12
#define PYTHON_PREFIX "py::"

#ifdef __aarch64__
/* The bits above can hold a signature. */
#define CODE_ADDRESS(value) ((value) & ((1ULL << 48) - 1))
#define MACHINE_64 .pc = 32, .sp = 31, .fp = 29, .word_size = 8
#else
#define CODE_ADDRESS(value) (value)
#define MACHINE_64 .pc = 16, .sp = 7, .fp = 6, .word_size = 8
#endif
#define MACHINE_32 .pc = 8, .sp = 4, .fp = 5, .word_size = 4

/* An address that was in a stack lately. Most of the next stack's are among them. */
struct recent {
	uint64_t address;
	uint64_t version;    /* of its space, or 0 */
	struct frame *frame; /* or NULL */
	struct plain_rules rules;
	bool is_outermost;
};

struct unwinder {
	struct fetcher *fetcher;
	struct symbols *symbols;
	const struct clocks *now;
	GHashTable *kernel_frames; /* by address */
	GHashTable *modules;	   /* images, by their paths */
	struct image *jit;
	struct frame *marks[NR_STACK_ENDS];
	struct frame *own; /* in place of our own user stacks */
	struct stack *draft;
	struct recent *recents; /* by a hash of the address and the version */
};

static struct frame *new_mark(const char *text)
{
	struct image *image = image_new("[ringside]", NULL);
	struct frame *frame = frame_new(image, 0, text);

	image_unref(image);
	return frame;
}

struct unwinder *unwinder_new(struct fetcher *fetcher, struct symbols *symbols,
			      const struct clocks *now)
{
	struct unwinder *u = g_new(struct unwinder, 1);

	*u = (struct unwinder){
		.fetcher = fetcher,
		.symbols = symbols,
		.now = now,
		.kernel_frames = g_hash_table_new_full(
			NULL, NULL, NULL, (GDestroyNotify)frame_unref),
		.modules = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						 (GDestroyNotify)image_unref),
		.jit = image_new("[jit]", NULL),
		.marks = { [STACK_CUT] = new_mark("[stack cut]"),
			   [STACK_FAILED] = new_mark("[unwind failed]") },
		.own = new_mark("[ringside]"),
		.draft = g_malloc(stack_size(STACK_DEPTH_MAX)),
		.recents = g_new0(struct recent, 1 << RECENT_BITS),
	};
	return u;
}

void unwinder_free(struct unwinder *u)
{
	g_hash_table_unref(u->kernel_frames);
	g_hash_table_unref(u->modules);
	image_unref(u->jit);
	frame_unref(u->marks[STACK_CUT]);
	frame_unref(u->marks[STACK_FAILED]);
	frame_unref(u->own);
	for (int i = 0; i < 1 << RECENT_BITS; i++)
		g_clear_pointer(&u->recents[i].frame, frame_unref);
	g_free(u->recents);
	g_free(u->draft);
	g_free(u);
}

void unwinder_refresh(struct unwinder *u)
{
	g_hash_table_remove_all(u->kernel_frames);
}

static void push(struct unwinder *u, struct frame *frame)
{
	u->draft->frames[u->draft->depth++] = frame;
}

static void mark(struct unwinder *u, enum stack_end end)
{
	if (end == STACK_WHOLE)
		return;
	u->draft->end = MAX(u->draft->end, end);
	push(u, frame_ref(u->marks[end]));
}

/* Importers know the kernel by this name. */
static struct image *module_image(struct unwinder *u, const char *module)
{
	const char *path = module ?: "kernel";
	struct image *image = g_hash_table_lookup(u->modules, path);

	if (!image) {
		image = image_new(path, NULL);
		g_hash_table_insert(u->modules, image->path, image);
	}
	return image;
}

/* A frame never shows its address, even without a name: that would defeat KASLR. */
static struct frame *kernel_frame(struct unwinder *u, uint64_t address)
{
	struct frame *frame = g_hash_table_lookup(u->kernel_frames,
						  GSIZE_TO_POINTER(address));
	const struct symbol *symbol;

	if (frame)
		return frame;
	if (g_hash_table_size(u->kernel_frames) >= KERNEL_FRAMES_MAX)
		g_hash_table_remove_all(u->kernel_frames);

	symbol = symbols_find(u->symbols, address, SYMBOLS_NOW);
	frame = symbol ? frame_new(module_image(u, symbol->module),
				   address - symbol->address, symbol->name) :
			 frame_new(module_image(u, NULL), 0, "[unknown]");
	g_hash_table_insert(u->kernel_frames, GSIZE_TO_POINTER(address), frame);
	return frame;
}

/* A return address can lie past the end of its function, so 1 is subtracted. */
static void name_kernel(struct unwinder *u,
			const struct ringside_sample *sample)
{
	bool exact = sample->sized.header.type == RINGSIDE_REC_SAMPLE_CPU;

	for (unsigned int i = 0; i < sample->nr_frames; i++, exact = false)
		push(u, frame_ref(kernel_frame(u, sample->words[i] - !exact)));
	if (sample->flags & RINGSIDE_SAMPLE_KERNEL_CUT)
		mark(u, STACK_CUT);
}

static struct frame *compiled_frame(struct unwinder *u, struct space *space,
				    uint64_t address)
{
	const char *name;
	uint64_t start;

	space->jit = space->jit ?: jit_new(u->fetcher);
	jit_refresh(space->jit, &space->owner, u->now);
	name = jit_find(space->jit, address, &start);
	return name ? frame_new(u->jit, address - start, name) : NULL;
}

/* Its made-up build id tells it from other processes' at the same addresses. */
static struct frame *anonymous_frame(struct space *space, uint64_t address)
{
	const struct ringside_space *owner = &space->owner;
	uint64_t words[] = { owner->start_time,
			     (uint64_t)owner->exec_id << 32 | owner->tgid };
	struct build_id id = { .size = sizeof(words) };

	if (!space->memory) {
		memcpy(id.bytes, words, sizeof(words));
		space->memory = image_new("[anon]", &id);
		space->memory->is_anonymous = true;
		space->unnamed = g_hash_table_new(NULL, NULL);
	}
	if (g_hash_table_size(space->unnamed) < UNNAMED_MAX)
		g_hash_table_add(space->unnamed, GSIZE_TO_POINTER(address));
	return frame_new(space->memory, address, "");
}

struct stack *unwinder_name_late(struct unwinder *u, struct space *space)
{
	g_autofree struct stack *names = NULL;
	GHashTableIter iter;
	void *address;

	if (!space || !space->unnamed)
		return NULL;
	names = g_malloc0(stack_size(g_hash_table_size(space->unnamed)));
	jit_refresh(space->jit, &space->owner, u->now);

	g_hash_table_iter_init(&iter, space->unnamed);
	while (g_hash_table_iter_next(&iter, &address, NULL)) {
		uint64_t start;
		const char *name =
			jit_find(space->jit, GPOINTER_TO_SIZE(address), &start);

		if (name)
			names->frames[names->depth++] = frame_new(
				space->memory, GPOINTER_TO_SIZE(address), name);
	}
	return names->depth ? stack_new(names) : NULL;
}

static struct recent *recent_at(struct unwinder *u, const struct space *space,
				uint64_t address)
{
	return &u->recents[spread(address + space->version, RECENT_BITS)];
}

static void remember(struct unwinder *u, const struct space *space,
		     uint64_t address, const struct location *location,
		     const struct machine *m)
{
	struct recent *recent = recent_at(u, space, address);
	struct recent new = { address, space->version,
			      .is_outermost = location->rules.is_outermost };

	if (m->word_size != sizeof(uint64_t) ||
	    !(new.is_outermost ||
	      rules_simplify(&location->rules, m->sp, &new.rules)))
		return;
	new.frame = location->frame ? frame_ref(location->frame) : NULL;
	g_clear_pointer(&recent->frame, frame_unref);
	*recent = new;
}

/* Adds the frame at @address, and steps to its caller. */
G_NO_INLINE static enum step take_frame(struct unwinder *u, struct space *space,
					uint64_t address,
					struct machine *machine)
{
	const struct region *region = space_region(space, address);
	const struct location *location;
	struct frame *frame = NULL;
	enum step step;
	bool known;

	if (!region)
		return STEP_UNKNOWN;

	location = space_location(space, region, address);
	known = location && location->in_known_file;
	if (!known)
		frame = compiled_frame(u, space, address);
	if (frame) {
		push(u, frame);
		if (g_str_has_prefix(frame->function, PYTHON_PREFIX))
			return follow_trampoline(machine, !frame->offset);
	} else if (location) {
		for (frame = location->frame; frame; frame = frame->outer)
			push(u, frame_ref(frame));
	} else {
		push(u, anonymous_frame(space, address));
	}

	if (known && location->rules.count) {
		remember(u, space, address, location, machine);
		return rules_follow(&location->rules, machine);
	}

	/* In code that we cannot read, the register can be 0 for any reason. */
	step = follow_frame_pointer(machine);
	return step == STEP_OUTERMOST && !known ? STEP_UNKNOWN : step;
}

static enum step take_recent(struct unwinder *u, struct space *space,
			     uint64_t address, struct machine *m)
{
	const struct recent *recent = recent_at(u, space, address);

	if (G_UNLIKELY(recent->address != address ||
		       recent->version != space->version ||
		       m->word_size != sizeof(uint64_t)))
		return take_frame(u, space, address, m);

	for (struct frame *frame = recent->frame; frame; frame = frame->outer)
		push(u, frame_ref(frame));
	return recent->is_outermost ? STEP_OUTERMOST :
				      rules_follow_plain(&recent->rules, m);
}

static enum stack_end walk(struct unwinder *u, struct space *space,
			   struct machine *m, bool is_cut)
{
	enum step step = STEP_INTERRUPTED;

	while (u->draft->depth - u->draft->nr_kernel < USER_FRAMES_MAX) {
		uint64_t pc = CODE_ADDRESS(m->regs[m->pc]), sp = m->regs[m->sp];

		step = take_recent(u, space, pc - (step == STEP_CALLER), m);
		if (step == STEP_OUTERMOST)
			return STACK_WHOLE;
		if (step == STEP_ELSEWHERE || (step == STEP_BEYOND && is_cut))
			return STACK_CUT;
		if (step == STEP_BEYOND || step == STEP_UNKNOWN ||
		    (m->regs[m->sp] == sp && m->regs[m->pc] == pc))
			return STACK_FAILED;
	}
	return STACK_CUT;
}

static enum stack_end unwind_user(struct unwinder *u,
				  const struct ringside_sample *sample,
				  struct space *space, const uint8_t *copy,
				  size_t size)
{
	struct machine m = sample->flags & RINGSIDE_SAMPLE_32_BIT ?
				   (struct machine){ MACHINE_32 } :
				   (struct machine){ MACHINE_64 };

	if (!space || sample->nr_regs != m.pc + 1)
		return STACK_FAILED;

	for (unsigned int i = 0; i < sample->nr_regs; i++)
		m.regs[i] = sample->words[sample->nr_frames + i];
	m.stack = copy;
	m.stack_start = m.regs[m.sp] - RINGSIDE_RED_ZONE;
	m.stack_size = size;
	return walk(u, space, &m,
		    sample->flags & RINGSIDE_SAMPLE_USER_CUT ||
			    size < sample->stack_size);
}

struct stack *unwind(struct unwinder *u, const struct ringside_sample *sample,
		     struct space *space, const uint8_t *copy, size_t size)
{
	*u->draft = (struct stack){};
	if (u->symbols)
		name_kernel(u, sample);
	u->draft->nr_kernel = u->draft->depth;
	if (sample->flags & RINGSIDE_SAMPLE_READER)
		push(u, frame_ref(u->own));
	else if (sample->nr_regs)
		mark(u, unwind_user(u, sample, space, copy, size));
	return stack_new(u->draft);
}
