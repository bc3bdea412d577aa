// SPDX-License-Identifier: GPL-2.0-only
/* The client of traced, against the other end of a socket pair. */

#include <commit_data_request.pb.h>
#include <inttypes.h>
#include <ipc.pb.h>
#include <pb_encode.h>
#include <stdio.h>
#include <producer_port.pb.h>
#include <sys/socket.h>
#include <unistd.h>

#include "service/traced.h"
#include "smb/arbiter.h"
#include "smb/writer.h"
#include "support.h"

#define BUFFER 7
#define BLOB 1000

enum {
	INITIALIZE = 1,
	COMMANDS,
	COMMIT,
	REGISTER,
	UNREGISTER,
	SYNC
};

struct world {
	int fd;
	struct traced *traced;
	struct smb_arbiter *arbiter;
	bool connected;
	char *closed;
	uint64_t commands; /* the request that they answer */
	char obeyed[64];
};

static void on_connected(void *world)
{
	((struct world *)world)->connected = true;
}

static void on_closed(void *world, const char *why)
{
	((struct world *)world)->closed = g_strdup(why);
}

static void on_progress(void *world)
{
}

static void on_flush(void *world, uint64_t request, const uint64_t *instances,
		     size_t count)
{
	struct world *w = world;
	char *end = w->obeyed + sprintf(w->obeyed, "%" PRIu64 ":", request);

	for (size_t i = 0; i < count; i++)
		end += sprintf(end, " %" PRIu64, instances[i]);
}

static void on_clear(void *world, const uint64_t *instances, size_t count)
{
	on_flush(world, 0, instances, count);
}

static void settle(void)
{
	while (g_main_context_iteration(NULL, FALSE))
		continue;
}

/* A byte at a time, as a stream may deliver it. */
static void send_bytes(struct world *w, const void *data, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		assert_int_equal(write(w->fd, (const char *)data + i, 1), 1);
		settle();
	}
}

static void send_frame(struct world *w, const IPCFrame *frame)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();

	wire_append(bytes, IPCFrame_fields, frame);
	send_bytes(w, &bytes->len, sizeof(uint32_t));
	send_bytes(w, bytes->data, bytes->len);
}

static void reply(struct world *w, uint64_t request, bool success)
{
	send_frame(w, &(IPCFrame){ SET(request_id, request),
				   .has_msg_invoke_method_reply = true,
				   .msg_invoke_method_reply = {
					   SET(success, success) } });
}

static void reply_in_part(struct world *w, uint64_t request)
{
	send_frame(w, &(IPCFrame){ SET(request_id, request),
				   .has_msg_invoke_method_reply = true,
				   .msg_invoke_method_reply = {
					   SET(success, true),
					   SET(has_more, true) } });
}

static void receive_bytes(struct world *w, void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t part;

		settle();
		part = recv(w->fd, (char *)data + done, size - done,
			    MSG_DONTWAIT);
		assert_true(part > 0);
		done += part;
	}
}

struct call {
	uint64_t request;
	uint64_t method;
	GBytes *arguments;
};

static struct call receive(struct world *w)
{
	g_autoptr(GBytes) frame = NULL;
	g_autoptr(GBytes) call = NULL;
	uint32_t size;
	void *data;

	receive_bytes(w, &size, sizeof(size));
	data = g_malloc(size);
	receive_bytes(w, data, size);
	frame = g_bytes_new_take(data, size);
	call = field_only(frame, IPCFrame_msg_invoke_method_tag);
	if (!call)
		return (struct call){};

	return (struct call){
		field_number(frame, IPCFrame_request_id_tag),
		field_number(call, IPCFrame_InvokeMethod_method_id_tag),
		field_only(call, IPCFrame_InvokeMethod_args_proto_tag),
	};
}

static uint64_t expect(struct world *w, uint64_t method)
{
	struct call call = receive(w);

	assert_int_equal(call.method, method);
	g_bytes_unref(call.arguments);
	return call.request;
}

