/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How probes are declared, and the rules that keep them safe.
 *
 * The kernel fires a probe wherever it likes: under any lock, inside the scheduler,
 * the allocator or RCU's own slow paths, in an NMI, on an idle CPU, and inside
 * another probe. So all code in ring.c and probes/ keeps to these rules.
 *
 *  1. It takes no lock, allocates and frees nothing, and wakes no task. What has
 *     to be done soon goes through irq_work.
 *  2. It takes no reference, since dropping one can free the object.
 *  3. It never calls rcu_read_lock(). The unlock can raise a softirq or wake a
 *     task, which fires the probe again, with RCU still in the same state. Running
 *     with preemption off holds back a grace period just as well: read through
 *     rs_dereference().
 *  4. It reads memory that may be absent only with page faults disabled.
 *  5. It calls the kernel only between rs_ring_admits() and rs_ring_leave(). If the call
 *     fires another probe, that one nests, and past RS_MAX_DEPTH it is counted as
 *     lost and does nothing. The macros below enter the ring before the body runs.
 *
 * probes/allowed-calls lists the kernel's functions that keep to these rules, and
 * the two hooks whose context is known well enough for an exception. "make lint"
 * fails if an object calls anything else, even through an inline function.
 */
#ifndef _RINGSIDE_PROBE_H
#define _RINGSIDE_PROBE_H

#include <linux/ptrace.h>
#include <linux/sched/signal.h>
#include <linux/tracepoint.h>

#include "compat/compat.h"
#include "compat/tracepoints.h"
#include "config.h"
#include "ring.h"

#define RS_FS_SEEN_BITS		16
#define RS_NR_MAPPED_FILES	8192

/* In kHz, as last recorded. */
struct rs_frequency {
	u32 now;
	u32 min;
	u32 max;
};

/**
 * struct rs_tracer - the part of a recording that its probes see
 * @rings: what they write to
 * @blocked_reasons: as in @config, but quicker for the switch probe to test
 * @waits: the tables of ringside/waits, or NULL if it was not asked for
 * @causes: what it knows of the interrupt that each CPU is in
 * @owner: the process that reads the rings
 * @worker: the kernel thread that works for it; only compared
 * @config: as requested. Only its filter changes.
 * @quiet_until: by kind, no trigger fires before this time of the monotonic clock
 * @triggers_held: how many were only counted
 * @untimed: fsyncs and slices that there was no room to time
 * @exited: hashes of the processes that have failed last
 * @frequencies: by CPU
 * @scratch: for unwinding stacks. Like the next four, NULL if no event needs it.
 * @mapped_files: hashes of files mapped lately; a new one wakes the reader to open it
 * @slab: which of the kernel's objects have been sampled
 * @timing: which tasks are waiting, and since when
 * @spans: the fsyncs and slices that are being timed
 * @detours: what each CPU has sampled of them; NULL if no event needs it
 * @operands: the tables of ringside/calls, or NULL
 * @burst_start: when the current burst of new file systems began, on the monotonic clock
 * @burst_size: how many it has had; in a large burst, only some wake the reader
 * @fs_seen: hashed set of the file systems seen so far; a new one wakes the reader
 */
struct rs_tracer {
	struct rs_rings __percpu *rings;
	bool blocked_reasons;
	struct rs_waits *waits;
	struct rs_cause __percpu *causes;
	struct pid *owner;
	struct task_struct *worker;
	struct rs_config config;

	atomic64_t quiet_until[RINGSIDE_NR_TRIGGERS];
	atomic64_t triggers_held;
	atomic64_t untimed;
	u32 exited[16];
	struct rs_frequency *frequencies;
	struct rs_scratch *scratch;
	u32 *mapped_files;
	struct rs_slab *slab;
	struct rs_timing *timing;
	struct rs_spans *spans;
	struct rs_detours __percpu *detours;
	struct rs_operands *operands;
	u64 burst_start;
	unsigned int burst_size;
	DECLARE_BITMAP(fs_seen, BIT(RS_FS_SEEN_BITS));
};

/* Do the filters leave out the running task, on this CPU? This calls nothing. */
static __always_inline bool rs_skips_current(struct rs_tracer *tr)
{
	return unlikely(tr->config.filter.active) && !rs_filter_passes(&tr->config.filter);
}

static inline bool rs_is_helper(struct task_struct *leader)
{
	if (leader->flags & PF_FORKNOEXEC)
		return !memcmp(leader->comm, RINGSIDE_HELPER_PREFIX, strlen(RINGSIDE_HELPER_PREFIX));
	return !memcmp(leader->comm, RINGSIDE_PARSER_NAME, sizeof(RINGSIDE_PARSER_NAME));
}

/*
 * The reader's own events would feed back: writing a trace would make more to write.
 * Its children and grandchildren count too, if they have a helper's name.
 */
static inline bool rs_is_reader(struct rs_tracer *tr, struct task_struct *task)
{
	int generation;

	if (task == tr->worker)
		return true;

	for (generation = 0; task_tgid(task) != tr->owner; generation++) {
		if (generation == 2 || !pid_alive(task) || !rs_is_helper(task->group_leader))
			return false;
		task = rs_dereference(task->real_parent);
	}
	return true;
}

/* As the task itself knows it, in its own pid namespace; 0 once it is reaped. */
static inline pid_t rs_own_tgid(struct task_struct *task)
{
	struct pid *pid = pid_alive(task) ? READ_ONCE(task->signal->pids[PIDTYPE_TGID]) : NULL;

	return pid ? pid->numbers[pid->level].nr : 0;
}

