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

static struct span *find_span(struct locations *l, uint64_t address)
{
	/* A range cannot hold the very last address. */
	uint64_t start = MIN(address, UINT64_MAX - 1);
	struct span *span =
		ranges_first_in(l->spans, (struct range){ start, start + 1 });
	struct elf_lookup lookup;

	if (span)
		return span;

	lookup = look_up(l, start);
	if (g_tree_nnodes(l->spans) >= ENTRIES_MAX) {
		g_tree_unref(l->spans);
		l->spans = ranges_new();
	}
	while ((span = ranges_first_in(l->spans, lookup.range)))
		ranges_remove(l->spans, &span->range);

	span = g_malloc(sizeof(*span) + RULES_SIZE(lookup.rules.count) +
			strlen(lookup.function) + 1);
	span->range = lookup.range;
	memcpy(&span->rules, lookup.room, RULES_SIZE(lookup.rules.count));
	g_stpcpy(function_of(span), lookup.function);
	ranges_add(l->spans, span);
	return span;
}

static struct location *add(struct locations *l, uint64_t offset)
{
	uint64_t address = address_of(l, offset);
	struct span *span = find_span(l, address);
	size_t size = RULES_SIZE(span->rules.count);
	struct location *location = g_malloc(sizeof(*location) + size);

	location->frame = frame_new(l->image, address, function_of(span));
	location->in_known_file = l->fetcher;
	memcpy(&location->rules, &span->rules, size);

	if (g_hash_table_size(l->by_offset) >= ENTRIES_MAX)
		g_hash_table_remove_all(l->by_offset);
	g_hash_table_insert(l->by_offset, GSIZE_TO_POINTER(offset), location);
	return location;
}

const struct location *locations_find(struct locations *l, uint64_t offset)
{
	return g_hash_table_lookup(l->by_offset, GSIZE_TO_POINTER(offset)) ?:
		       add(l, offset);
}
