/* SPDX-License-Identifier: GPL-2.0-only */
/* What has been read of one file of code, and the places in it that were seen. */
#ifndef TABLES_STACKS_CODE_H
#define TABLES_STACKS_CODE_H

#include "tables/fetch/locate.h"
#include "tables/stacks/rules.h"

struct place {
	struct frame *frame;
	struct rules *rules; /* or NULL */
};

struct code;

/* Takes @elf, and reads all that it needs of it at once. @debug may be NULL. */
struct code *code_read(Elf *elf, Elf *debug, const char *path);
/* Of a file that cannot be read. Its places have offsets, and no names. */
struct code *code_unknown(const char *path, const struct build_id *build_id);
void code_free(struct code *code);

bool code_is_known(const struct code *code);
/* Roughly, in memory. */
size_t code_size(const struct code *code);
/* By the offset in its file. Valid until the next call. */
const struct place *code_place(struct code *code, uint64_t offset);

#endif
