// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <unistd.h>

#include "capture/ring.h"
#include "module.h"
#include "uapi/waits.h"

#define BLOCKS 8
#define START_NS 100000000000

struct map {
	struct ringside_ring shared[MODULE_CPUS][RINGSIDE_NR_KINDS];
	uint8_t data[MODULE_CPUS][RINGSIDE_NR_KINDS][BLOCKS]
		    [RINGSIDE_BLOCK_SIZE];
};

static struct map map;

static struct {
	struct ringside_cursor cursors[MODULE_CPUS][RINGSIDE_NR_KINDS];
	uint64_t now;
	uint64_t wall_offset;
	uint64_t start_time;
	uint64_t stop_time;
	uint64_t deadline;
	unsigned int tasks;
	size_t args_size;
	uint64_t lost;
	struct withheld withheld;
	char note[RINGSIDE_NOTE_MAX + 1];
	bool is_flight;
	bool has_profiles;
	bool is_damaged;

	/* Of the last record. */
	unsigned int cpu;
	enum ringside_ring_kind kind;
} state;

/* A pipe, while a control is open. */
static int device[2] = { -1, -1 };

/* ASan's. What no record covers is poisoned, so that to read it is a finding. */
void __asan_poison_memory_region(const volatile void *start, size_t size);
void __asan_unpoison_memory_region(const volatile void *start, size_t size);

static enum ringside_ring_kind kind_of(uint8_t type)
{
	switch (type) {
	case RINGSIDE_REC_TASK_NEW ... RINGSIDE_REC_TRIGGER:
		return RINGSIDE_RING_IDENTITY;
	case RINGSIDE_REC_BLOCK_QUEUE ... RINGSIDE_REC_MARK:
		return RINGSIDE_RING_DETAIL;
	case RINGSIDE_REC_CALL_ENTER ... RINGSIDE_REC_RETURN:
		return RINGSIDE_RING_CALLS;
	case RINGSIDE_REC_FILE ... RINGSIDE_REC_FILE_GONE:
		return RINGSIDE_RING_FILES;
	case RINGSIDE_REC_STACK_PIECE ... RINGSIDE_REC_SAMPLE_MMAP:
		return RINGSIDE_RING_STACKS;
	case RINGSIDE_REC_RELEASE_SLAB ... RINGSIDE_REC_MAPPING:
		return RINGSIDE_RING_SPACES;
	default:
		return RINGSIDE_RING_HOT;
	}
}

static struct ringside_ring *ring(void)
{
	return &map.shared[state.cpu][state.kind];
}

static uint8_t *at(uint64_t position)
{
	return (uint8_t *)&map + ring()->offset + position % ring()->size;
}

static size_t used(void)
{
	return ring()->head % RINGSIDE_BLOCK_SIZE;
}

static struct ringside_block *open_block(void)
{
	return (void *)at(ring()->head - used());
}

static void close_block(void)
{
	if (!used())
		return;
	open_block()->length = used();
	ring()->head += RINGSIDE_BLOCK_SIZE - used();
}

static bool begin_block(uint32_t task)
{
	uint64_t tail = state.cursors[state.cpu][state.kind].tail;
	struct ringside_block *block = open_block();

	if (ring()->head + RINGSIDE_BLOCK_SIZE - tail > ring()->size &&
	    !(state.is_flight && ringside_is_overwritten(state.kind)))
		return false;

	__asan_unpoison_memory_region(block, RINGSIDE_BLOCK_SIZE);
	memset(block, 0, RINGSIDE_BLOCK_SIZE);
	*block = (struct ringside_block){
		.seq = ring()->head / RINGSIDE_BLOCK_SIZE,
		.time = state.now,
		.lost = ring()->lost,
		.task = task,
		.clock = RINGSIDE_CLOCK_BOOTTIME,
	};
	ring()->head += sizeof(*block);

	/* A snapshot copies whole blocks. */
	if (!state.is_flight)
		__asan_poison_memory_region(block + 1, RINGSIDE_BLOCK_SIZE -
							       sizeof(*block));
	return true;
}

