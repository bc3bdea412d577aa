// SPDX-License-Identifier: GPL-2.0-only
/* The device: its mappings, its wake-up, and readers that misbehave. */

#include <fcntl.h>
#include <kselftest_harness.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "capture/ring.h"

#define RING_SIZE (256UL << 10)
#define RECORD_SIZE sizeof(struct ringside_sys_enter)
#define RW (PROT_READ | PROT_WRITE)

struct recording {
	struct control *control;
	struct capture_layout layout;
	struct rings *rings;
	int device;
};

static bool configure(struct recording *r, const char *event)
{
	struct capture_config config = {
		.events = (char *[]){ (char *)event, NULL },
		.ring_size = RING_SIZE,
	};

	r->control = control_open(NULL);
	if (!r->control ||
	    !control_configure(r->control, &config, &r->layout, NULL))
		return false;
	r->device = control_device(r->control);
	r->rings = rings_map(r->device, &r->layout, NULL);
	return r->rings;
}

static void release(struct recording *r)
{
	g_clear_pointer(&r->rings, rings_free);
	g_clear_pointer(&r->control, control_close);
}

static unsigned int count_recordings(void)
{
	struct control *control = control_open(NULL);
	g_autoptr(GArray) all = control_status(control, NULL);

	control_close(control);
	return all->len;
}

static void make_calls(size_t count)
{
	while (count--)
		syscall(SYS_getppid);
}

/* Of this thread's getppid calls, in the ring of CPU 0. */
static size_t read_calls(struct recording *r, uint8_t type, size_t size)
{
	struct ring *ring = &r->rings->of[0][RINGSIDE_RING_HOT];
	size_t count = 0;
	struct span span;
	uint32_t tid = gettid();

	rings_note_heads(r->rings, RINGSIDE_RING_HOT);
	while (ring_peek(ring, &span)) {
		const struct ringside_sys_exit *call = (const void *)span.pos;

		if (call->header.type == type) {
			count += call->tid == tid && call->id == SYS_getppid;
			span.pos += size;
		} else {
			span.pos += sizeof(struct ringside_switch);
		}
		ring_consume(ring, &span, 1);
	}
	return count;
}

static int map_error(struct recording *r, size_t size, int protection,
		     int flags, size_t offset)
{
	void *map = mmap(NULL, size, protection, flags, r->device, offset);

	return map == MAP_FAILED ? errno : munmap(map, size);
}

FIXTURE(device)
{
	struct recording r;
};

FIXTURE_SETUP(device)
{
	cpu_set_t first = { { 1 } };

	ASSERT_EQ(0, sched_setaffinity(0, sizeof(first), &first));
	ASSERT_TRUE(configure(&self->r, "raw_syscalls/sys_enter"));
}

FIXTURE_TEARDOWN(device)
{
	release(&self->r);
}

TEST(read_access_is_not_enough)
{
	EXPECT_EQ(-1, open(CONTROL_DEVICE, O_RDONLY));
	EXPECT_EQ(EACCES, errno);
}

TEST(nothing_to_map_before_configuring)
{
	struct recording r = { .device = open(CONTROL_DEVICE, O_RDWR) };

	EXPECT_EQ(ENODEV, map_error(&r, getpagesize(), RW, MAP_SHARED, 0));
}

TEST_F(device, refuses_other_mappings)
{
	size_t cursors = self->r.layout.cursor_size, page = getpagesize();
	size_t size = self->r.layout.map_size;
	struct recording *r = &self->r;

	EXPECT_EQ(EINVAL, map_error(r, cursors + page, RW, MAP_SHARED, 0));
	EXPECT_EQ(EINVAL, map_error(r, cursors, RW, MAP_PRIVATE, 0));
	EXPECT_EQ(EINVAL,
		  map_error(r, size + page, PROT_READ, MAP_SHARED, cursors));
	EXPECT_EQ(EINVAL,
		  map_error(r, size, PROT_READ, MAP_SHARED, cursors + page));
	EXPECT_EQ(EPERM, map_error(r, size, RW, MAP_SHARED, cursors));
	EXPECT_EQ(EPERM, map_error(r, size, PROT_EXEC, MAP_SHARED, cursors));
	EXPECT_EQ(-1, mprotect(r->rings->map, size, RW));
}

