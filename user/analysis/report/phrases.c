// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>

#include "analysis/report/phrases.h"
#include "base/units.h"

/* A longer chain loses its middle. */
#define LINKS_FIRST 2
#define LINKS_LAST 4

struct phrase {
	GString *text;
	const struct model *model;
	const struct link *first;
	const struct link *link;
	const struct example *example;
	const char *device; /* that the chain ends at, or NULL */
	bool is_last;
	bool is_past; /* "waited", and not "waiting" */
};

#define SAY(p, ...) g_string_append_printf((p)->text, __VA_ARGS__)

/* A thread's name can say little without its program's. */
void phrase_thread(GString *text, const struct model *model,
		   const struct thread *thread)
{
	const struct process *process = thread->process;

	g_string_append_printf(text, "%s[%u]", THREAD_ARGS(model, thread));
	if (thread != process->leader && thread->name != process->name &&
	    process->name)
		g_string_append_printf(text, " of %s",
				       model_text(model, process->name));
	if (process->model != model)
		g_string_append_printf(text, " on %s",
				       machine_name(process->model));
}

static void say_verb(const struct phrase *p, const char *present,
		     const char *past)
{
	g_string_append(p->text, p->is_past ? past : present);
}

static void say_waiting(const struct phrase *p)
{
	say_verb(p, "waiting", "waited");
}

static const char *name_of(const struct phrase *p)
{
	return model_text(p->model, p->example->name);
}

/* @before and @after surround the peer's name, if there is a peer. */
static bool say_peer(const struct phrase *p, const char *before,
		     const char *after)
{
	if (!p->link->peer)
		return false;
	g_string_append(p->text, before);
	phrase_thread(p->text, p->model, p->link->peer);
	g_string_append(p->text, after);
	return true;
}

/* How a wait ended that no thread did. */
static void say_ending(const struct phrase *p)
{
	const struct wait *wait = p->example->wait;

	if (p->example->circle) {
		SAY(p, ", for ");
		phrase_thread(p->text, p->model, p->example->circle);
		SAY(p, ", which was waiting for it in turn");
		return;
	}

	switch (p->example->ending) {
	case ENDING_TIMEOUT:
		/* In a call that we know nothing of, the timer may be the kernel's own. */
		SAY(p, p->link->step->key.kind == WAIT_CALL ?
			       " until its timer fired" :
			       " until that timed out");
		break;
	case ENDING_TIMER:
		SAY(p, " until a timer fired");
		break;
	case ENDING_PACKET:
		SAY(p, " until a packet arrived");
		break;
	case ENDING_SIGNAL:
		SAY(p, " until a signal came");
		break;
	case ENDING_DEVICE:
	case ENDING_INTERRUPT:
		SAY(p, " until an interrupt%s%s came",
		    wait->interrupt ? " of " : "",
		    model_text(p->model, wait->interrupt));
		break;
	case STILL_WAITING:
		SAY(p, " until the trace ended");
		break;
	default:
		break;
	}
}

/* The name of the signal that it died of, if that is one that dumps core; or NULL. */
static const char *crash_of(const struct thread *thread)
{
	const struct fate *fate =
		fate_of(&model_of(thread)->fates, thread->process);
	const char *name = fate->kind == FATE_SIGNALLED ?
				   sigabbrev_np(fate->signal) :
				   NULL;

	return name && !fnmatch("@(SEGV|BUS|ILL|FPE|ABRT|TRAP|QUIT|SYS)", name,
				FNM_EXTMATCH) ?
		       name :
		       NULL;
}

static void say_call(const struct phrase *p)
{
	const char *signal = crash_of(p->example->thread);
	const struct wait_object *object = p->example->object;
	const struct wait *wait = p->example->wait;

	if (wait->place == PLACE_FAULT)
		SAY(p, " in a page fault");
	else if (wait->call)
		SAY(p, " in %s", model_text(p->model, wait->call));
	else if (wait->ending && !wait->place && signal)
		SAY(p, " to dump its core after SIG%s,", signal);
	if (wait->call && object && object->name)
		SAY(p, " on %s%s",
		    p->link->step->has_other_names ? "files such as " : "",
		    model_text(p->model, object->name));
}

