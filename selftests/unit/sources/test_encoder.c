// SPDX-License-Identifier: GPL-2.0-only
/* From a tracefs format and a raw record to an event. */

#include <inttypes.h>

#include "service/sink.h"

#include "sources/events/bundle.h"
#include "sources/events/encoder.h"
#include "sources/events/markers.h"

#define HEAD                        \
	"name: x\nID: 7\nformat:\n" \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
#define LINE(declaration, offset, size, is_signed)                   \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size \
	";\tsigned:" #is_signed ";\n"

/* clang-format off */
static const char every_shape[] = HEAD
	LINE("short small", 2, 2, 1)
	LINE("char comm[4]", 4, 4, 0)
	LINE("__data_loc char[] far", 8, 4, 0)
	LINE("__rel_loc char[] near", 12, 4, 0)
	LINE("__data_loc u16[] list", 16, 4, 0)
	LINE("s8 pair[2]", 20, 2, 1)
	LINE("dev_t dev", 24, 4, 0)
	LINE("const char * copied", 32, 8, 0)
	LINE("const char * user", 40, 8, 0)
	"\nprint fmt: \"%s\", not C at all(\n";

static const uint8_t every_shape_record[] =
	"\x07\0\xfe\xff" "abcd" "\x30\0\x03\0" "\x23\0\x03\0" "\x36\0\x04\0" "\x01\xff\0\0"
	"\x03\0\x80\0" "\0\0\0\0" "\x09\0\0\0\0\0\0\0" "\x05\0\0\0\0\0\0\0"
	"hi\0" "yo\0" "\x01\0\0\x01"
	"\x20\0" "text";
#define EVERY_SHAPE_SIZE 58
/* clang-format on */

/* Returns the event's own message, which must be field @tag of it. */
static GBytes *encode(const char *folder, const char *name, const char *text,
		      const struct raw *raw, uint32_t tag)
{
	struct sink sink = sink_open(4, 4096);
	struct encoder encoder = { .writer = smb_writer_new(sink.arbiter,
							    EMBEDDED_BUFFER,
							    SMB_LAYOUT_14) };
	g_autofree struct format *format = NULL;
	g_autofree struct plan *plan = NULL;
	g_autoptr(GPtrArray) packets = NULL;
	g_autoptr(GBytes) bundle = NULL;
	g_autoptr(GBytes) event = NULL;

	put_file(folder, "format", text);
	format = format_read(folder, NULL);
	assert_non_null(format);
	plan = plan_new(name, format);

	bundle_begin(encoder.writer, 3, 0, 0);
	encoder_write(&encoder, plan, raw, &(struct origin){ 1000, 42, 3 });
	bundle_end(encoder.writer);
	smb_writer_flush(encoder.writer);
	smb_writer_free(encoder.writer);
	packets = sink_close(&sink);

	bundle = field_only(packets->pdata[0], TracePacket_ftrace_events_tag);
	event = field_only(bundle, FtraceEventBundle_event_tag);
	assert_int_equal(field_number(event, FtraceEvent_timestamp_tag), 1000);
	assert_int_equal(field_number(event, FtraceEvent_pid_tag), 42);
	return field_only(event, tag);
}

static void append_bytes(GString *to, GBytes *bytes)
{
	g_string_append_len(to, g_bytes_get_data(bytes, NULL),
			    (gssize)g_bytes_get_size(bytes));
}

static char *describe_generic(GBytes *event)
{
	g_autoptr(GPtrArray)
		fields = field_bytes(event, GenericFtraceEvent_field_tag);
	GString *all = g_string_new(NULL);

	for (unsigned int i = 0; i < fields->len; i++) {
		GBytes *field = fields->pdata[i];
		g_autoptr(GBytes) name =
			field_only(field, GenericFtraceEvent_Field_name_tag);
		g_autoptr(GBytes) text = field_only(
			field, GenericFtraceEvent_Field_str_value_tag);

		append_bytes(g_string_append_c(all, ' '), name);
		g_string_append_c(all, '=');
		if (text)
			append_bytes(all, text);
		else
			g_string_append_printf(
				all, "%" PRId64,
				(int64_t)(field_number(
						  field,
						  GenericFtraceEvent_Field_int_value_tag) |
					  field_number(
						  field,
						  GenericFtraceEvent_Field_uint_value_tag)));
	}
	return g_string_free(all, FALSE);
}

static void generic_fields_of_every_shape(void **state)
{
	struct raw raw = { every_shape_record, EVERY_SHAPE_SIZE,
			   sizeof(every_shape_record) - EVERY_SHAPE_SIZE };
	g_autoptr(GBytes) event =
		encode(*state, "x", every_shape, &raw, FtraceEvent_generic_tag);
	g_autofree char *text = describe_generic(event);

	assert_string_equal(
		text,
		" small=-2 comm=abcd far=hi near=yo list=[1,256] pair=[1,-1] dev=2051 copied=text user=5");
}

