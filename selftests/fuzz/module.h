/* SPDX-License-Identifier: GPL-2.0-only */
/* Stands in for the module: it fills rings, and answers the commands. */
#ifndef FUZZ_MODULE_H
#define FUZZ_MODULE_H

#include "fuzz.h"

#define MODULE_CPUS 2

/* A record's time is taken as a step from the last, and its size is set. */
void module_write(unsigned int cpu, struct proto record);
/* These three are for the ring that was written last. */
void module_write_again(struct proto record);
void module_lose(uint32_t count);
void module_damage(size_t offset, struct proto bytes);

/* Every record that was lost. UINT64_MAX if a header may say otherwise. */
uint64_t module_lost(void);

#endif
