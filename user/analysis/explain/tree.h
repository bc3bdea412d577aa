/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The critical path, added up. Time that went the same way shares a branch:
 *
 *	root - socket - nginx - socket - backend - timer
 *	     \ running - curl                    \ running - backend
 *
 * Each nanosecond is charged to one step, and counts in the totals of all above it.
 * Tasks go by their program's name, so a thousand compilers share a branch too.
 */
#ifndef ANALYSIS_EXPLAIN_TREE_H
#define ANALYSIS_EXPLAIN_TREE_H

#include "analysis/explain/habits.h"

/* No step is deeper. The walk folds the middle of a chain before it gets there. */
#define TREE_DEPTH_MAX 32

/* It has no padding, since its bytes are compared. */
struct step_key {
	struct step *parent;
	uint32_t actor; /* a program's name, or 0 for any */
	uint32_t name;	/* of an object, a call, a function or a cgroup; or 0 */
	uint16_t kind;	/* enum step_kind */
	uint16_t ending;
	uint8_t role; /* enum socket_role */
	bool is_connecting;
	bool is_writing; /* as in struct wait_object */
	bool is_inferred; /* the trace does not show that the peer caused the wait */
};

/* What one wait of the subject, or one run, spent on a step. */
struct instance {
	const struct thread *thread; /* the subject's */
	int64_t start;
	int64_t end;
	int64_t amount;
};

/* The longest stretch that went on a step, which speaks for all of them. */
struct example {
	const struct thread *thread;
	const struct wait *wait;	  /* or NULL */
	const struct wait_object *object; /* or NULL */
	uint32_t name; /* as in the key, which may leave it out */
	uint8_t ending;
	bool has_turns; /* as in struct object_use */
	bool is_traced; /* it was stopped by ptrace() */
	int64_t start;
	int64_t length;

	/* Whom it waited for, if that one was waiting for it in turn; or NULL. */
	const struct thread *circle;
	/* Of STEP_SHARED. */
	uint32_t connections; /* at least so many others were served */
	uint8_t idle_percent;
};

struct step {
	struct step_key key;
	struct step *child; /* the first, or NULL */
	struct step *sibling;
	unsigned int depth;

	int64_t total;
	int64_t unfollowed; /* of that, what there was no time to look into */
	double count;	    /* of instances */
	uint64_t episode;   /* to which @latest belongs */
	struct instance latest;
	struct instance worst;

	struct example example;
	bool has_other_threads; /* than the example's */
	bool has_other_tasks;	/* and in other processes */
	bool has_other_names;
	bool is_claimed; /* by a cause of its own */
	uint64_t cpus;	 /* of STEP_CPU_OWN: a bit for each, modulo 64 */
};

/* One charge. Where several share a stretch of time, each has its part of that. */
struct stretch {
	const struct step *step;
	const struct thread *thread; /* that the path was on */
	const struct thread *victim;
	int64_t start;
	int64_t end;
	int64_t amount;
};

#define TREE_RECENT 256

struct tree {
	struct step *root;
	GHashTable *steps;
	struct step *recent[TREE_RECENT];
	uint64_t episode;
	const struct thread *victim; /* of the episode */
	const struct thread *thread; /* that the walk is on */
	GArray *path; /* of struct stretch; NULL unless it is kept */
	double scale; /* how many like it each charge stands for */
	bool is_estimate;
};

struct tree *tree_new(void);
void tree_keep_path(struct tree *tree);
void tree_free(struct tree *tree);

/* NULL if the tree lacks it. tree_step() makes it instead. */
struct step *tree_find(const struct tree *tree, const struct step_key *key);
struct step *tree_step(struct tree *tree, const struct step_key *key);
#define STEP(tree, above, step_kind, ...)                        \
	tree_step(tree, &(struct step_key){ .parent = (above),   \
					    .kind = (step_kind), \
					    __VA_ARGS__ })

/* What is charged from here on is another instance, of @victim's. */
static inline void tree_begin(struct tree *tree, const struct thread *victim)
{
	tree->episode++;
	tree->victim = victim;
}

static inline int64_t tree_scaled(const struct tree *tree, int64_t amount)
{
	return tree->scale == 1 ? amount :
				  (int64_t)((double)amount * tree->scale);
}

/* @amount lies between @start and @end. Within an episode, time goes backwards. */
void tree_charge(struct tree *tree, struct step *step, int64_t start,
		 int64_t end, int64_t amount);
/* Returns @step, having kept @example if it is the longest so far that has a name. */
struct step *step_show(struct step *step, const struct example *example);
/* Shares out what was not followed, in proportion to what was. Call it last. */
void tree_spread(struct tree *tree);

#define for_each_child(each, above) \
	for (struct step *each = (above)->child; each; each = each->sibling)

#endif
