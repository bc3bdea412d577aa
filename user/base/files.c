// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/files.h"

char *read_text(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) :
							      NULL;
}

bool read_number(const char *folder, const char *name, uint64_t *value)
{
	g_autofree char *text = read_text(folder, name);

	return text &&
	       g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, value, NULL);
}

bool file_has(const char *folder, const char *name, const char *words)
{
	g_autofree char *text = read_text(folder, name);

	return text && strstr(text, words);
}

bool in_namespace(const char *kind)
{
	/* The kernel gives its first namespaces these inode numbers. */
	ino_t initial = !strcmp(kind, "pid") ? 0xeffffffc : 0xeffffffb;
	g_autofree char *path = g_build_filename("/proc/self/ns", kind, NULL);
	struct stat status;

	return !stat(path, &status) && status.st_ino != initial;
}

uint64_t parse_device(const char *text)
{
	unsigned int major, minor;

	return sscanf(text, "%u:%u", &major, &minor) == 2 ?
		       makedev(major, minor) :
		       0;
}

char **read_lines(const char *path)
{
	g_autofree char *text = read_text(path, NULL);

	return g_strsplit(text ?: "", "\n", -1);
}
