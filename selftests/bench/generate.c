// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: generate EVENTS >TRACE
 * A random schedule in compact form, half switches and half wakings: 160 threads
 * of 10 processes, each of which runs on any of 8 CPUs.
 */
#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <trace.pb.h>

#include "wire/writer.h"

#define CPUS 8
#define THREADS 160
#define THREADS_EACH 16
#define FIRST_TID 1000
#define BUNDLE_SWITCHES 256
#define COLUMNS 13
#define COMPACT(name) FtraceEventBundle_CompactSched_##name##_tag

struct cpu {
	uint32_t running;
	unsigned int switches;
	uint64_t last[COLUMNS]; /* of the columns of times */
	GByteArray *columns[COLUMNS];
};

static void add_number(GByteArray *to, uint64_t value)
{
	uint8_t bytes[VARINT_MAX];

	g_byte_array_append(to, bytes, put_varint(bytes, value) - bytes);
}

static GByteArray *add_field(GByteArray *to, uint32_t tag, uint64_t value)
{
	add_number(to, tag << 3 | PB_WT_VARINT);
	add_number(to, value);
	return to;
}

/* Takes @inner. */
static GByteArray *add_message(GByteArray *to, uint32_t tag, GByteArray *inner)
{
	add_number(to, tag << 3 | PB_WT_STRING);
	add_number(to, inner->len);
	g_byte_array_append(to, inner->data, inner->len);
	g_byte_array_unref(inner);
	return to;
}

static GByteArray *text(const char *bytes)
{
	return g_byte_array_append(g_byte_array_new(), (const uint8_t *)bytes,
				   strlen(bytes));
}

static void write_packet(uint32_t tag, GByteArray *payload)
{
	g_autoptr(GByteArray) trace =
		add_message(g_byte_array_new(), Trace_packet_tag,
			    add_message(g_byte_array_new(), tag, payload));

	if (fwrite(trace->data, trace->len, 1, stdout) != 1)
		err(1, "write");
}

static void write_tasks(void)
{
	GByteArray *tree = g_byte_array_new();

	for (uint32_t i = 0; i < THREADS; i++)
		add_message(tree, ProcessTree_threads_tag,
			    add_field(add_field(g_byte_array_new(),
						ProcessTree_Thread_tid_tag,
						FIRST_TID + i),
				      ProcessTree_Thread_tgid_tag,
				      FIRST_TID + i - i % THREADS_EACH));
	write_packet(TracePacket_process_tree_tag, tree);
}

static void flush(struct cpu *cpu, unsigned int number)
{
	GByteArray *compact = add_message(
		g_byte_array_new(), COMPACT(intern_table), text("worker"));

	for (int tag = 0; tag < COLUMNS; tag++)
		if (cpu->columns[tag])
			add_message(compact, tag, cpu->columns[tag]);
	write_packet(TracePacket_ftrace_events_tag,
		     add_message(add_field(g_byte_array_new(),
					   FtraceEventBundle_cpu_tag, number),
				 FtraceEventBundle_compact_sched_tag, compact));
	*cpu = (struct cpu){ .running = cpu->running };
}

static void add(struct cpu *cpu, int tag, uint64_t value)
{
	cpu->columns[tag] = cpu->columns[tag] ?: g_byte_array_new();
	add_number(cpu->columns[tag], value - cpu->last[tag]);
	if (tag == COMPACT(switch_timestamp) ||
	    tag == COMPACT(waking_timestamp))
		cpu->last[tag] = value;
}

static void add_waking(struct cpu *cpu, uint64_t time, uint32_t tid,
		       unsigned int target)
{
	add(cpu, COMPACT(waking_timestamp), time);
	add(cpu, COMPACT(waking_pid), tid);
	add(cpu, COMPACT(waking_target_cpu), target);
	add(cpu, COMPACT(waking_prio), 120);
	add(cpu, COMPACT(waking_comm_index), 0);
	add(cpu, COMPACT(waking_common_flags), 1);
}

static void add_switch(struct cpu *cpu, uint64_t time, uint32_t tid)
{
	add(cpu, COMPACT(switch_timestamp), time);
	add(cpu, COMPACT(switch_prev_state), 1);
	add(cpu, COMPACT(switch_next_pid), tid);
	add(cpu, COMPACT(switch_next_prio), 120);
	add(cpu, COMPACT(switch_next_comm_index), 0);
	cpu->running = tid;
	cpu->switches++;
}

int main(int argc, char **argv)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	uint64_t time = 1000000000;
	uint32_t asleep[THREADS - CPUS];
	struct cpu cpus[CPUS] = {};

	if (argc != 2)
		errx(2, "usage: generate EVENTS >TRACE");
	for (uint32_t i = 0; i < THREADS; i++)
		*(i < CPUS ? &cpus[i].running : &asleep[i - CPUS]) =
			FIRST_TID + i;
	write_tasks();

	for (long long left = atoll(argv[1]); left > 0; left -= 2) {
		unsigned int target = g_rand_int(random) % CPUS;
		uint32_t *woken =
			&asleep[g_rand_int(random) % G_N_ELEMENTS(asleep)];
		uint32_t previous = cpus[target].running;

		add_waking(&cpus[g_rand_int(random) % CPUS],
			   time += 1 + g_rand_int(random) % 4000, *woken,
			   target);
		add_switch(&cpus[target], time += 1 + g_rand_int(random) % 4000,
			   *woken);
		*woken = previous;
		if (cpus[target].switches == BUNDLE_SWITCHES)
			flush(&cpus[target], target);
	}
	for (unsigned int cpu = 0; cpu < CPUS; cpu++)
		flush(&cpus[cpu], cpu);
	return 0;
}
