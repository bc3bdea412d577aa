// SPDX-License-Identifier: GPL-2.0-only
/* What the producer makes of configs, of traced's state, and of sysfs. */

#include <consumer_port.pb.h>

#include "producer/events.h"
#include "producer/conflicts.h"
#include "wire/message.h"
#include "wire/writer.h"
#include "sources/counters/devices.h"
#include "sources/cpus.h"
#include "service/sink.h"

#define OWN 99
#define FTRACE "\x0a\x0clinux.ftrace"

static char logged[4096];

static void G_GNUC_PRINTF(1, 2) log_line(const char *format, ...)
{
	g_autofree char *line = NULL;
	va_list arguments;

	va_start(arguments, format);
	line = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_strlcat(logged, line + strlen("session 1: "), sizeof(logged));
	g_strlcat(logged, "\n", sizeof(logged));
}

static const char *review(const void *data, size_t size)
{
	g_autoptr(GBytes) encoded = g_bytes_new(data, size);
	struct notes *notes = notes_new(log_line, 1);
	struct config config;

	*logged = '\0';
	config_read(&config, encoded);
	config_review(&config, encoded, notes);
	config_clear(&config);
	notes_free(notes);
	return logged;
}

#define REVIEW(text) review(text, sizeof(text) - 1)

static void only_what_is_not_followed_is_noted(void **state)
{
	/* buffer_size_kb: 1, enable_function_graph: false */
	assert_string_equal(REVIEW(FTRACE "\xa2\x06\x05\x50\x01\x98\x01\x00"),
			    "");
	/* record_thread_names: false */
	assert_string_equal(
		REVIEW("\x0a\x13linux.process_stats\xba\x06\x02\x18\x00"),
		"process_stats_config.record_thread_names is ignored: it is always on\n");
	/* tids_to_trace: 1, twice */
	assert_string_equal(
		REVIEW(FTRACE "\xa2\x06\x06\x98\x02\x01\x98\x02\x01"),
		"ftrace_config.tids_to_trace is not supported, and is ignored\n");
	assert_string_equal(
		REVIEW(FTRACE "\xc2\x06\x00"),
		"config.sys_stats_config is not supported, and is ignored\n");
}

static void fields_from_the_future_are_noted(void **state)
{
	assert_string_equal(
		REVIEW(FTRACE "\xa2\x06\x03\xa0\x1f\x01\xaa\x1f\x01x"),
		"field 500 of ftrace_config is unknown, and is ignored\n"
		"field 501 of config is unknown, and is ignored\n");
}

static void a_damaged_config_is_survived(void **state)
{
	static const char whole[] = FTRACE "\xa2\x06\x09\x0a\x03"
					   "a/b\x62\x02\x08\x01";
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	assert_non_null(strstr(review(whole, sizeof(whole) - 2), "malformed"));
	for (int i = 0; i < 20000; i++) {
		char damaged[sizeof(whole) - 1];

		memcpy(damaged, whole, sizeof(damaged));
		for (int flips = 0; flips < 2; flips++)
			damaged[g_rand_int_range(random, sizeof(FTRACE) - 1,
						 sizeof(damaged))] =
				(char)g_rand_int(random);
		review(damaged, sizeof(damaged));
	}
}

/* Both are past what a 16-bit count holds. */
static void lists_and_names_have_no_limit(void **state)
{
	enum {
		MANY = 70000
	};
	g_autofree char *name = g_strnfill(MANY, 'x');
	g_autofree uint8_t *bytes = g_malloc((size_t)MANY * 10);
	g_autoptr(GBytes) encoded = NULL;
	const struct wire_strings *events;
	struct config config;
	uint8_t *end = bytes;

	/* An ftrace_config that is repeated is merged. */
	for (int i = 0; i < MANY; i++)
		end = mempcpy(end, "\xa2\x06\x03\x0a\x01z", 6);
	end = put_tag(end, DataSourceConfig_ftrace_config_tag, PB_WT_STRING);
	end = put_tag(put_varint(end, MANY + 4), FtraceConfig_ftrace_events_tag,
		      PB_WT_STRING);
	end = mempcpy(put_varint(end, MANY), name, MANY);
	encoded = g_bytes_new_static(bytes, end - bytes);

	config_read(&config, encoded);
	events = &config.fields.ftrace_config.ftrace_events;
	assert_int_equal(events->count, MANY + 1);
	assert_string_equal(events->items[MANY - 1], "z");
	assert_string_equal(events->items[MANY], name);
	config_clear(&config);
}

static void numbers_are_read_packed_or_not(void **state)
{
	/* target_pid: 7, [], [300, 8], -1 */
	static const char bytes[] =
		"\xfa\x06\x14\x20\x07\x22\x00\x22\x03\xac\x02\x08"
		"\x20\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01";
	static const uint32_t pids[] = { 7, 300, 8, UINT32_MAX };
	g_autoptr(GBytes)
		encoded = g_bytes_new_static(bytes, sizeof(bytes) - 1);
	const struct wire_numbers *read;
	struct config config;

	config_read(&config, encoded);
	read = &config.fields.perf_event_config.target_pid;
	assert_int_equal(read->count, G_N_ELEMENTS(pids));
	assert_memory_equal(read->items, pids, sizeof(pids));
	config_clear(&config);
}

