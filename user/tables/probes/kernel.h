/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses the kernel's functions that a name or a glob means. */
#ifndef TABLES_PROBES_KERNEL_H
#define TABLES_PROBES_KERNEL_H

#include "tables/probes/probes.h"

/* @tracefs is where that is mounted, or NULL. */
bool probes_find_in_kernel(struct probes *probes, const char *tracefs,
			   const char *pattern, GError **error);

#endif
