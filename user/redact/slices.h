/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules for TrackEvents: the recorder's own keep their form, and no others do. */
#ifndef REDACT_SLICES_H
#define REDACT_SLICES_H

#include "redact/copier.h"

field_rule copy_track_event;
/* The name of an argument. */
text_rule text_note;

#endif
