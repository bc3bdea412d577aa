// SPDX-License-Identifier: GPL-2.0-only
/* Importers keep the last totals, so a dump has only the stacks that changed. */

#include "wire/writer.h"
#include "sources/profiles/heap.h"
#include "sources/profiles/heaps.h"
#include "wire/vocabulary.h"

#define SAMPLES_PER_PACKET 256
#define SAMPLE_FIELDS 5
/* These bound the memory. A heap with so many changes is dumped at once. */
#define LIVE_MAX (2U << 20)
#define CHANGES_MAX 65536
/* A heap is dumped before it shrinks, if it has outgrown its last such dump by this much. */
#define PEAK_PART 16
#define PEAK_STEP_MIN (256U << 10)

enum heap_kind {
	HEAP_SLAB,
	HEAP_MALLOC,
	HEAP_MMAP,
	NR_HEAP_KINDS
};

struct owner {
	uint32_t pid; /* 0 for the kernel */
	uint32_t exec_id;
	struct heap *heaps[NR_HEAP_KINDS]; /* each NULL until it is used */

	/* By a stack's id, the totals that importers have had in this epoch. */
	GHashTable *told[NR_HEAP_KINDS];
	uint64_t epoch;
	uint64_t peak; /* its size at the last dump that was for a peak */
};

struct heaps {
	struct heaps_config c;
	struct interner *interner;
	GHashTable *owners; /* by pid */
	size_t nr_live;
	bool doubted;

	uint64_t next_dump; /* or 0, before the first event */
	uint64_t last_time; /* importers sort packets, and need these in order */
	uint64_t index;
};

static void free_owner(void *data)
{
	struct owner *owner = data;

	for (int kind = 0; kind < NR_HEAP_KINDS; kind++) {
		g_clear_pointer(&owner->heaps[kind], heap_free);
		g_clear_pointer(&owner->told[kind], g_hash_table_unref);
	}
	g_free(owner);
}

struct heaps *heaps_new(const struct heaps_config *config)
{
	struct heaps *heaps = g_new0(struct heaps, 1);

	heaps->c = *config;
	heaps->interner = interner_new(config->writer);
	heaps->owners = g_hash_table_new_full(NULL, NULL, NULL, free_owner);
	return heaps;
}

void heaps_free(struct heaps *heaps)
{
	g_hash_table_unref(heaps->owners);
	interner_free(heaps->interner);
	g_free(heaps);
}

static uint8_t *put_total(uint8_t *pos, uint32_t field, uint64_t total)
{
	return total ? put_field(pos, field, total) : pos;
}

static void write_change(struct heaps *heaps, struct heap *heap,
			 GHashTable *told)
{
	uint8_t fields[SAMPLE_FIELDS * FIELD_MAX], *pos = fields;
	struct change change, *totals;
	struct stack *stack = heap_take_change(heap, &change);
	uint64_t id = stack_intern(stack, heaps->interner);

	stack_unref(stack);
	totals = g_hash_table_lookup(told, GSIZE_TO_POINTER(id));
	if (!totals) {
		totals = g_new0(struct change, 1);
		g_hash_table_insert(told, GSIZE_TO_POINTER(id), totals);
	}
	usage_add(&totals->allocated, change.allocated);
	usage_add(&totals->freed, change.freed);

	pos = put_field(pos, ProfilePacket_HeapSample_callstack_id_tag, id);
	pos = put_total(pos, ProfilePacket_HeapSample_self_allocated_tag,
			totals->allocated.bytes);
	pos = put_total(pos, ProfilePacket_HeapSample_self_freed_tag,
			totals->freed.bytes);
	pos = put_total(pos, ProfilePacket_HeapSample_alloc_count_tag,
			totals->allocated.count);
	pos = put_total(pos, ProfilePacket_HeapSample_free_count_tag,
			totals->freed.count);
	smb_write_bytes(heaps->c.writer,
			ProfilePacket_ProcessHeapSamples_samples_tag, fields,
			pos - fields);
}

