// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "base/spread.h"
#include "sources/waits/keys.h"

#define SLOTS_BITS 12
#define PROBES_MAX 8
#define CHUNK_SIZE (64U << 10)

struct entry {
	uint64_t hash; /* it covers the kind */
	uint32_t size;
	uint32_t number;
	uint8_t key[];
};

struct keys {
	struct entry *slots[(1 << SLOTS_BITS) + PROBES_MAX];
	GPtrArray *filled; /* of those, the ones that are in use */
	GPtrArray *chunks; /* that the entries are cut from */
	size_t used;	   /* of the last chunk */
};

static void add_chunk(struct keys *keys, size_t size)
{
	g_ptr_array_add(keys->chunks, g_malloc(MAX(size, CHUNK_SIZE)));
	keys->used = 0;
}

struct keys *keys_new(void)
{
	struct keys *keys = g_new0(struct keys, 1);

	keys->filled = g_ptr_array_new();
	keys->chunks = g_ptr_array_new_with_free_func(g_free);
	add_chunk(keys, 0);
	return keys;
}

void keys_free(struct keys *keys)
{
	g_ptr_array_unref(keys->filled);
	g_ptr_array_unref(keys->chunks);
	g_free(keys);
}

void keys_clear(struct keys *keys)
{
	for (unsigned int i = 0; i < keys->filled->len; i++)
		*(struct entry **)keys->filled->pdata[i] = NULL;
	g_ptr_array_set_size(keys->filled, 0);
	g_ptr_array_set_size(keys->chunks, 1);
	keys->used = 0;
}

static inline uint64_t mix(uint64_t hash, const uint8_t *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return ((hash << 23 | hash >> 41) ^ word) * 0x9e3779b97f4a7c15;
}

/* Each step can be undone, so the same bytes of two kinds never hash alike. */
static uint64_t hash_of(uint8_t kind, const uint8_t *key, size_t size)
{
	uint64_t hash = kind;

	if (size < sizeof(hash)) {
		while (size--)
			hash = hash << 8 | key[size];
		return hash;
	}
	for (size_t at = 0; at + sizeof(hash) < size; at += sizeof(hash))
		hash = mix(hash, key + at);
	return mix(hash, key + size - sizeof(hash));
}

static G_NO_INLINE struct entry *add(struct keys *keys, struct entry **slot,
				     uint64_t hash, const void *key,
				     size_t size)
{
	size_t room = (sizeof(struct entry) + size + 7) & ~7UL;
	struct entry *entry;

	if (keys->used + room > CHUNK_SIZE)
		add_chunk(keys, room);
	entry = keys->chunks->pdata[keys->chunks->len - 1] + keys->used;
	keys->used += room;

	*entry = (struct entry){ hash, size, 0 };
	memcpy(entry->key, key, size);
	g_ptr_array_add(keys->filled, slot);
	return *slot = entry;
}

uint32_t *keys_find(struct keys *keys, uint8_t kind, const void *key,
		    size_t size)
{
	uint64_t hash = hash_of(kind, key, size);
	struct entry **slot = &keys->slots[spread(hash, SLOTS_BITS)];

	for (int i = 0; i < PROBES_MAX && *slot; i++, slot++)
		if ((*slot)->hash == hash && (*slot)->size == size &&
		    !memcmp((*slot)->key, key, size))
			return &(*slot)->number;
	return &add(keys, slot, hash, key, size)->number;
}
