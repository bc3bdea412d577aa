// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <trace.pb.h>

#include "redact/definitions.h"

/* The path of the kernel's own mapping. A module's looks like a program's. */
#define KERNEL "kernel"

static const uint32_t text_tables[] = {
	InternedData_event_categories_tag,
	InternedData_event_names_tag,
	InternedData_debug_annotation_names_tag,
	InternedData_debug_annotation_string_values_tag,
	InternedData_mapping_paths_tag,
};

struct definitions {
	GHashTable *texts[G_N_ELEMENTS(text_tables)];
	/* Sets of ids. */
	GHashTable *kernel_mappings;
	GHashTable *kernel_functions;
};

struct definitions *definitions_new(void)
{
	struct definitions *d = g_new(struct definitions, 1);

	for (size_t i = 0; i < G_N_ELEMENTS(d->texts); i++)
		d->texts[i] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	d->kernel_mappings = g_hash_table_new(NULL, NULL);
	d->kernel_functions = g_hash_table_new(NULL, NULL);
	return d;
}

void definitions_free(struct definitions *d)
{
	for (size_t i = 0; i < G_N_ELEMENTS(d->texts); i++)
		g_hash_table_unref(d->texts[i]);
	g_hash_table_unref(d->kernel_mappings);
	g_hash_table_unref(d->kernel_functions);
	g_free(d);
}

static void *id_in(struct proto message, uint32_t tag)
{
	return GSIZE_TO_POINTER(proto_number(message, tag));
}

static void add_text(GHashTable *table, struct proto entry)
{
	struct proto text = proto_bytes(entry, InternedString_str_tag);

	g_hash_table_insert(table, id_in(entry, InternedString_iid_tag),
			    g_strndup((const char *)text.pos,
				      proto_size(text)));
}

static bool is_kernel(const struct definitions *d, struct proto mapping)
{
	struct proto_field part = { .rest = mapping };

	return proto_next_of(&part, Mapping_path_string_ids_tag) &&
	       !strcmp(definitions_text(d, InternedData_mapping_paths_tag,
					part.number),
		       KERNEL) &&
	       !proto_next_of(&part, Mapping_path_string_ids_tag);
}

static void add_mapping(struct definitions *d, struct proto mapping)
{
	void *id = id_in(mapping, Mapping_iid_tag);

	if (is_kernel(d, mapping))
		g_hash_table_add(d->kernel_mappings, id);
	else
		g_hash_table_remove(d->kernel_mappings, id);
}

void definitions_add(struct definitions *d, struct proto interned)
{
	for (size_t i = 0; i < G_N_ELEMENTS(text_tables); i++)
		proto_for_each(entry, interned, text_tables[i])
			add_text(d->texts[i], entry.bytes);

	proto_for_each(mapping, interned, InternedData_mappings_tag)
		add_mapping(d, mapping.bytes);

	g_hash_table_remove_all(d->kernel_functions);
	proto_for_each(frame, interned, InternedData_frames_tag)
		if (g_hash_table_contains(d->kernel_mappings,
					  id_in(frame.bytes,
						Frame_mapping_id_tag)))
			g_hash_table_add(d->kernel_functions,
					 id_in(frame.bytes,
					       Frame_function_name_id_tag));
}

const char *definitions_text(const struct definitions *d, uint32_t table,
			     uint64_t iid)
{
	for (size_t i = 0; d && i < G_N_ELEMENTS(text_tables); i++)
		if (text_tables[i] == table)
			return g_hash_table_lookup(d->texts[i], GSIZE_TO_POINTER(iid)) ?:
				       "";
	return "";
}

bool definitions_is_kernel_function(const struct definitions *d, uint64_t iid)
{
	return d && g_hash_table_contains(d->kernel_functions,
					  GSIZE_TO_POINTER(iid));
}
