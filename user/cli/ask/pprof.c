// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>
#include <zlib.h>

#include "analysis/read/hash.h"
#include "analysis/splice/draft.h"
#include "cli/ask/pprof.h"

/* The fields of pprof's profile.proto. A mapping, a function and a location begin with an id. */
/* clang-format off */
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, DURATION = 10 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { ID = 1 };
enum { MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_NAME = 2, FUNCTION_SOURCE = 4 };
/* clang-format on */

/* What has been given an id: a function, or with a binary and a line a location. */
struct entry {
	uint32_t field;
	uint32_t function;
	uint32_t source;
	uint32_t file;
	uint64_t line;
};

DEFINE_KEY(entry, sizeof(struct entry))

struct tables {
	const struct names *names;
	GByteArray *bytes; /* all but the samples */
	GHashTable *strings;
	GHashTable *entries;
};

/* It must be valid UTF-8, and the first must be empty. */
static uint64_t string_id(struct tables *w, const char *bytes)
{
	g_autofree char *text = NULL;
	void *id;

	if (!g_hash_table_lookup_extended(w->strings, bytes, NULL, &id)) {
		id = GUINT_TO_POINTER(g_hash_table_size(w->strings));
		text = g_utf8_make_valid(bytes, -1);
		draft_bytes(w->bytes, STRING, proto_of_text(text));
		g_hash_table_insert(w->strings, (void *)bytes, id);
	}
	return GPOINTER_TO_UINT(id);
}

static uint64_t name_id(struct tables *w, uint32_t name)
{
	return string_id(w, names_text(w->names, name));
}

static uint64_t entry_id(struct tables *w, struct entry entry);

static void describe(struct tables *w, const struct entry *e, GByteArray *to)
{
	size_t line;

	if (e->field == MAPPING) {
		draft_number(to, MAPPING_FILE, name_id(w, e->file));
		draft_number(to, MAPPING_HAS_FUNCTIONS, true);
	} else if (e->field == FUNCTION) {
		draft_number(to, FUNCTION_NAME, name_id(w, e->function));
		draft_number(to, FUNCTION_SOURCE, name_id(w, e->source));
	} else {
		draft_number(to, LOCATION_MAPPING,
			     entry_id(w, (struct entry){ MAPPING,
							 .file = e->file }));
		line = draft_open(to, LOCATION_LINE);
		draft_number(to, LINE_FUNCTION,
			     entry_id(w,
				      (struct entry){ FUNCTION, e->function,
						      .source = e->source }));
		draft_number(to, LINE_NUMBER, e->line);
		draft_close(to, line);
	}
}

static uint64_t entry_id(struct tables *w, struct entry entry)
{
	uint64_t id = GPOINTER_TO_SIZE(g_hash_table_lookup(w->entries, &entry));
	g_autoptr(GByteArray) message = NULL;

	if (id)
		return id;
	id = g_hash_table_size(w->entries) + 1;
	g_hash_table_insert(w->entries, g_memdup2(&entry, sizeof(entry)),
			    GSIZE_TO_POINTER(id));

	message = draft_new();
	draft_number(message, ID, id);
	describe(w, &entry, message);
	draft_bytes(w->bytes, entry.field, draft_done(message));
	return id;
}

static void add_type(struct tables *w, GByteArray *to, const char *name,
		     const char *unit)
{
	size_t type = draft_open(to, SAMPLE_TYPE);

	draft_number(to, TYPE_NAME, string_id(w, name));
	draft_number(to, TYPE_UNIT, string_id(w, unit));
	draft_close(to, type);
}

/* The last is the one that pprof shows. */
static void add_types(struct tables *w, GByteArray *to,
		      const struct profile *profile)
{
	if (profile->weighing >= WEIGH_HEAP) {
		add_type(w, to, "inuse_space", profile->unit);
		return;
	}
	add_type(w, to, profile->weighing == WEIGH_WAITS ? "waits" : "samples",
		 "count");
	if (!strcmp(profile->unit, "nanoseconds"))
		add_type(w, to, weighing_name(profile->weighing),
			 profile->unit);
	else
		add_type(w, to, profile->unit, "count");
}

static void add_sample(struct tables *w, GByteArray *to,
		       const struct stack_weight *stack, bool has_count)
{
	size_t sample = draft_open(to, SAMPLE), label;
	const struct lines *at;

	for (uint32_t id = stack->stack; id; id = at->parent) {
		const struct callsite *site = names_callsite(
			w->names, (at = names_lines(w->names, id))->callsite);

		draft_number(to, SAMPLE_LOCATION,
			     entry_id(w,
				      (struct entry){ LOCATION, site->function,
						      at->source, site->file,
						      at->line }));
	}
	if (has_count)
		draft_number(to, SAMPLE_VALUE, stack->count);
	draft_number(to, SAMPLE_VALUE, stack->weight);

	label = draft_open(to, SAMPLE_LABEL);
	draft_number(to, LABEL_KEY, string_id(w, "process"));
	draft_number(to, LABEL_TEXT, string_id(w, stack->program));
	draft_close(to, label);
	draft_close(to, sample);
}

static bool put(gzFile out, const GByteArray *bytes)
{
	return gzfwrite(bytes->data, 1, bytes->len, out) == bytes->len;
}

bool pprof_write(const struct profile *profile, GError **error)
{
	g_autoptr(GHashTable)
		strings = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) entries =
		g_hash_table_new_full(hash_entry, same_entry, g_free, NULL);
	g_autoptr(GByteArray) tables = draft_new();
	g_autoptr(GByteArray) rest = draft_new();
	struct tables w = { profile->model->names, tables, strings, entries };
	gzFile out = gzdopen(dup(STDOUT_FILENO), "w");
	const struct stack_weight *stack;
	bool ok = out;

	string_id(&w, "");
	add_types(&w, rest, profile);
	draft_number(rest, DURATION, profile->duration);
	ok = ok && put(out, rest);

	for_each_of(stack, profile->stacks, 0) {
		add_sample(&w, draft_clear(rest), stack,
			   profile->weighing < WEIGH_HEAP);
		ok = ok && put(out, rest);
	}
	ok = ok && put(out, tables);
	return (gzclose(out) == Z_OK && ok) ||
	       fail_errno(error, "cannot write to standard output");
}
