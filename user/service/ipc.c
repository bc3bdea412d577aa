// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <glib-unix.h>
#include <ipc.pb.h>
#include <sys/socket.h>

#include "base/message.h"
#include "service/ipc.h"

#define LENGTH_SIZE sizeof(uint32_t)
/* With its length. */
#define FRAME_MAX (128U << 10)

struct ipc {
	int fd;
	int received_fd;
	const struct ipc_handlers *handlers;
	void *data;
	char *failure;

	uint32_t port;
	GHashTable *methods; /* ids by name */
	GHashTable *waiting; /* ipc_replied by request */
	uint64_t last_request;

	unsigned int write_watch;
	GByteArray *out;
	size_t out_sent;
	size_t in_size;
	uint8_t in[FRAME_MAX];
};

static gboolean on_failure(void *data)
{
	struct ipc *ipc = data;
	g_autofree char *why = g_strdup(ipc->failure);

	ipc->handlers->closed(ipc->data, why);
	return G_SOURCE_REMOVE;
}

static void remove_sources(struct ipc *ipc)
{
	while (g_source_remove_by_user_data(ipc))
		continue;
}

void ipc_fail(struct ipc *ipc, const char *format, ...)
{
	va_list arguments;

	if (ipc->failure)
		return;

	va_start(arguments, format);
	ipc->failure = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	/* Report it later, since the caller may be in the middle of a packet. */
	remove_sources(ipc);
	g_idle_add_full(G_PRIORITY_HIGH, on_failure, ipc, NULL);
}

/* The queue can hold megabytes, so it is compacted only when half has been sent. */
static void forget_sent(struct ipc *ipc, size_t size)
{
	ipc->out_sent += size;
	if (ipc->out_sent < ipc->out->len / 2)
		return;
	g_byte_array_remove_range(ipc->out, 0, ipc->out_sent);
	ipc->out_sent = 0;
}

static gboolean on_writable(int fd, GIOCondition condition, void *data)
{
	struct ipc *ipc = data;
	ssize_t sent = send(fd, ipc->out->data + ipc->out_sent,
			    ipc->out->len - ipc->out_sent, MSG_NOSIGNAL);

	if (sent >= 0)
		forget_sent(ipc, sent);
	else if (errno != EAGAIN && errno != EINTR)
		ipc_fail(ipc, "%s", g_strerror(errno));

	if (ipc->out->len && !ipc->failure)
		return G_SOURCE_CONTINUE;
	ipc->write_watch = 0;
	return G_SOURCE_REMOVE;
}

static void send_frame(struct ipc *ipc, IPCFrame *frame)
{
	size_t start = ipc->out->len;
	uint32_t length;

	frame->has_request_id = true;
	frame->request_id = ++ipc->last_request;
	g_byte_array_set_size(ipc->out, start + LENGTH_SIZE);
	wire_append(ipc->out, IPCFrame_fields, frame);

	g_assert(ipc->out->len - start <= FRAME_MAX);
	length = GUINT32_TO_LE(ipc->out->len - start - LENGTH_SIZE);
	memcpy(ipc->out->data + start, &length, LENGTH_SIZE);

	if (!ipc->write_watch && on_writable(ipc->fd, G_IO_OUT, ipc))
		ipc->write_watch =
			g_unix_fd_add(ipc->fd, G_IO_OUT, on_writable, ipc);
}

void ipc_call_encoded(struct ipc *ipc, const char *method,
		      const uint8_t *arguments, size_t size,
		      ipc_replied *replied)
{
	uint32_t id =
		GPOINTER_TO_UINT(g_hash_table_lookup(ipc->methods, method));
	g_autoptr(GBytes) bytes = g_bytes_new_static(arguments, size);
	IPCFrame frame = {
		.has_msg_invoke_method = true,
		.msg_invoke_method = { SET(service_id, ipc->port),
				       SET(method_id, id),
				       .args_proto = wire_from(bytes),
				       .has_drop_reply = !replied,
				       .drop_reply = true },
	};

	if (!id)
		ipc_fail(ipc, "it is too old to know %s", method);
	if (ipc->failure)
		return;

	send_frame(ipc, &frame);
	if (replied)
		g_hash_table_insert(ipc->waiting,
				    GSIZE_TO_POINTER(frame.request_id),
				    replied);
}

void ipc_call(struct ipc *ipc, const char *method, const pb_msgdesc_t *type,
	      const void *arguments, ipc_replied *replied)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();

	if (type)
		wire_append(bytes, type, arguments);
	ipc_call_encoded(ipc, method, bytes->data, bytes->len, replied);
}

static void clear_method(void *method)
{
	wire_clear(IPCFrame_BindServiceReply_MethodInfo_fields, method);
}

