/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives each object of a wait its identity and its name. */
#ifndef ANALYSIS_LOAD_OBJECTS_H
#define ANALYSIS_LOAD_OBJECTS_H

#include "analysis/model/model.h"
#include "analysis/read/waits.h"

struct objects;

struct objects *objects_new(struct model *model);
void objects_free(struct objects *objects);

/* The model owns the result. Two that would be equal are the same. */
const struct wait_object *objects_get(struct objects *objects,
				      const struct stored_object *stored);

#endif
