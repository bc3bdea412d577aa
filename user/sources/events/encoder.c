// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <trace.pb.h>
#include <unistd.h>

#include "base/files.h"
#include "wire/writer.h"
#include "sources/events/encoder.h"
#include "wire/vocabulary.h"

/* Many times a record's size, unless its fields overlap. Then it is cut. */
#define BODY_SIZE (128U << 10)

/* An event is gathered first, so that its lengths take no more than they need. */
struct body {
	uint8_t *pos;
	uint8_t *end;
};

static bool has_room(const struct body *body, size_t size)
{
	return (size_t)(body->end - body->pos) >= size + 4 * FIELD_MAX;
}

static void add_number(struct body *body, uint32_t tag, uint64_t value)
{
	if (has_room(body, 0))
		body->pos = put_field(body->pos, tag, value);
}

static void add_bytes(struct body *body, uint32_t tag, struct bytes bytes)
{
	if (bytes.data && has_room(body, bytes.size))
		body->pos = put_bytes(body->pos, tag, bytes.data, bytes.size);
}

static struct bytes string_bytes(const char *text)
{
	return (struct bytes){ (const uint8_t *)text, text ? strlen(text) : 0 };
}

static uint64_t element(struct bytes array, const struct field *field, size_t i)
{
	return bytes_number(
		(struct bytes){ array.data + i * field->element_size,
				field->element_size },
		field->is_signed);
}

static const char *function_name(struct encoder *encoder, uint64_t address,
				 uint64_t time)
{
	const struct symbol *symbol =
		encoder->symbols ?
			symbols_find(encoder->symbols, address, time) :
			NULL;

	return symbol ? symbol->name : NULL;
}

uint64_t encoder_look_up(struct encoder *encoder, uint64_t address,
			 uint64_t time)
{
	const char *name = function_name(encoder, address, time);
	uint64_t id = name ? interner_id(encoder->interner,
					 INTERNED_KERNEL_SYMBOLS, name) :
			     0;

	/* Before then, another module may be about to take the address. */
	if (!encoder->symbols || time >= symbols_settled(encoder->symbols))
		*encoder_known(encoder, address) =
			(struct known_function){ address, id };
	return id;
}

static struct bytes last_component(struct bytes path)
{
	const uint8_t *slash =
		path.size > 1 ? memrchr(path.data, '/', path.size) : NULL;

	if (slash)
		path = (struct bytes){ slash + 1,
				       path.data + path.size - slash - 1 };
	return path;
}

static uint64_t convert(struct encoder *encoder, const struct step *step,
			uint64_t value, const struct origin *origin)
{
	switch (step->conversion) {
	case TO_SYMBOL_ID:
		return encoder_symbol(encoder, value, origin->time);
	case TO_BOOLEAN:
		return value != 0;
	case PAGES_TO_BYTES:
		return value * getpagesize();
	case FROM_CPU:
		return origin->cpu;
	default:
		return value;
	}
}

static void add_typed(struct encoder *encoder, struct body *body,
		      const struct step *step, const struct raw *raw,
		      const struct origin *origin)
{
	const struct typed_field *to = step->to;
	struct bytes bytes;
	uint64_t value;

	if (to->type == TYPED_STRING) {
		bytes = raw_text(raw, step->from);
		add_bytes(body, to->tag,
			  step->conversion == TO_LAST_COMPONENT ?
				  last_component(bytes) :
				  bytes);
	} else if (to->type == TYPED_BYTES) {
		add_bytes(body, to->tag, raw_bytes(raw, step->from));
	} else if (to->repeated) {
		bytes = raw_bytes(raw, step->from);
		for (size_t i = 0; i < bytes.size / step->from->element_size;
		     i++)
			add_number(body, to->tag,
				   element(bytes, step->from, i));
	} else {
		value = convert(encoder, step, raw_number(raw, step->from),
				origin);
		if (to->type == TYPED_INT32)
			value = (int32_t)value;
		else if (to->type == TYPED_UINT32)
			value = (uint32_t)value;
		add_number(body, to->tag, value);
	}
}

/* The generic form has no lists, so an array becomes text that reads as JSON. */
static char *array_text(struct bytes array, const struct field *field)
{
	GString *text = g_string_new("[");

	for (size_t i = 0; i < array.size / field->element_size; i++) {
		if (i)
			g_string_append_c(text, ',');
		g_string_append_printf(
			text, field->is_signed ? "%" PRId64 : "%" PRIu64,
			element(array, field, i));
	}
	return g_string_free(g_string_append_c(text, ']'), FALSE);
}