static void follow_binding(struct ipc *ipc,
			   const IPCFrame_BindServiceReply *reply,
			   const GArray *methods)
{
	if (!reply->success || g_hash_table_size(ipc->methods)) {
		ipc_fail(ipc, "that socket is for something else");
		return;
	}

	ipc->port = reply->service_id;
	for (unsigned int i = 0; i < methods->len; i++) {
		const IPCFrame_BindServiceReply_MethodInfo *method =
			&g_array_index(methods,
				       IPCFrame_BindServiceReply_MethodInfo, i);

		g_hash_table_insert(ipc->methods, g_strdup(method->name ?: ""),
				    GUINT_TO_POINTER(method->id));
	}
	ipc->handlers->bound(ipc->data);
}

static void follow_reply(struct ipc *ipc, const IPCFrame *frame, GBytes *reply)
{
	void *request = GSIZE_TO_POINTER(frame->request_id);
	ipc_replied *replied = g_hash_table_lookup(ipc->waiting, request);
	bool more = frame->msg_invoke_method_reply.has_more;

	if (!more)
		g_hash_table_remove(ipc->waiting, request);
	if (!frame->msg_invoke_method_reply.success)
		ipc_fail(ipc, "it refused a request");
	else if (replied)
		replied(ipc->data, reply, more);
}

static void follow_frame(struct ipc *ipc, const uint8_t *data, size_t size)
{
	g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
	g_autoptr(GArray) methods = g_array_new(
		FALSE, FALSE, sizeof(IPCFrame_BindServiceReply_MethodInfo));
	g_autoptr(GBytes) reply = NULL;
	IPCFrame frame = {
		.msg_bind_service_reply.methods = wire_into_array(methods),
		.msg_invoke_method_reply.reply_proto = wire_into(&reply),
	};

	g_array_set_clear_func(methods, clear_method);
	if (!wire_decode(bytes, IPCFrame_fields, &frame))
		ipc_fail(ipc, "it sent a malformed frame");
	else if (frame.has_msg_bind_service_reply)
		follow_binding(ipc, &frame.msg_bind_service_reply, methods);
	else
		follow_reply(ipc, &frame, reply);
	wire_clear(IPCFrame_fields, &frame);
}

static void follow_frames(struct ipc *ipc)
{
	size_t done = 0;

	while (!ipc->failure && ipc->in_size - done >= LENGTH_SIZE) {
		uint32_t length;

		memcpy(&length, ipc->in + done, LENGTH_SIZE);
		length = GUINT32_FROM_LE(length);
		if (length > FRAME_MAX - LENGTH_SIZE)
			ipc_fail(ipc, "it does not speak Perfetto's protocol");
		if (length > ipc->in_size - done - LENGTH_SIZE)
			break;

		follow_frame(ipc, ipc->in + done + LENGTH_SIZE, length);
		done += LENGTH_SIZE + length;
	}
	ipc->in_size -= done;
	memmove(ipc->in, ipc->in + done, ipc->in_size);
}

static gboolean on_readable(int fd, GIOCondition condition, void *data)
{
	struct ipc *ipc = data;
	int passed;
	ssize_t size = receive_with_fds(fd, ipc->in + ipc->in_size,
					FRAME_MAX - ipc->in_size, &passed, 1);

	if (passed >= 0) {
		if (ipc->received_fd >= 0)
			close(ipc->received_fd);
		ipc->received_fd = passed;
	}
	if (size > 0) {
		ipc->in_size += size;
		follow_frames(ipc);
	} else if (!size) {
		ipc_fail(ipc, "it hung up");
	} else if (errno != EAGAIN) {
		ipc_fail(ipc, "%s", g_strerror(errno));
	}
	return G_SOURCE_CONTINUE;
}

int ipc_take_fd(struct ipc *ipc)
{
	return g_steal_fd(&ipc->received_fd);
}

struct ipc *ipc_new(int fd, const char *port,
		    const struct ipc_handlers *handlers, void *data)
{
	struct ipc *ipc = g_new0(struct ipc, 1);

	ipc->fd = fd;
	ipc->received_fd = -1;
	ipc->handlers = handlers;
	ipc->data = data;
	ipc->methods =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	ipc->waiting = g_hash_table_new(NULL, NULL);
	ipc->out = g_byte_array_new();

	g_unix_fd_add(fd, G_IO_IN | G_IO_HUP | G_IO_ERR, on_readable, ipc);
	send_frame(ipc, &(IPCFrame){ .has_msg_bind_service = true,
				     .msg_bind_service = { (char *)port } });
	return ipc;
}

void ipc_free(struct ipc *ipc)
{
	remove_sources(ipc);
	close(ipc->fd);
	if (ipc->received_fd >= 0)
		close(ipc->received_fd);
	g_hash_table_unref(ipc->methods);
	g_hash_table_unref(ipc->waiting);
	g_byte_array_unref(ipc->out);
	g_free(ipc->failure);
	g_free(ipc);
}
