/* SPDX-License-Identifier: GPL-2.0-only */
/* A trace's strings and call stacks, each kept once and known by a number. */
#ifndef ANALYSIS_READ_NAMES_H
#define ANALYSIS_READ_NAMES_H

#include <glib.h>

#include "wire/reader.h"

/* A frame with all of its callers. */
struct callsite {
	uint32_t parent; /* or 0 */
	uint32_t function;
	uint32_t file;
	uint32_t depth; /* the outermost has 0 */
};

/* A callsite, with the line that it and each of its callers was at. */
struct lines {
	uint32_t parent; /* or 0 */
	uint32_t callsite;
	uint32_t source; /* a file's name, or 0 */
	uint32_t line;	 /* or 0 */
};

/* Name 0 is the empty string, and callsite 0 and lines 0 are no stack. */
struct names {
	GStringChunk *storage;
	GPtrArray *texts;
	GHashTable *ids;
	GPtrArray *callsites;
	GHashTable *callsite_ids;
	GPtrArray *lines;
	GHashTable *lines_ids;
	GHashTable *late; /* functions' names, by their place in a file */
};

struct names *names_new(void);
void names_free(struct names *names);

uint32_t names_id(struct names *names, const char *text);
/* Up to the first NUL, if there is one. */
uint32_t names_id_of(struct names *names, struct proto bytes);
uint32_t names_format(struct names *names, const char *format, ...)
	G_GNUC_PRINTF(2, 3);
/* 0 if it is not there. */
uint32_t names_find(const struct names *names, const char *text);

static inline const char *names_text(const struct names *names, uint32_t id)
{
	return names->texts->pdata[id];
}

uint32_t names_call(struct names *names, uint32_t parent, uint32_t function,
		    uint32_t file);

static inline const struct callsite *names_callsite(const struct names *names,
						    uint32_t id)
{
	return names->callsites->pdata[id];
}

uint32_t names_add_lines(struct names *names, struct lines lines);

static inline const struct lines *names_lines(const struct names *names,
					      uint32_t id)
{
	return names->lines->pdata[id];
}

/* Takes a ModuleSymbols, which names frames that were written without a name. */
void names_add_late(struct names *names, struct proto module);
/* 0 if there is none. */
uint32_t names_find_late(const struct names *names, const char *path,
			 struct proto build_id, uint64_t address);

/* Its functions, outermost first. The array borrows them. */
GPtrArray *names_stack(const struct names *names, uint32_t id);

#endif
