// SPDX-License-Identifier: GPL-2.0-only

#include <waits.pb.h>

#include "capture/format.h"
#include "capture/syscalls.h"
#include "sources/waits/encoder.h"
#include "sources/waits/keys.h"
#include "uapi/ring.h"

/* Both kinds of message have only numbers, and fewer than this. */
#define MESSAGE_SIZE (16 * FIELD_MAX)
#define CALL_BITS (RINGSIDE_SITE_CALL | RINGSIDE_SITE_32)
#define INTERRUPTIBLE 1

#define OBJECT(field) WaitObject_##field##_tag
#define WAIT(field) Wait_##field##_tag

enum key_kind {
	KEY_TEXT,
	KEY_ADDRESS,
	KEY_NETWORK,
	KEY_CALL,
	KEY_OBJECT,
	KEY_SITE,
	KEY_WAKING,
	KEY_SLEEPER,
};

struct wait_encoder {
	struct mounts *mounts;
	GMutex *lock;
	struct keys *keys;
	GByteArray *fields;
	uint32_t counts[WaitTable_waits_tag + 1]; /* of the entries, by field */
	const char *calls[CALL_BITS + 1]; /* their names, once looked up */
};

G_STATIC_ASSERT((int)RINGSIDE_ENDING_INTERRUPT ==
		(int)Wait_Ending_ENDING_INTERRUPT);

struct wait_encoder *wait_encoder_new(struct mounts *mounts, GMutex *lock)
{
	struct wait_encoder *e = g_new0(struct wait_encoder, 1);

	e->mounts = mounts;
	e->lock = lock;
	e->keys = keys_new();
	e->fields = g_byte_array_new();
	return e;
}

void wait_encoder_free(struct wait_encoder *e)
{
	keys_free(e->keys);
	g_byte_array_unref(e->fields);
	g_free(e);
}

bool wait_encoder_is_empty(const struct wait_encoder *e)
{
	return !e->fields->len;
}

void wait_encoder_write(struct wait_encoder *e, struct smb_writer *writer)
{
	smb_write(writer, e->fields->data, e->fields->len);
	g_byte_array_set_size(e->fields, 0);
	memset(e->counts, 0, sizeof(e->counts));
	keys_clear(e->keys);
}

/* Returns the reference to the new entry. */
static uint32_t add_entry(struct wait_encoder *e, uint32_t field,
			  const void *start, const void *end)
{
	size_t size = end - start, used = e->fields->len;

	g_byte_array_set_size(e->fields, used + FIELD_MAX + size);
	e->fields->len = put_bytes(e->fields->data + used, field, start, size) -
			 e->fields->data;
	return ++e->counts[field];
}

static inline uint8_t *put_if_set(uint8_t *pos, uint32_t field, uint64_t value)
{
	return value ? put_field(pos, field, value) : pos;
}

static uint32_t add_text(struct wait_encoder *e, const char *text)
{
	return add_entry(e, WaitTable_texts_tag, text, text + strlen(text));
}

static uint32_t text_of(struct wait_encoder *e, const char *text, size_t size)
{
	uint32_t *known;

	if (!size)
		return 0;
	known = keys_find(e->keys, KEY_TEXT, text, size);
	*known = *known ?: add_entry(e, WaitTable_texts_tag, text, text + size);
	return *known;
}

static uint32_t text_of_address(struct wait_encoder *e,
				const uint8_t address[static 16])
{
	uint32_t *known = keys_find(e->keys, KEY_ADDRESS, address, 16);
	char text[INET6_ADDRSTRLEN];

	if (!*known) {
		format_address(text, address);
		*known = add_text(e, text);
	}
	return *known;
}

static uint32_t text_of_network(struct wait_encoder *e, uint32_t network)
{
	uint32_t *known =
		keys_find(e->keys, KEY_NETWORK, &network, sizeof(network));
	char text[16];

	if (!*known) {
		g_snprintf(text, sizeof(text), "%u", network);
		*known = add_text(e, text);
	}
	return *known;
}

/* One that is newer than our table goes by its number. */
static const char *call_name(struct wait_encoder *e, uint16_t site)
{
	const char **name = &e->calls[site & CALL_BITS];
	char text[16];

	if (!*name)
		*name = syscall_name(site & RINGSIDE_SITE_CALL,
				     site & RINGSIDE_SITE_32);
	if (!*name) {
		g_snprintf(text, sizeof(text), "syscall_%u",
			   site & RINGSIDE_SITE_CALL);
		*name = g_intern_string(text);
	}
	return *name;
}

static uint32_t text_of_call(struct wait_encoder *e, uint16_t site)
{
	uint32_t *known;

	if (ringside_site_place(site) != RINGSIDE_PLACE_CALL)
		return 0;
	site &= CALL_BITS;
	known = keys_find(e->keys, KEY_CALL, &site, sizeof(site));
	*known = *known ?: add_text(e, call_name(e, site));
	return *known;
}

