// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/read/event.h"

const struct value *event_value(const struct trace_event *event,
				const char *key)
{
	event_for_each_value(value, event)
		if (!strcmp(value->key, key))
			return value;
	return NULL;
}

int64_t event_number(const struct trace_event *event, const char *key)
{
	const struct value *value = event_value(event, key);

	return value && value->type <= VALUE_UNSIGNED ? value->number : 0;
}

const char *event_text(const struct trace_event *event, const char *key)
{
	const struct value *value = event_value(event, key);

	return value && value->type == VALUE_TEXT ? value->text : "";
}

double value_real(const struct value *value)
{
	switch (value ? value->type : VALUE_TEXT) {
	case VALUE_SIGNED:
		return (double)value->number;
	case VALUE_UNSIGNED:
		return (double)(uint64_t)value->number;
	case VALUE_REAL:
		return value->real;
	default:
		return 0;
	}
}

static gboolean list_unread(void *kind, void *count, void *text)
{
	g_string_append_printf(text, "%s (%zu), ", (char *)kind,
			       GPOINTER_TO_SIZE(count));
	return FALSE;
}

char *trace_facts_unread(const struct trace_facts *facts)
{
	GString *text;

	if (!g_tree_nnodes(facts->unread))
		return NULL;
	text = g_string_new("these are not read: ");
	g_tree_foreach(facts->unread, list_unread, text);
	return g_string_free(g_string_truncate(text, text->len - 2), FALSE);
}

void trace_facts_clear(struct trace_facts *facts)
{
	g_clear_pointer(&facts->unread, g_tree_unref);
	g_clear_pointer(&facts->warnings, g_ptr_array_unref);
	g_clear_pointer(&facts->omissions, g_ptr_array_unref);
	g_clear_pointer(&facts->subject.pids, g_array_unref);
	g_clear_pointer(&facts->subject.matched, g_hash_table_unref);
	g_clear_pointer(&facts->wall.readings, g_array_unref);
	g_clear_pointer(&facts->inner_ids, g_array_unref);
}
