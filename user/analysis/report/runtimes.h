/* SPDX-License-Identifier: GPL-2.0-only */
/* Knows which flag makes a language's runtime name its code. */
#ifndef ANALYSIS_REPORT_RUNTIMES_H
#define ANALYSIS_REPORT_RUNTIMES_H

#include "analysis/report/stacks.h"

/* Adds a note for each runtime whose code lacks names in a real part of @profile. */
void runtimes_advise(struct profile *profile);

#endif