static void names_become_events(void **folder)
{
	char *fast[] = { "sched/sched_switch", "power/cpu_idle", "ftrace/print",
			 "raw_syscalls/sys_enter", NULL };
	struct catalog catalog = { fast, *folder };
	FtraceConfig config = {
		.ftrace_events = { (char *[]){ "sched_switch", "own/*",
					       "own/no" },
				   3, 3 },
		.atrace_categories = { (char *[]){ "idle", "view" }, 2, 2 },
		.syscall_events = { (char *[]){ "sys_read", "sys_no" }, 2, 2 },
	};
	struct notes *notes = notes_new(log_line, 1);
	g_autoptr(GTree) names = catalog_names_new();
	g_autoptr(GArray) selection = NULL;
	struct capture_filter filter = {};

	put_file(*folder, "events/own/one/enable", "0");
	*logged = '\0';
	events_add(&catalog, &config, names, &filter, notes);
	selection = events_select(&catalog, names, false, notes);

	for (char **name = fast; *name; name++)
		assert_int_equal(selection_lane(selection, *name), LANE_FAST);
	assert_int_equal(selection_lane(selection, "own/one"), LANE_GENERIC);
	assert_true(selection_excludes(selection, "ringside/file_names"));
	assert_int_equal(selection->len, 6);
	assert_int_equal(filter.syscalls->len, 1);
	assert_string_equal(
		logged, "this kernel has no event 'own/no'\n"
			"atrace category 'view' has no events in this kernel\n"
			"this kernel has no event 'sys_no'\n");

	g_array_unref(filter.syscalls);
	g_array_unref(filter.syscalls_32);
	notes_free(notes);
}

static void a_name_cannot_leave_tracefs(void **folder)
{
	g_autofree char *deep = g_strnfill(100000, '/');
	struct catalog catalog = { (char *[]){ NULL }, *folder };
	g_autoptr(GTree) names = catalog_names_new();

	put_file(*folder, "events/own/one/enable", "0");
	for (char *at = deep; *at; at += 2)
		*at = '*';
	catalog_match(&catalog, deep, names);
	catalog_match(&catalog, "own/../own/one", names);
	assert_int_equal(g_tree_nnodes(names), 0);
}

static GBytes *encode_message(const pb_msgdesc_t *type, const void *message)
{
	GByteArray *bytes = g_byte_array_new();

	wire_append(bytes, type, message);
	return g_byte_array_free_to_bytes(bytes);
}

/* We are producer 2. Each is in a reply of its own, as in a long answer. */
static bool yields_to(int32_t id, char *sdk, uint32_t machine, char *name)
{
	TracingServiceState_Producer producers[] = {
		{ SET(id, id), .sdk_version = sdk, SET(machine_id, machine) },
		{ SET(id, 2), .sdk_version = "Ringside 1" },
	};
	TracingServiceState_DataSource sources[] = {
		{ true, { .name = name }, SET(producer_id, id) },
		{ true,
		  { .name = "linux.ftrace", SET(id, OWN) },
		  SET(producer_id, 2) },
	};
	GByteArray *replies = g_byte_array_new();
	g_autoptr(GBytes) state = NULL;
	g_autofree char *other = NULL;

	for (int i = 0; i < 2; i++) {
		g_autoptr(GBytes) producer = encode_message(
			TracingServiceState_Producer_fields, &producers[i]);
		g_autoptr(GBytes) source = encode_message(
			TracingServiceState_DataSource_fields, &sources[i]);

		wire_append(
			replies, QueryServiceStateResponse_fields,
			&(QueryServiceStateResponse){
				true,
				{ wire_from(producer), wire_from(source) } });
	}
	state = g_byte_array_free_to_bytes(replies);
	assert_false(conflicts_in_state(state, OWN + 1, SOURCE_FTRACE, &other));
	assert_true(conflicts_in_state(state, OWN, SOURCE_FTRACE, &other));
	return other;
}

static void another_producer_offers_ftrace_on_this_machine(void **state)
{
	assert_true(yields_to(1, "Perfetto", 0, "linux.ftrace"));
	assert_true(yields_to(3, NULL, 0, "linux.ftrace"));
	assert_true(yields_to(1, "Ringside 1", 0, "linux.ftrace"));
	assert_false(yields_to(3, "Ringside 1", 0, "linux.ftrace"));
	assert_false(yields_to(1, "Perfetto", 5, "linux.ftrace"));
	assert_false(yields_to(1, "Perfetto", 0, "linux.perf"));
}

static void another_producer_is_found_among_processes(void **folder)
{
	g_autofree char *other = NULL;

	put_file(*folder, "1/comm", "traced\n");
	put_file(*folder, "2/comm", "tracebox\n");
	put_file(*folder, "2/cmdline", "tracebox");
	assert_null(conflicts_in_processes(*folder, SOURCE_FTRACE));

	put_file(*folder, "3/comm", "traced_probes\n");
	other = conflicts_in_processes(*folder, SOURCE_FTRACE);
	assert_string_equal(other, "traced_probes (pid 3)");
}

