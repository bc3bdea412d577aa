// SPDX-License-Identifier: GPL-2.0-only
/*
 * The wakings of ringside/waits. Most waits are short, and pay only for what ended them.
 * A long one is described as it ends, when its length is known and so is the file that
 * ended it. Like the plain probe, these ask the ring to admit them only to call the kernel.
 */

#include "compat/user_stack.h"
#include "probes/futex.h"
#include "probes/polls.h"
#include "probes/sockets.h"
#include "probes/waits.h"

/* A little less than is promised, since two CPUs' clocks may differ. */
#define RS_SHORT_NS	(RINGSIDE_LONG_WAIT_NS * 95 / 100)
#define RS_LASTED_NS	(10 * NSEC_PER_MSEC)

#define RS_BY_THREAD	ringside_waking_type(RINGSIDE_ENDING_THREAD, RINGSIDE_IN_TASK)
#define RS_BY_SENDER	ringside_waking_type(RINGSIDE_ENDING_SENDER, RINGSIDE_IN_SOFTIRQ)

#define RS_INTERRUPT_NAME_SIZE	40

static __always_inline u64 time_asleep(struct rs_tracer *tr, struct task_struct *task, u64 now)
{
	/* Another task can share the slot. A torn stamp then only looks like a long wait. */
	return rs_waits_key(task, now) - data_race(tr->waits->stamps[rs_waits_slot(task)]);
}

static void set_owner(struct rs_tracer *tr, struct task_struct *task, u32 owner)
{
	WRITE_ONCE(tr->waits->owners[rs_waits_slot(task)], (u64)task->pid << 32 | owner);
}

RS_DEFINE_PROBE(probe_owner, HOT, TP_PROTO(struct task_struct *task), TP_ARGS(task))
{
	struct rs_mutex mutex = {};
	struct rs_futex_call call;

	rs_futex_read_call(&call, task);
	if (rs_futex_may_be_mutex(&call))
		rs_copy_from_user(&mutex, (void __user *)call.address, sizeof(mutex));
	set_owner(tr, task, rs_futex_owner(task, &call, &mutex));
}

static noinline void look_for_owner(struct rs_tracer *tr, struct task_struct *task)
{
	probe_owner_guarded(tr, task);
}

/* Most sleeps on a futex are for a condition, which has no owner. */
void rs_waits_note_owner(struct rs_tracer *tr, struct task_struct *task)
{
	struct rs_futex_call call;

	set_owner(tr, task, 0);
	rs_futex_read_call(&call, task);
	if (rs_futex_may_be_mutex(&call) || !(call.op & FUTEX_PRIVATE_FLAG))
		look_for_owner(tr, task);
}

static void add_owner(struct rs_tracer *tr, struct rs_sleeper *sleeper, struct task_struct *task)
{
	u64 note = READ_ONCE(tr->waits->owners[rs_waits_slot(task)]);

	if (rs_sleeper_is_on_futex(sleeper) && note >> 32 == task->pid)
		rs_sleeper_set_owner(sleeper, note);
}

struct rs_sleeper *rs_waits_describe(struct rs_tracer *tr, struct task_struct *task,
				     enum ringside_ending ending)
{
	/* Interrupts are off under the pi_lock, so no other waking nests in this one. */
	struct rs_sleeper *sleeper = &tr->waits->sleepers[smp_processor_id()].sleeper;

	rs_sleeper_describe(sleeper, task,
			    ending != RINGSIDE_ENDING_TIMEOUT && ending != RINGSIDE_ENDING_SIGNAL);
	add_owner(tr, sleeper, task);
	return sleeper;
}

static u16 waker_site(enum ringside_ending ending)
{
	if (ending == RINGSIDE_ENDING_SENDER || (in_task() && current->pid))
		return rs_site_of(current, TASK_RUNNING) & ~RINGSIDE_SITE_LASTED;
	return ringside_site_at(RINGSIDE_PLACE_UNKNOWN);
}

static __always_inline u16 lasted(u64 asleep)
{
	return asleep < RS_LASTED_NS ? 0 : RINGSIDE_SITE_LASTED;
}

