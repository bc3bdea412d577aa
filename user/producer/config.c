// SPDX-License-Identifier: GPL-2.0-only

#include "producer/config.h"
#include "wire/message.h"
#include "wire/reader.h"

#define DRAIN_PERCENT 25

struct option_name {
	uint32_t tag;
	const char *name;
};

/* Ends with 0. */
#define TAGS(...) ((const uint32_t[]){ __VA_ARGS__, 0 })
#define NAME(unused, allocation, label, type, name, tag) { tag, #name },
#define NAMES(message) \
	((const struct option_name[]){ message##_FIELDLIST(NAME, 0){} })

/* Any option that is not listed as followed is reported, unless it is 0. */
struct section {
	const char *name;
	const struct option_name *options;
	const uint32_t *followed;
};

static const struct section common = {
	"config",
	NAMES(DataSourceConfig),
	TAGS(DataSourceConfig_name_tag, DataSourceConfig_target_buffer_tag,
	     DataSourceConfig_tracing_session_id_tag,
	     DataSourceConfig_buffer_exhausted_policy_tag,
	     DataSourceConfig_trace_duration_ms_tag,
	     DataSourceConfig_enable_extra_guardrails_tag,
	     DataSourceConfig_stop_timeout_ms_tag,
	     DataSourceConfig_session_initiator_tag,
	     DataSourceConfig_priority_boost_tag,
	     DataSourceConfig_target_buffer_name_tag,
	     DataSourceConfig_protovm_config_tag,
	     DataSourceConfig_prefer_suspend_clock_for_duration_tag),
};

static const struct {
	const char *name;
	uint32_t tag; /* of its section */
	struct section section;
} sources[] = {
	[SOURCE_FTRACE] = {
		"linux.ftrace", DataSourceConfig_ftrace_config_tag,
		{ "ftrace_config", NAMES(FtraceConfig),
		  TAGS(FtraceConfig_ftrace_events_tag,
		       FtraceConfig_atrace_categories_tag,
		       FtraceConfig_buffer_size_kb_tag,
		       FtraceConfig_buffer_size_lower_bound_tag,
		       FtraceConfig_drain_period_ms_tag,
		       FtraceConfig_drain_buffer_percent_tag,
		       FtraceConfig_compact_sched_tag,
		       FtraceConfig_symbolize_ksyms_tag,
		       FtraceConfig_initialize_ksyms_synchronously_for_testing_tag,
		       FtraceConfig_ksyms_mem_policy_tag,
		       FtraceConfig_syscall_events_tag) },
	},
	[SOURCE_PROCESS_STATS] = {
		"linux.process_stats", DataSourceConfig_process_stats_config_tag,
		{ "process_stats_config", NAMES(ProcessStatsConfig),
		  TAGS(ProcessStatsConfig_scan_all_processes_on_start_tag,
		       ProcessStatsConfig_record_thread_names_tag,
		       ProcessStatsConfig_proc_stats_poll_ms_tag,
		       ProcessStatsConfig_record_process_age_tag) },
	},
	[SOURCE_SYS_STATS] = {
		"linux.sys_stats", DataSourceConfig_sys_stats_config_tag,
		{ "sys_stats_config", NAMES(SysStatsConfig),
		  TAGS(SysStatsConfig_meminfo_period_ms_tag,
		       SysStatsConfig_meminfo_counters_tag,
		       SysStatsConfig_vmstat_period_ms_tag,
		       SysStatsConfig_vmstat_counters_tag,
		       SysStatsConfig_stat_period_ms_tag,
		       SysStatsConfig_stat_counters_tag,
		       SysStatsConfig_devfreq_period_ms_tag,
		       SysStatsConfig_cpufreq_period_ms_tag,
		       SysStatsConfig_buddyinfo_period_ms_tag,
		       SysStatsConfig_diskstat_period_ms_tag,
		       SysStatsConfig_psi_period_ms_tag,
		       SysStatsConfig_thermal_period_ms_tag,
		       SysStatsConfig_cpuidle_period_ms_tag) },
	},
	[SOURCE_SYSTEM_INFO] = {
		"linux.system_info", DataSourceConfig_system_info_config_tag,
		{ "system_info_config", NAMES(SystemInfoConfig), TAGS(0) },
	},
	[SOURCE_INODE_FILE_MAP] = {
		"linux.inode_file_map", DataSourceConfig_inode_file_config_tag,
		{ "inode_file_config", NAMES(InodeFileConfig),
		  TAGS(InodeFileConfig_do_not_scan_tag) },
	},
	[SOURCE_PERF] = {
		"linux.perf", DataSourceConfig_perf_event_config_tag,
		{ "perf_event_config", NAMES(PerfEventConfig),
		  TAGS(PerfEventConfig_timebase_tag,
		       PerfEventConfig_callstack_sampling_tag,
		       PerfEventConfig_target_cpu_tag,
		       PerfEventConfig_ring_buffer_pages_tag,
		       PerfEventConfig_ring_buffer_read_period_ms_tag,
		       PerfEventConfig_all_cpus_tag,
		       PerfEventConfig_sampling_frequency_tag,
		       PerfEventConfig_kernel_frames_tag,
		       PerfEventConfig_target_pid_tag,
		       PerfEventConfig_target_cmdline_tag,
		       PerfEventConfig_exclude_pid_tag,
		       PerfEventConfig_exclude_cmdline_tag) },
	},
};

const char *source_name(enum source_kind kind)
{
	return sources[kind].name;
}

void config_read(struct config *config, GBytes *encoded)
{
	*config = (struct config){ .kind = NR_SOURCE_KINDS };
	if (!wire_decode(encoded, DataSourceConfig_fields, &config->fields))
		return;

	for (int kind = 0; kind < NR_SOURCE_KINDS; kind++)
		if (!g_strcmp0(config->fields.name, sources[kind].name))
			config->kind = kind;
}

void config_clear(struct config *config)
{
	wire_clear(DataSourceConfig_fields, &config->fields);
}

static void review_option(const struct section *section, uint32_t tag,
			  struct notes *notes)
{
	const struct option_name *option = section->options;

	for (const uint32_t *followed = section->followed; *followed;
	     followed++)
		if (*followed == tag)
			return;

	while (option->name && option->tag != tag)
		option++;
	if (option->name)
		notes_add(notes, "%s.%s is not supported, and is ignored",
			  section->name, option->name);
	else
		notes_add(notes, "field %u of %s is unknown, and is ignored",
			  tag, section->name);
}

/* From the wire, since a decoder passes over what its schema lacks. */
static void review_section(struct proto message, const struct section *section,
			   enum source_kind kind, struct notes *notes)
{
	proto_for_all(field, message) {
		if (section == &common && field.tag == sources[kind].tag)
			review_section(field.bytes, &sources[kind].section,
				       kind, notes);
		else if (field.number || field.bytes.pos)
			review_option(section, field.tag, notes);
	}
}

#define review_always_on(notes, stats, option)                            \
	do {                                                              \
		if ((stats)->has_##option && !(stats)->option)            \
			notes_add(notes, "process_stats_config." #option  \
					 " is ignored: it is always on"); \
	} while (0)

/* The options that are followed only for some of their values. */
static void review_values(const DataSourceConfig *config, struct notes *notes)
{
	const ProcessStatsConfig *stats = &config->process_stats_config;
	const FtraceConfig *ftrace = &config->ftrace_config;

	review_always_on(notes, stats, scan_all_processes_on_start);
	review_always_on(notes, stats, record_thread_names);
	review_always_on(notes, stats, record_process_age);
	if (config->has_buffer_exhausted_policy &&
	    config->buffer_exhausted_policy >
		    DataSourceConfig_BufferExhaustedPolicy_BUFFER_EXHAUSTED_DROP)
		notes_add(
			notes,
			"config.buffer_exhausted_policy is ignored: the kernel never stalls");
	if (ftrace->compact_sched.has_enabled && !ftrace->compact_sched.enabled)
		notes_add(
			notes,
			"ftrace_config.compact_sched only leaves ringside/waits out: switches are always compact");
	if (ftrace->has_symbolize_ksyms && !ftrace->symbolize_ksyms)
		notes_add(
			notes,
			"ftrace_config.symbolize_ksyms is ignored: kernel functions are always named");
	if (ftrace->has_ksyms_mem_policy &&
	    ftrace->ksyms_mem_policy >
		    FtraceConfig_KsymsMemPolicy_KSYMS_CLEANUP_ON_STOP)
		notes_add(
			notes,
			"ftrace_config.ksyms_mem_policy is ignored: symbols are freed at the stop");
	if (ftrace->drain_buffer_percent &&
	    ftrace->drain_buffer_percent != DRAIN_PERCENT)
		notes_add(
			notes,
			"ftrace_config.drain_buffer_percent is ignored: it is always %d",
			DRAIN_PERCENT);
}

void config_review(const struct config *config, GBytes *encoded,
		   struct notes *notes)
{
	size_t size = 0;
	const uint8_t *data = encoded ? g_bytes_get_data(encoded, &size) : NULL;

	if (config->kind == NR_SOURCE_KINDS) {
		notes_add(
			notes,
			"a data source is left out, as its config is malformed");
		return;
	}

	review_section((struct proto){ data, data ? data + size : NULL },
		       &common, config->kind, notes);
	review_values(&config->fields, notes);
}
