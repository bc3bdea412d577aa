// SPDX-License-Identifier: GPL-2.0-only

#include <sys/mman.h>
#include <unistd.h>

#include "service/sink.h"

struct sink sink_open(uint32_t pages, uint32_t page_size)
{
	struct sink sink = { .fd = memfd_create("trace", 0) };

	sink.output = output_new(sink.fd, false);
	sink.service = embedded_new(sink.output, pages, page_size);
	sink.arbiter = smb_arbiter_new(sink.service);
	return sink;
}

void wait_for_output(struct output *output)
{
	while (output_status(output).waiting)
		g_usleep(100);
}

GPtrArray *sink_close(struct sink *sink)
{
	g_autoptr(GBytes) file = NULL;
	GPtrArray *packets;

	smb_arbiter_commit(sink->arbiter, 0);
	embedded_end(sink->service);
	sink->stats = *embedded_stats(sink->service);
	wait_for_output(sink->output);
	file = read_back(sink->fd);

	smb_arbiter_free(sink->arbiter);
	embedded_free(sink->service);
	output_free(sink->output);
	close(sink->fd);

	packets = field_bytes(file, Trace_packet_tag);
	g_ptr_array_remove_index(packets, packets->len - 1);
	g_ptr_array_remove_index(packets, 0);
	return packets;
}
