// SPDX-License-Identifier: GPL-2.0-only

#include <process_tree.pb.h>

#include "tables/cmdline.h"
#include "wire/reader.h"
#include "wire/writer.h"

GBytes *cmdline_new(const char *words, size_t size)
{
	/* A NUL becomes a tag and a length, which at worst is an empty word's. */
	uint8_t *fields = g_malloc(2 * size + FIELD_MAX), *pos = fields;

	for (size_t start = 0, length; start <= size; start += length + 1) {
		length = strnlen(words + start, size - start);
		pos = put_bytes(pos, ProcessTree_Process_cmdline_tag,
				words + start, length);
	}

	size = pos - fields;
	return g_bytes_new_take(g_realloc(fields, size), size);
}

/* A tag and a length of 0. */
bool cmdline_is_empty(GBytes *cmdline)
{
	return g_bytes_get_size(cmdline) == 2;
}

char *cmdline_program(GBytes *cmdline)
{
	size_t size;
	const uint8_t *fields = g_bytes_get_data(cmdline, &size);
	struct proto_field word = { .rest = { fields, fields + size } };

	proto_next(&word);
	return g_strndup((const char *)word.bytes.pos, proto_size(word.bytes));
}
