// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes one machine's packets, keeps each sequence's state, and hands payloads to their
 * parsers.
 */

#include <inttypes.h>

#include "analysis/read/hash.h"
#include "analysis/read/state.h"
#include "wire/typed.h"

struct envelope {
	uint32_t sequence;
	uint32_t flags;
	bool follows_loss;
	bool is_redacted;
	uint32_t clock;
	uint64_t timestamp;
	struct proto interned;
	struct proto defaults;
};

static void free_sequence(void *data)
{
	struct packet_sequence *sequence = data;

	g_clear_pointer(&sequence->counts, g_hash_table_unref);
	g_free(sequence);
}

static struct packet_sequence *sequence_of(struct reader *r, uint32_t id)
{
	struct packet_sequence *sequence =
		g_hash_table_lookup(r->sequences, GUINT_TO_POINTER(id));

	if (!sequence) {
		sequence = g_new0(struct packet_sequence, 1);
		sequence->id = id;
		sequence->context.tables = reader_new_tables(r, NULL);
		g_hash_table_insert(r->sequences, GUINT_TO_POINTER(id),
				    sequence);
	}
	return sequence;
}

static void follow_state(struct reader *r, struct packet_sequence *sequence,
			 const struct envelope *e)
{
	sequence->drops += e->follows_loss;
	if (e->flags & TracePacket_SequenceFlags_SEQ_INCREMENTAL_STATE_CLEARED)
		*sequence = (struct packet_sequence){
			.id = sequence->id,
			.is_valid = true,
			.drops = sequence->drops,
			.context.tables = reader_new_tables(r, NULL),
			.context.pid = sequence->context.pid,
			.context.tid = sequence->context.tid,
			.counts = sequence->counts,
		};
	else if (e->follows_loss)
		sequence->is_valid = false;

	if (e->defaults.pos) {
		sequence->clock = proto_number(
			e->defaults,
			TracePacketDefaults_timestamp_clock_id_tag);
		sequence->context.track = proto_number(
			proto_bytes(
				e->defaults,
				TracePacketDefaults_track_event_defaults_tag),
			TrackEventDefaults_track_uuid_tag);
		sample_defaults_take(r, sequence, e->defaults);
	}
	tables_add(sequence->context.tables, e->interned);
}

static void open_envelope(struct proto bytes, struct envelope *e,
			  struct packet *packet)
{
	proto_for_all(field, bytes) {
		switch (field.tag) {
		case TracePacket_timestamp_tag:
			e->timestamp = field.number;
			packet->has_time = true;
			break;
		case TracePacket_timestamp_clock_id_tag:
			e->clock = field.number;
			break;
		case TracePacket_trusted_packet_sequence_id_tag:
			e->sequence = field.number;
			break;
		case TracePacket_sequence_flags_tag:
			e->flags |= field.number;
			break;
		case TracePacket_incremental_state_cleared_tag:
			if (field.number)
				e->flags |=
					TracePacket_SequenceFlags_SEQ_INCREMENTAL_STATE_CLEARED;
			break;
		case TracePacket_previous_packet_dropped_tag:
			e->follows_loss = field.number;
			break;
		case TracePacket_ringside_redacted_tag:
			e->is_redacted = field.number;
			break;
		case TracePacket_interned_data_tag:
			e->interned = field.bytes;
			break;
		case TracePacket_trace_packet_defaults_tag:
			e->defaults = field.bytes;
			break;
		}
	}
}

static bool take_payload(struct reader *r, struct packet *packet,
			 GError **error)
{
	switch (packet->tag) {
	case TracePacket_ftrace_events_tag:
		return bundle_take(r, packet, error);
	case TracePacket_track_event_tag:
		return track_event_take(r, packet, error);
	case TracePacket_perf_sample_tag:
		return sample_take(r, packet, error);
	case TracePacket_profile_packet_tag:
		heap_dump_take(r, packet);
		break;
	case TracePacket_track_descriptor_tag:
	case TracePacket_process_descriptor_tag:
	case TracePacket_thread_descriptor_tag:
		descriptor_take(r, packet);
		break;
	case TracePacket_module_symbols_tag:
	case TracePacket_ringside_symbols_tag:
		names_add_late(r->names, packet->payload);
		break;
	case TracePacket_clock_snapshot_tag:
		timelines_snapshot(r->clocks, packet->sequence->id,
				   packet->payload);
		break;
	case TracePacket_remote_clock_sync_tag:
		clock_sync_take(&r->sync, r->clocks, packet->payload);
		break;
	default:
		system_take(r, packet);
	}
	return true;
}

