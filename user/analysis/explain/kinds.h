/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What kind of wait a description is. This needs no other wait and no model, so it
 * also serves events as they stream by.
 */
#ifndef ANALYSIS_EXPLAIN_KINDS_H
#define ANALYSIS_EXPLAIN_KINDS_H

#include "analysis/model/waits.h"
#include "analysis/read/names.h"

/* What a step of the critical path is. The waits come first. */
enum step_kind {
	WAIT_CALL, /* any other call, or a sleep of which nothing is known */
	WAIT_LOCK, /* a futex that is used as one */
	WAIT_FUTEX,
	WAIT_JOIN,
	WAIT_PIPE,
	WAIT_SOCKET,
	WAIT_POLL,
	WAIT_FILE_LOCK,
	WAIT_TERMINAL,
	WAIT_CHILD,
	WAIT_SIGNAL,
	WAIT_TIMER,
	WAIT_DISK,
	WAIT_MEMORY,
	WAIT_KERNEL_LOCK,
	WAIT_KERNEL, /* any other uninterruptible one */
	WAIT_STOPPED,
	WAIT_FROZEN,
	WAIT_IDLE, /* a kernel thread has no work */

	STEP_ROOT,
	STEP_PEER,   /* the task that its parent was spent on, or waited for */
	STEP_MORE,   /* stands for the middle of a very long chain */
	STEP_SERIAL, /* the process of a parallel job that ran alone */
	STEP_FSYNC,
	STEP_MEMORY, /* holds the waits and detours that a shortage causes */
	STEP_SHARED, /* an event loop went on with its other clients */
	STEP_UNKNOWN,

	STEP_RUNNING,
	STEP_IN_KERNEL, /* and below it, in which calls */
	STEP_IN_CALL,
	STEP_FAULTS,
	STEP_RECLAIM,
	STEP_SWAP,
	STEP_INTERRUPTS,
	STEP_HYPERVISOR,

	/* A wait for a CPU, and below it what that CPU did meanwhile. */
	STEP_CPU,
	STEP_CPU_RIVALS,
	STEP_CPU_OWN, /* it ran the same program, or one that works with it */
	STEP_CPU_IDLE,
	STEP_CPU_BUDGET, /* a real-time task had spent its own */
	STEP_QUOTA,
	NR_STEP_KINDS
};

/* The places where a thread may be waiting for work, and not held up. */
enum idle_place {
	IDLE_NEVER,
	IDLE_TIMER,
	IDLE_CHILD, /* also a join, or a signal */
	IDLE_INPUT, /* a pipe, a terminal or a device */
	IDLE_FUTEX,
	IDLE_POLL,
	IDLE_SERVER, /* a socket that clients connect or write to */
};

struct wait_class {
	/* Of several, the one that says the most; or NULL. */
	const struct wait_object *object;
	uint8_t kind;  /* enum step_kind */
	uint8_t place; /* enum idle_place */
	bool is_poll;  /* its call can wait for many things at once */
	bool is_epoll; /* as event loops do */
};

struct wait_class wait_classify(const struct names *names,
				enum thread_state state,
				const struct wait *wait);
/* Its name in JSON. */
const char *step_kind_name(enum step_kind kind);

/* These say what a running thread did, from samples. */
static inline bool step_is_sampled(enum step_kind kind)
{
	return kind >= STEP_IN_KERNEL && kind <= STEP_FAULTS;
}

static inline bool object_is_socket(const struct wait_object *object)
{
	return object && object->type >= OBJECT_TCP &&
	       object->type <= OBJECT_SOCKET;
}

static inline bool object_is_client(const struct wait_object *object)
{
	return object_is_socket(object) && object->role == ROLE_CLIENT;
}

static inline bool object_is_server(const struct wait_object *object)
{
	return object_is_socket(object) && object->role >= ROLE_SERVER;
}

static inline bool objects_are_one(const struct wait_object *a,
				   const struct wait_object *b)
{
	return a && b && a->type == b->type && a->identity == b->identity;
}

#endif
