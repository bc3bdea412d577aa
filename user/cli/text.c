// SPDX-License-Identifier: GPL-2.0-only

#include "cli/text.h"

char *printable(const char *bytes)
{
	g_autofree char *valid = g_utf8_make_valid(bytes, -1);
	GString *text = g_string_new(NULL);

	for (const char *pos = valid; *pos; pos = g_utf8_next_char(pos)) {
		gunichar c = g_utf8_get_char(pos);

		if (g_unichar_isprint(c))
			g_string_append_unichar(text, c);
		else
			g_string_append_printf(
				text, c < 0x80 ? "\\x%02x" : "\\u%04x", c);
	}
	return g_string_free(text, FALSE);
}

void say(const char *format, ...)
{
	g_autofree char *bytes = NULL;
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	bytes = g_strdup_vprintf(format, args);
	va_end(args);

	text = printable(bytes);
	fprintf(stderr, "ringside: %s\n", text);
}

void print_json(const json_t *value)
{
	g_autofree char *line = json_line(value);

	fputs(line, stdout);
}

int text_width(const char *text)
{
	int width = 0;

	for (; *text; text = g_utf8_next_char(text))
		width += g_unichar_iswide(g_utf8_get_char(text))      ? 2 :
			 g_unichar_iszerowidth(g_utf8_get_char(text)) ? 0 :
									1;
	return width;
}
