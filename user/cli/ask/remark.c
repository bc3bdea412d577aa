// SPDX-License-Identifier: GPL-2.0-only

#include "cli/ask/remark.h"
#include "cli/text.h"

#define ELLIPSIS "..."
/* A longer part loses its own middle. */
#define PART_MAX 80

struct remark remark_begin(const char *joint)
{
	return (struct remark){ g_ptr_array_new_with_free_func(g_free),
				.joint = joint };
}

void remark_add(struct remark *remark, const char *format, ...)
{
	g_autofree char *bytes = NULL, *text = NULL;
	va_list args;
	long length;

	va_start(args, format);
	bytes = g_strdup_vprintf(format, args);
	va_end(args);

	text = printable(bytes);
	length = g_utf8_strlen(text, -1);
	if (length <= PART_MAX) {
		g_ptr_array_add(remark->parts, g_steal_pointer(&text));
		return;
	}
	g_ptr_array_add(
		remark->parts,
		g_strdup_printf(
			"%.*s" ELLIPSIS "%s",
			(int)(g_utf8_offset_to_pointer(text, PART_MAX / 2) -
			      text),
			text,
			g_utf8_offset_to_pointer(text,
						 length - PART_MAX / 2 + 3)));
}

void remark_extend(struct remark *remark, const char *text)
{
	g_autofree char *last =
		g_ptr_array_steal_index(remark->parts, remark->parts->len - 1);

	g_ptr_array_add(remark->parts,
			g_strconcat(last, remark->joint, text, NULL));
}

void remark_skip(struct remark *remark)
{
	remark->skip = remark->parts->len;
}

static long width_of(const struct remark *remark, const char *part)
{
	return (long)strlen(remark->joint) + g_utf8_strlen(part, -1);
}

/* Drops parts around one place, until the rest fit. Returns that place, and its end. */
static unsigned int shrink(const struct remark *remark, long excess,
			   unsigned int *end)
{
	char **parts = (char **)remark->parts->pdata;
	unsigned int count = remark->parts->len;
	unsigned int start = remark->skip	       ?:
				     remark->keeps_end ? (count + 1) / 2 :
							 count;

	*end = start;
	if (remark->skip || excess > 0)
		excess += width_of(remark, ELLIPSIS);
	while (excess > 0 && (start > 1 || *end + 1 < count)) {
		if (start > 1 && (start >= count - *end || *end + 1 >= count))
			excess -= width_of(remark, parts[--start]);
		else
			excess -= width_of(remark, parts[(*end)++]);
	}
	return start;
}

char *remark_end(struct remark *remark, long width)
{
	g_autoptr(GPtrArray) parts = remark->parts;
	long excess = -width - (long)strlen(remark->joint);
	unsigned int start, end;

	for (unsigned int i = 0; i < parts->len; i++)
		excess += width_of(remark, parts->pdata[i]);
	start = shrink(remark, excess, &end);
	if (remark->skip || start < end) {
		g_ptr_array_remove_range(parts, start, end - start);
		g_ptr_array_insert(parts, (int)start, g_strdup(ELLIPSIS));
	}
	g_ptr_array_add(parts, NULL);
	return g_strjoinv(remark->joint, (char **)parts->pdata);
}
