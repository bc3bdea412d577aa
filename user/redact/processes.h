/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules for command lines, of which only the program's name is kept. */
#ifndef REDACT_PROCESSES_H
#define REDACT_PROCESSES_H

#include "redact/copier.h"

/* Copies a Process of a ProcessTree. */
field_rule copy_process;
/* The first word of a command line. */
text_rule text_program;
extern const struct rule thread_rules[];

#endif
