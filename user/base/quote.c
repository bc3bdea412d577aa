// SPDX-License-Identifier: GPL-2.0-only

#include <string.h>

#include "base/quote.h"

void quote(GString *text, const char *bytes, size_t size)
{
	static const char special[] = "\"\\\n\t\r", escapes[] = "\"\\ntr";
	const char *end = bytes + size, *next;

	g_string_append_c(text, '"');
	for (; bytes < end; bytes = next) {
		gunichar c = g_utf8_get_char_validated(bytes, end - bytes);
		const char *found = *bytes ? strchr(special, *bytes) : NULL;

		next = bytes + 1;
		if (found) {
			g_string_append_c(text, '\\');
			g_string_append_c(text, escapes[found - special]);
		} else if (g_unichar_validate(c) && g_unichar_isprint(c)) {
			next = g_utf8_next_char(bytes);
			g_string_append_len(text, bytes, next - bytes);
		} else {
			g_string_append_printf(text, "\\%03o", (guchar)*bytes);
		}
	}
	g_string_append_c(text, '"');
}
