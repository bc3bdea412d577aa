/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of the messages that Perfetto 58 has and protos/ lacks, by their fields. */
#ifndef WIRE_FOREIGN_H
#define WIRE_FOREIGN_H

#include <stdint.h>

/* Both return NULL for a field that is newer still. */
const char *foreign_event_name(uint32_t tag);
const char *foreign_packet_name(uint32_t tag);

#endif
