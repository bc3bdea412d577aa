// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <trace.pb.h>

#include "analysis/read/hash.h"
#include "analysis/read/tables.h"

/* Frames nearer the leaf than this are left out. */
#define DEPTH_MAX 4096
#define PATH_MAX_SIZE 4096

struct definition {
	uint64_t iid;
	uint32_t table;
	uint32_t id;   /* the name or the stack that it stands for, or 0 */
	uint32_t file; /* of a frame */
	uint32_t size;
	uint8_t bytes[];
};

struct tables {
	struct names *names;
	struct tables *shared;
	GHashTable *definitions; /* or NULL */
};

static guint hash_definition(const void *key)
{
	const struct definition *d = key;

	return hash_uint64(&d->iid) + d->table;
}

static gboolean same_definition(const void *a, const void *b)
{
	return !memcmp(a, b, offsetof(struct definition, id));
}

struct tables *tables_new(struct names *names, struct tables *shared)
{
	return g_memdup2(&(struct tables){ names, shared, NULL },
			 sizeof(struct tables));
}

void tables_free(struct tables *tables)
{
	g_clear_pointer(&tables->definitions, g_hash_table_unref);
	g_free(tables);
}

/* The first definition stays. */
static void define(struct tables *tables, uint32_t table, struct proto entry)
{
	size_t size = proto_size(entry);
	struct definition *d;

	if (!size)
		return;
	if (!tables->definitions)
		tables->definitions = g_hash_table_new_full(
			hash_definition, same_definition, g_free, NULL);

	d = g_malloc(sizeof(*d) + size);
	*d = (struct definition){ .iid = proto_number(entry,
						      InternedString_iid_tag),
				  .table = table,
				  .size = size };
	memcpy(d->bytes, entry.pos, size);
	if (g_hash_table_contains(tables->definitions, d))
		g_free(d);
	else
		g_hash_table_add(tables->definitions, d);
}

void tables_add(struct tables *tables, struct proto interned_data)
{
	proto_for_all(field, interned_data)
		define(tables, field.tag, field.bytes);
}

void tables_add_profile(struct tables *tables, struct proto profile)
{
	proto_for_all(field, profile) {
		switch (field.tag) {
		case ProfilePacket_strings_tag:
			define(tables, InternedData_function_names_tag,
			       field.bytes);
			define(tables, InternedData_mapping_paths_tag,
			       field.bytes);
			break;
		case ProfilePacket_frames_tag:
			define(tables, InternedData_frames_tag, field.bytes);
			break;
		case ProfilePacket_callstacks_tag:
			define(tables, InternedData_callstacks_tag,
			       field.bytes);
			break;
		case ProfilePacket_mappings_tag:
			define(tables, InternedData_mappings_tag, field.bytes);
			break;
		}
	}
}

static struct definition *find(struct tables *tables, uint32_t table,
			       uint64_t iid)
{
	struct definition key = { .iid = iid, .table = table }, *found = NULL;

	for (; tables && !found; tables = tables->shared)
		if (tables->definitions)
			found = g_hash_table_lookup(tables->definitions, &key);
	return found;
}

static struct proto bytes_of(const struct definition *d)
{
	return d ? (struct proto){ d->bytes, d->bytes + d->size } :
		   (struct proto){};
}

struct proto tables_entry(struct tables *tables, uint32_t table, uint64_t iid)
{
	return bytes_of(find(tables, table, iid));
}

uint32_t tables_name(struct tables *tables, uint32_t table, uint64_t iid)
{
	struct definition *d = find(tables, table, iid);

	if (d && !d->id)
		d->id = names_id_of(tables->names,
				    proto_bytes(bytes_of(d),
						InternedString_str_tag));
	return d ? d->id : 0;
}

static uint32_t mapping_path(struct tables *tables, uint64_t iid)
{
	struct definition *d = find(tables, InternedData_mappings_tag, iid);
	g_autoptr(GString) path = NULL;

	if (!d || d->id)
		return d ? d->id : 0;

	path = g_string_new(NULL);
	proto_for_each(part, bytes_of(d), Mapping_path_string_ids_tag)
		if (path->len < PATH_MAX_SIZE)
			g_string_append_printf(
				path, "/%s",
				names_text(
					tables->names,
					tables_name(
						tables,
						InternedData_mapping_paths_tag,
						part.number)));
	d->id = names_id(tables->names, path->str);
	return d->id;
}

static struct proto build_id_of(struct tables *tables, uint64_t mapping)
{
	uint64_t iid = proto_number(
		tables_entry(tables, InternedData_mappings_tag, mapping),
		Mapping_build_id_tag);

	return proto_bytes(tables_entry(tables, InternedData_build_ids_tag,
					iid),
			   InternedString_str_tag);
}

/* Without a name, a frame goes by its file and its offset there. */
static void name_frame(struct tables *tables, struct definition *d)
{
	struct proto frame = bytes_of(d);
	uint64_t mapping = proto_number(frame, Frame_mapping_id_tag);
	uint64_t offset = proto_number(frame, Frame_rel_pc_tag);
	const char *path;

	d->file = mapping_path(tables, mapping);
	path = names_text(tables->names, d->file);
	d->id = tables_name(tables, InternedData_function_names_tag,
			    proto_number(frame, Frame_function_name_id_tag));
	if (!d->id)
		d->id = names_find_late(tables->names, path,
					build_id_of(tables, mapping), offset);
	if (!d->id)
		d->id = names_format(tables->names, "%s+0x%" PRIx64,
				     *path ? strrchr(path, '/') + 1 : "",
				     offset);
}

static uint32_t call(struct tables *tables, uint32_t parent, uint64_t frame_id)
{
	struct definition *frame =
		find(tables, InternedData_frames_tag, frame_id);
	struct names *names = tables->names;

	if (frame && !frame->id)
		name_frame(tables, frame);
	return names_add_lines(
		names,
		(struct lines){
			parent,
			names_call(names, names_lines(names, parent)->callsite,
				   frame ? frame->id :
					   names_id(names, "[unknown]"),
				   frame ? frame->file : 0),
			tables_name(tables, InternedData_source_paths_tag,
				    proto_number(bytes_of(frame),
						 Frame_source_path_iid_tag)),
			proto_number(bytes_of(frame), Frame_line_number_tag) });
}

uint32_t tables_stack(struct tables *tables, uint64_t iid)
{
	struct definition *d = find(tables, InternedData_callstacks_tag, iid);
	unsigned int depth = 0;

	if (!d || d->id)
		return d ? d->id : 0;

	proto_for_each(frame, bytes_of(d), Callstack_frame_ids_tag)
		if (depth++ < DEPTH_MAX)
			d->id = call(tables, d->id, frame.number);
	return d->id;
}
