// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each file begins by saying who is running, numbers its sequences and tracks from the
 * start, and may leave slices open. This undoes all that at each seam.
 */

#include "analysis/read/hash.h"
#include "analysis/splice/foreign.h"
#include "analysis/splice/nesting.h"
#include "analysis/splice/splice.h"
#include "analysis/splice/steps.h"
#include "analysis/splice/wait_copy.h"
#include "wire/vocabulary.h"

#define PACKET(name) TracePacket_##name##_tag
/* Far more than a recorder's count of tracks, and no short cycle. */
#define UUID_STRIDE 0x9e3779b97f4a7c15

struct cpu {
	struct runner shown; /* by the packets so far */
	struct runner found; /* in this file, where its period begins */
	bool has_switched;   /* in this file */
};

struct splice {
	const struct chain *chain;
	struct outlet outlet;
	uint64_t lost[CPUS_MAX];
	struct steps *steps;
	GByteArray *draft;
	uint32_t next_sequence;
	uint64_t uuid_shift;
	int64_t last_clocks;

	/* Of the file that is being read. */
	const struct segment *segment;
	const struct segment *next; /* or NULL */
	uint64_t place;		    /* the packet's number */
	GHashTable *sequences;
	GHashTable *task_tracks;
	GHashTable *open[2]; /* slices, at the two ends of its period */
	GArray *entering;
	GArray *leaving;
	struct cpu cpus[CPUS_MAX];
};

static bool scout_packet(struct proto packet, void *data, GError **error)
{
	struct parts parts = parts_of(packet);
	struct splice *s = data;
	struct period period = s->segment->period;

	s->place++;
	if (parts.tag == PACKET(track_event)) {
		if (parts.time < period.start)
			nesting_follow(s->open[0], &parts, s->place);
		if (parts.time <= period.end)
			nesting_follow(s->open[1], &parts, s->place);
	} else if (parts.tag == PACKET(ftrace_events) && period.start) {
		steps_read(s->steps, parts.payload);
		array_for_each(const struct sched_step, step,
			       s->steps->switches)
			if (step->time < period.start)
				s->cpus[s->steps->cpu].found = runner_of(step);
	}
	return foreign_check(&parts, error);
}

/* The last file's slices stay open, unless their ends may be what it lacks. */
static bool closes_slices(const struct splice *s)
{
	return s->next || s->segment->outline->is_cut;
}

/* Finds what crosses the two ends of the file's period, if anything can. */
static bool scout(struct splice *s, GError **error)
{
	const struct segment *segment = s->segment;
	bool ok = true;

	s->open[0] = nesting_new();
	s->open[1] = nesting_new();
	s->place = 0;
	if (segment->period.start || segment->period.end < TIME_MAX ||
	    (segment->outline->has_open_slices && closes_slices(s)))
		ok = outline_reread(segment->outline, scout_packet, s, error);
	s->entering = nesting_list(s->open[0]);
	s->leaving = nesting_list(s->open[1]);
	g_hash_table_unref(s->open[0]);
	g_hash_table_unref(s->open[1]);
	return ok;
}

static void switch_to(struct splice *s, unsigned int cpu,
		      const struct runner *runner, int64_t time)
{
	struct runner *shown = &s->cpus[cpu].shown;
	struct sched_step step =
		runner_switch(runner, MAX(time, shown->since), 0);

	if (shown->is_known && shown->tid == runner->tid)
		return;
	steps_make_up(&s->outlet, cpu, &step, 1);
	*shown = runner_of(&step);
}

/*
 * No thread is left running through a gap. After an overlap the two files agree on
 * who is running, unless one of them lost events there.
 */
static void cross_seam(struct splice *s)
{
	const struct segment *segment = s->segment;

	for (unsigned int i = 0; i < s->chain->extent.cpus->len; i++) {
		struct cpu *cpu = &s->cpus[i];

		if (segment->seam == SEAM_GAP && cpu->shown.is_known)
			switch_to(s, i, &idle_runner,
				  segment[-1].outline->extent.span.end);
		else if (segment->seam == SEAM_OVERLAP && cpu->found.is_known)
			switch_to(s, i, &cpu->found, segment->period.start - 1);
		cpu->found.is_known = cpu->has_switched = false;
	}
	if (segment->seam == SEAM_GAP || segment->seam == SEAM_OVERLAP)
		s->uuid_shift += UUID_STRIDE;
}

