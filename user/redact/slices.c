// SPDX-License-Identifier: GPL-2.0-only
/*
 * An interned text is defined before it is known what uses it. So those tables get
 * plain stand-ins, and an event of ours has its name and its texts written in place.
 */

#include <trace.pb.h>

#include "calls/table.h"
#include "redact/events.h"
#include "redact/slices.h"
#include "redact/texts.h"
#include "wire/vocabulary.h"

#define NUMBER_NOTES                                                         \
	ARG_BYTES " " ARG_CPU " " ARG_CUT_BY_LOSS " " ARG_TID " " ARG_WAITED \
		  " " ARG_STATUS " " ARG_UNFINISHED " " ARG_ENTRY_UNSEEN     \
		  " " ARG_TAIL_CALL " dev ino sector result latency_ns "     \
		  "queue_ns device_ns asked_ns waker_tid"
#define PLAIN_TRIGGERS \
	"snapshot SIGUSR1 end runnable blocked crash exit oom fsync"

static const struct {
	const char *name;
	text_rule *rule;
} text_notes[] = {
	{ ARG_PATH, standin_path }, { ARG_CGROUP, standin_path },
	{ ARG_DEVICE, text_disk },  { "rwbs", text_as_is },
	{ ARG_COMM, text_as_is },   { "waker", text_as_is },
};

static text_rule *rule_of_note(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(text_notes); i++)
		if (!strcmp(text_notes[i].name, name))
			return text_notes[i].rule;
	return NULL;
}

static void text_call(const GHmac *key, GString *out, const char *text)
{
	bool is_known = call_find(text, false) || call_find(text, true);

	(is_known ? text_as_is : standin_name)(key, out, text);
}

static void text_error(const GHmac *key, GString *out, const char *text)
{
	(error_is_known(text) ? text_as_is : standin_name)(key, out, text);
}

/* An argument keeps only its place. */
static void text_hidden(const GHmac *key, GString *out, const char *text)
{
	g_string_append_c(out, '?');
}

static text_rule *rule_of_call(const char *name)
{
	if (!strcmp(name, ARG_ERROR))
		return text_error;
	if (!strcmp(name, ARG_RESUMES))
		return text_call;
	if (!call_has_key(name) && strcmp(name, ARG_RESULT SUFFIX_FILE) != 0)
		return NULL;
	return call_key_is_string(name) || g_str_has_suffix(name, SUFFIX_FILE) ?
		       standin_path :
		       text_hidden;
}

static bool is_our_note(const char *name)
{
	return is_one_of(name, NUMBER_NOTES) || rule_of_note(name) ||
	       rule_of_call(name);
}

void text_note(const GHmac *key, GString *out, const char *text)
{
	(is_our_note(text) ? text_as_is : standin_name)(key, out, text);
}

static void text_trigger(const GHmac *key, GString *out, const char *text)
{
	const char *end =
		g_str_has_suffix(text, TRIGGER_MISSED) ? TRIGGER_MISSED : "";
	g_autofree char *kind = g_strndup(text, strlen(text) - strlen(end));
	char *colon = strchr(kind, ':');

	if (colon)
		*colon = '\0';
	if (!is_one_of(kind,
		       colon ? "event mark user slice wait" : PLAIN_TRIGGERS)) {
		standin_name(key, out, text);
		return;
	}

	g_string_append_printf(out, "%s%s", kind, colon ? ":" : "");
	if (colon)
		(!strcmp(kind, "wait")	? text_as_is :
		 !strcmp(kind, "event") ? text_event :
					  standin_name)(key, out, colon + 1);
	g_string_append(out, end);
}

/* A slice of ours is named by one of @verbs, a space, and what @rule is for. */
static const struct form {
	const char *categories;
	const char *verbs;
	text_rule *rule;
} forms[] = {
	{ CATEGORY_FSYNC, "fsync fdatasync", standin_path },
	{ CATEGORY_BLOCK,
	  REQUEST_READ " " REQUEST_WRITE " " REQUEST_DISCARD " " REQUEST_FLUSH
		       " " REQUEST_COMMAND,
	  text_disk },
	{ CATEGORY_THROTTLE, "throttled", standin_path },
	{ CATEGORY_TRIGGER " " CATEGORY_OTHER_TRIGGER, "trigger",
	  text_trigger },
	{ CATEGORY_OFF_CPU, "", text_symbol },
	{ CATEGORY_SYSCALL, "", text_call },
	{ CATEGORY_FLIGHT, "", text_word },
};

/* The text in that field of @message, or the one that its id in @iid_tag stands for. */
static char *text_in(const struct copier *c, struct proto message, uint32_t tag,
		     uint32_t iid_tag, uint32_t table)
{
	struct proto text = proto_bytes(message, tag);

	return text.pos ? text_of(text) :
			  g_strdup(definitions_text(c->definitions, table,
						    proto_number(message,
								 iid_tag)));
}

