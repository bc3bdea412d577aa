/* SPDX-License-Identifier: GPL-2.0-only */
/* A data source's config, and which of its options Ringside follows. */
#ifndef PRODUCER_CONFIG_H
#define PRODUCER_CONFIG_H

#include <data_source_config.pb.h>

#include "producer/notes.h"

enum source_kind {
	SOURCE_FTRACE,
	SOURCE_PROCESS_STATS,
	SOURCE_SYS_STATS,
	SOURCE_SYSTEM_INFO,
	SOURCE_INODE_FILE_MAP,
	SOURCE_PERF,
	NR_SOURCE_KINDS
};

struct config {
	enum source_kind kind; /* NR_SOURCE_KINDS if it cannot be read */
	DataSourceConfig fields;
};

const char *source_name(enum source_kind kind);

/*
 * The data source by which Perfetto's own producer of @kind is recognised:
 * linux.perf for traced_perf, and linux.ftrace for traced_probes.
 */
static inline enum source_kind source_leader(enum source_kind kind)
{
	return kind == SOURCE_PERF ? SOURCE_PERF : SOURCE_FTRACE;
}

void config_read(struct config *config, GBytes *encoded);
void config_clear(struct config *config);

/* Notes each option in @encoded that will not be followed, known or not. */
void config_review(const struct config *config, GBytes *encoded,
		   struct notes *notes);

#endif
