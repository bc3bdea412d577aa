/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules for what threads wait for. */
#ifndef REDACT_WAITS_H
#define REDACT_WAITS_H

#include "redact/copier.h"

/* Copies a WaitTable. */
field_rule copy_waits;

#endif
