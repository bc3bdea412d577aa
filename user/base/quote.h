/* SPDX-License-Identifier: GPL-2.0-only */
/* Any bytes as a string of C's, which stays on one line and reads back the same. */
#ifndef BASE_QUOTE_H
#define BASE_QUOTE_H

#include <glib.h>

/* Appends them between quotes. Printable UTF-8 is left as it is. */
void quote(GString *text, const char *bytes, size_t size);

#endif
