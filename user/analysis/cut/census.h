/* SPDX-License-Identifier: GPL-2.0-only */
/* A model of only a trace's tasks and clocks, which is what a question is resolved against. */
#ifndef ANALYSIS_CUT_CENSUS_H
#define ANALYSIS_CUT_CENSUS_H

#include "analysis/model/model.h"
#include "analysis/splice/chain.h"
#include "analysis/splice/steps.h"

struct census {
	struct model *model;
	GHashTable *holders; /* by tid, each thread that has had it */
	bool *threads;	     /* by their ids, those that are chosen */
	bool *processes;
};

/* Without @has_tasks it has only the clocks, unless the subject must be inferred. */
struct census *census_take(const struct chain *chain, bool has_tasks,
			   GError **error);
void census_free(struct census *census);

/* Returns whether it has chosen any task that lives in @window. */
bool census_choose(struct census *census, const struct task_filter *filter,
		   struct period window);

/* With no census, these three want everything. */
bool census_wants(const struct census *census, uint32_t tid, int64_t time);
bool census_wants_process(const struct census *census, uint32_t pid,
			  int64_t time);
/* As a filtered recording does, it wants what neighbours do to the chosen tasks. */
bool census_wants_event(const struct census *census,
			const struct full_event *event);
/* What a process is called where its command line is left out. */
const char *census_name(const struct census *census, uint32_t pid,
			int64_t time);

#endif
