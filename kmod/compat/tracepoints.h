/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tracepoints whose arguments have changed. A probe on one is written as
 *
 *	RS_DEFINE_PROBE(tracepoint, name, parameters...)
 *	{
 *	}
 *
 * with the parameters that RS_CALL_tracepoint passes. That defines name() as
 * this kernel calls it, with the body inlined.
 */
#ifndef _RINGSIDE_COMPAT_TRACEPOINTS_H
#define _RINGSIDE_COMPAT_TRACEPOINTS_H

#include "compat/features.h"

#define RS_DEFINE_PROBE(tp, fn, ...)					\
	static __always_inline void fn##_body(__VA_ARGS__);		\
	RS_CALL_##tp(fn, fn##_body)					\
	static __always_inline void fn##_body(__VA_ARGS__)

#ifdef HAVE_SWITCH_STATE
#define RS_CALL_sched_switch(fn, body)					\
static void fn(void *data, bool preempt, struct task_struct *prev,	\
	       struct task_struct *next, unsigned int prev_state)	\
{									\
	body(data, preempt, prev, next, prev_state);			\
}
#else
/* A wake-up on another CPU may have changed the state already, as for ftrace. */
#define RS_CALL_sched_switch(fn, body)					\
static void fn(void *data, bool preempt, struct task_struct *prev,	\
	       struct task_struct *next)				\
{									\
	body(data, preempt, prev, next, rs_task_state(prev));		\
}
#endif

#ifdef HAVE_EXIT_GROUP_DEAD
#define RS_CALL_sched_process_exit(fn, body)				\
static void fn(void *data, struct task_struct *task, bool group_dead)	\
{									\
	body(data, task, group_dead);					\
}
#else
#define RS_CALL_sched_process_exit(fn, body)				\
static void fn(void *data, struct task_struct *task)			\
{									\
	body(data, task, !atomic_read(&task->signal->live));		\
}
#endif

#ifdef HAVE_NEWTASK_U64
#define RS_CLONE_FLAGS	u64
#else
#define RS_CLONE_FLAGS	unsigned long
#endif
#define RS_CALL_task_newtask(fn, body)					\
static void fn(void *data, struct task_struct *task, RS_CLONE_FLAGS flags) \
{									\
	body(data, task, flags);					\
}

#ifdef HAVE_MARK_VICTIM_TASK
#define RS_CALL_mark_victim(fn, body)					\
static void fn(void *data, struct task_struct *task, uid_t uid)		\
{									\
	body(data, task);						\
}
#else
#define RS_CALL_mark_victim(fn, body)					\
static void fn(void *data, int pid)					\
{									\
	struct task_struct *task;					\
									\
	rcu_read_lock();						\
	task = pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_PID);	\
	if (task)							\
		body(data, task);					\
	rcu_read_unlock();						\
}
#endif

#ifdef HAVE_RQ_WITHOUT_QUEUE
#define RS_CALL_block_rq(fn, body)					\
static void fn(void *data, struct request *rq)				\
{									\
	body(data, rq);							\
}
#else
#define RS_CALL_block_rq(fn, body)					\
static void fn(void *data, struct request_queue *q, struct request *rq)	\
{									\
	body(data, rq);							\
}
#endif

#ifdef HAVE_COMPLETE_STATUS
#define RS_CALL_block_rq_complete(fn, body)				\
static void fn(void *data, struct request *rq, blk_status_t status,	\
	       unsigned int bytes)					\
{									\
	body(data, rq, status, bytes);					\
}
#else
#define RS_CALL_block_rq_complete(fn, body)				\
static void fn(void *data, struct request *rq, int error,		\
	       unsigned int bytes)					\
{									\
	body(data, rq, errno_to_blk_status(error), bytes);		\
}
#endif

#ifdef HAVE_GETRQ_WITHOUT_QUEUE
#define RS_CALL_block_getrq(fn, body)					\
static void fn(void *data, struct bio *bio)				\
{									\
	body(data, bio);						\
}
#else
#define RS_CALL_block_getrq(fn, body)					\
static void fn(void *data, struct request_queue *q, struct bio *bio, int rw) \
{									\
	if (bio)							\
		body(data, bio);					\
}
#endif

#ifndef HAVE_KMALLOC_NODE
#define RS_CALL_kmalloc(fn, body)					\
static void fn(void *data, unsigned long caller, const void *object,	\
	       size_t asked, size_t size, gfp_t flags, int node)	\
{									\
	body(data, caller, object, size);				\
}

#define RS_CALL_kmem_cache_alloc(fn, body)				\
static void fn(void *data, unsigned long caller, const void *object,	\
	       struct kmem_cache *cache, gfp_t flags, int node)		\
{									\
	body(data, caller, object, kmem_cache_size(cache));		\
}
#else
/* Each had a twin, for allocations on a given node. */
#define RS_CALL_ALLOC(fn, body, bytes)					\
static void fn(void *data, unsigned long caller, const void *object,	\
	       size_t asked, size_t size, gfp_t flags)			\
{									\
	body(data, caller, object, bytes);				\
}									\
static void fn##_node(void *data, unsigned long caller, const void *object, \
		      size_t asked, size_t size, gfp_t flags, int node)	\
{									\
	body(data, caller, object, bytes);				\
}

#define RS_CALL_kmalloc(fn, body)		RS_CALL_ALLOC(fn, body, size)
#define RS_CALL_kmem_cache_alloc(fn, body)	RS_CALL_ALLOC(fn, body, asked)
#endif

#ifdef HAVE_CACHE_FREE_CACHE
#define RS_CALL_kmem_cache_free(fn, body)				\
static void fn(void *data, unsigned long caller, const void *object,	\
	       const struct kmem_cache *cache)				\
{									\
	body(data, object);						\
}
#elif defined(HAVE_CACHE_FREE_NAME)
#define RS_CALL_kmem_cache_free(fn, body)				\
static void fn(void *data, unsigned long caller, const void *object,	\
	       const char *name)					\
{									\
	body(data, object);						\
}
#else
#define RS_CALL_kmem_cache_free(fn, body)				\
static void fn(void *data, unsigned long caller, const void *object)	\
{									\
	body(data, object);						\
}
#endif

#endif
