// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/cut/lexicon.h"
#include "analysis/cut/totals.h"
#include "analysis/cut/trimmer.h"
#include "analysis/model/coverage.h"
#include "analysis/splice/splice.h"
#include "analysis/splice/wait_copy.h"

#define PACKET(name) TracePacket_##name##_tag
#define PROCESS(name) ProcessTree_Process_##name##_tag

struct sequence_state {
	struct lexicon lexicon;
	struct running_totals heaps;
	struct running_totals samples; /* these outlast a clear */
};

struct trimmer {
	const struct bounds *bounds;
	const struct cut_plan *plan;
	struct outlet *outlet;
	uint64_t *lost;

	struct spot spot;
	struct steps *steps;
	GHashTable *sequences;
	GByteArray *payload;
	GByteArray *interned;
};

static void free_sequence(void *data)
{
	struct sequence_state *sequence = data;

	lexicon_clear(&sequence->lexicon);
	running_totals_clear(&sequence->heaps);
	running_totals_clear(&sequence->samples);
	g_free(sequence);
}

static struct sequence_state *sequence_of(struct trimmer *t)
{
	void *id = GUINT_TO_POINTER(t->spot.parts.sequence);
	struct sequence_state *sequence = g_hash_table_lookup(t->sequences, id);

	if (!sequence) {
		sequence = g_new(struct sequence_state, 1);
		running_totals_init(&sequence->samples);
		g_hash_table_insert(t->sequences, id, sequence);
	} else if (t->spot.parts.clears) {
		lexicon_clear(&sequence->lexicon);
		running_totals_clear(&sequence->heaps);
	} else {
		return sequence;
	}
	lexicon_init(&sequence->lexicon);
	running_totals_init(&sequence->heaps);
	return sequence;
}

static bool is_carried(const struct trimmer *t, struct proto entry)
{
	return carried_delay(t->plan->carried, place_of(&t->spot, entry)) >= 0;
}

/* When it is to be written, or -1. Importers may drop a reason at its switch's very time. */
static int64_t time_of_event(const struct trimmer *t,
			     const struct full_event *event)
{
	struct period kept = t->bounds->kernel;
	uint64_t place = place_of(&t->spot, event->bytes);
	int delay;

	if (event->time >= kept.start)
		return event->time <= kept.end ? event->time : -1;
	delay = edges_need_reason(t->plan->edges, place) ?
			1 :
			carried_delay(t->plan->carried, place);
	return delay < 0 ? -1 : MIN(kept.start + delay, kept.end);
}

static bool is_bystanders_exec(const struct trimmer *t,
			       const struct full_event *event)
{
	return event->tag == FtraceEvent_sched_process_exec_tag &&
	       !census_wants(t->bounds->census,
			     proto_number(event->body,
					  SchedProcessExecFtraceEvent_pid_tag),
			     event->time);
}

static void copy_event(struct trimmer *t, const struct full_event *event,
		       int64_t time)
{
	GByteArray *to = t->payload;
	size_t opened, body;

	if (time == event->time && !is_bystanders_exec(t, event)) {
		draft_bytes(to, FtraceEventBundle_event_tag, event->bytes);
		return;
	}

	opened = draft_open(to, FtraceEventBundle_event_tag);
	draft_number(to, FtraceEvent_timestamp_tag, time);
	draft_without(to, event->bytes, FtraceEvent_timestamp_tag, event->tag);
	body = draft_open(to, event->tag);
	draft_without(to, event->body,
		      is_bystanders_exec(t, event) ?
			      SchedProcessExecFtraceEvent_filename_tag :
			      0);
	draft_close(to, body);
	draft_close(to, opened);
}

/* A loss that no event follows lasts for the rest of the recording. */
static void stretch_last_loss(struct trimmer *t)
{
	const struct extent *extent = t->bounds->extent;
	struct steps *steps = t->steps;
	const GArray *gaps;
	const struct period *gap;

	if (!steps->lost || steps->cpu >= extent->cpus->len)
		return;
	gaps = g_array_index(extent->cpus, struct cpu_extent, steps->cpu).gaps;
	gap = periods_find(gaps, steps->loss.end, steps->loss.end + 1);
	if (gap && gap->start == steps->loss.start && gap->end == TIME_MAX)
		steps->loss.end = MAX(steps->loss.end, extent->span.end);
}

