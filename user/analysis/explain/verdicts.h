/* SPDX-License-Identifier: GPL-2.0-only */
/* Judges a cause: what it comes down to, who is to blame, and whether it is wrong at all. */
#ifndef ANALYSIS_EXPLAIN_VERDICTS_H
#define ANALYSIS_EXPLAIN_VERDICTS_H

#include "analysis/explain/explain.h"

/* Its children only say more about it, and are not causes of their own. */
bool step_is_whole(const struct step *step);
enum verdict cause_verdict(const struct cause *cause);
/*
 * The last program on the chain, but no further than a lock's holder. Nor does a
 * server pass the blame on to its client, as one that holds a transaction open.
 */
const struct thread *cause_culprit(const struct cause *cause);
bool cause_is_alarm(const struct explanation *e,
		    const struct explain_query *query,
		    const struct cause *cause);

#endif
