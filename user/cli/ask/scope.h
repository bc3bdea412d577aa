/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of a question whose meaning depends on the trace: times, pids and workloads. */
#ifndef CLI_ASK_SCOPE_H
#define CLI_ASK_SCOPE_H

#include "cli/ask/question.h"

/* Adds the names in one --cgroup to the filter. */
bool scope_add_workloads(struct question *question, const char *list,
			 GError **error);
/* Turns times of day into offsets. @facts must have the trace's start and end. */
bool scope_place_window(struct question *question,
			const struct trace_facts *facts, GError **error);
/* Turns the pids of the reader's own container into the host's, and says so. */
void scope_place_pids(struct question *question, const struct model *model);
/* A new list of sentences, one for each --cgroup that no task was in. */
GPtrArray *scope_unmatched(const struct question *question,
			   const struct model *model);
/* Prints those as warnings. */
void scope_warn(const struct question *question, const struct model *model);

#endif
