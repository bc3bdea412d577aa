// SPDX-License-Identifier: GPL-2.0-only
/* An event of the generic lane: its name, its format in tracefs, and a record. */

#include "../fuzz.h"
#include "sources/events/bundle.h"
#include "sources/events/stamp.h"

/* The input's fields, and those of each FIELD. */
enum {
	NAME = 1,
	FIELD,
	RECORD,
	STRINGS_SIZE
};
enum {
	DECLARATION = 1,
	FIELD_NAME,
	OFFSET,
	SIZE,
	IS_SIGNED
};

static const char *const declarations[][2] = {
	{ "u64", "" },
	{ "int", "" },
	{ "dev_t", "" },
	{ "const char *", "" },
	{ "char", "[16]" },
	{ "char", "[]" },
	{ "unsigned long", "[6]" },
	{ "__data_loc char[]", "" },
	{ "__rel_loc char[]", "" },
	{ "__data_loc u16[]", "" },
};

static char *word_in(struct proto message, uint32_t tag)
{
	struct proto bytes = proto_bytes(message, tag);

	if (!proto_size(bytes) || !g_ascii_islower(*bytes.pos))
		return g_strdup("x");
	return g_strcanon(g_strndup((char *)bytes.pos, proto_size(bytes)),
			  G_CSET_a_2_z G_CSET_DIGITS, '_');
}

/* The text is libtraceevent's to parse, so it is always well formed. */
static struct format *read_format(struct proto input)
{
	g_autoptr(GString) text = g_string_new(
		"name: x\nID: 7\nformat:\n"
		"\tfield:u16 common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n");
	static bool is_linked;
	const char *path;

	proto_for_each(each, input, FIELD) {
		struct proto field = each.bytes;
		const char *const *type =
			declarations[proto_number(field, DECLARATION) %
				     G_N_ELEMENTS(declarations)];
		g_autofree char *name = word_in(field, FIELD_NAME);

		g_string_append_printf(
			text,
			"\tfield:%s %s%s;\toffset:%u;\tsize:%u;\tsigned:%d;\n",
			type[0], name, type[1],
			(uint16_t)proto_number(field, OFFSET),
			(uint16_t)proto_number(field, SIZE),
			proto_number(field, IS_SIGNED) != 0);
	}
	g_string_append(
		text,
		"\nprint fmt: \"%*d %% %ps\", 1, 2, (void *)REC->function\n");

	path = input_path((struct proto){ (uint8_t *)text->str,
					  (uint8_t *)text->str + text->len });
	if (!is_linked)
		scratch_link("format", path);
	is_linked = true;
	return format_read(scratch(), NULL);
}

static void run(struct proto input, char *text)
{
	struct proto record = proto_bytes(input, RECORD);
	size_t size = proto_size(record);
	size_t strings = MIN(proto_number(input, STRINGS_SIZE), size);
	g_autofree char *event = word_in(input, NAME);
	g_autofree uint8_t *copy = g_memdup2(record.pos, size);
	g_autofree struct format *format = read_format(input);
	g_autofree struct plan *plan = NULL;
	struct raw raw = { copy, size - strings, strings };
	struct encoder encoder = {};
	struct sink sink;

	if (!format || !copy)
		return;
	plan = plan_new(event, format);
	sink = sink_open();
	bundle_begin(sink.writer, 0, 0, 0);
	encoder.writer = sink.writer;
	encoder_write(&encoder, plan, &raw, &(struct origin){ 1, 1, 0 });
	stamp(&encoder, &plan->stencil, raw, 1, 1);
	bundle_end(sink.writer);
	sink_close(&sink);
}

const struct target tracefs_target = { "tracefs", run, .is_protobuf = true };