static bool encode_methods(pb_ostream_t *stream, const pb_field_t *field,
			   void *const *arg)
{
	IPCFrame_BindServiceReply_MethodInfo methods[] = {
		{ true, INITIALIZE, "InitializeConnection" },
		{ true, COMMANDS, "GetAsyncCommand" },
		{ true, COMMIT, "CommitData" },
		{ true, REGISTER, "RegisterTraceWriter" },
		{ true, UNREGISTER, "UnregisterTraceWriter" },
		{ true, SYNC, "Sync" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(methods); i++)
		if (!pb_encode_tag_for_field(stream, field) ||
		    !pb_encode_submessage(stream, field->submsg_desc,
					  &methods[i]))
			return false;
	return true;
}

static int bind_world(void **state)
{
	static const struct traced_handlers handlers = {
		.connected = on_connected,
		.closed = on_closed,
		.flush = on_flush,
		.clear = on_clear,
		.progress = on_progress,
	};
	struct world *w = *state = g_new0(struct world, 1);
	int fds[2];

	assert_false(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, fds));
	w->fd = fds[1];
	w->traced = traced_new(fds[0], "test", &handlers, w);
	w->arbiter = smb_arbiter_new(traced_service(w->traced));

	expect(w, 0);
	send_frame(w, &(IPCFrame){ .has_msg_bind_service_reply = true,
				   .msg_bind_service_reply = {
					   SET(success, true),
					   .methods.funcs.encode =
						   encode_methods } });
	return 0;
}

/* No memory is ever shared, so every chunk is a copy. */
static int connect_world(void **state)
{
	struct world *w;

	bind_world(state);
	w = *state;
	reply(w, expect(w, INITIALIZE), true);
	w->commands = expect(w, COMMANDS);
	assert_true(w->connected);
	return 0;
}

static int free_world(void **state)
{
	struct world *w = *state;

	smb_arbiter_free(w->arbiter);
	traced_free(w->traced);
	close(w->fd);
	g_free(w->closed);
	g_free(w);
	return 0;
}

static void write_blob(struct smb_writer *writer)
{
	static const char blob[3000];

	smb_packet_begin(writer);
	smb_message_begin(writer, BLOB);
	smb_write_bytes(writer, BLOB, blob, sizeof(blob));
	smb_message_end(writer);
	smb_packet_end(writer);
}

static void check_chunk(GBytes *commit, uint32_t id)
{
	g_autoptr(GBytes)
		move = field_only(commit, CommitCopyRequest_chunks_to_move_tag);
	g_autoptr(GBytes)
		chunk = field_only(move, CommitCopyRequest_Chunk_data_tag);
	const struct smb_chunk_header *header = g_bytes_get_data(chunk, NULL);

	assert_int_equal(
		field_number(move, CommitCopyRequest_Chunk_target_buffer_tag),
		BUFFER);
	assert_int_equal(header->id, id);
	assert_false(header->fragments & SMB_NEEDS_PATCHES);
}

static void a_deaf_service_congests_and_loses_nothing(void **state)
{
	struct world *w = *state;
	struct smb_writer *writer =
		smb_writer_new(w->arbiter, BUFFER, SMB_LAYOUT_1);
	uint32_t chunks = 0;
	uint64_t sync = 0;
	struct call call;

	for (int packets = 0; !smb_arbiter_congested(w->arbiter); packets++) {
		assert_in_range(packets, 0, 1000);
		write_blob(writer);
	}
	write_blob(writer);
	smb_writer_unbind(writer);
	smb_writer_free(writer);

	expect(w, REGISTER);
	do {
		call = receive(w);
		if (call.method == COMMIT)
			check_chunk(call.arguments, chunks++);
		else if (call.method == SYNC)
			sync = call.request;
		g_bytes_unref(call.arguments);
	} while (call.method != UNREGISTER);

	assert_true(chunks > 100 && smb_arbiter_congested(w->arbiter));
	reply(w, sync, true);
	assert_false(smb_arbiter_congested(w->arbiter));
}

