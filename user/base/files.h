/* SPDX-License-Identifier: GPL-2.0-only */
/* The small text files of /proc and /sys. */
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include <stdbool.h>
#include <stdint.h>

/* The file's text, trimmed; NULL if it cannot be read. @name may be NULL. */
char *read_text(const char *folder, const char *name);
bool read_number(const char *folder, const char *name, uint64_t *value);
bool file_has(const char *folder, const char *name, const char *words);
/* Whether we are outside the host's namespace of that @kind, "pid" or "cgroup". */
bool in_namespace(const char *kind);
/* "major:minor" as stat() would give it; 0 if it is not that. */
uint64_t parse_device(const char *text);
/* Empty if it cannot be read. */
char **read_lines(const char *path);

#endif