/* Returns the only packet. */
static GBytes *written_by(void (*write)(struct smb_writer *, const char *),
			  const char *root)
{
	struct sink sink = sink_open(2, 4096);
	struct smb_writer *writer =
		smb_writer_new(sink.arbiter, EMBEDDED_BUFFER, SMB_LAYOUT_1);
	g_autoptr(GPtrArray) packets = NULL;

	write(writer, root);
	smb_writer_unbind(writer);
	smb_writer_free(writer);
	packets = sink_close(&sink);
	assert_int_equal(packets->len, 1);
	return g_bytes_ref(packets->pdata[0]);
}

static void write_devices(struct smb_writer *writer, const char *root)
{
	smb_packet_begin(writer);
	smb_message_begin(writer, TracePacket_sys_stats_tag);
	devices_write_cpufreq(writer, root);
	devices_write_cpuidle(writer, root);
	devices_write_devfreq(writer, root);
	devices_write_thermal(writer, root);
	smb_message_end(writer);
	smb_packet_end(writer);
}

static uint64_t inner_number(GBytes *message, uint32_t outer, uint32_t inner)
{
	g_autoptr(GBytes) only = field_only(message, outer);

	return field_number(only, inner);
}

#define CPU "sys/devices/system/cpu/cpu"

static void devices_are_read_from_sysfs(void **root)
{
	g_autoptr(GBytes) packet = NULL;
	g_autoptr(GBytes) stats = NULL;
	g_autoptr(GArray) khz = NULL;
	g_autoptr(GPtrArray) idle = NULL;

	put_file(*root, CPU "0/online", "0\n");
	put_file(*root, CPU "1/cpufreq/scaling_cur_freq", "800000\n");
	put_file(*root, CPU "1/cpuidle/state0/name", "C1\n");
	put_file(*root, CPU "1/cpuidle/state0/time", "12\n");
	put_file(*root, "sys/class/devfreq/bus/cur_freq", "5000\n");
	put_file(*root, "sys/class/thermal/thermal_zone0/temp", "41500\n");
	packet = written_by(write_devices, *root);
	stats = field_only(packet, TracePacket_sys_stats_tag);

	khz = field_numbers(stats, SysStats_cpufreq_khz_tag);
	assert_int_equal(khz->len, 2);
	assert_int_equal(field_number(stats, SysStats_cpufreq_khz_tag), 800000);
	idle = field_bytes(stats, SysStats_cpuidle_state_tag);
	assert_int_equal(
		inner_number(idle->pdata[1],
			     SysStats_CpuIdleState_cpuidle_state_entry_tag,
			     SysStats_CpuIdleStateEntry_duration_us_tag),
		12);
	assert_int_equal(inner_number(stats, SysStats_devfreq_tag,
				      SysStats_DevfreqValue_value_tag),
			 5000);
	assert_int_equal(inner_number(stats, SysStats_thermal_zone_tag,
				      SysStats_ThermalZone_temp_tag),
			 41);
}

static void write_cpus(struct smb_writer *writer, const char *root)
{
	cpus_write_info(writer, 1, root);
}

static void cpus_have_names_and_rising_frequencies(void **root)
{
	g_autoptr(GBytes) packet = NULL;
	g_autoptr(GBytes) info = NULL;
	g_autoptr(GBytes) name = NULL;
	g_autoptr(GPtrArray) cpus = NULL;

	put_file(*root, "proc/cpuinfo",
		 "processor\t: 0\nmodel name\t: Big\n\n"
		 "processor\t: 1\nmodel name\t: Little\n");
	put_file(*root, CPU "0/cpufreq/scaling_available_frequencies",
		 "2000 900 1500 \n");
	put_file(*root, CPU "1/cpu_capacity", "512\n");
	packet = written_by(write_cpus, *root);
	info = field_only(packet, TracePacket_cpu_info_tag);
	cpus = field_bytes(info, CpuInfo_cpus_tag);

	name = field_only(cpus->pdata[0], CpuInfo_Cpu_processor_tag);
	assert_bytes(name, "Big");
	assert_int_equal(field_number(cpus->pdata[0],
				      CpuInfo_Cpu_frequencies_tag),
			 2000);
	assert_int_equal(field_number(cpus->pdata[1], CpuInfo_Cpu_capacity_tag),
			 512);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_what_is_not_followed_is_noted),
		cmocka_unit_test(fields_from_the_future_are_noted),
		cmocka_unit_test(a_damaged_config_is_survived),
		cmocka_unit_test(lists_and_names_have_no_limit),
		cmocka_unit_test(numbers_are_read_packed_or_not),
		SCRATCH_TEST(names_become_events),
		SCRATCH_TEST(a_name_cannot_leave_tracefs),
		cmocka_unit_test(
			another_producer_offers_ftrace_on_this_machine),
		SCRATCH_TEST(another_producer_is_found_among_processes),
		SCRATCH_TEST(devices_are_read_from_sysfs),
		SCRATCH_TEST(cpus_have_names_and_rising_frequencies),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
