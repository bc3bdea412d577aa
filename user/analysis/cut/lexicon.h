/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A sequence's interned data. It is held back until a packet that is kept refers to it,
 * so that a cut has no name from what it leaves out.
 */
#ifndef ANALYSIS_CUT_LEXICON_H
#define ANALYSIS_CUT_LEXICON_H

#include "analysis/read/tables.h"
#include "analysis/splice/steps.h"

struct lexicon {
	struct tables *known;
	struct tables *written;
};

void lexicon_init(struct lexicon *lexicon);
void lexicon_clear(struct lexicon *lexicon);

/* Learns the packet's definitions, and adds to @to those that its payload needs. */
void lexicon_follow(struct lexicon *lexicon, const struct parts *parts,
		    GByteArray *to);

#endif