/* A file begins with a switch to idle, and one at the same time to any running task. */
static unsigned int count_made_up(const GArray *switches,
				  const struct runner *shown)
{
	const struct sched_step *first = (void *)switches->data;

	if (!shown->is_known || first->is_full || first->tid)
		return 0;
	if (!shown->tid)
		return 1;
	return switches->len > 1 && !first[1].is_full &&
			       first[1].time == first->time &&
			       first[1].tid == shown->tid ?
		       2 :
		       0;
}

static void follow_switches(struct splice *s)
{
	struct cpu *cpu = &s->cpus[s->steps->cpu];
	const GArray *switches = s->steps->switches;
	const struct sched_step *last = NULL;

	if (!switches->len)
		return;
	if (s->segment->seam == SEAM_EXACT && !cpu->has_switched)
		steps_drop_switches(s->steps,
				    count_made_up(switches, &cpu->shown));
	cpu->has_switched = true;

	array_for_each(const struct sched_step, step, switches)
		if (period_has(s->segment->period, step->time))
			last = step;
	if (last)
		cpu->shown = runner_of(last);
}

static bool edit_bundle(struct splice *s, struct proto bundle)
{
	struct period period = s->segment->period;
	bool has_any;

	steps_read(s->steps, bundle);
	follow_switches(s);
	has_any =
		steps_trim(s->steps, period, s->draft, &s->lost[s->steps->cpu]);
	array_for_each(const struct full_event, event, s->steps->events) {
		if (!period_has(period, event->time))
			continue;
		draft_bytes(s->draft, FtraceEventBundle_event_tag,
			    event->bytes);
		has_any = true;
	}
	return has_any;
}

/* Two snapshots number their other tracks alike, but a task's is always its own. */
static uint64_t new_uuid(const struct splice *s, uint64_t uuid)
{
	return g_hash_table_contains(s->task_tracks, &uuid) ?
		       uuid :
		       uuid + s->uuid_shift;
}

static void edit_descriptor(struct splice *s, struct proto track)
{
	uint64_t uuid = proto_number(track, TrackDescriptor_uuid_tag);
	uint64_t parent = proto_number(track, TrackDescriptor_parent_uuid_tag);

	if (s->uuid_shift && (proto_has(track, TrackDescriptor_thread_tag) ||
			      proto_has(track, TrackDescriptor_process_tag)))
		g_hash_table_add(s->task_tracks,
				 g_memdup2(&uuid, sizeof(uuid)));

	draft_number(s->draft, TrackDescriptor_uuid_tag, new_uuid(s, uuid));
	if (parent)
		draft_number(s->draft, TrackDescriptor_parent_uuid_tag,
			     new_uuid(s, parent));
	draft_without(s->draft, track, TrackDescriptor_uuid_tag,
		      TrackDescriptor_parent_uuid_tag);
}

/* A slice that two files have is taken from the later, which may also have its end. */
static bool is_handed_on(const struct splice *s, const struct begun *slice)
{
	return s->next && s->next->seam == SEAM_OVERLAP &&
	       slice->time > s->next->outline->extent.span.start;
}

static bool edit_track_event(struct splice *s, struct parts *parts)
{
	const struct segment *segment = s->segment;
	struct begun slice;

	if (nesting_has(s->leaving, s->place, &slice) &&
	    is_handed_on(s, &slice))
		return false;
	if (!nesting_has(s->entering, s->place, &slice)) {
		if (!period_has(segment->period, parts->time))
			return false;
	} else if (slice.time <= segment->outline->extent.span.start) {
		/* It is older than this file, so the earlier has it up to the seam. */
		parts->time = segment->period.start - 1;
	}

	draft_number(s->draft, TrackEvent_track_uuid_tag,
		     new_uuid(s, proto_number(parts->payload,
					      TrackEvent_track_uuid_tag)));
	draft_without(s->draft, parts->payload, TrackEvent_track_uuid_tag);
	return true;
}

