/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a profile in pprof's format. */
#ifndef CLI_ASK_PPROF_H
#define CLI_ASK_PPROF_H

#include "analysis/report/stacks.h"
#include "base/error.h"

/* To standard output, with gzip. */
bool pprof_write(const struct profile *profile, GError **error);

#endif