static void writer_ids_go_round_those_in_use(void **state)
{
	struct world *w = *state;

	/* Calls are dropped from here on, which is faster than reading them. */
	reply(w, 0, false);
	assert_int_equal(smb_arbiter_add_writer(w->arbiter, BUFFER), 1);
	for (int id = 2; id <= SMB_WRITER_MAX; id++) {
		assert_int_equal(smb_arbiter_add_writer(w->arbiter, BUFFER),
				 id);
		smb_arbiter_remove_writer(w->arbiter, id);
	}
	assert_int_equal(smb_arbiter_add_writer(w->arbiter, BUFFER), 2);
}

static void a_writer_past_the_last_id_writes_nowhere(void **state)
{
	struct world *w = *state;
	struct smb_writer *writer;

	reply(w, 0, false);
	for (int id = 1; id <= SMB_WRITER_MAX; id++)
		smb_arbiter_add_writer(w->arbiter, BUFFER);
	writer = smb_writer_new(w->arbiter, BUFFER, SMB_LAYOUT_1);
	write_blob(writer);
	assert_int_equal(smb_writer_size(writer), 0);
	smb_writer_unbind(writer);
	smb_writer_free(writer);
}

static void only_its_last_reply_settles_a_sync(void **state)
{
	struct world *w = *state;
	uint64_t ticket = traced_sync(w->traced), request = expect(w, SYNC);

	reply_in_part(w, request);
	assert_false(traced_reached(w->traced, ticket));
	reply(w, request, true);
	assert_true(traced_reached(w->traced, ticket));
}

static void a_greeting_comes_only_once(void **state)
{
	struct world *w = *state;

	reply_in_part(w, expect(w, INITIALIZE));
	assert_false(w->connected);
	assert_string_equal(w->closed, "it sent a malformed greeting");
}

static const char *command(struct world *w, const char *bytes, size_t size)
{
	g_autoptr(GBytes) encoded = g_bytes_new_static(bytes, size);

	send_frame(w,
		   &(IPCFrame){ SET(request_id, w->commands),
				.has_msg_invoke_method_reply = true,
				.msg_invoke_method_reply = {
					SET(success, true), SET(has_more, true),
					.reply_proto = wire_from(encoded) } });
	return w->obeyed;
}

static void commands_name_their_instances(void **state)
{
	/* flush { data_source_ids: 5, [], [6, 1 << 32] request_id: 9 } */
	static const char flush[] =
		"\x2a\x0e\x08\x05\x0a\x00\x0a\x06\x06\x80\x80\x80\x80\x10\x10\x09";
	/* clear_incremental_state { data_source_ids: 4 } */
	static const char clear[] = "\x3a\x02\x08\x04";

	assert_string_equal(command(*state, flush, sizeof(flush) - 1),
			    "9: 5 6 4294967296");
	assert_string_equal(command(*state, clear, sizeof(clear) - 1), "0: 4");
}

static void a_hangup_is_told_from_the_main_loop(void **state)
{
	struct world *w = *state;

	shutdown(w->fd, SHUT_RDWR);
	traced_sync(w->traced);
	assert_null(w->closed);
	settle();
	assert_non_null(w->closed);
}

static void another_protocol_is_refused(void **state)
{
	struct world *w = *state;

	send_bytes(w, "HTTP", 4);
	assert_string_equal(w->closed, "it does not speak Perfetto's protocol");
}

static void a_malformed_frame_is_refused(void **state)
{
	struct world *w = *state;

	send_bytes(w, "\3\0\0\0\x32\x7f\1", 7);
	assert_string_equal(w->closed, "it sent a malformed frame");
}

#define TEST(name) \
	cmocka_unit_test_setup_teardown(name, connect_world, free_world)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_deaf_service_congests_and_loses_nothing),
		TEST(writer_ids_go_round_those_in_use),
		TEST(a_writer_past_the_last_id_writes_nowhere),
		TEST(only_its_last_reply_settles_a_sync),
		cmocka_unit_test_setup_teardown(a_greeting_comes_only_once,
						bind_world, free_world),
		TEST(commands_name_their_instances),
		TEST(a_hangup_is_told_from_the_main_loop),
		TEST(another_protocol_is_refused),
		TEST(a_malformed_frame_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
