// SPDX-License-Identifier: GPL-2.0-only

#include "service/sink.h"

#include "wire/writer.h"
#include "sources/callstacks.h"

#define LARGE_ID ((1ULL << 32) + 1)

struct sequence {
	struct sink sink;
	struct smb_writer *writer;
	struct interner *interner;
};

static struct sequence open_sequence(uint64_t first_id)
{
	struct sequence s = { .sink = sink_open(16, 4096) };

	s.writer =
		smb_writer_new(s.sink.arbiter, EMBEDDED_BUFFER, SMB_LAYOUT_1);
	s.interner = interner_new(s.writer);
	interner_count_from(s.interner, first_id);
	interner_reset(s.interner, true);
	return s;
}

static GPtrArray *close_sequence(struct sequence *s)
{
	interner_free(s->interner);
	smb_writer_flush(s->writer);
	smb_writer_free(s->writer);
	return sink_close(&s->sink);
}

static uint64_t use(struct sequence *s, enum interned_table table,
		    const char *text)
{
	uint64_t id;

	interner_packet_begin(s->interner, 1);
	id = interner_id(s->interner, table, text);
	interner_packet_end(s->interner);
	return id;
}

static void assert_defines(GBytes *packet, uint32_t table, uint64_t id,
			   const char *text)
{
	g_autoptr(GBytes)
		data = field_only(packet, TracePacket_interned_data_tag);
	g_autoptr(GBytes) entry = field_only(data, table);
	g_autoptr(GBytes) defined = field_only(entry, InternedString_str_tag);

	assert_int_equal(field_number(entry, InternedString_iid_tag), id);
	assert_bytes(defined, text);
}

static bool clears(GBytes *packet)
{
	return field_number(packet, TracePacket_sequence_flags_tag) &
	       TracePacket_SequenceFlags_SEQ_INCREMENTAL_STATE_CLEARED;
}

static void every_time_names_its_clock(void **state)
{
	struct sequence s = open_sequence(1);
	g_autoptr(GPtrArray) packets = NULL;
	g_autoptr(GBytes) defaults = NULL;

	smb_packet_begin_at(s.writer, 1);
	smb_packet_end(s.writer);
	packets = close_sequence(&s);

	defaults = field_only(packets->pdata[0],
			      TracePacket_trace_packet_defaults_tag);
	assert_int_equal(
		field_number(defaults,
			     TracePacketDefaults_timestamp_clock_id_tag),
		ClockSnapshot_Clock_BuiltinClocks_BOOTTIME);
	assert_int_equal(field_number(packets->pdata[1],
				      TracePacket_timestamp_clock_id_tag),
			 ClockSnapshot_Clock_BuiltinClocks_BOOTTIME);
}

static void defined_once_and_again_after_a_clear(void **state)
{
	struct sequence s = open_sequence(LARGE_ID);
	g_autoptr(GPtrArray) packets = NULL;

	assert_int_equal(use(&s, INTERNED_EVENT_NAMES, "one"), LARGE_ID);
	assert_int_equal(use(&s, INTERNED_EVENT_NAMES, "two"), LARGE_ID + 1);
	assert_int_equal(use(&s, INTERNED_EVENT_NAMES, "one"), LARGE_ID);
	assert_int_equal(use(&s, INTERNED_CATEGORIES, "two"), LARGE_ID);
	interner_reset(s.interner, false);
	assert_int_equal(use(&s, INTERNED_EVENT_NAMES, "two"), LARGE_ID);

	packets = close_sequence(&s);
	assert_int_equal(packets->len, 7);
	for (unsigned int i = 0; i < packets->len; i++)
		assert_int_equal(clears(packets->pdata[i]), i == 0 || i == 5);
	assert_defines(packets->pdata[2], InternedData_event_names_tag,
		       LARGE_ID + 1, "two");
	assert_null(
		field_only(packets->pdata[3], TracePacket_interned_data_tag));
	assert_defines(packets->pdata[4], InternedData_event_categories_tag,
		       LARGE_ID, "two");
	assert_defines(packets->pdata[6], InternedData_event_names_tag,
		       LARGE_ID, "two");
}

