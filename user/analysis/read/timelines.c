// SPDX-License-Identifier: GPL-2.0-only

#include <clock_snapshot.pb.h>

#include "analysis/read/hash.h"
#include "analysis/read/timelines.h"

#define SCOPED_FIRST 64
#define SCOPED_LAST 127
#define FTRACE_CLOCK UINT32_MAX
/* These bound the work for a snapshot, and for a conversion. */
#define SNAPSHOT_MAX 64
#define HOPS_MAX 16

#define REALTIME ClockSnapshot_Clock_BuiltinClocks_REALTIME
#define BOOTTIME ClockSnapshot_Clock_BuiltinClocks_BOOTTIME

struct reading {
	struct timeline *clock; /* NULL ends a snapshot */
	int64_t time;
};

/* From @time on, add @offset to reach the next clock. */
struct shift {
	int64_t time;
	int64_t offset;
};

struct timeline {
	uint64_t key;
	uint64_t unit;
	bool is_incremental;
	int64_t last; /* the base of a delta */
	int64_t last_snapshot;
	GArray *snapshots; /* where each that has it begins in the readings */

	unsigned int hops; /* 1 for the trace's own, and 0 if there is no way */
	struct timeline *next;
	GArray *shifts;
};

struct timelines {
	GPtrArray *all;
	GHashTable *current; /* by key */
	GArray *readings;
	uint32_t primary;
};

static void free_timeline(void *data)
{
	struct timeline *clock = data;

	g_array_unref(clock->snapshots);
	g_array_unref(clock->shifts);
	g_free(clock);
}

struct timelines *timelines_new(void)
{
	struct timelines *all = g_new(struct timelines, 1);

	*all = (struct timelines){
		g_ptr_array_new_with_free_func(free_timeline),
		g_hash_table_new(hash_uint64, g_int64_equal),
		g_array_new(FALSE, FALSE, sizeof(struct reading)), BOOTTIME
	};
	return all;
}

void timelines_free(struct timelines *all)
{
	g_hash_table_unref(all->current);
	g_ptr_array_unref(all->all);
	g_array_unref(all->readings);
	g_free(all);
}

static bool is_scoped(uint32_t id)
{
	return (id >= SCOPED_FIRST && id <= SCOPED_LAST) || id == FTRACE_CLOCK;
}

static struct timeline *add(struct timelines *all, uint64_t key)
{
	struct timeline *clock = g_new(struct timeline, 1);

	*clock = (struct timeline){
		.key = key,
		.unit = 1,
		.snapshots = g_array_new(FALSE, FALSE, sizeof(unsigned int)),
		.shifts = g_array_new(FALSE, FALSE, sizeof(struct shift)),
	};
	g_ptr_array_add(all->all, clock);
	g_hash_table_add(all->current, clock);
	return clock;
}

struct timeline *timelines_get(struct timelines *all, uint32_t sequence,
			       uint32_t id)
{
	uint64_t key = (uint64_t)id << 32 | (is_scoped(id) ? sequence : 0);

	return g_hash_table_lookup(all->current, &key) ?: add(all, key);
}

int64_t clock_in(struct proto snapshot, uint32_t id)
{
	proto_for_each(clock, snapshot, ClockSnapshot_clocks_tag)
		if (proto_number(clock.bytes,
				 ClockSnapshot_Clock_clock_id_tag) == id)
			return bounded_time(proto_number(
				clock.bytes,
				ClockSnapshot_Clock_timestamp_tag));
	return -1;
}

static void add_reading(struct timelines *all, struct timeline *clock,
			unsigned int snapshot, int64_t time)
{
	g_array_append_vals(all->readings, &(struct reading){ clock, time }, 1);
	if (!clock)
		return;
	g_array_append_val(clock->snapshots, snapshot);
	clock->last = clock->last_snapshot = time;
}

static void take_clock(struct timelines *all, uint32_t sequence,
		       unsigned int snapshot, struct proto message)
{
	uint32_t id = proto_number(message, ClockSnapshot_Clock_clock_id_tag);
	struct timeline *clock = timelines_get(all, sequence, id);
	uint64_t unit =
		proto_number(message, ClockSnapshot_Clock_unit_multiplier_ns_tag) ?:
			1;
	int64_t time = bounded_time(
		unit *
		proto_number(message, ClockSnapshot_Clock_timestamp_tag));

	/* A sequence that starts its clock again has made another. */
	if (is_scoped(id) && time < clock->last_snapshot)
		clock = add(all, clock->key);
	clock->unit = unit;
	clock->is_incremental =
		is_scoped(id) &&
		proto_number(message, ClockSnapshot_Clock_is_incremental_tag);
	add_reading(all, clock, snapshot, time);
}

void timelines_snapshot(struct timelines *all, uint32_t sequence,
			struct proto snapshot)
{
	unsigned int first = all->readings->len;

