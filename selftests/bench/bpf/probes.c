// SPDX-License-Identifier: GPL-2.0-only
/*
 * As light as such a program can be: records are built in place, nobody is ever
 * woken, and there is one buffer, so no map is looked up. That buffer's lock
 * would be contended on a real machine, which a count of instructions ignores.
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "event.h"

struct thread_info {
	__u32 cpu;
} __attribute__((preserve_access_index));

struct task_struct {
	struct thread_info thread_info;
	int prio;
	int pid;
	int exit_state;
} __attribute__((preserve_access_index));

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} events SEC(".maps");

__u64 lost;

static __always_inline int submit(struct task_struct *task, __u16 detail)
{
	struct event *event = bpf_ringbuf_reserve(&events, sizeof(*event), 0);

	if (!event) {
		__sync_fetch_and_add(&lost, 1);
		return 0;
	}

	event->time = bpf_ktime_get_boot_ns();
	event->task = task->pid << 8 | (__u8)task->prio;
	event->cpu = bpf_get_smp_processor_id();
	event->detail = detail;
	bpf_ringbuf_submit(event, BPF_RB_NO_WAKEUP);
	return 0;
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, _Bool preempt, struct task_struct *prev,
	     struct task_struct *next, unsigned int prev_state)
{
	return submit(next, preempt ? PREEMPTED :
				      (prev_state | prev->exit_state) &
					      (PREEMPTED - 1));
}

SEC("tp_btf/sched_waking")
int BPF_PROG(on_waking, struct task_struct *task)
{
	return submit(task, WAKING | task->thread_info.cpu);
}

char LICENSE[] SEC("license") = "GPL";
