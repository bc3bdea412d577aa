// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <unistd.h>

#include "tables/mountinfo.h"

void mountinfo_clear(struct mountinfo *info)
{
	if (info->text)
		g_string_free(g_steal_pointer(&info->text), TRUE);
}

static void append_rest(GString *text, int fd)
{
	char data[16384];
	ssize_t size;

	while ((size = read(fd, data, sizeof(data))) > 0)
		g_string_append_len(text, data, size);
}

static struct libmnt_table *parse_from(const GString *text, size_t start)
{
	FILE *file = start < text->len ? fmemopen(text->str + start,
						  text->len - start, "r") :
					 NULL;
	struct libmnt_table *table;

	if (!file)
		return NULL;
	table = mnt_new_table();
	mnt_table_parse_stream(table, file, "mountinfo");
	fclose(file);
	return table;
}

struct libmnt_table *mountinfo_read(struct mountinfo *info, int fd)
{
	GString *text = g_string_new(NULL);
	size_t known = 0;

	lseek(fd, 0, SEEK_SET);
	append_rest(text, fd);
	if (info->text && g_str_has_prefix(text->str, info->text->str))
		known = info->text->len;
	else
		info->version++;

	mountinfo_clear(info);
	info->text = text;
	return parse_from(text, known);
}

struct libmnt_table *mountinfo_read_on(struct mountinfo *info, int fd)
{
	size_t known = info->text->len;

	append_rest(info->text, fd);
	return parse_from(info->text, known);
}
