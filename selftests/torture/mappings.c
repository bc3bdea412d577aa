// SPDX-License-Identifier: GPL-2.0-only
/* Readers that abuse their two mappings. */

#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "trials.h"

#define RW (PROT_READ | PROT_WRITE)

static void make_calls(void *data)
{
	while (!told_to_finish)
		for (int i = 0; i < 100; i++)
			syscall(SYS_getppid);
}

static void scribble(struct recording *r)
{
	for (unsigned int cpu = 0; cpu < r->rings->cpus; cpu++) {
		for (int kind = 0; kind < RINGSIDE_NR_KINDS; kind++) {
			struct ring *ring = &r->rings->of[cpu][kind];
			uint64_t before = ring->head;

			check(ring_note_head(ring) >= before, "a head fell");
			ring->cursor->events = g_random_int();
			ring->cursor->tail = one_in(4) ?
						     (uint64_t)g_random_int()
							     << below(33) :
						     ring->head + (64 << 10) -
							     below(512 << 10);
		}
	}
}

/* A reader is woken for each new position, so these keep a wake-up pending. */
void try_wakeups(unsigned int count)
{
	int watcher = must(epoll_create1(0));
	pid_t witness = start_witness(), caller = spawn(make_calls, NULL);
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };

	while (count--) {
		struct recording r = { .config = {
					       .events = EVENTS(
						       "raw_syscalls/sys_enter"),
					       .ring_size = SMALLEST_RING,
				       } };

		recording_configure(&r);
		must(epoll_ctl(watcher, EPOLL_CTL_ADD,
			       control_device(r.control), &event));
		recording_start(&r);
		check(epoll_wait(watcher, &(struct epoll_event){}, 1,
				 PATIENCE * 1000) == 1,
		      "the reader was never woken");
		for (int i = below(2000); i; i--)
			scribble(&r);
		recording_close(&r);
	}
	finish(caller);
	finish(witness);
}

static size_t pick_size(const struct capture_layout *layout)
{
	size_t sizes[] = { 0, layout->cursor_size, layout->map_size };
	size_t size = sizes[below(G_N_ELEMENTS(sizes))];

	if (one_in(4))
		size += (size_t)getpagesize() << below(40);
	return one_in(8) ? size - getpagesize() : size;
}

static void inherit(void *address)
{
	check(msync(address, 1, MS_ASYNC), "a child inherited a mapping");
}

static void try_to_write(void *address, size_t size)
{
	int memory = must(open("/proc/self/mem", O_RDWR));
	int zero = must(open("/dev/zero", O_RDONLY));

	check(mprotect(address, size, RW), "the rings became writable");
	check(read(zero, address, 8) < 0, "read() wrote to the rings");
	check(pwrite(memory, "", 1, (off_t)address) < 1,
	      "a debugger wrote to the rings");
	close(memory);
	close(zero);
}

static void maul(char *address, size_t size, bool rings)
{
	size_t page = getpagesize(), skip = below(size / page) * page;

	switch (below(16)) {
	case 0:
		join(spawn(inherit, address));
		break;
	case 1 ... 4:
		check(mremap(address, size, size + page, MREMAP_MAYMOVE) ==
			      MAP_FAILED,
		      "a mapping grew");
		break;
	case 5 ... 8:
		check(mprotect(address + skip, page, PROT_READ | PROT_EXEC),
		      "a mapping became executable");
		break;
	default:
		/* Any of MADV_NORMAL to MADV_COLLAPSE. */
		madvise(address + skip, page, below(26));
	}
	if (rings)
		try_to_write(address + skip, page);
}

/* Exactly two requests are right, and nothing done later may widen them. */
void try_mappings(unsigned int count)
{
	struct recording r = { .config.ring_size = SMALLEST_RING };
	const struct capture_layout *layout = &r.layout;
	unsigned int granted = 0;

	recording_open(&r);
	recording_want_everything(&r);
	recording_configure(&r);
	recording_start(&r);

	while (count--) {
		size_t size = pick_size(layout), offset = pick_size(layout);
		int protection = below(one_in(2) ? 4 : 8);
		int type = one_in(8) ? MAP_PRIVATE : MAP_SHARED;
		bool cursors = !offset && size == layout->cursor_size;
		bool rings = offset == layout->cursor_size &&
			     size == layout->map_size &&
			     !(protection & PROT_WRITE);
		void *address = mmap(NULL, size, protection, type,
				     control_device(r.control), offset);

		check((address != MAP_FAILED) ==
			      ((cursors || rings) && type == MAP_SHARED &&
			       !(protection & PROT_EXEC)),
		      "mmap of %zu at %zu, protection %d, type %d: %p", size,
		      offset, protection, type, address);
		if (address == MAP_FAILED)
			continue;

		granted++;
		maul(address, size, rings);
		must(munmap(address, size));
		recording_read(&r);
	}
	recording_stop(&r);
	note("%u were granted", granted);
}
