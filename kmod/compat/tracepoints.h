/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tracepoints whose arguments have changed. RS_CALL_tracepoint(fn, body) defines
 * fn() as this kernel calls it, to call body() with the same arguments everywhere.
 */
#ifndef _RINGSIDE_COMPAT_TRACEPOINTS_H
#define _RINGSIDE_COMPAT_TRACEPOINTS_H

#include "compat/features.h"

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

#ifdef HAVE_HRTIMER_NOW_BY_VALUE
#define RS_HRTIMER_NOW	ktime_t
#else
#define RS_HRTIMER_NOW	ktime_t *
#endif
#define RS_CALL_hrtimer_expire_entry(fn, body)				\
static void fn(void *data, struct hrtimer *timer, RS_HRTIMER_NOW now)	\
{									\
	body(data, timer);						\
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
	struct pid *found = find_pid_ns(pid, &init_pid_ns);		\
	struct hlist_node *link = NULL;					\
									\
	if (found)							\
		link = rs_dereference(hlist_first_rcu(&found->tasks[PIDTYPE_PID])); \
	if (link)							\
		body(data, hlist_entry(link, struct task_struct, pid_links[PIDTYPE_PID])); \
}
#endif

#ifdef HAVE_RECLAIM_MEMCG
#define RS_CALL_reclaim_begin(fn, body)					\
static void fn(void *data, gfp_t flags, int order, struct mem_cgroup *memcg) \
{									\
	body(data, flags, order, memcg);				\
}

#define RS_CALL_reclaim_end(fn, body)					\
static void fn(void *data, unsigned long pages, struct mem_cgroup *memcg) \
{									\
	body(data, pages);						\
}
#else
#define RS_CALL_reclaim_begin(fn, body)					\
static void fn(void *data, int order, gfp_t flags)			\
{									\
	body(data, flags, order, NULL);					\
}

#define RS_CALL_reclaim_end(fn, body)					\
static void fn(void *data, unsigned long pages)				\
{									\
	body(data, pages);						\
}
#endif

#ifndef CONFIG_MEMCG
#define check_trace_callback_type_mm_vmscan_memcg_reclaim_begin(fn)	((void)(fn))
#define check_trace_callback_type_mm_vmscan_memcg_reclaim_end(fn)	((void)(fn))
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

#define RS_CALL_block_bio_queue	RS_CALL_block_getrq

#define RS_CALL_block_bio_remap(fn, body)				\
static void fn(void *data, struct bio *bio, dev_t dev, sector_t from)	\
{									\
	body(data, bio, dev, from);					\
}
#else
#define RS_CALL_block_bio_queue(fn, body)				\
static void fn(void *data, struct request_queue *q, struct bio *bio)	\
{									\
	body(data, bio);						\
}

#define RS_CALL_block_bio_remap(fn, body)				\
static void fn(void *data, struct request_queue *q, struct bio *bio,	\
	       dev_t dev, sector_t from)				\
{									\
	body(data, bio, dev, from);					\
}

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

#define RS_ALLOC_TRACEPOINTS	RS_TRACEPOINT
#else
/* Older kernels have a second tracepoint, NAME_node, for allocations on a given node. */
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

#define RS_ALLOC_TRACEPOINTS(tp, fn)					\
	RS_TRACEPOINT(tp, fn),						\
	{ .tracepoint_name = #tp "_node", .probe = RS_CHECKED(tp##_node, fn##_guarded_node) }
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

/* Only some architectures trace page faults. Elsewhere their probes find no tracepoint. */
#ifdef HAVE_COMMON_FAULT_EVENTS
#include <trace/events/exceptions.h>
#elif defined(HAVE_PAGE_FAULT_EVENTS)
#include <asm/trace/exceptions.h>
#else
#define check_trace_callback_type_page_fault_user(fn)	((void)(fn))
#define check_trace_callback_type_page_fault_kernel(fn)	((void)(fn))
#endif

#endif
