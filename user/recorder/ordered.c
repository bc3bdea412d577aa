// SPDX-License-Identifier: GPL-2.0-only

#include "sources/calls/invocations.h"
#include "sources/calls/layout.h"
#include "sources/calls/syscalls.h"
#include "sources/events/block.h"
#include "sources/events/bundle.h"
#include "sources/events/detours.h"
#include "sources/events/raw.h"
#include "recorder/journal.h"
#include "recorder/ordered.h"
#include "sources/processes/processes.h"
#include "sources/slices/fsyncs.h"
#include "sources/slices/requests.h"
#include "sources/slices/throttles.h"
#include "wire/vocabulary.h"

#define RECORDS_PER_BUNDLE 128
/* A made-up record that follows a dump of tasks. Its time is when that began. */
#define END_OF_DUMP RINGSIDE_NR_TYPES

struct ordered {
	struct ordered_config c;
	struct smb_writer *writer; /* for bundles */
	struct merge *merge;
	struct cgroups *cgroups;
	struct processes processes;
	struct fsyncs *fsyncs;
	struct requests *requests;
	struct throttles *throttles;
	struct syscalls *syscalls;
	struct invocations *invocations;

	const struct ring *bundled; /* whose bundle is open, or NULL */
	unsigned int bundle_records;
	unsigned int small_records;

	struct journal journal;
	GQueue triggers;
	uint64_t aged;
	uint64_t start;	    /* of the file */
	uint64_t described; /* when the table of tasks last changed */

	uint64_t now;
	/* By kind of ring, the count at its last dump. */
	uint64_t lost[RINGSIDE_NR_KINDS];
};

static void close_bundle(struct ordered *o)
{
	if (o->bundled)
		bundle_end(o->writer);
	o->bundled = NULL;
}

/*
 * It stays open for the records of that ring that follow. It gives no previous
 * time: from a CPU's first bundle, importers would drop all that is older.
 */
static void open_bundle(struct ordered *o, const struct merged_record *record)
{
	const struct ring *ring = &o->c.rings->of[record->cpu][record->kind];

	if (o->bundled == ring && ++o->bundle_records < RECORDS_PER_BUNDLE)
		return;

	close_bundle(o);
	bundle_begin(o->writer, record->cpu, 0, 0);
	o->bundled = ring;
	o->bundle_records = 0;
}

static void abandon_slices(struct ordered *o, uint64_t time)
{
	fsyncs_abandon(o->fsyncs, time);
	requests_abandon(o->requests, time);
	throttles_abandon(o->throttles, 0, time);
}

static void abandon_calls(struct ordered *o)
{
	syscalls_abandon(o->syscalls);
	invocations_abandon(o->invocations);
}

/* Until its exec, the command's process is only our own code setting up its signals. */
static bool is_launching(struct ordered *o, const struct merged_record *record)
{
	const struct ringside_call_enter *entry = record->data;
	const struct task *task;

	if (!o->c.subject->launcher || record->type >= RINGSIDE_REC_CALL_EXIT)
		return false;
	task = tasks_find(o->c.tasks, record->tid);
	return task && task->ppid == o->c.subject->launcher &&
	       !(layout_of(entry->id)->call->traits & CALL_EXECS);
}

/* A thread may have moved from a CPU whose loss has not been told yet. */
static void follow_call(struct ordered *o, const struct merged_record *record)
{
	if (merge_is_in_loss(o->merge, RINGSIDE_RING_CALLS))
		abandon_calls(o);
	if (is_launching(o, record))
		o->c.rings->of[record->cpu][record->kind].events -=
			merge_is_event(record->type);
	else if (record->type < RINGSIDE_REC_HIT)
		syscalls_follow(o->syscalls, record);
	else
		invocations_follow(o->invocations, record);
}

static void follow_loss(struct ordered *o, const struct merged_record *record)
{
	/* Write an empty bundle first, as importers ignore a loss in a CPU's first. */
	open_bundle(o, record);
	close_bundle(o);
	bundle_begin(o->writer, record->cpu, record->previous_time,
		     record->lost);
	bundle_end(o->writer);
	if (record->kind == RINGSIDE_RING_DETAIL && record->data)
		abandon_slices(o, record->time);
	if (record->kind == RINGSIDE_RING_CALLS)
		abandon_calls(o);
}

