/* SPDX-License-Identifier: GPL-2.0-only */
/* Encodes and decodes whole messages in memory with nanopb. */
#ifndef WIRE_MESSAGE_H
#define WIRE_MESSAGE_H

#include <glib.h>
#include <pb_decode.h>

#include "wire/fields.h"

/* Sets an optional field, in the initialiser of a message. */
#define SET(field, value) .has_##field = true, .field = (value)

/* nanopb callbacks for bytes of any length. The caller frees what is decoded. */
pb_callback_t wire_from(GBytes *bytes);
pb_callback_t wire_into(GBytes **bytes);
/* Appends a repeated field's messages, or its numbers as uint64_t. */
pb_callback_t wire_into_array(GArray *array);

void wire_append(GByteArray *to, const pb_msgdesc_t *type, const void *message);
/* NULL reads as empty. Zero @message first, and call wire_clear() after success. */
bool wire_decode(GBytes *from, const pb_msgdesc_t *type, void *message);

#endif