static char *name_of_note(const struct copier *c, struct proto note)
{
	return text_in(c, note, DebugAnnotation_name_tag,
		       DebugAnnotation_name_iid_tag,
		       InternedData_debug_annotation_names_tag);
}

/* A program may use our categories too, but not with our arguments. */
static bool has_our_notes(const struct copier *c, struct proto event)
{
	proto_for_each(note, event, TrackEvent_debug_annotations_tag) {
		g_autofree char *name = name_of_note(c, note.bytes);

		if (is_one_of(name, ARG_TID " " ARG_CGROUP " asked_ns"))
			return true;
	}
	return false;
}

static const struct form *form_of(const struct copier *c, struct proto event)
{
	g_autofree char *category = text_in(c, event, TrackEvent_categories_tag,
					    TrackEvent_category_iids_tag,
					    InternedData_event_categories_tag);

	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
		if (is_one_of(category, forms[i].categories))
			return has_our_notes(c, event) ? &forms[i] : NULL;
	return NULL;
}

static void copy_our_name(struct copier *c, struct proto event,
			  const struct form *form)
{
	g_autofree char *name = text_in(c, event, TrackEvent_name_tag,
					TrackEvent_name_iid_tag,
					InternedData_event_names_tag);
	const char *space = strchrnul(name, ' '), *rest = space + !!*space;
	g_autofree char *verb = g_strndup(name, space - name);
	size_t start = copy_begin(c, TrackEvent_name_tag);

	if (!*form->verbs)
		form->rule(c->key, c->out, name);
	else if (is_one_of(verb, form->verbs))
		form->rule(c->key,
			   g_string_append_len(c->out, name, rest - name),
			   rest);
	else
		standin_name(c->key, c->out, name);
	copy_end(c, start);
}

/* clang-format off */
/* One that becomes a text skips the first of these. */
static const struct rule note_rules[] = {
	KEEP(DebugAnnotation, int_value)
	KEEP(DebugAnnotation, name_iid)
	TEXT(DebugAnnotation, name, text_note)
	{}
};

static const struct rule event_rules[] = {
	TEXT(TrackEvent, categories, text_word)
	MESSAGE(TrackEvent, legacy_event,
		NUMBER(TrackEvent_LegacyEvent, unscoped_id, standin_pointer)
		NUMBER(TrackEvent_LegacyEvent, local_id, standin_pointer)
		NUMBER(TrackEvent_LegacyEvent, global_id, standin_pointer)
		NUMBERS(TrackEvent_LegacyEvent))
	MESSAGE(TrackEvent, task_execution, NUMBERS(TaskExecution))
	MESSAGE(TrackEvent, log_message, NUMBERS(LogMessage))
	DROP(TrackEvent, name_iid)
	NUMBERS(TrackEvent)
	{}
};

static const struct rule name_rules[] = {
	KEEP(TrackEvent, name_iid)
	TEXT(TrackEvent, name, standin_name)
	{}
};
/* clang-format on */

/* An end has no category, so the numbers that ours have are kept in any event. */
static void copy_note(struct copier *c, const struct proto_field *note,
		      const struct form *form)
{
	g_autofree char *name = name_of_note(c, note->bytes), *text = NULL;
	bool is_call = form && form->rule == text_call;
	text_rule *rule = is_call ? rule_of_call(name) :
			  form	  ? rule_of_note(name) :
				    NULL;
	size_t start;

	if (!rule && !(is_one_of(name, NUMBER_NOTES) &&
		       proto_has(note->bytes, DebugAnnotation_int_value_tag)))
		return;

	start = copy_begin(c, note->tag);
	copy_fields(c, note->bytes, note_rules + !!rule);
	if (rule) {
		text = text_in(c, note->bytes, DebugAnnotation_string_value_tag,
			       DebugAnnotation_string_value_iid_tag,
			       InternedData_debug_annotation_string_values_tag);
		copy_string(c, DebugAnnotation_string_value_tag, text, rule);
	}
	copy_end(c, start);
}

void copy_track_event(struct copier *c, const struct proto_field *event,
		      struct proto packet)
{
	const struct form *form = form_of(c, event->bytes);
	size_t start = copy_begin(c, event->tag);

	copy_fields(c, event->bytes, event_rules);
	if (form)
		copy_our_name(c, event->bytes, form);
	else
		copy_fields(c, event->bytes, name_rules);
	proto_for_each(note, event->bytes, TrackEvent_debug_annotations_tag)
		copy_note(c, &note, form);
	copy_end(c, start);
}
