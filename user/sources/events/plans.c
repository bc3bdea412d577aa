// SPDX-License-Identifier: GPL-2.0-only

#include "sources/events/initial.h"
#include "sources/events/plans.h"
#include "sources/events/stamp.h"

/* By type of record. The fields follow its struct ringside_event, with no padding. */
static const struct plain_event {
	const char *name;
	const struct field *fields; /* but for their offsets */
	size_t size;		    /* of that array, with its empty end */
} plain_events[RINGSIDE_REC_GENERIC] = {
#define RINGSIDE_NUMBER(type, field)                  \
	{ #field, FIELD_NUMBER, .size = sizeof(type), \
	  .is_signed = (type)-1 < 1 },
#define RINGSIDE_TEXT(field, bytes) { #field, FIELD_TEXT, .size = (bytes) },
#define RINGSIDE_FUNCTION(field) \
	{ #field, FIELD_FUNCTION, .size = sizeof(__u64) },
#define RINGSIDE_PLAIN_EVENT(subsystem, event, flags, groups, summary, list) \
	[RINGSIDE_REC_##event] = { #subsystem "/" #event,                    \
				   (const struct field[]){ list{} },         \
				   sizeof((const struct field[]){ list{} }) },
#include "uapi/events.h"
};

/* One of the kernel's events, and those that we make of it. */
struct source {
	const char *name;
	struct format *format;
	struct plan *plans;
	bool required;
};

struct plans {
	struct plan *fast[RINGSIDE_REC_GENERIC];
	struct field *fast_fields[RINGSIDE_REC_GENERIC];
	uint8_t fast_sizes[RINGSIDE_REC_GENERIC]; /* of their records */
	GHashTable *sources;			  /* by id */
	struct plan *
		*by_id; /* theirs, for each record; NULL until there is one */
	bool has_functions;
	bool has_inodes;
};

static void free_source(void *data)
{
	struct source *source = data;

	for (struct plan *plan = source->plans, *next; plan; plan = next) {
		next = plan->next;
		g_free(plan);
	}
	g_free(source->format);
	g_free(source);
}

static void plan_plain_event(struct plans *plans, uint8_t type)
{
	const struct plain_event *event = &plain_events[type];
	struct field *fields = g_memdup2(event->fields, event->size);
	size_t offset = sizeof(struct ringside_event);

	for (struct field *field = fields; field->name; field++) {
		field->offset = offset;
		offset += field->size;
	}
	plans->fast_fields[type] = fields;
	plans->fast_sizes[type] = offset;
	plans->fast[type] = plan_new(short_name(event->name),
				     &(struct format){ .fields = fields });
}

struct plans *plans_new(void)
{
	struct plans *plans = g_new0(struct plans, 1);

	plans->sources = g_hash_table_new_full(NULL, NULL, NULL, free_source);
	for (size_t type = 0; type < G_N_ELEMENTS(plain_events); type++)
		if (plain_events[type].name)
			plan_plain_event(plans, type);
	return plans;
}

void plans_free(struct plans *plans)
{
	for (size_t type = 0; type < G_N_ELEMENTS(plans->fast); type++) {
		g_free(plans->fast[type]);
		g_free(plans->fast_fields[type]);
	}
	g_free(plans->by_id);
	g_hash_table_unref(plans->sources);
	g_free(plans);
}

/* Takes @cause. */
static bool skip(const char *name, bool required, GError *cause,
		 GPtrArray *warnings, GError **error)
{
	if (required)
		(void)fail_with(error, cause->code, "%s: %s", name,
				cause->message);
	else
		g_ptr_array_add(warnings,
				g_strdup_printf("skipped %s: %s", name,
						cause->message));
	g_error_free(cause);
	return !required;
}

static void note_needs(struct plans *plans, const struct plan *plan)
{
	plans->has_functions |= plan->has_functions;
	plans->has_inodes |= plan->device != NULL;
}

/* Makes @event of the kernel's event @name, if the kernel has that. */
static bool read_source(struct plans *plans, const struct catalog *catalog,
			const struct chosen_event *event, const char *name,
			GPtrArray *warnings, GError **error)
{
	g_autofree char *folder = catalog_folder(catalog, name);
	g_autofree struct format *format = NULL;
	struct source *source;
	GError *cause = NULL;
	struct plan *plan;
	void *id;

	if (!folder)
		return true;
	format = format_read(folder, &cause);
	if (!format)
		return skip(name, event->required, cause, warnings, error);

	id = GUINT_TO_POINTER(format->id);
	source = g_hash_table_lookup(plans->sources, id);
	if (!source) {
		source = g_new0(struct source, 1);
		source->name = name;
		source->format = g_steal_pointer(&format);
		g_hash_table_insert(plans->sources, id, source);
	}

	plan = plan_new(short_name(event->name), source->format);
	plan->next = source->plans;
	source->plans = plan;
	plans->by_id = plans->by_id ?: g_new0(struct plan *, UINT16_MAX + 1);
	plans->by_id[(uint16_t)source->format->id] = plan;
	source->required |= event->required;
	note_needs(plans, plan);
	return true;
}

bool plans_read(struct plans *plans, const struct catalog *catalog,
		const GArray *selection, GPtrArray *warnings, GError **error)
{
	for (size_t type = 0; type < G_N_ELEMENTS(plain_events); type++)
		if (plans->fast[type] &&
		    selection_lane(selection, plain_events[type].name))
			note_needs(plans, plans->fast[type]);

	for_each_chosen(event, selection) {
		const struct catalog_event *known = catalog_find(event->name);

		if (event->lane == LANE_GENERIC &&
		    (!read_source(plans, catalog, event, event->name, warnings,
				  error) ||
		     !read_source(plans, catalog, event,
				  known ? known->source : NULL, warnings,
				  error)))
			return false;
	}
	return true;
}

bool plans_enable(struct plans *plans, struct control *control,
		  GPtrArray *warnings, GError **error)
{
	GHashTableIter iter;
	void *value;

	g_hash_table_iter_init(&iter, plans->sources);
	while (g_hash_table_iter_next(&iter, NULL, &value)) {
		const struct source *source = value;
		GError *cause = NULL;

		if (control_add_event(control, source->format->id,
				      catalog_is_unfiltered(source->name),
				      false, &cause))
			continue;
		/* After these two errors, all the rest would be skipped too. */
		if (!skip(source->name,
			  source->required || cause->code == ENOMEM ||
				  cause->code == ETIMEDOUT,
			  cause, warnings, error))
			return false;
	}
	return true;
}

bool plans_name_functions(const struct plans *plans)
{
	return plans->has_functions;
}

bool plans_name_inodes(const struct plans *plans)
{
	return plans->has_inodes;
}

bool plans_have_written(const struct plans *plans, const char *event)
{
	GHashTableIter iter;
	void *value;

	for (size_t type = 0; type < G_N_ELEMENTS(plain_events); type++)
		if (plans->fast[type] && plans->fast[type]->is_used &&
		    !strcmp(plain_events[type].name, event))
			return true;

	g_hash_table_iter_init(&iter, plans->sources);
	while (g_hash_table_iter_next(&iter, NULL, &value)) {
		const struct source *source = value;

		for (const struct plan *plan = source->plans; plan;
		     plan = plan->next)
			if (plan->is_used &&
			    !strcmp(plan->name, short_name(event)))
				return true;
	}
	return false;
}

/* Of a whole record. */
static inline struct raw raw_of(const struct ringside_generic *record)
{
	size_t size = record->sized.size - sizeof(*record);
	size_t raw_size = MIN(record->raw_size, size);

	return (struct raw){ record->data, raw_size, size - raw_size };
}

/* It reads the record again, so that the loop need keep nothing for it. */
G_NO_INLINE static void write_by_plan(struct encoder *encoder,
				      const struct plan *plan,
				      const struct ringside_generic *record,
				      unsigned int cpu, uint64_t time)
{
	struct raw raw = raw_of(record);

	encoder_write(encoder, plan, &raw,
		      &(struct origin){ time, record->sized.tid, cpu });
}

uint64_t plans_write_plain(const struct plans *plans, struct encoder *encoder,
			   struct span *span, unsigned int cpu, uint64_t *last)
{
	const uint8_t *pos = span->pos, *end = span->end;
	uint64_t time = *last, events = 0;

	for (; pos < end && *pos < RINGSIDE_REC_GENERIC; events++) {
		const struct ringside_event *event = (const void *)pos;
		struct plan *plan = plans->fast[*pos];
		size_t size = plans->fast_sizes[*pos];

		if (!plan || pos + size > end ||
		    (initial_follows(*pos) && events))
			break;
		time = next_time(time, &event->header);
		plan->is_used = true;
		if (G_UNLIKELY(!stamp(encoder, &plan->stencil,
				      (struct raw){ pos, size, 0 }, time,
				      event->tid)))
			encoder_write(
				encoder, plan, &(struct raw){ pos, size, 0 },
				&(struct origin){ time, event->tid, cpu });
		pos += size;
	}

	*last = time;
	span->pos = pos;
	return events;
}

/* Every record of the kernel's begins with its event's id. */
static struct plan *plan_of(const struct plans *plans, struct raw raw)
{
	uint16_t id;

	if (raw.size < sizeof(id) || !plans->by_id)
		return NULL;
	memcpy(&id, raw.data, sizeof(id));
	return plans->by_id[id];
}

uint64_t plans_write_generic(const struct plans *plans, struct encoder *encoder,
			     struct span *span, unsigned int cpu,
			     uint64_t *last)
{
	const uint8_t *pos = span->pos, *end = span->end;
	const struct ringside_generic *record;
	uint64_t time = *last, events = 0;

	while (pos + sizeof(*record) <= end && *pos == RINGSIDE_REC_GENERIC) {
		struct plan *plan;

		record = (const void *)pos;
		if (record->sized.size < sizeof(*record) ||
		    pos + record->sized.size > end)
			break;
		pos += record->sized.size;
		time = next_time(time, &record->sized.header);
		plan = plan_of(plans, raw_of(record));
		if (!plan)
			continue;

		events++;
		do {
			plan->is_used = true;
			if (G_UNLIKELY(!stamp(encoder, &plan->stencil,
					      raw_of(record), time,
					      record->sized.tid)))
				write_by_plan(encoder, plan, record, cpu, time);
			plan = plan->next;
		} while (G_UNLIKELY(plan));
	}

	*last = time;
	span->pos = pos;
	return events;
}