static bool is_gil(const struct phrase *p)
{
	return p->example->has_turns &&
	       strstr(model_text(p->model,
				 p->example->thread->process->program),
		      "python");
}

static void say_lock(const struct phrase *p)
{
	enum step_kind kind = p->link->step->key.kind;

	say_waiting(p);
	if (kind == WAIT_KERNEL_LOCK) {
		SAY(p, " for a lock of the kernel's (%s)", name_of(p));
		say_call(p);
	} else if (kind == WAIT_FILE_LOCK) {
		SAY(p, " for the lock on %s",
		    p->example->object && *name_of(p) ? name_of(p) : "a file");
	} else {
		SAY(p, " for %s at %s",
		    is_gil(p) ? "Python's GIL, the lock" : "the lock",
		    name_of(p));
	}

	if (say_peer(p,
		     p->example->ending == ENDING_THREAD ? ", released by " :
							   ", held by ",
		     ""))
		return;
	say_ending(p);
	if (!p->example->wait->owner)
		SAY(p, "; its holder is unknown");
}

static void say_socket(const struct phrase *p)
{
	const struct step_key *key = &p->link->step->key;

	say_waiting(p);
	if (!p->example->object) {
		say_peer(p, " for ", "");
		SAY(p, " in %s", name_of(p));
	} else if (key->is_connecting ||
		   !strcmp(model_text(p->model, p->example->wait->call),
			   "connect")) {
		SAY(p, " to connect to %s", name_of(p));
		say_peer(p, " of ", "");
	} else if (key->is_writing) {
		SAY(p, " to send on %s", *name_of(p) ? name_of(p) : "a socket");
		say_peer(p, ", read by ", "");
	} else if (p->link != p->first && !p->link->peer &&
		   key->ending == ENDING_PACKET &&
		   p->link[-1].step->key.name == key->name) {
		SAY(p, " for the rest of the request");
	} else if (key->role && key->ending == ENDING_TIMEOUT) {
		SAY(p, " in %s with no client to serve",
		    model_text(p->model, p->example->wait->call));
	} else {
		if (!say_peer(p, key->role ? " for its client " : " for ", ""))
			SAY(p, !key->role ? " for an answer" :
			       p->example->object->role == ROLE_LISTENER ?
					    " for clients" :
					    " for its client");
		SAY(p, " on %s", *name_of(p) ? name_of(p) : "a socket");
	}
}

static bool is_by_closing(const struct phrase *p)
{
	return !fnmatch("@(exit*|close*)",
			model_text(p->model, p->example->wait->waker_call),
			FNM_EXTMATCH);
}

static void say_pipe(const struct phrase *p)
{
	const char *name = name_of(p);

	say_waiting(p);
	if (p->link->step->key.is_writing) {
		SAY(p, " to write to %s%s",
		    *name ? "the full pipe " : "a full pipe", name);
		say_peer(p, ", read by ", "");
	} else {
		SAY(p, " to read from %s", *name ? name : "a pipe");
		say_peer(p,
			 is_by_closing(p) ? ", kept open by " : ", written by ",
			 "");
	}
}

static bool is_for_journal(const struct phrase *p)
{
	return !fnmatch("@(jbd2_*|xlog_*|*transaction*|wait_log_commit)",
			name_of(p), FNM_EXTMATCH);
}

static void say_kernel(const struct phrase *p)
{
	say_waiting(p);
	SAY(p, is_for_journal(p) ? " for the journal" : " in the kernel");
	if (*name_of(p))
		SAY(p, " (%s)", name_of(p));
	if (p->link->step->key.parent->key.kind != STEP_FSYNC)
		say_call(p);
	say_peer(p, is_for_journal(p) ? " of " : " for ", "");
}

/* Any wait for I/O ends up on a page or a buffer, so those functions say nothing. */
static void say_disk_call(const struct phrase *p)
{
	const char *function = model_text(p->model, p->example->wait->function);

	if (p->link->step->key.parent->key.kind != STEP_FSYNC)
		say_call(p);
	if (!fnmatch("@(*dirty*|*rq_qos*|*get_tag*)", function, FNM_EXTMATCH))
		SAY(p, ", held back in %s", function);
}

