/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The report on a trace that has just been written. Another process makes it, within
 * limits, so that a large trace cannot harm the recorder.
 */
#ifndef CLI_RECORD_READBACK_H
#define CLI_RECORD_READBACK_H

#include "base/json.h"

/* NULL if there is none. @beat is called every second or so during the wait, and may be NULL. */
json_t *report_on(const char *path, void (*beat)(void *data), void *data);

#endif
