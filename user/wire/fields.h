/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Strings and lists of any length in a decoded message. nanopb allocates only if
 * its packager chose so, and these stand in for its FT_POINTER. A file of options
 * gives a field the callback_datatype "char *" or one of the lists below, and its
 * message the callback_function "wire_field".
 */
#ifndef WIRE_FIELDS_H
#define WIRE_FIELDS_H

#include <pb.h>

struct wire_strings {
	char **items;
	size_t count;
	size_t room;
};

struct wire_numbers {
	uint32_t *items;
	size_t count;
	size_t room;
};

/* Decodes, or encodes if @in is NULL. Encoding fails on a list that is not empty. */
bool wire_field(pb_istream_t *in, pb_ostream_t *out, const pb_field_t *field);
/* Frees what wire_field() has decoded into @message. */
void wire_clear(const pb_msgdesc_t *type, void *message);

#endif
