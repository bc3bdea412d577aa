/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A process's command line. Its words are stored as protobuf strings, ready to be
 * copied into a trace, because every fork repeats them.
 */
#ifndef TABLES_CMDLINE_H
#define TABLES_CMDLINE_H

#include <glib.h>
#include <stdbool.h>

/* @words have a NUL between them, and none after the last. */
GBytes *cmdline_new(const char *words, size_t size);
bool cmdline_is_empty(GBytes *cmdline);
/* Its first word. */
char *cmdline_program(GBytes *cmdline);

#endif
