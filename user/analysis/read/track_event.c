// SPDX-License-Identifier: GPL-2.0-only
/* TrackEvents: today's, and those that stand for events of Chrome's JSON. */

#include "analysis/read/state.h"
#include "wire/vocabulary.h"

#define NESTING_MAX 32
/* A nested value's key repeats its parents'. */
#define KEY_MAX "256"

#define CATEGORIES_SIZE_MAX 256
#define FLOWS "flows"

#define LEGACY(name) TrackEvent_LegacyEvent_##name##_tag

static const char *interned(struct reader *r, const struct held *held,
			    uint32_t table, uint64_t iid)
{
	return names_text(r->names,
			  tables_name(held->context.tables, table, iid));
}

static const char *annotation_name(struct reader *r, const struct held *held,
				   struct proto annotation)
{
	struct proto name = proto_bytes(annotation, DebugAnnotation_name_tag);

	return name.pos ? emit_copy(r, name) :
			  interned(r, held,
				   InternedData_debug_annotation_names_tag,
				   proto_number(annotation,
						DebugAnnotation_name_iid_tag));
}

/* What is nested is made flat: a.b[0]. */
static void add_annotation(struct reader *r, const struct held *held,
			   const char *key, struct proto annotation)
{
	unsigned int index = 0;

	proto_for_all(field, annotation) {
		switch (field.tag) {
		case DebugAnnotation_bool_value_tag:
		case DebugAnnotation_uint_value_tag:
		case DebugAnnotation_pointer_value_tag:
			emit_unsigned(r, key, field.number);
			break;
		case DebugAnnotation_int_value_tag:
			emit_number(r, key, (int64_t)field.number);
			break;
		case DebugAnnotation_double_value_tag:
			emit_real(r, key, proto_real(field.number));
			break;
		case DebugAnnotation_string_value_tag:
		case DebugAnnotation_legacy_json_value_tag:
			emit_text(r, key, emit_copy(r, field.bytes));
			break;
		case DebugAnnotation_string_value_iid_tag:
			emit_text(
				r, key,
				interned(
					r, held,
					InternedData_debug_annotation_string_values_tag,
					field.number));
			break;
		case DebugAnnotation_dict_entries_tag:
			add_annotation(
				r, held,
				emit_format(
					r, "%." KEY_MAX "s.%." KEY_MAX "s", key,
					annotation_name(r, held, field.bytes)),
				field.bytes);
			break;
		case DebugAnnotation_array_values_tag:
			add_annotation(r, held,
				       emit_format(r, "%." KEY_MAX "s[%u]", key,
						   index++),
				       field.bytes);
			break;
		}
	}
}

static void add_location(struct reader *r, const char *key,
			 struct proto location)
{
	proto_for_all(field, location) {
		if (field.tag == SourceLocation_file_name_tag)
			emit_text(r, emit_format(r, "%s.file", key),
				  emit_copy(r, field.bytes));
		else if (field.tag == SourceLocation_function_name_tag)
			emit_text(r, emit_format(r, "%s.function", key),
				  emit_copy(r, field.bytes));
		else if (field.tag == SourceLocation_line_number_tag)
			emit_unsigned(r, emit_format(r, "%s.line", key),
				      field.number);
	}
}

static struct proto location_of(const struct held *held, uint64_t iid)
{
	return tables_entry(held->context.tables,
			    InternedData_source_locations_tag, iid);
}

static void add_log(struct reader *r, const struct held *held, struct proto log)
{
	emit_text(r, "message",
		  interned(r, held, InternedData_log_message_body_tag,
			   proto_number(log, LogMessage_body_iid_tag)));
	emit_unsigned(r, "priority", proto_number(log, LogMessage_prio_tag));
	r->event.category = CATEGORY_LOG;
}

static void add_category(struct reader *r, const char *category)
{
	const char **all = &r->event.category;

	if (strlen(*all) < CATEGORIES_SIZE_MAX)
		*all = **all ? emit_format(r, "%s,%s", *all, category) :
			       category;
}

