// SPDX-License-Identifier: GPL-2.0-only
/* TrackEvents and atrace's text: programs' own, and the slices that we record. */

#include "analysis/load/loader.h"
#include "wire/vocabulary.h"

#define LOG_INFO 1
/* Perfetto's priorities, from debug to fatal. */
#define PRIORITY_DEBUG 3
#define PRIORITY_FATAL 7

/* We record each of the kernel's lines twice: as its event, and as an instant. */
void annotations_log(struct loader *l, const struct trace_event *event,
		     const char *text)
{
	g_autofree char *line = g_strchomp(g_strdup(text));
	int64_t priority = event_number(event, "priority");
	struct slice *slice = l->last_line;

	if (slice && slice->start == event->time &&
	    slice->name == names_id(l->names, line) &&
	    (slice->cpu < 0) != (event->cpu < 0))
		return;

	slice = l->last_line = slice_add(l, event, TRACK(l, log_data, "Log"),
					 SLICE_PLAIN, line);
	slice->code = priority > 1 ?
			      CLAMP(priority, PRIORITY_DEBUG, PRIORITY_FATAL) -
				      PRIORITY_DEBUG :
			      LOG_INFO;
}

void annotations_alert(struct loader *l, const struct trace_event *event,
		       bool is_critical)
{
	struct slice *slice = slice_add(
		l, event, TRACK(l, hi_sys_event_data, "System events"),
		SLICE_PLAIN, event->name);

	slice->code = is_critical;
	slice_set_all(l, slice, event);
}

static enum slice_sort sort_of(const struct trace_event *event)
{
	static const struct {
		const char *category;
		enum slice_sort sort;
	} ours[] = { { CATEGORY_FSYNC, SLICE_FSYNC },
		     { CATEGORY_BLOCK, SLICE_REQUEST },
		     { CATEGORY_THROTTLE, SLICE_THROTTLE },
		     { CATEGORY_OFF_CPU, SLICE_WAIT },
		     { CATEGORY_SYSCALL, SLICE_SYSCALL },
		     { CATEGORY_FUNCTION, SLICE_FUNCTION },
		     { CATEGORY_MARK, SLICE_MARK },
		     { CATEGORY_TRIGGER, SLICE_MARK },
		     { CATEGORY_OTHER_TRIGGER, SLICE_MARK } };

	/* A program may use these categories too, but not with our arguments. */
	for (size_t i = 0; i < G_N_ELEMENTS(ours); i++)
		if (event->origin &&
		    !strcmp(event->category, ours[i].category) &&
		    (event_value(event, ARG_TID) ||
		     event_value(event, ARG_CGROUP)))
			return ours[i].sort;
	return event->tid && !event->is_async &&
			       (!event->origin || event->origin->is_task) ?
		       SLICE_MARKER :
		       SLICE_ASYNC;
}

/* Tracks of one name and owner are one, as Perfetto's UI shows them. */
static struct track_key key_of(struct loader *l,
			       const struct trace_event *event, uint16_t kind)
{
	const struct origin *origin = event->origin;
	struct track_key key = { .kind = kind, .cpu = -1 };

	if (event->tid && !event->is_async &&
	    (event->type != EVENT_COUNTER || (origin && !origin->is_task)))
		key.thread = tracker_place(l->tracker, event->tid, event->pid);
	else if (event->pid)
		key.process = tracker_process(l->tracker, event->pid);

	if (origin && !origin->is_task) {
		key.name = origin->name;
		key.group = origin->group;
	}
	key.name = key.name ?:
			      names_id(l->names, event->is_async ? event->track ?:
								   event->name :
								   "slices");
	return key;
}

static void count(struct loader *l, const struct trace_event *event,
		  const struct value *value)
{
	struct track_key key = key_of(l, event,
				      event->pid ? KIND(process_mem_data) :
						   KIND(ability_data));
	const char *group = event->pid ? "" : names_text(l->names, key.group);
	bool is_rate = !strcmp(group, TRACK_NAME_NETWORK);
	struct track *track;

	key.form = is_rate ? FORM_RATE : FORM_COUNTER;
	if (!strcmp(group, TRACK_NAME_ENERGY))
		key.kind = KIND(energy_data);
	key.name = strcmp(value->key, "value") != 0 ?
			   names_format(l->names, "%s %s", event->name,
					value->key) :
			   names_id(l->names, event->name);

	track = track_get(l, key);
	track->unit = is_rate	    ? names_id(l->names, "bytes/s") :
		      event->origin ? event->origin->unit :
				      0;
	(is_rate ? track_count_rate : track_count)(l, track, event->time,
						   value_real(value));
}

static struct open_key open_key_of(struct loader *l,
				   const struct trace_event *event)
{
	if (event->is_async)
		return (struct open_key){
			tracker_process(l->tracker,
					event->is_global ? 0 : event->pid),
			names_id(l->names, event->scope), event->cookie
		};
	if (event->origin && !(event->origin->is_task && event->tid))
		return KEY(event->origin);
	return KEY(tracker_place(l->tracker, event->tid, event->pid));
}

/* Where several snapshots are read as one, the last one's trigger leads. */
static void set_trigger(struct model *model, const struct slice *trigger)
{
	if (model->trigger)
		g_ptr_array_add(model->other_triggers, (void *)model->trigger);
	model->trigger = trigger;
}

static void follow_ours(struct loader *l, const struct trace_event *event,
			struct slice *slice)
{
	if (event_value(event, ARG_TID))
		slice->thread = tracker_thread(l->tracker,
					       event_number(event, ARG_TID));

