// SPDX-License-Identifier: GPL-2.0-only
/* All that traced may send on its two sockets, to a producer with no module. */

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../fuzz.h"
#include "base/error.h"
#include "capture/control.h"
#include "cli/text.h"
#include "producer/producer.h"
#include "producer/conflicts.h"
#include "service/dial.h"

#define SHARED_SIZE (64U << 10)
/* The seeds have this for the id that the producer knows itself by. */
#define OWN_ID_HALF 0

/* The input's fields. The first three are frames, and get their lengths here. */
enum {
	PRODUCER_FRAME = 1,
	CONSUMER_FRAME,
	FRAME_WITH_MEMORY,
	BYTES,
	LEAVE
};

static int ends[] = { [PRODUCER_PORT] = -1, [CONSUMER_PORT] = -1 };

MOCK(dial);
MOCK(control_open);
MOCK(conflicts_in_processes);
MOCK(g_random_int);

int __wrap_dial(enum traced_port port, const char *name, GError **error)
{
	int pair[2];

	require(!socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair));
	if (ends[port] >= 0)
		close(ends[port]);
	ends[port] = pair[1];
	return pair[0];
}

struct control *__wrap_control_open(GError **error)
{
	(void)fail_with(error, ENODEV, "there is no module");
	return NULL;
}

char *__wrap_conflicts_in_processes(const char *proc, enum source_kind kind)
{
	return NULL;
}

guint32 __wrap_g_random_int(void)
{
	return OWN_ID_HALF;
}

static void send_frame(enum traced_port port, struct proto frame, int fd)
{
	uint32_t length = proto_size(frame);
	struct iovec parts[] = { { &length, sizeof(length) },
				 { (void *)frame.pos, length } };
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(fd))];
	} control = { .header = { CMSG_LEN(sizeof(fd)), SOL_SOCKET,
				  SCM_RIGHTS } };

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	sendmsg(ends[port],
		&(struct msghdr){ .msg_iov = parts,
				  .msg_iovlen = G_N_ELEMENTS(parts),
				  .msg_control = &control,
				  .msg_controllen = fd < 0 ? 0 :
							     sizeof(control) },
		MSG_NOSIGNAL);
}

static void send_memory(struct proto frame)
{
	int fd = memfd_create("shared", 0);

	require(!ftruncate(fd, SHARED_SIZE));
	send_frame(PRODUCER_PORT, frame, fd);
	close(fd);
}

/* A few turns, since a poller's timer may always be due again. */
static void settle(void)
{
	for (int i = 0; i < 3 && g_main_context_iteration(NULL, FALSE); i++)
		continue;
}

static void run(struct proto input, char *text)
{
	struct producer_options options = { "fuzz", "producer", "consumer",
					    .yields = true, .log = say };
	struct producer *producer = producer_new(&options, NULL);

	proto_for_all(step, input) {
		if (step.tag == PRODUCER_FRAME)
			send_frame(PRODUCER_PORT, step.bytes, -1);
		else if (step.tag == CONSUMER_FRAME)
			send_frame(CONSUMER_PORT, step.bytes, -1);
		else if (step.tag == FRAME_WITH_MEMORY)
			send_memory(step.bytes);
		else if (step.tag == BYTES)
			send(ends[PRODUCER_PORT], step.bytes.pos,
			     proto_size(step.bytes), MSG_NOSIGNAL);
		else if (step.tag == LEAVE)
			producer_leave(producer);
		settle();
		if (producer_is_done(producer))
			break;
	}
	producer_free(producer);
}

const struct target ipc_target = { "ipc", run, .is_protobuf = true };
