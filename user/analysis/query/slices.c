// SPDX-License-Identifier: GPL-2.0-only
/* The tables of slices, of the kernel's events, and of the arguments of both. */

#include "analysis/query/table.h"
#include "analysis/report/calls.h"
#include "calls/table.h"
#include "wire/vocabulary.h"

#define DEPTH_MAX 4096
#define DEBUG "debug."

static uint32_t count_slices(struct source *s)
{
	return s->model->slices->len;
}

static const struct slice *slice_at(const struct cursor *c)
{
	return c->part && c->part < c->model->slices->len ?
		       model_slice(c->model, c->part) :
		       NULL;
}

static struct slice_detail detail_of(const struct source *s, uint32_t id)
{
	const GArray *all = s->details->slices;

	return id < all->len ? g_array_index(all, struct slice_detail, id) :
			       (struct slice_detail){};
}

static int64_t length_of(const struct slice *slice)
{
	return slice->end < 0 ? -1 : slice->end - slice->start;
}

/* Fsyncs and requests that were paired from the kernel's events are not the trace's own. */
static enum row_search find_slice(struct cursor *c)
{
	const struct slice *slice = slice_at(c);

	if (!slice || !slice->track || !track_has_slices(slice->track))
		return ROW_PAST_END;
	if (slice->sort == SLICE_FSYNC || slice->sort == SLICE_REQUEST)
		return only_row(c,
				detail_of(c->source, slice->id).is_track_event);
	return only_row(c, slice->sort != SLICE_LOSS &&
				   slice->sort != SLICE_DERIVED);
}

/* One that came with its length is never open, so only its strip says what it is in. */
static const struct slice *parent_of(const struct model *model,
				     const struct slice *slice)
{
	uint32_t id = slice->parent;

	if (slice->sort == SLICE_MARKER && slice->level) {
		struct span span = strip_at(
			&slice->track->strips[slice->level - 1], slice->start);

		id = span.data && span.data < slice->id ? span.data : id;
	}
	return id ? model_slice(model, id) : NULL;
}

static int depth_of(const struct model *model, const struct slice *slice)
{
	int depth = 0;

	while (depth < DEPTH_MAX && (slice = parent_of(model, slice)))
		depth++;
	return depth;
}

static void fill_slice(struct cursor *c)
{
	const struct slice *slice = slice_at(c),
			   *parent = parent_of(c->model, slice);
	struct slice_detail detail = detail_of(c->source, slice->id);
	const char *category = model_text(c->model, detail.category);
	const char *name = model_text(c->model, slice->name);

	/* What importers make of the kernel's events. */
	if (slice->sort == SLICE_SYSCALL && !detail.is_track_event)
		name = source_format(c->source, "sys_%s", name);
	if (slice->sort == SLICE_IRQ && !slice->code)
		name = source_format(c->source, "IRQ (%s)", name);
	if (slice->sort == SLICE_IRQ)
		category = "irq";
	if (slice->sort == SLICE_PLAIN && !detail.is_track_event)
		category = "workqueue";

	FILL(c, ID(c, slice->id), NUMBER(slice->start),
	     NUMBER(length_of(slice)), ID(c, slice->track->id),
	     text_cell(category), text_cell(name),
	     NUMBER(depth_of(c->model, slice)), ID_IF(parent, c, parent->id),
	     ID_IF(slice->args, c, slice->id), text_cell(category),
	     ID(c, slice->id));
}

static enum row_search find_call(struct cursor *c)
{
	return only_row(c, slice_at(c) && slice_at(c)->sort == SLICE_SYSCALL);
}

static struct cell result_of(const struct model *model,
			     const struct slice *slice)
{
	slice_for_each_arg(arg, model, slice)
		if (!strcmp(model_text(model, arg->key), ARG_RESULT))
			return NUMBER_IF(arg->type < VALUE_REAL, arg->bits);
	return NOTHING;
}

static void fill_call(struct cursor *c)
{
	const struct slice *call = slice_at(c);

	FILL(c, ID(c, call->id), NUMBER(call->start), NUMBER(length_of(call)),
	     ID(c, call->thread->id), NAME(c, call->name),
	     result_of(c->model, call),
	     text_cell(call_error_of(c->model, call)),
	     text_cell(call_path_of(c->model, call)),
	     ID_IF(call->args, c, call->id));
}

/* The slices come first, and then the file systems' own events of writes. */
static uint32_t count_io(struct source *s)
{
	return count_slices(s) + s->model->writes->len;
}

static bool moves_a_files_bytes(const struct model *model,
				const struct slice *slice)
{
	const struct call *call =
		call_find(model_text(model, slice->name), false);

	return call && call->traits & RETURNS_BYTES &&
	       *call_path_of(model, slice) == '/';
}

static enum row_search find_io(struct cursor *c)
{
	const struct slice *slice = slice_at(c);

	if (!slice)
		return only_row(c, c->part);
	return only_row(c, slice->sort == SLICE_FSYNC ||
				   (slice->sort == SLICE_SYSCALL &&
				    moves_a_files_bytes(c->model, slice)));
}

