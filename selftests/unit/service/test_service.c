// SPDX-License-Identifier: GPL-2.0-only
/* The embedded service, against chunks and commits made by hand. */

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "smb/writer.h"
#include "service/sink.h"

#define WRITER 1

/* A fragment that holds timestamp = n, and its two halves. */
#define WHOLE(n) "\x02\x40" n
#define HEAD "\x01\x40"
#define TAIL(n) "\x01" n
/* A fragment with a four-byte string at offset 4, in field 16. */
#define PATCHABLE "\x07\x82\x01\x04????"

#define GIVE(sink, id, fragments, payload)                          \
	give(sink, WRITER, EMBEDDED_BUFFER, id, fragments, payload, \
	     sizeof(payload) - 1)

static struct sink open_sink(void)
{
	struct sink sink = sink_open(8, 4096);

	assert_int_equal(smb_arbiter_add_writer(sink.arbiter, EMBEDDED_BUFFER),
			 WRITER);
	return sink;
}

static void give(struct sink *sink, uint16_t writer, uint32_t buffer,
		 uint32_t id, uint16_t fragments, const void *payload,
		 size_t size)
{
	struct smb_chunk chunk;

	smb_arbiter_take(sink->arbiter, SMB_LAYOUT_14, &chunk);
	*chunk.header = (struct smb_chunk_header){ id, writer, fragments };
	memcpy(chunk.header->payload, payload, size);
	smb_arbiter_give(sink->arbiter, &chunk, chunk.capacity, buffer);
}

static void patch(struct sink *sink, uint32_t id, uint32_t offset,
		  const char *data, bool more)
{
	struct smb_patch request = { EMBEDDED_BUFFER, WRITER, id,
				     offset,	      {},     more };

	memcpy(request.data, data, sizeof(request.data));
	smb_arbiter_patch(sink->arbiter, &request);
}

/* Each packet's timestamp as a letter, after a ! if it follows a loss. */
static void expect(struct sink *sink, const char *letters)
{
	g_autoptr(GPtrArray) packets = sink_close(sink);
	g_autoptr(GString) seen = g_string_new(NULL);

	for (unsigned int i = 0; i < packets->len; i++) {
		GBytes *packet = packets->pdata[i];

		if (field_number(packet,
				 TracePacket_previous_packet_dropped_tag))
			g_string_append_c(seen, '!');
		g_string_append_c(
			seen, field_number(packet, TracePacket_timestamp_tag));
		assert_int_equal(field_number(packet,
					      TracePacket_trusted_uid_tag),
				 geteuid());
	}
	assert_string_equal(seen->str, letters);
}

static void chunks_are_read_in_order_of_id(void **state)
{
	struct sink sink = open_sink();

	GIVE(&sink, 1, 2 | SMB_FIRST_CONTINUES, TAIL("b") WHOLE("c"));
	smb_arbiter_commit(sink.arbiter, 0);
	GIVE(&sink, 0, 2 | SMB_LAST_CONTINUES, WHOLE("a") HEAD);
	GIVE(&sink, 0, 1, WHOLE("x"));
	GIVE(&sink, 3, 1, WHOLE("y"));

	expect(&sink, "abc");
	assert_int_equal(
		sink.stats.buffer_stats[0].chunks_committed_out_of_order, 1);
	assert_int_equal(sink.stats.buffer_stats[0].abi_violations, 1);
	assert_int_equal(sink.stats.buffer_stats[0].chunks_discarded, 1);
}

static void a_writer_needs_permission_for_the_buffer(void **state)
{
	struct sink sink = open_sink();
	uint16_t elsewhere = smb_arbiter_add_writer(sink.arbiter, 2);

	give(&sink, WRITER, 2, 0, 1, WHOLE("x"), 3);
	give(&sink, elsewhere, EMBEDDED_BUFFER, 0, 1, WHOLE("x"), 3);
	give(&sink, 99, EMBEDDED_BUFFER, 0, 1, WHOLE("x"), 3);
	smb_arbiter_patch(sink.arbiter,
			  &(struct smb_patch){ .buffer = 2, .writer = WRITER });
	GIVE(&sink, 0, 1, WHOLE("a"));

	expect(&sink, "a");
	assert_int_equal(sink.stats.chunks_discarded, 3);
	assert_int_equal(sink.stats.patches_discarded, 1);
}