static void say_stop(const struct phrase *p)
{
	const struct fates *fates = &model_of(p->example->thread)->fates;
	const struct example *example = p->example;
	bool is_frozen = p->link->step->key.kind == WAIT_FROZEN;
	const struct stop *stop =
		is_frozen ? freeze_find(fates, p->model->names, example->thread,
					example->start) :
			    stop_find(fates, example->thread, example->start);

	say_verb(p, "", "was ");
	if (example->is_traced) {
		SAY(p, "stopped by its tracer");
		say_peer(p, " ", "");
		return;
	}
	SAY(p, is_frozen ? "frozen" : "stopped");
	if (stop && stop->cgroup)
		SAY(p, " with the cgroup %s",
		    model_text(p->model, stop->cgroup));
	if (stop && stop->signal)
		SAY(p, " by SIG%s", sigabbrev_np(stop->signal) ?: "?");
	if (stop && stop->sender) {
		SAY(p, stop->signal ? " from " : " by ");
		phrase_thread(p->text, p->model, stop->sender);
	}
}

/* A wait of a kind whose object says no more than its call does. */
static void say_plain_wait(const struct phrase *p)
{
	switch (p->link->step->key.kind) {
	case WAIT_TERMINAL:
		SAY(p, " %s the terminal %s",
		    p->link->step->key.is_writing ? "to write to" :
						    "for input from",
		    name_of(p));
		break;
	case WAIT_FUTEX:
		SAY(p, " on a futex%s%s", p->example->object ? " at " : "",
		    p->example->object ? name_of(p) : "");
		break;
	case WAIT_SIGNAL:
		if (!p->link->step->key.is_inferred) {
			SAY(p, " for a signal");
			say_peer(p, " from ", "");
			return;
		}
		G_GNUC_FALLTHROUGH;
	case WAIT_CHILD:
		if (!say_peer(p, " for its child ", ""))
			SAY(p, " for a child");
		return;
	case WAIT_JOIN:
		if (!say_peer(p, " for ", " to end"))
			SAY(p, " for a thread to end");
		return;
	case WAIT_IDLE:
		SAY(p, " for work");
		break;
	default:
		say_call(p);
	}
	say_peer(p, " for ", "");
}

static void say_wait(const struct phrase *p)
{
	enum step_kind kind = p->link->step->key.kind;

	if (kind == WAIT_SOCKET) {
		say_socket(p);
	} else if (kind == WAIT_PIPE) {
		say_pipe(p);
	} else if (kind == WAIT_KERNEL || kind == WAIT_MEMORY) {
		say_kernel(p);
	} else {
		say_waiting(p);
		say_plain_wait(p);
	}

	/* Inside the kernel, only a device's name adds anything. */
	if (!p->link->peer &&
	    (kind < WAIT_MEMORY || p->example->wait->interrupt ||
	     p->example->ending == STILL_WAITING))
		say_ending(p);
}

static void say_shared(const struct phrase *p)
{
	const struct example *example = p->example;

	SAY(p,
	    "was %u%% idle and served at least %u other connection%s meanwhile",
	    example->idle_percent, example->connections,
	    example->connections == 1 ? "" : "s");
	if (example->ending == ENDING_TIMEOUT ||
	    example->ending == ENDING_TIMER)
		SAY(p, ", and went on after a timer");
}

static void say_cpu_wait(const struct phrase *p)
{
	const struct step *step = p->link->step;

	say_waiting(p);
	if (step->key.kind == STEP_CPU_OWN && !(step->cpus & (step->cpus - 1)))
		SAY(p, " for CPU %d", __builtin_ctzll(step->cpus));
	else
		SAY(p, " for a CPU");

	if (step->key.kind == STEP_CPU_OWN)
		SAY(p, " behind threads of the same job");
	else if (step->key.kind == STEP_CPU_IDLE)
		SAY(p, " that was idle");
	else
		say_peer(p, " held by ",
			 p->link->has_other_peers ? " and others" : "");
}

static void say_fsync(const struct phrase *p)
{
	say_waiting(p);
	SAY(p, " for %s of %s%s",
	    p->link->step->count > 1 ? "fsyncs" : "an fsync",
	    *name_of(p) ? name_of(p) : "a file",
	    p->link->step->has_other_names ? " and other files" : "");
}