static void write_heading(struct heaps *heaps, uint32_t pid,
			  enum heap_kind kind)
{
	static const char *const names[] = { "kernel.slab", HEAP_NAME_MALLOC,
					     HEAP_NAME_MMAP };
	struct smb_writer *writer = heaps->c.writer;
	const struct clocks *now = heaps->c.now;

	smb_write_varint(writer, ProfilePacket_ProcessHeapSamples_pid_tag, pid);
	smb_write_string(writer, ProfilePacket_ProcessHeapSamples_heap_name_tag,
			 names[kind]);
	smb_write_varint(writer, ProfilePacket_ProcessHeapSamples_timestamp_tag,
			 heaps->last_time - now->boottime +
				 now->monotonic_coarse);
	smb_write_varint(
		writer,
		ProfilePacket_ProcessHeapSamples_sampling_interval_bytes_tag,
		heaps->c.interval);
	if (heaps->doubted)
		smb_write_varint(
			writer,
			ProfilePacket_ProcessHeapSamples_buffer_overran_tag,
			true);
}

static void write_packet(struct heaps *heaps, struct owner *owner,
			 enum heap_kind kind)
{
	struct smb_writer *writer = heaps->c.writer;
	struct heap *heap = owner->heaps[kind];

	interner_packet_begin(heaps->interner, heaps->last_time);
	smb_message_begin(writer, TracePacket_profile_packet_tag);
	smb_message_begin(writer, ProfilePacket_process_dumps_tag);
	write_heading(heaps, owner->pid, kind);
	for (int i = 0; i < SAMPLES_PER_PACKET && heap_nr_changes(heap); i++)
		write_change(heaps, heap, owner->told[kind]);
	smb_message_end(writer);

	smb_write_varint(writer, ProfilePacket_index_tag, heaps->index++);
	if (heap_nr_changes(heap))
		smb_write_varint(writer, ProfilePacket_continued_tag, true);
	smb_message_end(writer);
	interner_packet_end(heaps->interner);
}

/* When the tables are cleared, importers start the index and totals again. */
static void dump_owner(struct heaps *heaps, struct owner *owner, uint64_t time)
{
	heaps->last_time = MAX(heaps->last_time, time);
	if (interner_trim(heaps->interner))
		heaps->index = 0;

	for (int kind = 0; kind < NR_HEAP_KINDS; kind++) {
		if (!owner->heaps[kind])
			continue;
		if (owner->epoch != interner_epoch(heaps->interner))
			g_hash_table_remove_all(owner->told[kind]);
		while (heap_nr_changes(owner->heaps[kind]))
			write_packet(heaps, owner, kind);
	}
	owner->epoch = interner_epoch(heaps->interner);
}

void heaps_dump(struct heaps *heaps, uint64_t time)
{
	GHashTableIter iter;
	void *owner;

	g_hash_table_iter_init(&iter, heaps->owners);
	while (g_hash_table_iter_next(&iter, NULL, &owner))
		dump_owner(heaps, owner, time);
}

void heaps_advance(struct heaps *heaps, uint64_t time)
{
	uint64_t period = heaps->c.period;

	if (!period || time < heaps->next_dump)
		return;

	/* Nothing has changed since that one, so the later ones are empty. */
	if (heaps->next_dump)
		heaps_dump(heaps, heaps->next_dump);
	else
		heaps->next_dump = time;
	heaps->next_dump += ((time - heaps->next_dump) / period + 1) * period;
}

static void restart_owner(void *pid, void *data, void *unused)
{
	struct owner *owner = data;

	owner->peak = 0;
	for (int kind = 0; kind < NR_HEAP_KINDS; kind++)
		if (owner->heaps[kind])
			heap_restart(owner->heaps[kind]);
}

void heaps_restate(struct heaps *heaps, bool new_file, uint64_t time)
{
	interner_reset(heaps->interner, new_file);
	heaps->last_time = MAX(heaps->last_time, time);
	heaps->index = 0;
	if (new_file)
		g_hash_table_foreach(heaps->owners, restart_owner, NULL);
}

void heaps_doubt(struct heaps *heaps)
{
	heaps->doubted = true;
}

