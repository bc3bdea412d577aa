// SPDX-License-Identifier: GPL-2.0-only
/* Every ring of a recording, through all the sources to their packets. */

#include "../fuzz.h"
#include "../module.h"
#include "../records.h"
#include "service/embedded.h"
#include "tables/fetch/fetcher.h"
#include "tables/fetch/protocol.h"
#include "tables/mounts.h"
#include "recorder/history.h"
#include "tables/symbols.h"

#define FLIGHT_NS 1000000000
#define REPEATS_MAX 1024
/* Of an input, so that each stays quick. */
#define ALL_REPEATS_MAX 8192

MOCK(fetcher_new);
MOCK(helper_start);
MOCK(mounts_new);
MOCK(symbols_new);

/* The input could name any file of this machine's. */
int __wrap_helper_start(void)
{
	return -1;
}

struct fetcher *__wrap_fetcher_new(GPtrArray *warnings)
{
	g_autoptr(GPtrArray) expected = g_ptr_array_new_with_free_func(g_free);

	return __real_fetcher_new(expected);
}

/* A /proc and a tracefs in one, which is quick to read and always the same. */
static const char *small_kernel(void)
{
	static char *folder;

	if (folder)
		return folder;

	scratch_file("kernel/kallsyms", "1000 T __sched_text_start\n"
					"1000 T schedule\n"
					"2000 T __sched_text_end\n"
					"2000 t read\t[disk]\n");
	scratch_file("kernel/self/mountinfo",
		     "22 1 0:1 /a /mnt rw - ext4 /dev/sda1 rw\n");
	scratch_file("kernel/events/printk/console/enable", "");
	scratch_file("kernel/events/printk/console/format", CONSOLE_FORMAT);
	scratch_file("kernel/events/ext4/ext4_sync_file_enter/enable", "");
	scratch_file("kernel/events/ext4/ext4_sync_file_enter/format",
		     SYNC_FORMAT);
	return folder = g_build_filename(scratch(), "kernel", NULL);
}

static const char *unless_real(const char *proc)
{
	return strcmp(proc, "/proc") != 0 ? proc : small_kernel();
}

struct mounts *__wrap_mounts_new(const char *proc)
{
	return __real_mounts_new(unless_real(proc));
}

struct symbols *__wrap_symbols_new(const char *proc)
{
	return __real_symbols_new(unless_real(proc));
}

static GArray *select_events(const struct catalog *catalog, bool waits)
{
	char *wanted[] = { "sched_switch,sched_blocked_reason,block_requests,"
			   "block_rq_complete,console,ext4_sync_file_enter",
			   waits ? "waits" : NULL, NULL };
	static GArray *selections[2];

	if (!selections[waits])
		selections[waits] = selection_new(
			catalog, &(struct event_lists){ .wanted = wanted },
			NULL);
	require(selections[waits]);
	return selections[waits];
}

static struct drain *open_drain(uint64_t mode)
{
	static char *fast[] = { "sched/sched_switch",
				"sched/sched_blocked_reason",
				"block/block_rq_issue",
				"block/block_rq_complete",
				"ringside/block_requests",
				"ringside/file_names",
				"sched/sched_waking",
				"ringside/waits",
				NULL };
	struct catalog catalog = { fast, (char *)small_kernel() };
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct setup_config config = {
		.capture.flight.length = mode & MODE_FLIGHT ? FLIGHT_NS : 0,
		.catalog = &catalog,
		.selection = select_events(&catalog, mode & MODE_WAITS),
		.shared_trace = mode & MODE_SHARED,
	};
	struct drain *drain;

	if (mode & MODE_PROFILES)
		config.profile = (struct profile_config){
			.capture = { .stack_size = 256,
				     .heap_interval = 1,
				     .heap_tag = 1 },
			.timebase = { SET(frequency, 100) },
			.off_cpu = true,
			.kernel_heap = true,
			.heap_period = FLIGHT_NS,
		};
	drain = drain_new(NULL, &config, warnings, NULL);
	require(drain && !warnings->len);
	return drain;
}

static struct sink begin_file(struct drain *drain, const GArray *clocks)
{
	struct sink sink = sink_open();
	uint32_t buffers[NR_STREAMS];

	for (int i = 0; i < NR_STREAMS; i++)
		buffers[i] = EMBEDDED_BUFFER;
	drain_attach(drain, sink.arbiter, buffers, clocks);
	return sink;
}

static void end_file(struct drain *drain, struct sink *sink)
{
	drain_end(drain, &(struct summary){});
	streams_flush(&drain->streams, 0);
	sink_close(sink);
}

static void read_rings(struct drain *drain, struct history *history)
{
	require(history ? history_update(history, NULL) :
			  drain_run(drain, NULL) && !drain->behind);
}

/* In flight mode there is a @history, and no @sink until the end. */
static void play(struct proto input, struct drain *drain,
		 struct history *history, struct sink *sink)
{
	unsigned int repeats = 0;
	struct proto record = {};

	proto_for_all(step, input) {
		if (step.tag == STEP_RECORD || step.tag == STEP_OTHER_CPU) {
			module_write(step.tag == STEP_OTHER_CPU,
				     record = step.bytes);
		} else if (step.tag == STEP_STRAY) {
			module_write_again(step.bytes);
		} else if (step.tag == STEP_REPEAT) {
			for (uint64_t i = step.number % REPEATS_MAX;
			     i && repeats++ < ALL_REPEATS_MAX; i--)
				module_write_again(record);
		} else if (step.tag == STEP_LOSE) {
			module_lose(step.number);
		} else if (step.tag == STEP_DAMAGE) {
			module_damage(proto_number(step.bytes, DAMAGE_OFFSET),
				      proto_bytes(step.bytes, DAMAGE_BYTES));
		} else if (step.tag == STEP_DRAIN) {
			read_rings(drain, history);
		} else if (step.tag == STEP_RESTATE && sink) {
			drain_restate(drain);
		} else if (step.tag == STEP_SPLIT && sink) {
			read_rings(drain, history);
			end_file(drain, sink);
			*sink = begin_file(drain, NULL);
		}
	}
}

static void record(struct proto input, struct drain *drain)
{
	struct sink sink = begin_file(drain, NULL);
	struct tally tally;

	require(drain_start(drain, NULL));
	play(input, drain, NULL, &sink);
	drain_stop(drain, &(struct summary){});
	read_rings(drain, NULL);
	end_file(drain, &sink);

	tally = rings_tally(drain->setup.rings);
	require(module_lost() == UINT64_MAX || tally.marked == module_lost());
}

static void fly(struct proto input, struct drain *drain)
{
	struct history *history;
	uint64_t span;

	require(drain_start(drain, NULL));
	history = history_new(drain);
	play(input, drain, history, NULL);
	require(history_freeze(history, 0, NULL));
	if (history_rewind(history, NULL, &span, NULL)) {
		struct sink sink = begin_file(drain, history->clocks);

		require(history_replay(history));
		require(history_finish(history, &(struct trigger){ .tid = 1 },
				       NULL, NULL));
		end_file(drain, &sink);
	}
	history_free(history);
}

static void run(struct proto input, char *text)
{
	uint64_t mode = proto_number(input, STEP_MODE);
	struct drain *drain = open_drain(mode);

	(mode & MODE_FLIGHT ? fly : record)(input, drain);
	drain_free(drain);
}

const struct target rings_target = { "rings", run, seed_records, true };
