// SPDX-License-Identifier: GPL-2.0-only
/* Fills in how processes ended, and who stopped or froze them. */

#include <signal.h>
#include <sys/wait.h>

#include "analysis/load/loader.h"
#include "wire/vocabulary.h"

/* The results of signal_generate with which a signal has become pending. */
#define SIGNAL_DELIVERED 0
#define SIGNAL_LOSE_INFO 4

/* What a process has been sent. */
struct signals {
	struct thread *senders[NSIG];
	bool has_had[NSIG];
	struct thread *killer; /* for which the kernel sent a SIGKILL, or NULL */
};

GHashTable *fates_signals_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

/* A new one is zeroed. */
static void *entry_of(GHashTable *table, struct process *process, size_t size)
{
	void *entry = g_hash_table_lookup(table, process);

	if (!entry) {
		entry = g_malloc0(size);
		g_hash_table_insert(table, process, entry);
	}
	return entry;
}

static struct fate *fate_for(struct loader *l, struct process *process)
{
	return entry_of(l->model->fates.ends, process, sizeof(struct fate));
}

static struct process *target_of(struct loader *l,
				 const struct trace_event *event)
{
	return tracker_thread(l->tracker, event_number(event, "pid"))->process;
}

static struct thread *running(struct loader *l, const struct trace_event *event)
{
	return event->tid ? tracker_thread(l->tracker, event->tid) : NULL;
}

static void add_stop(GHashTable *table, void *key, struct stop stop)
{
	GArray *stops = g_hash_table_lookup(table, key);

	if (!stops) {
		stops = g_array_new(FALSE, FALSE, sizeof(stop));
		g_hash_table_insert(table, key, stops);
	}
	g_array_append_val(stops, stop);
}

static bool is_stop(int64_t sig)
{
	return sig == SIGSTOP || sig == SIGTSTP || sig == SIGTTIN ||
	       sig == SIGTTOU;
}

/* With any other code, the signal is the kernel's, and the running thread may be a bystander. */
static bool is_from_thread(int64_t code)
{
	return code == SI_USER || code == SI_TKILL || code == SI_QUEUE;
}

/* A program that catches a signal often sends it to itself again, after tidying up. */
static struct thread *note_sender(struct signals *signals, int sig,
				  struct thread *sender,
				  const struct process *target)
{
	bool is_echo = sender && sender->process == target && sig != SIGKILL &&
		       sig != SIGSTOP && signals->has_had[sig];

	if (!is_echo)
		signals->senders[sig] = sender;
	signals->has_had[sig] = true;
	return signals->senders[sig];
}

void fates_follow_signal(struct loader *l, const struct trace_event *event)
{
	int64_t sig = event_number(event, "sig"),
		result = event_number(event, "result");
	bool has_sender = is_from_thread(event_number(event, "code"));
	struct process *target = target_of(l, event);
	struct signals *signals;
	struct thread *sender;

	l->has_signals = true;
	if (sig <= 0 || sig >= NSIG || sig == SIGCHLD || !target->id ||
	    (result != SIGNAL_DELIVERED && result != SIGNAL_LOSE_INFO))
		return;

	signals = entry_of(l->signals, target, sizeof(*signals));
	sender = note_sender(signals, (int)sig,
			     has_sender ? running(l, event) : NULL, target);
	if (is_stop(sig))
		add_stop(l->model->fates.stops, target,
			 (struct stop){ event->time, sender, (int)sig, 0 });

	/* It cannot survive this, whether or not the trace has its exit. */
	if (sig == SIGKILL && !fate_for(l, target)->kind) {
		signals->killer = has_sender ? NULL : running(l, event);
		*fate_for(l, target) =
			(struct fate){ FATE_SIGNALLED, event->time,
				       .signal = SIGKILL, .sender = sender };
	}
}

void fates_follow_exit(struct loader *l, const struct trace_event *event)
{
	struct process *process =
		tracker_thread(l->tracker, event->tid)->process;
	const struct signals *signals =
		g_hash_table_lookup(l->signals, process);
	int status = (int)event_number(event, ARG_STATUS),
	    sig = WTERMSIG(status);
	struct fate *fate = fate_for(l, process);

	if (WIFEXITED(status))
		*fate = (struct fate){ FATE_EXITED,
				       .exit_code = WEXITSTATUS(status) };
	else if (sig != fate->signal)
		*fate = (struct fate){ FATE_SIGNALLED, .signal = sig,
				       .sender = signals && sig < NSIG ?
							 signals->senders[sig] :
							 NULL };
	fate->time = event->time;
}

static void add_oom_kill(struct loader *l, struct oom_kill draft)
{
	struct oom_kill *kill = g_memdup2(&draft, sizeof(draft));

	g_ptr_array_add(l->model->fates.oom_kills, kill);
	*fate_for(l, kill->victim) = (struct fate){ FATE_OOM_KILLED, kill->time,
						    .signal = SIGKILL,
						    .oom_kill = kill };
}

void fates_follow_oom_kill(struct loader *l, const struct trace_event *event)
{
	uint32_t cgroup = names_id(l->names, event_text(event, ARG_CGROUP));

	add_oom_kill(l, (struct oom_kill){
				.time = event->time,
				.victim = target_of(l, event),
				.allocator = running(l, event),
				.resident = event_number(event, ARG_RESIDENT),
				.limit = event_number(event, ARG_LIMIT),
				.cgroup = cgroup,
				.scope = cgroup ? OOM_CGROUP : OOM_MACHINE,
			});
}

/*
 * The kernel also marks a task that was dying anyway, to speed it on its way. Where
 * the trace has signals, a true victim has just been sent a SIGKILL by the same thread.
 */
static bool is_killed_now(struct loader *l, struct process *victim,
			  const struct thread *by)
{
	const struct signals *signals = g_hash_table_lookup(l->signals, victim);
	enum fate_kind kind = fate_of(&l->model->fates, victim)->kind;

	if (kind == FATE_SIGNALLED)
		return signals && by && signals->killer == by;
	return kind == FATE_UNKNOWN && victim->end < 0 && !l->has_signals;
}

/* Under memory.oom.group, only the first of a cgroup's victims has an event of ours. */
void fates_follow_victim(struct loader *l, const struct trace_event *event)
{
	const GPtrArray *kills = l->model->fates.oom_kills;
	const struct oom_kill *last =
		kills->len ? kills->pdata[kills->len - 1] : NULL;
	struct oom_kill kill = { .time = event->time,
				 .victim = target_of(l, event),
				 .allocator = running(l, event) };

	if (!kill.victim->id || !is_killed_now(l, kill.victim, kill.allocator))
		return;

	if (last && last->allocator == kill.allocator) {
		kill.limit = last->limit;
		kill.cgroup = last->cgroup;
		kill.scope = last->scope;
	}
	add_oom_kill(l, kill);
}

void fates_follow_freeze(struct loader *l, const struct trace_event *event)
{
	uint32_t cgroup = names_id(l->names, event_text(event, ARG_PATH));

	if (cgroup)
		add_stop(l->model->fates.freezes, GUINT_TO_POINTER(cgroup),
			 (struct stop){ event->time, running(l, event), 0,
					cgroup });
}
