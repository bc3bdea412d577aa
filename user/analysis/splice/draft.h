/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds a protobuf message in a growing array, mostly from the fields of another. */
#ifndef ANALYSIS_SPLICE_DRAFT_H
#define ANALYSIS_SPLICE_DRAFT_H

#include <glib.h>

#include "wire/reader.h"

GByteArray *draft_new(void);

static inline GByteArray *draft_clear(GByteArray *draft)
{
	return g_byte_array_set_size(draft, 0);
}

/* Valid until the draft next changes. */
static inline struct proto draft_done(const GByteArray *draft)
{
	return (struct proto){ draft->data, draft->data + draft->len };
}

void draft_varint(GByteArray *draft, uint64_t value);
void draft_number(GByteArray *draft, uint32_t tag, uint64_t value);
/* These two add nothing for what is absent. */
void draft_bytes(GByteArray *draft, uint32_t tag, struct proto bytes);
void draft_text(GByteArray *draft, uint32_t tag, const char *text);

/* What is added between these two is a nested message. */
size_t draft_open(GByteArray *draft, uint32_t tag);
void draft_close(GByteArray *draft, size_t opened);

/* Copies the fields of @message, but for those with the given tags. */
#define draft_without(draft, message, ...) \
	draft_copy(draft, message, (const uint32_t[]){ __VA_ARGS__, 0 })
void draft_copy(GByteArray *draft, struct proto message,
		const uint32_t *left_out);

/* @tags ends with a 0. */
static inline bool tags_have(const uint32_t *tags, uint32_t tag)
{
	while (*tags && *tags != tag)
		tags++;
	return *tags;
}

static inline struct proto proto_of_text(const char *text)
{
	return (struct proto){ (const uint8_t *)text,
			       (const uint8_t *)text + strlen(text) };
}

static inline bool proto_is_text(struct proto bytes, const char *text)
{
	return bytes.pos && proto_size(bytes) == strlen(text) &&
	       !memcmp(bytes.pos, text, strlen(text));
}

#endif
