/* SPDX-License-Identifier: GPL-2.0-only */
/* What ringside and the library that it preloads have agreed on. */
#ifndef PRELOAD_PRELOAD_H
#define PRELOAD_PRELOAD_H

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PRELOAD_FILE "libringside-heap.so"
/*
 * "TAG,LEAST,MOST,FILTERS": the recording's tag, the bytes between samples, and how
 * many seccomp filters the command began with.
 */
#define PRELOAD_VARIABLE "RINGSIDE_HEAP"

/*
 * A program with more filters than the recorder has inherited one that it may not report
 * under. This takes only calls that the dynamic loader has made too, and no allocation.
 */
static inline unsigned long count_seccomp_filters(void)
{
	static const char key[] = "\nSeccomp_filters:";
	int fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
	char text[4096] = "";
	const char *line;

	if (fd < 0)
		return 0;
	line = read(fd, text, sizeof(text) - 1) > 0 ? strstr(text, key) : NULL;
	close(fd);
	return line ? strtoul(line + strlen(key), NULL, 10) : 0;
}

#endif