static void a_chunk_waits_for_its_last_patch(void **state)
{
	struct sink sink = open_sink();
	const TraceStats_BufferStats *stats =
		embedded_stats(sink.service)->buffer_stats;
	g_autoptr(GPtrArray) packets = NULL;
	g_autoptr(GBytes) text = NULL;

	/* In the request that moves it, and then long after it has moved. */
	patch(&sink, 0, 4, "abcd", true);
	GIVE(&sink, 0, 1 | SMB_NEEDS_PATCHES, PATCHABLE);
	GIVE(&sink, 1, 1, WHOLE("a"));
	smb_arbiter_commit(sink.arbiter, 0);
	assert_int_equal(stats->patches_succeeded, 1);
	assert_int_equal(stats->chunks_read, 0);

	patch(&sink, 0, 6, "CDEF", false);
	packets = sink_close(&sink);
	assert_int_equal(packets->len, 2);
	text = field_only(packets->pdata[0], 16);
	assert_bytes(text, "abCD");
}

static void bad_patches_settle_nothing(void **state)
{
	/* For buffer 1, writer 1 and chunk 0: three bytes at offset 4. */
	static const char three[] = "\x12\x0f\x08\x01\x10\x01\x18\x00"
				    "\x22\x07\x08\x04\x12\x03xyz";
	struct sink sink = open_sink();

	GIVE(&sink, 0, 1 | SMB_NEEDS_PATCHES, PATCHABLE);
	patch(&sink, 0, 292 - 8 - 3, "over", false);
	patch(&sink, 0, UINT32_MAX, "wrap", false);
	patch(&sink, 5, 4, "none", false);
	smb_arbiter_commit(sink.arbiter, 0);
	sink.service->commit(sink.service, (const void *)three,
			     sizeof(three) - 1);

	expect(&sink, "");
	assert_int_equal(sink.stats.buffer_stats[0].patches_failed, 3);
	assert_int_equal(sink.stats.patches_discarded, 1);
}

static void forged_and_torn_packets_are_rejected(void **state)
{
	static const char *const forged[] = {
		"\x02\x18\x01",		/* trusted_uid */
		"\x02\x50\x01",		/* trusted_packet_sequence_id */
		"\x03\xf8\x04\x01",	/* trusted_pid */
		"\x04\x9a\x02\x01\x01", /* trace_stats */
		"\x03\x0a\x09\x01",	/* a length past the end */
		"\x01\x0b",		/* a group */
		"\x0c\x40\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01", /* 71 bits */
		"\x0b\xf8\xff\xff\xff\xff\xff\xff\xff\xff\x01\x01", /* a tag of 64 */
	};
	struct sink sink = open_sink();
	uint32_t id;

	for (id = 0; id < G_N_ELEMENTS(forged); id++)
		give(&sink, WRITER, EMBEDDED_BUFFER, id, 1, forged[id],
		     strlen(forged[id]));

	/* The check is of the packet, not of its fragments. */
	GIVE(&sink, id, 1 | SMB_LAST_CONTINUES, "\x01\x18");
	GIVE(&sink, id + 1, 2 | SMB_FIRST_CONTINUES, "\x01\x01" WHOLE("a"));

	expect(&sink, "!a");
	assert_int_equal(sink.stats.invalid_packets, G_N_ELEMENTS(forged) + 1);
}

static void a_malformed_chunk_costs_only_its_packets(void **state)
{
	struct sink sink = open_sink();

	GIVE(&sink, 0, 2, WHOLE("a") "\xff\x7f");
	GIVE(&sink, 1, 1, WHOLE("b"));
	GIVE(&sink, 2, 2 | SMB_FIRST_CONTINUES, TAIL("x") WHOLE("c"));
	GIVE(&sink, 3, 1 | SMB_LAST_CONTINUES, HEAD);
	GIVE(&sink, 4, 2, WHOLE("d") "\xff\xff\xff\x7f");
	GIVE(&sink, 5, 3, WHOLE("e") "\x00" WHOLE("f"));

	expect(&sink, "a!b!c!d!ef");
	assert_int_equal(sink.stats.buffer_stats[0].abi_violations, 3);
	assert_int_equal(sink.stats.buffer_stats[0].trace_writer_packet_loss,
			 1);
}

