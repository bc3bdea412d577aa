// SPDX-License-Identifier: GPL-2.0-only

#include <stdlib.h>

#include "analysis/model/states.h"

/* Only in traces that have a task's raw state. */
#define TASK_FREEZABLE 0x2000

/* A trace that does not say is taken to be old, as importers do. */
bool states_are_old(const char *release)
{
	char *rest;
	long major = strtol(release, &rest, 10);

	return major < 4 ||
	       (major == 4 && *rest && strtol(rest + 1, NULL, 10) < 14);
}

enum thread_state state_of_switch(uint32_t bits, bool old)
{
	switch (bits & 0xffff & ~TASK_FREEZABLE) {
	case 0:
		return STATE_RUNNABLE;
	case 0x1:
		return STATE_SLEEPING;
	case 0x2:
		return STATE_BLOCKED;
	case 0x4:
		return STATE_STOPPED;
	case 0x8:
		return STATE_TRACED;
	case 0x10:
		return STATE_DEAD;
	case 0x20:
		return STATE_ZOMBIE;
	case 0x40:
		return old ? STATE_DEAD : STATE_PARKED;
	case 0x80:
	case 0x402:
		return STATE_IDLE;
	case 0x82:
		return STATE_KILLABLE;
	case 0x84:
		return STATE_STOPPED;
	case 0x88:
		return STATE_TRACED_KILLABLE;
	case 0x100:
	case 0x800:
	case 0x1000:
		return STATE_PREEMPTED;
	case 0x200:
		return STATE_PARKED;
	default:
		return STATE_OTHER;
	}
}

const char *state_code(enum thread_state state)
{
	static const char *const codes[] = {
		"",	"Unknown", "Running", "R",     "R+",	 "S", "D",
		"D-IO", "D-NIO",   "DK",      "DK-IO", "DK-NIO", "T", "t",
		"TK",	"P",	   "I",	      "U",     "X",	 "Z",
	};

	return codes[state];
}
