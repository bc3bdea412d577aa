// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "base/clock.h"
#include "producer/poller.h"
#include "producer/recording.h"
#include "producer/session.h"
#include "sources/cpus.h"

/* How far a command to an instance has got. */
enum answer {
	NOT_ASKED,
	OWED,
	ANSWERED
};

struct instance {
	struct instance *next;
	struct config config;
	uint64_t id;
	enum answer start;
	enum answer stop;

	/* For the kinds that need no module. */
	struct smb_writer *writer;
	struct poller *poller;
};

enum phase {
	GATHERING, /* its instances, which are set up one by one */
	READY,
	RUNNING,
	ENDING,
	ENDED
};

struct session {
	uint64_t id;
	struct traced *traced;
	struct smb_arbiter *arbiter;
	logger *log;

	struct instance *instances; /* in the order of the config */
	struct notes *notes;
	struct smb_writer *notes_writer; /* NULL until there are any */
	unsigned int notes_written;
	struct recording recording;

	enum phase phase;
	uint64_t gathered; /* a ticket */
	bool allowed;
	bool start_asked;
	bool stop_asked;
};

#define for_each_instance(each, session)                         \
	for (struct instance *each = (session)->instances; each; \
	     each = each->next)

static void close_writer(struct smb_writer **writer)
{
	if (*writer)
		smb_writer_unbind(*writer);
	g_clear_pointer(writer, smb_writer_free);
}

static void close_instance(struct instance *instance)
{
	g_clear_pointer(&instance->poller, poller_free);
	close_writer(&instance->writer);
}

struct session *session_new(uint64_t id, struct traced *traced,
			    struct smb_arbiter *arbiter, logger *log)
{
	struct session *s = g_new(struct session, 1);

	*s = (struct session){
		.id = id,
		.traced = traced,
		.arbiter = arbiter,
		.log = log,
		.notes = notes_new(log, id),
		/* traced sends all of a session's setups before it reads again. */
		.gathered = traced_sync(traced),
	};
	return s;
}

void session_free(struct session *s)
{
	g_clear_pointer(&s->recording.recorder, recorder_free);
	while (s->instances) {
		g_autofree struct instance *instance = s->instances;

		s->instances = instance->next;
		close_instance(instance);
		config_clear(&instance->config);
	}
	close_writer(&s->notes_writer);
	notes_free(s->notes);
	g_free(s);
}

enum source_kind session_leader(const struct session *s)
{
	return source_leader(s->instances->config.kind);
}

bool session_takes(const struct session *s, const struct config *config)
{
	return s->id == config->fields.tracing_session_id &&
	       config->kind != SOURCE_PERF &&
	       session_leader(s) != SOURCE_PERF &&
	       !traced_reached(s->traced, s->gathered);
}

void session_add(struct session *s, uint64_t id, const struct config *config,
		 GBytes *encoded)
{
	struct instance **last = &s->instances;

	while (*last)
		last = &(*last)->next;
	*last = g_new(struct instance, 1);
	**last = (struct instance){ .config = *config, .id = id };
	config_review(config, encoded, s->notes);
}

static struct instance *find(const struct session *s, uint64_t id)
{
	for_each_instance(instance, s)
		if (instance->id == id)
			return instance;
	return NULL;
}

bool session_has(const struct session *s, uint64_t instance)
{
	return find(s, instance);
}

/* Importers read one list from each sequence, so a longer one needs another. */
static void write_notes(struct session *s)
{
	if (notes_count(s->notes) != s->notes_written) {
		close_writer(&s->notes_writer);
		s->notes_writer = smb_writer_new(
			s->arbiter, s->instances->config.fields.target_buffer,
			SMB_LAYOUT_14);
		s->notes_written = notes_count(s->notes);
	}
	if (s->notes_writer) {
		notes_write(s->notes, s->notes_writer, boot_time());
		smb_writer_flush(s->notes_writer);
	}
}

