/* SPDX-License-Identifier: GPL-2.0-only */
/* How large the rings are, and whether a recording fits in its memory. */
#ifndef RECORDER_SIZING_H
#define RECORDER_SIZING_H

#include "recorder/setup.h"

/*
 * Sets @config's ring size if that is 0. A ring cannot grow later, so in flight mode
 * a trial recording measures how much the history will need.
 */
bool choose_ring_size(struct setup_config *config, GPtrArray *warnings,
		      GError **error);

#endif