/* Returns how many KiB of new texts a table takes before it starts afresh. */
static unsigned int kib_until_trimmed(enum interned_table table)
{
	struct sequence s = open_sequence(1);
	uint64_t epoch = interner_epoch(s.interner);
	unsigned int kib = 0;
	char text[1025];

	while (!interner_trim(s.interner) && kib < 100000) {
		g_snprintf(text, sizeof(text), "%01024u", kib++);
		use(&s, table, text);
	}
	assert_int_not_equal(interner_epoch(s.interner), epoch);
	assert_int_equal(use(&s, table, text), 1);
	g_ptr_array_unref(close_sequence(&s));
	return kib;
}

static void memory_is_bounded(void **state)
{
	assert_in_range(kib_until_trimmed(INTERNED_EVENT_NAMES), 900, 1024);
	assert_in_range(kib_until_trimmed(INTERNED_FUNCTION_NAMES), 15000,
			16384);
}

static void write_sample(struct sequence *s, struct frame *inner,
			 struct frame *outer)
{
	g_autofree struct stack *stack = g_malloc0(stack_size(2));
	PerfSample sample = { SET(pid, 7), SET(tid, 7),
			      .has_callstack_iid = true };

	stack->frames[stack->depth++] = inner;
	stack->frames[stack->depth++] = outer;
	sample.callstack_iid = stack_intern(stack, s->interner);
	assert_true(sample.callstack_iid >= UINT32_MAX);

	interner_packet_begin(s->interner, 1000);
	smb_write_message(s->writer, TracePacket_perf_sample_tag,
			  PerfSample_fields, &sample);
	interner_packet_end(s->interner);
}

static void save(GPtrArray *packets, const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "trace", NULL);
	g_autoptr(GByteArray) file = g_byte_array_new();

	for (unsigned int i = 0; i < packets->len; i++) {
		size_t size;
		const void *data = g_bytes_get_data(packets->pdata[i], &size);
		uint8_t head[FIELD_MAX], *end;

		end = put_head(head, Trace_packet_tag, size);
		g_byte_array_append(file, head, end - head);
		g_byte_array_append(file, data, size);
	}
	assert_true(
		g_file_set_contents(path, (char *)file->data, file->len, NULL));
}

/* The ids cross 2^32, so one that is cut to 32 bits is 0, or is not found. */
static void the_importer_follows_large_ids(void **folder)
{
	char *argv[] = { getenv("TRACE_PROCESSOR"), "-q", "query", "trace",
			 NULL };
	g_autofree char *answer = NULL;
	g_autoptr(GPtrArray) packets = NULL;
	struct frame *outer, *inner;
	struct image *image;
	struct sequence s;

	if (!argv[0] || !*argv[0])
		skip();

	s = open_sequence(UINT32_MAX);
	image = image_new("/bin/shop", &(struct build_id){ 2, "\xab\xcd" });
	outer = frame_new(image, 16, "main");
	inner = frame_new(image, 32, "sell");
	write_sample(&s, outer, outer);
	write_sample(&s, inner, outer);
	frame_unref(outer);
	frame_unref(inner);
	image_unref(image);

	packets = close_sequence(&s);
	save(packets, *folder);
	put_file(
		*folder, "query",
		"select group_concat(f.name || ' ' || rel_pc || ' ' || m.name || ' ' || build_id)"
		" from perf_sample join stack_profile_callsite c on c.id = callsite_id"
		" join stack_profile_frame f on f.id = frame_id"
		" join stack_profile_mapping m on m.id = mapping");
	assert_true(
		g_spawn_sync(*folder, argv, NULL,
			     G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
			     NULL, NULL, &answer, NULL, NULL, NULL));
	assert_non_null(strstr(
		answer, "\"main 16 /bin/shop abcd,sell 32 /bin/shop abcd\""));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(the_importer_follows_large_ids,
						scratch_make, scratch_remove),
		cmocka_unit_test(every_time_names_its_clock),
		cmocka_unit_test(defined_once_and_again_after_a_clear),
		cmocka_unit_test(memory_is_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
