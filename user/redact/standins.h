/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Stand-ins for names, paths and addresses. Under one key the same text always has
 * the same stand-in, and without the key a guess at the text cannot be checked.
 */
#ifndef REDACT_STANDINS_H
#define REDACT_STANDINS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A random one, which is never written anywhere. */
GHmac *key_new(void);

/* Appends to @out what may be shown of @text. An empty text stays empty. */
typedef void text_rule(const GHmac *key, GString *out, const char *text);

text_rule standin_name;
/* Folder by folder, so that what was below a path still is. */
text_rule standin_path;
/* As that, but its last part is kept. */
text_rule standin_program;
/* Of IPv4 or IPv6. Loopback and wildcard addresses are kept. */
text_rule standin_address;
text_rule standin_uuid;

typedef uint64_t number_rule(const GHmac *key, uint64_t number);

/* It keeps 0, and the place within an aligned 8 bytes, which futexes go by. */
number_rule standin_pointer;
/* In network order. It agrees with standin_address(). */
number_rule standin_ipv4;

/* Whether @text is one of @words, which have a space between them. */
bool is_one_of(const char *text, const char *words);

#endif
