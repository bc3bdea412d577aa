/* SPDX-License-Identifier: GPL-2.0-only */
/* Stands in for the module, in the fuzzer and in the recorder's unit tests. */
#ifndef FUZZ_MODULE_H
#define FUZZ_MODULE_H

#include "capture/control.h"
#include "mock.h"
#include "wire/reader.h"

#define MODULE_CPUS 2

/* A record's time is taken as a step from the last, and its size is set. */
void module_write(unsigned int cpu, struct proto record);
/* These three are for the ring that was written last. */
void module_write_again(struct proto record);
void module_lose(uint32_t count);
void module_damage(size_t offset, struct proto bytes);

/* Every record that was lost. UINT64_MAX if a header may say otherwise. */
uint64_t module_lost(void);

/* The boot clock. It moves on by 1 ns each time that the recorder reads it. */
uint64_t module_now(void);
void module_pass_time(uint64_t ns);
void module_step_wall_clock(uint64_t ns);
/* When the module was last told to stop by itself, or 0. */
uint64_t module_deadline(void);
/* What the module will say that it withholds, and the note that it was last given. */
void module_withhold(struct withheld withheld);
const char *module_note(void);
/* A dump of tasks will list tids from 1, with command lines of that size. */
void module_set_tasks(unsigned int count, size_t args_size);
/* Without this, the control is NULL and has no device. */
struct control *module_open_device(void);
/* These two make the device ready, as filling rings and "ringside stop" do. */
void module_wake(void);
void module_hang_up(void);

#endif