static inline struct task_struct *rs_find_task_in(struct pid_namespace *ns, pid_t nr)
{
	struct pid *pid = find_pid_ns(nr, ns);

	return pid ? hlist_entry_safe(rs_dereference(hlist_first_rcu(&pid->tasks[PIDTYPE_PID])),
				      struct task_struct, pid_links[PIDTYPE_PID]) : NULL;
}

/* The task that @viewer knows by this id, or NULL. */
static inline struct task_struct *rs_find_task(struct task_struct *viewer, pid_t nr)
{
	struct pid *own = READ_ONCE(viewer->thread_pid);

	return own ? rs_find_task_in(ns_of_pid(own), nr) : NULL;
}

/**
 * struct rs_hook - a probe on a kernel function, for want of a tracepoint
 * @symbol: the function; NULL ends a list of hooks
 * @kind: of the ring that @entry and @exit run in, which counts missed calls
 * @entry: reads its arguments. If it returns false, @exit is not called.
 * @exit: gets its result. Either all hooks of a list have one, or none has.
 */
struct rs_hook {
	const char *symbol;
	enum ringside_ring_kind kind;
	bool (*entry)(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs);
	void (*exit)(struct rs_tracer *tr, struct rs_ring *ring, long result);
};

static inline void *rs_hook_argument(struct pt_regs *regs, unsigned int index)
{
	return (void *)regs_get_kernel_argument(regs, index);
}

/**
 * struct rs_source - one place in the kernel that an event comes from
 * @tracepoint_name: a tracepoint, to which @probe or the result of @choose attaches
 * @probe: called with the tracer as its data
 * @choose: picks the probe that suits a recording. Events that pick the same
 *	probe share one attachment.
 * @hooks: or, some functions
 * @marker: or, the writes to tracefs's trace_marker
 * @hotplug: or, the CPUs that come and go
 * @tracepoint: found when the module is loaded
 */
struct rs_source {
	const char *tracepoint_name;
	void *probe;
	void *(*choose)(const struct rs_config *config);
	const struct rs_hook *hooks;
	void (*marker)(void *tr, const void *entry, unsigned int size);
	void (*hotplug)(void *tr, unsigned int cpu, bool online);
	struct tracepoint *tracepoint;
};

/* Each event of uapi/events.h has a list of sources, which ends in an empty one. */
#define RS_DEFINE_SOURCES(name, ...) \
	struct rs_source rs_##name##_sources[] __ro_after_init = { __VA_ARGS__, {} }

#define RINGSIDE_EVENT(subsystem, name, ...)	extern struct rs_source rs_##name##_sources[];
#include "uapi/events.h"

/* Registering by name checks no types, so have the compiler do it here. */
#define RS_CHECKED(tp, fn) \
	__builtin_choose_expr(sizeof((check_trace_callback_type_##tp(fn), 0)), fn, NULL)

/* A source, for a probe that one of the macros below has defined. */
#define RS_TRACEPOINT(tp, fn) \
	{ .tracepoint_name = #tp, .probe = RS_CHECKED(tp, fn##_guarded) }

#define __RS_DEFINE_PROBE(guard, fn, kind, skip, proto, args)				\
	static __always_inline void fn(struct rs_tracer *tr, struct rs_ring *ring, proto); \
	static __always_inline void guard(void *data, proto)				\
	{										\
		struct rs_tracer *tr = data;						\
		struct rs_ring *ring;							\
											\
		if (skip)								\
			return;								\
		ring = rs_ring_enter(tr->rings, RINGSIDE_RING_##kind);			\
		if (rs_ring_admits(ring))						\
			fn(tr, ring, args);						\
		rs_ring_leave(ring);							\
	}

/*
 * Begins the definition of a probe. Its body runs inside the ring of @kind, and
 * has the parameters tr and ring before those of @proto.
 */
#define RS_DEFINE_PROBE(fn, kind, proto, args)						\
	__RS_DEFINE_PROBE(fn##_guarded, fn, kind, false, PARAMS(proto), PARAMS(args))	\
	static __always_inline void fn(struct rs_tracer *tr, struct rs_ring *ring, proto)

/* The same for a tracepoint that has changed: @proto is what RS_CALL_tp passes. */
#define RS_DEFINE_COMPAT_PROBE(tp, fn, kind, proto, args)				\
	__RS_DEFINE_PROBE(fn##_newest, fn, kind, false, PARAMS(proto), PARAMS(args))	\
	RS_CALL_##tp(fn##_guarded, fn##_newest)						\
	static __always_inline void fn(struct rs_tracer *tr, struct rs_ring *ring, proto)

enum {
#define RINGSIDE_PLAIN_EVENT(subsystem, name, flags, ...)	RS_FLAGS_##name = (flags),
#include "uapi/events.h"
};

/* Begins the definition of a plain event's probe, whose body fills in *record. */
#define RS_DEFINE_EVENT(name, proto, args)						\
	static __always_inline void fill_##name(struct ringside_##name *record, proto);	\
	__RS_DEFINE_PROBE(write_##name##_guarded, write_##name, HOT,			\
			  RS_FLAGS_##name & RINGSIDE_FILTERED && rs_skips_current(tr),	\
			  PARAMS(proto), PARAMS(args))					\
	static __always_inline void							\
	write_##name(struct rs_tracer *tr, struct rs_ring *ring, proto)			\
	{										\
		struct ringside_##name *record;						\
											\
		record = rs_ring_reserve_event(ring, RINGSIDE_REC_##name, sizeof(*record)); \
		if (record)								\
			fill_##name(record, args);					\
	}										\
	RS_DEFINE_SOURCES(name, RS_TRACEPOINT(name, write_##name));			\
	static __always_inline void fill_##name(struct ringside_##name *record, proto)

#endif
