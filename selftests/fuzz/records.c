// SPDX-License-Identifier: GPL-2.0-only
/* A record of every type, laid out by the module's own headers. */

#include <sys/stat.h>

#include "fuzz.h"
#include "records.h"
#include "uapi/calls.h"
#include "uapi/profile.h"
#include "uapi/ring.h"
#include "uapi/triggers.h"
#include "uapi/waits.h"

#define STEP_NS 1000
#define TID 1
#define WORD ringside_task_word(TID, 120)
#define TEXT_START 0x400000

static GByteArray *steps;

static void add_record(uint8_t type, const void *record, size_t size,
		       const void *tail, size_t tail_size)
{
	g_autofree struct ringside_header *whole = g_malloc(size + tail_size);

	memcpy(mempcpy(whole, record, size), tail, tail_size);
	*whole = (struct ringside_header){ type, STEP_NS };
	append_field(steps, STEP_RECORD, whole, size + tail_size);
}

#define ADD_WITH(tail, size, type, name, ...)                \
	add_record(RINGSIDE_REC_##type,                      \
		   &(struct ringside_##name){ __VA_ARGS__ }, \
		   sizeof(struct ringside_##name), tail, size)
#define ADD(...) ADD_WITH("", 0, __VA_ARGS__)
#define ADD_TEXT(text, ...) ADD_WITH(text, sizeof(text), __VA_ARGS__)

#define IDS .tid = TID, .tgid = TID, .cgroup = 1, .comm = "a"

static void add_schedule(void)
{
	ADD(RUNNING, switch, .next = WORD);
	ADD(SWITCH + RINGSIDE_STATE_BLOCKED, switch, .next = 0);
	ADD(BLOCKED, blocked, .tid = TID, .caller = 0x2001);
	ADD(IDLE, idle, .state = 1);
	ADD(WAKING, waking, .task = WORD);
	ADD(WAKING_BY, wakeup, .task = WORD);
	ADD(WAKEUP, wakeup, .task = WORD);
	ADD(SWITCH, switch, .next = WORD);
}

#define OBJECT(kind, name, bits, tail_size)                          \
	{                                                            \
		RINGSIDE_OBJECT_##kind, bits,                        \
			sizeof(struct ringside_##name) + (tail_size) \
	}
#define ADD_WAKING(objects, count)                                      \
	ADD_WITH(&(objects), sizeof(objects), LONG_WAKING, long_waking, \
		 .task = WORD, .ending = RINGSIDE_ENDING_THREAD,        \
		 .waker_site = RINGSIDE_SITE_LASTED,                    \
		 .wait = { .owner = TID,                                \
			   .total = (count),                            \
			   .state = 1,                                  \
			   .nr_objects = (count) })

static void add_waits(void)
{
	struct {
		struct ringside_futex futex;
		struct ringside_child child;
		struct ringside_inet inet;
		char interrupt[2];
	} __attribute__((packed)) several = {
		{ OBJECT(FUTEX, futex, RINGSIDE_OBJECT_MUTEX, 0), TEXT_START,
		  TID, TEXT_START },
		{ OBJECT(CHILD, child, 0, 0), 2 },
		{ .object = OBJECT(TCP, inet, RINGSIDE_OBJECT_CLIENT, 0),
		  .remote_port = 1 },
		"a",
	};
	uint8_t file[sizeof(struct ringside_inode) + 5] = {};
	uint8_t socket[sizeof(struct ringside_unix) + 2] = {};

	memcpy(mempcpy(file,
		       &(struct ringside_inode){
			       OBJECT(FILE, inode, RINGSIDE_OBJECT_PATH, 5), 1,
			       1, 2 },
		       sizeof(struct ringside_inode)),
	       "/a/b", 5);
	memcpy(socket,
	       &(struct ringside_unix){ OBJECT(UNIX, unix, 0, 2), 1, 2 },
	       sizeof(struct ringside_unix));

	ADD(RUNNING, switch, .next = WORD);
	ADD(SLEEP + 1, sleep, .site = RINGSIDE_SITE_32 | 3);
	ADD(WAKING + RINGSIDE_NR_CONTEXTS, waking, .task = WORD);
	ADD(SWITCH, switch, .next = WORD);
	ADD_WAKING(several, 3);
	ADD_WAKING(file, 1);
	ADD_WAKING(socket, 1);
}

static void add_events(void)
{
	ADD(SYS_ENTER, sys_enter, .args = { 1, 1 << 20, -1ULL });
	ADD(SYS_ENTER_32, sys_enter, .id = 1);
	ADD(SYS_EXIT, sys_exit, .ret = -1);
	ADD(SYS_EXIT_32, sys_exit, .id = -1);
	ADD(irq_handler_entry, irq_handler_entry, .name = "a");
	ADD(irq_handler_exit, irq_handler_exit, .ret = 1);
	ADD(softirq_entry, softirq_entry, .vec = 1);
	ADD(workqueue_execute_start, workqueue_execute_start,
	    .function = 0x2000);
	ADD(page_fault_user, page_fault_user, .ip = TEXT_START);
	ADD(sched_cpu_hotplug, sched_cpu_hotplug, .status = 1);
	ADD(lowmemory_kill, lowmemory_kill, .comm = "a");
	ADD(DETOUR, detour, .us = 4000, .kind = RINGSIDE_DETOUR_CALL_32);
	ADD(DETOUR_IRQ, detour_irq, .detour.kind = RINGSIDE_DETOUR_IRQ,
	    .name = "a");
	ADD_TEXT("B|5|a", PRINT, text, .tgid = TID, .own_tgid = 5);
	ADD_TEXT("\1\0\0\0\10\0\2\0a", GENERIC, generic, .raw_size = 10);
}

static void add_tasks(void)
{
	ADD_TEXT("\7\0\0\0\1\0\0\0a\0b/a", TASK_EXEC, task, IDS, .old_tid = TID,
		 .nr_ns = 1, .args_size = 3, .path_size = 3);
	ADD(TASK_NEW, task, .tid = 2, .tgid = TID, .comm = "b");
	ADD(TASK_RENAME, task, IDS, .new_comm = "c");
	ADD(TASK_MOVE, task, IDS, .flags = RINGSIDE_TASK_THREADS);
	ADD(THROTTLE, throttle, .cgroup = 1);
	ADD(UNTHROTTLE, throttle, .cgroup = 1);
	ADD(MEMORY_LIMIT, memory_limit, .cgroup = 1);
	ADD(OOM_KILL, oom_kill, .cgroup = 1, .victim = TID);
	ADD(FREEZE, freeze, .cgroup = 1);
	ADD(TASK_MOVE, task, IDS, .cpu_cgroup = 2,
	    .flags = RINGSIDE_TASK_CPU_THREADS);
	ADD_TEXT("a", MARK, text, .tgid = TID);
	ADD_TEXT("a", TRIGGER, trigger, .task = TID);
	ADD(TASK_EXIT, task, IDS, .flags = RINGSIDE_TASK_LAST, .status = 9);
	ADD(TASK_FREE, task, IDS);
	ADD_TEXT("", CGROUP, cgroup, .id = 1);
}

static void add_storage(void)
{
	ADD_TEXT("/a/b", FILE, file, .device = 1, .path_dev = 1, .ino = 2,
		 .parent_ino = 1, .mode = S_IFREG);
	ADD_TEXT("\2\0\0\0\1\0\0\0\2\0\0", GENERIC, generic, .raw_size = 12);
	ADD_TEXT("/a/b", FSYNC_BEGIN, file, .sized.tid = TID, .device = 1,
		 .ino = 2);
	ADD(BLOCK_QUEUE, block_remap, .sized.tid = TID, .dev = 2, .bytes = 512);
	ADD(BLOCK_REMAP, block_remap, .dev = 1, .bytes = 512, .from_dev = 2);
	for (int i = 0; i < 4; i++)
		ADD(BLOCK_SUBMIT + i, block_issue,
		    .request = { .sized.tid = TID,
				 .dev = 1,
				 .bytes = 512,
				 .request = 1,
				 .rwbs = "WS" },
		    .disk = "sda");
	ADD(FSYNC_END, fsync_end, .sized.tid = TID);
	ADD(FILE_GONE, file_gone, .device = 1, .ino = 2);
}

static void add_profiles(void)
{
	/* A kernel frame, and the registers of x86-64. */
	uint64_t words[18] = { 0x2001, [7] = 136, [8] = 128, [17] = TEXT_START };
	uint64_t stack[20] = { [18] = TEXT_START };

	ADD(SPACE_NEW, space, .tgid = TID);
	ADD_TEXT("/a/b", MAPPING, mapping, .space.tgid = TID,
		 .start = TEXT_START, .end = 2 * TEXT_START, .version.ino = 2,
		 .build_id_size = 1);
	ADD(SPACE_NEW, space, .tgid = 2, .parent = TID);
	ADD_WITH(stack, sizeof(stack), STACK_PIECE, stack_piece);
	for (int i = 0; i < 5; i++)
		ADD_WITH(words, sizeof(words), SAMPLE_CPU + i, sample,
			 .sized.tid = TID, .tgid = TID, .weight = STEP_NS,
			 .address = 8, .size = 8, .stack_size = sizeof(stack),
			 .nr_frames = 1, .nr_regs = 17);
	for (int i = 0; i < 3; i++)
		ADD(RELEASE_SLAB + i, release, .tgid = TID, .address = 8,
		    .size = 4);
	ADD_TEXT("a", CODE, code, .start = 0x2000, .size = 8, .is_bpf = 1);
	ADD(SPACE_GONE, space, .tgid = TID);
}

/* On x86-64: poll, writev, connect, recvmsg, execve and openat. */
static void add_calls(void)
{
	static const uint16_t ids[] = {
		7, 20, 42, 47, 59, 257, RINGSIDE_CALL_32 | 5
	};
	static const uint8_t items[] = { 0,   0, 8,   0, 2,   0, 0, 80,
					 127, 0, 0,   1, 1,   1, 8, 0,
					 2,   0, 'a', 0, 'b', 0, 0, 0 };

	for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
		for (int again = 0; again < 2; again++)
			ADD_WITH(items, sizeof(items), CALL_ENTER + again,
				 call_enter, .sized.tid = TID, .id = ids[i],
				 .args = { 3, 1, 1 });
		ADD_WITH(items, sizeof(items), CALL_EXIT, call_exit,
			 .sized.tid = TID, .id = ids[i], .result = 1);
	}
	ADD(HIT, hit, .sized.tid = TID);
}

static void add_troubles(void)
{
	g_autoptr(GByteArray) damage = g_byte_array_new();

	append_number(steps, STEP_REPEAT, 2);
	append_number(steps, STEP_LOSE, 3);
	append_number(damage, DAMAGE_OFFSET, 100);
	append_field(damage, DAMAGE_BYTES, "a", 1);
	append_field(steps, STEP_DAMAGE, damage->data, damage->len);
	for (int step = STEP_DRAIN; step <= STEP_SPLIT; step++)
		append_number(steps, step, 1);
}

void seed_records(void)
{
	static void (*const scenes[])(
		void) = { add_schedule, add_waits,    add_events, add_tasks,
			  add_storage,	add_profiles, add_calls };

	for (size_t i = 0; i < 2 * G_N_ELEMENTS(scenes); i++) {
		g_autoptr(GByteArray) bytes = steps = g_byte_array_new();

		append_number(
			steps, STEP_MODE,
			(i % 2 ? MODE_FLIGHT : 0) |
				(scenes[i / 2] == add_waits ? MODE_WAITS : 0) |
				(scenes[i / 2] == add_profiles ? MODE_PROFILES :
								 0));
		ADD_TEXT("/a", CGROUP, cgroup, .id = 1);
		ADD(TASK_NEW, task, IDS);
		scenes[i / 2]();
		add_troubles();
		scenes[i / 2]();
		add_seed(bytes->data, bytes->len);
	}
}
