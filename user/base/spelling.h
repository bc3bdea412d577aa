/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds what a mistyped word was meant to be. */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include <stddef.h>

/* How many edits are between the two. A @word that is part of @name is one away. */
size_t spelling_distance(const char *word, const char *name);

#endif
