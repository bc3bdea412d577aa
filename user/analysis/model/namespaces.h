/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the pids that people see inside a container into the host's, which a trace has. */
#ifndef ANALYSIS_MODEL_NAMESPACES_H
#define ANALYSIS_MODEL_NAMESPACES_H

#include "analysis/read/event.h"

/*
 * A new array of the host's ids for each process or thread that had the id @inner in
 * the pid namespace with that inode. It is empty if there was none.
 */
GArray *namespace_host_ids(const struct trace_facts *facts, uint64_t namespace,
			   uint32_t inner);

#endif