static __always_inline void fill_long(struct ringside_long_waking *record, size_t size,
				      struct task_struct *task, enum ringside_context context,
				      enum ringside_ending ending, u16 site)
{
	record->sized.size = size;
	record->sized.tid = current->pid;
	record->task = ringside_task_word(task->pid, task->prio);
	record->cpu = task_cpu(task);
	record->context = context;
	record->ending = ending;
	record->waker_site = site;
}

static void write_long(struct rs_tracer *tr, struct rs_ring *ring, struct task_struct *task,
		       enum ringside_ending ending, u64 asleep)
{
	struct rs_sleeper *sleeper = rs_waits_describe(tr, task, ending);
	const char *interrupt = ending == RINGSIDE_ENDING_DEVICE ? rs_interrupt_name(tr) : NULL;
	struct ringside_long_waking *record;
	size_t size, name_size = 0;
	char *name = sleeper->objects[RINGSIDE_OBJECTS_MAX].bytes;
	void *end;

	if (interrupt)
		name_size = rs_peek_text(name, interrupt, RS_INTERRUPT_NAME_SIZE);

	size = sizeof(*record) + rs_sleeper_measure(sleeper) + name_size;
	record = rs_ring_reserve(ring, RINGSIDE_REC_LONG_WAKING, size);
	if (!record)
		return;

	fill_long(record, size, task, rs_context(), ending, waker_site(ending) | lasted(asleep));
	end = rs_sleeper_copy(&record->wait, sleeper);
	if (name_size)
		memcpy(end, name, name_size);
}

/* Any waking at all. It leaves the ring. */
static noinline void wake_slowly(struct rs_tracer *tr, struct rs_ring *ring,
				 struct task_struct *task, u64 asleep)
{
	enum ringside_ending ending = rs_ending_of(tr, task);

	/* One that is not pinned has not slept since its stamp, or has only just begun to. */
	if (asleep < RS_SHORT_NS || !rs_task_is_pinned(task)) {
		u8 type = ringside_waking_type(ending, rs_context());

		return rs_end_waking(ring, rs_ring_reserve(ring, type,
							   sizeof(struct ringside_waking)), task);
	}

	if (rs_ring_admits(ring))
		write_long(tr, ring, task, ending, asleep);
	__rs_ring_leave(ring);
}

struct tcp_waking {
	struct ringside_long_waking waking;
	struct ringside_inet inet;
} __packed;

/*
 * A busy server's long waits are nearly all alike: data for a TCP connection ends a wait in
 * epoll. That case is described in line, at a sixth of the cost of write_long(). A packet
 * wakes such a task under the set's lock, which keeps the item and its socket in place.
 */
static __always_inline struct sock *event_loops_socket(struct rs_ring *ring,
						       struct task_struct *task, unsigned int *call)
{
	struct rs_eventpoll *ep = NULL;
	struct list_head *link;

	/* Nested so deep, it is left to wake_slowly(), which counts it as lost. */
	if (RS_PEEK_IS_A_CALL && ring->depth > RS_MAX_DEPTH)
		return NULL;
	if (likely(rs_task_is_pinned(task)))
		ep = rs_epoll_of(task, call);
	link = likely(ep) ? rs_epoll_only_ready(ep) : NULL;

	/* If the list is empty, or is laid out otherwise, this leads to no socket. */
	return likely(link) ? rs_readable_tcp4(rs_peek_pointer(rs_epitem_of(link)->file)) : NULL;
}

static __always_inline void fill_tcp(struct tcp_waking *record, struct task_struct *task, u16 call,
				     struct sock *sk, enum ringside_ending ending, u16 site)
{
	fill_long(&record->waking, sizeof(*record), task, RINGSIDE_IN_SOFTIRQ, ending, site);
	record->waking.wait = (struct ringside_wait){
		.site = call, .state = TASK_INTERRUPTIBLE, .total = 1, .nr_objects = 1,
	};
	record->inet.object = (struct ringside_object){
		RINGSIDE_OBJECT_TCP, RINGSIDE_OBJECT_SERVER, sizeof(record->inet),
	};
	if (!rs_tcp4_was_accepted(sk))
		record->inet.object.flags = RINGSIDE_OBJECT_CLIENT;
	rs_inet4_describe(&record->inet, sk, sock_net(sk));
}

