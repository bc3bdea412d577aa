/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the places to probe for each --function, and says why not where it cannot. */
#ifndef TABLES_PROBES_PROBES_H
#define TABLES_PROBES_PROBES_H

#include "capture/control.h"
#include "tables/elf/protocol.h"

enum probe_kind {
	PROBE_CODE, /* an instruction of a program's function */
	PROBE_STATIC,
	PROBE_KERNEL,
};

struct probe {
	enum probe_kind kind;
	struct capture_probe place;
	char *name;	    /* NULL for an instruction that is no entry */
	unsigned int roles; /* enum site_role */
	uint64_t function;  /* tells which one an instruction is in */
	bool is_required;   /* it was named exactly, and not by a glob */
};

struct probes {
	GPtrArray *all; /* an index is a probe's id */
	GPtrArray *
		skipped; /* a line for each function that a glob had to leave out */
	GPtrArray *warnings;
	GArray *fds;	   /* that the places refer to */
	GHashTable *known; /* the probes, by their place */
};

struct probes *probes_new(void);
void probes_free(struct probes *probes);

/* Returns the one at that place, which is made like @like if there is none. */
struct probe *probes_add(struct probes *probes, struct probe like);
/* An error for what was named exactly. For what a glob matched, it returns true. */
bool probes_refuse(struct probes *probes, bool is_required, const char *name,
		   const char *reason, GError **error);

static inline bool is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

#endif
