// SPDX-License-Identifier: GPL-2.0-only
/* Holds payloads until the whole file has been read, and sorts their runs by time. */

#include <inttypes.h>

#include "analysis/read/state.h"

#define BOOTTIME ClockSnapshot_Clock_BuiltinClocks_BOOTTIME
/* That a warning names. */
#define KINDS_MAX 64

struct held *reader_hold(const struct packet *packet, struct proto bytes)
{
	size_t size = proto_size(bytes);
	struct held *held = g_malloc(sizeof(*held) + size);

	*held = (struct held){ .size = size,
			       .context = packet->sequence->context,
			       .clock = packet->clock };
	if (size)
		memcpy(held->bytes, bytes.pos, size);
	return held;
}

void held_release(struct held *held)
{
	if (!--held->runs)
		g_free(held);
}

void reader_add_run(struct reader *r, struct held *held,
		    const struct player *player, int64_t time, size_t offset)
{
	struct run run = { time, held, player, r->runs->len, offset };

	held->runs++;
	g_array_append_val(r->runs, run);
}

void reader_keep(struct reader *r, const struct packet *packet,
		 const struct player *player)
{
	reader_add_run(r, reader_hold(packet, packet->payload), player,
		       packet->time, 0);
}

struct tables *reader_new_tables(struct reader *r, struct tables *shared)
{
	struct tables *tables = tables_new(r->names, shared);

	g_ptr_array_add(r->tables, tables);
	return tables;
}

bool reader_check_cpu(struct reader *r, uint64_t cpu, GError **error)
{
	if (cpu >= CPUS_MAX)
		return fail_with(error, ERANGE,
				 "it has a CPU %" PRIu64
				 ", past the limit of %d",
				 cpu, CPUS_MAX);
	r->facts->cpus = MAX(r->facts->cpus, cpu + 1);
	return true;
}

void reader_skip(struct reader *r, const char *kind)
{
	GTree *unread = r->facts->unread;

	if (g_tree_nnodes(unread) >= KINDS_MAX && !g_tree_lookup(unread, kind))
		kind = "others";
	g_tree_insert(
		unread, (void *)kind,
		GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_tree_lookup(unread, kind)) +
				 1));
}

static int by_time(const void *a, const void *b)
{
	const struct run *first = a, *second = b;

	return (first->time > second->time) - (first->time < second->time);
}

/* The sort is stable, so runs of one time stay in the file's order. */
void reader_sort_runs(struct reader *r)
{
	struct timeline *boot = timelines_get(r->clocks, 0, BOOTTIME);
	struct run *runs = (void *)r->runs->data;
	unsigned int kept = 0;

	for (unsigned int i = 0; i < r->runs->len; i++) {
		struct timeline *clock = runs[i].held->clock;

		if (timeline_is_linked(clock)) {
			runs[kept] = runs[i];
			runs[kept++].time =
				timeline_convert(clock, runs[i].time);
		} else {
			r->clockless += runs[i].held->runs == 1;
			held_release(runs[i].held);
		}
	}
	g_array_sort(g_array_set_size(r->runs, kept), by_time);

	r->covered = r->covered ? timeline_convert(boot, r->covered) : 0;
	r->started = r->started && !r->keeps_earlier ?
			     timeline_convert(boot, r->started) :
			     0;
}