TEST_F(device, a_child_inherits_no_mapping)
{
	int status;

	if (!fork())
		_exit(msync(self->r.rings->map, 1, MS_ASYNC) == 0);
	wait(&status);
	EXPECT_EQ(0, status);
}

TEST_F(device, wakes_its_reader_only_at_the_watermark)
{
	struct pollfd device = { .fd = self->r.device, .events = POLLIN };

	ASSERT_TRUE(control_start(self->r.control, NULL));
	make_calls(RING_SIZE / 16 / RECORD_SIZE);
	EXPECT_EQ(0, poll(&device, 1, 0));

	if (!fork()) {
		usleep(100000);
		make_calls(RING_SIZE / 4 / RECORD_SIZE);
		_exit(0);
	}
	EXPECT_EQ(1, poll(&device, 1, 20000));
	wait(NULL);

	read_calls(&self->r, RINGSIDE_REC_SYS_ENTER, RECORD_SIZE);
	EXPECT_EQ(0, poll(&device, 1, 0));
}

TEST_F(device, a_scribbled_cursor_spoils_only_the_data)
{
	struct ring *ring = &self->r.rings->of[0][RINGSIDE_RING_HOT];
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	uint64_t *words = self->r.rings->cursors, head = 0;

	ASSERT_TRUE(control_start(self->r.control, NULL));
	for (int round = 0; round < 300; round++) {
		for (size_t i = 0; i < self->r.layout.cursor_size / 8; i++)
			words[i] = round % 2 ?
					   head + (int32_t)g_rand_int(random) %
							   (int)RING_SIZE :
					   (uint64_t)g_rand_int(random) << 32;
		make_calls(200);
		ASSERT_GE(ring->shared->head, head);
		head = ring->shared->head;
	}

	/* With the truth back in it, nothing is amiss. */
	ring->tail = ring->cursor->tail = ring->shared->head;
	make_calls(100);
	EXPECT_EQ(100,
		  read_calls(&self->r, RINGSIDE_REC_SYS_ENTER, RECORD_SIZE));
}

TEST_F(device, a_mapping_keeps_the_recording_alive)
{
	ASSERT_TRUE(control_start(self->r.control, NULL));
	g_clear_pointer(&self->r.control, control_close);

	make_calls(100);
	EXPECT_EQ(100,
		  read_calls(&self->r, RINGSIDE_REC_SYS_ENTER, RECORD_SIZE));
	EXPECT_EQ(1, count_recordings());

	release(&self->r);
	EXPECT_EQ(0, count_recordings());
}

TEST_F(device, eight_more_recordings_are_independent)
{
	struct recording more[8] = {};

	for (int i = 0; i < 8; i++) {
		ASSERT_TRUE(
			configure(&more[i], i % 2 ? "raw_syscalls/sys_exit" :
						    "raw_syscalls/sys_enter"));
		ASSERT_TRUE(control_start(more[i].control, NULL));
		make_calls(10);
	}

	for (int i = 0; i < 8; i++) {
		ASSERT_TRUE(control_stop(more[i].control,
					 &(struct capture_outcome){}, NULL));
		EXPECT_EQ((size_t)(80 - 10 * i + i),
			  i % 2 ? read_calls(&more[i], RINGSIDE_REC_SYS_EXIT,
					     sizeof(struct ringside_sys_exit)) :
				  read_calls(&more[i], RINGSIDE_REC_SYS_ENTER,
					     RECORD_SIZE));
		release(&more[i]);
		make_calls(1);
	}
}

TEST(a_killed_reader_leaves_nothing_behind)
{
	for (int delay = 0; delay < 20; delay++) {
		pid_t child = fork();
		struct recording r;

		if (!child) {
			if (configure(&r, "raw_syscalls/sys_enter") &&
			    control_start(r.control, NULL))
				make_calls(SIZE_MAX);
			_exit(1);
		}
		usleep(delay * 5000);
		kill(child, SIGKILL);
		ASSERT_EQ(child, wait(NULL));
		ASSERT_EQ(0, count_recordings());
	}
}

int main(int argc, char **argv)
{
	int status = system("\"$RINGSIDE_TESTS\"/lib/module.sh");

	return status ? WEXITSTATUS(status) : test_harness_run(argc, argv);
}
