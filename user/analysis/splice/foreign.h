/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the packets that can be moved or left out from those whose meaning that could change. */
#ifndef ANALYSIS_SPLICE_FOREIGN_H
#define ANALYSIS_SPLICE_FOREIGN_H

#include "analysis/splice/parts.h"

/* Fails with what the packet has, as in "it has ...", unless it is safe. */
bool foreign_check(const struct parts *parts, GError **error);
/* Whether it says only how its file was made, which does not hold for another file. */
bool foreign_is_bookkeeping(uint32_t tag);

#endif
