// SPDX-License-Identifier: GPL-2.0-only
/* Writers that interrupt writers. */

#include <sys/mman.h>
#include <sys/timex.h>

#include "trials.h"

#define STORM "/sys/module/ringside_storm/parameters"
#define CLOCKS "/sys/devices/system/clocksource/clocksource0"
/* Only x86 lets a module send an NMI, which is the last. */
#ifdef __x86_64__
#define STORM_WRITERS 4
#else
#define STORM_WRITERS 3
#endif
/* The functions that a cpu_idle goes through. */
#define WRITER \
	" (probe_idle|rs_ring_(reserve|drop|leave)|rs_clock_copy|claim|open_block|queue_wakeup)"

static struct ring *hot_ring(struct recording *r, unsigned int cpu)
{
	return &r->rings->of[cpu][RINGSIDE_RING_HOT];
}

static void start_idle_recording(struct recording *r)
{
	r->config.events = EVENTS("power/cpu_idle");
	r->config.ring_size = SMALLEST_RING;
	r->census.ordered = true;
	r->census.since = boot_ns();
	recording_configure(r);
	recording_start(r);
}

/* So that CPU 1 has no idle events of its own. */
static void spin(void *spinning)
{
	must(stay_on(1));
	must(nice(19));
	while (!told_to_finish)
		*(volatile bool *)spinning = true;
}

static void rage(void *milliseconds)
{
	must(put(STORM, "storm", "1 %u", GPOINTER_TO_UINT(milliseconds)));
}

static uint64_t count_fired(const struct census *census)
{
	g_autofree char *text = read_text(STORM, "fired");
	g_auto(GStrv) counts = g_strsplit(text, ",", 0);
	uint64_t total = 0;

	for (int i = 0; i < STORM_WRITERS; i++) {
		uint64_t fired = strtoull(counts[i], NULL, 10);

		check(census->next[i + 1] <= fired, "a number was never fired");
		total += fired;
	}
	note("fired from a task, a softirq, a hardirq and an NMI: %s", text);
	return total;
}

/* Returns whether each writer has been heard from. */
static bool weather(unsigned int milliseconds, bool flight, bool lazy)
{
	struct recording r = { .config.flight.length = flight };
	uint64_t fired, lost;
	pid_t storm;

	start_idle_recording(&r);
	storm = spawn(rage, GUINT_TO_POINTER(milliseconds));
	while (!has_ended(storm)) {
		g_usleep(lazy ? below(milliseconds * 500) : 0);
		recording_read(&r);
	}
	join(storm);
	recording_stop(&r);

	fired = count_fired(&r.census);
	lost = ring_lost(hot_ring(&r, 1));
	if (!flight) {
		note("%lu delivered, %lu lost", census_numbered(&r.census),
		     lost);
		check(census_numbered(&r.census) + lost == fired,
		      "but %lu were produced", fired);
	}
	recording_close(&r);

	for (int writer = 1; writer <= STORM_WRITERS; writer++)
		if (!r.census.numbered[writer])
			return false;
	return true;
}

void try_storms(unsigned int milliseconds)
{
	volatile bool *spinning = shared_memory(sizeof(*spinning));
	pid_t witness, spinner;

	check(!load_module("ringside_storm") || errno == EEXIST,
	      "cannot load the storm: %s", strerror(errno));
	witness = start_witness();
	need_load();
	spinner = spawn(spin, (void *)spinning);
	must(stay_on(0));
	await(*spinning);

	await(weather(milliseconds, false, false));
	await(weather(milliseconds, false, true));
	await(weather(milliseconds, true, false));

	finish(spinner);
	finish(witness);
	must(unload_module("ringside_storm"));
}