void module_lose(uint32_t count)
{
	close_block();
	ring()->lost += count;
	state.lost += count;
}

void module_write_again(struct proto record)
{
	size_t size = proto_size(record);
	struct ringside_sized *sized;
	struct ringside_header header;

	if (size < sizeof(header) ||
	    size >= RINGSIDE_BLOCK_SIZE - sizeof(struct ringside_block))
		return;
	memcpy(&header, record.pos, sizeof(header));
	/* A nested record can be a little older than the one before it. */
	state.now += header.time < UINT32_MAX - 1000 ? header.time : -1000ULL;

	if (used() && (used() + size >= RINGSIDE_BLOCK_SIZE ||
		       state.now - open_block()->time > INT32_MAX))
		close_block();
	if (!used() && !begin_block(ringside_task_word(header.type % 4, 120))) {
		module_lose(1);
		return;
	}

	sized = (void *)at(ring()->head);
	__asan_unpoison_memory_region(sized, size);
	memcpy(sized, record.pos, size);
	sized->header.time = state.now;
	if (header.type >= RINGSIDE_REC_GENERIC && size >= sizeof(*sized))
		sized->size = size;
	ring()->head += size;
}

void module_write(unsigned int cpu, struct proto record)
{
	enum ringside_ring_kind kind =
		kind_of(proto_size(record) ? *record.pos : 0);

	if (ringside_is_for_profiles(kind) && !state.has_profiles)
		return;
	state.cpu = cpu;
	state.kind = kind;
	module_write_again(record);
}

void module_damage(size_t offset, struct proto bytes)
{
	uint8_t *block;

	if (!ring()->head || !bytes.pos)
		return;
	block = at((ring()->head - 1) & -RINGSIDE_BLOCK_SIZE);
	offset %= RINGSIDE_BLOCK_SIZE;
	__asan_unpoison_memory_region(block, RINGSIDE_BLOCK_SIZE);
	memcpy(block + offset, bytes.pos,
	       MIN(proto_size(bytes), RINGSIDE_BLOCK_SIZE - offset));
	state.is_damaged |= offset < sizeof(struct ringside_block);
}

uint64_t module_lost(void)
{
	return state.is_damaged ? UINT64_MAX : state.lost;
}

uint64_t module_now(void)
{
	return state.now;
}

void module_pass_time(uint64_t ns)
{
	state.now += ns;
}

void module_step_wall_clock(uint64_t ns)
{
	state.wall_offset += ns;
}

uint64_t module_deadline(void)
{
	return state.deadline;
}

void module_withhold(struct withheld withheld)
{
	state.withheld = withheld;
}

const char *module_note(void)
{
	return state.note;
}

void module_set_tasks(unsigned int count, size_t args_size)
{
	state.tasks = count;
	state.args_size = args_size;
}

struct control *module_open_device(void)
{
	return pipe2(device, O_NONBLOCK) ? NULL : (void *)device;
}

void module_wake(void)
{
	(void)!write(device[1], "", 1);
}

void module_hang_up(void)
{
	close(device[1]);
	device[1] = -1;
}

MOCK(control_close);
MOCK(control_configure);
MOCK(control_device);
MOCK(rings_map);
MOCK(control_add_event);
MOCK(control_add_counter);
MOCK(control_start);
MOCK(control_stop_after);
MOCK(control_stop);
MOCK(control_status);
MOCK(control_check);
MOCK(control_note);
MOCK(control_clocks);
MOCK(control_dump);

void __wrap_control_close(struct control *control)
{
	module_hang_up();
	close(device[0]);
	device[0] = -1;
}

