// SPDX-License-Identifier: GPL-2.0-only

#include "recorder/piece.h"
#include "recorder/files/series.h"

/* More than there can be writers. */
#define SMB_PAGES 32
#define SMB_PAGE_SIZE (32U << 10)

struct piece *piece_new(const struct destination *to, struct output_file *file,
			const struct files_config *config, GError **error)
{
	struct output *output = output_new_for(file, config->compress);
	struct piece *piece;

	if (!output) {
		set_errno_error(error, "cannot write %s",
				output_name(to->name));
		return NULL;
	}

	output_redact(output, config->redactor);
	piece = g_new0(struct piece, 1);
	piece->to = to;
	piece->output = output;
	piece->service = embedded_new(output, SMB_PAGES, SMB_PAGE_SIZE);
	piece->arbiter = smb_arbiter_new(piece->service);
	return piece;
}

void piece_free(struct piece *piece)
{
	smb_arbiter_free(piece->arbiter);
	embedded_free(piece->service);
	output_free(piece->output);
	g_free(piece);
}

void piece_attach(struct piece *piece, struct drain *drain,
		  const GArray *earlier)
{
	uint32_t buffers[NR_STREAMS];

	for (int i = 0; i < NR_STREAMS; i++)
		buffers[i] = EMBEDDED_BUFFER;
	drain_attach(drain, piece->arbiter, buffers, earlier);
}

void piece_flush(struct piece *piece, struct drain *drain)
{
	streams_flush(&drain->streams, embedded_request_flush(piece->service));
}

void piece_end(struct piece *piece, struct drain *drain,
	       struct summary *summary)
{
	drain_end(drain, summary);
	piece_flush(piece, drain);
	embedded_end(piece->service);
}

static const char *explain(int code)
{
	if (code == ECHILD)
		return "the process that writes it died";
	if (code == ENOMEM)
		return "it is held in memory, and the cgroup's limit on that is reached";
	return g_strerror(code);
}

bool piece_check(struct piece *piece, GError **error)
{
	int code = output_status(piece->output).error;

	return !code || fail_with(error, code, "cannot write %s: %s",
				  output_name(piece->to->name), explain(code));
}

bool piece_count(struct piece *piece, struct totals *totals)
{
	const TraceStats_BufferStats *buffer =
		embedded_stats(piece->service)->buffer_stats;
	uint64_t bytes = output_status(piece->output).written;

	if (bytes && piece->to->series)
		bytes += SERIES_STAMP_SIZE;
	totals->bytes += bytes;
	totals->chunks += buffer->chunks_written;
	totals->patches += buffer->patches_succeeded;
	return bytes;
}
