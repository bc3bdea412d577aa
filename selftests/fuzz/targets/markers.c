// SPDX-License-Identifier: GPL-2.0-only
/* Writes to trace_marker, one a line, from the bridge through to the model. */

#include <ftrace_events.pb.h>

#include "../fuzz.h"
#include "sources/events/bundle.h"
#include "sources/events/markers.h"

#define TID 10
#define OWN_TID 5
#define GAP_NS 9000000

static void run(struct proto input, char *text)
{
	struct sink sink = sink_open();
	uint64_t time = 0;

	bundle_begin(sink.writer, 0, 0, 0);
	for (const char *line; (line = strsep(&text, "\n"));) {
		g_autofree char *marker = marker_text(line, TID, OWN_TID);

		event_open(sink.writer, time += GAP_NS, TID,
			   FtraceEvent_print_tag);
		smb_write_string(sink.writer, PrintFtraceEvent_buf_tag, marker);
		event_close(sink.writer);
	}
	bundle_end(sink.writer);
	sink_close(&sink);
	target_run(&trace_target, sink_trace()->data, sink_trace()->len);
}

const struct target markers_target = { .name = "markers", .run = run };