	switch (slice->sort) {
	case SLICE_FSYNC:
		l->has_fsyncs = true;
		break;
	case SLICE_REQUEST:
		l->has_requests = true;
		slice->value = (uint32_t)event_number(event, ARG_BYTES);
		break;
	case SLICE_WAIT:
		slice->lines = event->lines;
		break;
	case SLICE_THROTTLE:
		slice->cpu = (int16_t)event_number(event, ARG_CPU);
		break;
	case SLICE_MARK:
		if (event->tid)
			break;
		if (!strcmp(event->category, CATEGORY_TRIGGER))
			set_trigger(l->model, slice);
		else if (!strcmp(event->category, CATEGORY_OTHER_TRIGGER))
			g_ptr_array_add(l->model->other_triggers, slice);
		annotations_alert(l, event, false);
		break;
	}
}

/*
 * Our fsyncs, waits and calls go on their thread's track, even where the recorder could
 * not put them there.
 */
static struct track *track_of(struct loader *l, const struct trace_event *event,
			      enum slice_sort sort)
{
	static const char *const names[SLICE_DERIVED] = {
		[SLICE_SYSCALL] = TRACK_NAME_CALLS,
		[SLICE_FUNCTION] = TRACK_NAME_FUNCTIONS,
		[SLICE_FSYNC] = TRACK_NAME_FSYNC,
		[SLICE_WAIT] = TRACK_NAME_OFF_CPU,
	};

	if (names[sort])
		return TRACK(l, process_func_data, names[sort],
			     .thread = tracker_thread(
				     l->tracker, event_number(event, ARG_TID)));
	return track_get(l, key_of(l, event, KIND(process_func_data)));
}

static void begin(struct loader *l, const struct trace_event *event)
{
	enum slice_sort sort = sort_of(event);
	struct slice *slice = slice_add(l, event, track_of(l, event, sort),
					sort, event->name);
	struct open_key key = open_key_of(l, event);
	const struct slice *around = slice_find_open(l, key);

	slice->value = event->cookie;
	slice->parent = around ? around->id : 0;
	slice_set_all(l, slice, event);
	if (event->is_complete)
		slice->end += event->length;
	else if (event->type == EVENT_BEGIN)
		slice_open(l, key, slice);
	if (slice->sort != SLICE_MARKER && slice->sort != SLICE_ASYNC)
		follow_ours(l, event, slice);
}

static void end(struct loader *l, const struct trace_event *event)
{
	struct open_key key = open_key_of(l, event);
	struct slice *slice =
		event->is_async && *event->name ?
			slice_close_named(l, key,
					  names_id(l->names, event->name),
					  event->time) :
			slice_close(l, key, event->time);

	slice_set_all(l, slice, event);
	if (slice && event_number(event, ARG_UNFINISHED))
		slice_cut(slice, event->time);
	else if (slice && (slice->sort == SLICE_SYSCALL ||
			   slice->sort == SLICE_FUNCTION))
		slice->began_earlier =
			slice_number(l->model, slice, ARG_LATENCY) >
			slice->end - slice->start;
}

void annotations_follow(struct loader *l, const struct trace_event *event)
{
	if (event->type == EVENT_END) {
		if (!event->is_complete)
			end(l, event);
	} else if (event->type == EVENT_COUNTER) {
		event_for_each_value(value, event)
			if (value->type != VALUE_TEXT)
				count(l, event, value);
	} else if (event->type == EVENT_INSTANT &&
		   !strcmp(event->category, CATEGORY_LOG)) {
		annotations_log(l, event,
				*event_text(event, "message") ?
					event_text(event, "message") :
					event->name);
	} else {
		begin(l, event);
	}
}

/* The first later field that is a number. A name may hold bars, and a category may follow. */
static bool take_number(char *text, int64_t *number)
{
	char *end;

	for (char *bar = strchr(text, '|'); bar; bar = strchr(bar + 1, '|')) {
		*number = strtoll(bar + 1, &end, 10);
		if (end > bar + 1 && strchr("|. ", *end)) {
			*bar = '\0';
			return true;
		}
	}
	return false;
}

/* "B|12|name", "E|12", "I|12|name", "C|12|name|7", "S|12|name|cookie" and "F|...". */
void annotations_follow_text(struct loader *l, const struct trace_event *print)
{
	g_autofree char *text = g_strchomp(g_strdup(event_text(print, "buf")));
	g_autoptr(GArray) values =
		g_array_sized_new(FALSE, FALSE, sizeof(struct value), 1);
	struct trace_event event = *print;
	struct value value = { .key = "value" };
	char form = *text, *name = text;

	if (form && strchr("BECISFNGH", form) &&
	    (text[1] == '|' || (form == 'E' && !text[1]))) {
		event.pid = strtoul(text + 1 + !!text[1], &name, 10);
		name += *name == '|';
	} else {
		form = 'I';
	}

	/* The number in the text is only the program's word, so it places no thread. */
	if (strchr("BEI", form) || !event.pid)
		event.pid = tracker_thread(l->tracker, event.tid)->process->pid;
	if (strchr("CSFGH", form) && !take_number(name, &value.number))
		return;
	/* These name a track first, and an end need name nothing else. */
	if (strchr("GHN", form))
		event.track = strsep(&name, "|");

	event.name = form == 'H' ? "" : name ?: event.track;
	event.scope = event.track ?: name;
	event.is_async = strchr("SFNGH", form);
	event.cookie = value.number;
	event.values = form == 'C' ? g_array_append_val(values, value) : values;
	event.type = strchr("BSG", form) ? EVENT_BEGIN :
		     strchr("EFH", form) ? EVENT_END :
		     form == 'C'	 ? EVENT_COUNTER :
					   EVENT_INSTANT;
	if (event.is_async &&
	    event.pid != tracker_thread(l->tracker, event.tid)->process->pid)
		event.tid = event.pid;
	annotations_follow(l, &event);
}
