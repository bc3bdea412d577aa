/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses a program's functions and static probes, through the sandboxed parser. */
#ifndef TABLES_PROBES_PROGRAMS_H
#define TABLES_PROBES_PROGRAMS_H

#include "tables/probes/probes.h"

/* @program is a path, or the name of a command or a library. @kind is not the kernel's. */
bool probes_find_in_program(struct probes *probes, const char *program,
			    const char *pattern, enum probe_kind kind,
			    GError **error);

#endif