static struct owner *find_owner(struct heaps *heaps, uint32_t pid)
{
	return g_hash_table_lookup(heaps->owners, GUINT_TO_POINTER(pid));
}

/* Or a program that frees all before its exit would seem never to have grown. */
static void keep_peak(struct heaps *heaps, struct owner *owner, uint64_t time)
{
	uint64_t size = 0;

	if (!owner || !owner->pid)
		return;
	for (int kind = 0; kind < NR_HEAP_KINDS; kind++)
		size += owner->heaps[kind] ? heap_size(owner->heaps[kind]) : 0;
	if (size < owner->peak + MAX(owner->peak / PEAK_PART, PEAK_STEP_MIN))
		return;
	owner->peak = size;
	dump_owner(heaps, owner, time);
}

static void release(struct heaps *heaps, struct owner *owner,
		    enum heap_kind kind, uint64_t address, uint64_t size)
{
	struct heap *heap = owner ? owner->heaps[kind] : NULL;

	if (!heap)
		return;
	heaps->nr_live -= heap_nr_live(heap);
	heap_release(heap, address, size);
	heaps->nr_live += heap_nr_live(heap);
}

static void release_all(struct heaps *heaps, struct owner *owner)
{
	for (int kind = 0; kind < NR_HEAP_KINDS; kind++)
		release(heaps, owner, kind, 0, UINT64_MAX);
}

static bool allocate(struct heaps *heaps, uint32_t pid, enum heap_kind kind,
		     const struct profile_event *sample, uint64_t time)
{
	struct owner *owner = find_owner(heaps, pid);
	struct heap *heap;

	if (heaps->nr_live >= LIVE_MAX)
		return false;

	if (!owner) {
		owner = g_new0(struct owner, 1);
		owner->pid = pid;
		owner->exec_id = sample->exec_id;
		g_hash_table_insert(heaps->owners, GUINT_TO_POINTER(pid),
				    owner);
	}
	if (!owner->heaps[kind]) {
		owner->heaps[kind] = heap_new();
		owner->told[kind] =
			g_hash_table_new_full(NULL, NULL, NULL, g_free);
	}

	heap = owner->heaps[kind];
	heaps->nr_live -= heap_nr_live(heap);
	heap_allocate(heap, sample);
	heaps->nr_live += heap_nr_live(heap);
	if (heap_nr_changes(heap) >= CHANGES_MAX)
		dump_owner(heaps, owner, time);
	return true;
}

/* An exec frees everything. After an exit, what is left shows as the leak. */
static void follow_space(struct heaps *heaps, const struct profile_event *event,
			 uint64_t time)
{
	struct owner *owner = find_owner(heaps, event->tgid);

	if (!owner)
		return;

	if (event->sized.header.type != RINGSIDE_REC_MAPPING) {
		dump_owner(heaps, owner, time);
		release_all(heaps, owner);
		g_hash_table_remove(heaps->owners,
				    GUINT_TO_POINTER(event->tgid));
	} else if (event->exec_id != owner->exec_id) {
		owner->exec_id = event->exec_id;
		keep_peak(heaps, owner, time);
		release_all(heaps, owner);
	}
}

bool heaps_follow(struct heaps *heaps, const struct profile_event *event,
		  uint64_t time)
{
	enum ringside_type type = event->sized.header.type;
	struct owner *owner;
	enum heap_kind kind;

	heaps_advance(heaps, time);

	if (type >= RINGSIDE_REC_SPACE_NEW) {
		follow_space(heaps, event, time);
	} else if (type >= RINGSIDE_REC_RELEASE_SLAB) {
		kind = type - RINGSIDE_REC_RELEASE_SLAB;
		owner = find_owner(heaps, kind == HEAP_SLAB ? 0 : event->tgid);
		keep_peak(heaps, owner, time);
		release(heaps, owner, kind, event->address, event->size);
	} else {
		kind = type - RINGSIDE_REC_SAMPLE_SLAB;
		return event->stack->depth &&
		       allocate(heaps, kind == HEAP_SLAB ? 0 : event->tgid,
				kind, event, time);
	}
	return true;
}
