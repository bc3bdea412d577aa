// SPDX-License-Identifier: GPL-2.0-only

#include <trace.pb.h>

#include "base/spread.h"
#include "wire/writer.h"
#include "sources/slices/tracks.h"
#include "wire/vocabulary.h"

/* Past this, the set is emptied, since it also holds tracks that have ended. */
#define DESCRIBED_MAX 16384
#define RECENT_TRACKS 256
#define LITERALS_BITS 8
#define LITERALS_SIZE ((1 << LITERALS_BITS) + 1)
/* Up to this long, a text is cheaper to repeat than to look up. */
#define SHORT_TEXT_MAX 15
#define NOTE_SIZE_MAX (3 * FIELD_MAX + SHORT_TEXT_MAX)

/* The id of a string that never changes, by its address. */
struct literal {
	const char *text;
	uint64_t id;
};

struct tracks {
	struct smb_writer *writer;
	struct interner *interner;
	uint64_t first_uuid;
	uint64_t last_uuid;
	GHashTable *described;
	uint64_t recent[RECENT_TRACKS]; /* a cache of that set */
	struct {
		struct literal categories[LITERALS_SIZE];
		struct literal names[LITERALS_SIZE];
		struct literal notes[LITERALS_SIZE];
	} literals;
	uint64_t shared[NR_SHARED_TRACKS];
	bool leaves_tasks;
};

struct tracks *tracks_new(struct smb_writer *writer)
{
	struct tracks *tracks = g_new0(struct tracks, 1);

	tracks->writer = writer;
	tracks->interner = interner_new(writer);
	tracks->described = g_hash_table_new(NULL, NULL);
	/* Unlike another recording's. Just after boot, random numbers would block. */
	tracks->first_uuid = (uint64_t)g_get_monotonic_time() << 12;
	tracks->last_uuid = tracks->first_uuid;
	return tracks;
}

void tracks_free(struct tracks *tracks)
{
	g_hash_table_unref(tracks->described);
	interner_free(tracks->interner);
	g_free(tracks);
}

void tracks_leave_tasks(struct tracks *tracks)
{
	tracks->leaves_tasks = true;
}

void tracks_restate(struct tracks *tracks, bool new_sequence)
{
	g_hash_table_remove_all(tracks->described);
	memset(tracks->recent, 0, sizeof(tracks->recent));
	memset(&tracks->literals, 0, sizeof(tracks->literals));
	interner_reset(tracks->interner, new_sequence);
}

G_NO_INLINE static void describe(struct tracks *tracks, uint64_t *uuid,
				 uint64_t time, TrackDescriptor *track)
{
	if (!*uuid)
		*uuid = tracks->last_uuid += NR_TASK_TRACKS;
	track->has_uuid = true;
	track->uuid = *uuid;
	smb_write_packet(tracks->writer, time, TracePacket_track_descriptor_tag,
			 TrackDescriptor_fields, track);

	if (g_hash_table_size(tracks->described) >= DESCRIBED_MAX)
		g_hash_table_remove_all(tracks->described);
	g_hash_table_add(tracks->described, GSIZE_TO_POINTER(*uuid));
	tracks->recent[*uuid % RECENT_TRACKS] = *uuid;
}

static bool is_described(const struct tracks *tracks, uint64_t uuid)
{
	return uuid && (tracks->recent[uuid % RECENT_TRACKS] == uuid ||
			g_hash_table_contains(tracks->described,
					      GSIZE_TO_POINTER(uuid)));
}

uint64_t tracks_use(struct tracks *tracks, uint64_t *uuid, uint64_t time,
		    uint64_t parent, const char *name, const char *unit)
{
	if (!is_described(tracks, *uuid))
		describe(tracks, uuid, time,
			 &(TrackDescriptor){ .name = (char *)name,
					     .has_parent_uuid = parent,
					     .parent_uuid = parent,
					     .has_counter = unit,
					     .counter.unit_name =
						     (char *)unit });
	return *uuid;
}

uint64_t tracks_shared(struct tracks *tracks, enum shared_track which,
		       uint64_t time)
{
	static const char *const names[] = {
		[TRACK_MARKS] = "Marks",
		[TRACK_FLIGHT] = "Flight recorder",
		[TRACK_LOG] = "Kernel log",
		[TRACK_BLOCK] = TRACK_NAME_BLOCK,
		[TRACK_THROTTLE] = "CPU quota",
		[TRACK_NETWORK] = TRACK_NAME_NETWORK,
		[TRACK_ENERGY] = TRACK_NAME_ENERGY,
	};

	return tracks_use(tracks, &tracks->shared[which], time, 0, names[which],
			  NULL);
}