/* No later file has the end, so it would otherwise last to the end of them all. */
static void close_slice(struct splice *s, const struct begun *slice)
{
	const struct outline *o = s->segment->outline;
	int64_t end = o->is_cut ? MIN(o->last_slice, o->extent.span.end) :
				  o->extent.span.end;
	GByteArray *event = draft_clear(s->draft);
	size_t note;

	draft_number(event, TrackEvent_type_tag,
		     TrackEvent_Type_TYPE_SLICE_END);
	draft_number(event, TrackEvent_track_uuid_tag, new_uuid(s, slice->key));
	note = draft_open(event, TrackEvent_debug_annotations_tag);
	draft_text(event, DebugAnnotation_name_tag, ARG_UNFINISHED);
	draft_number(event, DebugAnnotation_int_value_tag, 1);
	draft_close(event, note);
	outlet_make(&s->outlet, SEQUENCE_MADE_UP, MAX(end, slice->time),
		    PACKET(track_event), event);
}

/* Importers refuse snapshots of the clocks that go back in time. */
static bool is_later(struct splice *s, const struct parts *snapshot)
{
	int64_t time = clocks_time(snapshot);
	bool is_new = s->segment->seam == SEAM_NONE || time > s->last_clocks;

	s->last_clocks = MAX(s->last_clocks, time);
	return is_new;
}

static void edit_tree(struct splice *s, const struct parts *parts)
{
	struct period period = s->segment->period;

	if (parts->has_time && !period_has(period, parts->time))
		draft_without(s->draft, parts->payload, ProcessTree_waits_tag,
			      ProcessTree_processes_tag, ProcessTree_forked_tag,
			      ProcessTree_threads_tag);
	else
		draft_without(s->draft, parts->payload, ProcessTree_waits_tag);
	wait_copy_dump(proto_bytes(parts->payload, ProcessTree_waits_tag),
		       period, s->draft);
}

/* Returns whether the payload stays. If it changes, the draft has it. */
static bool edit(struct splice *s, struct parts *parts)
{
	switch (parts->tag) {
	case PACKET(ftrace_events):
		return edit_bundle(s, parts->payload);
	case PACKET(track_event):
		return edit_track_event(s, parts);
	case PACKET(track_descriptor):
		edit_descriptor(s, parts->payload);
		return true;
	case PACKET(process_tree):
		edit_tree(s, parts);
		return s->draft->len;
	case PACKET(clock_snapshot):
		return is_later(s, parts);
	case PACKET(system_info):
	case PACKET(cpu_info):
		return s->segment->seam == SEAM_NONE;
	case PACKET(inode_file_map):
		return true;
	case PACKET(profile_packet):
		return !s->next;
	}
	return !foreign_is_bookkeeping(parts->tag) &&
	       period_has(s->segment->period, parts->time);
}

static uint32_t new_sequence(struct splice *s, uint32_t old)
{
	uint32_t id = GPOINTER_TO_UINT(
		g_hash_table_lookup(s->sequences, GUINT_TO_POINTER(old)));

	if (!id) {
		id = s->next_sequence++;
		g_hash_table_insert(s->sequences, GUINT_TO_POINTER(old),
				    GUINT_TO_POINTER(id));
	}
	return id;
}

/* The check is repeated, as the file may have changed since its outline. */
static bool copy_packet(struct proto packet, void *data, GError **error)
{
	struct parts parts = parts_of(packet);
	struct splice *s = data;

	if (!foreign_check(&parts, error))
		return false;
	s->place++;
	draft_clear(s->draft);
	if (!edit(s, &parts))
		parts.payload = (struct proto){};
	else if (s->draft->len)
		parts.payload = draft_done(s->draft);
	parts.sequence = new_sequence(s, parts.sequence);
	outlet_put(&s->outlet, &parts);
	return outlet_check(&s->outlet, error);
}

