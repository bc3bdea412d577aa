// SPDX-License-Identifier: GPL-2.0-only

#include "base/unique.h"
#include "producer/producer.h"
#include "producer/conflicts.h"
#include "producer/session.h"
#include "service/dial.h"

#define RETRY_MS 500
#define CONFLICTS_PERIOD_MS 1000
#define LEAVE_PATIENCE_MS 5000

/* The state of one connection to traced. It is freed when that is lost. */
struct link {
	struct traced *traced;
	struct smb_arbiter *arbiter;
	struct conflicts *conflicts[NR_SOURCE_KINDS]; /* for the leading kinds */
	GList *sessions;
	bool connected;
	uint64_t flush;	   /* the newest request that is not answered, or 0 */
	uint64_t farewell; /* a ticket, or 0 */
	unsigned int conflicts_timer;
};

struct producer {
	const struct producer_options *options;
	struct link link;
	char *last_failure;
	bool leaving;
	bool done;
};

#define for_each_session(at, p) \
	for (GList *at = (p)->link.sessions; at; at = at->next)

static gboolean on_retry(void *data);

static const char *socket_name(const struct producer *p)
{
	return p->options->socket ?: dial_default(PRODUCER_PORT);
}

static void unlink_all(struct link *link)
{
	g_clear_handle_id(&link->conflicts_timer, g_source_remove);
	g_list_free_full(link->sessions, (GDestroyNotify)session_free);
	for (int kind = 0; kind < NR_SOURCE_KINDS; kind++)
		g_clear_pointer(&link->conflicts[kind], conflicts_free);
	g_clear_pointer(&link->arbiter, smb_arbiter_free);
	g_clear_pointer(&link->traced, traced_free);
	*link = (struct link){};
}

/* Each reason is logged once, however long it lasts. */
static void retry(struct producer *p, const char *failure)
{
	if (g_strcmp0(p->last_failure, failure))
		p->options->log("waiting for traced: %s", failure);
	g_free(p->last_failure);
	p->last_failure = g_strdup(failure);
	g_timeout_add(RETRY_MS, on_retry, p);
}

static void on_closed(void *data, const char *why)
{
	struct producer *p = data;
	unsigned int lost = g_list_length(p->link.sessions);
	bool was_connected = p->link.connected;
	g_autofree char *failure =
		g_strdup_printf("%s: %s", socket_name(p), why);

	unlink_all(&p->link);
	if (was_connected)
		p->options->log("lost traced, and %u sessions with it", lost);
	p->done = p->leaving;
	if (!p->leaving)
		retry(p, failure);
}

/* The first session can take all the room, so each is first in turn. */
static GList *rotate(GList *list)
{
	return g_list_concat(g_list_remove_link(list, list), list);
}

static void on_progress(void *data)
{
	struct producer *p = data;
	struct link *link = &p->link;
	bool busy = false;

	for (GList *at = link->sessions, *next; at; at = next) {
		struct session *session = at->data;

		next = at->next;
		busy |= session_advance(session);
		if (session_is_over(session)) {
			link->sessions = g_list_delete_link(link->sessions, at);
			session_free(session);
		}
	}
	if (link->sessions)
		link->sessions = rotate(link->sessions);
	else
		g_clear_handle_id(&link->conflicts_timer, g_source_remove);
	if (busy)
		return;

	/* An answer settles all earlier requests, so it waits for all. */
	smb_arbiter_commit(link->arbiter, link->flush);
	link->flush = 0;

	if (p->leaving) {
		link->farewell = link->farewell ?: traced_sync(link->traced);
		p->done |= traced_reached(link->traced, link->farewell);
	}
}

static void on_conflicts(void *data, enum source_kind kind, const char *other)
{
	struct producer *p = data;

	for_each_session(at, p) {
		if (session_leader(at->data) != kind)
			continue;
		if (other)
			session_yield(at->data, other);
		else
			session_allow(at->data);
	}
	on_progress(p);
}

/* One that connects during a session is started at once. */
static gboolean on_conflicts_timer(void *data)
{
	struct producer *p = data;

	for_each_session(at, p)
		conflicts_ask(p->link.conflicts[session_leader(at->data)],
			      false);
	return G_SOURCE_CONTINUE;
}

