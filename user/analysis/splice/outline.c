// SPDX-License-Identifier: GPL-2.0-only

#include <sys/stat.h>

#include "analysis/model/coverage.h"
#include "analysis/read/reach.h"
#include "analysis/splice/foreign.h"
#include "analysis/splice/outline.h"
#include "analysis/splice/steps.h"

#define PACKET(name) TracePacket_##name##_tag
#define CLOCK(name) ClockSnapshot_Clock_BuiltinClocks_##name

struct pass {
	struct outline *o;
	struct trace_facts facts;
	struct timelines *clocks;
	struct timeline *boot;
	struct reach *reach;
	struct steps *steps;
	GHashTable *drops; /* by sequence, how often its packets were lost */

	/* These follow the reader, so that both find the same start and end. */
	struct period events;
	int64_t last_poll;
	int64_t started;
	bool keeps_earlier;

	int64_t open_slices;
	bool skips_switches;
	GHashTable *unanswered; /* by tid, its wakings less its turns on a CPU */
	struct {
		bool is_seen;
		struct runner runner;
		int64_t first_switch;
		uint64_t lost_at_start;
	} cpus[CPUS_MAX];
};

static uint64_t *drops_of(struct pass *p, uint32_t sequence)
{
	uint64_t *drops =
		g_hash_table_lookup(p->drops, GUINT_TO_POINTER(sequence));

	if (!drops) {
		drops = g_new0(uint64_t, 1);
		g_hash_table_insert(p->drops, GUINT_TO_POINTER(sequence),
				    drops);
	}
	return drops;
}

static void note_event(struct pass *p, int64_t time)
{
	p->events.start = MIN(p->events.start, time);
	p->events.end = MAX(p->events.end, time);
}

static void note_kernel_event(struct pass *p, int64_t time)
{
	if (time >= p->started || p->keeps_earlier)
		note_event(p, time);
}

/* Only a trace with no statistics needs this, as others mark what they lose. */
static void count_turn(struct pass *p, uint32_t tid, int change)
{
	void *key = GUINT_TO_POINTER(tid);

	if (p->unanswered && tid)
		g_hash_table_insert(
			p->unanswered, key,
			GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(
						p->unanswered, key)) +
					change));
}

static gboolean is_unanswered(void *tid, void *count, void *unused)
{
	return GPOINTER_TO_INT(count) > 1;
}

/* A compact step is an event only once a switch has said who is running. */
static bool follow_steps(struct pass *p, GError **error)
{
	struct runner *runner = &p->cpus[p->steps->cpu].runner;
	int64_t *first = &p->cpus[p->steps->cpu].first_switch;

	array_for_each(const struct sched_step, step, p->steps->switches) {
		if (step->time < p->started && !p->keeps_earlier)
			continue;
		if (step->time < runner->since)
			return fail_with(
				error, ENOTSUP,
				"it has switches of a CPU out of order");
		if (runner->is_known)
			note_event(p, step->time);
		else
			*first = step->time;
		count_turn(p, step->tid, -1);
		p->skips_switches |= step->is_full && runner->is_known &&
				     step->previous != runner->tid;
		*runner = (struct runner){ true, step->time, .tid = step->tid };
	}
	array_for_each(const struct sched_step, step, p->steps->wakings) {
		count_turn(p, step->tid, 1);
		if (runner->is_known && step->time >= *first)
			note_event(p, step->time);
	}
	array_for_each(const struct full_event, event, p->steps->events)
		note_kernel_event(p, event->time);
	return true;
}

static bool take_bundle(struct pass *p, const struct parts *parts,
			GError **error)
{
	struct extent *extent = &p->o->extent;
	const struct steps *steps = p->steps;
	int64_t previous = bundle_previous_end(parts->payload);

	steps_read(p->steps, parts->payload);
	p->facts.cpus = MAX(p->facts.cpus, steps->cpu + 1);
	if (!p->cpus[steps->cpu].is_seen)
		extent->kernel_start = MAX(extent->kernel_start, previous);
	p->cpus[steps->cpu].is_seen = true;
	extent->has_wakings |= steps->wakings->len > 0;

	reach_note_bundle(p->reach,
			  &(struct bundle_note){
				  .sequence = parts->sequence,
				  .cpu = steps->cpu,
				  .clock = p->boot,
				  .bytes = parts->payload,
				  .first = steps->span.start < TIME_MAX ?
						   steps->span.start :
						   -1,
				  .previous_end = previous,
				  .follows_loss = steps->lost,
				  .drops = drops_of(p, parts->sequence),
			  });
	return follow_steps(p, error);
}

