// SPDX-License-Identifier: GPL-2.0-only

#include "sources/callstacks.h"
#include "wire/writer.h"

static uint64_t remember(struct last_id *last, struct interner *interner,
			 enum interned_table table, const uint8_t *start,
			 const uint8_t *end)
{
	last->epoch = interner_epoch(interner);
	last->id = interner_id_of(interner, table, start, end - start);
	return last->id;
}

static uint64_t intern_image(struct image *image, struct interner *interner)
{
	g_autofree uint8_t *fields = NULL;
	const char *part = image->path;
	uint8_t *pos;

	if (image->last.epoch == interner_epoch(interner))
		return image->last.id;

	pos = fields = g_malloc_n(strlen(part) / 2 + 3, FIELD_MAX);
	if (image->build_id.size)
		pos = put_field(pos, Mapping_build_id_tag,
				interner_id_of(interner, INTERNED_BUILD_IDS,
					       image->build_id.bytes,
					       image->build_id.size));
	if (image->load_bias)
		pos = put_field(pos, Mapping_load_bias_tag, image->load_bias);

	for (size_t size; *(part += strspn(part, "/")); part += size) {
		size = strcspn(part, "/");
		pos = put_field(pos, Mapping_path_string_ids_tag,
				interner_id_of(interner, INTERNED_PATH_PARTS,
					       part, size));
	}
	return remember(&image->last, interner, INTERNED_MAPPINGS, fields, pos);
}

static uint64_t intern_frame(struct frame *frame, struct interner *interner)
{
	uint8_t fields[5 * FIELD_MAX], *pos = fields;

	if (*frame->function)
		pos = put_field(pos, Frame_function_name_id_tag,
				interner_id(interner, INTERNED_FUNCTION_NAMES,
					    frame->function));
	pos = put_field(pos, Frame_mapping_id_tag,
			intern_image(frame->image, interner));
	pos = put_field(pos, Frame_rel_pc_tag, frame->offset);
	if (frame->source)
		pos = put_field(pos, Frame_source_path_iid_tag,
				interner_id(interner, INTERNED_SOURCE_PATHS,
					    frame->source));
	if (frame->line)
		pos = put_field(pos, Frame_line_number_tag, frame->line);
	return remember(&frame->last, interner, INTERNED_FRAMES, fields, pos);
}

uint64_t stack_intern(const struct stack *stack, struct interner *interner)
{
	uint8_t fields[STACK_DEPTH_MAX * FIELD_MAX], *pos = fields;
	uint64_t epoch = interner_epoch(interner);

	for (unsigned int i = stack->depth; i--;) {
		struct frame *frame = stack->frames[i];

		pos = put_field(pos, Callstack_frame_ids_tag,
				frame->last.epoch == epoch ?
					frame->last.id :
					intern_frame(frame, interner));
	}
	return interner_id_of(interner, INTERNED_CALLSTACKS, fields,
			      pos - fields);
}

static uint8_t *put_text(uint8_t *pos, uint32_t field, const char *text)
{
	return put_bytes(pos, field, text, strlen(text));
}

uint64_t frame_intern_location(const struct frame *frame,
			       struct interner *interner)
{
	const char *file = frame->source ?: frame->image->path;
	g_autofree uint8_t *fields =
		g_malloc(strlen(file) + strlen(frame->function) +
			 sizeof(uint8_t[3][FIELD_MAX]));
	uint8_t *pos = fields;

	pos = put_text(pos, SourceLocation_file_name_tag, file);
	pos = put_text(pos, SourceLocation_function_name_tag, frame->function);
	if (frame->line)
		pos = put_field(pos, SourceLocation_line_number_tag,
				frame->line);
	return interner_id_of(interner, INTERNED_SOURCE_LOCATIONS, fields,
			      pos - fields);
}
