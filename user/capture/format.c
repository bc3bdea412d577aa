// SPDX-License-Identifier: GPL-2.0-only

#include <event-parse.h>

#include "capture/format.h"

static bool is_word_size(unsigned int size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static bool is_field(const struct tep_print_arg *arg, const char *name)
{
	while (arg->type == TEP_PRINT_TYPE)
		arg = arg->typecast.item;
	return arg->type == TEP_PRINT_FIELD &&
	       !g_strcmp0(arg->field.name, name);
}

/* No type says so. The way that the kernel prints it does: with %ps or %pS. */
static bool is_function(const struct tep_event *event, const char *name)
{
	const struct tep_print_arg *arg = event->print_fmt.args;
	const char *pos = event->print_fmt.format;

	if (g_str_has_prefix(name, "__probe_"))
		return true;
	if (event->flags & TEP_EVENT_FL_FAILED)
		return false;

	while (arg && pos && (pos = strchr(pos, '%'))) {
		for (pos++; *pos && !g_ascii_isalpha(*pos) && *pos != '%';
		     pos++)
			if (*pos == '*' && arg->next)
				arg = arg->next;

		if (*pos == '%') {
			pos++;
			continue;
		}
		if (pos[0] == 'p' && pos[1] && strchr("sSfF", pos[1]) &&
		    is_field(arg, name))
			return true;
		arg = arg->next;
	}
	return false;
}

static enum field_kind kind_of(const struct tep_format_field *from)
{
	if (from->flags & TEP_FIELD_IS_ARRAY)
		return strstr(from->type, "char") &&
				       !strstr(from->type, "unsigned") &&
				       !strchr(from->type, '*') ?
			       FIELD_TEXT :
			       FIELD_ARRAY;
	if (from->flags & TEP_FIELD_IS_DYNAMIC || !is_word_size(from->size))
		return FIELD_ARRAY;

	if (!strcmp(from->type, "dev_t"))
		return FIELD_DEVICE;
	if (g_str_has_suffix(from->type, "char *"))
		return FIELD_POINTER;
	return is_function(from->event, from->name) ? FIELD_FUNCTION :
						      FIELD_NUMBER;
}

static enum field_place place_of(const struct tep_format_field *from)
{
	if (from->flags & TEP_FIELD_IS_RELATIVE)
		return PLACE_RELATIVE;
	if (from->flags & TEP_FIELD_IS_DYNAMIC)
		return PLACE_ABSOLUTE;
	return from->size ? PLACE_FIXED : PLACE_REST;
}

/* The parser knows the size of an element only where the array's own is fixed. */
static uint8_t element_size_of(const struct tep_format_field *from)
{
	static const struct {
		const char *word;
		uint8_t size;
	} types[] = { { "*", sizeof(void *) },
		      { "long", sizeof(long) },
		      { "64", 8 },
		      { "addr_t", 8 },
		      { "short", 2 },
		      { "16", 2 },
		      { "int[", 4 },
		      { "32", 4 } };

	for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
		if (from->flags & TEP_FIELD_IS_DYNAMIC &&
		    strstr(from->type, types[i].word))
			return types[i].size;
	return is_word_size(from->elementsize) ? from->elementsize : 1;
}

static struct field convert(const struct tep_format_field *from)
{
	struct field field = {
		.name = g_intern_string(from->name),
		.kind = kind_of(from),
		.place = place_of(from),
		.offset = from->offset,
		.size = from->size,
		.element_size = element_size_of(from),
		.is_signed = from->flags & TEP_FIELD_IS_SIGNED,
	};

	/* A system call's arguments are all kept as unsigned registers. */
	if (field.kind == FIELD_NUMBER && !strcmp(from->type, "int")) {
		field.size = MIN(field.size, sizeof(int));
		field.is_signed = true;
	}
	return field;
}

static struct format *convert_all(const struct tep_event *event)
{
	const struct tep_format_field *from;
	struct format *format;
	struct field *to;
	size_t count = 1;

	for (from = event->format.fields; from; from = from->next)
		count++;

	format = g_malloc0(sizeof(*format) + count * sizeof(*to));
	format->id = event->id;
	format->fields = to = (struct field *)(format + 1);
	for (from = event->format.fields; from; from = from->next)
		*to++ = convert(from);
	return format;
}

struct format *format_read(const char *folder, GError **error)
{
	g_autofree char *path = g_build_filename(folder, "format", NULL);
	struct tep_event *event = NULL;
	struct format *format = NULL;
	g_autofree char *text = NULL;
	struct tep_handle *parser;
	size_t size;

	if (!g_file_get_contents(path, &text, &size, error))
		return NULL;

	/* A print format is C. If only that fails to parse, the fields do. */
	tep_set_loglevel(TEP_LOG_NONE);
	parser = tep_alloc();
	tep_set_long_size(parser, sizeof(long));
	tep_parse_format(parser, &event, text, size, "");
	if (event && event->format.common_fields)
		format = convert_all(event);
	else
		(void)fail_with(error, EINVAL, "cannot understand %s", path);
	tep_free(parser);
	return format;
}

const struct field *format_find(const struct format *format, const char *name)
{
	for (const struct field *field = format->fields; field->name; field++)
		if (!strcmp(field->name, name))
			return field;
	return NULL;
}