static bool copy_segment(struct splice *s, GError **error)
{
	bool ok = scout(s, error);

	s->place = 0;
	g_hash_table_remove_all(s->sequences);
	g_hash_table_remove_all(s->task_tracks);
	cross_seam(s);
	ok = ok && outline_reread(s->segment->outline, copy_packet, s, error);
	array_for_each(const struct begun, slice, s->leaving)
		if (ok && closes_slices(s) && !is_handed_on(s, slice))
			close_slice(s, slice);

	g_array_unref(s->entering);
	g_array_unref(s->leaving);
	if (!ok && !s->outlet.error)
		g_prefix_error(error,
			       "cannot read %s: ", s->segment->outline->path);
	return ok && outlet_check(&s->outlet, error);
}

bool splice_replay(const struct chain *chain, const struct input_config *config,
		   uint64_t *lost, GError **error)
{
	g_autofree struct splice *s = g_new0(struct splice, 1);
	bool ok = true;

	s->chain = chain;
	s->outlet = outlet_begin(config->take, config->data);
	s->steps = steps_new();
	s->draft = draft_new();
	s->next_sequence = SEQUENCE_FIRST_COPIED;
	s->sequences = g_hash_table_new(NULL, NULL);
	s->task_tracks =
		g_hash_table_new_full(hash_uint64, g_int64_equal, g_free, NULL);

	for (unsigned int i = 0; ok && i < chain->segments->len; i++) {
		s->segment = chain_segment(chain, i);
		s->next = chain_segment(chain, i + 1);
		ok = copy_segment(s, error);
		if (config->permille)
			g_atomic_int_set(config->permille,
					 config->share * (i + 1) /
						 chain->segments->len);
	}

	if (lost)
		memcpy(lost, s->lost, sizeof(s->lost));
	g_hash_table_unref(s->task_tracks);
	g_hash_table_unref(s->sequences);
	g_byte_array_unref(s->draft);
	steps_free(s->steps);
	outlet_end(&s->outlet);
	return ok;
}

static bool read_chain(const struct chain *chain,
		       const struct input_config *config, GError **error)
{
	struct outlet outlet = outlet_begin(config->take, config->data);
	g_autofree uint64_t *lost = g_new0(uint64_t, CPUS_MAX);
	const struct extent *extent = &chain->extent;
	bool ok;

	extent_write_head(extent, extent->span, &outlet);
	ok = splice_replay(chain, config, lost, error);
	if (ok) {
		chain_write_omissions(chain, extent->span, &outlet);
		extent_write_tail(extent, extent->span, lost, chain->is_whole,
				  &outlet);
		ok = outlet_check(&outlet, error);
	}
	outlet_end(&outlet);
	return ok;
}

static bool read_one(const char *path, const struct input_config *config,
		     GError **error)
{
	if (input_read(path, config, error))
		return true;
	g_prefix_error(error, "cannot read %s: ", input_name(path));
	return false;
}

bool splice_read(const void *data, const struct input_config *config,
		 GError **error)
{
	const char *const *paths = data;
	struct chain *chain;
	bool ok;

	if (!paths[1])
		return read_one(*paths, config, error);

	chain = chain_new(paths, ONLY_MACHINE, error);
	if (!chain)
		return false;
	ok = chain->segments->len > 1 ?
		     read_chain(chain, config, error) :
		     read_one(chain_segment(chain, 0)->outline->path, config,
			      error);
	chain_free(chain);
	return ok;
}

static bool skim(struct proto packet, void *data, GError **error)
{
	const struct input_config *config = data;
	uint32_t tag = parts_of(packet).tag;

	return (tag != PACKET(system_info) && tag != PACKET(process_tree) &&
		tag != PACKET(remote_clock_sync)) ||
	       config->take(packet, config->data, error);
}

static void ignore_damage(bool is_end, void *data)
{
}

bool splice_skim(const void *path, const struct input_config *config,
		 GError **error)
{
	return read_one(
		path,
		&(struct input_config){ skim, ignore_damage, (void *)config,
					config->warnings, config->permille, 0 },
		error);
}
