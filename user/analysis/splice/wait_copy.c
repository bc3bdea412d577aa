// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/read/waits.h"
#include "analysis/splice/wait_copy.h"

/* The lists of a table go by their tags. */
#define NR_LISTS (WaitTable_waits_tag + 1)

struct entry {
	struct proto bytes;
	uint32_t copy; /* its reference in the new table, or 0 */
};

struct wait_copy {
	GArray *lists[NR_LISTS];
	uint32_t counts[NR_LISTS];
	GByteArray *to;
};

struct wait_copy *wait_copy_new(struct proto from, GByteArray *to)
{
	struct wait_copy *copy = g_new0(struct wait_copy, 1);

	copy->to = to;
	for (int list = 0; list < NR_LISTS; list++)
		copy->lists[list] =
			g_array_new(FALSE, FALSE, sizeof(struct entry));
	proto_for_all(field, from)
		if (field.tag < NR_LISTS)
			g_array_append_vals(copy->lists[field.tag],
					    &(struct entry){ field.bytes, 0 },
					    1);
	return copy;
}

void wait_copy_free(struct wait_copy *copy)
{
	for (int list = 0; list < NR_LISTS; list++)
		g_array_unref(copy->lists[list]);
	g_free(copy);
}

/* The list that a field of an entry of @list refers to, or 0. */
static uint32_t referred_list(uint32_t list, uint32_t tag)
{
	static const uint32_t of_objects[] = { WaitObject_name_tag,
					       WaitObject_local_address_tag,
					       WaitObject_remote_address_tag,
					       WaitObject_network_tag, 0 };
	static const uint32_t of_waits[] = { Wait_call_tag, Wait_waker_call_tag,
					     Wait_interrupt_tag, 0 };

	if (list == WaitTable_waits_tag && tag == Wait_objects_tag)
		return WaitTable_objects_tag;
	return tags_have(list == WaitTable_waits_tag ? of_waits : of_objects,
			 tag) ?
		       WaitTable_texts_tag :
		       0;
}

static struct entry *find(const struct wait_copy *copy, uint32_t list,
			  uint64_t reference)
{
	GArray *entries = copy->lists[list];

	return reference - 1 < entries->len ?
		       &g_array_index(entries, struct entry, reference - 1) :
		       NULL;
}

static uint32_t refer(struct wait_copy *copy, uint32_t list,
		      uint64_t reference);

/* Every field of an object or a wait is a number. */
static uint32_t add(struct wait_copy *copy, uint32_t list, struct proto bytes,
		    uint32_t state)
{
	g_autoptr(GByteArray) entry = draft_new();

	if (list == WaitTable_texts_tag) {
		g_byte_array_append(entry, bytes.pos, proto_size(bytes));
		bytes = (struct proto){};
	}
	proto_for_all(field, bytes) {
		uint32_t other = referred_list(list, field.tag);

		draft_number(entry, field.tag,
			     other ? refer(copy, other, field.number) :
				     field.number);
	}
	if (state)
		draft_number(entry, Wait_state_tag, state);
	draft_bytes(copy->to, list, draft_done(entry));
	return ++copy->counts[list];
}

static uint32_t refer(struct wait_copy *copy, uint32_t list, uint64_t reference)
{
	struct entry *entry = find(copy, list, reference);

	if (entry && !entry->copy)
		entry->copy = add(copy, list, entry->bytes, 0);
	return entry ? entry->copy : 0;
}

uint32_t wait_copy_add(struct wait_copy *copy, uint64_t reference)
{
	return refer(copy, WaitTable_waits_tag, reference);
}

struct dumped_sleeper dumped_sleeper_of(struct proto sleeper)
{
	return (struct dumped_sleeper){
		bounded_time(proto_number(sleeper, Sleeper_timestamp_tag)),
		proto_number(sleeper, Sleeper_tid_tag),
		proto_number(sleeper, Sleeper_wait_tag),
		.sequel = sequel_of(sleeper),
	};
}

static void add_if_set(GByteArray *to, uint32_t tag, uint64_t value)
{
	if (value)
		draft_number(to, tag, value);
}

/* One that has only a state or a sequel gets a wait that says nothing else. */
void wait_copy_sleeper(struct wait_copy *copy, struct dumped_sleeper sleeper)
{
	const struct entry *entry =
		find(copy, WaitTable_waits_tag, sleeper.wait);
	const struct sequel *sequel = &sleeper.sequel;
	uint32_t wait = sleeper.state || (!entry && sequel->woken_at) ?
				add(copy, WaitTable_waits_tag,
				    entry ? entry->bytes : (struct proto){},
				    sleeper.state) :
				wait_copy_add(copy, sleeper.wait);
	size_t opened = draft_open(copy->to, WaitTable_sleepers_tag);

	draft_number(copy->to, Sleeper_timestamp_tag, sleeper.time);
	draft_number(copy->to, Sleeper_tid_tag, sleeper.tid);
	add_if_set(copy->to, Sleeper_wait_tag, wait);
	add_if_set(copy->to, Sleeper_woken_at_tag, sequel->woken_at);
	add_if_set(copy->to, Sleeper_waker_tid_tag, sequel->waker);
	add_if_set(copy->to, Sleeper_in_interrupt_tag, sequel->in_irq);
	add_if_set(copy->to, Sleeper_waker_end_tag, sequel->waker_end);
	draft_close(copy->to, opened);
}

void wait_copy_dump(struct proto table, struct period period, GByteArray *tree)
{
	g_autoptr(GByteArray) kept = NULL;
	struct wait_copy *copy;

	if (!table.pos)
		return;
	kept = draft_new();
	copy = wait_copy_new(table, kept);
	proto_for_each(each, table, WaitTable_sleepers_tag) {
		struct dumped_sleeper sleeper = dumped_sleeper_of(each.bytes);

		if (period_has(period, sleeper.time))
			wait_copy_sleeper(copy, sleeper);
	}
	if (kept->len)
		draft_bytes(tree, ProcessTree_waits_tag, draft_done(kept));
	wait_copy_free(copy);
}
