// SPDX-License-Identifier: GPL-2.0-only

#include "base/memory.h"
#include "recorder/journal.h"
#include "sources/profiles/event.h"

#define SIZE_LIMIT (64U << 20)

static size_t data_size(const struct merged_record *record)
{
	return ((const struct ringside_sized *)record->data)->size;
}

static struct stack *stack_of(const struct merged_record *record)
{
	return ringside_is_for_profiles(record->kind) ?
		       ((const struct profile_event *)record->data)->stack :
		       NULL;
}

static size_t cost(const struct merged_record *record)
{
	const struct stack *stack = stack_of(record);

	return sizeof(*record) + data_size(record) +
	       (stack ? stack_size(stack->depth) : 0);
}

void journal_add(struct journal *journal, const struct merged_record *record)
{
	struct merged_record *copy =
		g_malloc(sizeof(*copy) + data_size(record));

	*copy = *record;
	copy->data = memcpy(copy + 1, record->data, data_size(record));
	if (stack_of(copy))
		stack_ref(stack_of(copy));
	journal->size += cost(copy);
	g_queue_push_tail(&journal->records, copy);
}

const struct merged_record *journal_first(struct journal *journal)
{
	return g_queue_peek_head(&journal->records);
}

void journal_drop_first(struct journal *journal)
{
	struct merged_record *record = g_queue_pop_head(&journal->records);

	journal->size -= cost(record);
	if (stack_of(record))
		stack_unref(stack_of(record));
	g_free(record);
}

bool journal_is_full(const struct journal *journal)
{
	return journal->size > memory_share(SIZE_LIMIT, 16);
}

void journal_clear(struct journal *journal)
{
	while (journal_first(journal))
		journal_drop_first(journal);
}
