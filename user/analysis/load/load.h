/* SPDX-License-Identifier: GPL-2.0-only */
/* Loads a trace file into a model. */
#ifndef ANALYSIS_LOAD_LOAD_H
#define ANALYSIS_LOAD_LOAD_H

#include "analysis/model/model.h"
#include "base/error.h"

/* @permille is the progress in thousandths, set atomically for another thread. */
struct model *model_load(const char *path, int *permille, GError **error);

#endif
