/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The state that the files of read/ share. machines.c gives each packet to its machine's
 * reader.c, the payload parsers cut it into runs, runs.c sorts those, and replay.c
 * merges them.
 */
#ifndef ANALYSIS_READ_STATE_H
#define ANALYSIS_READ_STATE_H

#include <trace.pb.h>

#include "analysis/read/clock_sync.h"
#include "analysis/read/reach.h"
#include "analysis/read/reader.h"
#include "analysis/read/tables.h"
#include "analysis/read/timelines.h"
#include "analysis/read/waits.h"

/* Shares of the progress, in thousandths. The rest is the caller's. */
#define READ_SHARE 150
#define REPLAY_SHARE 700

#define TOO_EARLY "kernel events from before the start"

/* State that a sequence's later packets depend on, until it is cleared. */
struct packet_context {
	struct tables *tables;
	uint64_t track; /* for events that name none */
	uint32_t pid;	/* for those that are on no track at all */
	uint32_t tid;
	uint32_t timebase; /* a name */
	uint64_t period;   /* of its samples, or 0 */
};

struct packet_sequence {
	uint32_t id;
	bool is_valid;
	uint64_t drops; /* how often the service has lost its packets */
	struct packet_context context;
	uint32_t clock;		    /* for packets that name none */
	int64_t legacy_time;	    /* the base of a TrackEvent's own delta */
	GHashTable *counts;	    /* by CPU, its last sample */
	struct tables *dump_tables; /* while a heap dump is continued */
};

/* A copy of a packet's payload, or of one part of it. */
struct held {
	unsigned int runs; /* that have not ended */
	uint32_t size;
	struct packet_context context;
	struct timeline *clock;
	uint64_t number; /* a bundle's CPU, a sample's weight, a dump's generation */
	uint8_t bytes[];
};

struct reader;
struct cursor;

/* The functions that turn one kind of run into events. Only @play is required. */
struct player {
	void (*play)(struct reader *r, struct cursor *cursor);
	/* For a run of several events. These set the next time, or return false. */
	bool (*open)(struct reader *r, struct cursor *cursor);
	bool (*advance)(struct cursor *cursor);
};

/* Events of one payload that are in order of time. */
struct run {
	int64_t time; /* of the first; on its own clock, until the file ends */
	struct held *held;
	const struct player *player;
	uint32_t order;	 /* in the file, which settles ties */
	uint32_t offset; /* where it begins in the payload */
};

struct cursor {
	int64_t time;
	int64_t raw_time; /* on the payload's clock */
	struct run run;
	unsigned int leaf;	      /* its place in the merge */
	const struct timeline *clock; /* NULL if it is the trace's own */
	/* Buffers for decoding compact events, which later runs reuse. */
	GByteArray *room;
	GArray *comms;
	GPtrArray *waits; /* by the bundle's references */

	/* Where it is, in one form or the other. */
	const struct compact_event *compact;
	struct proto next;
	struct proto rest;
};

struct reader {
	struct names *names;
	struct trace_facts *facts; /* @own_facts, until they are handed over */
	struct trace_facts own_facts;
	int *permille;

	struct timelines *clocks;
	struct reach *reach;
	struct clock_sync sync;
	GHashTable *sequences;
	GPtrArray *tables;
	GArray *runs;
	/* The last packet with a time, which also serves those without one. */
	struct timeline *last_clock;
	int64_t last_time;

	GHashTable *first_pids;	 /* by tid */
	GHashTable *descriptors; /* of tracks, by uuid */
	GHashTable *messages;	 /* of kernel events, by their field */
	GPtrArray *described;	 /* those of them that the trace defined */
	struct wait_store *waits;
	GTree *omissions;	    /* their messages by cause, or NULL */
	uint32_t running[CPUS_MAX]; /* a tid + 1, or 0 before any switch */

	/* On the boot clock until the file ends; 0 if the trace does not say. */
	int64_t started;
	int64_t covered; /* from here on, by every CPU */
	bool keeps_earlier;
	bool seen_cpus[CPUS_MAX];
	uint64_t lost_at_start;

	/* Counts of the packets that were left out, by reason. */
	uint64_t stateless;
	uint64_t clockless;
	uint64_t dropped_chunks;
	/* A trace has at most one of each, so more tell of traces that were joined. */
	unsigned int configs;
	unsigned int utsnames;

	bool (*take)(const struct trace_event *event, void *data);
	void *data;
	bool is_stopped;
	struct trace_event event;
	GByteArray *room; /* for decoding compact events, or NULL */
	GPtrArray *texts; /* of that event */
};