/*
 * It must never change, as importers take a second uuid for a reused pid. Tracks
 * that belong to no task get the numbers that TASK_TRACK_NONE would give.
 */
static uint64_t task_uuid(const struct tracks *tracks, const struct task *task,
			  enum task_track which)
{
	return tracks->first_uuid + task->serial * NR_TASK_TRACKS + which;
}

uint64_t tracks_of_thread(struct tracks *tracks, uint64_t time,
			  const struct task *task)
{
	uint64_t uuid = task_uuid(tracks, task, TASK_TRACK_THREAD);

	if (is_described(tracks, uuid))
		return uuid;
	if (tracks->leaves_tasks) {
		g_autofree char *name =
			g_strdup_printf("%s %u", task->name->text, task->tid);

		return tracks_use(tracks, &uuid, time, 0, name, NULL);
	}

	describe(tracks, &uuid, time,
		 &(TrackDescriptor){ .has_thread = true,
				     .thread = { SET(pid, (int32_t)task->tgid),
						 SET(tid, task->tid) } });
	return uuid;
}

uint64_t tracks_under_thread(struct tracks *tracks, uint64_t time,
			     const struct task *task, enum task_track which)
{
	static const char *const names[] = {
		[TASK_TRACK_FSYNC] = TRACK_NAME_FSYNC,
		[TASK_TRACK_OFF_CPU] = TRACK_NAME_OFF_CPU,
		[TASK_TRACK_CALLS] = TRACK_NAME_CALLS,
		[TASK_TRACK_FUNCTIONS] = TRACK_NAME_FUNCTIONS,
	};
	uint64_t uuid = task ? task_uuid(tracks, task, which) : 0;

	if (is_described(tracks, uuid))
		return uuid;
	return tracks_use(tracks, &uuid, time,
			  task ? tracks_of_thread(tracks, time, task) : 0,
			  names[which], NULL);
}

void tracks_label(struct tracks *tracks, uint64_t time,
		  const struct task *leader, const char *label)
{
	uint64_t uuid = task_uuid(tracks, leader, TASK_TRACK_PROCESS);

	if (tracks->leaves_tasks)
		return;

	describe(tracks, &uuid, time,
		 &(TrackDescriptor){
			 .has_process = true,
			 .process = { SET(pid, (int32_t)leader->tgid),
				      .process_labels_count = 1,
				      .process_labels = (char **)&label } });
}

static void open_event(struct tracks *tracks, uint64_t track, uint64_t time,
		       TrackEvent_Type type)
{
	struct smb_writer *writer = tracks->writer;
	uint8_t *pos;

	if (interner_trim(tracks->interner))
		memset(&tracks->literals, 0, sizeof(tracks->literals));
	interner_packet_begin(tracks->interner, time);
	smb_message_begin(writer, TracePacket_track_event_tag);
	pos = smb_reserve(writer, 2 * FIELD_MAX);
	pos = put_field(pos, TrackEvent_type_tag, type);
	smb_advance(writer,
		    put_wide_field(pos, TrackEvent_track_uuid_tag, track));
}

G_ALWAYS_INLINE static inline uint64_t literal_id(struct tracks *tracks,
						  struct literal *cache,
						  enum interned_table table,
						  const char *text)
{
	struct literal *known = &cache[spread((uintptr_t)text, LITERALS_BITS)];

	if (G_LIKELY(known->text == text))
		return known->id;

	/* Two that the linker happened to give one slot must not evict each other. */
	known += known->text != NULL;
	if (known->text != text)
		*known = (struct literal){ text, interner_id(tracks->interner,
							     table, text) };
	return known->id;
}

static uint8_t *put_text(uint8_t *pos, struct tracks *tracks, const char *text)
{
	size_t size = strlen(text);

	if (size <= SHORT_TEXT_MAX)
		return put_bytes(pos, DebugAnnotation_string_value_tag, text,
				 size);
	return put_field(pos, DebugAnnotation_string_value_iid_tag,
			 interner_id_of(tracks->interner,
					INTERNED_ANNOTATION_TEXTS, text, size));
}

static uint8_t *put_note(uint8_t *pos, struct tracks *tracks,
			 const struct note *note)
{
	/* Its length takes one byte. */
	uint8_t *start =
		put_tag(pos, TrackEvent_debug_annotations_tag, PB_WT_STRING) +
		1;

	pos = put_field(start, DebugAnnotation_name_iid_tag,
			literal_id(tracks, tracks->literals.notes,
				   INTERNED_ANNOTATION_NAMES, note->name));
	if (note->text)
		pos = put_text(pos, tracks, note->text);
	else if (note->is_address)
		pos = put_wide_field(pos, DebugAnnotation_pointer_value_tag,
				     note->number);
	else
		pos = put_field(pos, DebugAnnotation_int_value_tag,
				note->number);
	start[-1] = pos - start;
	return pos;
}

