// SPDX-License-Identifier: GPL-2.0-only

#include <fnmatch.h>

#include "producer/perf.h"
#include "tables/cmdline.h"

#define FREQUENCY_DEFAULT 10
#define PERF_CLOCK_BOOTTIME 4

static PerfEventConfig_Scope scope_of(const PerfEventConfig *config)
{
	if (config->callstack_sampling.has_scope)
		return config->callstack_sampling.scope;
	return (PerfEventConfig_Scope){
		.target_pid = config->target_pid,
		.target_cmdline = config->target_cmdline,
		.exclude_pid = config->exclude_pid,
		.exclude_cmdline = config->exclude_cmdline,
	};
}

static bool has_pid(const struct wire_numbers *pids, uint32_t pid)
{
	for (size_t i = 0; i < pids->count; i++)
		if (pids->items[i] == pid)
			return true;
	return false;
}

/* Unless it begins with a slash, a pattern is for the program's own name. */
static bool has_program(const struct wire_strings *patterns,
			const char *program)
{
	const char *slash = strrchr(program, '/');

	for (size_t i = 0; i < patterns->count; i++) {
		const char *pattern = patterns->items[i];

		if (!fnmatch(pattern,
			     *pattern == '/' || !slash ? program : slash + 1,
			     FNM_NOESCAPE))
			return true;
	}
	return false;
}

static char *program_of(const struct task *leader)
{
	if (!leader || !leader->args || cmdline_is_empty(leader->args))
		return g_strdup(leader ? leader->name->text : "");
	return cmdline_program(leader->args);
}

static bool is_in_scope(uint32_t tgid, const struct task *leader,
			const void *config)
{
	PerfEventConfig_Scope s = scope_of(config);
	g_autofree char *program = program_of(leader);

	if (has_pid(&s.exclude_pid, tgid) ||
	    has_program(&s.exclude_cmdline, program))
		return false;
	return (!s.target_pid.count && !s.target_cmdline.count) ||
	       has_pid(&s.target_pid, tgid) ||
	       has_program(&s.target_cmdline, program);
}

static void ignore(struct notes *notes, bool is_set, const char *option)
{
	if (is_set)
		notes_add(
			notes,
			"perf_event_config.%s is not supported, and is ignored",
			option);
}

static void review(const PerfEventConfig *config, struct notes *notes)
{
	const PerfEventConfig_CallstackSampling *stacks =
		&config->callstack_sampling;
	const Timebase *timebase = &config->timebase;

	ignore(notes, timebase->poll_period_ms, "timebase.poll_period_ms");
	ignore(notes, timebase->modifiers.count, "timebase.modifiers");
	ignore(notes, timebase->tracepoint.filter,
	       "timebase.tracepoint.filter");
	ignore(notes,
	       timebase->timestamp_clock &&
		       timebase->timestamp_clock != PERF_CLOCK_BOOTTIME,
	       "timebase.timestamp_clock");
	ignore(notes, stacks->scope.additional_cmdline_count,
	       "callstack_sampling.scope.additional_cmdline_count");
	ignore(notes, stacks->scope.process_shard_count,
	       "callstack_sampling.scope.process_shard_count");
	if (stacks->user_frames > PerfEventConfig_UnwindMode_UNWIND_DWARF)
		notes_add(
			notes,
			"perf_event_config.callstack_sampling.user_frames is ignored: frame pointers are followed where there is no DWARF");
}

static Timebase timebase_of(const PerfEventConfig *config, struct notes *notes)
{
	const Timebase *asked = &config->timebase;
	uint64_t frequency = asked->frequency			?:
				     config->sampling_frequency ?:
				     FREQUENCY_DEFAULT;

	if (!asked->period && frequency > RINGSIDE_FREQUENCY_MAX)
		notes_add(
			notes,
			"perf_event_config.timebase.frequency is lowered to %d",
			RINGSIDE_FREQUENCY_MAX);

	return (Timebase){
		.has_period = asked->period,
		.period = asked->period,
		.has_frequency = !asked->period,
		.frequency = asked->period ?
				     0 :
				     MIN(frequency, RINGSIDE_FREQUENCY_MAX),
		.has_tracepoint = asked->has_tracepoint,
		.tracepoint.name = asked->tracepoint.name,
		.has_counter = !asked->has_tracepoint,
		.counter = asked->counter ?: Timebase_Counter_SW_CPU_CLOCK,
		.name = asked->name,
	};
}

bool perf_read(const PerfEventConfig *config, struct profile_config *profile,
	       struct capture_filter *filter, struct notes *notes,
	       GError **error)
{
	const PerfEventConfig_CallstackSampling *stacks =
		&config->callstack_sampling;
	bool user_frames =
		config->has_callstack_sampling ?
			stacks->user_frames !=
				PerfEventConfig_UnwindMode_UNWIND_SKIP :
			config->all_cpus;

	/* Samples of another counter under its name would mislead. */
	if (config->timebase.raw_event)
		return fail_with(
			error, ENOTSUP,
			"perf_event_config.timebase.raw_event is not supported");

	review(config, notes);
	*profile = (struct profile_config){
		.capture.stack_size = user_frames ? STACK_SIZE_DEFAULT : 0,
		.timebase = timebase_of(config, notes),
		.user_only = !stacks->kernel_frames && !config->kernel_frames,
		.wants = is_in_scope,
		.wants_data = config,
	};

	if (config->target_cpu.count)
		filter->cpus = g_array_append_vals(
			g_array_new(FALSE, FALSE, sizeof(uint32_t)),
			config->target_cpu.items, config->target_cpu.count);
	return true;
}
