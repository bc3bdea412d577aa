/* SPDX-License-Identifier: GPL-2.0-only */
/* Hash functions for the keys that GLib has no good one for. */
#ifndef ANALYSIS_READ_HASH_H
#define ANALYSIS_READ_HASH_H

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* GLib's own hashes of 64 bits use only the low half. */
static inline guint hash_pointer(const void *key)
{
	return GPOINTER_TO_SIZE(key) * 0x9e3779b97f4a7c15 >> 32;
}

static inline guint hash_uint64(const void *key)
{
	return hash_pointer(GSIZE_TO_POINTER(*(const uint64_t *)key));
}

/* A last part of under four bytes is left out. */
static inline guint hash_words(const void *key, size_t size)
{
	uint64_t hash = 0;
	uint32_t word;

	for (size_t at = 0; at + sizeof(word) <= size; at += sizeof(word)) {
		memcpy(&word, (const char *)key + at, sizeof(word));
		hash = (hash + word) * 0x9e3779b97f4a7c15;
	}
	return hash >> 32;
}

/* Defines hash_NAME() and same_NAME(), for keys of @size bytes with no padding. */
#define DEFINE_KEY(name, size)                                    \
	static guint hash_##name(const void *key)                 \
	{                                                         \
		return hash_words(key, size);                     \
	}                                                         \
	static gboolean same_##name(const void *a, const void *b) \
	{                                                         \
		return !memcmp(a, b, size);                       \
	}

#endif
