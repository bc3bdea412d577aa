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

/* Name 0 is the empty string, and callsite 0 is no stack. */
struct names {
	GStringChunk *storage;
	GPtrArray *texts;
	GHashTable *ids;
	GPtrArray *callsites;
	GHashTable *callsite_ids;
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

/* Its functions, outermost first. The array borrows them. */
GPtrArray *names_stack(const struct names *names, uint32_t id);

#endif