static void a_typed_event_whatever_the_order_and_width(void **state)
{
	const char *format = HEAD LINE("char path[8]", 2, 8, 0)
		LINE("u8 level", 10, 1, 0) LINE("u64 id", 11, 8, 0)
			LINE("int unheard_of", 19, 4, 1) "\nprint fmt: \"\"\n";
	const uint8_t record[] =
		"\x07\0/a/bc\0\0\0\x02\xff\xff\xff\xff\x01\0\0\0\0\0\0";
	g_autoptr(GBytes)
		event = encode(*state, "cgroup_mkdir", format,
			       &(struct raw){ record, sizeof(record), 0 },
			       FtraceEvent_cgroup_mkdir_tag);
	g_autoptr(GBytes)
		name = field_only(event, CgroupMkdirFtraceEvent_cname_tag);
	g_autoptr(GArray)
		root = field_numbers(event, CgroupMkdirFtraceEvent_root_tag);

	assert_bytes(name, "bc");
	assert_int_equal(field_number(event, CgroupMkdirFtraceEvent_level_tag),
			 2);
	assert_int_equal(field_number(event, CgroupMkdirFtraceEvent_id_tag),
			 -1);
	assert_int_equal(root->len, 0);
}

static void a_print_format_that_cannot_be_parsed(void **state)
{
	const char *format = HEAD LINE("void * shrink", 2, 8, 0)
		LINE("__data_loc unsigned int[] lengths", 10, 4,
		     0) "\nprint fmt: \"%pS\", not C(\n";
	const uint8_t record[] =
		"\x07\0\1\2\3\4\xff\xff\xff\xff\x0e\0\4\0\0\x10\0";
	struct raw raw = { record, sizeof(record), 0 };
	g_autoptr(GBytes)
		typed = encode(*state, "mm_shrink_slab_start", format, &raw,
			       FtraceEvent_mm_shrink_slab_start_tag);
	g_autoptr(GBytes) generic =
		encode(*state, "x", format, &raw, FtraceEvent_generic_tag);
	g_autofree char *text = describe_generic(generic);

	/* With no symbols, the interned name is none, and never the address. */
	assert_int_equal(field_number(typed,
				      MmShrinkSlabStartFtraceEvent_shrink_tag),
			 0);
	assert_true(g_str_has_suffix(text, " lengths=[4096]"));
}

static void an_event_that_shares_only_a_name_is_generic(void **state)
{
	struct raw raw = { every_shape_record, EVERY_SHAPE_SIZE, 0 };
	g_autoptr(GBytes) event = encode(*state, "kvm_exit", every_shape, &raw,
					 FtraceEvent_generic_tag);

	assert_non_null(event);
}

/* The sanitisers watch the reads, and the decoder the lengths. */
static void random_records_give_whole_events(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 200; round++) {
		size_t size = g_rand_int_range(random, 1, 100);
		size_t split = g_rand_int_range(random, 0, (int)size + 1);
		g_autofree uint8_t *record = g_malloc(size);
		g_autoptr(GPtrArray) fields = NULL;
		g_autoptr(GBytes) event = NULL;

		for (size_t i = 0; i < size; i++)
			record[i] = g_rand_int_range(random, 0, 3) ?
					    g_rand_int_range(random, 0, 64) :
					    0;
		event = encode(*state, "x", every_shape,
			       &(struct raw){ record, split, size - split },
			       FtraceEvent_generic_tag);
		fields = field_bytes(event, GenericFtraceEvent_field_tag);
		assert_int_equal(fields->len, 9);
	}
}

static void markers(void **state)
{
	static const char *const cases[][2] = {
		{ "B|5|work\n", "B|900|work\n" },
		{ "C|77|depth|3", "C|77|depth|3" },
		{ "E|5\n", "E|900\n" },
		{ "E\n", "E\n" },
		{ "B|five|work", "I|900|B\u00a6five\u00a6work" },
		{ "T|5|step", "I|900|T\u00a65\u00a6step" },
		{ "Begin", "I|900|Begin" },
		{ "", "I|900|(empty)" },
		{ "\n", "I|900|(empty)" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *text = marker_text(cases[i][0], 900, 5);

		assert_string_equal(text, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(generic_fields_of_every_shape),
		cmocka_unit_test(a_typed_event_whatever_the_order_and_width),
		cmocka_unit_test(a_print_format_that_cannot_be_parsed),
		cmocka_unit_test(an_event_that_shares_only_a_name_is_generic),
		cmocka_unit_test(random_records_give_whole_events),
		cmocka_unit_test(markers),
	};

	return cmocka_run_group_tests(tests, scratch_make, scratch_remove);
}
