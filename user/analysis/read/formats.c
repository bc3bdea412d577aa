// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <trace.pb.h>

#include "analysis/read/formats.h"

#define TEXT_SIZE 1024
#define TAR_MAGIC_AT 257
/* Of pprof's Profile: its samples or data sources are in 2, and then come these. */
#define PPROF_LOCATION 4
#define PPROF_STRING 6
#define PPROF_TIME 9

/* Where a packet has only messages, a config's buffer and pprof's type of sample have a number. */
const char *other_message(struct proto start)
{
	struct proto_field first = { .rest = start }, inner = {};
	bool has_locations = false, has_strings = false;

	if (!proto_next(&first))
		return NULL;
	if (first.tag == Trace_packet_tag)
		inner = proto_find(first.bytes, TracePacket_ftrace_events_tag);
	if (first.tag != PPROF_TIME && (!inner.tag || inner.bytes.pos))
		return NULL;

	proto_for_all(field, start) {
		has_locations |= field.tag == PPROF_LOCATION && field.bytes.pos;
		has_strings |= field.tag == PPROF_STRING && field.bytes.pos;
	}
	if (has_locations || (has_strings && proto_has(first.bytes, 2)))
		return "a profile in pprof's format";
	return inner.tag ? "a config for Perfetto" : NULL;
}

static const char *other_text(const char *text)
{
	static const char *const texts[][2] = {
		{ "\\Acpus=\\d+$", "the text of trace-cmd report" },
		{ "-\\d+ +(\\(.*\\) +)?\\[\\d+\\] .*\\d: ", "ftrace's text" },
		{ "^\\s*(buffers|data_sources) *:? *{",
		  "a config for Perfetto" },
		{ "^(\\d+ +)?([\\d:.]+ )?\\w+\\(.*\\) += ", "strace's text" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		if (g_regex_match_simple(texts[i][0], text,
					 G_REGEX_RAW | G_REGEX_MULTILINE, 0))
			return texts[i][1];
	return NULL;
}

const char *other_format(struct proto start)
{
	static const char *const formats[][2] = {
		{ "PERFILE2", "a perf.data file" },
		{ "\x17\x08\x44tracing", "trace-cmd's trace.dat" },
		{ "# tracer", "ftrace's text" },
		{ "TRACE:", "atrace's text" },
		{ "\xc1\x1f\xfc\xc1", "a CTF stream, as of LTTng" },
		{ "\x10\x00\x04\x46", "a Fuchsia trace" },
		{ "OHOSPROF", "an OpenHarmony trace" },
		{ "{", "JSON" },
		{ "[", "JSON" },
		{ "<", "HTML or XML" },
		{ "PK\x03\x04", "a zip archive; unpack it first" },
		{ "\x28\xb5\x2f\xfd", "a zstd file; unpack it first" },
		{ "\xfd\x37zXZ", "an xz file; unpack it first" },
		{ "BZh", "a bzip2 file; unpack it first" },
		{ "\177ELF", "a program" },
	};
	size_t size = proto_size(start);
	g_autofree char *text =
		g_strndup(size ? (char *)start.pos : "", MIN(size, TEXT_SIZE));
	const char *word = text + strspn(text, "\xef\xbb\xbf \t\r\n");

	if (size > TAR_MAGIC_AT + strlen("ustar") &&
	    !memcmp(start.pos + TAR_MAGIC_AT, "ustar", strlen("ustar")))
		return "a tar archive; unpack it first";
	if (other_text(text))
		return other_text(text);
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (g_str_has_prefix(word, formats[i][0]))
			return formats[i][1];
	return other_message(start);
}
