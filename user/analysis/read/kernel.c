// SPDX-License-Identifier: GPL-2.0-only
/* One kernel event: typed, generic, or of a type that the trace describes. */

#include "analysis/read/state.h"
#include "wire/foreign.h"
#include "wire/typed.h"

#define FIRST_DESCRIBED 65536
#define DESCRIBED_FIELDS_MAX 255

static enum typed_type described_type(struct proto field)
{
	switch (proto_number(field, EventDescriptor_Field_type_tag)) {
	case EventDescriptor_Field_Type_TYPE_STRING:
		return TYPED_STRING;
	case EventDescriptor_Field_Type_TYPE_UINT64:
		return TYPED_UINT64;
	default:
		return TYPED_INT64;
	}
}

static const char *kept_text(struct reader *r, struct proto message,
			     uint32_t tag)
{
	return names_text(r->names,
			  names_id_of(r->names, proto_bytes(message, tag)));
}

/* The first description of a field stays. */
void kernel_describe(struct reader *r, struct proto descriptor)
{
	uint32_t tag = proto_number(
		descriptor,
		FtraceEventBundle_GenericEventDescriptor_field_id_tag);
	struct proto type = proto_bytes(
		descriptor,
		FtraceEventBundle_GenericEventDescriptor_event_descriptor_tag);
	struct typed_message *message;
	GArray *fields;

	if (tag < FIRST_DESCRIBED ||
	    g_hash_table_contains(r->messages, GUINT_TO_POINTER(tag)))
		return;

	fields = g_array_new(TRUE, FALSE, sizeof(struct typed_field));
	proto_for_each(each, type, EventDescriptor_field_tag) {
		struct typed_field field = {
			.name = kept_text(r, each.bytes,
					  EventDescriptor_Field_name_tag),
			.tag = proto_number(each.bytes,
					    EventDescriptor_Field_number_tag),
			.type = described_type(each.bytes),
		};

		if (fields->len < DESCRIBED_FIELDS_MAX)
			g_array_append_val(fields, field);
	}

	message = g_new(struct typed_message, 1);
	*message = (struct typed_message){
		kept_text(r, type, EventDescriptor_name_tag), tag,
		(void *)g_array_free(fields, FALSE)
	};
	g_ptr_array_add(r->described, message);
	g_ptr_array_add(r->described, (void *)message->fields);
	g_hash_table_insert(r->messages, GUINT_TO_POINTER(tag), message);
}

/* Such a field holds the id of a kernel symbol, or in old traces its address. */
static const char *function_in(struct reader *r, const struct cursor *cursor,
			       const char *key, uint64_t iid)
{
	static const char *const keys[] = { "caller", "func", "function",
					    NULL };
	uint32_t name;

	if (!g_strv_contains(keys, key))
		return NULL;
	name = tables_name(cursor->run.held->context.tables,
			   InternedData_kernel_symbols_tag, iid);
	return name ? names_text(r->names, name) : NULL;
}

static void add_typed(struct reader *r, const struct cursor *cursor,
		      const struct typed_field *type,
		      const struct proto_field *field)
{
	const char *key = type->name, *function;

	/* These follow one other field: id, args0, args1. */
	if (type->repeated)
		key = emit_format(r, "%s%u", key, r->event.values->len - 1);

	if (field->bytes.pos)
		emit_text(r, key, emit_copy(r, field->bytes));
	else if (type->type == TYPED_INT32)
		emit_number(r, key, (int32_t)field->number);
	else if (type->type == TYPED_INT64)
		emit_number(r, key, (int64_t)field->number);
	else if (type->type == TYPED_UINT64 &&
		 (function = function_in(r, cursor, key, field->number)))
		emit_text(r, key, function);
	else
		emit_unsigned(r, key, field->number);
}

static void read_typed(struct reader *r, const struct cursor *cursor,
		       const struct typed_message *message, struct proto body)
{
	r->event.name = message->name;
	proto_for_all(field, body) {
		const struct typed_field *type = message->fields;

		while (type->name && type->tag != field.tag)
			type++;
		if (type->name)
			add_typed(r, cursor, type, &field);
	}
}

/* Without its message, its fields go by their numbers. */
static void read_foreign(struct reader *r, uint32_t tag, struct proto body)
{
	r->event.name = foreign_event_name(tag) ?:
						  emit_format(r, "event_%u", tag);
	reader_skip(r, "the names of some kernel events' fields");
	proto_for_all(field, body) {
		const char *key = emit_format(r, "field_%u", field.tag);

		if (field.bytes.pos)
			emit_text(r, key, emit_copy(r, field.bytes));
		else
			emit_number(r, key, (int64_t)field.number);
	}
}

