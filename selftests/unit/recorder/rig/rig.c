// SPDX-License-Identifier: GPL-2.0-only

#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "recorder/files/series.h"
#include "recorder/piece.h"
#include "rig.h"

/* So many fill a quarter of the stand-in's ring. */
#define CALLS_PER_WAKE 250
/* Of real time, after which a test has hung. */
#define TEST_SECONDS_MAX 120

struct rig rig;

static GMainContext *context;
/* Eventfds, in place of the recorder's two timers. */
static int timer_fd, clock_fd;
static uint64_t expiry;

MOCK(control_open);
MOCK(boot_time);
MOCK(in_namespace);
MOCK(g_get_monotonic_time);
MOCK(timerfd_create);
MOCK(timerfd_settime);
MOCK(piece_end);
MOCK(series_add);

struct control *__wrap_control_open(GError **error)
{
	return module_open_device();
}

uint64_t __wrap_boot_time(void)
{
	return module_now();
}

gint64 __wrap_g_get_monotonic_time(void)
{
	return (gint64)module_now() / 1000;
}

int __wrap_timerfd_create(clockid_t clock, int flags)
{
	int fd = eventfd(0, EFD_NONBLOCK);

	*(clock == CLOCK_REALTIME ? &clock_fd : &timer_fd) = fd;
	return fd;
}

int __wrap_timerfd_settime(int fd, int flags, const struct itimerspec *value,
			   struct itimerspec *old)
{
	eventfd_t count;

	eventfd_read(fd, &count);
	if (fd == timer_fd)
		expiry = value->it_value.tv_sec * SECOND +
			 value->it_value.tv_nsec;
	return 0;
}

/* The tests may run in a container, and the stand-in's ids are the host's. */
bool __wrap_in_namespace(const char *kind)
{
	return false;
}

void __wrap_piece_end(struct piece *piece, struct drain *drain,
		      struct summary *summary)
{
	rig.pieces_ended++;
	__real_piece_end(piece, drain, summary);
}

void __wrap_series_add(struct series *series, const char *name,
		       enum file_kind kind)
{
	rig.files_named++;
	__real_series_add(series, name, kind);
}

void settle(void)
{
	do {
		if (!rig.done && module_now() >= expiry)
			eventfd_write(timer_fd, 1);
	} while (g_main_context_iteration(context, FALSE));
}

void skip_time(uint64_t ns)
{
	module_pass_time(ns);
	settle();
}

void pass_time(uint64_t ns)
{
	uint64_t until = module_now() + ns;

	settle();
	while (module_now() < until)
		skip_time((rig.done ? until : MIN(expiry, until)) -
			  module_now());
}

void step_wall_clock(uint64_t ns)
{
	module_step_wall_clock(ns);
	eventfd_write(clock_fd, 1);
	settle();
}

static void write_record(const void *record, size_t size)
{
	module_write(0, (struct proto){ record, (uint8_t *)record + size });
}

void make_calls(unsigned int count)
{
	while (count--) {
		/* The other arguments keep it from compressing to nothing. */
		struct ringside_sys_enter call = {
			.header = { RINGSIDE_REC_SYS_ENTER, 1 },
			.tid = 1,
			.args = { rig.calls, rig.calls * 0x9e3779b97f4a7c15 },
		};

		write_record(&call, sizeof(call));
		rig.calls++;
	}
}

void make_calls_and_wake(unsigned int count)
{
	for (unsigned int some; count && !rig.done; count -= some) {
		some = MIN(count, CALLS_PER_WAKE);
		make_calls(some);
		module_wake();
		settle();
	}
}

void run_program(uint32_t pid, uint32_t parent)
{
	struct ringside_task exec = { .header.type = RINGSIDE_REC_TASK_EXEC,
				      .tid = pid,
				      .old_tid = pid,
				      .tgid = pid,
				      .ppid = parent };

	write_record(&exec, sizeof(exec));
	module_wake();
	settle();
}

void fire_trigger(const char *mark)
{
	size_t size = sizeof(struct ringside_trigger) + strlen(mark) + 1;
	g_autofree struct ringside_trigger *trigger = g_malloc0(size);

	trigger->sized.header.type = RINGSIDE_REC_TRIGGER;
	trigger->kind = RINGSIDE_TRIGGER_MARK;
	trigger->task = 1;
	memcpy(trigger->text, mark, strlen(mark) + 1);
	write_record(trigger, size);
	module_wake();
	settle();
}

static void on_done(void *data, const struct summary *summary)
{
	rig.summary = summary;
	rig.done = true;
}

static void on_stalled(void *data, const char *name, bool rest)
{
	rig.stalls++;
}

static void on_forked(void *data)
{
	alarm(TEST_SECONDS_MAX);
}

static void on_snapshot(void *data, const struct snapshot_news *news)
{
	rig.snapshots++;
	rig.trigger = *news->trigger;
	rig.triggers_marked = news->triggers->len;
	if (news->summary)
		rig.snapshot = *news->summary;
	else
		rig.failure = g_strdup(news->failure);
}

void start_with_tasks(struct recorder_config config, unsigned int tasks,
		      size_t args_size)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	char *events[] = { "raw_syscalls/sys_enter", "sched/sched_switch",
			   "sched/sched_waking", "ringside/waits", NULL };
	struct catalog catalog = { .fast = events };
	g_autoptr(GArray) selection = selection_new(
		&catalog, &(struct event_lists){ .wanted = events }, NULL);
	struct setup_config what = { .capture.ring_size = 64 << 10,
				     .catalog = &catalog,
				     .selection = selection,
				     .launcher = LAUNCHER };

	config.files.output.name = config.files.output.name ?: "t.pftrace";
	config.files.output.fd = config.files.output.fd ?: -1;
	config.tick_period = config.tick_period ?: SECOND;
	config.interrupt_fds[0] = config.interrupt_fds[1] = -1;
	config.callbacks = (struct recorder_callbacks){
		.done = on_done,
		.stalled = on_stalled,
		.forked = on_forked,
		.snapshot = on_snapshot,
	};

	g_clear_pointer(&rig.recorder, recorder_free);
	rig = (struct rig){ .recorder = recorder_new(control_open(NULL),
						     context, &config, NULL) };
	assert_non_null(rig.recorder);
	assert_true(recorder_configure(rig.recorder, &what, warnings, NULL));
	module_set_tasks(tasks, args_size);
	assert_true(recorder_start(rig.recorder, NULL));
}

void start(struct recorder_config config)
{
	start_with_tasks(config, 3, 8);
}

const struct summary *end(void)
{
	recorder_end(rig.recorder, END_PATIENTLY);
	wait_until(rig.done);
	return rig.summary;
}

int rig_set_up(void **folder)
{
	alarm(TEST_SECONDS_MAX);
	context = g_main_context_new();
	return scratch_make(folder) || chdir(*folder);
}

int rig_tear_down(void **folder)
{
	g_clear_pointer(&rig.recorder, recorder_free);
	g_clear_pointer(&rig.failure, g_free);
	g_main_context_unref(context);
	return chdir("/") || scratch_remove(folder);
}
