/* SPDX-License-Identifier: GPL-2.0-only */
/* What to do next about a cause. It may say what is usual, which the trace does not show. */
#ifndef ANALYSIS_REPORT_ADVICE_H
#define ANALYSIS_REPORT_ADVICE_H

#include "analysis/explain/explain.h"

const char *advice_for(enum verdict verdict);
const char *advice_on(const struct explanation *e, const struct cause *cause);

#endif
