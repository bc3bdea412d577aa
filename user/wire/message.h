/* SPDX-License-Identifier: GPL-2.0-only */
/* nanopb messages in memory, and fields too long for its own arrays of bytes. */
#ifndef WIRE_MESSAGE_H
#define WIRE_MESSAGE_H

#include <glib.h>
#include <pb_decode.h>

#include "wire/fields.h"

/* Callbacks for a field of bytes. What is decoded belongs to the caller. */
pb_callback_t wire_from(GBytes *bytes);
pb_callback_t wire_into(GBytes **bytes);
/* Appends a repeated field's messages, or its numbers as uint64_t. */
pb_callback_t wire_into_array(GArray *array);

void wire_append(GByteArray *to, const pb_msgdesc_t *type, const void *message);
/* NULL reads as empty. @message starts zeroed; after success, see wire_clear(). */
bool wire_decode(GBytes *from, const pb_msgdesc_t *type, void *message);
pb_istream_t wire_stream(GBytes *from);

#endif
