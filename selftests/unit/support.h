/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNIT_SUPPORT_H
#define UNIT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* Perfetto's schema has that name too. */
#define SourceLocation CMockaSourceLocation
#include <cmocka.h>
#undef SourceLocation
#include <glib.h>

/* A new folder, which scratch_remove() takes away with all that is in it. */
int scratch_make(void **folder);
int scratch_remove(void **folder);
#define SCRATCH_TEST(name) \
	cmocka_unit_test_setup_teardown(name, scratch_make, scratch_remove)
/* Makes the folders above it too. */
void put_file(const char *folder, const char *name, const char *text);

GBytes *read_back(int fd);

/* These read any message with nanopb's decoder, and fail on a malformed one. */
GPtrArray *field_bytes(GBytes *message, uint32_t field);
/* The varints of a field, packed or not. */
GArray *field_numbers(GBytes *message, uint32_t field);
/* The last, or 0. */
uint64_t field_number(GBytes *message, uint32_t field);
/* The only one, or NULL. */
GBytes *field_only(GBytes *message, uint32_t field);

void assert_bytes(GBytes *bytes, const char *text);

#endif
