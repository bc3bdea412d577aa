// SPDX-License-Identifier: GPL-2.0-only

#include <trace.pb.h>

#include "analysis/read/hash.h"
#include "analysis/read/reach.h"

#define COMPACT(name) FtraceEventBundle_CompactSched_##name##_tag
#define NO_TIME (-1)

/* How well a stream shows what its CPU did. Only a CPU's best streams count. */
enum rank {
	RANK_OTHER,
	RANK_STATED,
	RANK_SWITCHES,
	RANK_SUMMARY, /* of a trace that was cut or joined, on many sequences */
};

/* The bundles of one CPU on one sequence. Its times are on its own clock. */
struct stream {
	uint64_t key;
	uint32_t cpu;
	enum rank rank;
	const struct timeline *clock;
	int64_t from;	    /* the start that it states, or NO_TIME */
	int64_t until;	    /* and how far it states that it reaches */
	int64_t first;	    /* its first event */
	int64_t last_first; /* that of the bundle in @last */
	bool is_stated;	    /* the recorder says what it covers */
	bool has_start;
	bool is_closed;

	GByteArray *last;  /* its latest bundle that has events */
	int64_t gap_start; /* of one that no event has ended, or NO_TIME */
	const uint64_t *drops;
	uint64_t drops_seen;
	GArray *gaps;
};

struct cpu_reach {
	bool is_listed; /* the trace says that it was recorded */
	enum rank rank;
	int64_t start; /* TIME_MAX and 0, without a stream that counts */
	int64_t end;
	GArray *gaps; /* or NULL */
};

struct reach {
	GHashTable *streams;
	uint64_t damage;
	bool has_drops;		   /* missing packets have left a gap */
	unsigned int machine_cpus; /* or 0 */

	bool has_kernel_stats;
	bool has_service_stats;
	bool awaits_kernel_stats; /* those that end a trace */
	bool awaits_service_stats;
	bool lost_head; /* the service overwrote the oldest packets */
	bool lost_tail; /* or had no room for the newest */
	const struct timeline *stop_clock; /* or NULL */
	int64_t stop;

	uint64_t events; /* as the recorder counted them */
	bool is_counted;
	int64_t restated;
	struct cpu_reach cpus[CPUS_MAX];
};

static void free_stream(void *data)
{
	g_array_unref(((struct stream *)data)->gaps);
	g_byte_array_unref(((struct stream *)data)->last);
	g_free(data);
}

struct reach *reach_new(void)
{
	struct reach *reach = g_new0(struct reach, 1);

	reach->streams = g_hash_table_new_full(hash_uint64, g_int64_equal, NULL,
					       free_stream);
	return reach;
}

void reach_free(struct reach *reach)
{
	for (unsigned int cpu = 0; cpu < CPUS_MAX; cpu++)
		g_clear_pointer(&reach->cpus[cpu].gaps, g_array_unref);
	g_hash_table_unref(reach->streams);
	g_free(reach);
}

/* Older writers gave it under another name. */
int64_t bundle_previous_end(struct proto bundle)
{
	return bounded_time(
		proto_number(bundle, FtraceEventBundle_previous_bundle_end_timestamp_tag) ?:
			proto_number(
				bundle,
				FtraceEventBundle_last_read_event_timestamp_tag));
}

static void add_gap(GArray *gaps, int64_t start, int64_t end)
{
	g_array_append_vals(gaps, &(struct period){ start, end }, 1);
}

static int64_t last_in_column(struct proto compact, uint32_t tag)
{
	struct proto deltas = proto_bytes(compact, tag);
	uint64_t time = 0, delta;

	while (proto_varint(&deltas, &delta))
		time += delta;
	return bounded_time(time);
}

/* How far it has come. This decodes a bundle, so it is only for its gaps and its end. */
static int64_t reached(const struct stream *stream)
{
	struct proto bundle = { stream->last->data,
				stream->last->data + stream->last->len };
	struct proto compact =
		proto_bytes(bundle, FtraceEventBundle_compact_sched_tag);
	int64_t switched = last_in_column(compact, COMPACT(switch_timestamp));
	int64_t woken = last_in_column(compact, COMPACT(waking_timestamp));
	int64_t last = MAX(MAX(switched, woken), stream->until);

	proto_for_each(event, bundle, FtraceEventBundle_event_tag) {
		int64_t time = bounded_time(
			proto_number(event.bytes, FtraceEvent_timestamp_tag));

		last = MAX(last, time);
	}
	return last;
}

