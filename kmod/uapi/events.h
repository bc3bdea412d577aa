/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * Every event of the fast lane, declared once. Ids, names, groups, record layouts
 * and their decoding are all made from this table, by files that define some of
 * these macros and then include it. So it has no include guard.
 *
 *	RINGSIDE_EVENT(subsystem, name, flags, groups, summary)
 *
 * is an event whose records are laid out in records.h and have their own decoder.
 * Without a summary it is a part of a filter, a trigger or a profile, and users
 * do not choose it by name.
 *
 *	RINGSIDE_PLAIN_EVENT(subsystem, name, flags, groups, summary, fields)
 *
 * is an event with one record of fixed size. It needs only this entry and an
 * RS_DEFINE_EVENT() in probes/. Its fields have the names that tracefs gives them:
 *
 *	RINGSIDE_NUMBER(type, name)
 *	RINGSIDE_TEXT(name, size)
 *	RINGSIDE_FUNCTION(name)		a kernel address, which is written as a name
 *
 * Probes are attached in the order of the table, which has three rules. Identity
 * comes first, so that every task in a later record has a name. Hooks are slow to
 * attach, so they come before anything that could fill a ring. And an exit event
 * comes before its entry event, so that every recorded entry has its exit.
 */
#ifndef RINGSIDE_EVENT
#define RINGSIDE_EVENT(subsystem, name, flags, groups, summary)
#endif
#ifndef RINGSIDE_PLAIN_EVENT
#define RINGSIDE_PLAIN_EVENT(subsystem, name, flags, groups, summary, fields) \
	RINGSIDE_EVENT(subsystem, name, flags, groups, summary)
#endif

RINGSIDE_EVENT(ringside, filter, RINGSIDE_SWITCHES, "", NULL)

RINGSIDE_EVENT(ringside, modules, RINGSIDE_ALWAYS, "", NULL)
RINGSIDE_EVENT(task, task_cgroup, RINGSIDE_ALWAYS, "", "the cgroup that a task is in")
RINGSIDE_EVENT(sched, sched_process_free, RINGSIDE_ALWAYS, "", "an ended task is released")
RINGSIDE_EVENT(sched, sched_process_exit, RINGSIDE_ALWAYS, "", "a task ends")
RINGSIDE_EVENT(task, task_rename, RINGSIDE_ALWAYS, "", "a task changes its name")
RINGSIDE_EVENT(sched, sched_process_exec, RINGSIDE_ALWAYS, "", "a task runs a new program")
RINGSIDE_EVENT(task, task_newtask, RINGSIDE_ALWAYS, "", "a process or thread is created")

RINGSIDE_EVENT(ringside, file_names, 0, "", "the paths of the inodes in other events")
RINGSIDE_EVENT(ringside, fsync, 0, "@default @fs @io", "a slice for each fsync")
RINGSIDE_EVENT(ringside, cpu_throttle, 0, "@default @cgroup", "a cgroup has spent its CPU quota")
RINGSIDE_EVENT(ringside, oom_kill, 0, "@default @memory", "whose limit an OOM kill is for")
RINGSIDE_PLAIN_EVENT(ringside, file_write, RINGSIDE_FILTERED, "@fs",
		     "a write for which the file system has no event",
		     RINGSIDE_NUMBER(__u64, dev)
		     RINGSIDE_NUMBER(__u64, ino)
		     RINGSIDE_NUMBER(__s64, pos)
		     RINGSIDE_NUMBER(__u64, len)
		     RINGSIDE_NUMBER(__u8, direct))
RINGSIDE_EVENT(ringside, bpf_programs, 0, "", NULL)
RINGSIDE_EVENT(ringside, mappings, 0, "", NULL)
RINGSIDE_EVENT(ringside, malloc, 0, "", NULL)
RINGSIDE_EVENT(ringside, slab, 0, "", NULL)
RINGSIDE_EVENT(ringside, exec_arguments, 0, "", NULL)
RINGSIDE_EVENT(ringside, functions, 0, "", NULL)

