/* SPDX-License-Identifier: GPL-2.0-only */
/* The filter options, from what people type to what the module takes. */
#ifndef CLI_RECORD_FILTERS_H
#define CLI_RECORD_FILTERS_H

#include "capture/control.h"

/* Each adds to @filter. Lists are separated by commas or spaces. */
bool filter_add_pids(struct capture_filter *filter, const char *list,
		     GError **error);
bool filter_add_cpus(struct capture_filter *filter, const char *list,
		     GError **error);
/* Names, numbers, and classes such as %file. */
bool filter_add_syscalls(struct capture_filter *filter, const char *list,
			 GError **error);

#endif