bool __wrap_control_configure(struct control *control,
			      const struct capture_config *config,
			      struct capture_layout *layout, GError **error)
{
	state = (typeof(state)){ .now = START_NS,
				 .is_flight = config->flight.length,
				 .has_profiles = config->profile.stack_size };
	for (int cpu = 0; cpu < MODULE_CPUS; cpu++)
		for (int kind = 0; kind < RINGSIDE_NR_KINDS; kind++)
			map.shared[cpu][kind] = (struct ringside_ring){
				.offset = map.data[cpu][kind][0] -
					  (uint8_t *)&map,
				.size = sizeof(map.data[cpu][kind]),
			};
	*layout = (struct capture_layout){ .cpus = MODULE_CPUS };
	return true;
}

int __wrap_control_device(const struct control *control)
{
	return device[0];
}

struct rings *__wrap_rings_map(int fd, const struct capture_layout *layout,
			       GError **error)
{
	return rings_wrap(layout, state.cursors, &map);
}

bool __wrap_control_add_event(struct control *control, uint32_t id,
			      bool unfiltered, bool trigger, GError **error)
{
	return true;
}

bool __wrap_control_add_counter(struct control *control,
				const struct capture_counter *counter,
				GError **error)
{
	return true;
}

bool __wrap_control_start(struct control *control, GError **error)
{
	state.start_time = state.now;
	return true;
}

bool __wrap_control_stop_after(struct control *control, uint64_t duration,
			       GError **error)
{
	state.deadline = state.now + duration;
	return true;
}

bool __wrap_control_stop(struct control *control,
			 struct capture_outcome *outcome, GError **error)
{
	state.stop_time = state.now;
	*outcome = (struct capture_outcome){ .elapsed = state.now -
							state.start_time };
	return true;
}

GArray *__wrap_control_status(struct control *control, GError **error)
{
	return NULL;
}

bool __wrap_control_check(struct control *control, struct withheld *withheld,
			  GError **error)
{
	*withheld = state.withheld;
	return true;
}

bool __wrap_control_note(struct control *control, const char *note,
			 GError **error)
{
	g_strlcpy(state.note, note, sizeof(state.note));
	return true;
}

/* Every reading of the rings begins with this, so it also takes the wake-up. */
bool __wrap_control_clocks(struct control *control, struct clocks *clocks,
			   GError **error)
{
	char byte;

	if (control)
		(void)!read(device[0], &byte, 1);
	state.now++;
	*clocks = (struct clocks){ .boottime = state.now,
				   .realtime = state.now + state.wall_offset,
				   .start_time = state.start_time,
				   .stop_time = state.stop_time };
	return true;
}

/* Every task but the first waits for a child. */
static void dump_sleepers(dump_visitor *visit, void *data)
{
	struct {
		struct ringside_sleeper sleeper;
		struct ringside_child child;
	} one = { .sleeper.wait = { .total = 1, .state = 1, .nr_objects = 1 },
		  .child.object = { RINGSIDE_OBJECT_CHILD, 0,
				    sizeof(one.child) } };

	for (one.sleeper.tid = 2; one.sleeper.tid <= state.tasks;
	     one.sleeper.tid++)
		visit(&one, state.now, data);
}

/* Only tasks and sleepers are dumped: the rings can say all that the other dumps would. */
bool __wrap_control_dump(struct control *control, enum capture_dump which,
			 dump_visitor *visit, void *data, GError **error)
{
	size_t size = sizeof(struct ringside_task) + state.args_size;
	g_autofree struct ringside_task *task = g_malloc0(size);

	if (which == DUMP_SLEEPERS)
		dump_sleepers(visit, data);
	for (uint32_t tid = 1; which == DUMP_TASKS && tid <= state.tasks;
	     tid++) {
		*task = (struct ringside_task){
			.header.type = RINGSIDE_REC_TASK_DUMP,
			.size = size,
			.tid = tid,
			.tgid = tid,
			.comm = "task",
			.args_size = state.args_size,
		};
		memset(task->data, 'x', state.args_size - 1);
		visit(task, state.now, data);
	}
	return true;
}
