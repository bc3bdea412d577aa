// SPDX-License-Identifier: GPL-2.0-only
/* A dump of the threads that were asleep, each at its own time. */

#include "analysis/read/state.h"

static bool advance(struct cursor *cursor)
{
	struct proto_field field = { .rest = cursor->rest };

	if (!proto_next_of(&field, WaitTable_sleepers_tag))
		return false;
	cursor->rest = field.rest;
	cursor->next = field.bytes;
	cursor_set_time(cursor,
			proto_number(field.bytes, Sleeper_timestamp_tag));
	return true;
}

static bool open_run(struct reader *r, struct cursor *cursor)
{
	cursor->rest = held_bytes(cursor->run.held);
	wait_store_read(r->waits, cursor->rest, cursor->waits);
	return advance(cursor);
}

static void play(struct reader *r, struct cursor *cursor)
{
	struct trace_event *event =
		emit_begin(r, cursor, EVENT_SLEEPER, "sleeper");

	event->tid = proto_number(cursor->next, Sleeper_tid_tag);
	event->is_early = cursor->time < r->covered;
	event->wait = entry_at(cursor->waits,
			       proto_number(cursor->next, Sleeper_wait_tag));
	event->sequel = sequel_of(cursor->next);
	if (event->tid &&
	    (event->wait || !proto_has(cursor->next, Sleeper_wait_tag)))
		emit(r);
}

void sleepers_add_run(struct reader *r, struct packet *packet)
{
	static const struct player player = { play, open_run, advance };
	struct proto table =
		proto_bytes(packet->payload, ProcessTree_waits_tag);
	struct proto_field first = { .rest = table };

	if (proto_next_of(&first, WaitTable_sleepers_tag))
		reader_add_run(r, reader_hold(packet, table), &player,
			       bounded_time(proto_number(
				       first.bytes, Sleeper_timestamp_tag)),
			       0);
}
