// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/cut/markers.h"
#include "analysis/cut/totals.h"
#include "analysis/read/hash.h"

#define DUMP(name) ProfilePacket_ProcessHeapSamples_##name##_tag
#define TOTAL(name) ProfilePacket_HeapSample_##name##_tag

static const uint32_t heap_totals[] = { TOTAL(self_allocated),
					TOTAL(self_freed), TOTAL(alloc_count),
					TOTAL(free_count), 0 };

struct total {
	uint64_t owner; /* a heap, or 0 for samples */
	uint64_t id;	/* a stack or a CPU */
	uint64_t last;	/* the count of the last sample */
	uint64_t left_out[G_N_ELEMENTS(heap_totals)];
};

DEFINE_KEY(total, offsetof(struct total, last))

void running_totals_init(struct running_totals *totals)
{
	*totals = (struct running_totals){
		.table = g_hash_table_new_full(hash_total, same_total, g_free,
					       NULL),
	};
}

void running_totals_clear(struct running_totals *totals)
{
	g_hash_table_unref(totals->table);
}

static struct total *total_of(struct running_totals *totals, uint64_t owner,
			      uint64_t id)
{
	struct total key = { owner, .id = id };
	struct total *total = g_hash_table_lookup(totals->table, &key);

	if (!total) {
		total = g_memdup2(&key, sizeof(key));
		g_hash_table_add(totals->table, total);
	}
	return total;
}

/* A sample weighs as much as its CPU's count has grown since the last. */
bool running_totals_sample(struct running_totals *totals,
			   const struct bounds *bounds,
			   const struct parts *parts, GByteArray *to)
{
	struct proto sample = parts->payload;
	struct proto_field tid = proto_find(sample, PerfSample_tid_tag);
	uint64_t count = proto_number(sample, PerfSample_timebase_count_tag);
	struct total *total =
		total_of(totals, 0, proto_number(sample, PerfSample_cpu_tag));
	bool is_kept = period_has(bounds->others, parts->time) &&
		       (!tid.tag ||
			census_wants(bounds->census, tid.number, parts->time));

	if (count < total->last && count)
		*total = (struct total){ .id = total->id };
	if (!is_kept && count)
		total->left_out[0] += count - total->last;
	total->last = count ?: total->last;
	if (!is_kept)
		return false;

	draft_without(to, sample, PerfSample_timebase_count_tag);
	if (count)
		draft_number(to, PerfSample_timebase_count_tag,
			     count - total->left_out[0]);
	return true;
}

static void copy_sample(const struct total *total, struct proto sample,
			GByteArray *to)
{
	size_t opened = draft_open(to, DUMP(samples));

	draft_copy(to, sample, heap_totals);
	for (int i = 0; heap_totals[i]; i++) {
		uint64_t value = proto_number(sample, heap_totals[i]);

		draft_number(to, heap_totals[i],
			     value - MIN(value, total->left_out[i]));
	}
	draft_close(to, opened);
}

/* Without @to, the dump is from before the window. */
static void follow_dump(struct running_totals *totals, struct proto dump,
			GByteArray *to)
{
	uint64_t heap = text_key(proto_bytes(dump, DUMP(heap_name))) +
			proto_number(dump, DUMP(pid));

	proto_for_each(each, dump, DUMP(samples)) {
		struct total *total =
			total_of(totals, heap,
				 proto_number(each.bytes, TOTAL(callstack_id)));

		if (to)
			copy_sample(total, each.bytes, to);
		for (int i = 0; !to && heap_totals[i]; i++)
			total->left_out[i] =
				proto_number(each.bytes, heap_totals[i]);
	}
}

/* Importers take a hole in the numbering for a lost packet. */
bool running_totals_heap(struct running_totals *totals,
			 const struct bounds *bounds, const struct parts *parts,
			 GByteArray *to)
{
	proto_for_each(dump, parts->payload, ProfilePacket_process_dumps_tag) {
		size_t opened;

		if (parts->time > bounds->others.end ||
		    !census_wants_process(bounds->census,
					  proto_number(dump.bytes, DUMP(pid)),
					  parts->time))
			continue;
		if (parts->time < bounds->others.start) {
			follow_dump(totals, dump.bytes, NULL);
			continue;
		}
		opened = draft_open(to, dump.tag);
		draft_without(to, dump.bytes, DUMP(samples));
		follow_dump(totals, dump.bytes, to);
		draft_close(to, opened);
	}
	if (!to->len)
		return false;

	draft_without(to, parts->payload, ProfilePacket_process_dumps_tag,
		      ProfilePacket_index_tag);
	draft_number(to, ProfilePacket_index_tag, totals->index++);
	return true;
}
