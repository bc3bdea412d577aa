// SPDX-License-Identifier: GPL-2.0-only

#include <commit_data_request.pb.h>
#include <errno.h>
#include <producer_port.pb.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "service/ipc.h"
#include "service/traced.h"

#define SMB_SIZE_HINT (4U << 20)
#define PAGE_SIZE_MIN (4U << 10)
#define PAGE_SIZE_MAX (32U << 10)

/*
 * The service never says that it has freed a chunk. So chunks that find the
 * shared buffer full go through the socket, as all do if none is shared, and
 * this much may be on its way before the sources are told to wait.
 */
#define WINDOW_SIZE (512U << 10)

struct traced {
	struct service service;
	struct ipc *ipc;
	const char *name;
	const struct traced_handlers *handlers;
	void *data;
	bool copies_only;

	uint64_t syncs_sent;
	uint64_t syncs_back;

	size_t in_window;
	/* A ticket, or 0; reaching it takes that many bytes out of the window. */
	uint64_t window_ticket;
	size_t ticket_size;
};

static struct traced *traced_of(struct service *service)
{
	return (struct traced *)service;
}

/* Asks for a sync when the window is half full, so room is back before it runs out. */
static void slide_window(struct traced *t)
{
	if (t->window_ticket && traced_reached(t, t->window_ticket)) {
		t->in_window -= t->ticket_size;
		t->window_ticket = 0;
	}
	if (!t->window_ticket && t->in_window >= WINDOW_SIZE / 2) {
		t->ticket_size = t->in_window;
		t->window_ticket = traced_sync(t);
	}
}

static void on_synced(void *data, GBytes *reply, bool more)
{
	struct traced *t = data;

	t->syncs_back += !more;
	slide_window(t);
	t->handlers->progress(t->data);
}

uint64_t traced_sync(struct traced *t)
{
	ipc_call(t->ipc, "Sync", NULL, NULL, on_synced);
	return ++t->syncs_sent;
}

bool traced_reached(const struct traced *t, uint64_t ticket)
{
	return t->syncs_back >= ticket;
}

static void register_writer(struct service *service, uint16_t writer,
			    uint32_t buffer)
{
	ipc_call(traced_of(service)->ipc, "RegisterTraceWriter",
		 RegisterTraceWriterRequest_fields,
		 &(RegisterTraceWriterRequest){ SET(trace_writer_id, writer),
						SET(target_buffer, buffer) },
		 NULL);
}

static void unregister_writer(struct service *service, uint16_t writer)
{
	ipc_call(
		traced_of(service)->ipc, "UnregisterTraceWriter",
		UnregisterTraceWriterRequest_fields,
		&(UnregisterTraceWriterRequest){ SET(trace_writer_id, writer) },
		NULL);
}

static void commit(struct service *service, const uint8_t *request, size_t size)
{
	struct traced *t = traced_of(service);

	ipc_call_encoded(t->ipc, "CommitData", request, size, NULL);
	t->in_window += size;
	slide_window(t);
}

static void commit_copy(struct service *service, const void *chunk, size_t size,
			uint32_t buffer)
{
	g_autoptr(GBytes) bytes = g_bytes_new_static(chunk, size);
	g_autoptr(GByteArray) request = g_byte_array_sized_new(size + 32);

	wire_append(request, CommitCopyRequest_fields,
		    &(CommitCopyRequest){
			    .has_chunks_to_move = true,
			    .chunks_to_move = { SET(target_buffer, buffer),
						.data = wire_from(bytes) } });
	commit(service, request->data, request->len);
}

static bool congested(struct service *service)
{
	return traced_of(service)->in_window >= WINDOW_SIZE;
}

