// SPDX-License-Identifier: GPL-2.0-only

#include <trace.pb.h>

#include "redact/packets.h"
#include "redact/redactor.h"

struct redactor {
	struct copier copier;
	GHashTable *sequences; /* their definitions, by id */
	bool has_begun;
};

struct redactor *redactor_new(void)
{
	struct redactor *r = g_new(struct redactor, 1);

	*r = (struct redactor){
		.copier = { .out = g_string_new(NULL), .key = key_new() },
		.sequences = g_hash_table_new_full(
			NULL, NULL, NULL, (GDestroyNotify)definitions_free),
	};
	return r;
}

void redactor_free(struct redactor *r)
{
	g_string_free(r->copier.out, TRUE);
	g_hmac_unref(r->copier.key);
	g_hash_table_unref(r->sequences);
	g_free(r);
}

/* A sequence whose id is used again, as in the next file, begins by clearing its state. */
static struct definitions *follow_sequence(struct redactor *r,
					   struct proto packet)
{
	struct definitions *definitions;
	struct proto interned = {};
	bool is_cleared = false;
	void *id = NULL;

	proto_for_all(field, packet) {
		if (field.tag == TracePacket_trusted_packet_sequence_id_tag)
			id = GUINT_TO_POINTER(field.number);
		else if (field.tag == TracePacket_sequence_flags_tag)
			is_cleared |=
				field.number &
				TracePacket_SequenceFlags_SEQ_INCREMENTAL_STATE_CLEARED;
		else if (field.tag == TracePacket_incremental_state_cleared_tag)
			is_cleared |= field.number != 0;
		else if (field.tag == TracePacket_interned_data_tag)
			interned = field.bytes;
	}

	if (is_cleared)
		g_hash_table_remove(r->sequences, id);
	definitions = g_hash_table_lookup(r->sequences, id);
	if (!interned.pos)
		return definitions;

	if (!definitions) {
		definitions = definitions_new();
		g_hash_table_insert(r->sequences, id, definitions);
	}
	definitions_add(definitions, interned);
	return definitions;
}

/* Whether it says more than who sent it. */
static bool has_content(struct proto packet)
{
	proto_for_all(field, packet)
		if (field.tag != TracePacket_trusted_uid_tag &&
		    field.tag != TracePacket_trusted_pid_tag &&
		    field.tag != TracePacket_trusted_packet_sequence_id_tag)
			return true;
	return false;
}

struct proto redactor_copy(struct redactor *r, struct proto packet)
{
	struct copier *c = &r->copier;

	g_string_truncate(c->out, 0);
	c->definitions = follow_sequence(r, packet);
	copy_fields(c, packet, packet_rules);
	if (!has_content(copied(c)))
		return (struct proto){};

	if (!r->has_begun || proto_has(packet, TracePacket_system_info_tag))
		copy_number(c, TracePacket_ringside_redacted_tag, true);
	r->has_begun = true;
	return copied(c);
}

const char *redactor_statement(void)
{
	return "redacted, keeping times, sizes, counters, ids, ports, the kernel's release, and the names of tasks, programs, system calls, kernel functions, interrupts and disks";
}
