// SPDX-License-Identifier: GPL-2.0-only
/* Samples of stacks, and dumps of heaps. */

#include "analysis/read/state.h"
#include "wire/vocabulary.h"

#define DUMP(name) ProfilePacket_ProcessHeapSamples_##name##_tag
#define TOTAL(name) ProfilePacket_HeapSample_##name##_tag

void sample_defaults_take(struct reader *r, struct packet_sequence *sequence,
			  struct proto defaults)
{
	struct proto timebase = proto_bytes(
		proto_bytes(defaults,
			    TracePacketDefaults_perf_sample_defaults_tag),
		PerfSampleDefaults_timebase_tag);
	uint64_t counter = proto_number(timebase, Timebase_counter_tag);
	uint64_t frequency = proto_number(timebase, Timebase_frequency_tag);
	struct proto tracepoint =
		proto_bytes(timebase, Timebase_tracepoint_tag);
	bool is_clock = !tracepoint.pos &&
			counter <= Timebase_Counter_SW_CPU_CLOCK;

	sequence->period = proto_number(timebase, Timebase_period_tag) ?:
				   is_clock && frequency ?
				   1000000000 / frequency :
				   0;
	sequence->context.timebase =
		names_id_of(r->names, proto_bytes(timebase, Timebase_name_tag)) ?:
			names_id_of(r->names, proto_bytes(tracepoint, Timebase_Tracepoint_name_tag)) ?:
			is_clock ? 0 :
		counter == Timebase_Counter_HW_CPU_CYCLES ?
				   names_id(r->names, "cpu-cycles") :
				   names_format(r->names, "counter %u",
						(unsigned int)counter);
}

static void play_sample(struct reader *r, struct cursor *cursor)
{
	const struct held *held = cursor->run.held;
	struct proto sample = held_bytes(held);
	uint64_t lost =
		proto_number(sample, PerfSample_kernel_records_lost_tag);
	struct trace_event *event =
		emit_begin(r, cursor, lost ? EVENT_LOSS : EVENT_SAMPLE,
			   lost ? "lost_samples" : "sample");

	event->cpu = (int32_t)proto_number(sample, PerfSample_cpu_tag);
	if (lost) {
		emit_unsigned(r, "count", lost);
	} else {
		event->pid = proto_number(sample, PerfSample_pid_tag);
		event->tid = proto_number(sample, PerfSample_tid_tag);
		event->stack = tables_stack(
			held->context.tables,
			proto_number(sample, PerfSample_callstack_iid_tag));
		emit_text(r, "timebase",
			  held->context.timebase ?
				  names_text(r->names, held->context.timebase) :
				  "cpu-clock");
		emit_unsigned(r, "weight", held->number);
	}
	emit(r);
}

/* The period if it is known, and else how much the CPU's count has grown. */
static uint64_t weight_of(struct packet_sequence *sequence, uint32_t cpu,
			  uint64_t count)
{
	uint64_t last;

	if (sequence->period)
		return sequence->period;

	sequence->counts = sequence->counts ?: g_hash_table_new(NULL, NULL);
	last = GPOINTER_TO_SIZE(
		g_hash_table_lookup(sequence->counts, GUINT_TO_POINTER(cpu)));
	g_hash_table_insert(sequence->counts, GUINT_TO_POINTER(cpu),
			    GSIZE_TO_POINTER(count));
	return last && count > last ? count - last : 1;
}

bool sample_take(struct reader *r, struct packet *packet, GError **error)
{
	static const struct player samples = { .play = play_sample };
	struct proto sample = packet->payload;
	uint64_t cpu = proto_number(sample, PerfSample_cpu_tag);
	struct held *held;

	/* Others also use this packet to say that a producer has stopped. */
	if (!proto_has(sample, PerfSample_tid_tag) &&
	    !proto_number(sample, PerfSample_kernel_records_lost_tag))
		return true;
	if (!reader_check_cpu(r, cpu, error))
		return false;

	held = reader_hold(packet, sample);
	if (proto_has(sample, PerfSample_tid_tag))
		held->number = weight_of(
			packet->sequence, cpu,
			proto_number(sample, PerfSample_timebase_count_tag));
	reader_add_run(r, held, &samples, packet->time, 0);
	return true;
}

static void play_dump(struct reader *r, struct cursor *cursor)
{
	const struct held *held = cursor->run.held;
	struct proto dump = held_bytes(held);
	uint32_t heap =
		names_id_of(r->names, proto_bytes(dump, DUMP(heap_name)));
	uint32_t pid = proto_number(dump, DUMP(pid));

	proto_for_each(each, dump, DUMP(samples)) {
		struct trace_event *event =
			emit_begin(r, cursor, EVENT_HEAP, "heap");
		uint64_t id = proto_number(each.bytes, TOTAL(callstack_id));

		event->tid = event->pid = pid;
		event->stack = tables_stack(held->context.tables, id);
		event->cookie = (int64_t)id;
		event->generation = held->number;
		emit_text(r, "heap",
			  heap ? names_text(r->names, heap) : HEAP_NAME_MALLOC);
		emit_unsigned(r, "allocated",
			      proto_number(each.bytes, TOTAL(self_allocated)));
		emit_unsigned(r, "freed",
			      proto_number(each.bytes, TOTAL(self_freed)));
		emit_unsigned(r, "allocations",
			      proto_number(each.bytes, TOTAL(alloc_count)));
		emit_unsigned(r, "frees",
			      proto_number(each.bytes, TOTAL(free_count)));
		emit(r);
	}
}

/* A dump's own tables may come in any of its packets, and end with its last. */
void heap_dump_take(struct reader *r, struct packet *packet)
{
	static const struct player dumps = { .play = play_dump };
	struct packet_sequence *sequence = packet->sequence;
	struct tables *shared = sequence->context.tables;

	sequence->dump_tables = sequence->dump_tables ?:
					reader_new_tables(r, shared);
	tables_add_profile(sequence->dump_tables, packet->payload);

	proto_for_each(dump, packet->payload, ProfilePacket_process_dumps_tag) {
		struct held *held = reader_hold(packet, dump.bytes);
		uint64_t own_time =
			packet->has_time ?
				0 :
				proto_number(dump.bytes, DUMP(timestamp));

		held->context.tables = sequence->dump_tables;
		held->number = GPOINTER_TO_SIZE(shared);
		if (own_time)
			held->clock = timelines_get(
				r->clocks, 0,
				ClockSnapshot_Clock_BuiltinClocks_MONOTONIC_COARSE);
		reader_add_run(r, held, &dumps,
			       own_time ? bounded_time(own_time) : packet->time,
			       0);
	}

	if (!proto_number(packet->payload, ProfilePacket_continued_tag))
		sequence->dump_tables = NULL;
}
