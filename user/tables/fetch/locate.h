/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the right binary, debug file or JIT list from an untrusted path. That can
 * block for ever, so the recorder goes through the fetcher.
 */
#ifndef TABLES_FETCH_LOCATE_H
#define TABLES_FETCH_LOCATE_H

#include "tables/elf/protocol.h"
#include "tables/fetch/walk.h"

/* Who maps a file, and where. If it has exited, its parent's root is tried. */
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

/* A process's /tmp/perf-PID.map, and how far it has been read. */
struct jit_list {
	struct ringside_space owner;
	uint64_t born; /* when the owner started, by the real-time clock */
	uint64_t ino;
	uint64_t read; /* up to here, which ends a line */
	uint64_t size;
};

/* Finds that file, or one with its build id. Sets @ours if it is in our own root. */
struct handle locate_binary(const struct identity *identity, const char *path,
			    const struct mapper *mapper, bool *ours);

/*
 * Each of these returns a descriptor of a regular file, or -1. The first looks
 * in the root of the process @tgid, and for 0 in ours.
 */
int locate_path(uint32_t tgid, const char *path);
/* For the binary at @path, which @info describes. */
int locate_debug_file(const struct elf_info *info, const char *path,
		      const struct mapper *mapper);
/* For the file that dwz has moved a part of those debug sections to. */
int locate_shared_file(const struct elf_info *info,
		       const struct mapper *mapper);
/* Updates @list, which starts over if the file has been replaced. */
int locate_jit_list(struct jit_list *list);

#endif