static void read_field(struct reader *r, const struct held *held,
		       const struct proto_field *field)
{
	struct trace_event *event = &r->event;

	switch (field->tag) {
	case TrackEvent_name_tag:
		event->name = emit_copy(r, field->bytes);
		break;
	case TrackEvent_name_iid_tag:
		event->name = interned(r, held, InternedData_event_names_tag,
				       field->number);
		break;
	case TrackEvent_categories_tag:
		add_category(r, emit_copy(r, field->bytes));
		break;
	case TrackEvent_category_iids_tag:
		add_category(r, interned(r, held,
					 InternedData_event_categories_tag,
					 field->number));
		break;
	case TrackEvent_debug_annotations_tag:
		add_annotation(r, held, annotation_name(r, held, field->bytes),
			       field->bytes);
		break;
	case TrackEvent_source_location_tag:
		add_location(r, "source", field->bytes);
		break;
	case TrackEvent_source_location_iid_tag:
		add_location(r, "source", location_of(held, field->number));
		break;
	case TrackEvent_task_execution_tag:
		add_location(
			r, "posted_from",
			location_of(held,
				    proto_number(
					    field->bytes,
					    TaskExecution_posted_from_iid_tag)));
		break;
	case TrackEvent_log_message_tag:
		add_log(r, held, field->bytes);
		break;
	case TrackEvent_callstack_iid_tag:
		emit_stack(r, held, field->number);
		break;
	}
}

static int64_t length_of(struct proto legacy)
{
	return bounded_time(proto_number(legacy, LEGACY(duration_us)) * 1000);
}

/* Returns false for a phase that has no place on a timeline. */
static bool read_legacy(struct reader *r, const struct held *held,
			struct proto legacy)
{
	struct trace_event *event = &r->event;
	char phase = (char)proto_number(legacy, LEGACY(phase));

	if (!*event->name)
		event->name = interned(r, held, InternedData_event_names_tag,
				       proto_number(legacy, LEGACY(name_iid)));
	event->pid = proto_number(legacy, LEGACY(pid_override)) ?: event->pid;
	event->tid = proto_number(legacy, LEGACY(tid_override)) ?: event->tid;
	if (!phase)
		return event->type != EVENT_KERNEL;

	event->is_complete = phase == 'X';
	event->length = length_of(legacy);
	event->is_async = strchr("benSTpF", phase);
	event->cookie = (int64_t)(proto_number(legacy, LEGACY(unscoped_id)) |
				  proto_number(legacy, LEGACY(local_id)) |
				  proto_number(legacy, LEGACY(global_id)));
	event->is_global = !proto_has(legacy, LEGACY(local_id));
	event->scope = strchr("STpF", phase) ? event->name : event->category;
	if (proto_has(legacy, LEGACY(id_scope)))
		event->scope = emit_format(
			r, "%s:%s", event->category,
			emit_copy(r, proto_bytes(legacy, LEGACY(id_scope))));
	if (event->is_async || proto_has(legacy, LEGACY(tid_override)))
		event->origin = NULL;

	event->type = strchr("BXbS", phase) ? EVENT_BEGIN :
		      strchr("EeF", phase)  ? EVENT_END :
		      phase == 'C'	    ? EVENT_COUNTER :
					      EVENT_INSTANT;
	if (strchr("Mstf", phase))
		reader_skip(r, phase == 'M' ? "metadata events" : FLOWS);
	return !strchr("Mstf", phase);
}

static enum event_type type_of(struct proto bytes)
{
	switch (proto_number(bytes, TrackEvent_type_tag)) {
	case TrackEvent_Type_TYPE_SLICE_BEGIN:
		return EVENT_BEGIN;
	case TrackEvent_Type_TYPE_SLICE_END:
		return EVENT_END;
	case TrackEvent_Type_TYPE_INSTANT:
		return EVENT_INSTANT;
	case TrackEvent_Type_TYPE_COUNTER:
		return EVENT_COUNTER;
	default:
		return EVENT_KERNEL;
	}
}

static void add_count(struct reader *r, const struct held *held)
{
	struct proto_field real = proto_find(
		held_bytes(held), TrackEvent_double_counter_value_tag);
	int64_t number = (int64_t)proto_number(held_bytes(held),
					       TrackEvent_counter_value_tag);

	r->event.name = names_text(r->names, r->event.origin->name);
	emit_real(r, "value",
		  descriptor_count(r->event.origin, held,
				   real.tag ? proto_real(real.number) :
					      (double)number));
}

