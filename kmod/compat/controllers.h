/* SPDX-License-Identifier: GPL-2.0-only */
/* The CPU and memory controllers of cgroups, either of which a kernel may lack. */
#ifndef _RINGSIDE_COMPAT_CONTROLLERS_H
#define _RINGSIDE_COMPAT_CONTROLLERS_H

#include <linux/memcontrol.h>

#define RS_NO_CONTROLLER	CGROUP_SUBSYS_COUNT

#ifdef CONFIG_CGROUP_SCHED
#define RS_CPU_CONTROLLER	cpu_cgrp_id
#else
#define RS_CPU_CONTROLLER	RS_NO_CONTROLLER
#endif

#ifdef CONFIG_FAIR_GROUP_SCHED
#define rs_task_queue(task)	READ_ONCE((task)->se.cfs_rq)
#else
#define rs_task_queue(task)	((void)(task), NULL)
#endif

#ifdef CONFIG_MEMCG
#define RS_MEMORY_CONTROLLER	memory_cgrp_id
#define rs_memcg_css(memcg)	((memcg) ? &(memcg)->css : NULL)
#define rs_css_memory(css)	(&mem_cgroup_from_css(css)->memory)
/* Only in a v1 hierarchy. */
#define rs_css_memory_and_swap(css)	(&mem_cgroup_from_css(css)->memsw)
#else
#define RS_MEMORY_CONTROLLER	RS_NO_CONTROLLER
#define rs_memcg_css(memcg)	((struct cgroup_subsys_state *)(memcg))
#define rs_css_memory(css)	((struct page_counter *)(css))
#define rs_css_memory_and_swap	rs_css_memory
#endif

#endif
