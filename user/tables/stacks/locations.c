// SPDX-License-Identifier: GPL-2.0-only

#include "tables/stacks/locations.h"

/* For each of the two tables. */
#define ENTRIES_MAX 65536
#define ENTRY_SIZE 400

/* An answer of the parser's. The function's name follows the rules. */
struct span {
	struct range range;
	struct rules rules;
};

struct locations {
	struct image *image;
	GHashTable *by_offset;
	GTree *spans; /* by address */

	struct fetcher *fetcher; /* NULL if the file could not be read */
	struct fetch_state *state;
	struct elf_file file;
	struct elf_info info;
	size_t size;
};

static void free_location(void *data)
{
	struct location *location = data;

	frame_unref(location->frame);
	g_free(location);
}

struct locations *locations_unknown(const char *path,
				    const struct build_id *build_id)
{
	struct locations *l = g_new0(struct locations, 1);

	l->image = image_new(path, build_id);
	l->by_offset = g_hash_table_new_full(NULL, NULL, NULL, free_location);
	l->spans = ranges_new();
	return l;
}

struct locations *locations_read(struct fetcher *fetcher,
				 struct fetch_state *state,
				 const struct handle *handle, const char *path,
				 const struct mapper *mapper)
{
	struct fetch_request request = { FETCH_READ, *mapper,
					 .handle = *handle };
	struct fetch_reply reply;
	struct locations *l;

	g_strlcpy(request.path, path, sizeof(request.path));
	fetch(fetcher, state, &request, &reply);
	if (reply.file.fd < 0)
		return NULL;

	l = locations_unknown(path, &reply.info.build_id);
	l->fetcher = fetcher;
	l->state = state;
	l->file = reply.file;
	l->info = reply.info;
	l->size = 2 * reply.size;
	l->image->load_bias =
		l->info.segments->address - l->info.segments->offset;
	return l;
}

void locations_free(struct locations *l)
{
	if (l->fetcher)
		fetch_release(l->fetcher, NO_HANDLE, l->file);
	g_tree_unref(l->spans);
	g_hash_table_unref(l->by_offset);
	image_unref(l->image);
	g_free(l);
}

bool locations_are_known(const struct locations *l)
{
	return l->fetcher;
}

size_t locations_size(const struct locations *l)
{
	size_t entries = g_hash_table_size(l->by_offset);

	return l->size + (entries + g_tree_nnodes(l->spans)) * ENTRY_SIZE;
}

static uint64_t address_of(const struct locations *l, uint64_t offset)
{
	for (int i = 0; i < l->info.nr_segments; i++) {
		const struct segment *segment = &l->info.segments[i];

		if (offset - segment->offset < segment->size)
			return offset - segment->offset + segment->address;
	}
	return offset + l->image->load_bias;
}

static char *function_of(struct span *span)
{
	return (char *)&span->rules + RULES_SIZE(span->rules.count);
}

static struct elf_lookup look_up(struct locations *l, uint64_t address)
{
	struct fetch_request request = { FETCH_LOOK_UP, .file = l->file,
					 .address = address };
	struct fetch_reply reply;

	if (!l->fetcher)
		return (struct elf_lookup){ .range.end = UINT64_MAX };

	fetch(l->fetcher, l->state, &request, &reply);
	l->file.failures = reply.file.failures;
	if (address < reply.lookup.range.start ||
	    address >= reply.lookup.range.end)
		reply.lookup.range = (struct range){ address, address + 1 };
	return reply.lookup;
}

static void add_span(struct locations *l, const struct elf_lookup *lookup)
{
	size_t rules_size = RULES_SIZE(lookup->rules.count);
	struct span *span;

	if (g_tree_nnodes(l->spans) >= ENTRIES_MAX) {
		g_tree_unref(l->spans);
		l->spans = ranges_new();
	}
	while ((span = ranges_first_in(l->spans, lookup->range)))
		ranges_remove(l->spans, &span->range);

	span = g_malloc(sizeof(*span) + rules_size + strlen(lookup->function) +
			1);
	span->range = lookup->range;
	memcpy(&span->rules, lookup->room, rules_size);
	g_stpcpy(function_of(span), lookup->function);
	ranges_add(l->spans, span);
}

/* The parser may have given too few texts, and then the last is repeated. */
static const char *next_text(const struct elf_lookup *lookup, const char *text)
{
	return MIN(text + strlen(text) + 1,
		   lookup->texts + sizeof(lookup->texts) - 1);
}

static struct frame *frames_at(struct image *image, uint64_t address,
			       const struct elf_lookup *lookup)
{
	struct frame *innermost = NULL, **link = &innermost;
	const char *source = lookup->texts, *function;

	for (int i = 0; i < lookup->nr_places; i++) {
		function = next_text(lookup, source);
		*link = frame_new(image, address,
				  i + 1 < lookup->nr_places ? function :
							      lookup->function);
		(*link)->source = *source ? g_ref_string_new_intern(source) :
					    NULL;
		(*link)->line = lookup->lines[i];
		link = &(*link)->outer;
		source = next_text(lookup, function);
	}
	return innermost ?: frame_new(image, address, lookup->function);
}

static struct location *location_new(const struct locations *l,
				     struct frame *frame,
				     const struct rules *rules)
{
	size_t size = RULES_SIZE(rules->count);
	struct location *location = g_malloc(sizeof(*location) + size);

	location->frame = frame;
	location->in_known_file = l->fetcher;
	memcpy(&location->rules, rules, size);
	return location;
}

static struct location *locate(struct locations *l, uint64_t address)
{
	/* A range cannot hold the very last address. */
	uint64_t start = MIN(address, UINT64_MAX - 1);
	struct span *span =
		ranges_first_in(l->spans, (struct range){ start, start + 1 });
	struct elf_lookup lookup;

	if (span)
		return location_new(
			l, frame_new(l->image, address, function_of(span)),
			&span->rules);

	lookup = look_up(l, start);
	if (!lookup.nr_places)
		add_span(l, &lookup);
	return location_new(l, frames_at(l->image, address, &lookup),
			    &lookup.rules);
}

static struct location *add(struct locations *l, uint64_t offset)
{
	struct location *location = locate(l, address_of(l, offset));

	if (g_hash_table_size(l->by_offset) >= ENTRIES_MAX)
		g_hash_table_remove_all(l->by_offset);
	g_hash_table_insert(l->by_offset, GSIZE_TO_POINTER(offset), location);
	return location;
}

uint64_t locations_code_start(const struct locations *l)
{
	return l->info.segments->offset;
}

const struct location *locations_find(struct locations *l, uint64_t offset)
{
	return g_hash_table_lookup(l->by_offset, GSIZE_TO_POINTER(offset)) ?:
		       add(l, offset);
}
