// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: toil JOB MILLISECONDS [FILE]...
 * Does one kind of work for so long. Prints the files before it and after it.
 */

#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MEMORY (16 << 20)

static char *memory;

static void spin(void)
{
	for (int i = 0; i < 20000; i++)
		asm volatile("");
}

static void calls(void)
{
	static int zero;

	zero = zero ?: open("/dev/zero", O_RDONLY);
	if (read(zero, memory, 1 << 16) < 0)
		exit(1);
}

/* Writes the next few pages, and returns whether that was the last of them. */
static int touch(void)
{
	static size_t at;

	for (int i = 0; i < 16; i++, at += getpagesize())
		memory[at % MEMORY + i] = 1;
	return at % MEMORY == 0;
}

static void faults(void)
{
	if (touch())
		madvise(memory, MEMORY, MADV_DONTNEED);
}

static void thrash(void)
{
	touch();
}

/* To a socket of its own, which drops them once it is full. */
static void packets(void)
{
	static struct sockaddr_in own = { .sin_family = AF_INET };
	socklen_t size = sizeof(own);
	static int fd;

	if (!fd) {
		fd = socket(AF_INET, SOCK_DGRAM, 0);
		own.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
		if (bind(fd, (void *)&own, size) ||
		    getsockname(fd, (void *)&own, &size))
			exit(1);
	}
	for (int i = 0; i < 16; i++)
		if (sendto(fd, "", 1, 0, (void *)&own, size) < 0)
			exit(1);
}

static long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* The first line of each. */
static void print_files(char **paths)
{
	char line[256];

	for (; *paths; paths++) {
		FILE *file = fopen(*paths, "r");

		if (!file || !fgets(line, sizeof(line), file))
			exit(1);
		fputs(line, stdout);
		fclose(file);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*step)(void);
	} jobs[] = { { "spin", spin },
		     { "calls", calls },
		     { "faults", faults },
		     { "thrash", thrash },
		     { "packets", packets } };

	memory = mmap(NULL, MEMORY, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(memory, MEMORY, MADV_NOHUGEPAGE);

	for (size_t i = 0; argc > 2 && i < sizeof(jobs) / sizeof(*jobs); i++) {
		if (strcmp(argv[1], jobs[i].name) != 0)
			continue;
		print_files(argv + 3);
		for (long end = now_ms() + atol(argv[2]); now_ms() < end;)
			jobs[i].step();
		print_files(argv + 3);
		return 0;
	}
	fputs("usage: toil JOB MILLISECONDS [FILE]...\n", stderr);
	return 2;
}