static void a_packet_past_the_limit_costs_only_itself(void **state)
{
	g_autofree void *blob = g_malloc0(17U << 20);
	struct sink sink = sink_open(4, 32768);
	struct smb_writer *writer =
		smb_writer_new(sink.arbiter, EMBEDDED_BUFFER, SMB_LAYOUT_1);

	smb_packet_begin(writer);
	smb_message_begin(writer, TracePacket_process_tree_tag);
	smb_write(writer, blob, 17U << 20);
	smb_message_end(writer);
	smb_packet_end(writer);

	smb_packet_begin(writer);
	smb_write_varint(writer, TracePacket_timestamp_tag, 'a');
	smb_packet_end(writer);
	smb_writer_flush(writer);
	smb_writer_free(writer);

	expect(&sink, "!a");
	assert_int_equal(sink.stats.invalid_packets, 1);
}

static void a_flush_id_settles_those_before_it(void **state)
{
	struct sink sink = open_sink();
	uint64_t second;

	embedded_request_flush(sink.service);
	second = embedded_request_flush(sink.service);
	embedded_request_flush(sink.service);
	smb_arbiter_commit(sink.arbiter, 99);
	assert_int_equal(embedded_stats(sink.service)->flushes_succeeded, 0);

	smb_arbiter_commit(sink.arbiter, second);
	wait_for_output(sink.output);
	assert_true(output_status(sink.output).written);

	expect(&sink, "");
	assert_int_equal(sink.stats.flushes_succeeded, 2);
	assert_int_equal(sink.stats.flushes_failed, 1);
}

static void random_chunks_give_only_valid_packets(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autoptr(GPtrArray) packets = NULL;
	struct sink sink = open_sink();
	uint8_t bytes[284];

	for (uint32_t id = 0; id < 5000; id++) {
		for (size_t i = 0; i < sizeof(bytes); i++)
			bytes[i] = g_rand_int(random) % (id % 2 ? 256 : 18);
		give(&sink, WRITER, EMBEDDED_BUFFER, id,
		     g_rand_int(random) & 0x0c0f, bytes, sizeof(bytes));
		if (id % 16 == 0) {
			smb_arbiter_commit(sink.arbiter, 0);
			sink.service->commit(sink.service, bytes, id % 40);
		}
	}

	packets = sink_close(&sink);
	assert_true(packets->len);
	for (unsigned int i = 0; i < packets->len; i++) {
		g_autoptr(GArray) ids = field_numbers(
			packets->pdata[i],
			TracePacket_trusted_packet_sequence_id_tag);

		assert_int_equal(ids->len, 1);
	}
}

static void a_full_disk_leaves_whole_packets(void **state)
{
	int fd = memfd_create("full", 0);
	struct output *output = output_new(fd, false);
	struct rlimit limit, small;
	struct output_status status;

	getrlimit(RLIMIT_FSIZE, &limit);
	small = (struct rlimit){ 1000, limit.rlim_max };
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &small);
	for (int i = 0; i < 300; i++)
		output_packet(output, "\x40\x01", 2, "\x40\x02", 2);
	output_flush(output);
	wait_for_output(output);
	setrlimit(RLIMIT_FSIZE, &limit);

	status = output_status(output);
	assert_int_equal(status.error, EFBIG);
	assert_int_equal(status.written, 1000 / 6 * 6);
	assert_int_equal(lseek(fd, 0, SEEK_END), status.written);
	output_free(output);
	close(fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(chunks_are_read_in_order_of_id),
		cmocka_unit_test(a_writer_needs_permission_for_the_buffer),
		cmocka_unit_test(a_chunk_waits_for_its_last_patch),
		cmocka_unit_test(bad_patches_settle_nothing),
		cmocka_unit_test(forged_and_torn_packets_are_rejected),
		cmocka_unit_test(a_malformed_chunk_costs_only_its_packets),
		cmocka_unit_test(a_packet_past_the_limit_costs_only_itself),
		cmocka_unit_test(a_flush_id_settles_those_before_it),
		cmocka_unit_test(random_chunks_give_only_valid_packets),
		cmocka_unit_test(a_full_disk_leaves_whole_packets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
