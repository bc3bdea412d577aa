// SPDX-License-Identifier: GPL-2.0-only

#include <trace.pb.h>

#include "sources/waits/encoder.h"
#include "sources/waits/sleepers.h"

#define SLEEPERS_PER_PACKET 1024

struct sleeper {
	uint64_t time;
	size_t size;
	struct ringside_sleeper record;
};

struct sleepers {
	struct wait_encoder *encoder;
	GPtrArray *all;
	uint64_t size; /* of those, which is more than they take in a file */
};

struct sleepers *sleepers_new(struct mounts *mounts)
{
	struct sleepers *s = g_new0(struct sleepers, 1);

	s->encoder = wait_encoder_new(mounts, NULL);
	s->all = g_ptr_array_new_with_free_func(g_free);
	return s;
}

void sleepers_free(struct sleepers *s)
{
	wait_encoder_free(s->encoder);
	g_ptr_array_unref(s->all);
	g_free(s);
}

static struct raw_wait raw_of(const struct sleeper *sleeper)
{
	return (struct raw_wait){ &sleeper->record.wait,
				  (const uint8_t *)&sleeper->record +
					  sleeper->size,
				  sleeper->record.tid };
}

/* The record has no size of its own: it ends with its last object. */
static void on_sleeper(const void *item, uint64_t time, void *data)
{
	const struct ringside_sleeper *record = item;
	size_t size = sizeof(*record);
	struct sleepers *s = data;
	struct sleeper *sleeper;

	for (unsigned int i = 0; i < record->wait.nr_objects; i++)
		size += ((const struct ringside_object *)(item + size))->size;

	sleeper = g_malloc(sizeof(*sleeper) + size);
	sleeper->time = time;
	sleeper->size = size;
	memcpy((uint8_t *)sleeper + offsetof(struct sleeper, record), record,
	       size);
	g_ptr_array_add(s->all, sleeper);
	s->size += sizeof(*sleeper) + 2 * size;
}

bool sleepers_take(struct sleepers *s, struct control *control, GError **error)
{
	g_ptr_array_set_size(s->all, 0);
	s->size = 0;
	return control_dump(control, DUMP_SLEEPERS, on_sleeper, s, error);
}

static void write_packet(struct sleepers *s, struct smb_writer *writer,
			 struct sleeper *const *some, unsigned int count)
{
	uint32_t waits[SLEEPERS_PER_PACKET];

	for (unsigned int i = 0; i < count; i++) {
		struct raw_wait raw = raw_of(some[i]);

		waits[i] = wait_of_sleeper(s->encoder, &raw);
	}

	smb_packet_begin_at(writer, some[0]->time);
	smb_message_begin(writer, TracePacket_process_tree_tag);
	smb_message_begin(writer, ProcessTree_waits_tag);
	wait_encoder_write(s->encoder, writer);
	for (unsigned int i = 0; i < count; i++) {
		uint8_t message[3 * FIELD_MAX], *pos = message;

		pos = put_field(pos, Sleeper_timestamp_tag, some[i]->time);
		pos = put_field(pos, Sleeper_tid_tag, some[i]->record.tid);
		pos = put_field(pos, Sleeper_wait_tag, waits[i]);
		smb_write_bytes(writer, WaitTable_sleepers_tag, message,
				pos - message);
	}
	smb_message_end(writer);
	smb_message_end(writer);
	smb_packet_end(writer);
}

void sleepers_write(struct sleepers *s, struct smb_writer *writer,
		    uint64_t room)
{
	for (unsigned int i = 0; s->size <= room && i < s->all->len;
	     i += SLEEPERS_PER_PACKET)
		write_packet(s, writer, (struct sleeper **)s->all->pdata + i,
			     MIN(s->all->len - i, SLEEPERS_PER_PACKET));
}
