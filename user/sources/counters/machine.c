// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <stdio.h>
#include <trace.pb.h>
#include <unistd.h>

#include "base/files.h"
#include "sources/counters/machine.h"

#define U64 " %" SCNu64
#define SKIP " %*u"

/* A line of meminfo or vmstat that importers know. */
struct counter {
	int key;
	uint64_t last; /* plus 1, or 0 before the first */
};

struct machine {
	char *proc;
	const GArray *selection;
	GHashTable *counters; /* by plain name */
	unsigned int stat_lines;
};

/* "MEMINFO_ACTIVE_ANON" and "meminfo" + "Active(anon):" come out the same. */
static char *plain_name(const char *prefix, const char *name)
{
	char *plain = g_strconcat(prefix, name, NULL), *to = plain;

	for (const char *from = plain; *from && *from != ' '; from++)
		if (g_ascii_isalnum(*from))
			*to++ = g_ascii_tolower(*from);
	*to = '\0';
	return plain;
}

static void add_counter(struct machine *machine, const char *name, int key)
{
	struct counter counter = { .key = key };

	g_hash_table_insert(machine->counters, plain_name("", name),
			    g_memdup2(&counter, sizeof(counter)));
}

struct machine *machine_new(const char *proc, const GArray *selection)
{
	struct machine *machine = g_new(struct machine, 1);

	*machine = (struct machine){
		g_strdup(proc), selection,
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
		~STAT_BY_NUMBER
	};
	for (int key = _MeminfoCounters_MIN; key <= _MeminfoCounters_MAX; key++)
		add_counter(machine, MeminfoCounters_name(key), key);
	for (int key = _VmstatCounters_MIN; key <= _VmstatCounters_MAX; key++)
		add_counter(machine, VmstatCounters_name(key), key);
	return machine;
}

void machine_free(struct machine *machine)
{
	g_hash_table_unref(machine->counters);
	g_free(machine->proc);
	g_free(machine);
}

bool machine_keep_only(struct machine *machine, const char *file,
		       const uint32_t *keys, size_t count)
{
	GHashTableIter iter;
	void *name, *value;
	size_t known = 0;

	g_hash_table_iter_init(&iter, machine->counters);
	while (g_hash_table_iter_next(&iter, &name, &value)) {
		const struct counter *counter = value;
		size_t before = known;

		if (!g_str_has_prefix(name, file))
			continue;
		for (size_t i = 0; i < count; i++)
			known += keys[i] == (uint32_t)counter->key;
		if (known == before)
			g_hash_table_iter_remove(&iter);
	}
	return known == count;
}

void machine_choose_stat(struct machine *machine, unsigned int lines)
{
	machine->stat_lines = lines;
}

void machine_restate(struct machine *machine)
{
	GHashTableIter iter;
	void *counter;

	g_hash_table_iter_init(&iter, machine->counters);
	while (g_hash_table_iter_next(&iter, NULL, &counter))
		((struct counter *)counter)->last = 0;
}

/* Most of them stand still, and a counter holds until its next value. */
static const struct counter *take_change(struct machine *machine,
					 const char *file, const char *line)
{
	g_autofree char *name = plain_name(file, line);
	struct counter *counter = g_hash_table_lookup(machine->counters, name);
	uint64_t value = strtoull(line + strcspn(line, " "), NULL, 10);

	if (!counter || counter->last == value + 1)
		return NULL;
	counter->last = value + 1;
	return counter;
}

static void write_meminfo(struct machine *machine, struct smb_writer *writer,
			  const char *line, int unused)
{
	const struct counter *counter = take_change(machine, "meminfo", line);

	if (counter)
		smb_write_message(writer, SysStats_meminfo_tag,
				  SysStats_MeminfoValue_fields,
				  &(SysStats_MeminfoValue){
					  SET(key, counter->key),
					  SET(value, counter->last - 1) });
}

static void write_vmstat(struct machine *machine, struct smb_writer *writer,
			 const char *line, int unused)
{
	const struct counter *counter = take_change(machine, "vmstat", line);

	if (counter)
		smb_write_message(writer, SysStats_vmstat_tag,
				  SysStats_VmstatValue_fields,
				  &(SysStats_VmstatValue){
					  SET(key, counter->key),
					  SET(value, counter->last - 1) });
}

/* @numbers is the total, and then a count for each. Most are never raised. */
static void write_interrupts(struct machine *machine, struct smb_writer *writer,
			     const char *numbers, uint32_t total_field,
			     uint32_t each_field)
{
	char *pos;

	smb_write_varint(writer, total_field, strtoull(numbers, &pos, 10));
	if (!(machine->stat_lines & STAT_BY_NUMBER))
		return;

	for (int irq = 0; *pos == ' ' && g_ascii_isdigit(pos[1]); irq++) {
		uint64_t count = strtoull(pos, &pos, 10);

		if (count)
			smb_write_message(writer, each_field,
					  SysStats_InterruptCount_fields,
					  &(SysStats_InterruptCount){
						  SET(irq, irq),
						  SET(count, count) });
	}
}

