// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <profile.pb.h>

#include "analysis/read/hash.h"
#include "analysis/read/names.h"

#define BUILD_ID_MAX 64

DEFINE_KEY(lines, sizeof(struct lines))

static guint hash_callsite(const void *key)
{
	const struct callsite *site = key;

	return (site->parent * 1000003 + site->function) * 1000003 + site->file;
}

static gboolean same_callsite(const void *a, const void *b)
{
	return !memcmp(a, b, offsetof(struct callsite, depth));
}

struct names *names_new(void)
{
	struct names *names = g_new(struct names, 1);

	*names = (struct names){
		.storage = g_string_chunk_new(1 << 16),
		.texts = g_ptr_array_new(),
		.ids = g_hash_table_new(g_str_hash, g_str_equal),
		.callsites = g_ptr_array_new_with_free_func(g_free),
		.callsite_ids = g_hash_table_new(hash_callsite, same_callsite),
		.lines = g_ptr_array_new_with_free_func(g_free),
		.lines_ids = g_hash_table_new(hash_lines, same_lines),
		.late = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					      NULL),
	};
	g_ptr_array_add(names->texts, "");
	g_ptr_array_add(names->callsites, g_new0(struct callsite, 1));
	g_ptr_array_add(names->lines, g_new0(struct lines, 1));
	return names;
}

void names_free(struct names *names)
{
	g_string_chunk_free(names->storage);
	g_ptr_array_unref(names->texts);
	g_hash_table_unref(names->ids);
	g_ptr_array_unref(names->callsites);
	g_hash_table_unref(names->callsite_ids);
	g_ptr_array_unref(names->lines);
	g_hash_table_unref(names->lines_ids);
	g_hash_table_unref(names->late);
	g_free(names);
}

uint32_t names_find(const struct names *names, const char *text)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(names->ids, text));
}

uint32_t names_id(struct names *names, const char *text)
{
	uint32_t id = names_find(names, text);
	char *kept;

	if (id || !*text)
		return id;

	kept = g_string_chunk_insert(names->storage, text);
	id = names->texts->len;
	g_ptr_array_add(names->texts, kept);
	g_hash_table_insert(names->ids, kept, GUINT_TO_POINTER(id));
	return id;
}

uint32_t names_id_of(struct names *names, struct proto bytes)
{
	g_autofree char *text = g_strndup((char *)bytes.pos, proto_size(bytes));

	return text ? names_id(names, text) : 0;
}

uint32_t names_format(struct names *names, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	return names_id(names, text);
}

uint32_t names_call(struct names *names, uint32_t parent, uint32_t function,
		    uint32_t file)
{
	struct callsite site = { parent, function, file, 0 }, *kept;
	uint32_t id = GPOINTER_TO_UINT(
		g_hash_table_lookup(names->callsite_ids, &site));

	if (id)
		return id;

	site.depth = parent ? names_callsite(names, parent)->depth + 1 : 0;
	kept = g_memdup2(&site, sizeof(site));
	id = names->callsites->len;
	g_ptr_array_add(names->callsites, kept);
	g_hash_table_insert(names->callsite_ids, kept, GUINT_TO_POINTER(id));
	return id;
}

uint32_t names_add_lines(struct names *names, struct lines lines)
{
	uint32_t id =
		GPOINTER_TO_UINT(g_hash_table_lookup(names->lines_ids, &lines));

	if (id)
		return id;
	id = names->lines->len;
	g_ptr_array_add(names->lines, g_memdup2(&lines, sizeof(lines)));
	g_hash_table_insert(names->lines_ids, names->lines->pdata[id],
			    GUINT_TO_POINTER(id));
	return id;
}

static char *late_key(struct proto path, struct proto build_id,
		      uint64_t address)
{
	g_autofree char *id = g_base64_encode(
		build_id.pos, MIN(proto_size(build_id), BUILD_ID_MAX));

	return g_strdup_printf("%" PRIx64 " %s %.*s", address, id,
			       (int)MIN(proto_size(path), PATH_MAX),
			       path.pos ? (char *)path.pos : "");
}

/* Of an address's inlined functions, the outermost counts. */
void names_add_late(struct names *names, struct proto module)
{
	struct proto path = proto_bytes(module, ModuleSymbols_path_tag);
	struct proto id = proto_bytes(module, ModuleSymbols_build_id_tag);

	proto_for_each(each, module, ModuleSymbols_address_symbols_tag) {
		struct proto name = {};

		proto_for_each(line, each.bytes, AddressSymbols_lines_tag)
			name = proto_bytes(line.bytes, Line_function_name_tag);
		g_hash_table_insert(
			names->late,
			late_key(path, id,
				 proto_number(each.bytes,
					      AddressSymbols_address_tag)),
			GUINT_TO_POINTER(names_id_of(names, name)));
	}
}

uint32_t names_find_late(const struct names *names, const char *path,
			 struct proto build_id, uint64_t address)
{
	const uint8_t *start = (const uint8_t *)path;
	g_autofree char *key =
		late_key((struct proto){ start, start + strlen(path) },
			 build_id, address);

	return GPOINTER_TO_UINT(g_hash_table_lookup(names->late, key));
}

GPtrArray *names_stack(const struct names *names, uint32_t id)
{
	const struct callsite *site = names_callsite(names, id);
	GPtrArray *functions = g_ptr_array_new();

	g_ptr_array_set_size(functions, id ? (int)site->depth + 1 : 0);
	for (; id; id = site->parent) {
		site = names_callsite(names, id);
		functions->pdata[site->depth] =
			(char *)names_text(names, site->function);
	}
	return functions;
}
