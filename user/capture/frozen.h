/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies a flight recorder's rings for a snapshot, while the module keeps writing. */
#ifndef CAPTURE_FROZEN_H
#define CAPTURE_FROZEN_H

#include "capture/ring.h"

struct frozen;

/* Copies them back to @since, or as far as they go. */
struct frozen *frozen_new(struct rings *rings, uint64_t since);
void frozen_free(struct frozen *frozen);

/* The time from which all the copies are complete; never before @since. */
uint64_t frozen_start(const struct frozen *frozen);
/* Makes @rings read the copies, and nothing else, with every count at 0. */
void frozen_install(struct frozen *frozen, struct rings *rings);

#endif
