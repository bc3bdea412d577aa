/* SPDX-License-Identifier: GPL-2.0-only */
/* The work of the ELF parser. A hostile file could exploit it, so it is sandboxed. */
#ifndef TABLES_ELF_READER_H
#define TABLES_ELF_READER_H

#include "tables/elf/protocol.h"

/* @fd is borrowed, and is -1 if the request came without one. */
void reader_answer(const struct parse_request *request, int fd,
		   union parse_reply *reply);

#endif
