// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <trace.pb.h>

#include "producer/notes.h"

struct notes {
	logger *log;
	uint64_t session;
	GPtrArray *lines;
	GPtrArray *unknown_events;
};

struct notes *notes_new(logger *log, uint64_t session)
{
	struct notes *notes = g_new(struct notes, 1);

	*notes = (struct notes){ log, session,
				 g_ptr_array_new_with_free_func(g_free),
				 g_ptr_array_new_with_free_func(g_free) };
	return notes;
}

void notes_free(struct notes *notes)
{
	g_ptr_array_unref(notes->lines);
	g_ptr_array_unref(notes->unknown_events);
	g_free(notes);
}

static bool add_once(GPtrArray *texts, const char *bytes)
{
	g_autofree char *text = g_utf8_make_valid(bytes, -1);

	if (g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
		return false;
	g_ptr_array_add(texts, g_steal_pointer(&text));
	return true;
}

void notes_add(struct notes *notes, const char *format, ...)
{
	g_autofree char *line = NULL;
	va_list arguments;

	va_start(arguments, format);
	line = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	if (add_once(notes->lines, line))
		notes->log("session %" PRIu64 ": %s", notes->session, line);
}

void notes_add_unknown_event(struct notes *notes, const char *name)
{
	if (add_once(notes->unknown_events, name))
		notes->log("session %" PRIu64 ": this kernel has no event '%s'",
			   notes->session, name);
}

unsigned int notes_count(const struct notes *notes)
{
	return notes->lines->len + notes->unknown_events->len;
}

void notes_write(const struct notes *notes, struct smb_writer *writer,
		 uint64_t time)
{
	/* Importers look for errors only in this phase, whenever it comes. */
	smb_packet_begin_at(writer, time);
	smb_message_begin(writer, TracePacket_ftrace_stats_tag);
	smb_write_varint(writer, FtraceStats_phase_tag,
			 FtraceStats_Phase_START_OF_TRACE);
	for (unsigned int i = 0; i < notes->unknown_events->len; i++)
		smb_write_string(writer, FtraceStats_unknown_ftrace_events_tag,
				 notes->unknown_events->pdata[i]);
	for (unsigned int i = 0; i < notes->lines->len; i++) {
		g_autofree char *line =
			g_strconcat("ringside: ", notes->lines->pdata[i], NULL);

		smb_write_string(writer, FtraceStats_failed_ftrace_events_tag,
				 line);
	}
	smb_message_end(writer);
	smb_packet_end(writer);
}
