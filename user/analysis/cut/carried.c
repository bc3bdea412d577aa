// SPDX-License-Identifier: GPL-2.0-only

#include <sched.h>

#include "analysis/cut/carried.h"
#include "analysis/cut/kernel_events.h"
#include "analysis/cut/markers.h"
#include "analysis/read/hash.h"
#include "wire/vocabulary.h"

#define PACKET(name) TracePacket_##name##_tag

/* What a statement is about. Those of kernel events follow, by their place in the table. */
enum topic {
	TOPIC_PROCESS,
	TOPIC_THREAD,
	TOPIC_PROCESS_TRACK,
	TOPIC_THREAD_TRACK,
	TOPIC_MEMORY,
	TOPIC_MEMINFO,
	TOPIC_VMSTAT,
	TOPIC_COUNTER,
	TOPIC_MARKER_COUNTER,
	TOPIC_CLOCKS,
	TOPIC_FORKED,
	TOPIC_EXITED,
	TOPIC_FREED,
	TOPIC_BORN_LATER,
	TOPIC_EVENTS,
};

/* Stand for the field that tells one such event's subject from another's. */
static const char by_thread[] = "(thread)", by_cpu[] = "(cpu)";

/* An event holds until the next of its kind, or the one that ends it. */
static const struct {
	const char *name;
	const char *end;
	const char *key;
} lasting[] = {
	{ "sys_enter", "sys_exit", by_thread },
	{ GENERIC_SYS_ENTER_32, GENERIC_SYS_EXIT_32, by_thread },
	{ "irq_handler_entry", "irq_handler_exit", by_cpu },
	{ "softirq_entry", "softirq_exit", by_cpu },
	{ "workqueue_execute_start", "workqueue_execute_end", by_thread },
	{ "mm_vmscan_direct_reclaim_begin", "mm_vmscan_direct_reclaim_end",
	  by_thread },
	{ "mm_vmscan_memcg_reclaim_begin", "mm_vmscan_memcg_reclaim_end",
	  by_thread },
	{ "ext4_sync_file_enter", "ext4_sync_file_exit", by_thread },
	{ "f2fs_sync_file_enter", "f2fs_sync_file_exit", by_thread },
	{ GENERIC_TASK_CGROUP, NULL, by_thread },
	{ GENERIC_TASK_CPU_CGROUP, NULL, by_thread },
	{ GENERIC_MEMORY_LIMIT, NULL, by_thread },
	{ "cpu_idle", NULL, "cpu_id" },
	{ "cpu_frequency", NULL, "cpu_id" },
	{ "cpu_frequency_limits", NULL, "cpu_id" },
	{ "clock_set_rate", NULL, "name" },
};

struct statement {
	uint64_t topic;
	uint64_t subject;
	int64_t time;
	uint64_t place;
	uint32_t tid;	 /* that it ends with, or 0 */
	uint32_t parent; /* of a process */
	bool is_note;	 /* it is not carried itself, as an end is not */
};

DEFINE_KEY(statement, offsetof(struct statement, time))

struct carried {
	const struct bounds *bounds;
	GHashTable *statements; /* the one that counts, of each subject */
	GHashTable *slices;
	struct open_markers markers;
	GHashTable *delays; /* by place, each + 1 */
	unsigned int longest;
};

struct carried *carried_new(const struct bounds *bounds)
{
	struct carried *c = g_new0(struct carried, 1);

	c->bounds = bounds;
	c->statements = g_hash_table_new_full(hash_statement, same_statement,
					      g_free, NULL);
	c->slices = nesting_new();
	open_markers_init(&c->markers);
	c->delays =
		g_hash_table_new_full(hash_uint64, g_int64_equal, g_free, NULL);
	return c;
}

void carried_free(struct carried *c)
{
	g_hash_table_unref(c->statements);
	g_hash_table_unref(c->slices);
	open_markers_clear(&c->markers);
	g_hash_table_unref(c->delays);
	g_free(c);
}

static struct statement *find(const struct carried *c, uint64_t topic,
			      uint64_t subject)
{
	return g_hash_table_lookup(c->statements,
				   &(struct statement){ topic,
							.subject = subject });
}

/* The latest before the window counts; or else the earliest, for what is told late. */
static void note(struct carried *c, struct statement said)
{
	struct statement *known = find(c, said.topic, said.subject);
	int64_t start = c->bounds->window.start;

	if (!known)
		g_hash_table_add(c->statements, g_memdup2(&said, sizeof(said)));
	else if (said.time < start ?
			 said.time >= known->time || known->time >= start :
			 said.time < known->time)
		*known = said;
}

