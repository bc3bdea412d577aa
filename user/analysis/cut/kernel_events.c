// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/cut/kernel_events.h"
#include "wire/typed.h"

static const struct typed_message *message_of(const struct full_event *event)
{
	static GHashTable *messages;

	if (!messages) {
		messages = g_hash_table_new(NULL, NULL);
		typed_index(messages);
	}
	return g_hash_table_lookup(messages, GUINT_TO_POINTER(event->tag));
}

struct proto full_event_name(const struct full_event *event)
{
	const struct typed_message *message;

	if (event->tag == FtraceEvent_generic_tag)
		return proto_bytes(event->body,
				   GenericFtraceEvent_event_name_tag);
	message = message_of(event);
	return message ? proto_of_text(message->name) : (struct proto){};
}

static struct proto_field generic_field(struct proto body, const char *name)
{
	proto_for_each(each, body, GenericFtraceEvent_field_tag) {
		if (!proto_is_text(
			    proto_bytes(each.bytes,
					GenericFtraceEvent_Field_name_tag),
			    name))
			continue;
		proto_for_all(value, each.bytes)
			if (value.tag != GenericFtraceEvent_Field_name_tag)
				return value;
	}
	return (struct proto_field){};
}

struct proto_field full_event_field(const struct full_event *event,
				    const char *name)
{
	const struct typed_message *message = message_of(event);

	if (event->tag == FtraceEvent_generic_tag)
		return generic_field(event->body, name);
	for (const struct typed_field *field = message ? message->fields : NULL;
	     field && field->name; field++)
		if (!strcmp(field->name, name))
			return proto_find(event->body, field->tag);
	return (struct proto_field){};
}

bool full_event_is_among(const struct full_event *event,
			 const char *const *prefixes)
{
	struct proto name = full_event_name(event);

	for (; name.pos && *prefixes; prefixes++)
		if (proto_size(name) >= strlen(*prefixes) &&
		    !memcmp(name.pos, *prefixes, strlen(*prefixes)))
			return true;
	return false;
}
