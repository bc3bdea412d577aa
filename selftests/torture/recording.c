// SPDX-License-Identifier: GPL-2.0-only

#include <linux/perf_event.h>
#include <poll.h>

#include "capture/catalog.h"
#include "capture/frozen.h"
#include "recording.h"
#include "sources/calls/layout.h"

#define MS 1000000ULL

static GArray *one_number(uint32_t number)
{
	return g_array_append_val(g_array_new(false, false, sizeof(number)),
				  number);
}

/* That of waits comes last. */
static GArray *every_rule(void)
{
	GArray *rules = g_array_new(false, false, sizeof(struct ringside_rule));

	for (int kind = RINGSIDE_TRIGGER_MARK; kind < RINGSIDE_NR_TRIGGERS;
	     kind++) {
		struct ringside_rule rule = { MS, kind, RINGSIDE_WAIT_ANY,
					      "*" };

		g_array_append_val(rules, rule);
	}
	return rules;
}

void recording_want_everything(struct recording *r)
{
	struct capture_config *config = &r->config;

	config->events = insist(control_list(r->control, &error));
	config->ring_size = config->ring_size ?: 256 << 10;
	config->sched_text_start = 1;
	config->sched_text_end = UINT64_MAX;
	config->profile = (struct capture_profile){
		.stack_size = 16 << 10,
		.min_wait = 20 * MS,
		.heap_interval = 256 << 10,
		.heap_tag = HEAP_TAG,
	};
	config->flight.rules = every_rule();
	config->flight.holdoff = MS;
}

static const char *const everywhere[] = { "/", "*.scope", NULL };

static bool has(const struct capture_config *config, const char *event)
{
	return g_strv_contains((const char **)config->events, event);
}

void recording_want_anything(struct recording *r)
{
	struct capture_config *config = &r->config;
	uint32_t odds = one_in(10) ? 1 : 2 + below(8);
	char **kept;

	config->ring_size = 32 << 10 << below(4);
	recording_want_everything(r);
	kept = config->events;
	for (char **event = config->events; *event; event++)
		if (one_in(odds) &&
		    strcmp(*event, "ringside/kind_triggers") != 0)
			*kept++ = *event;
	*kept = NULL;
	if (!has(config, "ringside/waits") ||
	    !has(config, "sched/sched_switch") ||
	    !has(config, "sched/sched_waking"))
		config->flight.rules->len--;

	if (one_in(2))
		config->flight = (struct capture_flight){};
	else if (one_in(2))
		config->flight.length = 1000 * MS;

	if (one_in(8))
		config->filter.pids = one_number(1);
	if (one_in(8))
		config->filter.children_of = getppid();
	if (one_in(8))
		config->filter.workloads = (char **)everywhere;
	if (one_in(8))
		config->filter.cpus = one_number(0);
	if (one_in(8))
		config->filter.syscalls = one_number(below(300));
}

void recording_open(struct recording *r)
{
	r->control = insist(control_open(&error));
}

void recording_configure(struct recording *r)
{
	if (!r->control)
		recording_open(r);
	insist(control_configure(r->control, &r->config, &r->layout, &error));
	r->rings = insist(
		rings_map(control_device(r->control), &r->layout, &error));
}

uint32_t event_id(const char *event)
{
	g_autofree char *folder = g_strconcat(TRACEFS "/events/", event, NULL);

	return get(folder, "id");
}

void recording_add_extras(struct recording *r)
{
	struct capture_counter clock = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.frequency = 20,
	};
	uint32_t timer = event_id("timer/hrtimer_expire_entry");
	uint32_t fork = event_id("sched/sched_process_fork");

	insist(control_add_event(r->control, timer, true, false, &error));
	insist(control_add_event(r->control, fork, false, true, &error));
	insist(control_add_counter(r->control, &clock, &error));

	if (has(&r->config, "ringside/calls")) {
		g_autoptr(GArray) plans = layout_plans();

		insist(control_plan_calls(r->control, plans, &error));
	}
	if (has(&r->config, "ringside/functions"))
		insist(control_add_probe(
			r->control, 0,
			&(struct capture_probe){ .function = "do_nanosleep" },
			&error));
}

