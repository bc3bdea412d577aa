// SPDX-License-Identifier: GPL-2.0-only

#include <trace.pb.h>

#include "recorder/omissions.h"

static const char *const names[NR_OMISSIONS] = {
	[OMIT_KPROBES] = "kprobes-disarmed",
	[OMIT_KPROBE_HITS] = "kprobes-missed",
	[OMIT_CONTESTED] = "bpf-filter",
	[OMIT_THROTTLED] = "samples-throttled",
	[OMIT_LATE_CPUS] = "late-cpu",
	[OMIT_LATE_MODULE] = "late-module",
	[OMIT_PROC] = "no-proc",
	[OMIT_TRACEFS] = "no-tracefs",
	[OMIT_SYMBOLS] = "no-symbols",
	[OMIT_HOOKS] = "no-hooks",
	[OMIT_OPERANDS] = "calls-undecoded",
	[OMIT_SKIPPED] = "events-skipped",
	[OMIT_MARKERS] = "tracing-off",
	[OMIT_CPUFREQ] = "no-cpufreq",
	[OMIT_CGROUPS] = "cgroups-missed",
	[OMIT_FILTER] = "filter-unmatched",
	[OMIT_UNREAD] = "files-unread",
	[OMIT_UNPARSED] = "files-unparsed",
	[OMIT_SILENT_HEAPS] = "heaps-silent",
	[OMIT_HEAP_SAMPLES] = "heap-samples-dropped",
	[OMIT_HISTORY] = "history-short",
	[OMIT_TRIGGER] = "trigger-overwritten",
	[OMIT_UNTIMED] = "slices-untimed",
	[OMIT_SNAPSHOT] = "snapshot-failed",
};

const char *omission_name(enum omission cause)
{
	return names[cause];
}

void omit(struct omissions *o, enum omission cause, uint64_t until,
	  const char *format, ...)
{
	char message[sizeof(*o->messages)];
	va_list args;

	va_start(args, format);
	g_vsnprintf(message, sizeof(message), format, args);
	va_end(args);

	o->is_written &= !strcmp(o->messages[cause], message);
	g_strlcpy(o->messages[cause], message, sizeof(message));
	o->until[cause] = until;
}

struct omissions omissions_since(const struct omissions *o, uint64_t time)
{
	struct omissions recent = {};

	for_each_omission(cause, o)
		if (o->until[cause] >= time)
			omit(&recent, cause, o->until[cause], "%s",
			     o->messages[cause]);
	return recent;
}

bool omissions_any(const struct omissions *o)
{
	for_each_omission(cause, o)
		return true;
	return false;
}

void omissions_write(struct omissions *o, struct smb_writer *writer,
		     uint64_t since, uint64_t time)
{
	struct omissions recent = omissions_since(o, since);

	o->is_written = true;
	if (!omissions_any(&recent))
		return;

	smb_packet_begin_at(writer, time);
	smb_message_begin(writer, TracePacket_process_tree_tag);
	for_each_omission(cause, &recent) {
		smb_message_begin(writer, ProcessTree_omissions_tag);
		smb_write_string(writer, Omission_cause_tag, names[cause]);
		smb_write_string(writer, Omission_message_tag,
				 recent.messages[cause]);
		smb_message_end(writer);
	}
	smb_message_end(writer);
	smb_packet_end(writer);
}
