// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <zlib.h>

#include "base/spread.h"
#include "wire/writer.h"
#include "base/memory.h"
#include "sources/interner.h"

#define NAMES_SIZE_MAX (1U << 20)
#define STACKS_SIZE_MAX (16U << 20)
/* What the allocator and a hash table add to an entry. */
#define ENTRY_OVERHEAD 40
#define RECENT_BITS 7

struct entry {
	const void *data;
	uint32_t size;
	enum interned_table table;
	uint64_t id;
};

struct interner {
	struct smb_writer *writer;
	const TracePacketDefaults *defaults; /* or NULL */
	GHashTable *entries;
	/* By where the caller keeps the bytes, which is often the same place. */
	struct entry *recent[1 << RECENT_BITS];
	GPtrArray *unwritten;
	uint64_t first_id;
	uint64_t next_id[NR_INTERNED_TABLES];
	uint64_t epoch;
	size_t names_size;
	size_t stacks_size;
	size_t stacks_size_max;
};

static const uint32_t table_fields[] = {
	[INTERNED_KERNEL_SYMBOLS] = InternedData_kernel_symbols_tag,
	[INTERNED_CATEGORIES] = InternedData_event_categories_tag,
	[INTERNED_EVENT_NAMES] = InternedData_event_names_tag,
	[INTERNED_ANNOTATION_NAMES] = InternedData_debug_annotation_names_tag,
	[INTERNED_ANNOTATION_TEXTS] =
		InternedData_debug_annotation_string_values_tag,
	[INTERNED_FUNCTION_NAMES] = InternedData_function_names_tag,
	[INTERNED_BUILD_IDS] = InternedData_build_ids_tag,
	[INTERNED_PATH_PARTS] = InternedData_mapping_paths_tag,
	[INTERNED_SOURCE_PATHS] = InternedData_source_paths_tag,
	[INTERNED_MAPPINGS] = InternedData_mappings_tag,
	[INTERNED_FRAMES] = InternedData_frames_tag,
	[INTERNED_CALLSTACKS] = InternedData_callstacks_tag,
	[INTERNED_SOURCE_LOCATIONS] = InternedData_source_locations_tag,
};

static guint hash_entry(const void *key)
{
	const struct entry *entry = key;

	return crc32(entry->table, entry->data, entry->size);
}

static gboolean same_entry(const void *a, const void *b)
{
	const struct entry *first = a, *second = b;

	return first->table == second->table && first->size == second->size &&
	       !memcmp(first->data, second->data, first->size);
}

struct interner *interner_new(struct smb_writer *writer)
{
	struct interner *interner = g_new0(struct interner, 1);

	interner->writer = writer;
	interner->entries =
		g_hash_table_new_full(hash_entry, same_entry, g_free, NULL);
	interner->unwritten = g_ptr_array_new();
	interner->first_id = 1;
	interner->stacks_size_max = memory_share(STACKS_SIZE_MAX, 32);
	return interner;
}

void interner_free(struct interner *interner)
{
	g_hash_table_unref(interner->entries);
	g_ptr_array_unref(interner->unwritten);
	g_free(interner);
}

void interner_count_from(struct interner *interner, uint64_t first_id)
{
	interner->first_id = first_id;
}

void interner_set_defaults(struct interner *interner,
			   const TracePacketDefaults *defaults)
{
	interner->defaults = defaults;
}

static void write_clear(const struct interner *interner, bool first)
{
	struct smb_writer *writer = interner->writer;
	TracePacketDefaults defaults = interner->defaults ?
					       *interner->defaults :
					       (TracePacketDefaults){};

	/* Said once here, where smb_packet_begin_at() says it each time. */
	defaults.has_timestamp_clock_id = true;
	defaults.timestamp_clock_id =
		ClockSnapshot_Clock_BuiltinClocks_BOOTTIME;

	smb_packet_begin(writer);
	if (first)
		smb_write_varint(
			writer, TracePacket_first_packet_on_sequence_tag, true);
	smb_write_varint(
		writer, TracePacket_sequence_flags_tag,
		TracePacket_SequenceFlags_SEQ_INCREMENTAL_STATE_CLEARED);
	smb_write_message(writer, TracePacket_trace_packet_defaults_tag,
			  TracePacketDefaults_fields, &defaults);
	smb_packet_end(writer);
}

