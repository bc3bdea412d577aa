/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Runs a recorder in a scratch folder, on a stand-in for the module. Time
 * passes only when a test says so.
 */
#ifndef UNIT_RECORDER_RIG_RIG_H
#define UNIT_RECORDER_RIG_RIG_H

#include "support.h"

#include "../../../fuzz/module.h"
#include "recorder/recorder.h"

#define MS 1000000ULL
#define SECOND NS_PER_SECOND
/* The task that is to start the command. */
#define LAUNCHER 2

/* The recorder, and what its callbacks have been told. */
extern struct rig {
	struct recorder *recorder;
	const struct summary *summary; /* once it is done */
	bool done;
	unsigned int stalls;
	unsigned int snapshots;
	struct summary snapshot; /* the last one's numbers */
	struct trigger trigger;
	unsigned int triggers_marked;
	char *failure;
	unsigned int pieces_ended;
	unsigned int files_named; /* of a series */
	uint64_t calls;		  /* that have been made */
} rig;

int rig_set_up(void **folder);
int rig_tear_down(void **folder);
#define RIG_TEST(name) \
	cmocka_unit_test_setup_teardown(name, rig_set_up, rig_tear_down)

/* The output is "t.pftrace" and the tick a second, unless @config says. */
void start(struct recorder_config config);
/* The same, on a machine with @tasks whose command lines have @args_size. */
void start_with_tasks(struct recorder_config config, unsigned int tasks,
		      size_t args_size);
/* Ends it patiently, and waits until it is done. */
const struct summary *end(void);

/* Task 1 makes system calls on CPU 0. Their first arguments count from 0. */
void make_calls(unsigned int count);
/* The same, with a wake-up each time that the ring is a quarter full. */
void make_calls_and_wake(unsigned int count);
void run_program(uint32_t pid, uint32_t parent);
void fire_trigger(const char *mark);

/* Runs the main loop until nothing is ready. */
void settle(void);
/* Runs each timer that falls within @ns, at its time. */
void pass_time(uint64_t ns);
/* As if the recorder had been suspended for @ns. */
void skip_time(uint64_t ns);
void step_wall_clock(uint64_t ns);
/* For what another thread or process does. No time passes for the recorder. */
#define wait_until(condition)   \
	while (!(condition)) {  \
		g_usleep(1000); \
		settle();       \
	}

#endif
