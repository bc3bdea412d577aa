/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a trace says of a wait: its kind, its object, and what ended it. Most waits
 * are like many others, so the model keeps each description once, and a thread's
 * state holds only its id.
 */
#ifndef ANALYSIS_MODEL_WAITS_H
#define ANALYSIS_MODEL_WAITS_H

#include "analysis/model/states.h"
#include "analysis/read/event.h"
#include "analysis/read/names.h"

#define WAIT_OBJECTS_MAX 4

enum object_type {
	OBJECT_FUTEX,
	OBJECT_PIPE, /* or a FIFO */
	OBJECT_FILE,
	OBJECT_FILE_LOCK,
	OBJECT_TCP,
	OBJECT_UDP,
	OBJECT_UNIX,
	OBJECT_SOCKET, /* of any other family */
	OBJECT_TERMINAL,
	OBJECT_POLL_SET, /* one whose members are not known */
	OBJECT_CHILD,
	OBJECT_TIMER,	/* a timerfd */
	OBJECT_SIGNALS, /* a signalfd */
	OBJECT_OTHER,	/* an eventfd, a device, a ring of io_uring... */
};

/* Which end of a connection a socket is. */
enum socket_role {
	ROLE_UNKNOWN, /* also an end of a socketpair */
	ROLE_CLIENT,  /* it connected */
	ROLE_SERVER, /* it was accepted, or is bound and takes anyone's datagrams */
	ROLE_LISTENER,
};

/* It has no padding before its end, since its bytes are hashed. */
struct wait_object {
	/*
	 * Within a type, this tells objects apart, and is the same for all who use one:
	 * for both ends of a pipe or a connection, and for each sleeper on a futex.
	 * Of a child, it is the pid that was asked for, or 0 for any.
	 */
	uint64_t identity;
	/*
	 * For people: a path, "0x55d0c0", "eventfd", or "" for a plain pipe. A socket
	 * goes by its server's address from either end: "tcp 127.0.0.1:5432".
	 */
	uint32_t name;
	uint32_t client;  /* of TCP or UDP, the other address, if it is known */
	uint32_t network; /* of those, its namespace's number, as a name */
	uint8_t type;	  /* enum object_type */
	uint8_t role;	  /* enum socket_role */
	bool is_writing;  /* the wait is for room, and not for data */
	bool is_mutex; /* a futex that is used as a lock, and not as a condition */
	bool is_connecting; /* it waits to write since the handshake is not done */
};

/* A thread that ended a wait is in the next state, as its waker. */
enum wait_ending {
	ENDING_UNKNOWN, /* the trace does not say, or it has not ended */
	ENDING_THREAD,
	ENDING_SENDER, /* a packet, which its waker sent through loopback or veth */
	ENDING_SIGNAL,	/* its waker sent that, unless it is an interrupt */
	ENDING_TIMEOUT, /* the sleeper's own timer */
	ENDING_TIMER,	/* any other */
	ENDING_PACKET,	/* from a device, or from a sender that is not known */
	ENDING_DEVICE,
	ENDING_INTERRUPT, /* any other */
	NR_ENDINGS
};

/* What a thread was doing as it went to sleep. */
enum wait_place {
	PLACE_UNKNOWN,
	PLACE_CALL,
	PLACE_FAULT,  /* or another exception of its user code */
	PLACE_KERNEL, /* it is a kernel thread, or a worker of io_uring */
	PLACE_FROZEN,
};

/* It has no padding at all. What the trace does not say is 0 or NULL. */
struct wait {
	/*
	 * A short wait has no object. One for several has that which ended it. If
	 * none did, it has the first few, and @nr_objects counts them all.
	 */
	const struct wait_object *objects[WAIT_OBJECTS_MAX];
	struct thread *owner; /* of the lock; or the thread that it joins */
	/* In a trace with no endings: who was running under the softirq that ended it. */
	struct thread *interrupted;
	uint32_t nr_objects;
	uint32_t function;   /* of the kernel, if the wait is uninterruptible */
	uint32_t call;	     /* the name of the system call */
	uint32_t waker_call; /* that which its waker was in */
	uint32_t interrupt;  /* the name of the one that ended it */
	uint8_t place;	     /* enum wait_place */
	uint8_t ending;	     /* enum wait_ending */
	bool is_io;	     /* the kernel counted it as waiting for I/O */
	bool is_memory_stall; /* and this, for memory: reclaim, swap or thrashing */
};

/* Such as "file_lock" and "timeout". */
const char *object_type_code(enum object_type type);
const char *ending_code(enum wait_ending ending);
/* Its name or, if it has none, its type's. */
const char *object_text(const struct names *names,
			const struct wait_object *object);

#define WAIT_VALUES_MAX 20

/* Lists what is known of @wait, but for its function. Returns how many values. */
size_t wait_list(const struct names *names, const struct wait *wait,
		 struct value values[static WAIT_VALUES_MAX]);

#endif
