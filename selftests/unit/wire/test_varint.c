// SPDX-License-Identifier: GPL-2.0-only
/* Our own writer and reader, against nanopb's. */

#include "support.h"

#include <pb_decode.h>
#include <pb_encode.h>

#include "wire/reader.h"
#include "wire/writer.h"

typedef bool reader(struct proto *in, uint64_t *value);

/* Where @read stops, or NULL if it fails. */
static const uint8_t *end_of(reader *read, const uint8_t *start, size_t size,
			     uint64_t *value)
{
	struct proto in = { start, start + size };

	return read(&in, value) ? in.pos : NULL;
}

static bool skip_varint(struct proto *in, uint64_t *unused)
{
	return proto_skip(in, PB_WT_VARINT);
}

/* One that may be longer than it need be. */
static void check_loose(const uint8_t *start, const uint8_t *end,
			uint64_t value)
{
	pb_istream_t stream = pb_istream_from_buffer(start, end - start);
	uint64_t decoded;

	assert_true(pb_decode_varint(&stream, &decoded));
	assert_int_equal(decoded, value);
	assert_int_equal(stream.bytes_left, 0);
	assert_ptr_equal(end_of(proto_length, start, end - start, &decoded),
			 end);
	assert_int_equal(decoded, value);
}

static void check(uint64_t value)
{
	uint8_t theirs[VARINT_MAX] = {}, ours[VARINT_MAX];
	pb_ostream_t stream = pb_ostream_from_buffer(theirs, sizeof(theirs));
	uint64_t decoded;
	size_t size;

	assert_true(pb_encode_varint(&stream, value));
	size = stream.bytes_written;

	assert_ptr_equal(put_varint(ours, value), ours + size);
	assert_memory_equal(ours, theirs, size);

	memset(ours, 0xaa, sizeof(ours));
	assert_ptr_equal(put_wide_varint(ours, value), ours + size);
	assert_memory_equal(ours, theirs, size);

	assert_ptr_equal(end_of(proto_strict_varint, theirs, size, &decoded),
			 theirs + size);
	assert_int_equal(decoded, value);
	assert_null(end_of(proto_strict_varint, theirs, size - 1, &decoded));

	assert_ptr_equal(end_of(proto_varint, theirs, sizeof(theirs), &decoded),
			 theirs + size);
	assert_int_equal(decoded, value);

	assert_ptr_equal(end_of(skip_varint, theirs, sizeof(theirs), NULL),
			 theirs + size);
	assert_null(end_of(skip_varint, theirs, size - 1, NULL));

	check_loose(ours, put_delta(ours, value), value);
	if (value < 1 << 28) {
		put_padded(ours, value);
		check_loose(ours, ours + 4, value);
	}
}

static void every_length_agrees(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (unsigned int bit = 0; bit < 64; bit++) {
		check(1ULL << bit);
		check((1ULL << bit) - 1);
		for (int i = 0; i < 200; i++)
			check(((uint64_t)g_rand_int(random) << 32 |
			       g_rand_int(random)) >>
			      bit);
	}
	check(UINT64_MAX);
}

static void more_than_64_bits_are_refused(void **state)
{
	uint8_t bytes[VARINT_MAX + 1];
	uint64_t value;

	memset(bytes, 0x80, sizeof(bytes));
	bytes[VARINT_MAX] = 0;
	assert_null(end_of(proto_strict_varint, bytes, sizeof(bytes), &value));
	bytes[VARINT_MAX - 1] = 2;
	assert_null(end_of(proto_strict_varint, bytes, sizeof(bytes), &value));
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_length_agrees),
		cmocka_unit_test(more_than_64_bits_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
