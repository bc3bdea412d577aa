// SPDX-License-Identifier: GPL-2.0-only
/* Starting beside tasks that are stuck, or very many. */

#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "trials.h"

#define THREAD_STACK_SIZE 1024
#define THREAD_FLAGS \
	(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD)

struct search {
	pid_t tgid;
	unsigned int threads;
	bool no_args;
};

static void look_at(const void *item, uint64_t time, void *data)
{
	const struct ringside_task *task = item;
	struct search *search = data;

	if (task->tgid != (uint32_t)search->tgid)
		return;
	search->threads++;
	search->no_args |= task->flags & RINGSIDE_TASK_NO_ARGS;
}

static struct search search_for(struct recording *r, pid_t tgid)
{
	struct search search = { .tgid = tgid };

	insist(control_dump(r->control, DUMP_TASKS, look_at, &search, &error));
	return search;
}

static void record_beside(struct recording *r, pid_t neighbour)
{
	recording_want_everything(r);
	r->config.filter.pids = g_array_new(false, false, sizeof(neighbour));
	g_array_append_val(r->config.filter.pids, neighbour);
	recording_configure(r);
	recording_start(r);
	insist(recording_dump(r, &error));
	recording_stop(r);

	join(spawn(
		exec_ringside,
		"record -t 10ms --profile=20 -e @default,ringside/file_names"));
}

static void get_stuck(void *pest)
{
	must(ioctl(*(int *)pest, PEST_HOLD_MEMORY));
}

void try_stuck(unsigned int count)
{
	g_autofree pid_t *stuck = g_new(pid_t, count);
	struct recording r = {}, unfiltered = {};
	int pest = open_pest();

	recording_open(&r);
	recording_open(&unfiltered);
	for (unsigned int i = 0; i < count; i++) {
		stuck[i] = spawn(get_stuck, &pest);
		await(search_for(&unfiltered, stuck[i]).no_args);
	}

	record_beside(&r, stuck[count - 1]);
	for (unsigned int i = 0; i < count; i++) {
		check(search_for(&unfiltered, stuck[i]).no_args,
		      "it was not stuck");
		finish(stuck[i]);
	}
}

/* It has no thread-local storage, and next to no stack. */
static int sleep_forever(void *data)
{
	return syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
}

static void multiply(void *data)
{
	volatile unsigned int *left = data;
	char *stack = g_malloc_n(*left, THREAD_STACK_SIZE);

	/* The first call finds its address, which takes more stack. */
	syscall(SYS_getpid);
	for (; *left; --*left) {
		stack += THREAD_STACK_SIZE;
		must(clone(sleep_forever, stack, THREAD_FLAGS, NULL));
	}
	pause();
}

static void raise_limit(const char *name, uint64_t least)
{
	if (get("/proc/sys/kernel", name) < least)
		must(put("/proc/sys/kernel", name, "%lu", least));
}

void try_threads(unsigned int count)
{
	volatile unsigned int *left = shared_memory(sizeof(*left));
	struct recording r = {};
	unsigned int found;
	pid_t crowd;

	raise_limit("threads-max", 2UL * count);
	raise_limit("pid_max", 2UL * count);
	*left = count;
	crowd = spawn(multiply, (void *)left);
	for (unsigned int before = count; before; before = *left)
		await(*left < before);

	recording_open(&r);
	record_beside(&r, crowd);
	found = search_for(&r, crowd).threads;
	check(found == count + 1, "the dump has %u threads", found);
	slay(crowd);
}
