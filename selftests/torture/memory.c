// SPDX-License-Identifier: GPL-2.0-only
/* Memory: who pays for it, how much there may be, and having none. */

#include <linux/perf_event.h>

#include "trials.h"

#define DEBUGFS "/sys/kernel/debug"

static int try_configure(struct recording *r, uint64_t ring_size)
{
	g_autoptr(GError) error = NULL;

	r->config.events = EVENTS("power/cpu_idle");
	r->config.ring_size = ring_size;
	recording_open(r);
	if (control_configure(r->control, &r->config, &r->layout, &error))
		return 0;
	recording_close(r);
	return error->code;
}

static void fill_the_quota(uint64_t ring_size)
{
	uint64_t quota = sysconf(_SC_PHYS_PAGES) * getpagesize() / 4, total = 0;
	struct recording all[32] = {};
	size_t count = 0;

	/* Few enough that the number of recordings is not what stops them. */
	while (ring_size * sysconf(_SC_NPROCESSORS_CONF) * 16 < quota)
		ring_size *= 2;
	for (; !try_configure(&all[count], ring_size); count++) {
		total += all[count].layout.map_size;
		check(total <= quota, "rings took %lu bytes", total);
	}
	check(total + all->layout.map_size + (1 << 20) > quota,
	      "rings were refused after %lu bytes", total);

	while (count--)
		recording_close(&all[count]);
}

void try_charges(unsigned int mebibytes)
{
	uint64_t size = (uint64_t)mebibytes << 20, used;
	struct recording r = {}, second = {};

	check(!try_configure(&r, size), "cannot configure");
	used = get(TRIAL_CGROUP, "memory.current");
	recording_close(&r);
	await(get(TRIAL_CGROUP, "memory.current") + r.layout.map_size * 3 / 4 <
	      used);

	/* With nothing left to reclaim, one fits and two do not. */
	used = get(TRIAL_CGROUP, "memory.current") -
	       get_field(TRIAL_CGROUP, "memory.stat", "file") -
	       get_field(TRIAL_CGROUP, "memory.stat", "slab_reclaimable");
	must(put(TRIAL_CGROUP, "memory.max", "%lu",
		 used + r.layout.map_size * 3 / 2));
	check(!try_configure(&r, size), "refused below the cgroup's limit");
	check(try_configure(&second, size) == ENOMEM,
	      "rings went over the cgroup's limit");
	must(put(TRIAL_CGROUP, "memory.max", "max"));
	check(!get_field(TRIAL_CGROUP, "memory.events", "oom"),
	      "rings called the OOM killer");
	recording_close(&r);

	fill_the_quota(size);
}

/* One step of a recording's life, and what puts a recording just before it. */
struct step {
	const char *name;
	void (*prepare)(struct recording *r);
	bool (*take)(struct recording *r, GError **error);
	/* If it succeeds, the recording cannot take it again. */
	bool final;
	/* The allocations that fail are those of the kernel thread that helps. */
	bool in_worker;
};

static void nothing(struct recording *r)
{
}

static void opened(struct recording *r)
{
	static const uint32_t one = 1;
	GArray *ones =
		g_array_append_val(g_array_new(false, false, sizeof(one)), one);

	recording_open(r);
	r->config = (struct capture_config){
		.events = g_strsplit(
			"ringside/mappings ringside/slab ringside/off_cpu", " ",
			0),
		.ring_size = SMALLEST_RING,
		.filter = { ones, 1, (char *[]){ "/", NULL }, ones, ones,
			    ones },
	};
}

static void configured(struct recording *r)
{
	recording_open(r);
	r->config.ring_size = SMALLEST_RING;
	r->config.filter.workloads = (char *[]){ "/", NULL };
	recording_want_everything(r);
	recording_configure(r);
}

static void complete(struct recording *r)
{
	configured(r);
	recording_add_extras(r);
}

static void started(struct recording *r)
{
	complete(r);
	recording_start(r);
}

static bool take_open(struct recording *r, GError **error)
{
	r->control = control_open(error);
	return r->control;
}

static bool take_configure(struct recording *r, GError **error)
{
	return control_configure(r->control, &r->config, &r->layout, error);
}

