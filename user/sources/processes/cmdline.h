/* SPDX-License-Identifier: GPL-2.0-only */
/* A command line is kept as the fields of a Process, since each fork repeats it. */
#ifndef SOURCES_PROCESSES_CMDLINE_H
#define SOURCES_PROCESSES_CMDLINE_H

#include <glib.h>
#include <stdbool.h>

/* @words have a NUL between them, and none after the last. */
GBytes *cmdline_new(const char *words, size_t size);
bool cmdline_is_empty(GBytes *cmdline);
/* Its first word. */
char *cmdline_program(GBytes *cmdline);

#endif