static void follow_lasting(struct carried *c, const struct full_event *event,
			   unsigned int cpu, struct statement said)
{
	struct proto name = full_event_name(event);
	struct proto_field key;

	for (size_t i = 0; i < G_N_ELEMENTS(lasting); i++) {
		said.is_note = lasting[i].end &&
			       proto_is_text(name, lasting[i].end);
		if (!said.is_note && !proto_is_text(name, lasting[i].name))
			continue;

		said.topic = TOPIC_EVENTS + i;
		if (lasting[i].key == by_thread) {
			said.subject = said.tid = event->tid;
		} else if (lasting[i].key == by_cpu) {
			said.subject = cpu;
		} else {
			key = full_event_field(event, lasting[i].key);
			said.subject = key.number + text_key(key.bytes);
		}
		note(c, said);
		return;
	}
}

static void follow_event(struct carried *c, const struct full_event *event,
			 unsigned int cpu, uint64_t place)
{
	struct statement said = { .time = event->time, .place = place };

	switch (event->tag) {
	case FtraceEvent_print_tag:
		said.topic = TOPIC_MARKER_COUNTER;
		said.subject = open_markers_follow(&c->markers, event, place);
		said.tid = event->tid;
		break;
	case FtraceEvent_task_newtask_tag:
		said.topic = TOPIC_FORKED;
		if (!(full_event_field(event, "clone_flags").number &
		      CLONE_THREAD))
			said.subject = full_event_field(event, "pid").number;
		said.is_note = true;
		break;
	case FtraceEvent_sched_process_exit_tag:
	case FtraceEvent_sched_process_free_tag:
		said.topic = event->tag == FtraceEvent_sched_process_free_tag ?
				     TOPIC_FREED :
				     TOPIC_EXITED;
		said.subject = full_event_field(event, "pid").number;
		said.is_note = true;
		break;
	default:
		follow_lasting(c, event, cpu, said);
	}
	if (said.subject)
		note(c, said);
}

void carried_follow_bundle(struct carried *c, const struct spot *spot,
			   const struct steps *steps)
{
	array_for_each(const struct full_event, event, steps->events) {
		if (event->time < c->bounds->kernel.start)
			follow_event(c, event, steps->cpu,
				     place_of(spot, event->bytes));
		else if (event->time > c->bounds->kernel.end &&
			 event->tag == FtraceEvent_task_newtask_tag)
			note(c, (struct statement){
					TOPIC_BORN_LATER,
					full_event_field(event, "pid").number,
					event->time, .is_note = true });
	}
}

/* Each entry of these lists has its subject in its first field. */
static void follow_list(struct carried *c, const struct spot *spot,
			uint32_t tag, enum topic topic)
{
	proto_for_each(entry, spot->parts.payload, tag) {
		struct statement said = {
			topic,
			proto_number(entry.bytes, ProcessTree_Process_pid_tag),
			spot->parts.time, .place = place_of(spot, entry.bytes)
		};

		if (topic != TOPIC_MEMINFO && topic != TOPIC_VMSTAT)
			said.tid = said.subject;
		said.is_note = topic == TOPIC_FORKED;
		if (topic == TOPIC_PROCESS)
			said.parent = proto_number(
				entry.bytes, ProcessTree_Process_ppid_tag);
		note(c, said);
	}
}

static void follow_descriptor(struct carried *c, const struct spot *spot)
{
	struct proto track = spot->parts.payload;
	uint32_t pid =
		proto_number(proto_bytes(track, TrackDescriptor_process_tag),
			     ProcessDescriptor_pid_tag);
	uint32_t tid =
		proto_number(proto_bytes(track, TrackDescriptor_thread_tag),
			     ThreadDescriptor_tid_tag);

	if (pid || tid)
		note(c, (struct statement){ tid ? TOPIC_THREAD_TRACK :
						  TOPIC_PROCESS_TRACK,
					    tid ?: pid, spot->parts.time,
					    spot->place, .tid = tid ?: pid });
}

static void follow_earlier(struct carried *c, const struct spot *spot)
{
	const struct parts *parts = &spot->parts;

	switch (parts->tag) {
	case PACKET(process_tree):
		follow_list(c, spot, ProcessTree_forked_tag, TOPIC_FORKED);
		break;
	case PACKET(track_descriptor):
		follow_descriptor(c, spot);
		break;
	case PACKET(process_stats):
		follow_list(c, spot, ProcessStats_processes_tag, TOPIC_MEMORY);
		break;
	case PACKET(sys_stats):
		follow_list(c, spot, SysStats_meminfo_tag, TOPIC_MEMINFO);
		follow_list(c, spot, SysStats_vmstat_tag, TOPIC_VMSTAT);
		break;
	case PACKET(track_event):
		nesting_follow(c->slices, parts, spot->place);
		if (proto_number(parts->payload, TrackEvent_type_tag) ==
		    TrackEvent_Type_TYPE_COUNTER)
			note(c, (struct statement){
					TOPIC_COUNTER,
					proto_number(parts->payload,
						     TrackEvent_track_uuid_tag),
					parts->time, .place = spot->place });
		break;
	}
}

