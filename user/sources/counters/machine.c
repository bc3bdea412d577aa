// SPDX-License-Identifier: GPL-2.0-only

#include <trace.pb.h>
#include <unistd.h>

#include "base/files.h"
#include "sources/counters/machine.h"

#define CPU(field) SysStats_CpuTimes_##field##_tag
#define DISK(field) SysStats_DiskStat_##field##_tag

/* The first of files[]. */
#define COUNTER_FILES 2

/* A line of meminfo or vmstat that importers know. */
struct counter {
	int key;
	uint64_t last; /* plus 1, or 0 before the first */
};

struct machine {
	char *proc;
	const GArray *selection;
	GHashTable *counters; /* by plain name */
	GHashTable *spelt;    /* those or NULL, by the kernel's name */
	unsigned int stat_lines;
	char *texts[COUNTER_FILES]; /* as they were last read, or NULL */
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
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.stat_lines = ~STAT_BY_NUMBER
	};
	for (int key = _MeminfoCounters_MIN; key <= _MeminfoCounters_MAX; key++)
		add_counter(machine, MeminfoCounters_name(key), key);
	for (int key = _VmstatCounters_MIN; key <= _VmstatCounters_MAX; key++)
		add_counter(machine, VmstatCounters_name(key), key);
	return machine;
}

static void forget_texts(struct machine *machine)
{
	for (int i = 0; i < COUNTER_FILES; i++)
		g_clear_pointer(&machine->texts[i], g_free);
}

void machine_free(struct machine *machine)
{
	forget_texts(machine);
	g_hash_table_unref(machine->spelt);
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

	g_hash_table_remove_all(machine->spelt);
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

	forget_texts(machine);
	g_hash_table_iter_init(&iter, machine->counters);
	while (g_hash_table_iter_next(&iter, NULL, &counter))
		((struct counter *)counter)->last = 0;
}

/* The names in the two files differ, as only meminfo's have a colon. */
static struct counter *find_counter(struct machine *machine, const char *file,
				    const char *name)
{
	g_autofree char *plain = NULL;
	void *counter;

	if (g_hash_table_lookup_extended(machine->spelt, name, NULL, &counter))
		return counter;

	plain = plain_name(file, name);
	counter = g_hash_table_lookup(machine->counters, plain);
	g_hash_table_insert(machine->spelt, g_strdup(name), counter);
	return counter;
}

/* Most of them stand still, and a counter holds until its next value. */
static void write_counter(struct machine *machine, struct smb_writer *writer,
			  char *line, int field)
{
	char *name = strsep(&line, " ");
	struct counter *counter = find_counter(
		machine, field == SysStats_meminfo_tag ? "meminfo" : "vmstat",
		name);
	uint64_t value;

	if (!counter || !line)
		return;
	value = strtoull(line, NULL, 10);
	if (counter->last == value + 1)
		return;

	/* A VmstatValue has the same fields. */
	counter->last = value + 1;
	smb_message_begin(writer, field);
	smb_write_varint(writer, SysStats_MeminfoValue_key_tag, counter->key);
	smb_write_varint(writer, SysStats_MeminfoValue_value_tag, value);
	smb_message_end(writer);
}

