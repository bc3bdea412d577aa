// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/quote.h"
#include "base/units.h"
#include "calls/table.h"
#include "cli/ask/call_line.h"
#include "wire/vocabulary.h"

#define SAY g_string_append_printf

bool event_is_call(const struct trace_event *event)
{
	return event->type == EVENT_BEGIN &&
	       !strcmp(event->category, CATEGORY_SYSCALL) &&
	       event_value(event, ARG_TID);
}

static void append_value(GString *text, const struct value *value)
{
	bool is_string = call_key_is_string(value->key);

	if (value->type == VALUE_TEXT && is_string)
		quote(text, value->text, strlen(value->text));
	else if (value->type == VALUE_TEXT)
		g_string_append(text, value->text);
	else if (value->type != VALUE_UNSIGNED)
		SAY(text, "%" PRId64, value->number);
	else if (!value->number)
		g_string_append(text, "NULL");
	else
		SAY(text, "0x%" PRIx64 "%s", value->number,
		    is_string ? " /* unreadable */" : "");
}

/* Returns false if @value is no detail, but an argument of its own. */
static bool append_detail(GString *text, const struct value *value)
{
	bool is_file = value->type == VALUE_TEXT &&
		       g_str_has_suffix(value->key, SUFFIX_FILE);

	if (is_file)
		SAY(text, "<%s>", value->text);
	else if (g_str_has_suffix(value->key, SUFFIX_CUT))
		g_string_append(text, "...");
	else
		return false;
	return true;
}

/* A program never sees the result of a call that is restarted. */
static void append_outcome(GString *text, const struct trace_event *call)
{
	const struct value *result = event_value(call, ARG_RESULT);
	const struct value *file = event_value(call, ARG_RESULT SUFFIX_FILE);
	const char *error = event_text(call, ARG_ERROR);

	if (*error)
		SAY(text, "%s %s",
		    g_str_has_prefix(error, "ERESTART") ? "?" : "-1", error);
	else if (result)
		append_value(text, result);
	else
		g_string_append(text, "?");
	if (file)
		append_detail(text, file);

	if (event_value(call, ARG_LATENCY))
		SAY(text, " <%s>",
		    format_duration(event_number(call, ARG_LATENCY)).text);
	if (event_value(call, ARG_ENTRY_UNSEEN))
		g_string_append(text, " /* its entry was not seen */");
}

void call_line_append(GString *text, const struct trace_event *call)
{
	const char *joint = "";

	SAY(text, "%s(", call->name);
	if (event_value(call, ARG_RESUMES))
		SAY(text, "<... resuming %s ...>",
		    event_text(call, ARG_RESUMES));

	event_for_each_value(value, call) {
		if (!strcmp(value->key, ARG_TID))
			break;
		if (append_detail(text, value))
			continue;
		append_value(g_string_append(text, joint), value);
		joint = ", ";
	}
	append_outcome(g_string_append(text, ") = "), call);
}
