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

	sequence->context.period =
		proto_number(timebase, Timebase_period_tag) ?:
			is_clock && frequency ? 1000000000 / frequency :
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

/* Our counts grow by just the samples that are there. Others' grow between those too. */
static uint64_t weight_of(const struct reader *r, const struct held *held)
{
	uint64_t period = held->context.period;
	uint64_t weight = period && !r->facts->is_stated ? period :
							   held->number;

	return CLAMP(weight, 1, TIME_MAX);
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

	if (lost || proto_has(sample, PerfSample_cpu_tag))
		event->cpu = (int32_t)proto_number(sample, PerfSample_cpu_tag);
	if (lost) {
		emit_unsigned(r, "count", lost);
	} else {
		event->pid = proto_number(sample, PerfSample_pid_tag);
		event->tid = proto_number(sample, PerfSample_tid_tag);
		emit_stack(r, held,
			   proto_number(sample, PerfSample_callstack_iid_tag));
		emit_text(r, "timebase",
			  held->context.timebase ?
				  names_text(r->names, held->context.timebase) :
				  "cpu-clock");
		emit_unsigned(r, "weight", weight_of(r, held));
	}
	emit(r);
}

/*
 * Sets how much the CPU's count has grown. Its first count may hold samples from before
 * the file, so that sample weighs no more than the next.
 */
static void weigh(struct packet_sequence *sequence, uint32_t cpu,
		  struct held *held)
{
	uint64_t count =
		proto_number(held_bytes(held), PerfSample_timebase_count_tag);
	struct last_sample {
		uint64_t count;
		struct held *first; /* if that is what it was */
	} * last;

	sequence->counts =
		sequence->counts ?:
			g_hash_table_new_full(NULL, NULL, NULL, g_free);
	last = g_hash_table_lookup(sequence->counts, GUINT_TO_POINTER(cpu));
	if (!last) {
		last = g_new0(struct last_sample, 1);
		g_hash_table_insert(sequence->counts, GUINT_TO_POINTER(cpu),
				    last);
	}

	if (!last->count || count <= last->count) {
		held->number = held->context.period ?: count;
		*last = (struct last_sample){ count, held };
		return;
	}
	held->number = count - last->count;
	if (last->first)
		last->first->number = MIN(last->first->number, held->number);
	*last = (struct last_sample){ count, NULL };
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
		weigh(packet->sequence, cpu, held);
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
		emit_stack(r, held, id);
		event->cookie = (int64_t)id;
		event->generation = held->number;
		emit_text(r, "heap",
			  heap ? names_text(r->names, heap) : HEAP_NAME_MALLOC);
		emit_unsigned(r, "allocated",
			      proto_number(each.bytes, TOTAL(self_allocated)) ?:
				      proto_number(each.bytes,
						   TOTAL(self_max)));
		emit_unsigned(r, "freed",
			      proto_number(each.bytes, TOTAL(self_freed)));
		emit_unsigned(r, "allocations",
			      proto_number(each.bytes, TOTAL(alloc_count)) ?:
				      proto_number(each.bytes,
						   TOTAL(self_max_count)));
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
