/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Remembers a number for each of some byte strings. It is asked for every long wait,
 * where a GHashTable would cost as much as the rest. If it is crowded, it forgets.
 */
#ifndef SOURCES_WAITS_KEYS_H
#define SOURCES_WAITS_KEYS_H

#include <stddef.h>
#include <stdint.h>

struct keys;

struct keys *keys_new(void);
void keys_free(struct keys *keys);
void keys_clear(struct keys *keys);

/*
 * Where the number is, which is 0 for a new key. That place lasts until the keys are
 * cleared. Keys of different kinds are never the same.
 */
uint32_t *keys_find(struct keys *keys, uint8_t kind, const void *key,
		    size_t size);

#endif