void interner_reset(struct interner *interner, bool new_sequence)
{
	static _Atomic uint64_t epochs;

	g_hash_table_remove_all(interner->entries);
	memset(interner->recent, 0, sizeof(interner->recent));
	for (int i = 0; i < NR_INTERNED_TABLES; i++)
		interner->next_id[i] = interner->first_id;
	interner->epoch = ++epochs;
	interner->names_size = interner->stacks_size = 0;
	write_clear(interner, new_sequence);
}

bool interner_trim(struct interner *interner)
{
	if (interner->names_size < NAMES_SIZE_MAX &&
	    interner->stacks_size < interner->stacks_size_max)
		return false;
	interner_reset(interner, false);
	return true;
}

uint64_t interner_epoch(const struct interner *interner)
{
	return interner->epoch;
}

static struct entry *add(struct interner *interner, const struct entry *key)
{
	struct entry *entry = g_malloc(sizeof(*entry) + key->size);
	size_t size = key->size + sizeof(*entry) + ENTRY_OVERHEAD;

	*entry = *key;
	entry->data = memcpy(entry + 1, key->data, key->size);
	entry->id = interner->next_id[key->table]++;
	g_hash_table_add(interner->entries, entry);
	g_ptr_array_add(interner->unwritten, entry);

	if (key->table < INTERNED_FUNCTION_NAMES)
		interner->names_size += size;
	else
		interner->stacks_size += size;
	return entry;
}

uint64_t interner_id_of(struct interner *interner, enum interned_table table,
			const void *data, size_t size)
{
	struct entry **recent = &interner->recent[spread(
		(uintptr_t)data + table + (size << 8), RECENT_BITS)];
	struct entry key = { data, size, table, 0 };

	if (!*recent || !same_entry(*recent, &key))
		*recent = g_hash_table_lookup(interner->entries, &key) ?:
				  add(interner, &key);
	return (*recent)->id;
}

uint64_t interner_id(struct interner *interner, enum interned_table table,
		     const char *text)
{
	return interner_id_of(interner, table, text, strlen(text));
}

/* Every table's entries have their id in the same field. */
static void write_entry(struct smb_writer *writer, const struct entry *entry)
{
	uint8_t head[2 * FIELD_MAX], *end;

	end = put_field(head, InternedString_iid_tag, entry->id);
	if (entry->table < INTERNED_MAPPINGS)
		end = put_head(end, InternedString_str_tag, entry->size);

	smb_advance(writer, put_head(smb_reserve(writer, FIELD_MAX),
				     table_fields[entry->table],
				     end - head + entry->size));
	smb_write(writer, head, end - head);
	smb_write(writer, entry->data, entry->size);
}

void interner_write(struct interner *interner)
{
	if (!interner->unwritten->len)
		return;

	smb_message_begin(interner->writer, TracePacket_interned_data_tag);
	for (unsigned int i = 0; i < interner->unwritten->len; i++)
		write_entry(interner->writer, interner->unwritten->pdata[i]);
	smb_message_end(interner->writer);
	g_ptr_array_set_size(interner->unwritten, 0);
}

void interner_packet_begin(struct interner *interner, uint64_t time)
{
	uint8_t *pos;

	smb_packet_begin(interner->writer);
	pos = smb_reserve(interner->writer, 2 * FIELD_MAX);
	pos = put_wide_field(pos, TracePacket_timestamp_tag, time);
	pos = put_field(pos, TracePacket_sequence_flags_tag,
			TracePacket_SequenceFlags_SEQ_NEEDS_INCREMENTAL_STATE);
	smb_advance(interner->writer, pos);
}

void interner_packet_end(struct interner *interner)
{
	interner_write(interner);
	smb_packet_end(interner->writer);
}
