// SPDX-License-Identifier: GPL-2.0-only
/* The output and its thread are left out, and packets are checked instead. */

#include <trace.pb.h>

#include "fuzz.h"
#include "service/embedded.h"
#include "service/output.h"
#include "smb/arbiter.h"

#define PAGES 16
#define PAGE_BYTES 4096

MOCK(output_packet);
MOCK(output_flush);
MOCK(output_congested);

GByteArray *sink_trace(void)
{
	static GByteArray *trace;

	return trace = trace ?: g_byte_array_new();
}

/* An importer gives up at a packet that does not parse to its end. */
void __wrap_output_packet(struct output *output, const void *body,
			  size_t body_size, const void *tail, size_t tail_size)
{
	g_autofree uint8_t *bytes = g_malloc(body_size + tail_size);
	struct proto packet = { bytes, mempcpy(mempcpy(bytes, body, body_size),
					       tail, tail_size) };
	unsigned int ids = 0;

	require(proto_is_whole(packet));
	proto_for_each(id, packet, TracePacket_trusted_packet_sequence_id_tag)
		ids++;
	require(ids == 1);
	append_field(sink_trace(), Trace_packet_tag, bytes, proto_size(packet));
}

void __wrap_output_flush(struct output *output)
{
}

bool __wrap_output_congested(struct output *output)
{
	return false;
}

struct sink sink_open(void)
{
	struct sink sink;

	g_byte_array_set_size(sink_trace(), 0);
	sink.service = embedded_new(NULL, PAGES, PAGE_BYTES);
	sink.arbiter = smb_arbiter_new(sink.service);
	sink.writer =
		smb_writer_new(sink.arbiter, EMBEDDED_BUFFER, SMB_LAYOUT_14);
	return sink;
}

/* The direct encoder works out the lengths down to here by itself. */
static void check_payload(struct proto_field payload)
{
	require(proto_is_whole(payload.bytes));
	if (payload.tag != TracePacket_ftrace_events_tag)
		return;

	proto_for_each(event, payload.bytes, FtraceEventBundle_event_tag) {
		require(proto_is_whole(event.bytes));
		proto_for_all(body, event.bytes)
			require(proto_is_whole(body.bytes));
	}
}

void sink_close(struct sink *sink)
{
	const TraceStats *stats = embedded_stats(sink->service);

	smb_writer_flush(sink->writer);
	smb_arbiter_commit(sink->arbiter, 0);
	embedded_end(sink->service);
	require(!stats->invalid_packets && !stats->chunks_discarded);
	require(!stats->buffer_stats->abi_violations &&
		!stats->buffer_stats->chunks_discarded);
	proto_for_all(packet, proto_of(sink_trace()))
		proto_for_all(payload, packet.bytes)
			check_payload(payload);
	sink_free(sink);
}

void sink_free(struct sink *sink)
{
	smb_writer_free(sink->writer);
	smb_arbiter_free(sink->arbiter);
	embedded_free(sink->service);
}