static void fill_io(struct cursor *c)
{
	const struct slice *slice = slice_at(c);
	const struct model *model = c->model;
	const struct file_write *write;
	int64_t result;

	if (!slice) {
		write = &g_array_index(model->writes, struct file_write,
				       c->part - model->slices->len);
		FILL(c, ID(c, c->part), NUMBER(write->time), NOTHING,
		     ID(c, write->thread->id), text_cell("fs_write"),
		     NAME(c, *write->path), NUMBER((int64_t)write->bytes),
		     NOTHING);
		return;
	}

	result = slice_number(model, slice, ARG_RESULT);
	FILL(c, ID(c, c->part), NUMBER(slice->start), NUMBER(length_of(slice)),
	     ID(c, slice->thread->id),
	     slice->sort == SLICE_FSYNC ? text_cell("fsync") :
					  NAME(c, slice->name),
	     text_cell(call_path_of(model, slice)),
	     NUMBER_IF(slice->sort == SLICE_SYSCALL && slice->end >= 0,
		       MAX(result, 0)),
	     text_cell(call_error_of(model, slice)));
}

static uint32_t count_events(struct source *s)
{
	return s->details->events->len;
}

static void fill_event(struct cursor *c)
{
	const struct kernel_event *event = &g_array_index(
		c->source->details->events, struct kernel_event, c->part);

	FILL(c, ID(c, c->part), NUMBER(event->time), NAME(c, event->name),
	     NUMBER(event->cpu), ID(c, event->thread),
	     ID(c, count_slices(c->source) + c->part), UCPU(c, event->cpu));
}

/* A slice's set of arguments has its id. The events' sets follow those. */
static uint32_t count_sets(struct source *s)
{
	return count_slices(s) + count_events(s);
}

static const struct slice_arg *args_of(struct source *s, uint32_t set)
{
	return (void *)(set < count_slices(s) ? s->model->args :
						s->details->args)
		->data;
}

static uint32_t first_arg(struct source *s, uint32_t set)
{
	const struct slice *slice;

	if (set >= count_slices(s))
		return g_array_index(s->details->events, struct kernel_event,
				     set - count_slices(s))
			.args;
	slice = set ? model_slice(s->model, set) : NULL;
	return slice ? slice->args : 0;
}

/* Importers put a prefix before a TrackEvent's own. */
static const char *prefix_of(struct source *s, uint32_t set, const char *key)
{
	return set < count_slices(s) && detail_of(s, set).is_track_event &&
			       !g_str_has_prefix(key, "source.") &&
			       !g_str_has_prefix(key, "posted_from.") ?
		       DEBUG :
		       "";
}

static struct cell arg_cell(const struct model *model,
			    const struct slice_arg *arg)
{
	struct value value = slice_arg_value(model, arg);

	if (value.type == VALUE_TEXT)
		return (struct cell){ CELL_TEXT, .text = value.text };
	return value.type == VALUE_REAL ? REAL(value.real) :
					  NUMBER(value.number);
}

static enum row_search find_arg(struct cursor *c)
{
	c->link = c->row ? args_of(c->source, c->part)[c->link].next :
			   first_arg(c->source, c->part);
	return c->link ? ROW_FOUND : ROW_PAST_END;
}

static void fill_arg(struct cursor *c)
{
	static const char *const types[] = { "int", "uint", "real", "string" };
	const struct slice_arg *arg = &args_of(c->source, c->part)[c->link];
	struct cell value = arg_cell(c->model, arg);
	const char *key = model_text(c->model, arg->key);
	const char *prefix = prefix_of(c->source, c->part, key);

	FILL(c, NUMBER(cursor_id(c)), ID(c, c->part),
	     text_cell(*prefix ? source_format(c->source, "%s%s", prefix, key) :
				 key),
	     value.type == CELL_NUMBER ? value : NOTHING,
	     value.type == CELL_TEXT ? value : NOTHING,
	     value.type == CELL_REAL ? value : NOTHING,
	     text_cell(types[arg->type]));
}

static void extract_arg(sqlite3_context *context, int argc,
			sqlite3_value **argv)
{
	const char *wanted = (const char *)sqlite3_value_text(argv[1]);
	int64_t set = sqlite3_value_int64(argv[0]);
	struct source *s = source_of(sqlite3_user_data(context), &set);
	const struct slice_arg *args;

	if (!wanted || !s || set >= count_sets(s))
		return;
	args = args_of(s, set);
	for (uint32_t at = first_arg(s, set); at; at = args[at].next) {
		const char *key = model_text(s->model, args[at].key);
		const char *prefix = prefix_of(s, set, key);

		if (g_str_has_prefix(wanted, prefix) &&
		    !strcmp(wanted + strlen(prefix), key))
			return cell_return(context,
					   arg_cell(s->model, &args[at]));
	}
}

void args_register(sqlite3 *db, struct source *source)
{
	sqlite3_create_function(db, "extract_arg", 2,
				SQLITE_UTF8 | SQLITE_DETERMINISTIC |
					SQLITE_INNOCUOUS,
				source, extract_arg, NULL, NULL);
}

/* clang-format off */
const struct table slice_tables[] = {
	{ "slice", "id, ts, dur, track_id, category, name, depth, parent_id, arg_set_id, cat, slice_id",
	  "id, slice_id, arg_set_id", count_slices, NULL, find_slice, .fill = fill_slice },
	{ "syscall", "id, ts, dur, utid, name, result, error, path, arg_set_id",
	  "id, arg_set_id", count_slices, NULL, find_call, .fill = fill_call },
	{ "file_io", "id, ts, dur, utid, operation, path, bytes, error",
	  "id", count_io, NULL, find_io, .fill = fill_io },
	{ "ftrace_event", "id, ts, name, cpu, utid, arg_set_id, ucpu",
	  "id", count_events, .fill = fill_event },
	{ "_args", "id, arg_set_id, key, int_value, string_value, real_value, value_type",
	  "arg_set_id", count_sets, NULL, find_arg, .fill = fill_arg },
	{}
};
/* clang-format on */