static bool trim_bundle(struct trimmer *t, struct proto bundle)
{
	bool has_any;

	edges_write_sleepers(t->plan->edges, &t->spot,
			     proto_bytes(bundle, FtraceEventBundle_waits_tag),
			     t->outlet);
	steps_read(t->steps, bundle);
	stretch_last_loss(t);
	has_any = steps_trim(t->steps, t->bounds->kernel, t->payload,
			     &t->lost[t->steps->cpu]);

	array_for_each(const struct full_event, event, t->steps->events) {
		int64_t time = time_of_event(t, event);

		if (time < 0 || !census_wants_event(t->bounds->census, event))
			continue;
		copy_event(t, event, time);
		has_any = true;
	}
	return has_any;
}

static void copy_process(struct trimmer *t, struct proto process)
{
	const struct census *census = t->bounds->census;
	uint32_t pid = proto_number(process, PROCESS(pid));
	int64_t time = t->spot.parts.time;
	size_t opened = draft_open(t->payload, ProcessTree_processes_tag);

	if (census_wants_process(census, pid, time)) {
		draft_without(t->payload, process, 0);
	} else {
		draft_without(t->payload, process, PROCESS(cmdline),
			      PROCESS(cmdline_is_comm));
		draft_text(t->payload, PROCESS(cmdline),
			   census_name(census, pid, time));
		draft_number(t->payload, PROCESS(cmdline_is_comm), true);
	}
	draft_close(t->payload, opened);
}

/* A cut's own filter has been written first, and replaces the recording's. */
static void copy_subject(struct trimmer *t, struct proto subject)
{
	uint32_t command = proto_number(subject, Subject_command_pid_tag);
	size_t opened = draft_open(t->payload, ProcessTree_subject_tag);

	if (t->bounds->census)
		draft_without(t->payload, subject, Subject_command_pid_tag,
			      Subject_recorder_pid_tag, Subject_pids_tag,
			      Subject_cgroup_tag, Subject_comm_tag,
			      Subject_matched_cgroups_tag);
	else
		draft_without(t->payload, subject, Subject_command_pid_tag);
	if (command && !carried_has_exited(t->plan->carried, command))
		draft_number(t->payload, Subject_command_pid_tag, command);
	draft_close(t->payload, opened);
}

static void trim_tree(struct trimmer *t, const struct parts *parts)
{
	bool is_inside = period_has(t->bounds->others, parts->time);

	proto_for_all(field, parts->payload) {
		switch (field.tag) {
		case ProcessTree_processes_tag:
			if (is_inside || is_carried(t, field.bytes))
				copy_process(t, field.bytes);
			break;
		case ProcessTree_threads_tag:
			if (is_inside || is_carried(t, field.bytes))
				draft_bytes(t->payload, field.tag, field.bytes);
			break;
		case ProcessTree_waits_tag:
			edges_write_sleepers(t->plan->edges, &t->spot,
					     field.bytes, t->outlet);
			wait_copy_dump(field.bytes, t->bounds->kernel,
				       t->payload);
			break;
		case ProcessTree_forked_tag:
			if (is_inside)
				draft_bytes(t->payload, field.tag, field.bytes);
			break;
		case ProcessTree_subject_tag:
			copy_subject(t, field.bytes);
			break;
		default:
			draft_bytes(t->payload, field.tag, field.bytes);
		}
	}
}

/* From before the window, only levels are carried: a total would give a false rate. */
static void trim_poll(struct trimmer *t, const struct parts *parts)
{
	bool is_inside = period_has(t->bounds->polls, parts->time);
	bool is_memory = parts->tag == PACKET(process_stats);

	if (is_inside)
		draft_without(t->payload, parts->payload,
			      is_memory ? ProcessStats_processes_tag : 0);
	if (is_inside && !is_memory)
		return;

	proto_for_all(entry, parts->payload) {
		if (!entry.bytes.pos ||
		    !(is_inside || is_carried(t, entry.bytes)))
			continue;
		if (!is_memory ||
		    (entry.tag == ProcessStats_processes_tag &&
		     census_wants_process(
			     t->bounds->census,
			     proto_number(entry.bytes,
					  ProcessStats_Process_pid_tag),
			     parts->time)))
			draft_bytes(t->payload, entry.tag, entry.bytes);
	}
}

static bool trim_inodes(struct trimmer *t, const struct parts *parts)
{
	proto_for_each(entry, parts->payload, InodeFileMap_entries_tag)
		if (parts->time <= t->bounds->polls.end &&
		    mentions_have_inode(
			    t->plan->mentions,
			    proto_number(entry.bytes,
					 InodeFileMap_Entry_inode_number_tag)))
			draft_bytes(t->payload, entry.tag, entry.bytes);
	if (t->payload->len)
		draft_without(t->payload, parts->payload,
			      InodeFileMap_entries_tag);
	return t->payload->len;
}