/* It leaves the ring, as do those below. */
static noinline void write_tcp(struct rs_ring *ring, struct task_struct *task, u16 call,
			       struct sock *sk, enum ringside_ending ending, u16 site)
{
	struct tcp_waking *record;

	record = rs_ring_reserve(ring, RINGSIDE_REC_LONG_WAKING, sizeof(*record));
	if (record)
		fill_tcp(record, task, call, sk, ending, site);
	__rs_ring_leave(ring);
}

/* A long wait that a softirq ends. */
static noinline void wake_by_softirq(struct rs_tracer *tr, struct rs_ring *ring,
				     struct task_struct *task, u64 asleep)
{
	enum ringside_ending ending = rs_ending_of(tr, task);
	struct sock *sk = NULL;
	unsigned int call;

	if (ending == RINGSIDE_ENDING_SENDER || ending == RINGSIDE_ENDING_PACKET)
		sk = event_loops_socket(ring, task, &call);
	if (sk)
		write_tcp(ring, task, call, sk, ending, waker_site(ending) | lasted(asleep));
	else
		wake_slowly(tr, ring, task, asleep);
}

/* The common case of that, for a packet of the running task's. */
static noinline void wake_by_sender(struct rs_tracer *tr, struct rs_ring *ring,
				    struct task_struct *task, u64 asleep, u32 time)
{
	unsigned int call, site;
	struct sock *sk = event_loops_socket(ring, task, &call);
	struct tcp_waking *record;

	if (unlikely(!sk || asleep >= RS_LASTED_NS || !rs_is_in_native_call(current, &site)))
		return wake_by_softirq(tr, ring, task, asleep);

	record = rs_ring_try_at(ring, RINGSIDE_REC_LONG_WAKING, sizeof(*record), time);
	if (unlikely(!record))
		return write_tcp(ring, task, call, sk, RINGSIDE_ENDING_SENDER, site);

	fill_tcp(record, task, call, sk, RINGSIDE_ENDING_SENDER, site);
	__rs_ring_leave(ring);
}

static __always_inline void wake_at(struct rs_tracer *tr, struct rs_ring *ring,
				    struct task_struct *task, u64 now)
{
	u64 asleep = time_asleep(tr, task, now);
	struct ringside_waking *record = NULL;

	if (in_task()) {
		if (likely(asleep < RS_SHORT_NS && !task_sigpending(task)))
			record = rs_ring_try_at(ring, RS_BY_THREAD, sizeof(*record), now);
	} else if (rs_in_softirq_alone()) {
		bool is_sender = rs_is_sender(tr);

		if (asleep >= RS_SHORT_NS)
			return is_sender ? wake_by_sender(tr, ring, task, asleep, now) :
					   wake_by_softirq(tr, ring, task, asleep);
		if (is_sender)
			record = rs_ring_try_at(ring, RS_BY_SENDER, sizeof(*record), now);
	}

	if (likely(record))
		rs_end_waking(ring, record, task);
	else
		wake_slowly(tr, ring, task, asleep);
}

static noinline void wake_without_counter(struct rs_tracer *tr, struct rs_ring *ring,
					  struct task_struct *task)
{
	u64 now;

	if (rs_ring_try_source(ring, &now))
		wake_at(tr, ring, task, now);
	else if (rs_ring_admits(ring))
		wake_slowly(tr, ring, task, time_asleep(tr, task, ktime_get_boot_fast_ns()));
	else
		__rs_ring_leave(ring);
}

void rs_waits_waking(void *data, struct task_struct *task)
{
	struct rs_tracer *tr = data;
	struct rs_ring *ring = __rs_ring_enter(tr->rings, RINGSIDE_RING_HOT);
	u64 now;

	if (likely(rs_ring_try_clock(ring, &now)))
		wake_at(tr, ring, task, now);
	else
		wake_without_counter(tr, ring, task);
}
