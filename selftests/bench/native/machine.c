// SPDX-License-Identifier: GPL-2.0-only

#include "kernel.h"

#include <err.h>
#include <sys/mman.h>

#include "machine.h"
#include "ring.h"

__thread int preempt_count;
struct task_struct *current = &(struct task_struct){ .prio = 120 };
seqcount_t rs_clock_seq;

bool rs_clock_copy(struct rs_clock *copy)
{
	u64 now = rs_cycles();

	*copy = (struct rs_clock){
		.start = now,
		.span = RS_CLOCK_SPAN_NS / NS_PER_CYCLE,
		.slope = (u64)NS_PER_CYCLE << 32,
		.offset = now * NS_PER_CYCLE << 32,
	};
	return true;
}

static void *allocate(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "allocate %zu bytes", size);
	return memory;
}

static void on_wakeup(struct irq_work *work)
{
	sem_post(container_of(work, struct rs_ring, wakeup)->owner);
}

void machine_init(struct machine *machine, unsigned int cpus,
		  unsigned long ring_size)
{
	size_t count = (size_t)cpus * RINGSIDE_NR_KINDS;
	size_t offset = count * sizeof(struct ringside_ring);
	struct ringside_ring *shared = allocate(offset + cpus * ring_size);
	struct ringside_cursor *cursors = allocate(count * sizeof(*cursors));

	*machine = (struct machine){ .cursors = cursors,
				     .map = shared,
				     .seed = 1 };
	machine->rings = allocate(cpus * sizeof(*machine->rings));
	sem_init(&machine->wakeups, 0, 0);

	for (size_t cpu = 0; cpu < cpus; cpu++) {
		size_t i = cpu * RINGSIDE_NR_KINDS + RINGSIDE_RING_HOT;
		struct rs_ring *ring =
			&machine->rings[cpu].of[RINGSIDE_RING_HOT];

		shared[i].offset = offset + cpu * ring_size;
		shared[i].size = ring_size;
		rs_ring_init(ring, &shared[i], &cursors[i], shared);
		ring->wakeup.run = on_wakeup;
		ring->owner = &machine->wakeups;
	}
}

static noinline void write_waking(struct rs_rings *rings, u32 task, int cpu)
{
	struct rs_ring *ring = rs_ring_enter(rings, RINGSIDE_RING_HOT);
	struct ringside_waking *record =
		rs_ring_reserve(ring, RINGSIDE_REC_WAKING, sizeof(*record));

	if (record) {
		record->task = task;
		record->cpu = cpu;
	}
	rs_ring_leave(ring);
}

static noinline void write_switch(struct rs_rings *rings, u32 next)
{
	struct rs_ring *ring = rs_ring_enter(rings, RINGSIDE_RING_HOT);
	struct ringside_switch *record;

	rs_cycles_fence();
	record =
		rs_ring_reserve(ring, RINGSIDE_REC_SWITCH + 1, sizeof(*record));
	if (record)
		record->next = next;
	rs_ring_leave(ring);
}

void machine_run(struct machine *machine, unsigned int cpu, long events)
{
	for (; events > 0; events -= 2) {
		u32 tid = MACHINE_FIRST_TID + cpu * MACHINE_THREADS_EACH;

		machine->seed = machine->seed * 1664525 + 1013904223;
		tid += (machine->seed >> 16) % MACHINE_THREADS_EACH;
		write_waking(&machine->rings[cpu], ringside_task_word(tid, 120),
			     (int)cpu);
		write_switch(&machine->rings[cpu],
			     ringside_task_word(tid, 120));
	}
}
