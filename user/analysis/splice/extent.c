// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/model/coverage.h"
#include "analysis/splice/extent.h"

static void clear_cpu(void *cpu)
{
	g_array_unref(((struct cpu_extent *)cpu)->gaps);
}

void extent_init(struct extent *extent)
{
	*extent = (struct extent){
		.cpus = g_array_new(FALSE, FALSE, sizeof(struct cpu_extent)),
		.notices = draft_new(),
	};
	g_array_set_clear_func(extent->cpus, clear_cpu);
}

void extent_clear(struct extent *extent)
{
	g_array_unref(extent->cpus);
	g_byte_array_unref(extent->notices);
}

struct cpu_extent *extent_cpu(struct extent *extent, unsigned int cpu)
{
	while (extent->cpus->len <= cpu)
		g_array_append_vals(extent->cpus,
				    &(struct cpu_extent){ periods_new(), 0 },
				    1);
	return &g_array_index(extent->cpus, struct cpu_extent, cpu);
}

static void add_cpu_stats(GByteArray *stats, unsigned int cpu, uint64_t lost)
{
	size_t opened = draft_open(stats, FtraceStats_cpu_stats_tag);

	draft_number(stats, FtraceCpuStats_cpu_tag, cpu);
	draft_number(stats, FtraceCpuStats_dropped_events_tag, lost);
	draft_close(stats, opened);
}

/* Importers ignore a loss in a CPU's first bundle, so that one is empty. */
void extent_write_head(const struct extent *extent, struct period window,
		       struct outlet *outlet)
{
	g_autoptr(GByteArray) stats = draft_new();
	g_autoptr(GByteArray) bundle = draft_new();

	draft_number(stats, FtraceStats_phase_tag,
		     FtraceStats_Phase_START_OF_TRACE);
	g_byte_array_append(stats, extent->notices->data, extent->notices->len);
	for (unsigned int cpu = 0; cpu < extent->cpus->len; cpu++)
		add_cpu_stats(stats, cpu, 0);
	outlet_make(outlet, SEQUENCE_BOOKENDS, window.start,
		    TracePacket_ftrace_stats_tag, stats);

	for (unsigned int cpu = 0; cpu < extent->cpus->len; cpu++) {
		draft_number(draft_clear(bundle), FtraceEventBundle_cpu_tag,
			     cpu);
		outlet_make(outlet, SEQUENCE_BOOKENDS, -1,
			    TracePacket_ftrace_events_tag, bundle);
	}
}

static void add_gaps(GByteArray *coverage, const GArray *gaps,
		     struct period window)
{
	periods_for_each(gap, gaps, window.start, window.end) {
		size_t opened = draft_open(coverage, RingsideCoverage_gaps_tag);

		draft_number(coverage, RingsideCoverage_Gap_since_tag,
			     MAX(gap->start, window.start));
		draft_number(coverage, RingsideCoverage_Gap_until_tag,
			     MIN(gap->end, window.end));
		draft_close(coverage, opened);
	}
}

static void write_coverage(const struct extent *extent, unsigned int cpu,
			   struct period window, bool has_count,
			   struct outlet *outlet)
{
	g_autoptr(GByteArray) bundle = draft_new();
	size_t opened;

	draft_number(bundle, FtraceEventBundle_cpu_tag, cpu);
	opened = draft_open(bundle, FtraceEventBundle_ringside_coverage_tag);
	draft_number(bundle, RingsideCoverage_since_tag, window.start ?: 1);
	draft_number(bundle, RingsideCoverage_until_tag, window.end);
	draft_number(bundle, RingsideCoverage_is_last_tag, true);
	if (has_count)
		draft_number(bundle, RingsideCoverage_events_tag,
			     cpu ? 0 : extent->events);
	add_gaps(bundle,
		 g_array_index(extent->cpus, struct cpu_extent, cpu).gaps,
		 window);
	if (extent->restated >= window.start)
		draft_number(bundle, RingsideCoverage_restated_until_tag,
			     extent->restated);
	if (!extent->resumes_in_step)
		draft_number(bundle, RingsideCoverage_is_out_of_step_tag, true);
	draft_close(bundle, opened);
	outlet_make(outlet, SEQUENCE_BOOKENDS, -1,
		    TracePacket_ftrace_events_tag, bundle);
}

/* The statistics come last, as a file that lacks them is known to be cut short. */
void extent_write_tail(const struct extent *extent, struct period window,
		       const uint64_t *lost, bool is_whole,
		       struct outlet *outlet)
{
	const struct cpu_extent *cpus = (void *)extent->cpus->data;
	g_autoptr(GByteArray) stats = draft_new();

	draft_number(stats, FtraceStats_phase_tag,
		     FtraceStats_Phase_END_OF_TRACE);
	for (unsigned int cpu = 0; cpu < extent->cpus->len; cpu++) {
		write_coverage(extent, cpu, window,
			       is_whole && extent->is_counted, outlet);
		add_cpu_stats(stats, cpu,
			      MAX(lost[cpu], is_whole ? cpus[cpu].lost : 0));
	}
	outlet_make(outlet, SEQUENCE_BOOKENDS, window.end,
		    TracePacket_ftrace_stats_tag, stats);
}
