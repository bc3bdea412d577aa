/* SPDX-License-Identifier: GPL-2.0-only */
/* Untrusted bytes, made fit for a terminal. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include "base/json.h"

/* Valid UTF-8 on one line, with no control character. */
char *printable(const char *bytes);
/* The columns that a printable text takes. */
int text_width(const char *text);
/* One printable line on standard error, after the program's name. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

void print_json(const json_t *value);

#endif
