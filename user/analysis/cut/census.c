// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/cut/census.h"
#include "analysis/cut/kernel_events.h"
#include "analysis/load/loader.h"
#include "analysis/splice/splice.h"
#include "wire/vocabulary.h"

#define PACKET(name) TracePacket_##name##_tag

struct holder {
	int64_t since;
	struct thread *thread;
};

struct taking {
	struct census *census;
	const struct chain *chain;
	bool has_tasks;
	struct outlet outlet;
	struct steps *steps;
	GByteArray *draft;
	GHashTable *comms;	  /* by tid, its name in a switch */
	struct names *comm_names; /* as there is no model yet */
	struct tracker *tracker;
	unsigned int noted; /* threads */
};

static void sift_bundle(struct taking *t, struct proto bundle)
{
	static const char *const identity[] = { "task_", "sched_process_",
						NULL };

	steps_read(t->steps, bundle);
	array_for_each(const struct full_event, event, t->steps->events)
		if (full_event_is_among(event, identity))
			draft_bytes(t->draft, FtraceEventBundle_event_tag,
				    event->bytes);
	array_for_each(const struct sched_step, step, t->steps->switches)
		g_hash_table_insert(t->comms, GUINT_TO_POINTER(step->tid),
				    GUINT_TO_POINTER(names_id_of(t->comm_names,
								 step->comm)));
}

static bool sift(struct proto packet, void *data, GError **error)
{
	struct parts parts = parts_of(packet);
	struct taking *t = data;
	GByteArray *kept = draft_clear(t->draft);

	if (parts.tag == PACKET(clock_snapshot) ||
	    parts.tag == PACKET(system_info) ||
	    (t->has_tasks && (parts.tag == PACKET(process_tree) ||
			      parts.tag == PACKET(track_descriptor))))
		draft_without(kept, parts.payload, ProcessTree_waits_tag);
	else if (t->has_tasks && parts.tag == PACKET(ftrace_events))
		sift_bundle(t, parts.payload);

	if (kept->len)
		outlet_make(&t->outlet, parts.sequence,
			    parts.has_time ? parts.time : -1, parts.tag, kept);
	return outlet_check(&t->outlet, error);
}

static bool read_sifted(const void *data, const struct input_config *config,
			GError **error)
{
	struct taking *t = (struct taking *)data;
	bool ok;

	t->outlet = outlet_begin(config->take, config->data);
	ok = splice_replay(t->chain,
			   &(struct input_config){ .take = sift, .data = t },
			   NULL, error);
	outlet_end(&t->outlet);
	return ok;
}

static void note_holders(struct taking *t, int64_t time)
{
	const GPtrArray *threads = t->census->model->threads;

	for (; t->noted < threads->len; t->noted++) {
		struct holder holder = { time, threads->pdata[t->noted] };
		void *tid = GUINT_TO_POINTER(holder.thread->tid);
		GArray *all = g_hash_table_lookup(t->census->holders, tid);

		if (!all) {
			all = g_array_new(FALSE, FALSE, sizeof(holder));
			g_hash_table_insert(t->census->holders, tid, all);
		}
		g_array_append_val(all, holder);
	}
}

static bool follow(const struct trace_event *event, void *data)
{
	struct taking *t = data;

	tracker_follow(t->tracker, event);
	note_holders(t, event->time);
	return true;
}

/* The first thread with a number may be older than the first word of it. */
static struct thread *holder_at(const struct census *census, uint32_t tid,
				int64_t time)
{
	const GArray *all =
		g_hash_table_lookup(census->holders, GUINT_TO_POINTER(tid));
	unsigned int index = all ? all->len - 1 : 0;

	while (index && g_array_index(all, struct holder, index).since > time)
		index--;
	return all ? g_array_index(all, struct holder, index).thread : NULL;
}

