// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>

#include "analysis/explain/kinds.h"

/* Globs, which also take in the 32-bit and time64 forms of each. */
static const struct {
	const char *calls;
	enum step_kind kind;
} kinds_of_calls[] = {
	{ "futex*", WAIT_FUTEX },
	{ "@(epoll_*wait*|poll|ppoll*|*select*)", WAIT_POLL },
	{ "*nanosleep*", WAIT_TIMER },
	{ "@(wait4|waitid|waitpid|vfork|clone|clone3)", WAIT_CHILD },
	{ "@(pause|*sigsuspend|rt_sigtimedwait*)", WAIT_SIGNAL },
	{ "@(flock|fcntl*)", WAIT_FILE_LOCK },
	{ "@(recv*|sendto|sendm*|accept*|connect)", WAIT_SOCKET },
};

static const enum step_kind kinds_of_objects[] = {
	[OBJECT_FUTEX] = WAIT_FUTEX,
	[OBJECT_PIPE] = WAIT_PIPE,
	[OBJECT_FILE] = WAIT_CALL,
	[OBJECT_FILE_LOCK] = WAIT_FILE_LOCK,
	[OBJECT_TCP... OBJECT_SOCKET] = WAIT_SOCKET,
	[OBJECT_TERMINAL] = WAIT_TERMINAL,
	[OBJECT_POLL_SET] = WAIT_POLL,
	[OBJECT_CHILD] = WAIT_CHILD,
	[OBJECT_TIMER] = WAIT_TIMER,
	[OBJECT_SIGNALS] = WAIT_SIGNAL,
	[OBJECT_OTHER] = WAIT_CALL,
};

static bool matches(const char *glob, const char *name)
{
	return !fnmatch(glob, name, FNM_EXTMATCH);
}

static enum step_kind kind_of_call(const char *call)
{
	for (size_t i = 0; i < G_N_ELEMENTS(kinds_of_calls); i++)
		if (matches(kinds_of_calls[i].calls, call))
			return kinds_of_calls[i].kind;
	return WAIT_CALL;
}

static enum step_kind kind_of_blocked(const struct names *names,
				      const struct wait *wait)
{
	const char *function = names_text(names, wait->function);

	if (wait->is_io)
		return WAIT_DISK;
	if (matches("@(kernel_clone|_do_fork|wait_for_vfork_done)", function))
		return WAIT_CHILD;
	return matches("@(*rwsem*|*mutex*|down|down_*)", function) ?
		       WAIT_KERNEL_LOCK :
		       WAIT_KERNEL;
}

/*
 * A poll that no member ended has several. One that listens makes it a server's
 * wait for work. Else it is a client's wait for an answer, or for a pipe. The
 * rest are there in case something else happens, so none of them is its object.
 */
static const struct wait_object *main_member(const struct wait *wait)
{
	const struct wait_object *best = NULL;

	for (size_t i = 0; i < WAIT_OBJECTS_MAX && wait->objects[i]; i++) {
		const struct wait_object *member = wait->objects[i];

		if (object_is_server(member) && !member->is_writing)
			return member;
		if (!object_is_client(best) &&
		    (object_is_client(member) || member->is_writing ||
		     wait->nr_objects == 1))
			best = member;
	}
	return best;
}

static enum step_kind kind_of_sleep(const struct wait *wait,
				    enum step_kind of_call,
				    const struct wait_object *object)
{
	enum step_kind kind = object ? kinds_of_objects[object->type] :
				       WAIT_CALL;

	if (kind == WAIT_FUTEX && object->is_mutex)
		return WAIT_LOCK;
	if (kind == WAIT_FUTEX && wait->owner)
		return WAIT_JOIN;
	return kind == WAIT_CALL ? of_call : kind;
}

/* A call that we know nothing of is no wait for work, nor is a read of a FUSE file. */
static bool takes_input(const char *call, const struct wait *wait)
{
	if (wait->place == PLACE_FAULT ||
	    (wait->objects[0] && wait->objects[0]->type == OBJECT_FILE))
		return false;
	return !*call ||
	       matches("@(read*|pread*|splice|ioctl|syslog|io_*getevents*|msgrcv|mq_timedreceive*|sem*op*|ipc|socketcall)",
		       call);
}