static bool has_switches(struct proto bundle)
{
	if (proto_size(proto_bytes(
		    proto_bytes(bundle, FtraceEventBundle_compact_sched_tag),
		    COMPACT(switch_timestamp))))
		return true;
	proto_for_each(event, bundle, FtraceEventBundle_event_tag)
		if (proto_has(event.bytes, FtraceEvent_sched_switch_tag))
			return true;
	return false;
}

static uint64_t drops_of(const struct reach *reach, const struct stream *stream)
{
	return *stream->drops + reach->damage;
}

static struct stream *stream_of(struct reach *reach,
				const struct bundle_note *bundle)
{
	uint64_t key = (uint64_t)bundle->sequence << 32 | bundle->cpu;
	struct stream *stream = g_hash_table_lookup(reach->streams, &key);

	if (stream)
		return stream;

	stream = g_new(struct stream, 1);
	*stream = (struct stream){
		.key = key,
		.cpu = bundle->cpu,
		.clock = bundle->clock,
		.from = bundle->previous_end ?: NO_TIME,
		.until = bundle->previous_end,
		.first = NO_TIME,
		.last = g_byte_array_sized_new(1),
		.gap_start = NO_TIME,
		.drops = bundle->drops,
		.gaps = g_array_new(FALSE, FALSE, sizeof(struct period)),
	};
	stream->drops_seen = drops_of(reach, stream);
	g_hash_table_add(reach->streams, stream);
	return stream;
}

static void open_gap(struct stream *stream, int64_t start)
{
	if (stream->gap_start == NO_TIME)
		stream->gap_start = start;
}

/* Even one that the clock is too coarse to show has hidden something. */
static void close_gap(struct stream *stream, int64_t end)
{
	if (stream->gap_start != NO_TIME)
		add_gap(stream->gaps, stream->gap_start,
			MAX(end, stream->gap_start + 1));
	stream->gap_start = NO_TIME;
}

/* The missing packets were not this CPU's if the bundle goes on from its last. */
static void follow_drop(struct reach *reach, struct stream *stream,
			const struct bundle_note *bundle)
{
	int64_t last = reached(stream);

	if (bundle->previous_end <= last &&
	    (bundle->previous_end || stream->is_stated))
		return;
	open_gap(stream, last);
	reach->has_drops = true;
}

static void follow_summary(struct reach *reach, struct stream *stream,
			   struct proto coverage)
{
	stream->rank = RANK_SUMMARY;
	proto_for_each(gap, coverage, RingsideCoverage_gaps_tag) {
		open_gap(stream,
			 bounded_time(proto_number(
				 gap.bytes, RingsideCoverage_Gap_since_tag)));
		close_gap(stream,
			  bounded_time(proto_number(
				  gap.bytes, RingsideCoverage_Gap_until_tag)));
	}
	reach->restated =
		reach->restated ?:
				  bounded_time(proto_number(
					  coverage, RingsideCoverage_restated_until_tag));
	reach->has_drops |=
		proto_number(coverage, RingsideCoverage_is_out_of_step_tag) !=
		0;
}

static void follow_statement(struct reach *reach, struct stream *stream,
			     struct proto coverage)
{
	int64_t from = bounded_time(
		proto_number(coverage, RingsideCoverage_since_tag));
	int64_t until = bounded_time(
		proto_number(coverage, RingsideCoverage_until_tag));

	/* A second start is that of another file, which was joined to this one. */
	if (from && stream->is_stated) {
		if (reached(stream) < from)
			open_gap(stream, reached(stream));
		close_gap(stream, from);
	} else if (from) {
		stream->from = from;
		stream->has_start = true;
	}
	stream->is_stated = true;
	stream->rank = MAX(stream->rank, RANK_STATED);
	stream->until = MAX(stream->until, MAX(from, until));
	stream->is_closed =
		proto_number(coverage, RingsideCoverage_is_last_tag);
	if (from && stream->is_closed)
		follow_summary(reach, stream, coverage);
	reach->events += proto_number(coverage, RingsideCoverage_events_tag);
	reach->is_counted |= proto_has(coverage, RingsideCoverage_events_tag);
}

