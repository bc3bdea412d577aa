/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rest of the module is written for the newest kernel; older ones get
 * these shims. features/NAME.c defines HAVE_NAME if it compiles, because
 * vendors' backports defeat any test of the version number.
 */
#ifndef _RINGSIDE_COMPAT_H
#define _RINGSIDE_COMPAT_H

#include <linux/fs.h>
#include <linux/glob.h>
#include <linux/highmem.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/sched/jobctl.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "compat/features.h"

#ifndef HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}

static inline void vm_flags_clear(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags &= ~flags;
}
#endif

/* These kernels flag a memcg-charged page in its map count, so it can be mapped only by PFN. */
#ifdef PG_kmemcg
static inline int rs_insert_pages(struct vm_area_struct *vma, unsigned long address,
				  struct page **pages, unsigned long *count)
{
	int err = 0;

	for (; *count && !err; --*count, address += PAGE_SIZE) {
		err = remap_pfn_range(vma, address, page_to_pfn(*pages++), PAGE_SIZE,
				      vma->vm_page_prot);
		cond_resched();
	}
	return err;
}

#define vm_insert_pages	rs_insert_pages
#endif

#ifndef HAVE_GUP_WITHOUT_VMAS
#define get_user_pages_remote(mm, start, count, flags, pages, locked) \
	get_user_pages_remote(mm, start, count, flags, pages, NULL, locked)
#endif

/* The closest older flag: it may start to read a page in, but never waits for it. */
#ifndef HAVE_FOLL_NOFAULT
#define FOLL_NOFAULT	FOLL_NOWAIT
#endif

#ifndef HAVE_KMAP_LOCAL
#define kmap_local_page	kmap_atomic
#define kunmap_local	kunmap_atomic
#endif

#ifndef HAVE_MEMCPY_FROM_PAGE
static inline void memcpy_from_page(char *to, struct page *page, size_t offset, size_t size)
{
	char *from = kmap_local_page(page);

	memcpy(to, from + offset, size);
	kunmap_local(from);
}
#endif

#ifndef unsafe_memcpy
#define unsafe_memcpy(to, from, size, ...)	memcpy(to, from, size)
#endif

#ifndef memset_after
#define memset_after(object, value, member)					\
	memset((u8 *)(object) + offsetofend(typeof(*(object)), member), value,	\
	       sizeof(*(object)) - offsetofend(typeof(*(object)), member))
#endif

static inline unsigned int rs_task_state(struct task_struct *task)
{
#ifdef HAVE_TASK_STATE
	return READ_ONCE(task->__state);
#else
	return READ_ONCE(task->state);
#endif
}

#ifndef HAVE_TASK_STATE_INDEX
static inline unsigned int __task_state_index(unsigned int state,
					      unsigned int exit_state)
{
	return fls(state == TASK_IDLE ? TASK_REPORT_IDLE :
					(state | exit_state) & TASK_REPORT);
}
#endif

#ifndef HAVE_FIND_GE_PID
static inline struct pid *rs_find_ge_pid(int nr, struct pid_namespace *ns)
{
	return idr_get_next(&ns->idr, &nr);
}

#define find_ge_pid	rs_find_ge_pid
#endif

#ifndef HAVE_INTERRUPT_CONTEXT_LEVEL
static inline unsigned char interrupt_context_level(void)
{
	return in_nmi() ? 3 : hardirq_count() ? 2 : !!in_serving_softirq();
}
#endif

#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(fn) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (fn) })
#define irq_work_is_busy(work)	(atomic_read(&(work)->flags) & IRQ_WORK_BUSY)
#endif

#ifndef HAVE_SYSTEM_DFL_WQ
#define system_dfl_wq	system_unbound_wq
#endif

/* On kernels without this, f_path of an overlay's backing file is already the overlay's path. */
#ifndef HAVE_FILE_USER_PATH
static inline const struct path *file_user_path(struct file *file)
{
	return &file->f_path;
}
#endif

#ifndef HAVE_INODE_GET_MTIME
static inline struct timespec64 inode_get_mtime(const struct inode *inode)
{
	return inode->i_mtime;
}
#endif

/* With page faults disabled. Before 5.17, not every architecture had the quick way. */
static inline bool rs_peek_byte(char *byte, const char *address)
{
#ifdef __get_kernel_nofault
	__get_kernel_nofault(byte, address, char, fault);
	return true;
fault:
	return false;
#else
	return !copy_from_kernel_nofault(byte, address, 1);
#endif
}

/* As get_mm_counter(), for an mm that may have been freed. */
static inline unsigned long rs_peek_rss(struct mm_struct *mm, int member)
{
#ifdef HAVE_RSS_PERCPU
	const void *counter = &mm->rss_stat[member].count;
#else
	const void *counter = &mm->rss_stat.count[member];
#endif
	long pages;

	return copy_from_kernel_nofault(&pages, counter, sizeof(pages)) ? 0 : max(pages, 0L);
}

