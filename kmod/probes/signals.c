// SPDX-License-Identifier: GPL-2.0-only
/* Who tells a task to end or to stop, with a signal or through the freezer. */

#include <trace/events/cgroup.h>
#include <trace/events/signal.h>

#include "cgroup.h"
#include "probe.h"

/* A program often catches these, tidies up, and then ends or stops after all. */
#define RS_REQUESTS	(sigmask(SIGHUP) | sigmask(SIGINT) | sigmask(SIGQUIT) | \
			 sigmask(SIGTERM) | sigmask(SIGTSTP))

/* Runtimes and shells take floods of harmless signals. The caller holds the siglock. */
static bool can_end_or_stop(struct task_struct *task, int sig)
{
	if (sig_kernel_only(sig) || siginmask(sig, RS_REQUESTS))
		return true;

	return !sig_kernel_ignore(sig) &&
	       rs_dereference(task->sighand)->action[sig - 1].sa.sa_handler == SIG_DFL &&
	       !sigismember(&task->blocked, sig) && !sigismember(&task->real_blocked, sig);
}

RS_DEFINE_PROBE(probe_signal, HOT,
		TP_PROTO(int sig, struct kernel_siginfo *info, struct task_struct *task,
			 int group, int result),
		TP_ARGS(sig, info, task, group, result))
{
	struct ringside_signal_sent *record;

	if ((result != TRACE_SIGNAL_DELIVERED && result != TRACE_SIGNAL_LOSE_INFO) ||
	    !can_end_or_stop(task, sig))
		return;

	record = rs_ring_reserve_event(ring, RINGSIDE_REC_signal_sent, sizeof(*record));
	if (record) {
		record->pid = task->pid;
		record->sig = sig;
		record->code = info == SEND_SIG_NOINFO ? SI_USER :
			       info == SEND_SIG_PRIV ? SI_KERNEL : info->si_code;
	}
}

RS_DEFINE_PROBE(probe_freeze, DETAIL,
		TP_PROTO(struct cgroup *cgroup, const char *path), TP_ARGS(cgroup, path))
{
	struct ringside_freeze *record;

	/* It also fires for each descendant. */
	if (!cgroup->freezer.freeze)
		return;

	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_FREEZE, sizeof(*record));
	if (record)
		record->cgroup = rs_cgroup_id(cgroup);
}

RS_DEFINE_SOURCES(signal_sent, RS_TRACEPOINT(signal_generate, probe_signal));
RS_DEFINE_SOURCES(freezer, RS_TRACEPOINT(cgroup_freeze, probe_freeze));
