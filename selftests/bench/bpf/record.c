// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: bpf-record OBJECT RING_MIB FILE COMMAND... 4>COUNTS
 * Copies the events of probes.c to FILE, as they are, while COMMAND runs.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "event.h"

#define COUNTS_FD 4
#define POLL_MS 100
#define BATCH 16384

static struct event batch[BATCH];
static unsigned long events;
static int file;

static void write_batch(size_t count)
{
	ssize_t size = (ssize_t)(count * sizeof(*batch));

	if (write(file, batch, size) != size)
		err(1, "write");
}

static int take(void *unused, void *event, size_t size)
{
	batch[events++ % BATCH] = *(struct event *)event;
	if (events % BATCH == 0)
		write_batch(BATCH);
	return 0;
}

static struct bpf_object *load(const char *path, unsigned int ring_mib)
{
	struct bpf_object *object = bpf_object__open_file(path, NULL);
	struct bpf_program *program;

	if (!object ||
	    bpf_map__set_max_entries(bpf_object__find_map_by_name(object,
								  "events"),
				     ring_mib << 20) ||
	    bpf_object__load(object))
		err(1, "load %s", path);
	bpf_object__for_each_program(program,
				     object) if (!bpf_program__attach(program))
		err(1, "attach %s", bpf_program__name(program));
	return object;
}

int main(int argc, char **argv)
{
	struct pollfd command = { .events = POLLIN };
	struct bpf_object *object;
	struct ring_buffer *ring;
	unsigned long long lost;
	int status, zero = 0;
	pid_t pid;

	if (argc < 5)
		errx(2,
		     "usage: bpf-record OBJECT RING_MIB FILE COMMAND... 4>COUNTS");
	object = load(argv[1], atoi(argv[2]));
	ring = ring_buffer__new(bpf_object__find_map_fd_by_name(object,
								"events"),
				take, NULL, NULL);
	file = open(argv[3], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (!ring || file < 0 ||
	    posix_spawnp(&pid, argv[4], NULL, NULL, argv + 4, environ))
		errx(1, "cannot start");

	command.fd = pidfd_open(pid, 0);
	do
		poll(&command, 1, POLL_MS);
	while (ring_buffer__consume(ring) >= 0 && !command.revents);
	write_batch(events % BATCH);

	if (bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(object, ".bss"),
				&zero, &lost))
		err(1, "read the losses");
	dprintf(COUNTS_FD, "%lu %llu\n", events, lost);
	return waitpid(pid, &status, 0) != pid || status;
}
