/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The messages between the fetcher and its helper process. The fetcher sends one
 * end of a new socket pair over the control socket, and the helper starts a
 * thread for that channel. The thread first sends a descriptor of its status in
 * /proc, and then answers each request.
 * A new channel means that the fetcher has given up on the one before.
 */
#ifndef TABLES_FETCH_PROTOCOL_H
#define TABLES_FETCH_PROTOCOL_H

#include "tables/elf/parser.h"
#include "tables/fetch/locate.h"

/* Each says what it takes from the request, and what it sets in the reply. */
enum fetch_operation {
	/* identity, path, mapper -> handle, ours; as locate_binary() */
	FETCH_FIND,
	/* handle (none for the vDSO), path, mapper -> file, size, info */
	FETCH_READ,
	/* file, address -> file, lookup */
	FETCH_LOOK_UP,
	/* list -> list, and an excerpt of what is yet to be read */
	FETCH_JIT_LIST,
	/* handle, file -> nothing; closes their descriptors, which the helper holds */
	FETCH_RELEASE,
};

struct fetch_request {
	enum fetch_operation operation;
	struct mapper mapper;
	struct identity identity;
	struct handle handle;
	struct elf_file file;
	struct jit_list list;
	uint64_t address;
	char path[PATH_MAX];
};

struct fetch_reply {
	bool stalled; /* something is missing, as a file system does not answer */
	bool unparsed;	  /* something is missing, as the parser failed */
	bool lacks_lines; /* they are too large */
	bool ours;
	struct handle handle;
	struct elf_file file;
	uint64_t size; /* of its excerpts */
	union {
		struct jit_list list;
		struct elf_info info;
		struct elf_lookup lookup;
	};
};

#define EMPTY_REPLY \
	((struct fetch_reply){ .handle = NO_HANDLE, .file = NO_ELF_FILE })

/* Starts the helper. Returns its control socket, or -1 with errno set. */
int helper_start(void);

#endif