/* Returns what follows them, or NULL for too few. Far cheaper than sscanf(). */
static char *read_numbers(char *text, uint64_t *numbers, int count)
{
	for (char *end; count--; text = end) {
		*numbers++ = strtoull(text, &end, 10);
		if (end == text)
			return NULL;
	}
	return text;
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

/* @numbers is its own, and then its times in the order of their fields. */
static void write_cpu(struct smb_writer *writer, char *numbers)
{
	static const uint32_t fields[] = {
		CPU(user_ns),	 CPU(user_nice_ns), CPU(system_mode_ns),
		CPU(idle_ns),	 CPU(io_wait_ns),   CPU(irq_ns),
		CPU(softirq_ns), CPU(steal_ns),
	};
	uint64_t tick = 1000000000 / sysconf(_SC_CLK_TCK);
	uint64_t n[1 + G_N_ELEMENTS(fields)];

	if (!read_numbers(numbers, n, G_N_ELEMENTS(n)))
		return;

	smb_message_begin(writer, SysStats_cpu_stat_tag);
	smb_write_varint(writer, CPU(cpu_id), (uint32_t)n[0]);
	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		smb_write_varint(writer, fields[i], n[1 + i] * tick);
	smb_message_end(writer);
}

static void write_stat(struct machine *machine, struct smb_writer *writer,
		       char *line, int unused)
{
	unsigned int lines = machine->stat_lines;
	uint64_t forks;

	/* The first line, "cpu" alone, is the sum. */
	if (lines & STAT_CPUS && g_str_has_prefix(line, "cpu") &&
	    line[3] != ' ')
		write_cpu(writer, line + 3);
	else if (lines & STAT_FORKS && g_str_has_prefix(line, "processes ") &&
		 read_numbers(strchr(line, ' '), &forks, 1))
		smb_write_varint(writer, SysStats_num_forks_tag, forks);
	else if (lines & STAT_IRQS && g_str_has_prefix(line, "intr "))
		write_interrupts(machine, writer, strchr(line, ' '),
				 SysStats_num_irq_total_tag,
				 SysStats_num_irq_tag);
	else if (lines & STAT_SOFTIRQS && g_str_has_prefix(line, "softirq "))
		write_interrupts(machine, writer, strchr(line, ' '),
				 SysStats_num_softirq_total_tag,
				 SysStats_num_softirq_tag);
}

/* Two numbers, the name, and then the columns of the kernel's iostats.rst. */
static void write_disk(struct machine *machine, struct smb_writer *writer,
		       char *line, int unused)
{
	static const uint32_t fields[] = {
		[2] = DISK(read_sectors),
		DISK(read_time_ms),
		[6] = DISK(write_sectors),
		DISK(write_time_ms),
		[13] = DISK(discard_sectors),
		DISK(discard_time_ms),
		DISK(flush_count),
		DISK(flush_time_ms),
	};
	uint64_t n[G_N_ELEMENTS(fields)];
	char *name;

	line = read_numbers(line, n, 2);
	if (!line)
		return;
	line += strspn(line, " ");
	name = strsep(&line, " ");
	/* Not the loop devices that nothing has ever used. */
	if (!line || !read_numbers(line, n, G_N_ELEMENTS(n)) || !(n[2] || n[6]))
		return;

	smb_message_begin(writer, SysStats_disk_stat_tag);
	smb_write_string(writer, DISK(device_name), name);
	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		if (fields[i])
			smb_write_varint(writer, fields[i], n[i]);
	smb_message_end(writer);
}

/* A resource's "full" is numbered next after its "some". */
static void write_pressure(struct machine *machine, struct smb_writer *writer,
			   char *line, int some)
{
	char *total = strstr(line, "total=");
	uint64_t us;

	if (!total || !read_numbers(strchr(total, '=') + 1, &us, 1))
		return;

	smb_message_begin(writer, SysStats_psi_tag);
	smb_write_varint(writer, SysStats_PsiSample_resource_tag,
			 some + g_str_has_prefix(line, "full"));
	smb_write_varint(writer, SysStats_PsiSample_total_ns_tag, us * 1000);
	smb_message_end(writer);
}

#define PRESSURE(file, resource)                               \
	"counters/pressure", "pressure/" file, write_pressure, \
		SysStats_PsiSample_PsiResource_##resource##_SOME

static const struct {
	const char *event;
	const char *name;
	void (*write)(struct machine *machine, struct smb_writer *writer,
		      char *line, int argument);
	int argument;
} files[] = {
	{ "counters/meminfo", "meminfo", write_counter, SysStats_meminfo_tag },
	{ "counters/vmstat", "vmstat", write_counter, SysStats_vmstat_tag },
	{ "counters/cpu", "stat", write_stat, 0 },
	{ "counters/disk", "diskstats", write_disk, 0 },
	{ PRESSURE("cpu", CPU) },
	{ PRESSURE("io", IO) },
	{ PRESSURE("memory", MEMORY) },
};

/* Ends the line at *@rest, and moves on to the next, or to NULL. */
static char *take_line(char **rest, size_t *length)
{
	char *line = *rest, *end = strchrnul(line, '\n');

	*length = end - line;
	*rest = *end ? end + 1 : NULL;
	*end = '\0';
	return line;
}

static void write_file(struct machine *machine, struct smb_writer *writer,
		       size_t file)
{
	g_autofree char *text = read_text(machine->proc, files[file].name);
	g_autofree char *before = NULL;

	if (file < COUNTER_FILES) {
		before = machine->texts[file];
		machine->texts[file] = g_strdup(text);
	}

	for (char *rest = text, *old_rest = before; rest;) {
		size_t length, old_length;
		char *line = take_line(&rest, &length),
		     *old = old_rest ? take_line(&old_rest, &old_length) : NULL;

		if (!old || length != old_length ||
		    memcmp(line, old, length) != 0)
			files[file].write(machine, writer, line,
					  files[file].argument);
	}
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
