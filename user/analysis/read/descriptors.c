// SPDX-License-Identifier: GPL-2.0-only
/* The tracks that a trace describes, and the tasks that they belong to. */

#include "analysis/read/state.h"

#define PARENTS_MAX 64

struct descriptor {
	struct origin origin;
	uint64_t uuid;
	uint64_t parent;
	bool has_inherited;

	double multiplier; /* or 0 */
	bool is_incremental;
	/* Each sequence has a total, which a clear starts again. So these go by its tables. */
	GHashTable *totals;
};

void descriptor_free(void *data)
{
	struct descriptor *d = data;

	g_clear_pointer(&d->totals, g_hash_table_unref);
	g_free(d);
}

static struct descriptor *descriptor_of(struct reader *r, uint64_t uuid)
{
	struct descriptor *d = g_hash_table_lookup(r->descriptors, &uuid);

	if (!d) {
		d = g_new0(struct descriptor, 1);
		d->uuid = uuid;
		g_hash_table_insert(r->descriptors, &d->uuid, d);
	}
	return d;
}

const struct origin *descriptor_origin(struct reader *r, uint64_t uuid)
{
	struct descriptor *d = uuid ? descriptor_of(r, uuid) : NULL, *above = d;

	if (!d || d->has_inherited)
		return d ? &d->origin : NULL;

	d->has_inherited = true;
	for (int i = 0; i < PARENTS_MAX && above->parent && !d->origin.pid;
	     i++) {
		above = descriptor_of(r, above->parent);
		if (!above->origin.is_task)
			d->origin.group = above->origin.group ?:
						  above->origin.name;
		d->origin.pid = above->origin.pid;
		d->origin.tid = above->origin.tid;
	}
	return &d->origin;
}

double descriptor_count(const struct origin *origin, const struct held *held,
			double value)
{
	struct descriptor *d = (struct descriptor *)origin;
	double *total = &(double){ 0 };

	if (d->is_incremental) {
		d->totals =
			d->totals ?:
				g_hash_table_new_full(NULL, NULL, NULL, g_free);
		total = g_hash_table_lookup(d->totals, held->context.tables);
	}
	if (!total)
		g_hash_table_insert(d->totals, held->context.tables,
				    total = g_new0(double, 1));
	*total = CLAMP(*total + value * (d->multiplier ?: 1), -1e300, 1e300);
	return *total;
}

static void play_thread(struct reader *r, struct cursor *cursor)
{
	struct trace_event *event =
		emit_begin(r, cursor, EVENT_THREAD, "thread");
	struct proto thread = held_bytes(cursor->run.held);

	event->pid = proto_number(thread, ThreadDescriptor_pid_tag);
	event->tid = proto_number(thread, ThreadDescriptor_tid_tag);
	emit_text(r, "name",
		  emit_copy(r, proto_bytes(thread,
					   ThreadDescriptor_thread_name_tag)));
	emit(r);
}

static void play_process(struct reader *r, struct cursor *cursor)
{
	struct trace_event *event =
		emit_begin(r, cursor, EVENT_PROCESS, "process");
	struct proto process = held_bytes(cursor->run.held);

	event->tid = event->pid =
		proto_number(process, ProcessDescriptor_pid_tag);
	emit_text(r, "label",
		  emit_copy(r,
			    proto_bytes(process,
					ProcessDescriptor_process_name_tag)));
	emit(r);
}

static void keep_names(struct reader *r, struct packet packet,
		       struct proto process, struct proto thread)
{
	static const struct player processes = { .play = play_process },
				   threads = { .play = play_thread };

	packet.payload = process;
	if (proto_has(process, ProcessDescriptor_process_name_tag))
		reader_keep(r, &packet, &processes);
	packet.payload = thread;
	if (proto_has(thread, ThreadDescriptor_thread_name_tag))
		reader_keep(r, &packet, &threads);
}

static void take_track(struct reader *r, const struct packet *packet)
{
	struct proto track = packet->payload;
	struct proto process = proto_bytes(track, TrackDescriptor_process_tag);
	struct proto thread = proto_bytes(track, TrackDescriptor_thread_tag);
	struct proto counter = proto_bytes(track, TrackDescriptor_counter_tag);
	struct descriptor *d =
		descriptor_of(r, proto_number(track, TrackDescriptor_uuid_tag));
	uint32_t tid = proto_number(thread, ThreadDescriptor_tid_tag);
	uint32_t pid = proto_number(thread, ThreadDescriptor_pid_tag) ?:
			       proto_number(process, ProcessDescriptor_pid_tag);

	if (d->origin.is_task && (d->origin.pid != pid || d->origin.tid != tid))
		return reader_skip(r, "second owners of a track");

	proto_for_all(field, track)
		if (field.tag == TrackDescriptor_name_tag ||
		    field.tag == TrackDescriptor_static_name_tag ||
		    field.tag == TrackDescriptor_atrace_name_tag)
			d->origin.name = names_id_of(r->names, field.bytes);

	d->parent = proto_number(track, TrackDescriptor_parent_uuid_tag);
	d->origin.is_task = process.pos || thread.pos;
	d->origin.tid = tid;
	d->origin.pid = pid;
	d->origin.unit = names_id_of(
		r->names,
		proto_bytes(counter, CounterDescriptor_unit_name_tag));
	d->multiplier = (double)(int64_t)proto_number(
		counter, CounterDescriptor_unit_multiplier_tag);
	d->is_incremental =
		proto_number(counter, CounterDescriptor_is_incremental_tag);
	keep_names(r, *packet, process, thread);

	/* It also says whose this sequence's events are that name no track. */
	if (thread.pos && packet->is_cleared) {
		packet->sequence->context.pid = d->origin.pid;
		packet->sequence->context.tid = d->origin.tid;
	}
}

void descriptor_take(struct reader *r, struct packet *packet)
{
	struct packet_sequence *sequence = packet->sequence;
	struct proto payload = packet->payload, none = {};

	if (packet->tag == TracePacket_track_descriptor_tag) {
		take_track(r, packet);
	} else if (packet->tag == TracePacket_process_descriptor_tag) {
		keep_names(r, *packet, payload, none);
	} else {
		sequence->context.pid =
			proto_number(payload, ThreadDescriptor_pid_tag);
		sequence->context.tid =
			proto_number(payload, ThreadDescriptor_tid_tag);
		sequence->legacy_time = bounded_time(
			proto_number(
				payload,
				ThreadDescriptor_reference_timestamp_us_tag) *
			1000);
		keep_names(r, *packet, none, payload);
	}
}
