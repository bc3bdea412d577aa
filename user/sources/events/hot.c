// SPDX-License-Identifier: GPL-2.0-only
/*
 * Importers infer who is running from a CPU's last compact switch. So besides
 * the recorded switches, this makes one up wherever they would infer wrongly:
 * to the first task seen, to idle for the span of a loss and back after it, and
 * to a thread's new tid after an exec.
 */

#include "sources/events/bundle.h"
#include "sources/events/compact.h"
#include "sources/events/detours.h"
#include "sources/events/encode.h"
#include "sources/events/hot.h"
#include "sources/events/initial.h"
#include "sources/events/markers.h"
#include "sources/events/syscalls32.h"
#include "sources/waits/columns.h"

#define SPANS_PER_BUNDLE 8
#define IDLE_TASK ringside_task_word(0, 120)

/* A span adds at most three made-up switches. */
G_STATIC_ASSERT(SPANS_PER_BUNDLE *(RINGSIDE_BLOCK_SIZE /
					   sizeof(struct ringside_switch) +
				   3) <= COMPACT_EVENTS_MAX);

struct cpu {
	uint64_t time;	  /* of its last event */
	uint64_t earlier; /* events that earlier files have, from all its rings */
	uint64_t covered; /* up to here, it is known to have no unmarked loss */
	uint32_t running; /* as importers see it */
	bool begun;
	bool in_step; /* @running is the truth */
};

struct hot {
	struct rings *rings;
	struct smb_writer *writer;
	struct compact *compact;
	struct wait_columns *waits; /* or NULL */
	const struct plans *plans;
	struct encoder encoder;
	bool switches;
	struct hot_share share;
	struct cpu cpus[];
};

static void open_bundle(struct hot *hot, unsigned int cpu, uint64_t lost)
{
	interner_trim(hot->encoder.interner);
	bundle_begin(hot->writer, cpu, hot->cpus[cpu].time, lost);
	compact_begin(hot->compact, cpu);
	encoder_forget(&hot->encoder);
}

static void close_bundle(struct hot *hot)
{
	compact_write(hot->compact, hot->writer);
	if (hot->waits)
		wait_columns_write(hot->waits, hot->writer);
	smb_message_end(hot->writer);
	interner_write(hot->encoder.interner);
	smb_packet_end(hot->writer);
}

static void add_switch(struct hot *hot, uint64_t time,
		       enum ringside_state state, uint32_t next)
{
	compact_switch(hot->compact, time, state, next);
	if (hot->waits)
		wait_columns_skip(hot->waits);
}

static void make_up_switch(struct hot *hot, struct cpu *cpu, uint64_t time,
			   enum ringside_state state, uint32_t next)
{
	if (ringside_word_tid(next) != ringside_word_tid(cpu->running))
		add_switch(hot, time, state, next);
	cpu->running = next;
}

/* Ends the open bundle where the loss began, and opens one that counts it. */
static void mark_loss(struct hot *hot, unsigned int index, uint64_t lost)
{
	struct cpu *cpu = &hot->cpus[index];

	if (cpu->in_step)
		make_up_switch(hot, cpu, cpu->time, RINGSIDE_STATE_RUNNABLE,
			       IDLE_TASK);
	cpu->in_step = false;

	close_bundle(hot);
	open_bundle(hot, index, lost);
}

/* Who is running as the block of @span, which is at its start, opens. */
static uint32_t first_running(const struct span *span)
{
	const struct ringside_blocked *blocked = (const void *)span->pos;

	if ((size_t)(span->end - span->pos) >= sizeof(*blocked) &&
	    blocked->header.type == RINGSIDE_REC_BLOCKED)
		return blocked->next;
	return span->block->task;
}

/* At the start of a file, or after a gap. */
static void get_in_step(struct hot *hot, struct cpu *cpu, uint64_t time,
			uint32_t running)
{
	/* Importers drop a CPU's first switch, having no outgoing task. */
	cpu->time = MAX(cpu->time, time);
	if (!cpu->begun) {
		add_switch(hot, cpu->time, RINGSIDE_STATE_RUNNABLE, IDLE_TASK);
		cpu->running = IDLE_TASK;
	}
	make_up_switch(hot, cpu, cpu->time, RINGSIDE_STATE_RUNNABLE, running);
	cpu->begun = true;
	cpu->in_step = true;
}

