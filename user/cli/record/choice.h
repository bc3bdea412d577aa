/* SPDX-License-Identifier: GPL-2.0-only */
/* What the options mean on this machine: the events, the triggers and the filter. */
#ifndef CLI_RECORD_CHOICE_H
#define CLI_RECORD_CHOICE_H

#include "cli/record/options.h"
#include "recorder/setup.h"

struct choice {
	struct catalog catalog;
	struct probes *probes;	  /* or NULL */
	struct setup_config what; /* it points into this struct */
};

/* Borrows @options. @choice needs clearing even after a failure. */
bool choice_init(struct choice *choice, struct control *control,
		 const struct record_options *options, GPtrArray *warnings,
		 GError **error);
void choice_clear(struct choice *choice);

#endif
