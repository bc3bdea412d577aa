// SPDX-License-Identifier: GPL-2.0-only

#include "wire/writer.h"
#include "sources/profiles/samples.h"

#define SAMPLE_FIELDS 7

struct samples {
	struct smb_writer *writer;
	struct interner *interner;
	TracePacketDefaults defaults;
	uint64_t counts[]; /* by CPU, the sum of its samples' periods */
};

struct samples *samples_new(struct smb_writer *writer, const Timebase *timebase,
			    unsigned int cpus)
{
	struct samples *samples =
		g_malloc0(sizeof(*samples) + cpus * sizeof(uint64_t));

	samples->writer = writer;
	samples->interner = interner_new(writer);
	samples->defaults = (TracePacketDefaults){
		.has_perf_sample_defaults = true,
		.perf_sample_defaults = { SET(timebase, *timebase) },
	};
	interner_set_defaults(samples->interner, &samples->defaults);
	return samples;
}

void samples_free(struct samples *samples)
{
	interner_free(samples->interner);
	g_free(samples);
}

void samples_restate(struct samples *samples, bool new_sequence)
{
	interner_reset(samples->interner, new_sequence);
}

void samples_write(struct samples *samples, const struct merged_record *record)
{
	const struct profile_event *event = record->data;
	const struct stack *stack = event->stack;
	uint8_t fields[SAMPLE_FIELDS * FIELD_MAX], *pos = fields;

	interner_trim(samples->interner);
	samples->counts[record->cpu] += event->weight;

	pos = put_field(pos, PerfSample_cpu_tag, record->cpu);
	pos = put_field(pos, PerfSample_pid_tag, event->tgid);
	pos = put_field(pos, PerfSample_tid_tag, record->tid);
	pos = put_field(pos, PerfSample_cpu_mode_tag,
			event->in_user ? PerfSample_CpuMode_MODE_USER :
					 PerfSample_CpuMode_MODE_KERNEL);
	pos = put_field(pos, PerfSample_timebase_count_tag,
			samples->counts[record->cpu]);
	if (stack->depth)
		pos = put_field(pos, PerfSample_callstack_iid_tag,
				stack_intern(stack, samples->interner));
	if (stack->end != STACK_WHOLE)
		pos = put_field(
			pos, PerfSample_unwind_error_tag,
			stack->end == STACK_CUT ?
				PerfSample_UnwindError_UNWIND_ERROR_MEMORY_INVALID :
				PerfSample_UnwindError_UNWIND_ERROR_UNWIND_INFO);

	interner_packet_begin(samples->interner, record->time);
	smb_write_bytes(samples->writer, TracePacket_perf_sample_tag, fields,
			pos - fields);
	interner_packet_end(samples->interner);
}

void samples_write_loss(struct samples *samples,
			const struct merged_record *record)
{
	smb_write_packet(
		samples->writer, record->time, TracePacket_perf_sample_tag,
		PerfSample_fields,
		&(PerfSample){ SET(cpu, record->cpu),
			       SET(kernel_records_lost, record->lost) });
}