static bool keeps_descriptor(const struct trimmer *t, const struct parts *parts)
{
	struct proto track = parts->payload;

	if (mentions_have_track(t->plan->mentions,
				proto_number(track, TrackDescriptor_uuid_tag)))
		return true;
	return (proto_has(track, TrackDescriptor_process_tag) ||
		proto_has(track, TrackDescriptor_thread_tag)) &&
	       (period_has(t->bounds->others, parts->time) ||
		is_carried(t, track));
}

static bool keeps_track_event(const struct trimmer *t,
			      const struct parts *parts)
{
	uint64_t uuid = proto_number(parts->payload, TrackEvent_track_uuid_tag);

	return mentions_have_track(t->plan->mentions, uuid) &&
	       (period_has(t->bounds->others, parts->time) ||
		(is_carried(t, parts->payload) &&
		 !mentions_is_rate(t->plan->mentions, uuid)));
}

/* Returns whether the payload stays. If it changes, it is in @t->payload. */
static bool trim(struct trimmer *t, struct sequence_state *sequence)
{
	const struct parts *parts = &t->spot.parts;

	switch (parts->tag) {
	case PACKET(ftrace_events):
		return trim_bundle(t, parts->payload);
	case PACKET(process_tree):
		trim_tree(t, parts);
		return t->payload->len;
	case PACKET(sys_stats):
	case PACKET(process_stats):
		trim_poll(t, parts);
		return t->payload->len;
	case PACKET(inode_file_map):
		return trim_inodes(t, parts);
	case PACKET(track_descriptor):
		return keeps_descriptor(t, parts);
	case PACKET(track_event):
		return keeps_track_event(t, parts);
	case PACKET(perf_sample):
		return running_totals_sample(&sequence->samples, t->bounds,
					     parts, t->payload);
	case PACKET(profile_packet):
		return running_totals_heap(&sequence->heaps, t->bounds, parts,
					   t->payload);
	case PACKET(clock_snapshot):
		return period_has(t->bounds->polls, clocks_time(parts)) ||
		       is_carried(t, parts->payload);
	}
	return parts->payload.pos;
}

/* Importers count it as an error if the frames that these name have been cut. */
static void make_private(struct trimmer *t, struct parts *parts)
{
	draft_without(t->payload, parts->whole, parts->tag);
	parts->whole = draft_done(t->payload);
	parts->tag = PACKET(ringside_symbols);
}

static bool take_packet(struct proto packet, void *data, GError **error)
{
	struct trimmer *t = data;
	struct period times = t->bounds->polls;
	struct sequence_state *sequence;
	struct parts parts;

	spot_next(&t->spot, packet);
	parts = t->spot.parts;
	sequence = sequence_of(t);
	draft_clear(t->payload);
	if (!trim(t, sequence))
		parts.payload = (struct proto){};
	else if (t->payload->len)
		parts.payload = draft_done(t->payload);

	lexicon_follow(&sequence->lexicon, &parts, draft_clear(t->interned));
	parts.interned = draft_done(t->interned);
	if (parts.tag == PACKET(track_event) && parts.payload.pos &&
	    parts.time < times.start)
		times.start +=
			MAX(carried_delay(t->plan->carried, t->spot.place), 0);
	if (parts.tag != PACKET(clock_snapshot))
		parts.time = CLAMP(parts.time, times.start, times.end);
	if (parts.tag == PACKET(module_symbols))
		make_private(t, &parts);
	outlet_put(t->outlet, &parts);
	return outlet_check(t->outlet, error);
}

bool trimmer_run(const struct chain *chain, const struct bounds *bounds,
		 const struct cut_plan *plan, struct outlet *outlet,
		 uint64_t *lost, GError **error)
{
	g_autoptr(GHashTable) sequences =
		g_hash_table_new_full(NULL, NULL, NULL, free_sequence);
	g_autoptr(GByteArray) payload = draft_new();
	g_autoptr(GByteArray) interned = draft_new();
	struct trimmer t = { bounds,	  plan,	     outlet,  lost,    {},
			     steps_new(), sequences, payload, interned };
	bool ok = splice_replay(chain,
				&(struct input_config){ .take = take_packet,
							.data = &t },
				NULL, error);

	steps_free(t.steps);
	return ok;
}
