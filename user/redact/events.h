/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules for the kernel's events, typed and generic. */
#ifndef REDACT_EVENTS_H
#define REDACT_EVENTS_H

#include "redact/copier.h"

/* Copies an FtraceEvent. */
field_rule copy_kernel_event;
/* Kept if it is known to be the kernel's. A probe is named after a program's function. */
text_rule text_event;

#endif
