/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The way to ask the sandboxed ELF parser. A process has one, for all its threads.
 * If it dies or takes too long, it is replaced. Replies are checked for bounds here.
 */
#ifndef TABLES_ELF_PARSER_H
#define TABLES_ELF_PARSER_H

#include <stdbool.h>

#include "tables/elf/protocol.h"

/* A binary's excerpts, which are kept so that a new parser can load them again. */
struct elf_file {
	int fd;	    /* or -1 */
	int debug;  /* of its debug file, or -1 */
	int shared; /* of the one that dwz has moved a part of that to, or -1 */
	int lines;  /* the one of the first two that has them, or -1 */
	unsigned int failures;
};

#define NO_ELF_FILE \
	((struct elf_file){ .fd = -1, .debug = -1, .shared = -1, .lines = -1 })

bool parser_start(void);
void parser_stop(void);
/* Whether this thread has given up on a file, or part of one, since it last asked. */
bool parser_gave_up(void);

/* Sets @ranges to where @part is, in no order and not always inside the file. */
bool parser_find_part(int fd, enum elf_part part,
		      struct range ranges[RANGES_MAX]);
/* False unless it is an ELF file. */
bool parser_describe(int fd, struct elf_info *info);
/* What the parser fails on is left out, now and from then on. */
void parser_look_up(struct elf_file *file, uint64_t address,
		    struct elf_lookup *lookup);
/*
 * These three are for a whole file, and not an excerpt. They return false if the parser
 * fails. @match starts as zeros, and each call finds the next.
 */
bool parser_load_symbols(const struct elf_file *file);
bool parser_match(const struct elf_file *file, const char *glob, bool is_static,
		  struct elf_match *match);
bool parser_find_exits(const struct elf_file *file, uint64_t address,
		       struct elf_exits *exits);

/* Closes its descriptors. */
void parser_forget(const struct elf_file *file);

#endif
