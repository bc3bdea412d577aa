// SPDX-License-Identifier: GPL-2.0-only
/* The triggers for a process that ends badly: it crashes, fails, or is killed for its memory. */

#include <linux/oom.h>
#include <trace/events/oom.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>

#include "probes/task.h"
#include "probes/trigger.h"

/* To end by one of these is to do as one was told. systemd has the same list. */
#define RS_CLEAN_SIGNALS	(sigmask(SIGHUP) | sigmask(SIGINT) | sigmask(SIGTERM) | \
				 sigmask(SIGPIPE))

static void try_fate(struct rs_tracer *tr, enum ringside_trigger_kind kind,
		     struct task_struct *task, u32 status)
{
	char name[TASK_COMM_LEN] = "";

	if (!(tr->config.triggers.kinds & BIT(kind)) || !pid_alive(task) ||
	    rs_filter_is_bystander(&tr->config.filter, task))
		return;

	memcpy(name, task->group_leader->comm, sizeof(name) - 1);
	if (rs_trigger_match(tr, kind, name))
		rs_trigger_fire(tr, task, &(struct rs_firing){ kind, .status = status });
}

/* Not at the exit, since writing the core first can take longer than the history is. */
RS_DEFINE_PROBE(probe_deliver, IDENTITY,
		TP_PROTO(int sig, struct kernel_siginfo *info, struct k_sigaction *action),
		TP_ARGS(sig, info, action))
{
	if (sig_kernel_coredump(sig) && action->sa.sa_handler == SIG_DFL &&
	    !(current->signal->flags & SIGNAL_UNKILLABLE))
		try_fate(tr, RINGSIDE_TRIGGER_CRASH, current, sig);
}

/* Where the tracepoint lacks group_dead, several threads can each find that they are the last. */
static bool is_first_to_tell(struct rs_tracer *tr, const struct task_struct *task)
{
	u32 process = task->tgid ^ (u32)task->group_leader->start_time;

	return xchg(&tr->exited[task->tgid % ARRAY_SIZE(tr->exited)], process) != process;
}

RS_DEFINE_COMPAT_PROBE(sched_process_exit, probe_exit, IDENTITY,
		       TP_PROTO(struct task_struct *task, bool group_dead),
		       TP_ARGS(task, group_dead))
{
	u32 status = group_dead && !(task->flags & PF_KTHREAD) ? rs_task_exit_status(task) : 0;
	int sig = status & 0x7f;

	if (status && !siginmask(sig, RS_CLEAN_SIGNALS) && is_first_to_tell(tr, task))
		try_fate(tr, RINGSIDE_TRIGGER_EXIT, task, status);
}

RS_DEFINE_COMPAT_PROBE(mark_victim, probe_victim, IDENTITY,
		       TP_PROTO(struct task_struct *task), TP_ARGS(task))
{
	try_fate(tr, RINGSIDE_TRIGGER_OOM, task, SIGKILL);
}

RS_DEFINE_SOURCES(fate_triggers, RS_TRACEPOINT(signal_deliver, probe_deliver),
		  RS_TRACEPOINT(sched_process_exit, probe_exit),
		  RS_TRACEPOINT(mark_victim, probe_victim));