static void follow_task(struct ordered *o, const struct merged_record *record)
{
	o->described = MAX(o->described, record->time);
	syscalls_follow_task(o->syscalls, record);
	invocations_follow_task(o->invocations, record);
	open_bundle(o, record);
	processes_follow(&o->processes, record->data, record->time);
}

static void learn_cgroup(const void *path, uint64_t id, void *data)
{
	struct ordered *o = data;

	if (*(const char *)path)
		subject_add_cgroup(o->c.subject, path);
	else
		subject_remove_cgroup(o->c.subject,
				      cgroups_path(o->cgroups, id));
	cgroups_learn(o->cgroups, id, path);
}

static void follow_cgroup(struct ordered *o, const struct merged_record *record)
{
	const struct ringside_cgroup *cgroup = record->data;

	learn_cgroup(cgroup->path, cgroup->id, o);
	if (!*cgroup->path)
		throttles_abandon(o->throttles, cgroup->id, record->time);
}

static void follow_request(struct ordered *o,
			   const struct merged_record *record)
{
	if (o->c.block_slices)
		requests_follow(o->requests, record);
	if (record->type <= RINGSIDE_REC_BLOCK_SUBMIT)
		return;

	open_bundle(o, record);
	block_write(o->writer, o->c.tasks, record);
}

static void follow_mark(struct ordered *o, const struct merged_record *record)
{
	const struct ringside_text *mark = record->data;

	tracks_instant(o->c.tracks,
		       tracks_shared(o->c.tracks, TRACK_MARKS, record->time),
		       record->time, CATEGORY_MARK, mark->text,
		       NOTES(NUMBER_NOTE(ARG_TID, record->tid)));
}

/* With @code NULL, such records may have been lost. */
static void follow_code(struct ordered *o, const struct ringside_code *code,
			uint64_t time)
{
	if (!code || !(code->is_bpf || code->is_gone))
		checks_look_for_events(o->c.checks);
	if (!o->c.symbols)
		return;

	if (code)
		symbols_follow(o->c.symbols, code, time);
	else
		symbols_catch_up(o->c.symbols, time, true);
	if (o->c.resolver)
		resolver_refresh(o->c.resolver);
}

static void follow_trigger(struct ordered *o,
			   const struct merged_record *record)
{
	struct trigger trigger;

	if (trigger_from_record(&trigger, record->data, record->time))
		g_queue_push_tail(&o->triggers,
				  g_memdup2(&trigger, sizeof(trigger)));
}

bool ordered_take_trigger(struct ordered *o, struct trigger *trigger)
{
	g_autofree struct trigger *first = g_queue_pop_head(&o->triggers);

	if (first)
		*trigger = *first;
	return first;
}

static void follow(struct ordered *o, const struct merged_record *record)
{
	const struct ringside_file_gone *gone = record->data;

	if (ringside_is_for_profiles(record->kind)) {
		profiles_follow(o->c.profiles, record);
		return;
	}
	if (record->lost)
		follow_loss(o, record);
	if (!record->data)
		return;

	switch (record->type) {
	case RINGSIDE_REC_CGROUP:
		follow_cgroup(o, record);
		break;
	case RINGSIDE_REC_BLOCK_QUEUE ... RINGSIDE_REC_BLOCK_COMPLETE:
		follow_request(o, record);
		break;
	case RINGSIDE_REC_FSYNC_BEGIN:
	case RINGSIDE_REC_FSYNC_END:
		fsyncs_follow(o->fsyncs, record);
		break;
	case RINGSIDE_REC_FILE:
		g_free(inodes_learn(o->c.inodes, record->data, record->time));
		break;
	case RINGSIDE_REC_FILE_GONE:
		inodes_gone(o->c.inodes, gone->device, gone->ino, record->time);
		break;
	case RINGSIDE_REC_THROTTLE:
	case RINGSIDE_REC_UNTHROTTLE:
		throttles_follow(o->throttles, record);
		break;
	case RINGSIDE_REC_MEMORY_LIMIT ... RINGSIDE_REC_FREEZE:
		open_bundle(o, record);
		restraint_write(o->writer, o->cgroups, record);
		break;
	case RINGSIDE_REC_CALL_ENTER ... RINGSIDE_REC_RETURN:
		follow_call(o, record);
		break;
	case RINGSIDE_REC_MARK:
		follow_mark(o, record);
		break;
	case RINGSIDE_REC_CODE:
		follow_code(o, record->data, record->time);
		break;
	case RINGSIDE_REC_TRIGGER:
		follow_trigger(o, record);
		break;
	case END_OF_DUMP:
		/* A task that the dump lacks has ended, and that record was lost. */
		tasks_remove_unseen(o->c.tasks, record->time);
		break;
	default:
		follow_task(o, record);
		break;
	}
}