static void add_generic(struct encoder *encoder, struct body *body,
			const struct field *from, const struct raw *raw,
			uint64_t time)
{
	struct bytes name = string_bytes(from->name), text = {};
	uint8_t value[FIELD_MAX], *value_end, *pos;
	g_autofree char *array = NULL;
	uint8_t scratch[FIELD_MAX];

	if (from->kind == FIELD_ARRAY) {
		array = array_text(raw_bytes(raw, from), from);
		text = string_bytes(array);
	} else if (from->kind == FIELD_FUNCTION) {
		text = string_bytes(
			function_name(encoder, raw_number(raw, from), time));
	} else if (from->kind == FIELD_TEXT || from->kind == FIELD_POINTER) {
		text = raw_text(raw, from);
	}
	if (!has_room(body, name.size + text.size))
		return;

	/* The value, or the start of it that its text follows. */
	if (text.data)
		value_end = put_head(value,
				     GenericFtraceEvent_Field_str_value_tag,
				     text.size);
	else
		value_end = put_field(
			value,
			from->is_signed ?
				GenericFtraceEvent_Field_int_value_tag :
				GenericFtraceEvent_Field_uint_value_tag,
			raw_number(raw, from));

	pos = put_head(body->pos, GenericFtraceEvent_field_tag,
		       1 + (put_varint(scratch, name.size) - scratch) +
			       name.size + (value_end - value) + text.size);
	pos = put_bytes(pos, GenericFtraceEvent_Field_name_tag, name.data,
			name.size);
	pos = mempcpy(pos, value, value_end - value);
	body->pos = text.data ? mempcpy(pos, text.data, text.size) : pos;
}

static void write_event(struct smb_writer *writer, const struct origin *origin,
			uint32_t tag, struct bytes body)
{
	uint8_t head[3 * FIELD_MAX], *end, *pos;

	end = put_wide_field(head, FtraceEvent_timestamp_tag, origin->time);
	end = put_field(end, FtraceEvent_pid_tag, origin->tid);
	end = put_head(end, tag, body.size);

	pos = smb_reserve(writer, FIELD_MAX + sizeof(head));
	pos = put_head(pos, FtraceEventBundle_event_tag,
		       end - head + body.size);
	smb_advance(writer, mempcpy(pos, head, end - head));
	smb_write(writer, body.data, body.size);
}

/* Writeback names a whole disk, as "major:minor". */
static uint64_t disk_named(struct bytes text)
{
	g_autofree char *name = g_strndup((const char *)text.data, text.size);

	return parse_device(name);
}

static void use_inodes(struct inodes *inodes, const struct plan *plan,
		       const struct raw *raw, uint64_t time)
{
	bool is_disk = plan->device->kind == FIELD_TEXT;
	uint64_t device = is_disk ? disk_named(raw_text(raw, plan->device)) :
				    raw_number(raw, plan->device);

	for (const struct field *const *field = plan->inodes; device && *field;
	     field++) {
		uint64_t number = raw_number(raw, *field);

		if (number)
			inodes_use(inodes,
				   is_disk ? inodes_partition(inodes, device,
							      number) :
					     device,
				   number, time);
	}
}

/* Importers only list the event, and this puts it on the timeline. */
static void log_line(struct tracks *tracks, struct bytes text, uint64_t time)
{
	g_autofree char *line = g_strndup((const char *)text.data, text.size);

	tracks_instant(tracks, tracks_shared(tracks, TRACK_LOG, time), time,
		       CATEGORY_LOG, g_strchomp(line), NULL);
}

void encoder_write(struct encoder *encoder, const struct plan *plan,
		   const struct raw *raw, const struct origin *origin)
{
	static uint8_t storage[BODY_SIZE];
	struct body body = { storage, storage + sizeof(storage) };

	if (plan->tag == FtraceEvent_generic_tag)
		add_bytes(&body, GenericFtraceEvent_event_name_tag,
			  string_bytes(plan->name));
	for (const struct step *step = plan->steps;
	     step < plan->steps + plan->nr_steps; step++)
		if (step->to)
			add_typed(encoder, &body, step, raw, origin);
		else
			add_generic(encoder, &body, step->from, raw,
				    origin->time);
	write_event(encoder->writer, origin, plan->tag,
		    (struct bytes){ storage, body.pos - storage });

	if (plan->device && encoder->inodes)
		use_inodes(encoder->inodes, plan, raw, origin->time);
	if (plan->is_log && encoder->tracks)
		log_line(encoder->tracks, raw_text(raw, plan->steps->from),
			 origin->time);
}
