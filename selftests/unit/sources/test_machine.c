// SPDX-License-Identifier: GPL-2.0-only

#include "service/sink.h"

#include <trace.pb.h>
#include <unistd.h>

#include "sources/counters/machine.h"

/* The messages in @field of a poll of @event, with @text in its @file. */
static GPtrArray *poll_once(struct machine *machine, const char *proc,
			    const char *event, const char *file,
			    const char *text, uint32_t field)
{
	struct sink sink = sink_open(16, 4096);
	struct smb_writer *writer =
		smb_writer_new(sink.arbiter, EMBEDDED_BUFFER, SMB_LAYOUT_1);
	g_autoptr(GPtrArray) packets = NULL;
	g_autoptr(GBytes) stats = NULL;

	put_file(proc, file, text);
	smb_packet_begin(writer);
	smb_message_begin(writer, TracePacket_sys_stats_tag);
	machine_write(machine, writer, event);
	smb_message_end(writer);
	smb_packet_end(writer);
	smb_writer_flush(writer);
	smb_writer_free(writer);

	packets = sink_close(&sink);
	stats = field_only(packets->pdata[0], TracePacket_sys_stats_tag);
	return field_bytes(stats, field);
}

/* The fields from @first on. */
static void assert_fields(GBytes *message, uint32_t first,
			  const uint64_t values[8], uint64_t unit)
{
	for (int i = 0; i < 8; i++)
		assert_int_equal(field_number(message, first + i),
				 values[i] * unit);
}

static void only_whole_lines_of_used_disks(void **proc)
{
	struct machine *machine = machine_new(*proc, NULL);
	g_autoptr(GPtrArray) disks = poll_once(
		machine, *proc, "counters/disk", "diskstats",
		"   7       0 loop0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n"
		" 259       3 2nd 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17\n"
		"   8       0 cut 1 2 3 4\n"
		"   8       1\n",
		SysStats_disk_stat_tag);
	g_autoptr(GBytes) name = NULL;

	assert_int_equal(disks->len, 1);
	name = field_only(disks->pdata[0], SysStats_DiskStat_device_name_tag);
	assert_bytes(name, "2nd");
	assert_fields(disks->pdata[0], SysStats_DiskStat_read_sectors_tag,
		      (uint64_t[]){ 3, 4, 7, 8, 14, 15, 16, 17 }, 1);
	machine_free(machine);
}

static void each_cpu_and_not_their_sum(void **proc)
{
	struct machine *machine = machine_new(*proc, NULL);
	g_autoptr(GPtrArray)
		cpus = poll_once(machine, *proc, "counters/cpu", "stat",
				 "cpu  9 9 9 9 9 9 9 9 9 9\n"
				 "cpu12 1 2 3 4 5 6 7 8 0 0\n",
				 SysStats_cpu_stat_tag);

	assert_int_equal(cpus->len, 1);
	assert_int_equal(
		field_number(cpus->pdata[0], SysStats_CpuTimes_cpu_id_tag), 12);
	assert_fields(cpus->pdata[0], SysStats_CpuTimes_user_ns_tag,
		      (uint64_t[]){ 1, 2, 3, 4, 5, 6, 7, 8 },
		      1000000000 / sysconf(_SC_CLK_TCK));
	machine_free(machine);
}

static void only_the_counters_that_have_changed(void **proc)
{
	static const char *const texts[] = {
		"pgfault 5\npgfree 9\n",
		"pgfault 5\npgfree 90\n",
		"pgfault 5\npgfree 90\npgmajfault 7\n",
	};
	static const uint64_t counts[] = { 2, 1, 1 }, lasts[] = { 9, 90, 7 };
	struct machine *machine = machine_new(*proc, NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		g_autoptr(GPtrArray) values =
			poll_once(machine, *proc, "counters/vmstat", "vmstat",
				  texts[i], SysStats_vmstat_tag);

		assert_int_equal(values->len, counts[i]);
		assert_int_equal(field_number(values->pdata[values->len - 1],
					      SysStats_VmstatValue_value_tag),
				 lasts[i]);
	}
	machine_free(machine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(only_whole_lines_of_used_disks),
		SCRATCH_TEST(each_cpu_and_not_their_sum),
		SCRATCH_TEST(only_the_counters_that_have_changed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
