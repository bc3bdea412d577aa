/* SPDX-License-Identifier: GPL-2.0-only */
/* Knows other formats by their first bytes, so that such a file is refused by name. */
#ifndef ANALYSIS_READ_FORMATS_H
#define ANALYSIS_READ_FORMATS_H

#include "wire/reader.h"

/* Both return such as "a tar archive; unpack it first", or NULL. */
const char *other_format(struct proto start);
/* Only those that begin as a trace does. */
const char *other_message(struct proto start);

#endif
