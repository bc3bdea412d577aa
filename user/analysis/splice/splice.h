/* SPDX-License-Identifier: GPL-2.0-only */
/* Yields the packets of several files as those of one recording. */
#ifndef ANALYSIS_SPLICE_SPLICE_H
#define ANALYSIS_SPLICE_SPLICE_H

#include "analysis/splice/chain.h"

/* A reader's source, for a list of paths that ends with NULL. It reads a lone file as it is. */
bool splice_read(const void *paths, const struct input_config *config,
		 GError **error);

/* Another, for one path. It yields only what describes the machines and their tasks. */
bool splice_skim(const void *path, const struct input_config *config,
		 GError **error);

/*
 * Yields what lies between the head and the tail, the same each time. It adds the
 * losses that it passes to @lost, by CPU, unless that is NULL. @config's take_damage() is never called.
 */
bool splice_replay(const struct chain *chain, const struct input_config *config,
		   uint64_t *lost, GError **error);

#endif