static void write_stat(struct machine *machine, struct smb_writer *writer,
		       const char *line, int unused)
{
	uint64_t tick = 1000000000 / sysconf(_SC_CLK_TCK), t[8];
	unsigned int cpu, lines = machine->stat_lines;

	/* The first line, "cpu" alone, is the sum. */
	if (lines & STAT_CPUS && !g_str_has_prefix(line, "cpu ") &&
	    sscanf(line, "cpu%u" U64 U64 U64 U64 U64 U64 U64 U64, &cpu, t,
		   t + 1, t + 2, t + 3, t + 4, t + 5, t + 6, t + 7) == 9)
		smb_write_message(
			writer, SysStats_cpu_stat_tag, SysStats_CpuTimes_fields,
			&(SysStats_CpuTimes){ SET(cpu_id, cpu),
					      SET(user_ns, t[0] * tick),
					      SET(user_nice_ns, t[1] * tick),
					      SET(system_mode_ns, t[2] * tick),
					      SET(idle_ns, t[3] * tick),
					      SET(io_wait_ns, t[4] * tick),
					      SET(irq_ns, t[5] * tick),
					      SET(softirq_ns, t[6] * tick),
					      SET(steal_ns, t[7] * tick) });
	else if (lines & STAT_FORKS && sscanf(line, "processes" U64, t) == 1)
		smb_write_varint(writer, SysStats_num_forks_tag, *t);
	else if (lines & STAT_IRQS && g_str_has_prefix(line, "intr "))
		write_interrupts(machine, writer, strchr(line, ' '),
				 SysStats_num_irq_total_tag,
				 SysStats_num_irq_tag);
	else if (lines & STAT_SOFTIRQS && g_str_has_prefix(line, "softirq "))
		write_interrupts(machine, writer, strchr(line, ' '),
				 SysStats_num_softirq_total_tag,
				 SysStats_num_softirq_tag);
}

static void write_disk(struct machine *machine, struct smb_writer *writer,
		       const char *line, int unused)
{
	char name[64];
	uint64_t n[8];

	if (sscanf(line,
		   SKIP SKIP " %63s" SKIP SKIP U64 U64 SKIP SKIP U64 U64 SKIP
			   SKIP SKIP SKIP SKIP U64 U64 U64 U64,
		   name, n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6,
		   n + 7) != 9)
		return;

	/* Not the loop devices that nothing has ever used. */
	if (n[0] || n[2])
		smb_write_message(
			writer, SysStats_disk_stat_tag,
			SysStats_DiskStat_fields,
			&(SysStats_DiskStat){ .device_name = name,
					      SET(read_sectors, n[0]),
					      SET(read_time_ms, n[1]),
					      SET(write_sectors, n[2]),
					      SET(write_time_ms, n[3]),
					      SET(discard_sectors, n[4]),
					      SET(discard_time_ms, n[5]),
					      SET(flush_count, n[6]),
					      SET(flush_time_ms, n[7]) });
}

/* A resource's "full" is numbered next after its "some". */
static void write_pressure(struct machine *machine, struct smb_writer *writer,
			   const char *line, int some)
{
	const char *total = strstr(line, "total=");
	uint64_t us;

	if (total && sscanf(total, "total=" U64, &us) == 1)
		smb_write_message(
			writer, SysStats_psi_tag, SysStats_PsiSample_fields,
			&(SysStats_PsiSample){
				SET(resource,
				    some + g_str_has_prefix(line, "full")),
				SET(total_ns, us * 1000) });
}

#define PRESSURE(file, resource)                               \
	"counters/pressure", "pressure/" file, write_pressure, \
		SysStats_PsiSample_PsiResource_##resource##_SOME

static const struct {
	const char *event;
	const char *name;
	void (*write)(struct machine *machine, struct smb_writer *writer,
		      const char *line, int argument);
	int argument;
} files[] = {
	{ "counters/meminfo", "meminfo", write_meminfo, 0 },
	{ "counters/vmstat", "vmstat", write_vmstat, 0 },
	{ "counters/cpu", "stat", write_stat, 0 },
	{ "counters/disk", "diskstats", write_disk, 0 },
	{ PRESSURE("cpu", CPU) },
	{ PRESSURE("io", IO) },
	{ PRESSURE("memory", MEMORY) },
};

static void write_file(struct machine *machine, struct smb_writer *writer,
		       size_t file)
{
	g_autofree char *path =
		g_build_filename(machine->proc, files[file].name, NULL);
	g_auto(GStrv) lines = read_lines(path);

	for (char **line = lines; *line; line++)
		files[file].write(machine, writer, *line, files[file].argument);
}

void machine_write(struct machine *machine, struct smb_writer *writer,
		   const char *event)
{
	for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
		if (!strcmp(files[i].event, event))
			write_file(machine, writer, i);
}

void machine_poll(struct machine *machine, struct smb_writer *writer,
		  uint64_t time)
{
	bool begun = false;

	for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
		if (!selection_lane(machine->selection, files[i].event))
			continue;
		if (!begun) {
			smb_packet_begin_at(writer, time);
			smb_message_begin(writer, TracePacket_sys_stats_tag);
			begun = true;
		}
		write_file(machine, writer, i);
	}

	if (begun) {
		smb_message_end(writer);
		smb_packet_end(writer);
	}
}
