// SPDX-License-Identifier: GPL-2.0-only
/* usage: redact FILE... >OUT. Gives one redactor every packet of plain traces. */

#include <glib.h>
#include <stdio.h>
#include <trace.pb.h>

#include "redact/redactor.h"
#include "wire/writer.h"

static void put_packet(struct proto packet)
{
	size_t size = proto_size(packet);
	uint8_t head[FIELD_MAX];

	if (!size)
		return;
	fwrite(head, put_head(head, Trace_packet_tag, size) - head, 1, stdout);
	fwrite(packet.pos, size, 1, stdout);
}

static void copy(struct redactor *redactor, const char *path)
{
	g_autofree uint8_t *bytes = NULL;
	struct proto trace;
	size_t size;

	if (!g_file_get_contents(path, (char **)&bytes, &size, NULL))
		g_error("cannot read %s", path);
	trace = (struct proto){ bytes, bytes + size };
	proto_for_each(packet, trace, Trace_packet_tag)
		put_packet(redactor_copy(redactor, packet.bytes));
}

int main(int argc, char **argv)
{
	struct redactor *redactor = redactor_new();

	while (*++argv)
		copy(redactor, *argv);
	redactor_free(redactor);
	return fflush(stdout) ? 1 : 0;
}
