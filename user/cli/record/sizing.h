/* SPDX-License-Identifier: GPL-2.0-only */
/* A ring cannot grow, so a trial recording measures the rate first. */
#ifndef CLI_RECORD_SIZING_H
#define CLI_RECORD_SIZING_H

#include "recorder/drain.h"

/* Raises @config's ring size until it would hold its flight, up to a cap. */
bool size_rings(struct sources_config *config, GError **error);

#endif