/* The limit is what to change, so it is named even if reclaim took little time. */
static void say_memory(const struct phrase *p)
{
	const struct step *most = NULL;

	for_each_child(child, p->link->step)
		if (child->key.kind == STEP_RECLAIM &&
		    (!most || child->total > most->total))
			most = child;

	say_verb(p, "short of memory", "was short of memory");
	if (most && most->key.name)
		SAY(p, " at the limit of the cgroup %s",
		    model_text(p->model, most->key.name));
}

static void say_link(const struct phrase *p)
{
	/* Those that need only their words, and maybe their name after them. */
	static const struct {
		const char *present, *past, *before_name;
	} plain[NR_STEP_KINDS] = {
		[STEP_UNKNOWN] = { "unknown", "the trace does not show then" },

		[STEP_RUNNING] = { "running", "was running" },
		[STEP_IN_KERNEL] = { "in the kernel", "in the kernel" },
		[STEP_IN_CALL] = { "in", "in", " " },
		[STEP_FAULTS] = { "handling page faults",
				  "handled page faults" },
		[STEP_RECLAIM] = { "reclaiming", "reclaimed" },
		[STEP_SWAP] = { "swapping in", "swapped in" },
		[STEP_INTERRUPTS] = { "kept from running by interrupts",
				      "was kept from running by interrupts",
				      " of " },
		[STEP_HYPERVISOR] = { "kept from running by the hypervisor",
				      "was kept from running by the hypervisor" },
		[STEP_CPU] = { "waiting for a CPU", "waited for a CPU" },
		[STEP_CPU_BUDGET] = { "throttled by its real-time budget",
				      "was throttled by its real-time budget" },
		[STEP_QUOTA] = { "throttled by the CPU quota",
				 "was throttled by the CPU quota", " of " },
	};
	enum step_kind kind = p->link->step->key.kind;

	switch (kind) {
	case WAIT_LOCK:
	case WAIT_FILE_LOCK:
	case WAIT_KERNEL_LOCK:
		return say_lock(p);
	case WAIT_STOPPED:
	case WAIT_FROZEN:
		return say_stop(p);
	case WAIT_TIMER:
		say_verb(p, "sleeping", "slept");
		say_peer(p, " between polls of its child ", "");
		return;
	case WAIT_DISK:
		say_waiting(p);
		SAY(p, p->device ? " for the disk (%s)" : " for the disk%s",
		    p->device ?: "");
		say_disk_call(p);
		say_peer(p, ", served by ", "");
		return;
	case STEP_MEMORY:
		return say_memory(p);
	case STEP_FSYNC:
		return say_fsync(p);
	case STEP_SHARED:
		return say_shared(p);
	case STEP_CPU_RIVALS ... STEP_CPU_IDLE:
		return say_cpu_wait(p);
	case STEP_SERIAL:
		SAY(p, "is a serial step: nothing else of the job ran %s",
		    p->is_last ? "beside it" : "while it");
		return;
	default:
		break;
	}

	if (!plain[kind].present)
		return say_wait(p);
	say_verb(p, plain[kind].present, plain[kind].past);
	if (plain[kind].before_name && *name_of(p))
		SAY(p, "%s%s", plain[kind].before_name, name_of(p));
}

static bool is_subject(const struct explanation *e, const struct link *link)
{
	if (!link->thread || e->kind == SUBJECT_REQUESTS)
		return true;
	if (e->kind == SUBJECT_MACHINE || link->has_other_threads)
		return false;
	return e->kind == SUBJECT_TASKS ? e->nr_threads == 1 :
					  link->thread->name == e->thread->name;
}

/* Says whose time it was, unless that is the subject's own. */
static void say_first(struct phrase *p, const struct explanation *e)
{
	enum step_kind kind = p->link->step->key.kind;

	if (is_subject(e, p->link) && kind != STEP_SERIAL &&
	    kind != STEP_SHARED)
		return;
	phrase_thread(p->text, p->model, p->link->thread);
	SAY(p,
	    p->link->has_other_threads || (e->kind != SUBJECT_COMMAND &&
					   p->link->step->has_other_threads) ?
		    " and others " :
		    " ");
}

