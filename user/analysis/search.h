/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds things by their names, and for each the instance that is most worth a look. */
#ifndef ANALYSIS_SEARCH_H
#define ANALYSIS_SEARCH_H

#include "analysis/inspect.h"

/* In the order that a search lists them. */
enum hit_kind {
	HIT_THREAD,
	HIT_PROCESS,
	HIT_COMMAND,
	HIT_FILE,
	HIT_SOCKET,
	HIT_COUNTER,
	HIT_TRACK,
	HIT_SLICE,
	HIT_ARGUMENT, /* any other text of a slice's, or any other object of a wait */
	HIT_FUNCTION, /* of the kernel, that a thread blocked in */
	HIT_SAMPLED,  /* a function, in a stack of each kind of profile */
	HIT_WAITING,
	HIT_ALLOCATING,
	NR_HIT_KINDS
};

/* Things of one kind and name are one hit, except for tasks and tracks. */
struct hit {
	const void *owner; /* that task or track, or NULL */
	uint32_t name;
	uint32_t kind;
	int64_t count;

	/* Its longest instance, or a counter's highest: a slice, or else a time on a track. */
	const struct slice *slice;
	const struct track *track;
	int64_t time;
	double rank;
};

struct search {
	const struct model *model;
	unsigned int kinds; /* a bit for each */
	const bool *names;  /* by id, whether it matches */
	uint32_t number;    /* a pid or tid that matches too, or 0 */
	/* If one of these is set, it is the only task that matches. */
	const struct thread *thread;
	const struct process *process;
	int64_t from;
	int64_t to;
};

const char *hit_kind_name(enum hit_kind kind);
/* NR_HIT_KINDS if there is none. */
enum hit_kind hit_kind_find(const char *name);

/* A new array, by name, of whether each holds @text, in any letter case. */
bool *search_names(const struct names *names, const char *text);
/* A new list of struct hit, by kind and then by rank. */
GPtrArray *search_run(const struct search *search);
struct detail hit_inspect(const struct model *model, const struct hit *hit);

/* Counts the slices whose names match. If there is one at @index, sets @match. */
size_t search_slices(const struct search *search, size_t index,
		     const struct slice **match);

#endif
