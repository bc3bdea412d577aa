/* SPDX-License-Identifier: GPL-2.0-only */
/* Expands the lists of -e and --exclude into the events that will be recorded. */
#ifndef CAPTURE_SELECTION_H
#define CAPTURE_SELECTION_H

#include "capture/catalog.h"

struct event_lists {
	char **wanted;	 /* each as typed after -e; none means the default */
	char **excluded; /* or NULL */
	bool prefer_generic;
};

struct chosen_event {
	const char *name; /* interned */
	enum lane lane;
	bool required; /* named exactly, not by a pattern, so never skipped */
};

/* The names that @lists match, whether or not this kernel has them. */
GTree *selection_names(const struct catalog *catalog, char **lists,
		       GError **error);
/* An array of struct chosen_event. The excluded ones come last, with no lane. */
GArray *selection_new(const struct catalog *catalog,
		      const struct event_lists *lists, GError **error);
/* Whether a group or a glob in @lists would silently match less without tracefs. */
bool selection_needs_tracefs(const struct event_lists *lists);
/* LANE_NONE if it was not chosen. */
enum lane selection_lane(const GArray *selection, const char *name);
bool selection_excludes(const GArray *selection, const char *name);

#define for_each_chosen(event, selection)                                  \
	for (const struct chosen_event *event = (void *)(selection)->data; \
	     event <                                                       \
	     (struct chosen_event *)(selection)->data + (selection)->len;  \
	     event++)

#endif