static bool read_event(struct reader *r, const struct cursor *cursor)
{
	const struct held *held = cursor->run.held;
	struct proto bytes = held_bytes(held);
	struct trace_event *event = emit_begin(r, cursor, type_of(bytes), "");
	struct proto_field track = proto_find(bytes, TrackEvent_track_uuid_tag);

	event->origin = descriptor_origin(r, track.tag ? track.number :
							 held->context.track);
	event->pid = event->origin ? event->origin->pid : held->context.pid;
	event->tid = event->origin ? event->origin->tid : held->context.tid;

	proto_for_all(field, bytes)
		read_field(r, held, &field);
	if (event->type == EVENT_COUNTER && event->origin)
		add_count(r, held);
	return read_legacy(r, held,
			   proto_bytes(bytes, TrackEvent_legacy_event_tag));
}

static void play(struct reader *r, struct cursor *cursor)
{
	if (read_event(r, cursor))
		emit(r);
}

/* Of an event that came with its duration. */
static void play_end(struct reader *r, struct cursor *cursor)
{
	read_event(r, cursor);
	r->event.type = EVENT_END;
	g_array_set_size(r->event.values, 0);
	emit(r);
}

static bool is_shallow(struct proto annotation, int levels)
{
	proto_for_all(field, annotation)
		if ((field.tag == DebugAnnotation_dict_entries_tag ||
		     field.tag == DebugAnnotation_array_values_tag) &&
		    (!levels || !is_shallow(field.bytes, levels - 1)))
			return false;
	return true;
}

/* Older events have their own time, which outranks the packet's. */
static void take_own_time(struct reader *r, struct packet *packet,
			  const struct proto_field *field)
{
	struct packet_sequence *sequence = packet->sequence;

	if (field->tag == TrackEvent_timestamp_delta_us_tag)
		packet->time = sequence->legacy_time = bounded_time(
			sequence->legacy_time + field->number * 1000);
	else
		packet->time = bounded_time(field->number * 1000);
	packet->clock = timelines_get(
		r->clocks, 0, ClockSnapshot_Clock_BuiltinClocks_MONOTONIC);
}

static void count_unread(struct reader *r, const struct proto_field *field)
{
	switch (field->tag) {
	case TrackEvent_flow_ids_old_tag:
	case TrackEvent_flow_ids_tag:
		return reader_skip(r, FLOWS);
	case TrackEvent_extra_counter_values_tag:
	case TrackEvent_extra_double_counter_values_tag:
		return reader_skip(r, "counters' values in slices");
	case TrackEvent_name_tag:
	case TrackEvent_categories_tag:
	case TrackEvent_debug_annotations_tag:
	case TrackEvent_source_location_tag:
	case TrackEvent_task_execution_tag:
	case TrackEvent_log_message_tag:
	case TrackEvent_legacy_event_tag:
		return;
	default:
		if (field->bytes.pos)
			reader_skip(r, "slices' typed arguments");
	}
}

bool track_event_take(struct reader *r, struct packet *packet, GError **error)
{
	static const struct player events = { .play = play },
				   ends = { .play = play_end };
	struct proto legacy = {};
	struct held *held;

	proto_for_all(field, packet->payload) {
		count_unread(r, &field);
		if (field.tag == TrackEvent_timestamp_delta_us_tag ||
		    field.tag == TrackEvent_timestamp_absolute_us_tag)
			take_own_time(r, packet, &field);
		else if (field.tag == TrackEvent_legacy_event_tag)
			legacy = field.bytes;
		else if (field.tag == TrackEvent_debug_annotations_tag &&
			 !is_shallow(field.bytes, NESTING_MAX))
			return fail_with(
				error, EINVAL,
				"an event's arguments nest past the limit of %d levels",
				NESTING_MAX);
	}

	held = reader_hold(packet, packet->payload);
	reader_add_run(r, held, &events, packet->time, 0);
	if (proto_number(legacy, LEGACY(phase)) == 'X')
		reader_add_run(r, held, &ends,
			       bounded_time(packet->time + length_of(legacy)),
			       0);
	return true;
}
