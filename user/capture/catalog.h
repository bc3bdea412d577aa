/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that a user can ask for, and the lane that would record each. */
#ifndef CAPTURE_CATALOG_H
#define CAPTURE_CATALOG_H

#include "base/error.h"

/* In microjoules. */
#define ENERGY_METERS \
	"/sys/class/{powercap/*/energy_uj,hwmon/*/energy[0-9]*_input}"

/* How an event is recorded: by the module's own probe, through perf, or from files. */
enum lane {
	LANE_NONE, /* this kernel lacks it */
	LANE_FAST,
	LANE_GENERIC,
	LANE_POLLED,
};

/* What we know of an event, beyond what tracefs says. */
struct catalog_event {
	const char *name;
	const char *summary;
	const char *groups; /* of a fast-lane event, between spaces */
	bool always;	    /* recorded without being asked for */
	const char *source; /* the kernel's event that it is derived from */
	const char *polls;  /* a glob of the files that it is read from */
};

struct catalog_group {
	const char *name;
	const char *const *patterns;
};

/* Ends with a NULL name. */
extern const struct catalog_group catalog_groups[];

/*
 * For a reader: globs of the names that a word of -e stands for. A trace does not keep
 * an event's subsystem, so one that is not in our table is told by how its name begins.
 */
char **catalog_expand(const char *word);

struct catalog {
	char **fast;   /* as the module lists them */
	char *tracefs; /* where it is mounted, or NULL if it cannot be read */
};

/* Takes @fast. */
struct catalog catalog_open(char **fast);
void catalog_clear(struct catalog *catalog);

/* NULL for the many that only tracefs knows. */
const struct catalog_event *catalog_find(const char *name);
/*
 * Adds to @names, a sorted set of interned strings, the events that match
 * @pattern, which is subsystem/name with wildcards or a group.
 */
void catalog_match(const struct catalog *catalog, const char *pattern,
		   GTree *names);
GTree *catalog_names_new(void);

enum lane catalog_lane(const struct catalog *catalog, const char *name);
/* The event's folder in tracefs, or NULL if it has none that can be used. */
char *catalog_folder(const struct catalog *catalog, const char *name);
/* Whether it is about the machine, so that no filter should apply to it. */
bool catalog_is_unfiltered(const char *name);

static inline const char *short_name(const char *event)
{
	return strchr(event, '/') + 1;
}

static inline bool has_event(char **events, const char *name)
{
	return g_strv_contains((const char *const *)events, name);
}

#define for_each_name(name, names)                        \
	for (GTreeNode *node_ = g_tree_node_first(names); \
	     node_ && ((name) = g_tree_node_key(node_));  \
	     node_ = g_tree_node_next(node_))

#endif
