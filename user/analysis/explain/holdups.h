/* SPDX-License-Identifier: GPL-2.0-only */
/* Which waits count when the subject is a service or the machine, whose threads mostly idle. */
#ifndef ANALYSIS_EXPLAIN_HOLDUPS_H
#define ANALYSIS_EXPLAIN_HOLDUPS_H

#include "analysis/explain/path.h"

bool is_held_up(const struct walk *w, const struct waiting *waiting);

#endif
