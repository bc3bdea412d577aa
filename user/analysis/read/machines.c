// SPDX-License-Identifier: GPL-2.0-only
/* Reads the file once, and gives each packet to the reader of the machine that it came from. */

#include "analysis/read/state.h"

#define MACHINES_MAX 256

struct machines {
	GPtrArray *readers;
	GHashTable *by_id;
	struct names *names;
	int *permille;
	bool is_cut;
};

static struct reader *add_reader(struct machines *m, uint32_t id)
{
	struct reader *r = reader_new(m->names, id, m->permille);

	g_ptr_array_add(m->readers, r);
	g_hash_table_insert(m->by_id, GUINT_TO_POINTER(id), r);
	return r;
}

static bool take_packet(struct proto packet, void *data, GError **error)
{
	struct machines *m = data;
	struct reader *r = m->readers->pdata[0];
	uint32_t id = 0;

	proto_for_all(field, packet) {
		if (field.tag == TracePacket_machine_id_tag)
			id = field.number;
		/* The service's buffers are shared, so what they dropped may be anyone's. */
		for (unsigned int i = 0;
		     field.tag == TracePacket_trace_stats_tag &&
		     i < m->readers->len;
		     i++)
			system_take_service_stats(m->readers->pdata[i],
						  field.bytes);
	}

	if (id)
		r = g_hash_table_lookup(m->by_id, GUINT_TO_POINTER(id));
	if (!r && m->readers->len == MACHINES_MAX)
		return fail_with(error, ERANGE, "it has more than %d machines",
				 MACHINES_MAX);
	return reader_take(r ?: add_reader(m, id), packet, error);
}

static void take_damage(bool is_end, void *data)
{
	struct machines *m = data;

	m->is_cut |= is_end;
	for (unsigned int i = 0; !is_end && i < m->readers->len; i++)
		reach_note_damage(
			((struct reader *)m->readers->pdata[i])->reach);
}

/* The host's clocks must be linked. */
static void tie_clocks(struct reader *r, const struct reader *host)
{
	const struct timeline *boot = timelines_get(
		host->clocks, 0, ClockSnapshot_Clock_BuiltinClocks_BOOTTIME);
	const struct clock_sync *sync = &r->sync;

	r->facts->machine.clock_error = sync->rounds ? clock_sync_error(sync) :
						       -1;
	if (sync->rounds)
		timelines_shift(r->clocks,
				timeline_convert(boot, sync->host_time) -
					sync->host_time -
					clock_sync_offset(sync));
}

/* Hosts of one name are told apart by their ids. */
static void name_machine(const struct machines *m, unsigned int index)
{
	struct trace_facts *facts =
		((struct reader *)m->readers->pdata[index])->facts;
	struct machine *machine = &facts->machine;

	machine->name =
		machine->name		    ?:
			facts->subject.host ?:
			names_id(m->names, machine->id ? "machine" : "host");
	for (unsigned int i = 0; i < index; i++)
		if (machine->name ==
		    ((struct reader *)m->readers->pdata[i])->facts->machine.name)
			machine->name = names_format(m->names, "%s-%u",
						     names_text(m->names,
								machine->name),
						     machine->id);
}

static void finish(const struct machines *m, GPtrArray *warnings)
{
	for (unsigned int i = 0; i < m->readers->len; i++) {
		struct reader *r = m->readers->pdata[i];

		g_ptr_array_extend(r->facts->warnings, warnings,
				   (GCopyFunc)(void *)g_strdup, NULL);
		r->facts->is_cut = m->is_cut;
		timelines_link(r->clocks);
		if (i)
			tie_clocks(r, m->readers->pdata[0]);
		name_machine(m, i);
		reader_finish(r);
	}
}

GPtrArray *readers_open(packet_source *source, const void *data,
			struct names *names, int *permille, GError **error)
{
	g_autoptr(GPtrArray) readers =
		g_ptr_array_new_with_free_func((GDestroyNotify)reader_free);
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
	struct machines m = { readers, by_id, names, .permille = permille };

	add_reader(&m, 0);
	if (!source(data,
		    &(struct input_config){ take_packet, take_damage, &m,
					    warnings, permille, READ_SHARE },
		    error))
		return NULL;
	finish(&m, warnings);
	return g_steal_pointer(&readers);
}
