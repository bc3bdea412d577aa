// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "sources/events/bundle.h"
#include "sources/events/markers.h"

/* "B|123|name" and its kin. Returns the end of the number, or NULL. */
static const char *parse_atrace(const char *text, unsigned long *tgid)
{
	char *end;

	if (!*text || !strchr("BECISFNGH", *text) || text[1] != '|' ||
	    !g_ascii_isdigit(text[2]))
		return NULL;

	*tgid = strtoul(text + 2, &end, 10);
	return *end == '|' || (*text == 'E' && (!*end || *end == '\n')) ? end :
									  NULL;
}

/* Importers end an instant's name at a bar, and take an empty one for an error. */
static char *as_instant(const char *text, uint32_t tgid)
{
	g_auto(GStrv) parts = g_strsplit(text, "|", -1);
	g_autofree char *name = g_strjoinv("\u00a6", parts);

	return g_strdup_printf("I|%u|%s", tgid,
			       name[strspn(name, "\n")] ? name : "(empty)");
}

char *marker_text(const char *text, uint32_t tgid, uint32_t own_tgid)
{
	unsigned long named;
	const char *rest = parse_atrace(text, &named);

	/* A process in a container knows only its own pid. */
	if (rest && named == own_tgid)
		return g_strdup_printf("%c|%u%s", *text, tgid, rest);
	if (rest || !strcmp(text, "E") || !strcmp(text, "E\n"))
		return g_strdup(text);

	/* Any other text would be an error to importers, and not be shown. */
	return as_instant(text, tgid);
}

void marker_write(struct smb_writer *writer, uint64_t time,
		  const struct ringside_text *record, size_t size)
{
	g_autofree char *written =
		g_strndup(record->text, size - sizeof(*record));
	g_autofree char *text =
		marker_text(written, record->tgid, record->own_tgid);

	event_open(writer, time, record->sized.tid, FtraceEvent_print_tag);
	smb_write_string(writer, PrintFtraceEvent_buf_tag, text);
	event_close(writer);
}
