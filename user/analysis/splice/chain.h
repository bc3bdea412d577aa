/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts files in order of time, and works out how each one meets the one before it. */
#ifndef ANALYSIS_SPLICE_CHAIN_H
#define ANALYSIS_SPLICE_CHAIN_H

#include "analysis/splice/outline.h"

enum seam {
	SEAM_NONE,    /* it is the first */
	SEAM_EXACT,   /* the recorder went straight on into it */
	SEAM_OVERLAP, /* it begins before the other has ended, or just then */
	SEAM_GAP,
};

struct segment {
	struct outline *outline;
	enum seam seam;
	struct period period; /* the events that are taken from it */
};

struct chain {
	GArray *segments;
	struct extent extent; /* of them all */
	bool is_whole;	      /* no event of a segment is left out */
};

/* It refuses files of different boots, and leaves out one that adds no time. */
struct chain *chain_new(const char *const *paths, int64_t machine,
			GError **error);
void chain_free(struct chain *chain);

static inline struct segment *chain_segment(const struct chain *chain,
					    unsigned int index)
{
	return index < chain->segments->len ?
		       &g_array_index(chain->segments, struct segment, index) :
		       NULL;
}

bool chain_covers_any(const struct chain *chain, struct period window);

struct lack {
	const char *cause;
	char *message;
};

/* What is missing from @window, because of its files or of how they meet. */
GArray *chain_lacks(const struct chain *chain, struct period window);
void chain_write_omissions(const struct chain *chain, struct period window,
			   struct outlet *outlet);

#endif