static struct session *open_session(struct producer *p,
				    const struct config *config)
{
	struct link *link = &p->link;
	struct session *new;

	for_each_session(at, p)
		if (session_takes(at->data, config))
			return at->data;

	new = session_new(config->fields.tracing_session_id, link->traced,
			  link->arbiter, p->options->log);
	link->sessions = g_list_append(link->sessions, new);

	if (p->leaving) {
		session_leave(new);
	} else if (p->options->yields) {
		conflicts_ask(link->conflicts[source_leader(config->kind)],
			      true);
		if (!link->conflicts_timer)
			link->conflicts_timer = g_timeout_add(
				CONFLICTS_PERIOD_MS, on_conflicts_timer, p);
	} else {
		session_allow(new);
	}
	return new;
}

static void on_setup(void *p, uint64_t instance, GBytes *encoded)
{
	struct config config;

	config_read(&config, encoded);
	session_add(open_session(p, &config), instance, &config, encoded);
}

static void on_start(void *data, uint64_t instance)
{
	struct producer *p = data;

	for_each_session(at, p)
		if (session_has(at->data, instance))
			session_start(at->data, instance);
}

static void on_stop(void *data, uint64_t instance)
{
	struct producer *p = data;

	for_each_session(at, p)
		if (session_has(at->data, instance))
			session_stop(at->data, instance);
}

static bool has_any(const struct session *session, const uint64_t *instances,
		    size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (session_has(session, instances[i]))
			return true;
	return false;
}

static void on_flush(void *data, uint64_t request, const uint64_t *instances,
		     size_t count)
{
	struct producer *p = data;

	p->link.flush = request;
	for_each_session(at, p)
		if (has_any(at->data, instances, count))
			session_flush(at->data);
}

static void on_clear(void *data, const uint64_t *instances, size_t count)
{
	struct producer *p = data;

	for_each_session(at, p)
		if (has_any(at->data, instances, count))
			session_restate(at->data);
}

static void on_connected(void *data)
{
	/* By this we know ourselves in the service's state. */
	uint64_t id = unique_number() | 1;
	struct producer *p = data;
	struct link *link = &p->link;

	link->connected = true;
	for (enum source_kind kind = 0; kind < NR_SOURCE_KINDS; kind++) {
		if (kind == source_leader(kind))
			link->conflicts[kind] =
				conflicts_new(p->options->consumer_socket, id,
					      kind, on_conflicts, p);
		traced_offer(link->traced, source_name(kind),
			     kind == SOURCE_FTRACE ? id : 0);
	}

	g_clear_pointer(&p->last_failure, g_free);
	p->options->log("connected to traced at %s%s", socket_name(p),
			traced_shares_memory(link->traced) ?
				"" :
				", without shared memory");
}

static bool link_up(struct producer *p, GError **error)
{
	static const struct traced_handlers handlers = {
		.connected = on_connected,
		.closed = on_closed,
		.setup = on_setup,
		.start = on_start,
		.stop = on_stop,
		.flush = on_flush,
		.clear = on_clear,
		.progress = on_progress,
	};
	int fd = dial(PRODUCER_PORT, p->options->socket, error);

	if (fd < 0)
		return false;
	p->link.traced = traced_new(fd, p->options->name, &handlers, p);
	p->link.arbiter = smb_arbiter_new(traced_service(p->link.traced));
	return true;
}

static gboolean on_retry(void *p)
{
	g_autoptr(GError) error = NULL;

	if (!link_up(p, &error))
		retry(p, error->message);
	return G_SOURCE_REMOVE;
}

struct producer *producer_new(const struct producer_options *options,
			      GError **error)
{
	g_autofree struct producer *p = g_new0(struct producer, 1);
	g_autoptr(GError) cause = NULL;

	p->options = options;
	if (link_up(p, &cause))
		return g_steal_pointer(&p);

	if (cause->domain == MISUSE) {
		g_propagate_error(error, g_steal_pointer(&cause));
		return NULL;
	}
	retry(p, cause->message);
	return g_steal_pointer(&p);
}

static gboolean on_impatience(void *data)
{
	struct producer *p = data;

	p->options->log("gave up on the rest, as traced takes no more");
	p->done = true;
	return G_SOURCE_REMOVE;
}

void producer_leave(struct producer *p)
{
	/* The second time, at once. */
	p->done = p->leaving || !p->link.connected;
	p->leaving = true;
	if (p->done)
		return;

	g_timeout_add(LEAVE_PATIENCE_MS, on_impatience, p);
	for_each_session(at, p)
		session_leave(at->data);
	on_progress(p);
}

bool producer_is_done(const struct producer *p)
{
	return p->done;
}

void producer_free(struct producer *p)
{
	unlink_all(&p->link);
	while (g_source_remove_by_user_data(p))
		continue;
	g_free(p->last_failure);
	g_free(p);
}