static void take_kernel_stats(struct pass *p, const struct parts *parts)
{
	bool is_start = proto_number(parts->payload, FtraceStats_phase_tag) ==
			FtraceStats_Phase_START_OF_TRACE;
	uint64_t *read = is_start ? &p->o->read_at_start : &p->o->read_at_end;

	g_clear_pointer(&p->unanswered, g_hash_table_unref);
	*read = 0;
	proto_for_each(each, parts->payload, FtraceStats_cpu_stats_tag) {
		uint64_t cpu = proto_number(each.bytes, FtraceCpuStats_cpu_tag);
		uint64_t lost =
			proto_number(each.bytes, FtraceCpuStats_overrun_tag) +
			proto_number(each.bytes,
				     FtraceCpuStats_dropped_events_tag);

		*read += proto_number(each.bytes,
				      FtraceCpuStats_read_events_tag);
		if (cpu < CPUS_MAX && is_start)
			p->cpus[cpu].lost_at_start = lost;
		else if (cpu < CPUS_MAX && lost > p->cpus[cpu].lost_at_start)
			extent_cpu(&p->o->extent, cpu)->lost =
				lost - p->cpus[cpu].lost_at_start;
	}
	if (is_start)
		draft_without(draft_clear(p->o->extent.notices), parts->payload,
			      FtraceStats_phase_tag, FtraceStats_cpu_stats_tag);
	p->keeps_earlier |= proto_number(
		parts->payload, FtraceStats_preserve_ftrace_buffer_tag);
	reach_note_kernel_stats(p->reach, parts->payload,
				parts->has_time ? p->boot : NULL, parts->time);
}

static void take_service_stats(struct pass *p, struct proto stats)
{
	reach_note_service_stats(p->reach, stats);
	proto_for_each(buffer, stats, TraceStats_buffer_stats_tag)
		p->o->is_damaged |=
			proto_number(
				buffer.bytes,
				TraceStats_BufferStats_trace_writer_packet_loss_tag) ||
			proto_number(
				buffer.bytes,
				TraceStats_BufferStats_chunks_overwritten_tag);
}

static void take_clocks(struct outline *o, struct proto snapshot)
{
	int64_t wall = clock_in(snapshot, CLOCK(REALTIME));
	int64_t boot = clock_in(snapshot, CLOCK(BOOTTIME));

	if (wall < 0 || boot < 0)
		return;
	o->last_offset = wall - boot;
	if (!o->has_clocks)
		o->first_offset = o->last_offset;
	o->has_clocks = true;
}

static void take_text(char **text, struct proto bytes)
{
	if (!*text && proto_size(bytes))
		*text = g_strndup((const char *)bytes.pos, proto_size(bytes));
}

static void take_subject(struct outline *o, struct proto subject)
{
	take_text(&o->host, proto_bytes(subject, Subject_host_tag));
	take_text(&o->boot_id, proto_bytes(subject, Subject_boot_id_tag));
	if (!o->recorder)
		o->recorder = proto_number(subject, Subject_recorder_pid_tag);
}

static void take_track_event(struct pass *p, const struct parts *parts)
{
	uint64_t type = proto_number(parts->payload, TrackEvent_type_tag);
	int change = (type == TrackEvent_Type_TYPE_SLICE_BEGIN) -
		     (type == TrackEvent_Type_TYPE_SLICE_END);

	note_event(p, parts->time);
	p->open_slices = MAX(p->open_slices + change, 0);
	if (change)
		p->o->last_slice = MAX(p->o->last_slice, parts->time);
}

static void take_other(struct pass *p, const struct parts *parts)
{
	switch (parts->tag) {
	case PACKET(ftrace_stats):
		take_kernel_stats(p, parts);
		break;
	case PACKET(trace_stats):
		take_service_stats(p, parts->payload);
		break;
	case PACKET(system_info):
		reach_note_machine(p->reach, parts->payload);
		break;
	case PACKET(service_event):
		if (proto_number(parts->payload,
				 TracingServiceEvent_tracing_started_tag))
			p->started = p->started ?: parts->time;
		break;
	case PACKET(clock_snapshot):
		take_clocks(p->o, parts->payload);
		break;
	case PACKET(process_tree):
		take_subject(p->o, proto_bytes(parts->payload,
					       ProcessTree_subject_tag));
		break;
	case PACKET(track_event):
		take_track_event(p, parts);
		break;
	case PACKET(profile_packet):
	case PACKET(perf_sample):
		p->o->has_heaps |= parts->tag == PACKET(profile_packet);
		note_event(p, parts->time);
		break;
	case PACKET(sys_stats):
	case PACKET(process_stats):
		if (!proto_size(parts->payload))
			break;
		p->events.start = MIN(p->events.start, parts->time);
		p->last_poll = MAX(p->last_poll, parts->time);
		break;
	}
}

static bool take_packet(struct proto packet, void *data, GError **error)
{
	struct parts parts = parts_of(packet);
	struct pass *p = data;

	if (!foreign_check(&parts, error))
		return false;
	if (parts.sets_state &&
	    proto_number(packet, PACKET(previous_packet_dropped)))
		++*drops_of(p, parts.sequence);
	if (parts.tag == PACKET(ftrace_events))
		return take_bundle(p, &parts, error);
	take_other(p, &parts);
	return true;
}

static void take_damage(bool is_end, void *data)
{
	struct pass *p = data;

	p->facts.is_cut |= is_end;
	p->o->is_damaged |= !is_end;
	if (!is_end)
		reach_note_damage(p->reach);
}

