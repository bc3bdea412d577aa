// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "cli/record/options.h"
#include "cli/record/piece.h"

/* More than there can be writers. */
#define SMB_PAGES 32
#define SMB_PAGE_SIZE (32U << 10)

static struct output *open_output(const char *name, int fd, bool compress,
				  GError **error)
{
	struct output *output;

	if (isatty(fd)) {
		(void)misuse(
			error,
			"a trace is binary, so it cannot go to a terminal; redirect it, or use -o FILE");
		return NULL;
	}

	output = output_new(fd, compress);
	if (!output)
		set_errno_error(error, "cannot write %s", name);
	return output;
}

struct piece *piece_new(const char *name, struct new_file *file, bool compress,
			GError **error)
{
	struct output *output;
	struct piece *piece;

	if (!file)
		return NULL;
	output = open_output(name, file->fd, compress, error);
	if (!output) {
		new_file_close(file);
		return NULL;
	}

	piece = g_new0(struct piece, 1);
	piece->name = g_strdup(name);
	piece->file = file;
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
	new_file_close(piece->file);
	g_free(piece->name);
	g_free(piece);
}

void piece_attach(struct piece *piece, struct sources *sources)
{
	uint32_t buffers[NR_STREAMS];

	for (int i = 0; i < NR_STREAMS; i++)
		buffers[i] = EMBEDDED_BUFFER;
	sources_attach(sources, piece->arbiter, buffers);
}

void piece_flush(struct piece *piece, struct sources *sources)
{
	sources_flush(sources, embedded_request_flush(piece->service));
}

void piece_end(struct piece *piece, struct sources *sources)
{
	sources_end(sources);
	piece_flush(piece, sources);
	embedded_end(piece->service);
}

bool piece_check(struct piece *piece, GError **error)
{
	int code = output_status(piece->output).error;

	return !code || fail_with(error, code, "cannot write %s: %s",
				  output_name(piece->name), g_strerror(code));
}

bool piece_keep(struct piece *piece, struct totals *totals, GError **error)
{
	const TraceStats_BufferStats *buffer =
		embedded_stats(piece->service)->buffer_stats;
	uint64_t bytes = output_status(piece->output).written;

	totals->bytes += bytes;
	totals->chunks += buffer->chunks_written;
	totals->patches += buffer->patches_succeeded;

	/* A cut trace still opens, but an empty one is not worth an old one. */
	return bytes && new_file_keep(piece->file, error);
}
