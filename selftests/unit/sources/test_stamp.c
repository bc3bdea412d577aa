// SPDX-License-Identifier: GPL-2.0-only
/* A stencil gives the event that its plan does, whatever came before. */

#include "service/sink.h"

#include "sources/events/bundle.h"
#include "sources/events/stamp.h"

#define FORMATS 200
#define RECORDS 100
#define RECORD_SIZE 256
#define TEXTS_AT 160

static const char *const switch_names[] = { "prev_pid",	  "prev_prio",
					    "prev_state", "next_pid",
					    "next_prio",  "prev_comm",
					    "next_comm" };

static int below(GRand *random, int limit)
{
	return g_rand_int_range(random, 0, limit);
}

/* Fills in all of @fields but the last, which stays empty. */
static void make_fields(GRand *random, struct field *fields)
{
	size_t offset = 8;

	for (size_t i = 0; i < G_N_ELEMENTS(switch_names); i++) {
		struct field *field = &fields[i];

		*field = (struct field){ switch_names[i], FIELD_NUMBER,
					 .offset = offset,
					 .size = 1 << below(random, 4),
					 .is_signed = below(random, 2) };
		if (g_str_has_suffix(field->name, "comm")) {
			field->kind = FIELD_TEXT;
			field->place = below(random, 3) ? PLACE_FIXED :
							  PLACE_ABSOLUTE;
			field->size = field->place != PLACE_FIXED ? 4 :
				      below(random, 4)		  ? 16 :
								    24;
		}
		offset += field->size;
	}
}

static void make_call(GRand *random, struct field *fields)
{
	size_t size = 1 << below(random, 4);

	fields[0] = (struct field){ "id", FIELD_NUMBER, .offset = 8, .size = 8,
				    .is_signed = true };
	fields[1] = (struct field){ "args",
				    FIELD_ARRAY,
				    .offset = 16,
				    .size = 6 * size,
				    .element_size = size,
				    .is_signed = below(random, 2) };
}

/* Most of a record stays as it was, as in a real stream. */
static void change(GRand *random, const struct field *fields, uint8_t *record)
{
	static const uint8_t bytes[] = { 0, 0, 1, 'a', 'b', 0x7f, 0x80, 0xff };

	for (int count = below(random, 24); count--;)
		record[below(random, RECORD_SIZE)] =
			bytes[below(random, sizeof(bytes))];
	for (; fields->name; fields++) {
		uint32_t location = below(random, 60) << 16 | TEXTS_AT;

		if (fields->place != PLACE_FIXED)
			memcpy(record + fields->offset, &location,
			       sizeof(location));
	}
}

/* Each event as its time, its tid and the bytes of its own message. */
static GString *describe(GPtrArray *packets, uint32_t tag)
{
	g_autoptr(GBytes) bundle =
		field_only(packets->pdata[0], TracePacket_ftrace_events_tag);
	g_autoptr(GPtrArray)
		events = field_bytes(bundle, FtraceEventBundle_event_tag);
	GString *all = g_string_new(NULL);

	assert_int_equal(events->len, RECORDS);
	for (unsigned int i = 0; i < events->len; i++) {
		g_autoptr(GBytes) body = field_only(events->pdata[i], tag);

		g_string_append_printf(
			all, "\n%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " ",
			field_number(events->pdata[i],
				     FtraceEvent_timestamp_tag),
			field_number(events->pdata[i], FtraceEvent_pid_tag));
		g_string_append_len(all, g_bytes_get_data(body, NULL),
				    (gssize)g_bytes_get_size(body));
	}
	return all;
}

/* Counts in @stamped those that the stencil took. If that is NULL, the plan takes all. */
static GString *encode(uint32_t seed, const char *name, int *stamped)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	struct field fields[G_N_ELEMENTS(switch_names) + 1] = {};
	struct sink sink = sink_open(16, 4096);
	struct encoder encoder = { .writer = smb_writer_new(sink.arbiter,
							    EMBEDDED_BUFFER,
							    SMB_LAYOUT_1) };
	struct origin origin = { .time = 1 };
	g_autoptr(GPtrArray) packets = NULL;
	g_autofree struct plan *plan = NULL;
	uint8_t record[RECORD_SIZE];

	memset(record, seed % 2 ? 'x' : 0, sizeof(record));
	(strcmp(name, "sys_enter") ? make_fields : make_call)(random, fields);
	plan = plan_new(name, &(struct format){ .fields = fields });

	bundle_begin(encoder.writer, 0, 0, 0);
	for (int i = 0; i < RECORDS; i++) {
		struct raw raw = { record,
				   below(random, 20) ? RECORD_SIZE :
						       below(random, 80),
				   0 };

		change(random, fields, record);
		origin.time += 1ULL << below(random, i / 2 + 10);
		origin.tid = g_rand_int(random) >> below(random, 32);
		if (stamped && stamp(&encoder, &plan->stencil, raw, origin.time,
				     origin.tid))
			++*stamped;
		else
			encoder_write(&encoder, plan, &raw, &origin);
	}
	bundle_end(encoder.writer);
	smb_writer_flush(encoder.writer);
	smb_writer_free(encoder.writer);
	packets = sink_close(&sink);

	assert_int_equal(plan->tag == FtraceEvent_generic_tag, *name == 'x');
	return describe(packets, plan->tag);
}

static void compare(const char *name)
{
	int stamped = 0;

	for (uint32_t seed = 0; seed < FORMATS; seed++) {
		g_autoptr(GString) expected = encode(seed, name, NULL);
		g_autoptr(GString) found = encode(seed, name, &stamped);

		assert_int_equal(found->len, expected->len);
		assert_memory_equal(found->str, expected->str, found->len);
	}
	assert_in_range(stamped, FORMATS * RECORDS / 2, FORMATS * RECORDS - 1);
}

static void typed_events(void **state)
{
	compare("sched_switch");
}

static void typed_lists(void **state)
{
	compare("sys_enter");
}

static void generic_events(void **state)
{
	compare("x");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(typed_events),
		cmocka_unit_test(typed_lists),
		cmocka_unit_test(generic_events),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
