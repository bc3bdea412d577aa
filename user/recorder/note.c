// SPDX-License-Identifier: GPL-2.0-only

#include "recorder/note.h"

static void add_line(GString *note, const char *word, const char *text)
{
	g_autofree char *line = g_strdelimit(
		g_strdup_printf("%s %.1000s", word, text), "\n", ' ');

	if (note->len + strlen(line) < RINGSIDE_NOTE_MAX)
		g_string_append_printf(note, "%s\n", line);
}

char *note_new(const char *file, const char *error,
	       const struct omissions *omissions)
{
	GString *note = g_string_new(NULL);

	add_line(note, NOTE_FILE, file ?: "");
	if (error)
		add_line(note, NOTE_ERROR, error);
	for_each_omission(cause, omissions)
		add_line(note, omission_name(cause),
			 omissions->messages[cause]);
	return g_string_free(note, FALSE);
}

char *note_find(const char *note, const char *word)
{
	g_auto(GStrv) lines = g_strsplit(note, "\n", -1);
	size_t length = strlen(word);

	for (char **line = lines; *line; line++)
		if (g_str_has_prefix(*line, word) && (*line)[length] == ' ' &&
		    (*line)[length + 1])
			return g_strdup(*line + length + 1);
	return NULL;
}

struct omissions note_omissions(const char *note)
{
	struct omissions omissions = {};

	for (enum omission cause = 0; cause < NR_OMISSIONS; cause++) {
		g_autofree char *message =
			note_find(note, omission_name(cause));

		if (message)
			omit(&omissions, cause, FOR_GOOD, "%s", message);
	}
	return omissions;
}

char *note_fate(const struct recording_status *r)
{
	g_autofree char *error = note_find(r->note, NOTE_ERROR);
	g_autofree char *file = note_find(r->note, NOTE_FILE);
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(
		(int64_t)(r->ended / 1000000000));
	g_autofree char *when = g_date_time_format(time, "%F %T");
	g_autofree char *who = *r->name ? g_strdup_printf("'%s'", r->name) :
					  g_strdup_printf("%u", r->id);

	return g_strdup_printf("the recording %s ended at %s: %s%s%s", who,
			       when, error ?: "its recorder was killed",
			       file ? "; what it wrote is in " : "",
			       file ?: "");
}
