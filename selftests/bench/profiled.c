// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: profiled spin|malloc|calls ROUNDS FILE
 * Works at the end of 64 different stacks, and writes its CPU time to FILE in
 * nanoseconds.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define LEVELS 6
#define BLOCKS 4096

static void spin(void)
{
	for (volatile int i = 0; i < 1000; i++)
		continue;
}

/* Ten blocks of 16 to 1039 bytes take the place of ten others. */
static void allocate(void)
{
	static void *blocks[BLOCKS];
	static unsigned int state;

	for (int i = 0; i < 10; i++) {
		void **block = &blocks[(state >> 8) % BLOCKS];

		state = state * 1664525 + 1013904223;
		free(*block);
		*block = malloc(16 + (state >> 22));
	}
}

/* Ten system calls: four with a path, of which two fail, and six with a descriptor. */
static void call(void)
{
	struct stat info;
	char byte;

	for (int i = 0; i < 2; i++) {
		int fd = open("/dev/zero", O_RDONLY | O_CLOEXEC);

		if (read(fd, &byte, 1) != 1 || lseek(fd, 0, SEEK_SET) ||
		    close(fd) || !stat("/dev/shm/missing", &info))
			err(1, "call");
	}
}

static void descend(void (*work)(void), long path, int levels)
{
	volatile char locals[200];

	locals[0] = 0;
	if (!levels)
		work();
	else if (path & 1)
		descend(work, path >> 1, levels - 1);
	else
		descend(work, path / 2 + locals[0], levels - 1);
}

int main(int argc, char **argv)
{
	FILE *file = argc == 4 ? fopen(argv[3], "w") : NULL;
	struct timespec used;

	if (!file)
		errx(2, "usage: profiled spin|malloc|calls ROUNDS FILE");
	for (long round = atol(argv[2]); round > 0; round--)
		descend(*argv[1] == 's' ? spin :
			*argv[1] == 'c' ? call :
					  allocate,
			round, LEVELS);

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	fprintf(file, "%lld\n", used.tv_sec * 1000000000LL + used.tv_nsec);
	return fclose(file);
}