static void take_for_profiles(struct ordered *o,
			      const struct merged_record *record)
{
	struct merged_record resolved = *record;
	struct profile_event event;

	resolver_resolve(o->c.resolver, record, &event);
	if (!event.sized.header.type && !record->lost)
		return;

	resolved.data = &event;
	/* The last loss of a ring that has had no record. */
	resolved.time = record->time ?: o->now;
	if (o->c.flight && record->data)
		journal_add(&o->journal, &resolved);
	else
		follow(o, &resolved);
	profile_event_clear(&event);
}

/* File names and code skip the journal: their mounts and symbols may be gone by then. */
static bool take(const struct merged_record *record, void *data)
{
	struct ordered *o = data;

	if (record->type == RINGSIDE_REC_TASK_EXEC && record->data)
		subject_follow_exec(o->c.subject, record->data);
	if (ringside_is_for_profiles(record->kind))
		take_for_profiles(o, record);
	else if (o->c.flight && record->kind == RINGSIDE_RING_IDENTITY &&
		 record->data && record->type != RINGSIDE_REC_TRIGGER &&
		 record->type != RINGSIDE_REC_CODE)
		journal_add(&o->journal, record);
	else
		follow(o, record);
	return true;
}

static bool take_patiently(const struct merged_record *record, void *data)
{
	struct ordered *o = data;

	/* These are many and small, so check for room only now and then. */
	if (record->type >= RINGSIDE_REC_BLOCK_QUEUE &&
	    record->type <= RINGSIDE_REC_BLOCK_COMPLETE && !record->lost &&
	    ++o->small_records % 16) {
		follow_request(o, record);
		return true;
	}
	if (record->kind == RINGSIDE_RING_CALLS && !record->lost &&
	    ++o->small_records % 16) {
		follow_call(o, record);
		return true;
	}

	take(record, o);
	return !streams_must_wait(o->c.streams);
}

static void follow_journal(struct ordered *o)
{
	struct merged_record record = *journal_first(&o->journal);

	o->aged = MAX(o->aged, record.time);
	/* A snapshot's first event on a ring follows no other. */
	if (record.previous_time < o->start)
		record.previous_time = 0;
	follow(o, &record);
	journal_drop_first(&o->journal);
}

uint64_t ordered_age(struct ordered *o, uint64_t time)
{
	const struct merged_record *next;

	while ((next = journal_first(&o->journal)) &&
	       (next->time < time || journal_is_full(&o->journal)))
		follow_journal(o);
	close_bundle(o);
	return MAX(o->aged, time);
}

static bool replay(struct ordered *o, uint64_t until)
{
	const struct merged_record *next;

	merge_choose(o->merge, KIND_BIT(DETAIL) | KIND_BIT(CALLS));
	while ((next = journal_first(&o->journal)) && next->time <= until) {
		struct ring *ring = &o->c.rings->of[next->cpu][next->kind];

		if (streams_must_wait(o->c.streams) ||
		    !merge_read(o->merge, next->time, take_patiently, o))
			return false;
		ring->events += merge_is_event(next->type);
		ring->lost += next->lost;
		follow_journal(o);
	}
	return merge_read(o->merge, until, take_patiently, o);
}

bool ordered_replay(struct ordered *o, uint64_t until)
{
	bool done = replay(o, until);

	close_bundle(o);
	return done;
}

static void on_dumped_task(const void *task, uint64_t time, void *data)
{
	struct ordered *o = data;

	merge_read(o->merge, time, take, o);
	take(&(struct merged_record){ .data = task,
				      .type = RINGSIDE_REC_TASK_DUMP,
				      .kind = RINGSIDE_RING_IDENTITY,
				      .time = time },
	     o);
}

static void on_dumped_file(const void *file, uint64_t unused, void *data)
{
	struct ordered *o = data;

	g_free(inodes_learn(o->c.inodes, file, o->now));
}