static int by_address(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Every byte of our functions whose lines in kallsyms match. */
static GArray *find_code(const char *pattern)
{
	GArray *addresses = g_array_new(false, false, sizeof(uint64_t));
	g_auto(GStrv) lines = read_lines("/proc/kallsyms");
	g_autoptr(GPtrArray) ours = g_ptr_array_new();

	for (char **line = lines; *line; line++)
		if (g_str_has_suffix(*line, "[ringside]") &&
		    g_ascii_tolower(strchr(*line, ' ')[1]) == 't')
			g_ptr_array_add(ours, *line);
	g_ptr_array_sort(ours, by_address);

	for (unsigned int i = 0; i + 1 < ours->len; i++) {
		uint64_t address = strtoull(ours->pdata[i], NULL, 16);
		uint64_t end = strtoull(ours->pdata[i + 1], NULL, 16);

		if (!g_regex_match_simple(pattern, ours->pdata[i], 0, 0))
			continue;
		for (; address < end; address++)
			g_array_append_val(addresses, address);
	}
	check(addresses->len, "kallsyms has none of%s", pattern);
	return addresses;
}

/* Returns how many were nested. It cannot sleep, so its CPU cannot idle. */
static uint64_t fire_and_count(struct recording *r, int pest)
{
	struct ring *ring = hot_ring(r, 0);
	/* Over a block's end always, and over the ring's end sometimes. */
	unsigned int outer = one_in(4) ? 2100 : 500;
	uint64_t seen, fired;

	recording_read(r);
	seen = census_numbered(&r->census) + ring_lost(ring);
	r->census.since = boot_ns();
	fired = must(ioctl(pest, PEST_FIRE, outer));
	recording_read(r);
	seen = census_numbered(&r->census) + ring_lost(ring) - seen;

	check(seen == fired, "%lu delivered or lost, of %lu", seen, fired);
	return fired - outer;
}

/* A kprobe nests a writer before each instruction of another, in turn. */
void try_instructions(unsigned int count)
{
	g_autoptr(GArray) addresses = find_code(WRITER);
	unsigned int planted = 0, reached = 0;
	struct recording r = {};
	int pest = open_pest();
	uint64_t nested = 0;

	must(stay_on(0));
	must(mlockall(MCL_CURRENT));
	start_idle_recording(&r);

	while (addresses->len && reached < count) {
		unsigned int i = below(addresses->len);
		uint64_t address = g_array_index(addresses, uint64_t, i), more;

		g_array_remove_index_fast(addresses, i);
		if (ioctl(pest, PEST_PLANT, address))
			continue;

		more = fire_and_count(&r, pest);
		planted++;
		reached += more > 0;
		nested += more;
	}
	close(pest);
	must(unload_module("ringside_pest"));

	check(nested, "no kprobe was reached");
	note("%lu writers nested at %u of %u instructions; %lu lost", nested,
	     reached, planted, ring_lost(hot_ring(&r, 0)));
}

static void change_clocks(void *count)
{
	g_autofree char *text = read_text(CLOCKS, "available_clocksource");
	g_auto(GStrv) names = g_strsplit(g_strstrip(text), " ", 0);

	/* The best comes first, and is the only one with a fast path. */
	for (unsigned int i = GPOINTER_TO_UINT(count); i--;) {
		struct timex steer = { .modes = ADJ_FREQUENCY };

		steer.freq = i ? g_random_int_range(-500, 500) * 65536 : 0;
		must(adjtimex(&steer));
		must(put(CLOCKS, "current_clocksource", "%s",
			 names[i % 2] ?: *names));
		g_usleep(below(50000));
	}
}

/* Records keep their times while the clock changes its source and its rate. */
void try_clocks(unsigned int count)
{
	struct recording r = {};
	int pest = open_pest();
	pid_t changer;

	start_idle_recording(&r);
	changer = spawn(change_clocks, GUINT_TO_POINTER(count));
	must(stay_on(0));
	must(mlockall(MCL_CURRENT));
	do
		fire_and_count(&r, pest);
	while (!has_ended(changer));
	join(changer);
	note("%lu records were on time", census_numbered(&r.census));
}

/*
 * A writer reads its own record back, so others must not come round to it
 * while it is interrupted, even if the reader claims to be past it.
 */
void try_laps(unsigned int count)
{
	g_autoptr(GArray) slow = find_code(" rs_ring_reserve_slow\t");
	struct recording r = {};
	int pest = open_pest();
	struct ring *ring;

	must(stay_on(0));
	must(mlockall(MCL_CURRENT));
	start_idle_recording(&r);
	ring = hot_ring(&r, 0);
	must(ioctl(pest, PEST_FLOOD, ring->size / 8));
	must(ioctl(pest, PEST_PLANT, g_array_index(slow, uint64_t, 0)));

	while (count) {
		uint64_t head = ring_note_head(ring);
		uint64_t block = head - head % RINGSIDE_BLOCK_SIZE;

		ring->cursor->tail = block + RINGSIDE_BLOCK_SIZE;
		count -= must(ioctl(pest, PEST_FIRE, 1)) > 1;
		check(ring_note_head(ring) <= block + ring->size,
		      "an interrupted writer was lapped");
	}
	close(pest);
	must(unload_module("ringside_pest"));
}

/* Following the event's pointer faults inside the writer, on the same ring. */
void try_faults(unsigned int count)
{
	struct recording r = { .config = {
				       .events = EVENTS(
					       "exceptions/page_fault_kernel"),
				       .ring_size = 4 << 20,
			       } };
	const uint64_t *seen = r.census.of_type;
	int pest = open_pest();
	pid_t witness;

	if (access(TRACEFS "/events/exceptions", F_OK))
		skip("this architecture does not trace faults");

	witness = start_witness();
	recording_configure(&r);
	insist(control_add_event(r.control, event_id("pest/pest_text"), true,
				 false, &error));
	recording_start(&r);
	for (unsigned int i = 0; i < count; i++)
		must(ioctl(pest, PEST_DANGLE));
	recording_stop(&r);
	finish(witness);

	check(seen[RINGSIDE_REC_GENERIC] == count &&
		      seen[RINGSIDE_REC_page_fault_kernel] >= count,
	      "%lu events and %lu faults", seen[RINGSIDE_REC_GENERIC],
	      seen[RINGSIDE_REC_page_fault_kernel]);
}

static int define_kprobe(const char *kind, const char *name, const char *place)
{
	return put(TRACEFS, "kprobe_events", "%s:torture/%s %s", kind, name,
		   place);
}

/* A user's kprobes on what our probes call, recorded in the same rings. */
void try_kprobes(unsigned int milliseconds)
{
	static const char *const places[] = {
		"irq_work_queue",
		"stack_trace_save",
		"glob_match",
		"copy_from_kernel_nofault",
		"copy_from_user_nofault",
		"copy_from_user_nmi",
		"blk_fill_rwbs",
		"security_file_open",
		"rs_ring_reserve_slow",
		"rs_ring_drop",
		"rs_stack_write",
		"rs_trigger_fire",
	};
	g_autoptr(GPtrArray) defined = g_ptr_array_new();
	struct recording r = {};
	int64_t end;

	need_load();
	recording_open(&r);
	recording_want_everything(&r);
	recording_configure(&r);
	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		g_autofree char *event =
			g_strconcat("torture/", places[i], NULL);

		/* Most kernels refuse some, such as our own functions. */
		if (define_kprobe("p", places[i], places[i]) < 0)
			continue;
		g_ptr_array_add(defined, (void *)places[i]);
		insist(control_add_event(r.control, event_id(event), true,
					 false, &error));
	}
	check(defined->len, "the kernel took no kprobe");

	recording_start(&r);
	for (end = now_ms() + milliseconds; now_ms() < end;)
		recording_follow(&r);
	recording_stop(&r);
	recording_close(&r);

	check(r.census.of_type[RINGSIDE_REC_GENERIC], "no kprobe was hit");
	note("%lu hits of %u kprobes", r.census.of_type[RINGSIDE_REC_GENERIC],
	     defined->len);
	for (unsigned int i = 0; i < defined->len; i++)
		await(define_kprobe("-", defined->pdata[i], "") >= 0);
}
