/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes a trace fit to share, by copying only what is known to be safe. */
#ifndef REDACT_REDACTOR_H
#define REDACT_REDACTOR_H

#include "wire/reader.h"

struct redactor;

/* Each has a random key of its own, so two give different stand-ins. */
struct redactor *redactor_new(void);
void redactor_free(struct redactor *redactor);

/*
 * Takes the bodies of TracePackets in the order of their file, and of one file after
 * another. Compressed packets must be unpacked first, or they are dropped. The result
 * lasts until the next call, and if its size is 0 the packet is to be left out.
 */
struct proto redactor_copy(struct redactor *redactor, struct proto packet);

/* One line that tells the user what is kept. */
const char *redactor_statement(void);

#endif
