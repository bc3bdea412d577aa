// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "base/spelling.h"

/* Levenshtein's. */
static size_t edits(const char *word, const char *name)
{
	size_t size = strlen(word);
	g_autofree size_t *row = g_new(size_t, size + 1);

	for (size_t i = 0; i <= size; i++)
		row[i] = i;

	for (; *name; name++) {
		size_t diagonal = row[0]++;

		for (size_t i = 1; i <= size; i++) {
			size_t change = diagonal + (word[i - 1] != *name);

			diagonal = row[i];
			row[i] = MIN(change, MIN(row[i], row[i - 1]) + 1);
		}
	}
	return row[size];
}

/* "switch" is far from "sched_switch" by edits, and yet means it. */
size_t spelling_distance(const char *word, const char *name)
{
	return strlen(word) > 3 && strstr(name, word) ? 1 : edits(word, name);
}