static struct period span_of(const struct pass *p)
{
	const struct trace_facts *facts = &p->facts;
	struct period span = { p->events.start, facts->end };

	if (facts->start >= 0)
		span.start = MIN(span.start, facts->start);
	if (!facts->is_summed_up && !facts->is_rewritten)
		span.end = MAX(span.end, p->events.end);
	if (!facts->has_end)
		span.end = MAX(span.end, p->last_poll);
	return span;
}

static bool finish(struct pass *p, GError **error)
{
	struct extent *extent = &p->o->extent;
	const struct trace_facts *facts = &p->facts;

	if (!p->keeps_earlier)
		extent->kernel_start = MAX(extent->kernel_start, p->started);
	timelines_link(p->clocks);
	reach_finish(p->reach, &p->facts, extent->kernel_start);
	for (unsigned int cpu = 0; cpu < MAX(facts->cpus, extent->cpus->len);
	     cpu++) {
		reach_gaps(p->reach, cpu, extent_cpu(extent, cpu)->gaps);
		periods_join(extent_cpu(extent, cpu)->gaps);
	}

	extent->span = span_of(p);
	extent->resumes_in_step = facts->resumes_in_step;
	extent->is_counted = facts->is_summed_up;
	extent->events = facts->events;
	extent->restated = facts->restated;
	p->o->is_stated = facts->is_stated;
	p->o->is_cut = facts->is_cut;
	p->o->has_open_slices = p->open_slices;

	if (!facts->counts_losses && facts->has_switches &&
	    (p->skips_switches ||
	     g_hash_table_find(p->unanswered, is_unanswered, NULL)))
		return fail_with(
			error, ENOTSUP,
			"it has switches missing, with no loss marked");
	return extent->span.start <= extent->span.end ||
	       fail_with(error, ENODATA, "it has no events");
}

static bool check_file(const char *path, GError **error)
{
	struct stat info;

	return (strcmp(path, "-") != 0 &&
		(stat(path, &info) || S_ISREG(info.st_mode) ||
		 S_ISDIR(info.st_mode))) ||
	       fail_with(
		       error, ESPIPE,
		       "it would be read more than once, so save it as a file first");
}

struct sieve {
	int64_t machine;
	const struct input_config *config;
};

/* A machine that is read alone keeps its own clock, and shares the service's losses. */
static bool sift(struct proto packet, void *data, GError **error)
{
	int64_t machine = (uint32_t)proto_number(packet, PACKET(machine_id));
	const struct sieve *s = data;

	if (s->machine == ONLY_MACHINE && machine)
		return fail_with(
			error, ENOTSUP,
			"it has several machines; 'ringside cut --machine NAME' takes one out");
	if (s->machine != ONLY_MACHINE &&
	    (proto_has(packet, PACKET(remote_clock_sync)) ||
	     (machine != s->machine && !proto_has(packet, PACKET(trace_stats)))))
		return true;
	return s->config->take(packet, s->config->data, error);
}

static void pass_damage(bool is_end, void *data)
{
	const struct input_config *config = ((struct sieve *)data)->config;

	if (config->take_damage)
		config->take_damage(is_end, config->data);
}

static bool read_sifted(const struct outline *o, struct input_config config,
			GError **error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct sieve sieve = { o->machine, &config };
	int permille;

	return input_read(o->path,
			  &(struct input_config){ sift, pass_damage, &sieve,
						  warnings, &permille, 0 },
			  error);
}

static bool read_outline(struct outline *o, GError **error)
{
	g_autofree struct pass *p = g_new0(struct pass, 1);
	bool ok;

	p->o = o;
	p->facts.start = -1;
	p->clocks = timelines_new();
	p->boot = timelines_get(p->clocks, 0, CLOCK(BOOTTIME));
	p->reach = reach_new();
	p->steps = steps_new();
	p->drops = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	p->unanswered = g_hash_table_new(NULL, NULL);
	p->events.start = TIME_MAX;

	ok = read_sifted(o,
			 (struct input_config){ take_packet, take_damage,
						.data = p },
			 error) &&
	     finish(p, error);
	g_hash_table_unref(p->drops);
	g_clear_pointer(&p->unanswered, g_hash_table_unref);
	steps_free(p->steps);
	reach_free(p->reach);
	timelines_free(p->clocks);
	return ok;
}

struct outline *outline_read(const char *path, int64_t machine, GError **error)
{
	struct outline *o = g_new0(struct outline, 1);

	o->path = path;
	o->machine = machine;
	extent_init(&o->extent);
	if (!check_file(path, error) || !read_outline(o, error))
		g_clear_pointer(&o, outline_free);
	return o;
}

void outline_free(struct outline *o)
{
	extent_clear(&o->extent);
	g_free(o->host);
	g_free(o->boot_id);
	g_free(o);
}

bool outline_reread(const struct outline *o, take_packet_fn *take, void *data,
		    GError **error)
{
	return read_sifted(o, (struct input_config){ take, .data = data },
			   error);
}
