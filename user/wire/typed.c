// SPDX-License-Identifier: GPL-2.0-only
/* nanopb lists each message's fields as a macro, so the schema is the table. */

#include <retired.pb.h>
#include <trace.pb.h>

#include "wire/typed.h"

#define IS_REPEATED_OPTIONAL 0
#define IS_REPEATED_REPEATED 1
#define FIELD(unused, storage, label, type, name, tag) \
	{ #name, tag, TYPED_##type, IS_REPEATED_##label },

/* The generic event is a member of the oneof too, but has no use here. */
#undef GenericFtraceEvent_FIELDLIST
#define GenericFtraceEvent_FIELDLIST(X, unused)

#define FIELDS_OF(type) G_PASTE(type, _FIELDLIST)(FIELD, unused)
#define MEMBER(name, tag) MEMBER_NAMED(name, tag)
#define MEMBER_NAMED(name, tag)         \
	{ #name, tag,                   \
	  (const struct typed_field[]){ \
		  FIELDS_OF(FtraceEvent_event_##name##_MSGTYPE){} } },
#define NAME_IN(oneof, name, path) name

/* An event is a member of the oneof, and its name comes as a triple. */
#define EVENT_OPTIONAL(name, tag)
#define EVENT_ONEOF(names, tag) MEMBER(NAME_IN names, tag)
#define EVENT(unused, storage, label, type, name, tag) EVENT_##label(name, tag)

static const struct typed_message messages[] = { FtraceEvent_FIELDLIST(
	EVENT, unused) };

#define RETIRED(unused, storage, label, type, name, tag) \
	{ #name, tag,                                    \
	  (const struct typed_field[]){                  \
		  FIELDS_OF(RetiredFtraceEvent_##name##_MSGTYPE){} } },

static const struct typed_message retired[] = { RetiredFtraceEvent_FIELDLIST(
	RETIRED, unused) };

void typed_index(GHashTable *by_tag)
{
	for (size_t i = 0; i < G_N_ELEMENTS(messages); i++)
		g_hash_table_insert(by_tag, GUINT_TO_POINTER(messages[i].tag),
				    (void *)&messages[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(retired); i++)
		g_hash_table_insert(by_tag, GUINT_TO_POINTER(retired[i].tag),
				    (void *)&retired[i]);
}

const struct typed_message *typed_find(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(messages); i++)
		if (!strcmp(messages[i].name, name))
			return &messages[i];
	return NULL;
}
