// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/cut/lexicon.h"

#define TABLE(name) InternedData_##name##_tag
#define NESTING_MAX 40

/* A field is an id in @table, or a message; either way it leads on to @inside. */
struct reference {
	uint32_t tag;
	uint32_t table;
	const struct reference *inside;
};

static const struct reference mapping[] = {
	{ Mapping_build_id_tag, TABLE(build_ids), NULL },
	{ Mapping_path_string_ids_tag, TABLE(mapping_paths), NULL },
	{}
};

static const struct reference frame[] = {
	{ Frame_function_name_id_tag, TABLE(function_names), NULL },
	{ Frame_source_path_iid_tag, TABLE(source_paths), NULL },
	{ Frame_mapping_id_tag, TABLE(mappings), mapping },
	{}
};

static const struct reference callstack[] = {
	{ Callstack_frame_ids_tag, TABLE(frames), frame }, {}
};

static const struct reference annotation[] = {
	{ DebugAnnotation_name_iid_tag, TABLE(debug_annotation_names), NULL },
	{ DebugAnnotation_string_value_iid_tag,
	  TABLE(debug_annotation_string_values), NULL },
	{ DebugAnnotation_dict_entries_tag, 0, annotation },
	{ DebugAnnotation_array_values_tag, 0, annotation },
	{}
};

static const struct reference log_message[] = {
	{ LogMessage_body_iid_tag, TABLE(log_message_body), NULL }, {}
};

static const struct reference track_event[] = {
	{ TrackEvent_category_iids_tag, TABLE(event_categories), NULL },
	{ TrackEvent_name_iid_tag, TABLE(event_names), NULL },
	{ TrackEvent_source_location_iid_tag, TABLE(source_locations), NULL },
	{ TrackEvent_callstack_iid_tag, TABLE(callstacks), callstack },
	{ TrackEvent_debug_annotations_tag, 0, annotation },
	{ TrackEvent_log_message_tag, 0, log_message },
	{}
};

static const struct reference sample[] = {
	{ PerfSample_callstack_iid_tag, TABLE(callstacks), callstack }, {}
};

static const struct reference heap_sample[] = {
	{ ProfilePacket_HeapSample_callstack_id_tag, TABLE(callstacks),
	  callstack },
	{}
};

static const struct reference heap_dump[] = {
	{ ProfilePacket_ProcessHeapSamples_samples_tag, 0, heap_sample }, {}
};

static const struct reference profile[] = {
	{ ProfilePacket_process_dumps_tag, 0, heap_dump }, {}
};

void lexicon_init(struct lexicon *lexicon)
{
	lexicon->known = tables_new(NULL, NULL);
	lexicon->written = tables_new(NULL, NULL);
}

void lexicon_clear(struct lexicon *lexicon)
{
	tables_free(lexicon->known);
	tables_free(lexicon->written);
}

static void follow(struct lexicon *lexicon, struct proto message,
		   const struct reference *references, int depth,
		   GByteArray *to);

static void define(struct lexicon *lexicon, const struct reference *reference,
		   uint64_t iid, GByteArray *to)
{
	struct proto entry =
		tables_entry(lexicon->known, reference->table, iid);
	size_t start;

	if (!entry.pos ||
	    tables_entry(lexicon->written, reference->table, iid).pos)
		return;
	follow(lexicon, entry, reference->inside, 0, to);
	start = to->len;
	draft_bytes(to, reference->table, entry);
	tables_add(lexicon->written,
		   (struct proto){ to->data + start, to->data + to->len });
}

static void follow(struct lexicon *lexicon, struct proto message,
		   const struct reference *references, int depth,
		   GByteArray *to)
{
	if (!references || depth > NESTING_MAX)
		return;

	proto_for_all(field, message) {
		const struct reference *reference = references;
		struct proto packed = field.bytes;

		while (reference->tag && reference->tag != field.tag)
			reference++;
		if (!reference->table)
			follow(lexicon, field.bytes, reference->inside,
			       depth + 1, to);
		else if (!packed.pos)
			define(lexicon, reference, field.number, to);
		else
			for (uint64_t iid; proto_varint(&packed, &iid);)
				define(lexicon, reference, iid, to);
	}
}

void lexicon_follow(struct lexicon *lexicon, const struct parts *parts,
		    GByteArray *to)
{
	tables_add(lexicon->known, parts->interned);
	/* Many kinds of event refer to these, and they tell nothing of any task. */
	proto_for_each(symbol, parts->interned, TABLE(kernel_symbols))
		draft_bytes(to, symbol.tag, symbol.bytes);

	follow(lexicon, parts->payload,
	       parts->tag == TracePacket_track_event_tag    ? track_event :
	       parts->tag == TracePacket_perf_sample_tag    ? sample :
	       parts->tag == TracePacket_profile_packet_tag ? profile :
							      NULL,
	       0, to);
}
