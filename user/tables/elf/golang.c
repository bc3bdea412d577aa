// SPDX-License-Identifier: GPL-2.0-only

#include "tables/elf/golang.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1
/* More than the padding that follows the last function. */
#define TEXT_SLACK 4096

/* A function's flags. */
#define IS_OUTERMOST 0x1
#define SWITCHES_STACK 0x2

struct header {
	uint32_t magic;
	uint8_t padding[2];
	uint8_t quantum; /* instructions' sizes are multiples of it */
	uint8_t word_size;
	uint64_t nr_functions;
	uint64_t nr_files;
	uint64_t text;
	/* Offsets of its parts. */
	uint64_t names;
	uint64_t units;
	uint64_t files;
	uint64_t values;
	uint64_t functions;
};

/* The functions are listed by address, with one more that gives the end of the last. */
struct listing {
	uint32_t start;	 /* from the header's @text */
	uint32_t offset; /* of its description, from this list */
};

/* Since 1.20 a line number follows, and then in any case a kind and the flags. */
struct description {
	uint32_t start;
	uint32_t name;
	uint32_t unused[2];
	uint32_t frame_sizes; /* an offset among the values */
	uint32_t others[4];
};

struct golang {
	const uint8_t *data;
	size_t size;
	struct header header;
	bool has_link_register;
};

static bool read_at(const struct golang *go, uint64_t offset, void *to,
		    size_t size)
{
	if (offset > go->size || size > go->size - offset)
		return false;
	memcpy(to, go->data + offset, size);
	return true;
}

static struct listing listing_at(const struct golang *go, uint64_t index)
{
	struct listing listing = {};

	read_at(go, go->header.functions + index * sizeof(listing), &listing,
		sizeof(listing));
	return listing;
}

/* Some linkers leave the start to a relocation. It is .text's, if Go's code fills that. */
static uint64_t start_of_text(const struct golang *go, Elf *elf)
{
	GElf_Shdr text = section_find(elf, ".text").header;

	if (go->header.text)
		return go->header.text;
	return text.sh_size - listing_at(go, go->header.nr_functions).start <
			       TEXT_SLACK ?
		       text.sh_addr :
		       0;
}

struct golang *golang_read(Elf *elf)
{
	Elf_Data *table = elf_getdata(section_find(elf, GO_TABLE).scn, NULL);
	struct golang go = {};
	GElf_Ehdr file;

	if (!table || !table->d_buf || !gelf_getehdr(elf, &file))
		return NULL;
	go.data = table->d_buf;
	go.size = table->d_size;
	go.has_link_register = file.e_machine == EM_AARCH64;
	if (!read_at(&go, 0, &go.header, sizeof(go.header)) ||
	    (go.header.magic != MAGIC_1_18 && go.header.magic != MAGIC_1_20) ||
	    go.header.word_size != sizeof(uint64_t) ||
	    go.header.nr_functions > go.size)
		return NULL;

	go.header.text = start_of_text(&go, elf);
	return go.header.text ? g_memdup2(&go, sizeof(go)) : NULL;
}

static uint32_t take_varint(const struct golang *go, uint64_t *offset)
{
	uint32_t number = 0;
	uint8_t byte = 0x80;

	for (int shift = 0;
	     byte & 0x80 && shift < 32 && read_at(go, (*offset)++, &byte, 1);
	     shift += 7)
		number |= (uint32_t)(byte & 0x7f) << shift;
	return number;
}

/*
 * The table is pairs: how the size changes, and for how long it then holds. Shrinks
 * @range, which is the function's, to that stretch. Negative if it does not say.
 */
static int32_t frame_size_at(const struct golang *go, uint64_t offset,
			     uint64_t address, struct range *range)
{
	uint64_t start = range->start, end;
	uint32_t size = -1, change;

	for (; (change = take_varint(go, &offset)); start = end) {
		size += change & 1 ? ~(change >> 1) : change >> 1;
		end = start +
		      (uint64_t)take_varint(go, &offset) * go->header.quantum;
		if (address < end) {
			*range = (struct range){ start, MIN(end, range->end) };
			return (int32_t)size;
		}
	}
	*range = (struct range){ address, address + 1 };
	return -1;
}

static void add_op(struct rules *rules, uint8_t code, uint8_t reg,
		   int32_t number)
{
	rules->ops[rules->count++] = (struct op){ code, reg, number };
}

/* x86 has the return address above the frame, and Arm at its foot or still in a register. */
static void make_rules(const struct golang *go, int32_t size,
		       struct rules *rules)
{
	uint8_t sp = go->has_link_register ? 31 : 7;

	rules->return_reg = go->has_link_register ? 30 : 16;
	add_op(rules, DW_OP_bregx, sp, go->has_link_register ? size : size + 8);
	add_op(rules, SET_CFA, 0, 0);
	if (go->has_link_register && !size)
		return;
	add_op(rules, DW_OP_bregx, sp, go->has_link_register ? 0 : size);
	add_op(rules, DW_OP_deref, 0, 0);
	add_op(rules, SET_REGISTER, rules->return_reg, 0);
}

static void describe(const struct golang *go, uint64_t offset, uint64_t address,
		     struct range *range, struct elf_lookup *lookup)
{
	struct rules *rules = &lookup->rules;
	struct description function = {};
	g_autofree char *name = NULL;
	uint8_t flags = 0;
	uint64_t name_at;
	int32_t size;

	read_at(go, offset, &function, sizeof(function));
	read_at(go,
		offset + sizeof(function) + 1 +
			(go->header.magic == MAGIC_1_20 ? sizeof(uint32_t) : 0),
		&flags, sizeof(flags));
	name_at = MIN(go->header.names + function.name, go->size);
	name = g_strndup((const char *)go->data + name_at,
			 strnlen((const char *)go->data + name_at,
				 MIN(go->size - name_at, FUNCTION_NAME_MAX)));
	if (!*lookup->function)
		g_strlcpy(lookup->function, name, sizeof(lookup->function));

	size = frame_size_at(go, go->header.values + function.frame_sizes,
			     address, range);
	if (!function.frame_sizes || size < 0 || size > INT32_MAX / 2)
		return;

	/* These two give up their goroutine, and begin the scheduler's stack anew. */
	*rules = (struct rules){
		.is_outermost = flags & IS_OUTERMOST ||
				!strcmp(name, "runtime.mcall") ||
				!strcmp(name, "runtime.morestack"),
		.leaves_stack = !!(flags & SWITCHES_STACK),
		.is_signal_frame = !strcmp(name, "runtime.asyncPreempt"),
	};
	make_rules(go, size, rules);
}

void golang_find(const struct golang *go, uint64_t address,
		 struct elf_lookup *lookup)
{
	uint64_t count = go->header.nr_functions, text = go->header.text;
	uint64_t low = 0, high = count + 1;
	struct range range;

	while (low < high) {
		uint64_t middle = low + (high - low) / 2;

		if (text + listing_at(go, middle).start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	range.start = low ? text + listing_at(go, low - 1).start : 0;
	range.end = low <= count ? text + listing_at(go, low).start :
				   UINT64_MAX;
	if (low && low <= count)
		describe(go,
			 go->header.functions + listing_at(go, low - 1).offset,
			 address, &range, lookup);

	lookup->range.start = MAX(lookup->range.start, range.start);
	lookup->range.end = MIN(lookup->range.end, range.end);
}