static char *name_locked(struct wait_encoder *e, typeof(object_name) *name_of,
			 const struct ringside_object *object, uint32_t tid)
{
	bool locks = e->lock && object->flags & RINGSIDE_OBJECT_PATH;
	char *name;

	if (locks)
		g_mutex_lock(e->lock);
	name = name_of(object, e->mounts, tid);
	if (locks)
		g_mutex_unlock(e->lock);
	return name;
}

static uint8_t *put_futex(uint8_t *pos, const struct ringside_futex *futex)
{
	pos = put_field(pos, OBJECT(address), futex->address);
	if (!(futex->object.flags & RINGSIDE_OBJECT_SHARED))
		return put_field(pos, OBJECT(pid), (uint32_t)futex->space);
	pos = put_field(pos, OBJECT(inode), futex->space);
	return put_field(pos, OBJECT(offset), futex->offset);
}

static uint8_t *put_inet(uint8_t *pos, struct wait_encoder *e,
			 const struct ringside_inet *inet)
{
	pos = put_field(pos, OBJECT(network), text_of_network(e, inet->net));
	pos = put_field(pos, OBJECT(local_address),
			text_of_address(e, inet->local));
	pos = put_field(pos, OBJECT(local_port), ntohs(inet->local_port));
	if (!inet->remote_port)
		return pos;
	pos = put_field(pos, OBJECT(remote_address),
			text_of_address(e, inet->remote));
	return put_field(pos, OBJECT(remote_port), ntohs(inet->remote_port));
}

static uint8_t *put_identity(uint8_t *pos, struct wait_encoder *e,
			     const void *object)
{
	const struct ringside_inode *inode = object;
	const struct ringside_child *child = object;
	const struct ringside_unix *socket = object;

	switch (*(const uint8_t *)object) {
	case RINGSIDE_OBJECT_FUTEX:
		return put_futex(pos, object);
	case RINGSIDE_OBJECT_CHILD:
		return put_if_set(pos, OBJECT(pid), child->pid);
	case RINGSIDE_OBJECT_TCP:
	case RINGSIDE_OBJECT_UDP:
		return put_inet(pos, e, object);
	case RINGSIDE_OBJECT_UNIX:
		pos = put_field(pos, OBJECT(inode), socket->ino);
		return put_if_set(pos, OBJECT(peer_inode), socket->peer_ino);
	default:
		pos = put_field(pos, OBJECT(device), user_device(inode->dev));
		return put_field(pos, OBJECT(inode), inode->ino);
	}
}

static WaitObject_Role role_of(uint8_t flags)
{
	return flags & RINGSIDE_OBJECT_CLIENT ? WaitObject_Role_ROLE_CLIENT :
	       flags & RINGSIDE_OBJECT_SERVER ? WaitObject_Role_ROLE_SERVER :
	       flags & RINGSIDE_OBJECT_LISTENER ?
						WaitObject_Role_ROLE_LISTENER :
						WaitObject_Role_ROLE_UNKNOWN;
}

static uint32_t add_object(struct wait_encoder *e,
			   const struct ringside_object *object, uint32_t tid)
{
	static const uint8_t types[RINGSIDE_NR_OBJECT_TYPES] = {
#define TYPE(name) [RINGSIDE_OBJECT_##name] = WaitObject_Type_TYPE_##name
		TYPE(FUTEX),   TYPE(CHILD),    TYPE(TCP),      TYPE(UDP),
		TYPE(UNIX),    TYPE(PIPE),     TYPE(FILE),     TYPE(FILE_LOCK),
		TYPE(SOCKET),  TYPE(TERMINAL), TYPE(POLL_SET), TYPE(TIMER),
		TYPE(SIGNALS), TYPE(OTHER),
	};
	g_autofree char *name = name_locked(e, object_name, object, tid);
	uint8_t message[MESSAGE_SIZE], *pos = message;

	pos = put_if_set(pos, OBJECT(type), types[object->type]);
	pos = put_if_set(pos, OBJECT(role), role_of(object->flags));
	pos = put_if_set(pos, OBJECT(is_writing),
			 !!(object->flags & RINGSIDE_OBJECT_WRITING));
	pos = put_if_set(pos, OBJECT(is_connecting),
			 object->flags & RINGSIDE_OBJECT_WRITING &&
				 object->flags & RINGSIDE_OBJECT_UNUSED);
	pos = put_if_set(pos, OBJECT(is_mutex),
			 !!(object->flags & RINGSIDE_OBJECT_MUTEX));
	if (name)
		pos = put_if_set(pos, OBJECT(name),
				 text_of(e, name, strlen(name)));
	pos = put_identity(pos, e, object);
	return add_entry(e, WaitTable_objects_tag, message, pos);
}

