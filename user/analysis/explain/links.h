/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns one wait into a link of the chain, and takes the path on to its peer. */
#ifndef ANALYSIS_EXPLAIN_LINKS_H
#define ANALYSIS_EXPLAIN_LINKS_H

#include "analysis/explain/peers.h"

/*
 * The wait is taken to reach from @start to the walk's time. If @resume is not 0,
 * the walk goes on from there afterwards, and not from @start.
 */
void link_follow(struct walk *w, struct step *context,
		 const struct waiting *waiting, struct peer peer, int64_t start,
		 int64_t resume);

/* Adds the link of a wait that was for @thread from @start on. Returns its step below that. */
struct step *link_across(struct walk *w, struct step *context,
			 const struct waiting *waiting,
			 const struct thread *thread, int64_t start);

#endif