static void start_instance(struct session *s, struct instance *instance)
{
	const struct config *config = &instance->config;

	if (config->kind != SOURCE_SYS_STATS &&
	    config->kind != SOURCE_SYSTEM_INFO)
		return;

	instance->writer = smb_writer_new(
		s->arbiter, config->fields.target_buffer, SMB_LAYOUT_4);
	if (config->kind == SOURCE_SYS_STATS)
		instance->poller = poller_new(&config->fields.sys_stats_config,
					      s->arbiter, instance->writer,
					      s->notes);
	else
		cpus_write_info(instance->writer, boot_time(), "");
}

static void prepare(struct session *s)
{
	g_autoptr(GPtrArray) configs = g_ptr_array_new();

	for_each_instance(instance, s)
		g_ptr_array_add(configs, &instance->config);
	recording_init(&s->recording, configs, s->arbiter, s->notes);
	s->phase = READY;
}

static const char *which(const struct session *s)
{
	return session_leader(s) == SOURCE_PERF ? " a profile" : "";
}

static void run(struct session *s)
{
	if (s->recording.recorder)
		recording_start(&s->recording);
	for_each_instance(instance, s)
		start_instance(s, instance);
	write_notes(s);
	s->phase = RUNNING;
	s->log("session %" PRIu64 ": started%s", s->id, which(s));
}

static void begin_end(struct session *s)
{
	if (s->phase >= ENDING)
		return;

	s->phase = ENDING;
	if (s->recording.recorder)
		recorder_end(s->recording.recorder, END_PATIENTLY);
	for_each_instance(instance, s)
		close_instance(instance);
}

static void answer(struct session *s, struct instance *instance)
{
	if (instance->start == OWED && s->phase >= RUNNING) {
		instance->start = ANSWERED;
		traced_started(s->traced, instance->id);
	}

	/* traced waits only for those that it has started. */
	if (instance->stop == OWED && s->phase == ENDED) {
		instance->stop = ANSWERED;
		if (instance->start)
			traced_stopped(s->traced, instance->id);
	}
}

bool session_advance(struct session *s)
{
	bool busy;

	if (s->phase == GATHERING && s->allowed &&
	    traced_reached(s->traced, s->gathered))
		prepare(s);
	if (s->phase == READY && s->start_asked)
		run(s);

	busy = s->recording.recorder && !recorder_resume(s->recording.recorder);

	/* One that was never started must leave its trace empty. */
	if (s->phase == ENDING && !busy && s->start_asked) {
		write_notes(s);
		s->log("session %" PRIu64 ": ended%s", s->id, which(s));
	}
	if (s->phase == ENDING && !busy && (s->start_asked || s->stop_asked))
		s->phase = ENDED;

	for_each_instance(instance, s)
		answer(s, instance);
	return busy;
}

void session_allow(struct session *s)
{
	s->allowed = true;
}

void session_yield(struct session *s, const char *other)
{
	if (s->phase >= ENDING)
		return;

	notes_add(
		s->notes,
		"%s serves the same data sources, so the recording is left to it; stop it, or see --no-yield",
		other);
	begin_end(s);
}

void session_leave(struct session *s)
{
	if (s->phase < ENDING)
		notes_add(s->notes, "the producer was ended before the trace");
	s->stop_asked = true;
	begin_end(s);
}

void session_start(struct session *s, uint64_t instance)
{
	find(s, instance)->start = OWED;
	s->start_asked = true;
}

void session_stop(struct session *s, uint64_t instance)
{
	/* Since it yielded, the other producer may have overwritten the reason. */
	if (s->phase == ENDED && !s->stop_asked)
		write_notes(s);
	find(s, instance)->stop = OWED;
	s->stop_asked = true;
	begin_end(s);
}

void session_flush(struct session *s)
{
	if (s->recording.recorder)
		recorder_flush(s->recording.recorder);
	for_each_instance(instance, s)
		if (instance->writer)
			smb_writer_flush(instance->writer);

	/* A snapshot may follow. */
	if (s->phase >= RUNNING && s->start_asked)
		write_notes(s);
}

void session_restate(struct session *s)
{
	if (s->phase != RUNNING)
		return;

	if (s->recording.recorder)
		recorder_restate(s->recording.recorder);
	if (!smb_arbiter_congested(s->arbiter))
		write_notes(s);
}

bool session_is_over(const struct session *s)
{
	for_each_instance(instance, s)
		if (instance->stop != ANSWERED)
			return false;
	return true;
}