static bool take_map(struct recording *r, GError **error)
{
	struct rings *rings =
		rings_map(control_device(r->control), &r->layout, error);

	if (rings)
		rings_free(rings);
	return rings;
}

static uint32_t some_event;

static bool take_event(struct recording *r, GError **error)
{
	return control_add_event(r->control, some_event, false, false, error);
}

static bool take_counter(struct recording *r, GError **error)
{
	struct capture_counter faults = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.period = 100,
	};

	return control_add_counter(r->control, &faults, error);
}

static bool take_start(struct recording *r, GError **error)
{
	return control_start(r->control, error);
}

static bool take_stop(struct recording *r, GError **error)
{
	return control_stop(r->control, &(struct capture_outcome){}, error);
}

static bool take_close(struct recording *r, GError **error)
{
	recording_close(r);
	return true;
}

/* Of this process's recording, which is the newest. */
static pid_t find_worker(void)
{
	g_autofree char *output = NULL;

	insist(g_spawn_command_line_sync(
		"pgrep --newest --parent 2 --exact ringside", &output, NULL,
		NULL, &error));
	check(*output, "the recording has no worker");
	return (pid_t)strtol(output, NULL, 10);
}

/* Returns false if the step had fewer than @nth allocations. */
static bool fail_in(const struct step *step, struct recording *r,
		    unsigned int nth, GError **error)
{
	g_autofree char *path =
		g_strdup_printf("/proc/%d/fail-nth",
				step->in_worker ? find_worker() : getpid());
	int fd = must(open(path, O_RDWR));
	char left[16] = "";

	must(dprintf(fd, "%u", nth));
	g_clear_error(error);
	step->take(r, error);
	must(pread(fd, left, sizeof(left) - 1, 0));
	must(write(fd, "0", 1));
	close(fd);
	return *left == '0';
}

/* A refused step changes nothing, so the same recording can try again. */
static void fail_each(const struct step *step, unsigned int limit)
{
	unsigned int nth, refusals = 0;
	struct recording r = {};
	g_autoptr(GError) refusal = NULL;

	step->prepare(&r);
	for (nth = 1; nth <= limit && fail_in(step, &r, nth, &refusal); nth++) {
		refusals += !!refusal;
		/* A lost reply leaves it unknown how far the step got. */
		if (!refusal ? step->final :
			       step->take != take_start ||
				       refusal->code == ENOBUFS) {
			recording_close(&r);
			r = (struct recording){};
			step->prepare(&r);
		}
	}
	check(!refusal || nth > limit, "%s fails with no fault, after %u: %s",
	      step->name, nth - 1, refusal->message);
	recording_close(&r);
	note("%s: %u failed allocations, %u refusals", step->name, nth - 1,
	     refusals);
}

void try_allocations(unsigned int limit)
{
	static const struct step steps[] = {
		{ "open", nothing, take_open, true, false },
		{ "configure", opened, take_configure, true, false },
		{ "mmap", configured, take_map, false, false },
		{ "add-event", configured, take_event, true, false },
		{ "add-counter", configured, take_counter, true, false },
		{ "start", complete, take_start, true, false },
		{ "add-event's job", configured, take_event, true, true },
		{ "add-counter's job", configured, take_counter, true, true },
		{ "start's job", complete, take_start, true, true },
		{ "dumps", opened, recording_dump, false, false },
		{ "stop", started, take_stop, true, false },
		{ "close", complete, take_close, true, false },
	};
	pid_t witness;

	if (access(DEBUGFS "/failslab", F_OK))
		skip("this needs fault injection");
	must(put(DEBUGFS "/failslab", "ignore-gfp-wait", "N"));
	must(put(DEBUGFS "/failslab", "verbose", "0"));
	must(put(DEBUGFS "/fail_page_alloc", "ignore-gfp-wait", "N"));
	must(put(DEBUGFS "/fail_page_alloc", "ignore-gfp-highmem", "N"));
	must(put(DEBUGFS "/fail_page_alloc", "min-order", "0"));
	must(put(DEBUGFS "/fail_page_alloc", "verbose", "0"));
	some_event = event_id("sched/sched_process_wait");

	/* It keeps the kprobes armed: ftrace warns if it cannot disarm one. */
	witness = start_witness();
	for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
		fail_each(&steps[i], limit);
	finish(witness);
}
