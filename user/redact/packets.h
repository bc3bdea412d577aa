/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of all that a redacted trace may hold. */
#ifndef REDACT_PACKETS_H
#define REDACT_PACKETS_H

#include "redact/copier.h"

/* For a TracePacket. */
extern const struct rule packet_rules[];

#endif