static void write_wakeup(struct hot *hot, uint64_t time,
			 const struct ringside_wakeup *record, uint32_t field)
{
	uint64_t until;

	encode_wakeup(hot->writer, time, record, field,
		      compact_name(hot->compact,
				   ringside_word_tid(record->task), time,
				   &until));
}

/* By type; 0 for one that says its own size, or does not belong in a hot ring. */
static const uint8_t record_sizes[UINT8_MAX + 1] = {
	[RINGSIDE_REC_SWITCH... RINGSIDE_REC_WAKING - 1] =
		sizeof(struct ringside_switch),
	[RINGSIDE_REC_WAKING... RINGSIDE_REC_SLEEP - 1] =
		sizeof(struct ringside_waking),
	[RINGSIDE_REC_SLEEP... RINGSIDE_REC_WAKING_BY - 1] =
		sizeof(struct ringside_sleep),
	[RINGSIDE_REC_WAKING_BY] = sizeof(struct ringside_wakeup),
	[RINGSIDE_REC_WAKEUP] = sizeof(struct ringside_wakeup),
	[RINGSIDE_REC_BLOCKED] = sizeof(struct ringside_blocked),
	[RINGSIDE_REC_IDLE] = sizeof(struct ringside_idle),
	[RINGSIDE_REC_SYS_ENTER] = sizeof(struct ringside_sys_enter),
	[RINGSIDE_REC_SYS_ENTER_32] = sizeof(struct ringside_sys_enter),
	[RINGSIDE_REC_SYS_EXIT] = sizeof(struct ringside_sys_exit),
	[RINGSIDE_REC_SYS_EXIT_32] = sizeof(struct ringside_sys_exit),
	[RINGSIDE_REC_DETOUR] = sizeof(struct ringside_detour),
	[RINGSIDE_REC_DETOUR_IRQ] = sizeof(struct ringside_detour_irq),
	[RINGSIDE_REC_RUNNING] = sizeof(struct ringside_switch),
#define RINGSIDE_PLAIN_EVENT(subsystem, name, ...) \
	[RINGSIDE_REC_##name] = sizeof(struct ringside_##name),
#include "uapi/events.h"
};

/* 0 unless a whole record that says its own size is at @pos. */
static size_t own_size(const uint8_t *pos, const uint8_t *end)
{
	const struct ringside_sized *sized = (const void *)pos;
	size_t least = *pos == RINGSIDE_REC_GENERIC ?
			       sizeof(struct ringside_generic) :
		       *pos == RINGSIDE_REC_PRINT ?
			       sizeof(struct ringside_text) :
		       *pos == RINGSIDE_REC_LONG_WAKING ?
			       sizeof(struct ringside_long_waking) :
			       SIZE_MAX;
	size_t room = end - pos;

	return room >= least && sized->size >= least && room >= sized->size ?
		       sized->size :
		       0;
}

static void lock(const struct hot *hot)
{
	if (hot->share.lock)
		g_mutex_lock(hot->share.lock);
}

static void unlock(const struct hot *hot)
{
	if (hot->share.lock)
		g_mutex_unlock(hot->share.lock);
}

static uint64_t caller_id(struct hot *hot, uint64_t address, uint64_t time)
{
	/* A call can be its function's last instruction. */
	const struct known_function *known =
		encoder_known(&hot->encoder, address - 1);
	uint64_t id = known->id;

	if (address && known->address != address - 1) {
		lock(hot);
		id = encoder_look_up(&hot->encoder, address - 1, time);
		unlock(hot);
	}
	return address ? id : 0;
}

/* Those that lean on what all threads share. */
static void write_locked(struct hot *hot, uint8_t type, const void *record,
			 uint64_t time)
{
	lock(hot);
	if (type == RINGSIDE_REC_SYS_ENTER_32)
		syscall32_write_enter(hot->writer, time, record);
	else if (type == RINGSIDE_REC_SYS_EXIT_32)
		syscall32_write_exit(hot->writer, time, record);
	else
		detour_write(hot->writer, time, record);
	unlock(hot);
}

static void write_long_waking(struct hot *hot, uint64_t time,
			      const struct ringside_long_waking *record,
			      size_t size)
{
	compact_waking(hot->compact, time,
		       MIN(record->context, RINGSIDE_IN_SOFTIRQ), record->task,
		       record->cpu);
	wait_columns_wake_long(hot->waits, record, size);
	if (G_UNLIKELY(record->waker_site & RINGSIDE_SITE_LASTED))
		wait_columns_label(hot->waits, hot->writer,
				   hot->encoder.interner, time, record, size);
}

/* One that has no loop of its own. Returns whether it was an event. */
static bool write_record(struct hot *hot, struct cpu *cpu, uint8_t type,
			 const void *record, size_t size)
{
	const struct ringside_blocked *blocked = record;
	const struct ringside_switch *running = record;
	uint64_t time = cpu->time;

	switch (type) {
	case RINGSIDE_REC_IDLE:
		encode_idle(hot->writer, time, record);
		return true;
	case RINGSIDE_REC_BLOCKED:
		/* At its switch's very time, importers may take it first and drop it. */
		encode_blocked(hot->writer, ++cpu->time, blocked,
			       caller_id(hot, blocked->caller, time));
		return true;
	case RINGSIDE_REC_WAKING_BY:
		write_wakeup(hot, time, record, FtraceEvent_sched_waking_tag);
		return true;
	case RINGSIDE_REC_WAKEUP:
		write_wakeup(hot, time, record, FtraceEvent_sched_wakeup_tag);
		return true;
	case RINGSIDE_REC_LONG_WAKING:
		if (hot->waits)
			write_long_waking(hot, time, record, size);
		return hot->waits;
	case RINGSIDE_REC_PRINT:
		marker_write(hot->writer, time, record, size);
		return true;
	case RINGSIDE_REC_RUNNING:
		if (hot->switches)
			make_up_switch(hot, cpu, time, RINGSIDE_STATE_DEAD,
				       running->next);
		return false;
	default:
		write_locked(hot, type, record, time);
		return true;
	}
}

static bool is_switch(uint8_t type)
{
	return type >= RINGSIDE_REC_SWITCH && type < RINGSIDE_REC_WAKING;
}

static bool is_waking(uint8_t type)
{
	return type >= RINGSIDE_REC_WAKING && type < ringside_waking_type(1, 0);
}

static bool is_sleep(uint8_t type)
{
	return type >= RINGSIDE_REC_SLEEP && type < RINGSIDE_REC_WAKING_BY;
}

/*
 * Takes the switches and wakings that @span begins with, and returns how many.
 * Out of line, so that this loop has the registers to itself.
 */
G_NO_INLINE static uint64_t write_compact(struct compact *compact,
					  struct cpu *cpu, struct span *span)
{
	const uint8_t *pos = span->pos, *end = span->end;
	uint64_t time = cpu->time, events = 0;

	for (; pos + sizeof(struct ringside_switch) <= end; events++) {
		const struct ringside_switch *to = (const void *)pos;
		const struct ringside_waking *woken = (const void *)pos;
		uint8_t type = *pos;

		if (is_switch(type)) {
			time = next_time(time, &to->header);
			cpu->running = to->next;
			compact_switch(compact, time,
				       type - RINGSIDE_REC_SWITCH,
				       cpu->running);
			pos += sizeof(*to);
		} else if (is_waking(type) && pos + sizeof(*woken) <= end) {
			time = next_time(time, &woken->header);
			compact_waking(compact, time,
				       type - RINGSIDE_REC_WAKING, woken->task,
				       woken->cpu);
			pos += sizeof(*woken);
		} else {
			break;
		}
	}

	cpu->time = time;
	span->pos = pos;
	return events;
}

/* The same, for a recording with waits. */
G_NO_INLINE static uint64_t write_waits(struct hot *hot, struct cpu *cpu,
					struct span *span)
{
	const uint8_t *pos = span->pos, *end = span->end;
	struct wait_columns *waits = hot->waits;
	struct compact *compact = hot->compact;
	uint64_t time = cpu->time, events = 0;

	for (; pos + sizeof(struct ringside_switch) <= end; events++) {
		const struct ringside_sleep *sleep = (const void *)pos;
		const struct ringside_waking *woken = (const void *)pos;
		uint8_t type = *pos, cause = type - RINGSIDE_REC_WAKING;
		size_t size;

		if (is_sleep(type) && pos + sizeof(*sleep) <= end) {
			time = next_time(time, &sleep->sw.header);
			cpu->running = sleep->sw.next;
			compact_switch(compact, time, type - RINGSIDE_REC_SLEEP,
				       cpu->running);
			wait_columns_sleep(waits, sleep->site);
			pos += sizeof(*sleep);
		} else if (cause < RINGSIDE_REC_SLEEP - RINGSIDE_REC_WAKING &&
			   pos + sizeof(*woken) <= end) {
			time = next_time(time, &woken->header);
			compact_waking(compact, time,
				       cause % RINGSIDE_NR_CONTEXTS,
				       woken->task, woken->cpu);
			wait_columns_wake(waits, cause / RINGSIDE_NR_CONTEXTS);
			pos += sizeof(*woken);
		} else if (is_switch(type)) {
			time = next_time(time, &sleep->sw.header);
			cpu->running = sleep->sw.next;
			compact_switch(compact, time,
				       type - RINGSIDE_REC_SWITCH,
				       cpu->running);
			wait_columns_skip(waits);
			pos += sizeof(sleep->sw);
		} else if (type == RINGSIDE_REC_LONG_WAKING &&
			   (size = own_size(pos, end))) {
			time = next_time(time, &woken->header);
			write_long_waking(hot, time, (const void *)pos, size);
			pos += size;
		} else {
			break;
		}
	}

	cpu->time = time;
	span->pos = pos;
	return events;
}

/* The same, for the entries and exits of system calls. */
G_NO_INLINE static uint64_t write_syscalls(struct smb_writer *writer,
					   struct cpu *cpu, struct span *span)
{
	const uint8_t *pos = span->pos, *end = span->end;
	uint64_t time = cpu->time, events = 0;

	for (; pos + sizeof(struct ringside_sys_exit) <= end; events++) {
		const struct ringside_sys_enter *enter = (const void *)pos;

		if (*pos == RINGSIDE_REC_SYS_EXIT) {
			time = next_time(time, (const void *)pos);
			encode_sys_exit(writer, time, (const void *)pos);
			pos += sizeof(struct ringside_sys_exit);
		} else if (*pos == RINGSIDE_REC_SYS_ENTER &&
			   pos + sizeof(*enter) <= end) {
			time = next_time(time, (const void *)pos);
			encode_sys_enter(writer, time, enter);
			pos += sizeof(*enter);
		} else {
			break;
		}
	}

	cpu->time = time;
	span->pos = pos;
	return events;
}

/* 0 if no whole record is at the start of @span. */
static size_t whole_size(const struct span *span)
{
	size_t size = record_sizes[*span->pos];

	if (G_LIKELY(size - 1 < (size_t)(span->end - span->pos)))
		return size;
	return own_size(span->pos, span->end);
}

static bool is_planned(uint8_t type)
{
	static const bool types[UINT8_MAX + 1] = {
		[RINGSIDE_REC_GENERIC] = true,
#define RINGSIDE_PLAIN_EVENT(subsystem, name, ...) [RINGSIDE_REC_##name] = true,
#include "uapi/events.h"
	};

	return types[type];
}

/* A whole run of records is taken under one lock. */
static uint64_t write_planned(struct hot *hot, struct cpu *cpu,
			      struct span *span)
{
	uint64_t events;

	lock(hot);
	if (hot->encoder.initial && initial_follows(*span->pos))
		initial_follow(hot->encoder.initial, (const void *)span->pos,
			       cpu->time);
	events = (*span->pos == RINGSIDE_REC_GENERIC ? plans_write_generic :
						       plans_write_plain)(
		hot->plans, &hot->encoder, span, cpu - hot->cpus, &cpu->time);
	unlock(hot);
	return events;
}

/* Damage costs the rest of the block. */
static void drop_span(struct cpu *cpu, struct span *span)
{
	cpu->in_step = false;
	span->pos = span->end;
}

/* Returns the number of events. */
static uint64_t write_span(struct hot *hot, struct cpu *cpu, struct span *span)
{
	uint64_t events = 0, taken;

	while (span->pos < span->end) {
		size_t size = whole_size(span);
		uint8_t type = *span->pos;

		if (!size) {
			drop_span(cpu, span);
			break;
		}

		cpu->time =
			MAX(cpu->time, record_time(span->block->time,
						   (const void *)span->pos));
		if (type == RINGSIDE_REC_SYS_ENTER ||
		    type == RINGSIDE_REC_SYS_EXIT) {
			events += write_syscalls(hot->writer, cpu, span);
			continue;
		}
		if (is_planned(type)) {
			events += write_planned(hot, cpu, span);
			continue;
		}
		if (type >= RINGSIDE_REC_WAKING_BY) {
			events += write_record(hot, cpu, type, span->pos, size);
			span->pos += size;
			continue;
		}

		taken = hot->waits ? write_waits(hot, cpu, span) :
				     write_compact(hot->compact, cpu, span);
		if (!taken)
			drop_span(cpu, span);
		events += taken;
	}
	return events;
}

bool hot_read(struct hot *hot, unsigned int index, bool sparingly)
{
	struct ring *ring = &hot->rings->of[index][RINGSIDE_RING_HOT];
	struct cpu *cpu = &hot->cpus[index];
	int spans = sparingly ? 1 : SPANS_PER_BUNDLE;
	struct span span;

	if (!ring_peek(ring, &span))
		return false;

	open_bundle(hot, index, 0);
	do {
		if (span.lost)
			mark_loss(hot, index, span.lost);
		if (hot->switches && !cpu->in_step)
			get_in_step(hot, cpu, span.block->time,
				    first_running(&span));
		ring_consume(ring, &span, write_span(hot, cpu, &span));
	} while (--spans && ring_peek(ring, &span));
	close_bundle(hot);
	return true;
}

/* Returns whether it came to the end of @span. */
static bool skip_span(struct cpu *cpu, struct span *span, uint64_t time)
{
	while (span->pos < span->end) {
		const struct ringside_switch *to = (const void *)span->pos;
		size_t size = whole_size(span);

		if (!size)
			break;
		if (record_time(span->block->time, &to->header) >= time)
			return false;
		if (is_switch(*span->pos) || is_sleep(*span->pos) ||
		    *span->pos == RINGSIDE_REC_RUNNING)
			cpu->running = to->next;
		span->pos += size;
	}
	span->pos = span->end;
	return true;
}

void hot_skip(struct hot *hot, unsigned int index, uint64_t time)
{
	struct ring *ring = &hot->rings->of[index][RINGSIDE_RING_HOT];
	struct cpu *cpu = &hot->cpus[index];
	struct span span;
	bool go_on = true;

	while (go_on && ring_peek(ring, &span)) {
		/* What is lost or running there belongs to the next read. */
		if (span.block->time > time) {
			ring->lost -= span.lost;
			cpu->in_step &= !span.lost;
			break;
		}
		cpu->running = first_running(&span);
		cpu->in_step = hot->switches;
		go_on = skip_span(cpu, &span, time);
		ring_consume(ring, &span, 0);
	}
}

uint64_t hot_count(struct span span)
{
	uint64_t count = 0;

	for (size_t size; span.pos < span.end && (size = whole_size(&span));
	     span.pos += size)
		count += *span.pos != RINGSIDE_REC_RUNNING;
	return count;
}

void hot_restate(struct hot *hot, bool new_file, uint64_t time)
{
	interner_reset(hot->encoder.interner, new_file);

	for (unsigned int index = hot->share.first;
	     new_file && index < hot->share.end; index++) {
		struct cpu *cpu = &hot->cpus[index], old = *cpu;

		*cpu = (struct cpu){ .earlier = old.earlier };
		if (!old.in_step)
			continue;
		open_bundle(hot, index, 0);
		get_in_step(hot, cpu, MAX(old.time, time), old.running);
		close_bundle(hot);
	}
}

static void write_coverage(struct hot *hot, unsigned int index,
			   uint64_t previous_end,
			   const RingsideCoverage *coverage)
{
	bundle_begin(hot->writer, index, previous_end, 0);
	smb_write_message(hot->writer, FtraceEventBundle_ringside_coverage_tag,
			  RingsideCoverage_fields, coverage);
	bundle_end(hot->writer);
}

static uint64_t events_of(const struct hot *hot, unsigned int index)
{
	return rings_tally_cpu(hot->rings, index, ALL_KINDS).events;
}

void hot_cover_since(struct hot *hot, uint64_t time)
{
	for (unsigned int index = hot->share.first; index < hot->share.end;
	     index++) {
		struct cpu *cpu = &hot->cpus[index];

		cpu->earlier = events_of(hot, index);
		if (hot->rings->of[index][RINGSIDE_RING_HOT].size)
			write_coverage(hot, index, 0,
				       &(RingsideCoverage){ SET(
					       since, MAX(time, cpu->time)) });
	}
}

uint64_t hot_cover_until(struct hot *hot, const struct cover *cover)
{
	uint64_t furthest = 0;

	for (unsigned int index = hot->share.first; index < hot->share.end;
	     index++) {
		const struct ring *ring =
			&hot->rings->of[index][RINGSIDE_RING_HOT];
		struct cpu *cpu = &hot->cpus[index];
		uint64_t until = cover->is_behind ?
					 MAX(cover->time, cpu->time) :
					 cover->time;

		/* A loss that is not yet marked began after the last record, and the last look. */
		if (ring_lost(ring) > ring->lost || (!ring->size && ring->lost))
			until = MIN(until, MAX(cpu->time, cpu->covered));
		cpu->covered = until;
		/* A CPU that is added to the machine has no ring, so it loses all. */
		if (!ring->size && !ring_lost(ring))
			continue;
		write_coverage(
			hot, index, cpu->time,
			&(RingsideCoverage){
				SET(until, until),
				.has_is_last = cover->is_last,
				.is_last = true,
				.has_events = cover->has_count,
				.events = events_of(hot, index) - cpu->earlier,
			});
		furthest = MAX(furthest, until);
	}
	return furthest;
}

void hot_end(struct hot *hot)
{
	for (unsigned int cpu = hot->share.first; cpu < hot->share.end; cpu++) {
		uint64_t lost = ring_take_last_loss(
			&hot->rings->of[cpu][RINGSIDE_RING_HOT]);

		if (!lost)
			continue;
		open_bundle(hot, cpu, 0);
		mark_loss(hot, cpu, lost);
		close_bundle(hot);
	}
}

struct hot *hot_new(struct rings *rings, struct tasks *tasks,
		    const struct plans *plans, const struct encoder *encoder,
		    enum hot_schedule schedule, struct hot_share share)
{
	struct hot *hot =
		g_malloc0(sizeof(*hot) + rings->cpus * sizeof(struct cpu));

	hot->rings = rings;
	hot->writer = encoder->writer;
	hot->compact = compact_new(tasks);
	hot->plans = plans;
	hot->encoder = *encoder;
	hot->encoder.interner = interner_new(hot->writer);
	hot->switches = schedule != HOT_NO_SWITCHES;
	if (schedule == HOT_WAITS)
		hot->waits = wait_columns_new(COMPACT_EVENTS_MAX,
					      encoder->mounts, share.lock);
	hot->share = share;
	return hot;
}

void hot_free(struct hot *hot)
{
	interner_free(hot->encoder.interner);
	compact_free(hot->compact);
	g_clear_pointer(&hot->waits, wait_columns_free);
	g_free(hot);
}