RINGSIDE_EVENT(ringside, waits, 0, "@default @sched", "what each wait is for, and what ends it")
RINGSIDE_EVENT(sched, sched_switch, 0, "@default @sched", "a CPU changes task")
RINGSIDE_EVENT(sched, sched_waking, 0, "@default @sched", "a task or an interrupt wakes a task")
RINGSIDE_EVENT(sched, sched_wakeup, 0, "@sched", "a woken task joins a run queue")
RINGSIDE_EVENT(sched, sched_blocked_reason, 0, "@default @sched",
	       "why a task waits uninterruptibly")
RINGSIDE_PLAIN_EVENT(sched, sched_migrate_task, 0, "@sched", "a task moves to another CPU",
		     RINGSIDE_TEXT(comm, RINGSIDE_COMM_SIZE)
		     RINGSIDE_NUMBER(__s32, pid)
		     RINGSIDE_NUMBER(__s32, prio)
		     RINGSIDE_NUMBER(__s32, orig_cpu)
		     RINGSIDE_NUMBER(__s32, dest_cpu))
RINGSIDE_PLAIN_EVENT(sched, sched_cpu_hotplug, 0, "@sched", "a CPU comes or goes",
		     RINGSIDE_NUMBER(__u32, affected_cpu)
		     RINGSIDE_NUMBER(__s32, error)
		     RINGSIDE_NUMBER(__u8, status))
RINGSIDE_EVENT(ringside, off_cpu, RINGSIDE_SWITCHES, "", NULL)
RINGSIDE_EVENT(ringside, wait_triggers, RINGSIDE_SWITCHES, "", NULL)
RINGSIDE_EVENT(ringside, kind_triggers, 0, "", NULL)
RINGSIDE_EVENT(ringside, fate_triggers, 0, "", NULL)
RINGSIDE_EVENT(ringside, span_triggers, 0, "", NULL)

RINGSIDE_EVENT(block, block_rq_complete, 0, "@default @io", "a device finishes a request")
RINGSIDE_EVENT(block, block_rq_issue, 0, "@default @io", "a request goes to its device")
RINGSIDE_EVENT(block, block_rq_insert, 0, "@default @io", "a request joins a device's queue")
RINGSIDE_EVENT(ringside, block_requests, 0, "@default @io", "a slice for each block request")

RINGSIDE_PLAIN_EVENT(exceptions, page_fault_user, RINGSIDE_FILTERED, "@memory",
		     "a program takes a page fault",
		     RINGSIDE_NUMBER(__u64, address)
		     RINGSIDE_FUNCTION(ip)
		     RINGSIDE_NUMBER(__u64, error_code))
RINGSIDE_PLAIN_EVENT(exceptions, page_fault_kernel, RINGSIDE_FILTERED, "@memory",
		     "the kernel takes a page fault",
		     RINGSIDE_NUMBER(__u64, address)
		     RINGSIDE_FUNCTION(ip)
		     RINGSIDE_NUMBER(__u64, error_code))
RINGSIDE_PLAIN_EVENT(lowmemorykiller, lowmemory_kill, 0, "@default @memory",
		     "the OOM killer picks a victim",
		     RINGSIDE_NUMBER(__u32, pid)
		     RINGSIDE_TEXT(comm, RINGSIDE_COMM_SIZE)
		     RINGSIDE_NUMBER(__u64, pagecache_size)
		     RINGSIDE_NUMBER(__u64, free))

RINGSIDE_EVENT(ringside, memory_limit, 0, "@default @memory", "whose limit a task reclaims for")
RINGSIDE_PLAIN_EVENT(vmscan, mm_vmscan_direct_reclaim_end, RINGSIDE_FILTERED, "@default @memory",
		     "a task has reclaimed memory for the machine",
		     RINGSIDE_NUMBER(__u64, nr_reclaimed))
RINGSIDE_PLAIN_EVENT(vmscan, mm_vmscan_direct_reclaim_begin, RINGSIDE_FILTERED, "@default @memory",
		     "a task must reclaim memory for the machine",
		     RINGSIDE_NUMBER(__u8, order)
		     RINGSIDE_NUMBER(__u32, gfp_flags))
RINGSIDE_PLAIN_EVENT(vmscan, mm_vmscan_memcg_reclaim_end, RINGSIDE_FILTERED, "@default @memory",
		     "a task has reclaimed memory for a cgroup",
		     RINGSIDE_NUMBER(__u64, nr_reclaimed))