static void read_generic(struct reader *r, struct proto body)
{
	r->event.is_generic = true;
	r->event.name = emit_copy(
		r, proto_bytes(body, GenericFtraceEvent_event_name_tag));
	proto_for_each(each, body, GenericFtraceEvent_field_tag) {
		const char *key = emit_copy(
			r, proto_bytes(each.bytes,
				       GenericFtraceEvent_Field_name_tag));

		proto_for_all(field, each.bytes) {
			if (field.tag == GenericFtraceEvent_Field_str_value_tag)
				emit_text(r, key, emit_copy(r, field.bytes));
			else if (field.tag ==
				 GenericFtraceEvent_Field_int_value_tag)
				emit_number(r, key, (int64_t)field.number);
			else if (field.tag ==
				 GenericFtraceEvent_Field_uint_value_tag)
				emit_unsigned(r, key, field.number);
		}
	}
}

static void read_switch(struct reader *r, struct proto body)
{
	struct trace_event *event = &r->event;

	event->type = EVENT_SWITCH;
	proto_for_all(field, body) {
		switch (field.tag) {
		case SchedSwitchFtraceEvent_prev_pid_tag:
			event->tid = field.number;
			break;
		case SchedSwitchFtraceEvent_prev_state_tag:
			event->sched.state = field.number;
			break;
		case SchedSwitchFtraceEvent_next_comm_tag:
			event->sched.comm = names_id_of(r->names, field.bytes);
			break;
		case SchedSwitchFtraceEvent_next_pid_tag:
			event->sched.tid = field.number;
			break;
		case SchedSwitchFtraceEvent_next_prio_tag:
			event->sched.prio = (int32_t)field.number;
			break;
		}
	}
	if (r->running[event->cpu] != event->tid + 1)
		event->sched.own_comm = names_id_of(
			r->names,
			proto_bytes(body,
				    SchedSwitchFtraceEvent_prev_comm_tag));
	r->running[event->cpu] = event->sched.tid + 1;
}

static void read_waking(struct reader *r, struct proto body)
{
	struct sched_event *sched = &r->event.sched;

	r->event.type = EVENT_WAKING;
	sched->comm = names_id_of(
		r->names, proto_bytes(body, SchedWakingFtraceEvent_comm_tag));
	sched->tid = proto_number(body, SchedWakingFtraceEvent_pid_tag);
	sched->prio =
		(int32_t)proto_number(body, SchedWakingFtraceEvent_prio_tag);
	sched->target = (int32_t)proto_number(
		body, SchedWakingFtraceEvent_target_cpu_tag);
}

/* It is for Perfetto's UI, and only repeats what its waking says. */
static bool is_label(const struct typed_message *message, struct proto body)
{
	return message->tag == FtraceEvent_sched_blocked_reason_tag &&
	       proto_has(body, SchedBlockedReasonFtraceEvent_is_label_tag);
}

void kernel_event_play(struct reader *r, const struct cursor *cursor,
		       struct proto bytes)
{
	struct trace_event *event = emit_begin(r, cursor, EVENT_KERNEL, NULL);
	const struct typed_message *message = NULL, *found;
	struct proto_field other = {};
	struct proto body = {};

	event->cpu = (int32_t)cursor->run.held->number;
	event->is_early = cursor->time < r->covered;
	proto_for_all(field, bytes) {
		if (field.tag == FtraceEvent_pid_tag)
			event->tid = field.number;
		if (field.tag == COMMON_FLAGS) {
			event->sched.in_irq = field.number & IN_INTERRUPT;
			event->sched.in_softirq =
				(field.number & IN_INTERRUPT) == IN_SOFTIRQ;
		}
		if (field.bytes.pos &&
		    (found = g_hash_table_lookup(
			     r->messages, GUINT_TO_POINTER(field.tag)))) {
			message = found;
			body = field.bytes;
		} else if (field.bytes.pos) {
			other = field;
		}
	}
	if (message ? is_label(message, body) : !other.tag)
		return;

	if (!message)
		read_foreign(r, other.tag, other.bytes);
	else if (message->tag == FtraceEvent_sched_switch_tag)
		read_switch(r, body);
	else if (message->tag == FtraceEvent_sched_waking_tag)
		read_waking(r, body);
	else if (message->tag == FtraceEvent_generic_tag)
		read_generic(r, body);
	else
		read_typed(r, cursor, message, body);
	emit(r);
}
