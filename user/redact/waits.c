// SPDX-License-Identifier: GPL-2.0-only
/* A table has one list of texts, so what a text is shows only in what refers to it. */

#include <waits.pb.h>

#include "redact/texts.h"
#include "redact/waits.h"

/* clang-format off */
static const struct rule table_rules[] = {
	MESSAGE(WaitTable, objects,
		NUMBER(WaitObject, address, standin_pointer)
		NUMBERS(WaitObject))
	MESSAGE(WaitTable, waits, NUMBERS(Wait))
	PACKED(WaitTable, switch_wait)
	PACKED(WaitTable, waking_wait)
	MESSAGE(WaitTable, sleepers, NUMBERS(Sleeper))
	{}
};
/* clang-format on */

static const struct use {
	uint32_t list; /* in the table */
	uint32_t tag;
	text_rule *rule;
} uses[] = {
	{ WaitTable_objects_tag, WaitObject_name_tag, text_object },
	{ WaitTable_objects_tag, WaitObject_local_address_tag,
	  standin_address },
	{ WaitTable_objects_tag, WaitObject_remote_address_tag,
	  standin_address },
	{ WaitTable_objects_tag, WaitObject_network_tag, text_as_is },
	{ WaitTable_waits_tag, Wait_call_tag, text_as_is },
	{ WaitTable_waits_tag, Wait_waker_call_tag, text_as_is },
	{ WaitTable_waits_tag, Wait_interrupt_tag, text_as_is },
};

static void note_uses(GPtrArray *rules, const struct proto_field *entry)
{
	proto_for_all(field, entry->bytes)
		for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
			if (uses[i].list == entry->tag &&
			    uses[i].tag == field.tag &&
			    field.number - 1 < rules->len)
				rules->pdata[field.number - 1] = uses[i].rule;
}

void copy_waits(struct copier *c, const struct proto_field *table,
		struct proto message)
{
	g_autoptr(GPtrArray) rules = g_ptr_array_new();
	size_t start = copy_begin(c, table->tag);
	unsigned int index = 0;

	proto_for_all(entry, table->bytes) {
		if (entry.tag == WaitTable_texts_tag)
			g_ptr_array_add(rules, standin_name);
		else if (entry.tag == WaitTable_objects_tag ||
			 entry.tag == WaitTable_waits_tag)
			note_uses(rules, &entry);
	}

	proto_for_each(entry, table->bytes, WaitTable_texts_tag) {
		g_autofree char *text = text_of(entry.bytes);

		copy_string(c, entry.tag, text, rules->pdata[index++]);
	}
	copy_fields(c, table->bytes, table_rules);
	copy_end(c, start);
}
