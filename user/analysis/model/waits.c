// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/model/tasks.h"
#include "analysis/model/waits.h"

const char *object_type_code(enum object_type type)
{
	static const char *const codes[] = {
		[OBJECT_FUTEX] = "futex",
		[OBJECT_PIPE] = "pipe",
		[OBJECT_FILE] = "file",
		[OBJECT_FILE_LOCK] = "file_lock",
		[OBJECT_TCP] = "tcp",
		[OBJECT_UDP] = "udp",
		[OBJECT_UNIX] = "unix",
		[OBJECT_SOCKET] = "socket",
		[OBJECT_TERMINAL] = "terminal",
		[OBJECT_POLL_SET] = "poll_set",
		[OBJECT_CHILD] = "child",
		[OBJECT_TIMER] = "timer",
		[OBJECT_SIGNALS] = "signals",
		[OBJECT_OTHER] = "other",
	};

	return codes[type];
}

const char *ending_code(enum wait_ending ending)
{
	static const char *const codes[NR_ENDINGS] = {
		[ENDING_UNKNOWN] = "",
		[ENDING_THREAD] = "thread",
		[ENDING_SENDER] = "sender",
		[ENDING_SIGNAL] = "signal",
		[ENDING_TIMEOUT] = "timeout",
		[ENDING_TIMER] = "timer",
		[ENDING_PACKET] = "packet",
		[ENDING_DEVICE] = "device",
		[ENDING_INTERRUPT] = "interrupt",
	};

	return codes[ending];
}

const char *object_text(const struct names *names,
			const struct wait_object *object)
{
	return object->name ? names_text(names, object->name) :
			      object_type_code(object->type);
}

/* These two leave out an empty text and a 0. */
static struct value *put_text(struct value *at, const char *key,
			      const char *text)
{
	if (*text)
		*at++ = (struct value){ key, VALUE_TEXT, .text = text };
	return at;
}

static struct value *put_number(struct value *at, const char *key,
				uint64_t number)
{
	if (number)
		*at++ = (struct value){ key, VALUE_UNSIGNED,
					.number = (int64_t)number };
	return at;
}

static struct value *put_objects(struct value *at, const struct names *names,
				 const struct wait *wait)
{
	static const char *const keys[WAIT_OBJECTS_MAX] = { "object", "object2",
							    "object3",
							    "object4" };
	static const char *const roles[] = { "", "client", "server",
					     "listener" };
	const struct wait_object *first = wait->objects[0];

	for (int i = 0; i < WAIT_OBJECTS_MAX && wait->objects[i]; i++)
		at = put_text(at, keys[i],
			      object_text(names, wait->objects[i]));
	if (wait->nr_objects > 1)
		return put_number(at, "objects", wait->nr_objects);
	if (!first)
		return at;

	at = put_text(at, "object_type",
		      first->is_mutex ? "mutex" :
					object_type_code(first->type));
	at = put_number(at, "object_id", first->identity);
	at = put_text(at, "role", roles[first->role]);
	at = put_text(at, "client", names_text(names, first->client));
	at = put_number(at, "is_connecting", first->is_connecting);
	return put_number(at, "is_writing", first->is_writing);
}

size_t wait_list(const struct names *names, const struct wait *wait,
		 struct value values[static WAIT_VALUES_MAX])
{
	static const char *const places[] = { "", "", "fault", "kernel",
					      "frozen" };
	struct value *at = values;

	at = put_text(at, "call", names_text(names, wait->call));
	at = put_text(at, "place", places[wait->place]);
	at = put_number(at, "is_io", wait->is_io);
	at = put_number(at, "is_memory_stall", wait->is_memory_stall);
	at = put_objects(at, names, wait);
	at = put_number(at, "owner_tid", wait->owner ? wait->owner->tid : 0);
	at = put_text(at, "ended_by", ending_code(wait->ending));
	at = put_text(at, "waker_call", names_text(names, wait->waker_call));
	at = put_text(at, "interrupt_name", names_text(names, wait->interrupt));
	return at - values;
}
