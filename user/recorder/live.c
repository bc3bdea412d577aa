// SPDX-License-Identifier: GPL-2.0-only

#include <sys/mman.h>

#include "base/clock.h"
#include "base/units.h"
#include "recorder/live.h"
#include "recorder/recorder.h"
#include "service/embedded.h"
#include "service/output.h"

/* These two bound the memory, however long the interval and however many the events. */
#define PIECE_NS NS_PER_SECOND
#define PIECE_SIZE (8U << 20)
#define CHECK_MS 100
#define SMB_PAGES 32
#define SMB_PAGE_SIZE (32U << 10)

struct held_piece {
	int fd;
	struct output *output;
	struct service *service;
	struct smb_arbiter *arbiter;
};

struct live {
	struct live_config config;
	struct recorder *recorder;
	struct held_piece *piece;
	uint64_t start;	      /* by boot_time(), when the probes were live */
	uint64_t piece_start; /* these two count from that */
	uint64_t interval_end;
	unsigned int timer; /* 0 once it is done */
};

static struct held_piece *open_piece(GError **error)
{
	struct held_piece piece = { .fd = memfd_create("ringside",
						       MFD_CLOEXEC) };

	piece.output = piece.fd < 0 ? NULL : output_new(piece.fd, false);
	if (!piece.output) {
		set_errno_error(error, "cannot hold the events");
		if (piece.fd >= 0)
			close(piece.fd);
		return NULL;
	}
	piece.service = embedded_new(piece.output, SMB_PAGES, SMB_PAGE_SIZE);
	piece.arbiter = smb_arbiter_new(piece.service);
	return g_memdup2(&piece, sizeof(piece));
}

/* Returns its descriptor, with all of it written. */
static int close_piece(struct held_piece *piece)
{
	int fd = piece->fd;

	embedded_end(piece->service);
	output_flush(piece->output);
	smb_arbiter_free(piece->arbiter);
	embedded_free(piece->service);
	output_free(piece->output);
	g_free(piece);
	return fd;
}

static void hand_over(struct live *live, uint64_t now)
{
	const struct live_config *config = &live->config;
	bool ends_interval = now >= live->interval_end;
	g_autoptr(GError) error = NULL;
	struct held_piece *next = open_piece(&error);
	g_autofree char *path = NULL;
	int fd;

	if (!next) {
		config->done(config->data, error);
		return;
	}
	if (!recorder_split(live->recorder, next->arbiter)) {
		close(close_piece(next));
		return;
	}

	fd = close_piece(live->piece);
	live->piece = next;
	live->piece_start = now;
	/* After a delay, skip an end rather than make a tiny interval. */
	if (ends_interval)
		live->interval_end =
			((now + config->interval / 2) / config->interval + 1) *
			config->interval;

	path = g_strdup_printf("/proc/self/fd/%d", fd);
	if (!config->take(config->data, path, ends_interval))
		recorder_end(live->recorder, END_AND_DISCARD);
	close(fd);
}

static void on_tick(void *data)
{
	struct live *live = data;
	uint64_t now = boot_time() - live->start;
	struct output_status status = output_status(live->piece->output);

	if (now >= live->interval_end ||
	    status.written + status.waiting >= PIECE_SIZE ||
	    (now - live->piece_start >= PIECE_NS &&
	     live->interval_end - now >= PIECE_NS / 2))
		hand_over(live, now);
}

static void on_done(void *data, const struct summary *summary)
{
	struct live *live = data;

	g_clear_handle_id(&live->timer, g_source_remove);
	live->config.done(live->config.data, summary ? summary->error : NULL);
}

/* A recorder's own callbacks may not command it, so the ticks come from here. */
static gboolean on_timer(void *data)
{
	struct live *live = data;

	recorder_resume(live->recorder);
	if (live->timer)
		on_tick(live);
	return G_SOURCE_CONTINUE;
}

struct live *live_start(struct control *control,
			const struct live_config *config,
			const struct setup_config *what, GPtrArray *warnings,
			GError **error)
{
	struct live *live = g_new(struct live, 1);
	struct recorder_config own = { .tick_period = NS_PER_SECOND,
				       .interrupt_fds = { -1, -1 },
				       .callbacks = { live, .done = on_done } };

	*live = (struct live){ *config, .piece = open_piece(error),
			       .interval_end = config->interval };
	for (int i = 0; i < NR_STREAMS; i++)
		own.buffers[i] = EMBEDDED_BUFFER;
	if (live->piece) {
		own.arbiter = live->piece->arbiter;
		live->recorder = recorder_new(control, NULL, &own, error);
	} else {
		control_close(control);
	}

	if (!live->recorder ||
	    !recorder_configure(live->recorder, what, warnings, error) ||
	    !recorder_start(live->recorder, error)) {
		live_free(live);
		return NULL;
	}
	live->start = boot_time();
	live->timer = g_timeout_add(MIN(config->interval / 4000000, CHECK_MS),
				    on_timer, live);
	return live;
}

void live_free(struct live *live)
{
	g_clear_handle_id(&live->timer, g_source_remove);
	g_clear_pointer(&live->recorder, recorder_free);
	if (live->piece)
		close(close_piece(live->piece));
	g_free(live);
}
