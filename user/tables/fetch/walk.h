/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows a path one name at a time, so that a stall's file system is known. */
#ifndef TABLES_FETCH_WALK_H
#define TABLES_FETCH_WALK_H

#include <stdbool.h>
#include <stdint.h>

/* An O_PATH descriptor, which is opened and closed without calling its file system. */
struct handle {
	int fd; /* or -1 */
	uint32_t mode;
	uint64_t device;
};

#define NO_HANDLE ((struct handle){ .fd = -1 })

/* In the root of the process @tgid, or for 0 in ours. No link leads out of it. */
struct handle walk_path(uint32_t tgid, const char *path);
/* The file that @tgid maps in that range, which is expected on @device. */
struct handle walk_mapping(uint32_t tgid, uint64_t start, uint64_t end,
			   uint64_t device);

/* For reading; or -1. Only a regular file: to open a device or a pipe has effects. */
int handle_open(const struct handle *handle);
void handle_close(struct handle *handle);

#endif