void carried_follow(struct carried *c, const struct spot *spot)
{
	const struct parts *parts = &spot->parts;

	if (parts->tag == PACKET(process_tree)) {
		follow_list(c, spot, ProcessTree_processes_tag, TOPIC_PROCESS);
		follow_list(c, spot, ProcessTree_threads_tag, TOPIC_THREAD);
	} else if (parts->tag == PACKET(clock_snapshot)) {
		note(c, (struct statement){ TOPIC_CLOCKS,
					    .time = clocks_time(parts),
					    .place = spot->place });
	}
	if (parts->time < c->bounds->window.start)
		follow_earlier(c, spot);
}

/* A task is described just after the event that tells of it. */
static bool has_since(const struct carried *c, enum topic topic, uint32_t tid,
		      int64_t time)
{
	const struct statement *end = find(c, topic, tid);

	return end && end->time + 1 >= time;
}

/* Returns false if it was carried already. */
static bool carry(struct carried *c, uint64_t place, unsigned int delay)
{
	c->longest = MAX(c->longest, delay);
	return g_hash_table_insert(c->delays, g_memdup2(&place, sizeof(place)),
				   GUINT_TO_POINTER(delay + 1));
}

static bool holds(const struct carried *c, const struct statement *said)
{
	if (said->is_note)
		return false;
	if (said->time > c->bounds->window.end)
		return !find(c, TOPIC_BORN_LATER, said->tid);
	return !has_since(c, TOPIC_FREED, said->tid, said->time);
}

/* A filter finds descendants through parents that have gone. */
static void carry_statement(void *key, void *value, void *data)
{
	const struct statement *said = key;
	struct carried *c = data;

	if (!holds(c, said))
		return;
	while (said && carry(c, said->place, 0))
		said = said->parent ? find(c, TOPIC_PROCESS, said->parent) :
				      NULL;
}

static int by_track_and_time(const void *a, const void *b)
{
	const struct begun *first = a, *second = b;

	if (first->key != second->key)
		return first->key < second->key ? -1 : 1;
	return (first->time > second->time) - (first->time < second->time);
}

/* A function is written after those that it called, so only time keeps those in order. */
static void carry_slices(struct carried *c, GArray *slices)
{
	const struct begun *outer = NULL;
	unsigned int delay = 0;

	g_array_sort(slices, by_track_and_time);
	array_for_each(const struct begun, slice, slices) {
		if (!outer || outer->key != slice->key)
			delay = 0;
		else if (slice->place < outer->place)
			delay++;
		carry(c, slice->place, delay);
		outer = slice;
	}
}

bool carried_finish(struct carried *c)
{
	g_autoptr(GArray) slices = nesting_list(c->slices);
	g_autoptr(GArray) markers = open_markers_list(&c->markers);

	g_hash_table_foreach(c->statements, carry_statement, c);
	carry_slices(c, slices);
	/* These may be in the bundles of several CPUs, so only time keeps their order. */
	array_for_each(const struct begun, slice, markers)
		if (!has_since(c, TOPIC_EXITED, slice->tid, slice->time))
			carry(c, slice->place, slice->depth);
	return !c->markers.is_in_doubt;
}

static int by_time(const void *a, const void *b)
{
	const struct statement *first = a, *second = b;

	if (first->time != second->time)
		return first->time < second->time ? -1 : 1;
	return (first->place > second->place) - (first->place < second->place);
}

void carried_write_forked(const struct carried *c, struct outlet *outlet)
{
	g_autoptr(GList) all =
		g_list_sort(g_hash_table_get_keys(c->statements), by_time);
	g_autoptr(GByteArray) tree = draft_new();

	for (const GList *each = all; each; each = each->next) {
		const struct statement *fork = each->data;
		const struct statement *process =
			find(c, TOPIC_PROCESS, fork->subject);
		size_t opened;

		if (fork->topic != TOPIC_FORKED || !process ||
		    carried_has_exited(c, fork->subject) ||
		    carried_delay(c, process->place) < 0)
			continue;
		opened = draft_open(tree, ProcessTree_forked_tag);
		draft_number(tree, ProcessTree_Process_pid_tag, fork->subject);
		draft_number(tree, ProcessTree_Process_ppid_tag,
			     process->parent);
		draft_close(tree, opened);
	}
	if (tree->len)
		outlet_make(outlet, SEQUENCE_MADE_UP, c->bounds->window.start,
			    PACKET(process_tree), tree);
}

unsigned int carried_span(const struct carried *c)
{
	return c->longest;
}

int carried_delay(const struct carried *c, uint64_t place)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(c->delays, &place)) - 1;
}

bool carried_has_exited(const struct carried *c, uint32_t pid)
{
	const struct statement *process = find(c, TOPIC_PROCESS, pid);

	return has_since(c, TOPIC_EXITED, pid, process ? process->time : 0);
}
