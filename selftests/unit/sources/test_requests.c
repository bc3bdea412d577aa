// SPDX-License-Identifier: GPL-2.0-only
/* Block requests as slices, with more in flight than their table has slots. */

#include "service/sink.h"

#include "sources/slices/requests.h"

#define REQUESTS 3000
#define COMPLETED 2000
#define LATENCY_NS 1000000

static void follow(struct requests *requests, uint8_t type, unsigned int number,
		   uint64_t time)
{
	struct ringside_block_issue
		request = { .disk = "sda",
			    .request = {
				    .request =
					    0xffff888000000000 + number * 320,
				    .sector = number,
				    .bytes = 512,
				    .rwbs = "R",
			    } };

	requests_follow(requests, &(struct merged_record){ .data = &request,
							   .type = type,
							   .time = time });
}

static GPtrArray *record(void)
{
	struct sink sink = sink_open(4, 4096);
	struct smb_writer *writer =
		smb_writer_new(sink.arbiter, EMBEDDED_BUFFER, SMB_LAYOUT_1);
	struct tracks *tracks = tracks_new(writer);
	struct tasks *tasks = tasks_new();
	struct requests *requests = requests_new(tracks, tasks);

	tracks_restate(tracks, true);
	for (unsigned int i = 1; i <= REQUESTS; i++)
		follow(requests, RINGSIDE_REC_BLOCK_ISSUE, i, i);
	for (unsigned int i = 1; i <= COMPLETED; i++)
		follow(requests, RINGSIDE_REC_BLOCK_COMPLETE, i,
		       i + LATENCY_NS);
	requests_abandon(requests, 2 * LATENCY_NS);
	/* None of these is in flight any more. */
	for (unsigned int i = 1; i <= REQUESTS; i++)
		follow(requests, RINGSIDE_REC_BLOCK_COMPLETE, i,
		       3 * LATENCY_NS);

	requests_free(requests);
	tasks_free(tasks);
	tracks_free(tracks);
	smb_writer_flush(writer);
	smb_writer_free(writer);
	return sink_close(&sink);
}

static void each_slice_ends_once_with_its_own_request(void **state)
{
	g_autoptr(GHashTable) begun = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) packets = record();
	unsigned int ends = 0;

	for (unsigned int i = 0; i < packets->len; i++) {
		g_autoptr(GBytes) event = field_only(
			packets->pdata[i], TracePacket_track_event_tag);
		void *track, *start;
		size_t time;

		if (!event)
			continue;
		time = field_number(packets->pdata[i],
				    TracePacket_timestamp_tag);
		track = GSIZE_TO_POINTER(
			field_number(event, TrackEvent_track_uuid_tag));
		if (field_number(event, TrackEvent_type_tag) ==
		    TrackEvent_Type_TYPE_SLICE_BEGIN) {
			assert_true(g_hash_table_insert(
				begun, track, GSIZE_TO_POINTER(time)));
			continue;
		}

		assert_true(g_hash_table_steal_extended(begun, track, NULL,
							&start));
		assert_int_equal(time,
				 LATENCY_NS + (ends++ < COMPLETED ?
						       GPOINTER_TO_SIZE(start) :
						       LATENCY_NS));
	}
	assert_int_equal(ends, REQUESTS);
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_slice_ends_once_with_its_own_request),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