/* Joins a link to the one before, which is about the same thread or else its peer. */
static void say_joint(struct phrase *p, const struct link *before)
{
	const struct thread *thread = p->link->thread;

	p->is_past = before->peer || before->step->key.kind == STEP_SERIAL;
	if (!before->peer) {
		SAY(p, p->is_past ? " " : ", ");
		return;
	}

	if (before->step->key.is_inferred)
		SAY(p, " (inferred)");
	SAY(p, ", which ");
	if (thread && thread != before->peer) {
		SAY(p, "waited for ");
		phrase_thread(p->text, p->model, thread);
		SAY(p, ", which ");
	}
}

static void say_gap(struct phrase *p)
{
	SAY(p, ", and so on to ");
	if (p->link->thread)
		phrase_thread(p->text, p->model, p->link->thread);
	else
		SAY(p, "a thread");
	SAY(p, ", which ");
	p->is_past = true;
}

/* A detail that is only a part of what came before says how much. */
static void say_with_amount(const struct phrase *p, int64_t *before)
{
	int64_t total = MIN(p->link->step->total, *before);
	double percent = 100 * (double)total / (double)MAX(*before, 1);

	if (p->link->is_detail && !p->is_past && percent >= 80)
		SAY(p, "mostly ");
	say_link(p);
	if (p->link->is_detail && percent < 80)
		SAY(p, " (%.0f%% of that)", percent);
	*before = total;
}

static bool is_left_out(const struct cause *cause, unsigned int i)
{
	unsigned int next = i + 1;

	if (cause->chain[i].step->key.kind == STEP_MORE)
		return true;
	/* The gap must end at a peer, where a new thread's story begins. */
	while (next < cause->length && !cause->chain[next - 1].peer)
		next++;
	return i >= LINKS_FIRST && next + LINKS_LAST <= cause->length &&
	       (cause->chain[i - 1].peer || is_left_out(cause, i - 1));
}

void phrase_chain(GString *text, const struct explanation *e,
		  const struct cause *cause, const char *device)
{
	struct phrase p = { text, e->habits.model, cause->chain, cause->chain,
			    .device = device };
	int64_t amount = cause->total;
	bool follows_gap = false;
	/* A step that waits is news for what it waits for, and not for being serial. */
	unsigned int first = cause->chain->step->key.kind == STEP_SERIAL &&
			     cause->verdict != VERDICT_SERIAL &&
			     cause->length > 1;

	for (unsigned int i = first; i < cause->length; i++) {
		p.link = &cause->chain[i];
		p.example = &p.link->step->example;
		p.is_last = i + 1 == cause->length;
		if (is_left_out(cause, i)) {
			follows_gap = true;
			continue;
		}

		if (follows_gap)
			say_gap(&p);
		else if (i > first)
			say_joint(&p, p.link - 1);
		else
			say_first(&p, e);
		follows_gap = false;
		say_with_amount(&p, &amount);
	}
	if (p.link->peer && p.link->step->key.is_inferred)
		SAY(&p, " (inferred)");
}

void phrase_wait(GString *text, const struct model *model,
		 const struct waiting *waiting)
{
	const struct wait_object *object = waiting->class.object;
	const char *name = object ? model_text(model, object->name) : "";

	if (waiting->class.kind == WAIT_JOIN)
		g_string_append(text, "for the end of");
	else if (waiting->class.kind == WAIT_FILE_LOCK)
		g_string_append_printf(text, "for the lock on %s",
				       *name ? name : "a file");
	else
		g_string_append_printf(text, "%s%s%s",
				       waiting->class.kind == WAIT_LOCK ?
					       "for the lock" :
					       "on the futex",
				       *name ? " at " : "", name);

	if (!waiting->wait->owner)
		return;
	g_string_append(text,
			waiting->class.kind == WAIT_JOIN ? " " : ", held by ");
	phrase_thread(text, model, waiting->wait->owner);
}

const char *report_place(const struct model *model, uint32_t state)
{
	uint32_t function = state_function(model, state);

	return function				 ? model_text(model, function) :
	       state_in(state) == STATE_RUNNING	 ? "running" :
	       state_in(state) == STATE_UNKNOWN	 ? "unknown" :
	       state_wants_cpu(state_in(state))	 ? "waiting for a CPU" :
	       state_is_blocked(state_in(state)) ? "blocked" :
						   "asleep";
}
