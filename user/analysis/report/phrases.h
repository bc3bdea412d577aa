/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts the links of a chain, and single waits, into words. */
#ifndef ANALYSIS_REPORT_PHRASES_H
#define ANALYSIS_REPORT_PHRASES_H

#include "analysis/report/report.h"

/* Such as "nginx[218]". */
void phrase_thread(GString *text, const struct model *model,
		   const struct thread *thread);
/*
 * Such as "waiting for nginx[218] on tcp 127.0.0.1:80, which slept".
 * @device is that of its wait for a disk, or NULL.
 */
void phrase_chain(GString *text, const struct explanation *e,
		  const struct cause *cause, const char *device);
/* What one wait is for, such as "for the lock at 0x55d0c0". */
void phrase_wait(GString *text, const struct model *model,
		 const struct waiting *waiting);

#endif
