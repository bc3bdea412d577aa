// SPDX-License-Identifier: GPL-2.0-only

#include <waits.pb.h>

#include "analysis/read/hash.h"
#include "analysis/read/timelines.h"
#include "analysis/read/waits.h"

#define INTERRUPTIBLE 1

struct wait_store {
	struct names *names;
	GHashTable *all_objects;
	GHashTable *all_waits;

	/* Of the table that is being read. */
	GPtrArray *texts;
	GPtrArray *objects;
};

DEFINE_KEY(object, sizeof(struct stored_object))
DEFINE_KEY(wait, sizeof(struct stored_wait))

struct wait_store *wait_store_new(struct names *names)
{
	struct wait_store *store = g_new(struct wait_store, 1);

	*store = (struct wait_store){
		.names = names,
		.all_objects = g_hash_table_new_full(hash_object, same_object,
						     g_free, NULL),
		.all_waits = g_hash_table_new_full(hash_wait, same_wait, g_free,
						   NULL),
		.texts = g_ptr_array_new(),
		.objects = g_ptr_array_new(),
	};
	return store;
}

void wait_store_free(struct wait_store *store)
{
	g_hash_table_unref(store->all_objects);
	g_hash_table_unref(store->all_waits);
	g_ptr_array_unref(store->texts);
	g_ptr_array_unref(store->objects);
	g_free(store);
}

static void *keep(GHashTable *all, const void *entry, size_t size)
{
	void *kept = g_hash_table_lookup(all, entry);

	if (!kept) {
		kept = g_memdup2(entry, size);
		g_hash_table_add(all, kept);
	}
	return kept;
}

static uint32_t text_at(const struct wait_store *store, uint64_t reference)
{
	return GPOINTER_TO_UINT(entry_at(store->texts, reference));
}

/*
 * Every field of an object or a wait is a number, and a busy trace has millions of
 * them, so this is proto_next() for numbers alone. Any other field is passed over.
 */
static inline bool next_number(struct proto *message, uint64_t *tag,
			       uint64_t *number)
{
	while (proto_strict_varint(message, tag)) {
		pb_wire_type_t type = *tag & 7;

		*tag >>= 3;
		if (type == PB_WT_VARINT)
			return proto_strict_varint(message, number);
		if (!proto_skip(message, type))
			break;
	}
	return false;
}

#define OBJECT(name) numbers[WaitObject_##name##_tag]
#define WAIT(name) numbers[Wait_##name##_tag]

static void *read_object(struct wait_store *store, struct proto message)
{
	uint64_t numbers[WaitObject_is_connecting_tag + 1] = {};
	struct stored_object object;

	for (uint64_t tag, number; next_number(&message, &tag, &number);)
		if (tag < G_N_ELEMENTS(numbers))
			numbers[tag] = number;
	object = (struct stored_object){
		.device = OBJECT(device),
		.inode = OBJECT(inode),
		.peer_inode = OBJECT(peer_inode),
		.address = OBJECT(address),
		.offset = OBJECT(offset),
		.pid = OBJECT(pid),
		.name = text_at(store, OBJECT(name)),
		.local_address = text_at(store, OBJECT(local_address)),
		.remote_address = text_at(store, OBJECT(remote_address)),
		.network = text_at(store, OBJECT(network)),
		.local_port = OBJECT(local_port),
		.remote_port = OBJECT(remote_port),
		.type = OBJECT(type),
		.role = OBJECT(role) <= _WaitObject_Role_MAX ? OBJECT(role) : 0,
		.is_writing = OBJECT(is_writing),
		.is_mutex = OBJECT(is_mutex),
		.is_connecting = OBJECT(is_connecting),
	};
	return keep(store->all_objects, &object, sizeof(object));
}

/* A place or an ending that is newer than we are is read as unknown. */
static void *read_wait(struct wait_store *store, struct proto message)
{
	uint64_t numbers[Wait_interrupt_tag + 1] = {};
	const struct stored_object *objects[STORED_OBJECTS_MAX] = {}, *object;
	struct stored_wait wait;
	uint32_t count = 0;

	for (uint64_t tag, number; next_number(&message, &tag, &number);) {
		if (tag < G_N_ELEMENTS(numbers))
			numbers[tag] = number;
		if (tag == Wait_objects_tag &&
		    (object = entry_at(store->objects, number)) &&
		    count++ < STORED_OBJECTS_MAX)
			objects[count - 1] = object;
	}
	wait = (struct stored_wait){
		.nr_objects = MAX(count, (uint32_t)WAIT(nr_objects)),
		.owner_tid = WAIT(owner_tid),
		.call = text_at(store, WAIT(call)),
		.waker_call = text_at(store, WAIT(waker_call)),
		.interrupt = text_at(store, WAIT(interrupt)),
		.state = WAIT(state)			   ?:
				 WAIT(call) || WAIT(place) ? INTERRUPTIBLE :
							     0,
		.place = WAIT(place) <= _Wait_Place_MAX ? WAIT(place) : 0,
		.ending = WAIT(ending) <= _Wait_Ending_MAX ? WAIT(ending) : 0,
		.is_io = WAIT(is_io),
		.is_memory_stall = WAIT(is_memory_stall),
	};

	memcpy(wait.objects, objects, sizeof(objects));
	return keep(store->all_waits, &wait, sizeof(wait));
}

struct wait_columns wait_store_read(struct wait_store *store,
				    struct proto table, GPtrArray *waits)
{
	struct wait_columns columns = {};

	g_ptr_array_set_size(store->texts, 0);
	g_ptr_array_set_size(store->objects, 0);
	g_ptr_array_set_size(waits, 0);

	/* An entry comes after those that it refers to. */
	proto_for_all(field, table) {
		switch (field.tag) {
		case WaitTable_texts_tag:
			g_ptr_array_add(store->texts,
					GUINT_TO_POINTER(names_id_of(
						store->names, field.bytes)));
			break;
		case WaitTable_objects_tag:
			g_ptr_array_add(store->objects,
					read_object(store, field.bytes));
			break;
		case WaitTable_waits_tag:
			g_ptr_array_add(waits, read_wait(store, field.bytes));
			break;
		case WaitTable_switch_wait_tag:
			columns.switches = field.bytes;
			break;
		case WaitTable_waking_wait_tag:
			columns.wakings = field.bytes;
			break;
		}
	}
	return columns;
}

struct sequel sequel_of(struct proto sleeper)
{
	return (struct sequel){
		bounded_time(proto_number(sleeper, Sleeper_woken_at_tag)),
		bounded_time(proto_number(sleeper, Sleeper_waker_end_tag)),
		proto_number(sleeper, Sleeper_waker_tid_tag),
		proto_number(sleeper, Sleeper_in_interrupt_tag),
	};
}