/* As get_mm_counter(), with what each CPU has yet to add to it. */
static inline unsigned long rs_sum_rss(struct mm_struct *mm, int member)
{
#ifdef HAVE_RSS_PERCPU
	return percpu_counter_sum_positive(&mm->rss_stat[member]);
#else
	return get_mm_counter(mm, member);
#endif
}

#ifdef HAVE_MODULE_MEMORY
#define rs_module_text(module)		((module)->mem[MOD_TEXT].base)
#define rs_module_text_size(module)	((module)->mem[MOD_TEXT].size)
#else
#define rs_module_text(module)		((module)->core_layout.base)
#define rs_module_text_size(module)	((module)->core_layout.text_size)
#endif

/* How many pages this CPU has brought back from swap. With preemption off. */
static inline unsigned long rs_swap_ins(void)
{
	unsigned long count = 0;

#ifdef CONFIG_VM_EVENT_COUNTERS
	count += __this_cpu_read(vm_event_states.event[PSWPIN]);
#ifdef HAVE_ZSWPIN
	count += __this_cpu_read(vm_event_states.event[ZSWPIN]);
#endif
#endif
	return count;
}

#ifndef CONFIG_SMP
#define per_cpu_offset(cpu)	((void)(cpu), 0UL)
#endif

#ifndef module_put_and_kthread_exit
#define module_put_and_kthread_exit	module_put_and_exit
#endif

/* Reads an RCU-protected pointer under rcu_read_lock(), or with preemption off. */
#define rs_dereference(p)	rcu_dereference_check(p, rcu_read_lock_sched_held())

/* Whether the task has finished leaving its CPU. */
static inline bool rs_task_is_off_cpu(struct task_struct *task)
{
#ifdef CONFIG_SMP
	/* Pairs with finish_task(), which follows the switch's tracepoint. */
	return !smp_load_acquire(&task->on_cpu);
#else
	return task != current;
#endif
}

/* Whether it has blocked, but is left on its run queue until it would next be picked. */
static inline bool rs_task_is_delayed(struct task_struct *task)
{
#ifdef HAVE_SCHED_DELAYED
	return READ_ONCE(task->se.sched_delayed);
#else
	return false;
#endif
}

#ifndef TASK_FREEZABLE
#define TASK_FREEZABLE	0
#endif

#ifndef PF_USER_WORKER
#define PF_USER_WORKER	0
#endif

/* By either version of cgroups, or for a suspend. */
static inline bool rs_task_is_frozen(struct task_struct *task, unsigned int state)
{
	/* The freezer counts a stopped task or a vfork's parent as frozen, in whatever cgroup. */
	bool in_cgroup = task->frozen && READ_ONCE(task->jobctl) & JOBCTL_TRAP_FREEZE &&
			 !(state & (__TASK_STOPPED | __TASK_TRACED));

#ifdef TASK_FROZEN
	return in_cgroup || state & TASK_FROZEN;
#else
	return in_cgroup || task->flags & PF_FROZEN;
#endif
}

#ifdef CONFIG_PSI
#define rs_task_in_memstall(task)	((task)->in_memstall)
#else
#define rs_task_in_memstall(task)	((void)(task), false)
#endif

/* Of a task that is off its CPU. */
#ifdef CONFIG_X86_64
#define rs_task_saved_sp(task)	((task)->thread.sp)
#else
#define rs_task_saved_sp(task)	thread_saved_sp(task)
#endif

/* The function to hook if kfree_rcu() can skip kmem_cache_free_bulk(). NULL ends a hook list. */
#ifdef CONFIG_KVFREE_RCU_BATCHED
#define RS_SHEAF_FREE_RCU	"kvfree_call_rcu"
#else
#define RS_SHEAF_FREE_RCU	NULL
#endif

/* A system call's entry points, each of which takes the user's pt_regs. */
#ifdef CONFIG_X86_64
#define RS_SYSCALL_PREFIX	"__x64_sys_"
#else
#define RS_SYSCALL_PREFIX	"__arm64_sys_"
#endif
#ifdef CONFIG_IA32_EMULATION
#define RS_SYSCALL_32_PREFIX	"__ia32_sys_"
#endif

/*
 * Before Linux 6.12, glob_match() lets "[!x]" match the end of a text, and reads on
 * past it. The text that this tries has a second NUL for it to find there.
 */
static inline bool rs_glob_is_safe(const char *glob)
{
	return !strstr(glob, "[!") || !glob_match("[!x]", "\0");
}

#endif
