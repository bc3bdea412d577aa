/* SPDX-License-Identifier: GPL-2.0-only */
/* From a PerfEventConfig to a CPU profile. */
#ifndef PRODUCER_PERF_H
#define PRODUCER_PERF_H

#include "producer/config.h"
#include "sources/profiles/config.h"

/* @profile borrows from @config. The caller frees @filter's array of CPUs. */
bool perf_read(const PerfEventConfig *config, struct profile_config *profile,
	       struct capture_filter *filter, struct notes *notes,
	       GError **error);

#endif