static void map_memory(struct traced *t, int fd, uint64_t page_size)
{
	struct stat file;
	void *base;

	if (t->service.smb.base || page_size < PAGE_SIZE_MIN ||
	    page_size > PAGE_SIZE_MAX || page_size % PAGE_SIZE_MIN) {
		ipc_fail(t->ipc, "its shared buffer makes no sense");
		return;
	}

	t->service.smb.page_size = page_size;
	if (t->copies_only)
		return;

	base = fstat(fd, &file) ?
		       MAP_FAILED :
		       mmap(NULL, file.st_size / page_size * page_size,
			    PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (base == MAP_FAILED)
		ipc_fail(t->ipc, "cannot map its shared buffer: %s",
			 g_strerror(errno));
	else
		t->service.smb = (struct smb){ base, file.st_size / page_size,
					       page_size };
}

static void setup_tracing(struct traced *t, uint32_t page_size_kb)
{
	int fd = ipc_take_fd(t->ipc);

	map_memory(t, fd, page_size_kb * 1024ULL);
	if (fd >= 0)
		close(fd);
}

static void obey(struct traced *t, const GetAsyncCommandResponse *c,
		 GBytes *config, const GArray *instances)
{
	const struct traced_handlers *on = t->handlers;
	const uint64_t *ids = (const uint64_t *)instances->data;

	if (c->has_setup_tracing)
		setup_tracing(t, c->setup_tracing.shared_buffer_page_size_kb);
	else if (c->has_setup_data_source)
		on->setup(t->data, c->setup_data_source.new_instance_id,
			  config);
	else if (c->has_start_data_source)
		on->start(t->data, c->start_data_source.new_instance_id);
	else if (c->has_stop_data_source)
		on->stop(t->data, c->stop_data_source.instance_id);
	else if (c->has_flush)
		on->flush(t->data, c->flush.request_id, ids, instances->len);
	else if (c->has_clear_incremental_state)
		on->clear(t->data, ids, instances->len);
	on->progress(t->data);
}

static void on_command(void *data, GBytes *reply, bool more)
{
	g_autoptr(GBytes) config = NULL;
	g_autoptr(GArray)
		instances = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	GetAsyncCommandResponse command = {
		.setup_data_source.config = wire_into(&config),
		.flush.data_source_ids = wire_into_array(instances),
		.clear_incremental_state.data_source_ids =
			wire_into_array(instances),
	};
	struct traced *t = data;

	if (wire_decode(reply, GetAsyncCommandResponse_fields, &command))
		obey(t, &command, config, instances);
	else
		ipc_fail(t->ipc, "it sent a malformed command");
}

static void on_initialized(void *data, GBytes *reply, bool more)
{
	InitializeConnectionResponse response = {};
	struct traced *t = data;

	if (more || !wire_decode(reply, InitializeConnectionResponse_fields,
				 &response)) {
		ipc_fail(t->ipc, "it sent a malformed greeting");
		return;
	}
	t->copies_only = response.use_shmem_emulation;

	/* First, as the service drops commands that nobody waits for. */
	ipc_call(t->ipc, "GetAsyncCommand", NULL, NULL, on_command);
	t->handlers->connected(t->data);
}

static void on_bound(void *data)
{
	struct traced *t = data;
	InitializeConnectionRequest request = {
		SET(shared_memory_page_size_hint_bytes, PAGE_SIZE_MAX),
		SET(shared_memory_size_hint_bytes, SMB_SIZE_HINT),
		.producer_name = (char *)t->name,
		/* A chunk's header is not kept true while it is written. */
		SET(smb_scraping_mode,
		    InitializeConnectionRequest_ProducerSMBScrapingMode_SMB_SCRAPING_DISABLED),
		.sdk_version = TRACED_SDK_NAME " " RINGSIDE_VERSION,
	};

	ipc_call(t->ipc, "InitializeConnection",
		 InitializeConnectionRequest_fields, &request, on_initialized);
}

static void on_closed(void *data, const char *why)
{
	struct traced *t = data;

	t->handlers->closed(t->data, why);
}

void traced_offer(struct traced *t, const char *name, uint64_t id)
{
	RegisterDataSourceRequest request = {
		.has_data_source_descriptor = true,
		.data_source_descriptor = { .name = (char *)name,
					    SET(will_notify_on_stop, true),
					    SET(will_notify_on_start, true),
					    SET(handles_incremental_state_clear,
						true),
					    SET(id, id) },
	};

	ipc_call(t->ipc, "RegisterDataSource", RegisterDataSourceRequest_fields,
		 &request, NULL);
}

void traced_started(struct traced *t, uint64_t instance)
{
	ipc_call(t->ipc, "NotifyDataSourceStarted",
		 NotifyDataSourceStartedRequest_fields,
		 &(NotifyDataSourceStartedRequest){
			 SET(data_source_id, instance) },
		 NULL);
}

void traced_stopped(struct traced *t, uint64_t instance)
{
	ipc_call(t->ipc, "NotifyDataSourceStopped",
		 NotifyDataSourceStoppedRequest_fields,
		 &(NotifyDataSourceStoppedRequest){
			 SET(data_source_id, instance) },
		 NULL);
}

struct service *traced_service(struct traced *t)
{
	return &t->service;
}

bool traced_shares_memory(const struct traced *t)
{
	return !t->copies_only;
}

struct traced *traced_new(int fd, const char *name,
			  const struct traced_handlers *handlers, void *data)
{
	static const struct ipc_handlers own = { on_bound, on_closed };
	struct traced *t = g_new(struct traced, 1);

	*t = (struct traced){
		.service = { .smb.page_size = PAGE_SIZE_MIN,
			     .register_writer = register_writer,
			     .unregister_writer = unregister_writer,
			     .commit = commit,
			     .commit_copy = commit_copy,
			     .congested = congested },
		.name = name,
		.handlers = handlers,
		.data = data,
	};
	t->ipc = ipc_new(fd, "ProducerPort", &own, t);
	return t;
}

void traced_free(struct traced *t)
{
	const struct smb *smb = &t->service.smb;

	ipc_free(t->ipc);
	if (smb->base)
		munmap(smb->base, (size_t)smb->pages * smb->page_size);
	g_free(t);
}