/* A packet, as its envelope describes it. */
struct packet {
	struct packet_sequence *sequence;
	struct timeline *clock;
	int64_t time;
	bool has_time;
	bool is_cleared; /* it begins its sequence's state anew */
	uint32_t tag;
	struct proto payload;
};

/* reader.c. It is finished after its last packet, once its clocks are linked. */
struct reader *reader_new(struct names *names, uint32_t machine, int *permille);
bool reader_take(struct reader *r, struct proto packet, GError **error);
void reader_finish(struct reader *r);

/* runs.c. A held payload is freed with its last run, so it needs at least one. */
struct held *reader_hold(const struct packet *packet, struct proto bytes);
void reader_add_run(struct reader *r, struct held *held,
		    const struct player *player, int64_t time, size_t offset);
void reader_keep(struct reader *r, const struct packet *packet,
		 const struct player *player);
struct tables *reader_new_tables(struct reader *r, struct tables *shared);
bool reader_check_cpu(struct reader *r, uint64_t cpu, GError **error);
void reader_sort_runs(struct reader *r);
void held_release(struct held *held);
/* Counts one thing that is passed over. @kind must last as long as the names. */
void reader_skip(struct reader *r, const char *kind);

static inline struct proto held_bytes(const struct held *held)
{
	return (struct proto){ held->bytes, held->bytes + held->size };
}

/* emit.c: an event is begun, given its values, and emitted. */
struct trace_event *emit_begin(struct reader *r, const struct cursor *cursor,
			       enum event_type type, const char *name);
void emit_number(struct reader *r, const char *key, int64_t number);
void emit_unsigned(struct reader *r, const char *key, uint64_t number);
void emit_real(struct reader *r, const char *key, double real);
/* @text must last until the event is emitted, as these two's results do. */
void emit_text(struct reader *r, const char *key, const char *text);
const char *emit_copy(struct reader *r, struct proto bytes);
const char *emit_format(struct reader *r, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

static inline void emit_stack(struct reader *r, const struct held *held,
			      uint64_t iid)
{
	r->event.lines = tables_stack(held->context.tables, iid);
	r->event.stack = names_lines(r->names, r->event.lines)->callsite;
}

static inline void emit(struct reader *r)
{
	struct trace_facts *facts = r->facts;

	if (!event_describes(&r->event)) {
		if ((uint64_t)facts->start > (uint64_t)r->event.time)
			facts->start = r->event.time;
		/* The last poll comes after the stop, and is of the time before it. */
		if (!facts->is_summed_up &&
		    (r->event.type != EVENT_POLL || !facts->has_end)) {
			if (!facts->is_rewritten)
				facts->end = MAX(facts->end, r->event.time);
			facts->events++;
		}
	}
	r->is_stopped = r->is_stopped || !r->take(&r->event, r->data);
}

static inline void cursor_set_time(struct cursor *cursor, uint64_t raw)
{
	int64_t time = cursor->raw_time = bounded_time(raw);

	if (cursor->clock)
		time = timeline_convert(cursor->clock, time);
	cursor->time = MAX(cursor->time, time);
}

/* Each of these takes one kind of payload, while the file is read. */
bool bundle_take(struct reader *r, struct packet *packet, GError **error);
void system_take(struct reader *r, struct packet *packet);
void system_take_service_stats(struct reader *r, struct proto stats);
bool track_event_take(struct reader *r, struct packet *packet, GError **error);
void descriptor_take(struct reader *r, struct packet *packet);
bool sample_take(struct reader *r, struct packet *packet, GError **error);
void sample_defaults_take(struct reader *r, struct packet_sequence *sequence,
			  struct proto defaults);
void heap_dump_take(struct reader *r, struct packet *packet);

/* recording.c: takes a ProcessTree, and fills in the facts once the clocks are linked. */
void recording_take(struct reader *r, struct proto tree);
void recording_finish(struct reader *r);

/* compact.c */
void compact_add_run(struct reader *r, struct held *held);

/* sleepers.c: takes a ProcessTree's. */
void sleepers_add_run(struct reader *r, struct packet *packet);

/* kernel.c: emits one FtraceEvent. */
void kernel_event_play(struct reader *r, const struct cursor *cursor,
		       struct proto event);
void kernel_describe(struct reader *r, struct proto descriptor);

/* descriptors.c: NULL for uuid 0. */
const struct origin *descriptor_origin(struct reader *r, uint64_t uuid);
void descriptor_free(void *descriptor);
double descriptor_count(const struct origin *origin, const struct held *held,
			double value);

#endif
