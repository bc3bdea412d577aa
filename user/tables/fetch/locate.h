/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Opening the files that other processes name, who may have laid traps there.
 * That can block for ever, so the bridge goes through the fetcher.
 */
#ifndef TABLES_FETCH_LOCATE_H
#define TABLES_FETCH_LOCATE_H

#include <libelf.h>
#include <limits.h>
#include <stdbool.h>

#include "tables/fetch/walk.h"
#include "tables/stacks/stack.h"

/* Who maps a file, and where. The parent may outlive it, in the same root. */
struct mapper {
	uint32_t tgid;
	uint32_t parent; /* or 0 */
	uint64_t start;
	uint64_t end;
};

/* What the kernel said of a mapped file. */
struct identity {
	struct ringside_version version;
	struct build_id build_id;
};

/* What a binary says of its debug file. */
struct debug_link {
	struct build_id build_id;
	uint32_t checksum;
	char name[NAME_MAX + 1]; /* or empty */
};

/* A process's /tmp/perf-PID.map, and how far it has been read. */
struct jit_list {
	struct ringside_space owner;
	uint64_t born; /* when the owner was, by the real-time clock */
	uint64_t ino;
	uint64_t read; /* up to here, which ends a line */
	uint64_t size;
};

/* Only that very file, or with a build id a copy. Sets @ours if at our @path. */
struct handle locate_binary(const struct identity *identity, const char *path,
			    const struct mapper *mapper, bool *ours);

/*
 * Each of these returns a descriptor of a regular file, or -1. The first looks
 * in the root of the process @tgid, and for 0 in ours.
 */
int locate_path(uint32_t tgid, const char *path);
/* Of the binary at @path. */
int locate_debug_file(const struct debug_link *link, const char *path,
		      const struct mapper *mapper);
/* Updates @list, which starts over if the file has been replaced. */
int locate_jit_list(struct jit_list *list);

/* Reads and does not map, as the file can shrink. NULL unless it is sane. */
Elf *elf_open(int fd);
struct build_id elf_build_id(Elf *elf);
struct debug_link elf_debug_link(Elf *elf);

#endif