static uint8_t *put_site(uint8_t *pos, struct wait_encoder *e, uint16_t site)
{
	static const uint8_t places[ringside_site_place(UINT16_MAX) + 1] = {
		[RINGSIDE_PLACE_FAULT] = Wait_Place_PLACE_FAULT,
		[RINGSIDE_PLACE_KERNEL] = Wait_Place_PLACE_KERNEL,
		[RINGSIDE_PLACE_FROZEN] = Wait_Place_PLACE_FROZEN,
	};

	pos = put_if_set(pos, WAIT(call), text_of_call(e, site));
	pos = put_if_set(pos, WAIT(place), places[ringside_site_place(site)]);
	pos = put_if_set(pos, WAIT(is_io), !!(site & RINGSIDE_SITE_IOWAIT));
	return put_if_set(pos, WAIT(is_memory_stall),
			  !!(site & RINGSIDE_SITE_MEMSTALL));
}

static uint8_t *put_wait(uint8_t *pos, struct wait_encoder *e,
			 const struct raw_wait *raw,
			 const struct raw_objects *objects)
{
	const struct ringside_wait *wait = raw->wait;
	bool is_placed = ringside_site_place(wait->site) <
			 RINGSIDE_PLACE_UNKNOWN;

	pos = put_site(pos, e, wait->site);
	if (wait->state && wait->state < RINGSIDE_STATE_PREEMPTED &&
	    (wait->state != INTERRUPTIBLE || !is_placed))
		pos = put_field(pos, WAIT(state), 1U << (wait->state - 1));

	for (unsigned int i = 0; i < objects->count; i++) {
		const struct ringside_object *object = objects->at[i];
		uint32_t *known =
			keys_find(e->keys, KEY_OBJECT, object, object->size);

		*known = *known ?: add_object(e, object, raw->tid);
		pos = put_field(pos, WAIT(objects), *known);
	}
	if (wait->total > objects->count)
		pos = put_field(pos, WAIT(nr_objects), wait->total);
	return put_if_set(pos, WAIT(owner_tid), wait->owner);
}

uint32_t wait_of_site(struct wait_encoder *e, uint16_t site)
{
	uint32_t *known = keys_find(e->keys, KEY_SITE, &site, sizeof(site));
	uint8_t message[MESSAGE_SIZE];

	*known = *known ?:
			  add_entry(e, WaitTable_waits_tag, message,
				    put_site(message, e, site));
	return *known;
}

uint32_t wait_of_ending(struct wait_encoder *e, enum ringside_ending ending)
{
	uint8_t message[FIELD_MAX];

	return add_entry(e, WaitTable_waits_tag, message,
			 put_if_set(message, WAIT(ending), ending));
}

static G_NO_INLINE uint32_t add_waking(struct wait_encoder *e,
				       const struct ringside_long_waking *record,
				       size_t size)
{
	struct raw_wait raw = { &record->wait, (const uint8_t *)record + size,
				ringside_word_tid(record->task) };
	struct raw_objects objects = objects_of(&raw);
	const char *interrupt = (const char *)objects.rest;
	uint8_t message[MESSAGE_SIZE],
		*pos = put_wait(message, e, &raw, &objects);

	if (record->ending < RINGSIDE_NR_ENDINGS)
		pos = put_if_set(pos, WAIT(ending), record->ending);
	pos = put_if_set(pos, WAIT(waker_call),
			 text_of_call(e, record->waker_site));
	pos = put_if_set(pos, WAIT(interrupt),
			 text_of(e, interrupt,
				 strnlen(interrupt, raw.end - objects.rest)));
	return add_entry(e, WaitTable_waits_tag, message, pos);
}

uint32_t wait_of_waking(struct wait_encoder *e,
			const struct ringside_long_waking *record, size_t size)
{
	size_t start = offsetof(struct ringside_long_waking, ending);
	uint32_t *known = keys_find(e->keys, KEY_WAKING,
				    (const uint8_t *)record + start,
				    size - start);

	*known = *known ?: add_waking(e, record, size);
	return *known;
}

uint32_t wait_of_sleeper(struct wait_encoder *e, const struct raw_wait *raw)
{
	uint32_t *known = keys_find(e->keys, KEY_SLEEPER, raw->wait,
				    raw->end - (const uint8_t *)raw->wait);
	struct raw_objects objects = objects_of(raw);
	uint8_t message[MESSAGE_SIZE];

	*known = *known ?:
			  add_entry(e, WaitTable_waits_tag, message,
				    put_wait(message, e, raw, &objects));
	return *known;
}

char *wait_label(struct wait_encoder *e, const struct raw_wait *raw)
{
	struct raw_objects objects = objects_of(raw);
	g_autofree char *object = NULL;

	if (ringside_site_place(raw->wait->site) != RINGSIDE_PLACE_CALL)
		return NULL;
	if (objects.count && raw->wait->total <= 1)
		object = name_locked(e, object_label, objects.at[0], raw->tid);
	return g_strjoin(" ", call_name(e, raw->wait->site), object, NULL);
}