RINGSIDE_PLAIN_EVENT(vmscan, mm_vmscan_memcg_reclaim_begin, RINGSIDE_FILTERED, "@default @memory",
		     "a task must reclaim memory for a cgroup",
		     RINGSIDE_NUMBER(__u8, order)
		     RINGSIDE_NUMBER(__u32, gfp_flags))

RINGSIDE_EVENT(ringside, detours, 0, "@default", "samples of what takes a running task's time")
RINGSIDE_EVENT(ringside, freezer, 0, "@default @cgroup", "a cgroup is told to freeze")
RINGSIDE_PLAIN_EVENT(ringside, signal_sent, 0, "@default",
		     "a signal that can end or stop a task is sent",
		     RINGSIDE_NUMBER(__s32, pid)
		     RINGSIDE_NUMBER(__s32, sig)
		     RINGSIDE_NUMBER(__s32, code))

RINGSIDE_PLAIN_EVENT(power, cpu_frequency, 0, "@default @power", "a CPU changes its frequency",
		     RINGSIDE_NUMBER(__u32, state)
		     RINGSIDE_NUMBER(__u32, cpu_id)
		     RINGSIDE_NUMBER(__u32, old_state))
RINGSIDE_PLAIN_EVENT(power, cpu_frequency_limits, 0, "@default @power",
		     "the range of frequencies changes",
		     RINGSIDE_NUMBER(__u32, min_freq)
		     RINGSIDE_NUMBER(__u32, max_freq)
		     RINGSIDE_NUMBER(__u32, cpu_id)
		     RINGSIDE_NUMBER(__u32, old_min_freq)
		     RINGSIDE_NUMBER(__u32, old_max_freq))
RINGSIDE_EVENT(power, cpu_idle, 0, "@default @power", "a CPU enters or leaves an idle state")

RINGSIDE_PLAIN_EVENT(irq, irq_handler_exit, RINGSIDE_FILTERED, "@irq",
		     "an interrupt handler ends",
		     RINGSIDE_NUMBER(__s32, irq)
		     RINGSIDE_NUMBER(__u8, ret))
RINGSIDE_PLAIN_EVENT(irq, irq_handler_entry, RINGSIDE_FILTERED, "@irq",
		     "an interrupt handler begins",
		     RINGSIDE_NUMBER(__s32, irq)
		     RINGSIDE_TEXT(name, 40))
RINGSIDE_PLAIN_EVENT(irq, softirq_exit, RINGSIDE_FILTERED, "@irq", "a soft interrupt ends",
		     RINGSIDE_NUMBER(__u8, vec))
RINGSIDE_PLAIN_EVENT(irq, softirq_entry, RINGSIDE_FILTERED, "@irq", "a soft interrupt begins",
		     RINGSIDE_NUMBER(__u8, vec))
RINGSIDE_PLAIN_EVENT(irq, softirq_raise, RINGSIDE_FILTERED, "@irq",
		     "a soft interrupt is asked for",
		     RINGSIDE_NUMBER(__u8, vec))
RINGSIDE_PLAIN_EVENT(workqueue, workqueue_execute_end, RINGSIDE_FILTERED, "@irq",
		     "a work item ends",
		     RINGSIDE_NUMBER(__u64, work)
		     RINGSIDE_FUNCTION(function))
RINGSIDE_PLAIN_EVENT(workqueue, workqueue_execute_start, RINGSIDE_FILTERED, "@irq",
		     "a work item begins",
		     RINGSIDE_NUMBER(__u64, work)
		     RINGSIDE_FUNCTION(function))

RINGSIDE_EVENT(ftrace, print, 0, "@default", "a program writes to trace_marker")

RINGSIDE_EVENT(ringside, calls, 0, "", NULL)
RINGSIDE_EVENT(raw_syscalls, sys_exit, 0, "@syscalls", "a system call returns")
RINGSIDE_EVENT(raw_syscalls, sys_enter, 0, "@syscalls", "a system call begins")

#undef RINGSIDE_EVENT
#undef RINGSIDE_PLAIN_EVENT
#undef RINGSIDE_NUMBER
#undef RINGSIDE_TEXT
#undef RINGSIDE_FUNCTION
