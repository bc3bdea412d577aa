/* SPDX-License-Identifier: GPL-2.0-only */
/* Text for what was copied from a program's memory, which can hold any bytes. */
#ifndef SOURCES_CALLS_STRUCTS_H
#define SOURCES_CALLS_STRUCTS_H

#include "sources/calls/layout.h"
#include "tables/mounts.h"

/* Each appends to @text. One that returns false has found too little, and added nothing. */

/* {AF_INET, 127.0.0.1:80} */
bool append_address(GString *text, const uint8_t *data, size_t size);
/* ["ls", "-l"] */
void append_strings(GString *text, const struct ringside_item *item);
/* [{iov_len=5}] */
void append_vectors(GString *text, const struct ringside_item *item,
		    size_t word_size);
/* [{fd=3, events=POLLIN, revents=POLLIN}] */
void append_polls(GString *text, const struct ringside_item *item,
		  bool has_returned);
/* {tv_sec=1, tv_nsec=0} */
bool append_time(GString *text, const struct ringside_item *item);
/* [3, 4] */
bool append_numbers(GString *text, const struct ringside_item *item);
/* [exited 0] */
bool append_status(GString *text, const struct ringside_item *item);
/* {flags=O_RDONLY, ...} */
bool append_leading_flags(GString *text, const struct ringside_item *item,
			  const struct constant *list);
/* A path, or such as pipe:[12] or TCP:[127.0.0.1:4711->127.0.0.1:80]. */
bool append_file(GString *text, const struct ringside_item *item,
		 struct mounts *mounts, uint32_t tid);

#endif