void reach_note_bundle(struct reach *reach, const struct bundle_note *bundle)
{
	struct stream *stream = stream_of(reach, bundle);
	struct proto coverage = proto_bytes(
		bundle->bytes, FtraceEventBundle_ringside_coverage_tag);

	if (stream->drops_seen != drops_of(reach, stream))
		follow_drop(reach, stream, bundle);
	stream->drops_seen = drops_of(reach, stream);
	if (bundle->follows_loss)
		open_gap(stream, bundle->previous_end ?: reached(stream));
	if (coverage.pos)
		follow_statement(reach, stream, coverage);
	if (bundle->first == NO_TIME)
		return;

	close_gap(stream, bundle->first);
	if (stream->first == NO_TIME || bundle->first < stream->first)
		stream->first = bundle->first;
	if (stream->rank < RANK_SWITCHES && has_switches(bundle->bytes))
		stream->rank = RANK_SWITCHES;
	if (bundle->first < stream->last_first)
		return;
	stream->last_first = bundle->first;
	stream->clock = bundle->clock;
	g_byte_array_append(g_byte_array_set_size(stream->last, 0),
			    bundle->bytes.pos, proto_size(bundle->bytes));
}

void reach_note_kernel_stats(struct reach *reach, struct proto stats,
			     const struct timeline *clock, int64_t time)
{
	bool is_start = proto_number(stats, FtraceStats_phase_tag) ==
			FtraceStats_Phase_START_OF_TRACE;

	proto_for_each(each, stats, FtraceStats_cpu_stats_tag) {
		uint64_t cpu = proto_number(each.bytes, FtraceCpuStats_cpu_tag);

		if (cpu < CPUS_MAX)
			reach->cpus[cpu].is_listed = true;
	}
	reach->has_kernel_stats = true;
	reach->awaits_kernel_stats = is_start;
	/* Our files begin with both kinds of statistics, and end with the service's. */
	if (reach->has_service_stats && !g_hash_table_size(reach->streams))
		reach->awaits_service_stats = true;
	reach->stop_clock = is_start ? NULL : clock;
	reach->stop = time;
}

void reach_note_service_stats(struct reach *reach, struct proto stats)
{
	reach->has_service_stats = true;
	reach->awaits_service_stats = false;
	proto_for_each(buffer, stats, TraceStats_buffer_stats_tag) {
		if (proto_number(buffer.bytes,
				 TraceStats_BufferStats_chunks_overwritten_tag))
			reach->lost_head = true;
		if (proto_number(buffer.bytes,
				 TraceStats_BufferStats_chunks_discarded_tag))
			reach->lost_tail = true;
	}
}

void reach_note_machine(struct reach *reach, struct proto system_info)
{
	uint64_t cpus = proto_number(system_info, SystemInfo_num_cpus_tag);

	reach->machine_cpus = MIN(cpus, CPUS_MAX) ?: reach->machine_cpus;
}

void reach_note_damage(struct reach *reach)
{
	reach->damage++;
}

static int64_t converted(const struct stream *stream, int64_t time)
{
	return timeline_convert(stream->clock, time);
}

/* Finds the span of all kernel events, and what the recorder has stated. */
static struct period survey(struct reach *reach, const GList *streams,
			    struct trace_facts *facts)
{
	struct period all = { TIME_MAX, 0 };

	for (; streams; streams = streams->next) {
		const struct stream *stream = streams->data;
		struct cpu_reach *cpu = &reach->cpus[stream->cpu];
		int64_t last = converted(stream, reached(stream));

		cpu->is_listed = true;
		cpu->rank = MAX(cpu->rank, stream->rank);
		facts->is_rewritten |= stream->rank == RANK_SUMMARY;
		facts->has_switches |= stream->rank == RANK_SWITCHES;
		if (stream->first != NO_TIME)
			all.start = MIN(all.start,
					converted(stream, stream->first));
		all.end = MAX(all.end, last);
		if (!stream->is_stated)
			continue;

		facts->is_stated = facts->has_end = true;
		facts->is_cut |= !stream->is_closed;
		facts->end = MAX(facts->end, converted(stream, stream->until));
	}
	return all;
}

/* A stream that does not say when it began is taken to have begun with the rest. */
static int64_t start_of(const struct reach *reach, const struct stream *stream,
			int64_t otherwise)
{
	if (stream->from != NO_TIME)
		return converted(stream, stream->from);
	if (reach->lost_head && stream->first != NO_TIME)
		return converted(stream, stream->first);
	return otherwise;
}