static void close_event(struct tracks *tracks, const struct note *notes)
{
	struct smb_writer *writer = tracks->writer;

	for (const struct note *note = notes; note && note->name; note++)
		smb_advance(writer, put_note(smb_reserve(writer, NOTE_SIZE_MAX),
					     tracks, note));
	smb_message_end(writer);
	interner_packet_end(tracks->interner);
}

static void write_name_id(struct tracks *tracks, const char *category,
			  uint64_t name)
{
	uint8_t *pos = smb_reserve(tracks->writer, 2 * FIELD_MAX);

	pos = put_field(pos, TrackEvent_category_iids_tag,
			literal_id(tracks, tracks->literals.categories,
				   INTERNED_CATEGORIES, category));
	pos = put_field(pos, TrackEvent_name_iid_tag, name);
	smb_advance(tracks->writer, pos);
}

static void write_name(struct tracks *tracks, const char *category,
		       const char *name)
{
	write_name_id(tracks, category,
		      interner_id(tracks->interner, INTERNED_EVENT_NAMES,
				  name));
}

void tracks_begin(struct tracks *tracks, uint64_t track, uint64_t time,
		  const char *category, const char *name,
		  const struct note *notes)
{
	open_event(tracks, track, time, TrackEvent_Type_TYPE_SLICE_BEGIN);
	write_name(tracks, category, name);
	close_event(tracks, notes);
}

void tracks_begin_literal(struct tracks *tracks, uint64_t track, uint64_t time,
			  const char *category, const char *name,
			  const struct note *notes)
{
	open_event(tracks, track, time, TrackEvent_Type_TYPE_SLICE_BEGIN);
	write_name_id(tracks, category,
		      literal_id(tracks, tracks->literals.names,
				 INTERNED_EVENT_NAMES, name));
	close_event(tracks, notes);
}

static void write_origin(struct tracks *tracks,
			 const struct slice_origin *origin)
{
	struct smb_writer *writer = tracks->writer;
	double weight = (double)origin->weight;

	if (origin->site)
		smb_write_varint(writer, TrackEvent_source_location_iid_tag,
				 frame_intern_location(origin->site,
						       tracks->interner));
	if (!origin->stack->depth)
		return;

	smb_write_varint(writer, TrackEvent_callstack_iid_tag,
			 stack_intern(origin->stack, tracks->interner));
	smb_advance(writer,
		    put_double(smb_reserve(writer, FIELD_MAX),
			       TrackEvent_callstack_weight_tag, weight));
}

void tracks_begin_from(struct tracks *tracks, uint64_t track, uint64_t time,
		       const char *category, const char *name,
		       const struct note *notes,
		       const struct slice_origin *origin)
{
	open_event(tracks, track, time, TrackEvent_Type_TYPE_SLICE_BEGIN);
	write_name(tracks, category, name);
	write_origin(tracks, origin);
	close_event(tracks, notes);
}

void tracks_end(struct tracks *tracks, uint64_t track, uint64_t time,
		const struct note *notes)
{
	uint8_t *start, *pos;

	if (notes) {
		open_event(tracks, track, time, TrackEvent_Type_TYPE_SLICE_END);
		return close_event(tracks, notes);
	}

	/* A plain end interns nothing, and its length takes one byte. */
	interner_packet_begin(tracks->interner, time);
	start = put_head(smb_reserve(tracks->writer, 3 * FIELD_MAX),
			 TracePacket_track_event_tag, 0);
	pos = put_field(start, TrackEvent_type_tag,
			TrackEvent_Type_TYPE_SLICE_END);
	pos = put_wide_field(pos, TrackEvent_track_uuid_tag, track);
	start[-1] = pos - start;
	smb_advance(tracks->writer, pos);
	smb_packet_end(tracks->writer);
}

void tracks_instant(struct tracks *tracks, uint64_t track, uint64_t time,
		    const char *category, const char *name,
		    const struct note *notes)
{
	open_event(tracks, track, time, TrackEvent_Type_TYPE_INSTANT);
	write_name(tracks, category, name);
	close_event(tracks, notes);
}

void tracks_count(struct tracks *tracks, uint64_t track, uint64_t time,
		  int64_t value)
{
	open_event(tracks, track, time, TrackEvent_Type_TYPE_COUNTER);
	smb_write_varint(tracks->writer, TrackEvent_counter_value_tag, value);
	close_event(tracks, NULL);
}