/* Whether rings of @kind have lost more since this was last asked. */
static bool needs_dump(struct ordered *o, enum ringside_ring_kind kind)
{
	uint64_t lost = 0, before = o->lost[kind];

	for (unsigned int cpu = 0; cpu < o->c.rings->cpus; cpu++)
		lost += ring_lost(&o->c.rings->of[cpu][kind]);
	o->lost[kind] = lost;
	return lost != before;
}

static bool dump_tasks(struct ordered *o, GError **error)
{
	if (!control_dump(o->c.control, DUMP_CGROUPS, learn_cgroup, o, error) ||
	    !control_dump(o->c.control, DUMP_LEGACY_CGROUPS, learn_cgroup, o,
			  error) ||
	    !control_dump(o->c.control, DUMP_TASKS, on_dumped_task, o, error))
		return false;

	return take(
		&(struct merged_record){
			.data =
				&(struct ringside_sized){
					.size = sizeof(struct ringside_sized) },
			.type = END_OF_DUMP,
			.kind = RINGSIDE_RING_IDENTITY,
			.time = o->now },
		o);
}

bool ordered_dump_files(struct ordered *o, struct control *control,
			GError **error)
{
	return !o->c.file_names ||
	       control_dump(control, DUMP_FILES, on_dumped_file, o, error);
}

static bool dump_as_needed(struct ordered *o, bool first, GError **error)
{
	bool lost_identities = needs_dump(o, RINGSIDE_RING_IDENTITY);

	/* First, since the dump of tasks reads records as it goes. */
	if (o->c.resolver &&
	    !resolver_catch_up(o->c.resolver, o->c.control, error))
		return false;
	if (lost_identities)
		follow_code(o, NULL, o->now);
	if ((lost_identities || first) && !dump_tasks(o, error))
		return false;
	if (!(needs_dump(o, RINGSIDE_RING_FILES) || first) || !o->c.file_names)
		return true;

	if (!first)
		inodes_doubt_all(o->c.inodes, o->now);
	return ordered_dump_files(o, o->c.control, error);
}

bool ordered_read(struct ordered *o, uint64_t now, uint64_t until, bool *done,
		  GError **error)
{
	bool first = !o->now, ok;

	o->now = now;
	*done = first || merge_read(o->merge, until, take_patiently, o);
	ok = !*done || dump_as_needed(o, first, error);
	close_bundle(o);
	return ok;
}

void ordered_end(struct ordered *o)
{
	merge_end(o->merge, take, o);
	syscalls_end(o->syscalls);
	invocations_end(o->invocations);
}

void ordered_restart(struct ordered *o, uint64_t time)
{
	abandon_slices(o, time);
	/* Before a snapshot's start, some CPUs' records are overwritten. */
	if (o->c.flight)
		abandon_calls(o);
	syscalls_restart(o->syscalls, time);
	invocations_restart(o->invocations, time);
	merge_restart(o->merge);
	o->start = time;
}

void ordered_restate(struct ordered *o, uint64_t time)
{
	/* As early as possible, or it would override records that are still unread. */
	processes_restate(&o->processes, MAX(time, o->described + 1));
}

struct ordered *ordered_new(const struct ordered_config *config)
{
	struct ordered *o = g_new0(struct ordered, 1);

	o->c = *config;
	o->writer = config->streams->writers[STREAM_ORDERED];
	o->merge = merge_new(config->rings);
	if (config->flight)
		merge_choose(o->merge, KIND_BIT(IDENTITY) | KIND_BIT(FILES) |
					       PROFILE_KINDS);
	o->cgroups = cgroups_new();
	o->processes =
		(struct processes){ config->tasks, o->cgroups, config->tracks,
				    config->streams->writers[STREAM_PROCESSES],
				    o->writer };
	o->fsyncs = fsyncs_new(config->tracks, config->tasks, config->inodes);
	o->requests = requests_new(config->tracks, config->tasks);
	o->throttles = throttles_new(config->tracks, o->cgroups);
	o->syscalls =
		syscalls_new(config->tracks, config->tasks, config->mounts);
	o->invocations =
		invocations_new(config->tracks, config->tasks, config->probes);
	return o;
}

void ordered_free(struct ordered *o)
{
	journal_clear(&o->journal);
	g_queue_clear_full(&o->triggers, g_free);
	invocations_free(o->invocations);
	syscalls_free(o->syscalls);
	throttles_free(o->throttles);
	requests_free(o->requests);
	fsyncs_free(o->fsyncs);
	cgroups_free(o->cgroups);
	merge_free(o->merge);
	g_free(o);
}