	all->primary =
		proto_number(snapshot, ClockSnapshot_primary_trace_clock_tag) ?:
			all->primary;
	proto_for_each(clock, snapshot, ClockSnapshot_clocks_tag)
		if (all->readings->len - first < SNAPSHOT_MAX)
			take_clock(all, sequence, first, clock.bytes);
	add_reading(all, NULL, first, 0);
}

struct timeline *timelines_of_ftrace(struct timelines *all, uint32_t sequence,
				     uint64_t reading, uint64_t boottime)
{
	struct timeline *clock = timelines_get(all, sequence, FTRACE_CLOCK);
	unsigned int first = all->readings->len;

	if (boottime && bounded_time(reading) != clock->last_snapshot) {
		add_reading(all, clock, first, bounded_time(reading));
		add_reading(all, timelines_get(all, 0, BOOTTIME), first,
			    bounded_time(boottime));
		add_reading(all, NULL, first, 0);
	}
	return clock;
}

int64_t timeline_read(struct timeline *clock, uint64_t timestamp)
{
	timestamp *= clock->unit;
	if (!clock->is_incremental)
		return bounded_time(timestamp);
	clock->last = bounded_time(clock->last + timestamp);
	return clock->last;
}

static int by_time(const void *a, const void *b)
{
	const struct shift *first = a, *second = b;

	return (first->time > second->time) - (first->time < second->time);
}

/* Leads to @near the clocks of one of its snapshots that have no way yet. */
static void link_snapshot(struct timeline *near, const struct reading *readings,
			  GQueue *reached)
{
	const struct reading *own = readings;

	while (own->clock != near)
		own++;

	for (; readings->clock; readings++) {
		struct timeline *far = readings->clock;
		struct shift shift = { readings->time,
				       own->time - readings->time };

		if (!far->hops) {
			far->hops = near->hops + 1;
			far->next = near;
			g_queue_push_tail(reached, far);
		}
		if (far->next == near)
			g_array_append_val(far->shifts, shift);
	}
}

void timelines_link(struct timelines *all)
{
	struct timeline *near = timelines_get(all, 0, all->primary);
	GQueue reached = G_QUEUE_INIT;

	timelines_get(all, 0, 0)->hops = near->hops = 1;
	/* With no snapshot at all, a trace has one clock under any name. */
	for (unsigned int i = 0; !all->readings->len && i < all->all->len; i++)
		((struct timeline *)all->all->pdata[i])->hops = 1;

	for (; near; near = g_queue_pop_head(&reached)) {
		const unsigned int *firsts = (void *)near->snapshots->data;

		g_array_sort(near->shifts, by_time);
		for (unsigned int i = 0;
		     near->hops <= HOPS_MAX && i < near->snapshots->len; i++)
			link_snapshot(near,
				      &g_array_index(all->readings,
						     struct reading, firsts[i]),
				      &reached);
	}
}

void timelines_shift(struct timelines *all, int64_t offset)
{
	struct timeline *other = add(all, UINT64_MAX);

	for (unsigned int i = 0; i < all->all->len; i++) {
		struct timeline *clock = all->all->pdata[i];

		if (!timeline_is_own(clock))
			continue;
		clock->next = other;
		g_array_append_vals(clock->shifts, &(struct shift){ 0, offset },
				    1);
	}
}

bool timeline_is_linked(const struct timeline *clock)
{
	return clock->hops;
}

bool timeline_is_own(const struct timeline *clock)
{
	return clock->hops && !clock->next;
}

/* By the last snapshot at or before the time, or else the first. */
int64_t timeline_convert(const struct timeline *clock, int64_t time)
{
	for (; clock->next; clock = clock->next) {
		const struct shift *shifts = (void *)clock->shifts->data;
		size_t low = 1, high = clock->shifts->len;

		while (low < high) {
			size_t middle = low + (high - low) / 2;

			if (shifts[middle].time <= time)
				low = middle + 1;
			else
				high = middle;
		}
		time = bounded_time(time + shifts[low - 1].offset);
	}
	return time;
}

static int by_own_time(const void *a, const void *b)
{
	const struct wall_reading *first = a, *second = b;

	return (first->time > second->time) - (first->time < second->time);
}

GArray *timelines_wall(struct timelines *all)
{
	GArray *readings =
		g_array_new(FALSE, FALSE, sizeof(struct wall_reading));
	const struct timeline *wall = timelines_get(all, 0, REALTIME);

	if (all->primary == REALTIME)
		g_array_append_vals(readings, &(struct wall_reading){}, 1);
	for (unsigned int i = 0; i < wall->shifts->len; i++) {
		struct shift shift =
			g_array_index(wall->shifts, struct shift, i);
		struct wall_reading reading = {
			timeline_convert(wall->next, shift.time + shift.offset),
			shift.time
		};

		g_array_append_val(readings, reading);
	}
	g_array_sort(readings, by_own_time);
	return readings;
}