/* Other recorders name a thread only in its switches. */
static void name_thread(void *tid, void *comm, void *data)
{
	struct taking *t = data;
	struct thread *thread =
		holder_at(t->census, GPOINTER_TO_UINT(tid), TIME_MAX) ?:
			tracker_thread(t->tracker, GPOINTER_TO_UINT(tid));

	thread->name = thread->name ?:
				      names_id(t->census->model->names,
					       names_text(t->comm_names,
							  GPOINTER_TO_UINT(comm)));
}

static void replay(struct taking *t, struct reader *reader)
{
	struct model *model = t->census->model;

	t->tracker = tracker_new(model, reader);
	reader_replay(reader, follow, t);
	g_hash_table_foreach(t->comms, name_thread, t);
	note_holders(t, 0);
	tracker_finish(t->tracker);
	subject_finish(model);
	tracker_free(t->tracker);
	reader_free(reader);
	model->facts.start = t->chain->extent.span.start;
	model->facts.end = t->chain->extent.span.end;
}

struct census *census_take(const struct chain *chain, bool has_tasks,
			   GError **error)
{
	struct census *census = g_new0(struct census, 1);
	g_autoptr(GHashTable) comms = g_hash_table_new(NULL, NULL);
	g_autoptr(GByteArray) draft = draft_new();
	struct taking t = { census,
			    chain,
			    has_tasks ||
				    !chain_segment(chain, 0)->outline->recorder,
			    .steps = steps_new(),
			    .draft = draft,
			    .comms = comms,
			    .comm_names = names_new() };
	g_autoptr(GPtrArray) readers = NULL;
	int permille;

	census->holders = g_hash_table_new_full(NULL, NULL, NULL,
						(GDestroyNotify)g_array_unref);
	census->model = model_open(read_sifted, &t, &permille, &readers, error);
	steps_free(t.steps);
	if (census->model)
		replay(&t, g_ptr_array_steal_index(readers, 0));
	else
		g_clear_pointer(&census, census_free);
	names_free(t.comm_names);
	return census;
}

void census_free(struct census *census)
{
	g_clear_pointer(&census->model, model_free);
	g_hash_table_unref(census->holders);
	g_free(census->threads);
	g_free(census->processes);
	g_free(census);
}

bool census_choose(struct census *census, const struct task_filter *filter,
		   struct period window)
{
	const struct thread *thread;
	bool has_any = false;

	census->threads = filter_apply(filter, census->model);
	census->processes = g_new0(bool, census->model->processes->len);
	for_each_of(thread, census->model->threads, 0) {
		if (!census->threads[thread->id])
			continue;
		census->processes[thread->process->id] = true;
		has_any |= thread->process->start <= window.end &&
			   (!thread->end || thread->end >= window.start);
	}
	return has_any;
}

bool census_wants(const struct census *census, uint32_t tid, int64_t time)
{
	const struct thread *thread = census ? holder_at(census, tid, time) :
					       NULL;

	return !census || (thread && census->threads[thread->id]);
}

bool census_wants_process(const struct census *census, uint32_t pid,
			  int64_t time)
{
	const struct thread *leader = census ? holder_at(census, pid, time) :
					       NULL;

	return !census || (leader && census->processes[leader->process->id]);
}

bool census_wants_event(const struct census *census,
			const struct full_event *event)
{
	static const char *const shared[] = { "sched_",
					      "task_",
					      "block_",
					      "jbd2_",
					      "in_",
					      "signal_",
					      "cpu_",
					      "clock_",
					      "clk_",
					      "thermal_",
					      "suspend_resume",
					      "wakeup_source_",
					      "cgroup_",
					      "oom_",
					      "mark_victim",
					      "lowmemory_kill",
					      "console",
					      GENERIC_MEMORY_LIMIT,
					      GENERIC_EXIT,
					      NULL };

	return census_wants(census, event->tid, event->time) ||
	       full_event_is_among(event, shared);
}

const char *census_name(const struct census *census, uint32_t pid, int64_t time)
{
	const struct thread *leader = holder_at(census, pid, time);

	return model_text(census->model, leader ? leader->process->name : 0);
}