bool reader_take(struct reader *r, struct proto bytes, GError **error)
{
	struct packet packet = {};
	struct envelope e = {};

	open_envelope(bytes, &e, &packet);
	r->facts->is_redacted |= e.is_redacted;
	packet.is_cleared =
		e.flags &
		TracePacket_SequenceFlags_SEQ_INCREMENTAL_STATE_CLEARED;
	packet.sequence = sequence_of(r, e.sequence);
	follow_state(r, packet.sequence, &e);
	if (e.flags & TracePacket_SequenceFlags_SEQ_NEEDS_INCREMENTAL_STATE &&
	    !packet.sequence->is_valid) {
		r->stateless++;
		return true;
	}

	if (packet.has_time) {
		r->last_clock =
			timelines_get(r->clocks, e.sequence,
				      e.clock ?: packet.sequence->clock);
		r->last_time = timeline_read(r->last_clock, e.timestamp);
	}

	proto_for_all(field, bytes) {
		packet.clock = r->last_clock;
		packet.time = r->last_time;
		packet.tag = field.tag;
		packet.payload = field.bytes;
		if (field.bytes.pos && !take_payload(r, &packet, error))
			return false;
	}
	return true;
}

static void warn_of(struct reader *r, uint64_t count, const char *what)
{
	if (count)
		g_ptr_array_add(r->facts->warnings,
				g_strdup_printf("%" PRIu64 " %s", count, what));
}

static void find_reach(struct reader *r)
{
	bool is_torn = r->facts->is_cut;

	reach_finish(r->reach, r->facts, MAX(r->started, r->covered));
	if (r->facts->is_cut && !is_torn)
		g_ptr_array_add(
			r->facts->warnings,
			g_strdup("the trace ends before its recording did"));
}

struct reader *reader_new(struct names *names, uint32_t machine, int *permille)
{
	struct reader *r = g_new0(struct reader, 1);

	r->own_facts = (struct trace_facts){
		.machine.id = machine,
		.warnings = g_ptr_array_new_with_free_func(g_free),
		.omissions = g_ptr_array_new_with_free_func(g_free),
		.unread = g_tree_new((GCompareFunc)strcmp),
		.start = -1,
	};
	r->names = names;
	r->facts = &r->own_facts;
	r->permille = permille;
	r->clocks = timelines_new();
	r->reach = reach_new();
	r->last_clock = timelines_get(r->clocks, 0, 0);
	r->sequences = g_hash_table_new_full(NULL, NULL, NULL, free_sequence);
	r->tables = g_ptr_array_new_with_free_func((GDestroyNotify)tables_free);
	r->runs = g_array_new(FALSE, FALSE, sizeof(struct run));
	r->first_pids = g_hash_table_new(NULL, NULL);
	r->descriptors = g_hash_table_new_full(hash_uint64, g_int64_equal, NULL,
					       descriptor_free);
	r->messages = g_hash_table_new(NULL, NULL);
	r->described = g_ptr_array_new_with_free_func(g_free);
	r->waits = wait_store_new(names);
	r->event.values =
		g_array_sized_new(FALSE, FALSE, sizeof(struct value), 16);
	r->texts = g_ptr_array_new_with_free_func(g_free);
	typed_index(r->messages);
	return r;
}

void reader_finish(struct reader *r)
{
	reader_sort_runs(r);
	find_reach(r);
	recording_finish(r);
	if (MAX(r->configs, r->utsnames) > 1)
		warn_of(r, MAX(r->configs, r->utsnames),
			"traces follow each other in this file, and some of their events may be left out; give each as a file of its own");
	warn_of(r, r->dropped_chunks,
		"chunks were dropped or overwritten by the tracing service");
	warn_of(r, r->stateless,
		"packets are left out, as the definitions that they need were lost");
	warn_of(r, r->clockless,
		"packets are left out, as no snapshot places their clock");
}

void reader_hand_facts(struct reader *r, struct trace_facts *home)
{
	*home = r->own_facts;
	r->own_facts = (struct trace_facts){};
	r->facts = home;
}

void reader_gaps(const struct reader *r, unsigned int cpu, GArray *gaps)
{
	reach_gaps(r->reach, cpu, gaps);
}

int64_t reader_running(const struct reader *r, unsigned int cpu)
{
	return (int64_t)r->running[cpu] - 1;
}

void reader_free(struct reader *r)
{
	for (unsigned int i = 0; i < r->runs->len; i++)
		held_release(g_array_index(r->runs, struct run, i).held);
	g_array_unref(r->runs);
	trace_facts_clear(&r->own_facts);
	timelines_free(r->clocks);
	reach_free(r->reach);
	g_hash_table_unref(r->sequences);
	g_ptr_array_unref(r->tables);
	g_hash_table_unref(r->first_pids);
	g_hash_table_unref(r->descriptors);
	g_hash_table_unref(r->messages);
	g_ptr_array_unref(r->described);
	wait_store_free(r->waits);
	g_clear_pointer(&r->omissions, g_tree_unref);
	g_array_unref(r->event.values);
	g_ptr_array_unref(r->texts);
	g_clear_pointer(&r->room, g_byte_array_unref);
	g_free(r);
}