void recording_start(struct recording *r)
{
	insist(control_start(r->control, &error));
}

bool recording_dump(struct recording *r, GError **error)
{
	g_autoptr(GArray) status = control_status(r->control, error);

	return status &&
	       control_dump(r->control, DUMP_TASKS, NULL, NULL, error) &&
	       control_dump(r->control, DUMP_CGROUPS, NULL, NULL, error) &&
	       control_dump(r->control, DUMP_FILES, NULL, NULL, error) &&
	       control_dump(r->control, DUMP_MEMORY, NULL, NULL, error) &&
	       control_dump(r->control, DUMP_SLEEPERS, NULL, NULL, error) &&
	       control_dump(r->control, DUMP_MAPPINGS, NULL, NULL, error);
}

static void read_snapshot(struct recording *r)
{
	struct rings *copies =
		rings_wrap(&r->layout, r->rings->cursors, r->rings->map);
	struct frozen *frozen = frozen_new(r->rings, 0);

	/* It overlaps the last one. */
	memset(r->census.next, 0, sizeof(r->census.next));

	frozen_install(frozen, copies);
	for (unsigned int cpu = 0; cpu < copies->cpus; cpu++)
		for (int kind = 0; kind < RINGSIDE_NR_KINDS; kind++)
			census_take(&r->census, &copies->of[cpu][kind], kind);
	rings_free(copies);
	frozen_free(frozen);
}

void recording_read(struct recording *r)
{
	bool flight = r->config.flight.length;

	if (flight)
		read_snapshot(r);
	for (unsigned int cpu = 0; cpu < r->rings->cpus; cpu++)
		for (int kind = 0; kind < RINGSIDE_NR_KINDS; kind++)
			if (!flight || !ringside_is_overwritten(kind))
				census_take(&r->census,
					    &r->rings->of[cpu][kind], kind);
}

void recording_follow(struct recording *r)
{
	poll(&(struct pollfd){ control_device(r->control), POLLIN, 0 }, 1, 50);
	recording_read(r);
}

void recording_stop(struct recording *r)
{
	insist(control_stop(r->control, &(struct capture_outcome){}, &error));
	recording_read(r);
}

void recording_close(struct recording *r)
{
	g_clear_pointer(&r->rings, rings_free);
	g_clear_pointer(&r->control, control_close);
}

static void witness(void *data)
{
	struct recording r = {};
	volatile bool *started = data;

	recording_open(&r);
	recording_want_everything(&r);
	recording_configure(&r);
	recording_add_extras(&r);
	recording_start(&r);
	*started = true;

	while (!told_to_finish)
		recording_follow(&r);
	recording_stop(&r);
	check(rings_tally(r.rings).events, "the witness saw nothing");
}

pid_t start_witness(void)
{
	volatile bool *started = shared_memory(sizeof(*started));
	pid_t child = spawn(witness, (void *)started);

	await(*started);
	return child;
}

void exec_ringside(void *words)
{
	char *line = g_strconcat("ringside ", words, NULL);
	int null = must(open("/dev/null", O_WRONLY));

	must(dup2(null, STDOUT_FILENO));
	must(execv(g_strconcat(getenv("RINGSIDE_BUILD"), "/ringside", NULL),
		   g_strsplit(line, " ", 0)));
}

pid_t start_recorder(const char *path)
{
	g_autoptr(GString) words = g_string_new(NULL);

	g_string_printf(words, "record -o %s --split 8M --keep 2", path);
	g_string_append(
		words, " -b 1M --profile=20 --off-cpu=1s --heap kernel"
		       " --function libc:fsync --function kernel:do_nanosleep");
	for (const struct catalog_group *g = catalog_groups; g->name; g++)
		g_string_append_printf(words, " -e %s", g->name);
	return spawn(exec_ringside, words->str);
}

unsigned int count_recordings(enum ringside_recording_state least)
{
	struct control *control = insist(control_open(&error));
	g_autoptr(GArray) all = insist(control_status(control, &error));
	unsigned int count = 0;

	for (unsigned int i = 0; i < all->len; i++)
		count += g_array_index(all, struct recording_status, i).state >=
			 least;
	control_close(control);
	return count;
}
