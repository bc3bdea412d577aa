/* SPDX-License-Identifier: GPL-2.0-only */
/* Loads a trace, or a series of them, into a model. */
#ifndef ANALYSIS_LOAD_LOAD_H
#define ANALYSIS_LOAD_LOAD_H

#include "analysis/model/model.h"
#include "base/error.h"

/* @paths ends with NULL. @permille is the progress in thousandths, set atomically for another thread. */
struct model *model_load(const char *const *paths, int *permille,
			 GError **error);

#endif
