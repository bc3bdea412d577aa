// SPDX-License-Identifier: GPL-2.0-only

#include <consumer_port.pb.h>

#include "base/files.h"
#include "producer/conflicts.h"
#include "service/dial.h"
#include "service/ipc.h"
#include "service/traced.h"

#define PATIENCE_MS 2000

struct conflicts {
	const char *socket;
	uint64_t own;
	enum source_kind kind;
	conflicts_answer *answer;
	void *data;

	struct ipc *ipc; /* or NULL */
	GByteArray *state;
	unsigned int timeout; /* a source's id, while a question is open */
	bool search;
};

/* The lists of a TracingServiceState. */
struct service_state {
	GArray *producers;
	GArray *sources;
};

static const char *program_for(enum source_kind kind)
{
	return kind == SOURCE_PERF ? "traced_perf" : "traced_probes";
}

static const TracingServiceState_DataSource *
source_at(const struct service_state *state, unsigned int i)
{
	return &g_array_index(state->sources, TracingServiceState_DataSource,
			      i);
}

static const TracingServiceState_Producer *
owner_of(const struct service_state *state,
	 const TracingServiceState_DataSource *source)
{
	const TracingServiceState_Producer *all =
		(void *)state->producers->data;

	for (unsigned int i = 0; i < state->producers->len; i++)
		if (all[i].id == source->producer_id)
			return &all[i];
	return NULL;
}

static bool is_ringside(const TracingServiceState_Producer *producer)
{
	return g_str_has_prefix(producer->sdk_version ?: "", TRACED_SDK_NAME);
}

static char *find_other(const struct service_state *state,
			const TracingServiceState_Producer *us,
			enum source_kind kind)
{
	for (unsigned int i = 0; i < state->sources->len; i++) {
		const TracingServiceState_DataSource *source =
			source_at(state, i);
		const TracingServiceState_Producer *other =
			owner_of(state, source);

		if (!other || other->machine_id != us->machine_id ||
		    g_strcmp0(source->ds_descriptor.name, source_name(kind)))
			continue;
		if (!is_ringside(other))
			return g_strdup_printf("%s (pid %d)", program_for(kind),
					       other->pid);
		/* Of two of us, the later gives way. */
		if (other->id < us->id)
			return g_strdup_printf(
				"another ringside producer (pid %d)",
				other->pid);
	}
	return NULL;
}

static void clear_producer(void *producer)
{
	wire_clear(TracingServiceState_Producer_fields, producer);
}

static void clear_source(void *source)
{
	wire_clear(TracingServiceState_DataSource_fields, source);
}

bool conflicts_in_state(GBytes *encoded, uint64_t own, enum source_kind kind,
			char **other)
{
	g_autoptr(GArray) producers =
		g_array_new(FALSE, FALSE, sizeof(TracingServiceState_Producer));
	g_autoptr(GArray) sources = g_array_new(
		FALSE, FALSE, sizeof(TracingServiceState_DataSource));
	const struct service_state state = { producers, sources };
	QueryServiceStateResponse response = {
		.service_state.producers = wire_into_array(producers),
		.service_state.data_sources = wire_into_array(sources),
	};
	const TracingServiceState_Producer *us = NULL;

	g_array_set_clear_func(producers, clear_producer);
	g_array_set_clear_func(sources, clear_source);
	if (!wire_decode(encoded, QueryServiceStateResponse_fields, &response))
		return false;

	for (unsigned int i = 0; i < sources->len; i++)
		if (source_at(&state, i)->ds_descriptor.id == own)
			us = owner_of(&state, source_at(&state, i));
	if (us)
		*other = find_other(&state, us, kind);
	return us;
}

static bool is_program(const char *folder, const char *program)
{
	g_autofree char *comm = read_text(folder, "comm");
	g_autofree char *path = NULL;
	g_autofree char *words = NULL;
	size_t size;

	/* The name first: reading a command line can wait for a stuck task. */
	if (g_strcmp0(comm, "tracebox"))
		return !g_strcmp0(comm, program);

	path = g_build_filename(folder, "cmdline", NULL);
	return g_file_get_contents(path, &words, &size, NULL) &&
	       strlen(words) < size &&
	       !strcmp(words + strlen(words) + 1, program);
}

char *conflicts_in_processes(const char *proc, enum source_kind kind)
{
	g_autoptr(GDir) all = g_dir_open(proc, 0, NULL);
	const char *pid;

	while (all && (pid = g_dir_read_name(all))) {
		g_autofree char *folder = g_build_filename(proc, pid, NULL);

		if (g_ascii_isdigit(*pid) &&
		    is_program(folder, program_for(kind)))
			return g_strdup_printf("%s (pid %s)", program_for(kind),
					       pid);
	}
	return NULL;
}

static void conclude(struct conflicts *r, bool ask_processes, char *other)
{
	g_clear_handle_id(&r->timeout, g_source_remove);
	g_byte_array_set_size(r->state, 0);
	if (ask_processes && r->search)
		other = conflicts_in_processes("/proc", r->kind);
	r->search = false;
	r->answer(r->data, r->kind, other);
	g_free(other);
}

/* Messages that are put end to end decode as one, with their lists joined. */
static void on_state(void *data, GBytes *reply, bool more)
{
	g_autoptr(GBytes) state = NULL;
	struct conflicts *r = data;
	char *other = NULL;
	bool known;

	if (reply)
		g_byte_array_append(r->state, g_bytes_get_data(reply, NULL),
				    g_bytes_get_size(reply));
	if (more)
		return;

	state = g_bytes_new(r->state->data, r->state->len);
	known = conflicts_in_state(state, r->own, r->kind, &other);
	conclude(r, !known, other);
}

static void query(void *data)
{
	struct conflicts *r = data;

	ipc_call(r->ipc, "QueryServiceState", NULL, NULL, on_state);
}

static void on_closed(void *data, const char *why)
{
	struct conflicts *r = data;

	g_clear_pointer(&r->ipc, ipc_free);
	if (r->timeout)
		conclude(r, true, NULL);
}

static gboolean on_timeout(void *r)
{
	on_closed(r, NULL);
	return G_SOURCE_REMOVE;
}

void conflicts_ask(struct conflicts *r, bool search)
{
	static const struct ipc_handlers handlers = { query, on_closed };
	int fd;

	r->search |= search;
	if (r->timeout)
		return;

	if (r->ipc)
		query(r);
	else if ((fd = dial(CONSUMER_PORT, r->socket, NULL)) >= 0)
		r->ipc = ipc_new(fd, "ConsumerPort", &handlers, r);
	r->timeout = g_timeout_add(r->ipc ? PATIENCE_MS : 0, on_timeout, r);
}

struct conflicts *conflicts_new(const char *socket, uint64_t own,
				enum source_kind kind, conflicts_answer *answer,
				void *data)
{
	struct conflicts *r = g_new(struct conflicts, 1);

	*r = (struct conflicts){
		.socket = socket,
		.own = own,
		.kind = kind,
		.answer = answer,
		.data = data,
		.state = g_byte_array_new(),
	};
	return r;
}

void conflicts_free(struct conflicts *r)
{
	g_clear_handle_id(&r->timeout, g_source_remove);
	g_clear_pointer(&r->ipc, ipc_free);
	g_byte_array_unref(r->state);
	g_free(r);
}
