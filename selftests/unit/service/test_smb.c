// SPDX-License-Identifier: GPL-2.0-only
/* The shared buffer's ABI, and packets through it in every layout. */

#include "smb/writer.h"
#include "service/sink.h"

/* Fields that mean nothing to the service. */
enum {
	NESTED = 1000,
	BLOB,
	NUMBER,
	ROOT
};

static void chunks_lie_where_perfetto_expects(void **state)
{
	static const uint32_t counts[] = { 1, 2, 4, 7, 14 };
	static const uint32_t sizes[][5] = {
		{ 4088, 2044, 1020, 584, 292 },
		{ 32760, 16380, 8188, 4680, 2340 },
	};

	for (int i = 0; i < 10; i++) {
		uint32_t page_size = i < 5 ? 4096 : 32768, index = 0;
		g_autofree uint32_t *page = g_malloc0(page_size);
		struct smb smb = { (uint8_t *)page, 1, page_size };
		uint32_t size = sizes[i / 5][i % 5], layout = i % 5 + 1;
		struct smb_chunk chunk;

		for (; smb_begin_write(&smb, 0, layout, &chunk); index++) {
			assert_ptr_equal(chunk.header,
					 smb.base + 8 + index * size);
			assert_int_equal(chunk.capacity, size - 8);
		}
		assert_int_equal(index, counts[i % 5]);
		assert_int_equal(*page,
				 layout << 28 | 0x05555555 >> (28 - 2 * index));
	}
}

static void a_chunk_goes_round_its_states(void **state)
{
	g_autofree uint32_t *page = g_malloc0(4096);
	struct smb smb = { (uint8_t *)page, 1, 4096 };
	struct smb_chunk chunk, other;

	assert_true(smb_begin_write(&smb, 0, SMB_LAYOUT_2, &chunk));
	assert_false(smb_begin_write(&smb, 0, SMB_LAYOUT_4, &other));
	assert_false(smb_begin_read(&smb, 0, 0, &other));
	chunk.header->id = 7;

	smb_end_write(&smb, &chunk);
	assert_int_equal(*page, 0x20000003);
	assert_false(smb_begin_read(&smb, 1, 0, &other));
	assert_false(smb_begin_read(&smb, 0, UINT32_MAX, &other));
	assert_true(smb_begin_read(&smb, 0, 0, &other));
	assert_int_equal(*page, 0x20000002);

	smb_end_read(&smb, &other);
	assert_int_equal(*page, 0);
	assert_int_equal(chunk.header->id, 0);

	*page = 0x70000003;
	assert_false(smb_begin_read(&smb, 0, 0, &other));
}

static GBytes *random_blob(GRand *random)
{
	size_t size =
		g_rand_int(random) % (1U << g_rand_int_range(random, 1, 14));
	uint8_t *data = g_malloc(size), byte = g_rand_int(random);

	for (size_t i = 0; i < size; i++)
		data[i] = byte += 37;
	return g_bytes_new_take(data, size);
}

/* Writes a random message; or, given @message, checks that it is that one. */
static void walk(GRand *random, int depth, struct smb_writer *writer,
		 GBytes *message)
{
	int children =
		depth < SMB_NESTING_MAX ? g_rand_int_range(random, 0, 3) : 0;
	uint64_t number = (uint64_t)g_rand_int(random)
			  << g_rand_int(random) % 33;
	g_autoptr(GBytes) blob = random_blob(random);
	g_autoptr(GPtrArray) nested = NULL;
	g_autoptr(GBytes) found = NULL;

	if (message) {
		found = field_only(message, BLOB);
		nested = field_bytes(message, NESTED);
		assert_true(g_bytes_equal(found, blob));
		assert_int_equal(field_number(message, NUMBER), number);
		assert_int_equal(nested->len, children);
		for (int i = 0; i < children; i++)
			walk(random, depth + 1, NULL, nested->pdata[i]);
		return;
	}

	smb_write_varint(writer, NUMBER, number);
	for (int i = 0; i < children; i++) {
		smb_message_begin(writer, NESTED);
		walk(random, depth + 1, writer, NULL);
		smb_message_end(writer);
	}
	smb_write_bytes(writer, BLOB, g_bytes_get_data(blob, NULL),
			g_bytes_get_size(blob));
}

static void round_trip(uint32_t seed)
{
	enum {
		WRITERS = 3,
		PACKETS = 30
	};
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	struct sink sink = sink_open(WRITERS + seed % 4, 4096U << seed % 3);
	struct smb_writer *writers[WRITERS];
	uint64_t last[WRITERS + 2] = {};
	g_autoptr(GPtrArray) packets = NULL;

	for (int i = 0; i < WRITERS; i++)
		writers[i] = smb_writer_new(sink.arbiter, EMBEDDED_BUFFER,
					    SMB_LAYOUT_1 + (seed + i) % 5);

	for (uint32_t root = seed * PACKETS + 1; root <= (seed + 1) * PACKETS;
	     root++) {
		g_autoptr(GRand) content = g_rand_new_with_seed(root);
		struct smb_writer *writer =
			writers[g_rand_int(random) % WRITERS];

		smb_packet_begin(writer);
		smb_write_varint(writer, ROOT, root);
		walk(content, 0, writer, NULL);
		smb_packet_end(writer);
		if (g_rand_int(random) % 8 == 0)
			smb_writer_flush(writer);
	}

	for (int i = 0; i < WRITERS; i++) {
		smb_writer_flush(writers[i]);
		smb_writer_free(writers[i]);
	}
	packets = sink_close(&sink);
	assert_int_equal(packets->len, PACKETS);
	assert_true(sink.stats.buffer_stats[0].patches_succeeded);

	for (int i = 0; i < PACKETS; i++) {
		uint64_t root = field_number(packets->pdata[i], ROOT);
		uint64_t sequence = field_number(
			packets->pdata[i],
			TracePacket_trusted_packet_sequence_id_tag);
		g_autoptr(GRand) content = g_rand_new_with_seed(root);

		assert_in_range(sequence, 2, WRITERS + 1);
		assert_true(root > last[sequence]);
		last[sequence] = root;
		walk(content, 0, NULL, packets->pdata[i]);
	}
}

static void any_packet_survives_splitting_and_patching(void **state)
{
	for (uint32_t seed = 0; seed < 60; seed++)
		round_trip(seed);
}

static void a_chunk_holds_at_most_1023_fragments(void **state)
{
	struct sink sink = sink_open(1, 32768);
	struct smb_writer *writer =
		smb_writer_new(sink.arbiter, EMBEDDED_BUFFER, SMB_LAYOUT_1);
	g_autoptr(GPtrArray) packets = NULL;

	for (int i = 0; i < 1024; i++) {
		smb_packet_begin(writer);
		smb_write_varint(writer, NUMBER, i);
		smb_packet_end(writer);
	}
	smb_writer_flush(writer);
	smb_writer_free(writer);

	packets = sink_close(&sink);
	assert_int_equal(packets->len, 1024);
	assert_int_equal(sink.stats.buffer_stats[0].chunks_written, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(chunks_lie_where_perfetto_expects),
		cmocka_unit_test(a_chunk_goes_round_its_states),
		cmocka_unit_test(any_packet_survives_splitting_and_patching),
		cmocka_unit_test(a_chunk_holds_at_most_1023_fragments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
