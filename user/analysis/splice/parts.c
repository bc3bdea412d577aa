// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/splice/parts.h"

#define PACKET(name) TracePacket_##name##_tag

static void take_field(struct parts *parts, const struct proto_field *field)
{
	switch (field->tag) {
	case PACKET(timestamp):
		parts->has_time = true;
		parts->time = bounded_time(field->number);
		break;
	case PACKET(trusted_packet_sequence_id):
		parts->sequence = field->number;
		break;
	case PACKET(interned_data):
		parts->interned = field->bytes;
		break;
	case PACKET(sequence_flags):
	case PACKET(incremental_state_cleared):
		parts->clears |=
			field->number &
			TracePacket_SequenceFlags_SEQ_INCREMENTAL_STATE_CLEARED;
		parts->sets_state |= parts->clears;
		break;
	case PACKET(trace_packet_defaults):
	case PACKET(ringside_redacted):
	case PACKET(previous_packet_dropped):
	case PACKET(first_packet_on_sequence):
		parts->sets_state = true;
		break;
	case PACKET(timestamp_clock_id):
	case PACKET(machine_id):
	case PACKET(trusted_uid):
	case PACKET(trusted_pid):
		break;
	default:
		if (parts->tag || !field->bytes.pos) {
			parts->stranger = field->tag;
		} else {
			parts->tag = field->tag;
			parts->payload = field->bytes;
		}
	}
}

struct parts parts_of(struct proto packet)
{
	struct parts parts = { .whole = packet };

	proto_for_all(field, packet)
		take_field(&parts, &field);
	return parts;
}

struct outlet outlet_begin(take_packet_fn *take, void *data)
{
	return (struct outlet){ take, data, draft_new(), NULL };
}

bool outlet_check(const struct outlet *outlet, GError **error)
{
	if (outlet->error)
		g_propagate_error(error, g_error_copy(outlet->error));
	return !outlet->error;
}

void outlet_end(struct outlet *outlet)
{
	g_byte_array_unref(outlet->draft);
	g_clear_error(&outlet->error);
}

void outlet_put(struct outlet *outlet, const struct parts *parts)
{
	GByteArray *packet = draft_clear(outlet->draft);

	if (outlet->error || !(parts->payload.pos || parts->sets_state ||
			       proto_size(parts->interned)))
		return;

	if (parts->has_time && parts->payload.pos)
		draft_number(packet, PACKET(timestamp), parts->time);
	draft_number(packet, PACKET(trusted_packet_sequence_id),
		     parts->sequence);
	draft_without(packet, parts->whole, PACKET(timestamp),
		      PACKET(trusted_packet_sequence_id), PACKET(interned_data),
		      PACKET(machine_id), parts->tag);
	if (proto_size(parts->interned))
		draft_bytes(packet, PACKET(interned_data), parts->interned);
	draft_bytes(packet, parts->tag, parts->payload);
	outlet->take(draft_done(packet), outlet->data, &outlet->error);
}

void outlet_make(struct outlet *outlet, uint32_t sequence, int64_t time,
		 uint32_t tag, const GByteArray *payload)
{
	outlet_put(outlet, &(struct parts){ .sequence = sequence,
					    .has_time = time >= 0,
					    .time = time,
					    .tag = tag,
					    .payload = draft_done(payload) });
}

void outlet_omission(struct outlet *outlet, int64_t time, const char *cause,
		     const char *message)
{
	g_autoptr(GByteArray) tree = draft_new();
	size_t omission = draft_open(tree, ProcessTree_omissions_tag);

	draft_text(tree, Omission_cause_tag, cause);
	draft_text(tree, Omission_message_tag, message);
	draft_close(tree, omission);
	outlet_make(outlet, SEQUENCE_BOOKENDS, time, PACKET(process_tree),
		    tree);
}
