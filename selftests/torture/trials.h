/* SPDX-License-Identifier: GPL-2.0-only */
/* main.c says what each one's count is of. */
#ifndef TORTURE_TRIALS_H
#define TORTURE_TRIALS_H

#include "recording.h"

typedef void trial(unsigned int count);

/* load.c */
trial try_load;
/* A child sets off every kind of event, until the trial is over. */
void need_load(void);
void end_load(void);

/* filters.c */
trial try_unlocks, try_filters;
/* descriptors.c */
trial try_descriptors;
/* kills.c */
trial try_kills, try_lone_kills, try_recorders;
/* machine.c */
trial try_hotplugs, try_suspends, try_reloads;
/* nesting.c */
trial try_storms, try_instructions, try_clocks, try_laps, try_faults,
	try_kprobes;
/* neighbours.c */
trial try_stuck, try_threads;
/* memory.c */
trial try_allocations, try_charges;
/* mappings.c */
trial try_wakeups, try_mappings;
/* stalls.c */
trial try_stalls;
/* messages.c */
trial try_messages, try_strangers;

/* health.c */
void check_kernel(void);
void check_pages_are_back(void);
trial try_leaks;

/* Each trial starts in this, with the memory controller on. */
#define TRIAL_CGROUP CGROUPS "/torture"

#endif
