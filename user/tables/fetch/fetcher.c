// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/message.h"
#include "tables/fetch/fetcher.h"

/* Waits are counted in ticks, so that a suspension of the recorder counts as one tick. */
#define TICK_MS 250
/* A thread that sleeps through so many is stalled. */
#define PATIENCE 8
/* A server that only trickles must not keep us for ever either. */
#define TICKS_MAX 240
/* Anyone can make many stalled mounts. After so many in a row, a wait is one tick. */
#define PATIENT_STALLS 4
#define STALLS_APART_US (60LL * G_USEC_PER_SEC)

struct fetcher {
	int control; /* these three are -1 without a helper */
	int channel;
	int status; /* in /proc, of the channel's thread */

	unsigned int stalls; /* in a row */
	int64_t last_stall;
	uint64_t unread;
	uint64_t unparsed;
};

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

/* A thread is at work if it is runnable, or has slept anew since the last look. */
static bool is_at_work(int status, uint64_t *sleeps)
{
	static const char key[] = "\nvoluntary_ctxt_switches:";
	char text[16384];
	ssize_t size = pread(status, text, sizeof(text) - 1, 0);
	uint64_t before = *sleeps;
	const char *line;

	text[MAX(size, 0)] = '\0';
	line = strstr(text, key);
	if (line)
		*sleeps = strtoull(line + strlen(key), NULL, 10);
	return *sleeps != before || strstr(text, "\nState:\tR");
}

static bool wait_for_reply(const struct fetcher *f, unsigned int patience)
{
	unsigned int idle = 0;
	uint64_t sleeps = 0;

	for (int tick = 0; tick < TICKS_MAX && idle < patience; tick++) {
		if (message_wait(f->channel, TICK_MS))
			return true;
		idle = is_at_work(f->status, &sleeps) ? 0 : idle + 1;
	}
	return false;
}

static void disconnect(struct fetcher *f)
{
	/* A snapshot's writer may have a copy of it. */
	if (f->channel >= 0)
		shutdown(f->channel, SHUT_RDWR);
	close_fd(&f->channel);
	close_fd(&f->status);
}

/* Leaves the helper's thread behind, if there is one, and gets a new one. */
static bool reconnect(struct fetcher *f)
{
	char greeting;
	int ends[2];
	bool sent;

	disconnect(f);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return false;
	f->channel = ends[0];
	sent = message_send(f->control, "", 1, ends[1]);
	close(ends[1]);
	if (sent && wait_for_reply(f, TICKS_MAX) &&
	    message_receive(f->channel, &greeting, 1, &f->status))
		return true;

	disconnect(f);
	return false;
}

struct fetcher *fetcher_new(GPtrArray *warnings)
{
	struct fetcher *f = g_new(struct fetcher, 1);

	*f = (struct fetcher){ helper_start(), .channel = -1, .status = -1 };
	if (f->control < 0 || !reconnect(f))
		g_ptr_array_add(
			warnings,
			g_strdup(
				"programs' functions will have no names, as no process could be started to read their files"));
	return f;
}

void fetcher_free(struct fetcher *f)
{
	disconnect(f);
	if (f->control >= 0 && !shutdown(f->control, SHUT_WR))
		message_wait(f->control, PATIENCE * TICK_MS);
	close_fd(&f->control);
	g_free(f);
}

uint64_t fetcher_unread(const struct fetcher *f)
{
	return f->unread;
}

uint64_t fetcher_unparsed(const struct fetcher *f)
{
	return f->unparsed;
}

static bool exchange(struct fetcher *f, const struct fetch_request *request,
		     struct fetch_reply *reply, int *excerpt)
{
	if (f->channel < 0)
		return false;
	if (g_get_monotonic_time() - f->last_stall > STALLS_APART_US)
		f->stalls = 0;

	if (message_send(f->channel, request, sizeof(*request), -1) &&
	    wait_for_reply(f, f->stalls < PATIENT_STALLS ? PATIENCE : 1) &&
	    message_receive(f->channel, reply, sizeof(*reply), excerpt))
		return true;

	f->stalls++;
	f->last_stall = g_get_monotonic_time();
	reconnect(f);
	return false;
}

int fetch(struct fetcher *f, struct fetch_state *state,
	  const struct fetch_request *request, struct fetch_reply *reply)
{
	bool answered = false;
	int excerpt = -1;

	/* A second try avoids what stalled the first, and may find another way. */
	for (int try = 0; try < 2 && !answered; try++)
		answered = exchange(f, request, reply, &excerpt);
	if (!answered) {
		*reply = EMPTY_REPLY;
		reply->stalled = true;
	}

	if (reply->stalled) {
		f->unread += !state->counted_stalled;
		state->stalled = state->counted_stalled = true;
	}
	if (reply->unparsed) {
		f->unparsed += !state->counted_unparsed;
		state->counted_unparsed = true;
	}
	return excerpt;
}

void fetch_release(struct fetcher *f, struct handle handle,
		   struct elf_file file)
{
	struct fetch_request request = { FETCH_RELEASE, .handle = handle,
					 .file = file };

	exchange(f, &request, &(struct fetch_reply){}, &(int){ -1 });
}