/* One that is quiet went on with the rest, unless its packets may be missing. */
static int64_t end_of(const struct reach *reach, const struct stream *stream,
		      bool is_cut, int64_t otherwise)
{
	if (stream->gap_start != NO_TIME)
		return converted(stream, stream->gap_start);
	if (is_cut || stream->is_stated ||
	    stream->drops_seen != drops_of(reach, stream))
		return converted(stream, reached(stream));
	return otherwise;
}

static void count_stream(struct reach *reach, const struct stream *stream,
			 struct trace_facts *facts, struct period all)
{
	struct cpu_reach *cpu = &reach->cpus[stream->cpu];
	int64_t start = start_of(reach, stream, all.start);
	int64_t end = end_of(reach, stream, facts->is_cut, all.end);

	cpu->start = cpu->gaps ? MIN(cpu->start, start) : start;
	cpu->end = MAX(cpu->end, end);
	cpu->gaps = cpu->gaps ?:
				g_array_new(FALSE, FALSE, sizeof(struct period));
	for (unsigned int i = 0; i < stream->gaps->len; i++) {
		struct period gap =
			g_array_index(stream->gaps, struct period, i);

		add_gap(cpu->gaps, converted(stream, gap.start),
			converted(stream, gap.end));
	}
	if (stream->has_start && (facts->start < 0 || start < facts->start))
		facts->start = start;
}

/*
 * A CPU with no stream that counts was quiet all along, unless the file is cut. Then
 * its bundles may all have come later.
 */
static void finish_cpu(struct reach *reach, unsigned int index,
		       struct trace_facts *facts, struct period all)
{
	struct cpu_reach *cpu = &reach->cpus[index];
	bool may_be_missing = facts->is_cut &&
			      (cpu->is_listed || (!reach->has_kernel_stats &&
						  index < reach->machine_cpus));

	if (may_be_missing)
		facts->cpus = MAX(facts->cpus, index + 1);
	if (cpu->gaps)
		return;
	cpu->start = all.start;
	cpu->end = may_be_missing ? 0 : all.end;
}

static GList *linked_streams(const struct reach *reach)
{
	GList *streams = NULL;
	GHashTableIter iter;
	void *stream;

	g_hash_table_iter_init(&iter, reach->streams);
	while (g_hash_table_iter_next(&iter, &stream, NULL))
		if (timeline_is_linked(((struct stream *)stream)->clock))
			streams = g_list_prepend(streams, stream);
	return streams;
}

void reach_finish(struct reach *reach, struct trace_facts *facts, int64_t since)
{
	g_autoptr(GList) streams = linked_streams(reach);
	struct period all = survey(reach, streams, facts);
	bool needs_rank = facts->has_switches || facts->is_stated;

	facts->is_cut |= reach->awaits_kernel_stats ||
			 reach->awaits_service_stats || reach->lost_tail;
	facts->counts_losses = reach->has_kernel_stats || facts->is_stated;
	facts->resumes_in_step = facts->is_stated && !reach->has_drops;
	facts->is_summed_up = reach->is_counted && !facts->is_cut &&
			      !reach->damage;
	facts->restated = reach->restated;
	facts->events = facts->is_summed_up ? reach->events : 0;

	/* Our first release stated only this: its last statistics bear the time of the stop. */
	if (!facts->is_stated && !facts->is_cut && reach->stop_clock &&
	    timeline_is_linked(reach->stop_clock)) {
		facts->end = timeline_convert(reach->stop_clock, reach->stop);
		facts->has_end = true;
		all.end = MAX(all.end, facts->end);
	}

	for (const GList *each = streams; each; each = each->next) {
		const struct stream *stream = each->data;

		if (stream->rank == reach->cpus[stream->cpu].rank &&
		    (stream->rank || !needs_rank))
			count_stream(reach, stream, facts, all);
	}
	for (unsigned int cpu = 0; cpu < CPUS_MAX; cpu++) {
		finish_cpu(reach, cpu, facts, all);
		reach->cpus[cpu].start = MAX(reach->cpus[cpu].start, since);
	}
}

void reach_gaps(const struct reach *reach, unsigned int index, GArray *gaps)
{
	const struct cpu_reach *cpu = &reach->cpus[index];

	add_gap(gaps, 0, cpu->start);
	add_gap(gaps, cpu->end, TIME_MAX);
	if (cpu->gaps)
		g_array_append_vals(gaps, cpu->gaps->data, cpu->gaps->len);
}