static enum idle_place place_of(const struct wait_class *class,
				bool is_for_input)
{
	const struct wait_object *object = class->object;

	if (object_is_client(object) || (object && object->is_writing))
		return IDLE_NEVER;
	if (object_is_server(object))
		return IDLE_SERVER;
	if (class->is_poll)
		return IDLE_POLL;

	switch (class->kind) {
	case WAIT_FUTEX:
		return IDLE_FUTEX;
	case WAIT_TIMER:
		return IDLE_TIMER;
	case WAIT_CHILD:
	case WAIT_JOIN:
	case WAIT_SIGNAL:
		return IDLE_CHILD;
	case WAIT_CALL:
		return is_for_input ? IDLE_INPUT : IDLE_NEVER;
	case WAIT_PIPE:
	case WAIT_SOCKET:
	case WAIT_TERMINAL:
		return IDLE_INPUT;
	default:
		return IDLE_NEVER;
	}
}

static struct wait_class classify_sleep(const struct names *names,
					const struct wait *wait)
{
	const char *call = names_text(names, wait->call);
	enum step_kind of_call = kind_of_call(call);
	struct wait_class class = {
		.is_epoll = matches("@(epoll_*|io_uring_enter)", call)
	};

	class.is_poll = class.is_epoll || of_call == WAIT_POLL;
	class.object = class.is_poll ? main_member(wait) : wait->objects[0];
	class.kind = kind_of_sleep(wait, of_call, class.object);
	class.place = place_of(&class, takes_input(call, wait));
	return class;
}

struct wait_class wait_classify(const struct names *names,
				enum thread_state state,
				const struct wait *wait)
{
	struct wait_class class = { .object = wait->objects[0] };

	if (state >= STATE_STOPPED && state <= STATE_TRACED_KILLABLE)
		class = (struct wait_class){ .kind = WAIT_STOPPED };
	else if (wait->place == PLACE_FROZEN)
		class = (struct wait_class){ .kind = WAIT_FROZEN };
	else if (wait->is_memory_stall)
		class.kind = WAIT_MEMORY;
	else if (state_is_blocked(state))
		class.kind = kind_of_blocked(names, wait);
	else if (state == STATE_IDLE || state == STATE_PARKED ||
		 wait->place == PLACE_KERNEL)
		class = (struct wait_class){ .kind = WAIT_IDLE,
					     .place = IDLE_CHILD };
	else
		return classify_sleep(names, wait);

	if (class.kind == WAIT_CHILD)
		class.place = IDLE_CHILD;
	return class;
}

const char *step_kind_name(enum step_kind kind)
{
	static const char *const names[NR_STEP_KINDS] = {
		[WAIT_CALL] = "call",
		[WAIT_LOCK] = "lock",
		[WAIT_FUTEX] = "futex",
		[WAIT_JOIN] = "join",
		[WAIT_PIPE] = "pipe",
		[WAIT_SOCKET] = "socket",
		[WAIT_POLL] = "poll",
		[WAIT_FILE_LOCK] = "file_lock",
		[WAIT_TERMINAL] = "terminal",
		[WAIT_CHILD] = "child",
		[WAIT_SIGNAL] = "signal",
		[WAIT_TIMER] = "timer",
		[WAIT_DISK] = "disk",
		[WAIT_MEMORY] = "memory",
		[WAIT_KERNEL_LOCK] = "kernel_lock",
		[WAIT_KERNEL] = "kernel",
		[WAIT_STOPPED] = "stopped",
		[WAIT_FROZEN] = "frozen",
		[WAIT_IDLE] = "idle",
		[STEP_ROOT... STEP_PEER] = "",
		[STEP_MORE] = "more",
		[STEP_SERIAL] = "serial",
		[STEP_FSYNC] = "fsync",
		[STEP_MEMORY] = "memory",
		[STEP_SHARED] = "shared",
		[STEP_UNKNOWN] = "unknown",
		[STEP_RUNNING... STEP_IN_CALL] = "running",
		[STEP_FAULTS] = "faults",
		[STEP_RECLAIM] = "reclaim",
		[STEP_SWAP] = "swap",
		[STEP_INTERRUPTS] = "interrupts",
		[STEP_HYPERVISOR] = "hypervisor",
		[STEP_CPU... STEP_CPU_IDLE] = "cpu",
		[STEP_CPU_BUDGET... STEP_QUOTA] = "throttled",
	};

	return names[kind];
}
