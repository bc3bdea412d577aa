// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/cut/kernel_events.h"
#include "analysis/cut/mentions.h"
#include "analysis/read/hash.h"
#include "wire/vocabulary.h"

#define PARENTS_MAX 64

struct known_track {
	uint64_t uuid;
	uint64_t parent;
	int64_t time;
	uint32_t pid;
	uint32_t tid;
	uint32_t tid_in_name; /* under traced, a thread's track is only "NAME TID" */
	bool is_threads;      /* it is of a kind that we put under a thread */
	bool has_totals;      /* its counters are read as rates */

	uint32_t open; /* slices, as the window begins */
	bool has_value;
	bool has_events;
	bool is_kept;
};

struct mentions {
	const struct bounds *bounds;
	GHashTable *tracks;
	GHashTable *inodes;
};

struct mentions *mentions_new(const struct bounds *bounds)
{
	struct mentions *m = g_new(struct mentions, 1);

	*m = (struct mentions){
		bounds,
		g_hash_table_new_full(hash_uint64, g_int64_equal, g_free, NULL),
		g_hash_table_new_full(hash_uint64, g_int64_equal, g_free, NULL),
	};
	return m;
}

void mentions_free(struct mentions *m)
{
	g_hash_table_unref(m->tracks);
	g_hash_table_unref(m->inodes);
	g_free(m);
}

void mentions_follow_bundle(struct mentions *m, const struct steps *steps)
{
	array_for_each(const struct full_event, event, steps->events) {
		uint64_t number;

		if (!period_has(m->bounds->kernel, event->time))
			continue;
		number = full_event_field(event, "ino").number ?:
				 full_event_field(event, "i_ino").number;
		if (number && !mentions_have_inode(m, number) &&
		    census_wants_event(m->bounds->census, event))
			g_hash_table_add(m->inodes,
					 g_memdup2(&number, sizeof(number)));
	}
}

static struct known_track *track_of(struct mentions *m, uint64_t uuid)
{
	struct known_track *track = g_hash_table_lookup(m->tracks, &uuid);

	if (!track) {
		track = g_new0(struct known_track, 1);
		track->uuid = uuid;
		g_hash_table_add(m->tracks, track);
	}
	return track;
}

static uint32_t last_number(struct proto name)
{
	g_autofree char *text =
		g_strndup(name.pos ? (char *)name.pos : "", proto_size(name));

	return strtoul(strrchr(text, ' ') ?: "", NULL, 10);
}

static void follow_descriptor(struct mentions *m, const struct parts *parts)
{
	struct proto said = parts->payload;
	struct proto name = proto_bytes(said, TrackDescriptor_name_tag);
	struct known_track *track =
		track_of(m, proto_number(said, TrackDescriptor_uuid_tag));

	track->parent = proto_number(said, TrackDescriptor_parent_uuid_tag);
	track->time = parts->time;
	track->pid =
		proto_number(proto_bytes(said, TrackDescriptor_process_tag),
			     ProcessDescriptor_pid_tag);
	track->tid = proto_number(proto_bytes(said, TrackDescriptor_thread_tag),
				  ThreadDescriptor_tid_tag);
	track->tid_in_name = last_number(name);
	track->is_threads = proto_is_text(name, TRACK_NAME_FSYNC) ||
			    proto_is_text(name, TRACK_NAME_CALLS) ||
			    proto_is_text(name, TRACK_NAME_FUNCTIONS) ||
			    proto_is_text(name, TRACK_NAME_OFF_CPU);
	track->has_totals = proto_is_text(name, TRACK_NAME_NETWORK);
}

static void follow_event(struct mentions *m, const struct parts *parts)
{
	uint64_t type = proto_number(parts->payload, TrackEvent_type_tag);
	struct known_track *track = track_of(
		m, proto_number(parts->payload, TrackEvent_track_uuid_tag));

	if (parts->time >= m->bounds->window.start)
		track->has_events |= period_has(m->bounds->others, parts->time);
	else if (type == TrackEvent_Type_TYPE_SLICE_BEGIN)
		track->open++;
	else if (type == TrackEvent_Type_TYPE_SLICE_END && track->open)
		track->open--;
	else if (type == TrackEvent_Type_TYPE_COUNTER)
		track->has_value = true;
}

void mentions_follow(struct mentions *m, const struct parts *parts)
{
	if (parts->tag == TracePacket_track_descriptor_tag)
		follow_descriptor(m, parts);
	else if (parts->tag == TracePacket_track_event_tag)
		follow_event(m, parts);
}

static struct known_track *parent_of(const struct mentions *m,
				     const struct known_track *track)
{
	return track->parent ? g_hash_table_lookup(m->tracks, &track->parent) :
			       NULL;
}

static bool is_wanted(const struct mentions *m, const struct known_track *track)
{
	const struct census *census = m->bounds->census;
	bool is_threads = track->is_threads;

	for (int i = 0; track && i < PARENTS_MAX; i++) {
		if (track->tid || (is_threads && track->tid_in_name))
			return census_wants(census,
					    track->tid ?: track->tid_in_name,
					    track->time);
		if (track->pid)
			return census_wants_process(census, track->pid,
						    track->time);
		track = parent_of(m, track);
	}
	return true;
}

static void keep_if_used(void *key, void *value, void *data)
{
	struct known_track *track = key;
	const struct mentions *m = data;

	if (!(track->has_events || track->open || track->has_value) ||
	    !is_wanted(m, track))
		return;
	for (; track && !track->is_kept; track = parent_of(m, track))
		track->is_kept = true;
}

void mentions_finish(struct mentions *m)
{
	g_hash_table_foreach(m->tracks, keep_if_used, m);
}

bool mentions_have_inode(const struct mentions *m, uint64_t number)
{
	return g_hash_table_contains(m->inodes, &number);
}

bool mentions_have_track(const struct mentions *m, uint64_t uuid)
{
	const struct known_track *track = g_hash_table_lookup(m->tracks, &uuid);

	return track && track->is_kept;
}

bool mentions_is_rate(const struct mentions *m, uint64_t uuid)
{
	const struct known_track *track = g_hash_table_lookup(m->tracks, &uuid);

	track = track ? parent_of(m, track) : NULL;
	return track && track->has_totals;
}
